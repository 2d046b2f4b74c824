"""Carry-over and saturation as scikit-learn transformers. Each acts on every column that it is given."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from adworlds import transforms
from adworlds.arrays import Array
from adworlds.errors import InputError


class _Columnwise(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    def _read(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return validate_data(self, X, dtype=float, reset=False)

    def _require(self, name: str, holds: bool, rule: str) -> None:
        if not holds:
            raise InputError(f"{name} must be {rule}; got {getattr(self, name)}")


class Adstock(_Columnwise):
    """Carry-over as a scikit-learn transformer: each column's mean over lags, weighted by decay^|lag − delay|.

    Rows must be in time order. Spend before the first is the training mean.

    Parameters
    ----------
    decay : float
        From 0 to 1.
    length : int, optional
        The longest lag; by default there is none.
    delay : float
        The lag with the most weight.
    normalize : bool
        If False, the largest weight is 1 and earlier spend is 0, which is Kübler's form.

    Examples
    --------
    >>> adworlds.Adstock(0.5, length=2, normalize=False).fit_transform([[8], [0], [0], [0]]).ravel()
    array([8., 4., 2., 0.])
    """

    def __init__(
        self, decay: float = 0.5, length: int | None = None, delay: float = 0, normalize: bool = True
    ) -> None:
        self.decay, self.length, self.delay, self.normalize = decay, length, delay, normalize

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        fades = 0 <= self.decay < 1 or (self.decay == 1 and self.length is not None)
        self._require("decay", fades, "from 0 to 1, and below 1 without a length")
        is_count = isinstance(self.length, int | np.integer) and self.length >= 0
        self._require("length", self.length is None or is_count, "a whole number, 0 or more")
        self._require("delay", self.delay >= 0, "0 or more")
        self.mean_ = validate_data(self, X, dtype=float).mean(axis=0)
        return self

    def transform(self, X: ArrayLike) -> Array:
        spend, shape = self._read(X).T, (self.decay, self.length, self.delay)
        if self.normalize:
            return transforms.adstock(spend, *shape, before=self.mean_[:, None]).T
        return transforms.adstock(spend, *shape, before=0).T / transforms.adstock_weights(*shape).max()


class Hill(_Columnwise):
    """The Hill curve as a scikit-learn transformer: x^slope / (x^slope + half^slope), and 0 for x below 0.

    Parameters
    ----------
    half : float
        Where the curve is 0.5.
    slope : float
        Above 1, the curve is S-shaped.

    Examples
    --------
    >>> adworlds.Hill(half=100).fit_transform([[0], [100], [300]]).ravel()
    array([0.  , 0.5 , 0.75])
    """

    def __init__(self, half: float = 1.0, slope: float = 1.0) -> None:
        self.half, self.slope = half, slope

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        self._require("half", self.half > 0, "above 0")
        self._require("slope", self.slope > 0, "above 0")
        validate_data(self, X)
        return self

    def transform(self, X: ArrayLike) -> Array:
        # Adstock can leave a rounding error just below 0, which has no fractional power.
        return transforms.hill(np.maximum(self._read(X), 0), self.half, self.slope)


class Saturation(_Columnwise):
    """Exponential saturation as a scikit-learn transformer: 1 − exp(−x / scale).

    Parameters
    ----------
    scale : float
        Where the curve has risen by 63%. Kübler's `a` is 1 / scale.

    Examples
    --------
    >>> adworlds.Saturation(scale=100).fit_transform([[100]]).round(2)
    array([[0.63]])
    """

    def __init__(self, scale: float = 1.0) -> None:
        self.scale = scale

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        self._require("scale", self.scale > 0, "above 0")
        validate_data(self, X)
        return self

    def transform(self, X: ArrayLike) -> Array:
        return transforms.saturate(self._read(X), self.scale)
