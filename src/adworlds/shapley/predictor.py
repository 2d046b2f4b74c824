"""Any model as a function of a matrix, with whatever is known about its form."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import expit

from adworlds import trees
from adworlds.arrays import Array
from adworlds.errors import unknown

Function = Callable[[Array], Array]

SCALES = ("outcome", "link")
INVERSE: dict[str, Function] = {"identity": np.asarray, "log": np.exp, "logit": expit}
LINK_SCALES = {"log": "log", "logit": "log-odds"}


@dataclass(frozen=True, eq=False)
class Predictor:
    """What is explained: f(x) = link⁻¹(margin(x)), in the units that `unit` names.

    `forest`, if there is one, sums to the margin. An `additive` margin is a sum of one term for each column.
    `own_paths(rows, interactions)` gives a library's tree-path values, or None, where there is no forest.
    `obstacle` says why a model of trees has none.
    """

    margin: Function
    link: str = "identity"
    unit: str = "outcome"
    forest: trees.Forest | None = None
    additive: bool = False
    own_paths: Callable[[Array, bool], Array | None] | None = None
    obstacle: str = ""

    def __call__(self, matrix: Array) -> Array:
        return INVERSE[self.link](self.margin(matrix))

    def on(self, scale: str) -> Predictor:
        """This predictor in the outcome's units, or on the scale of its link."""
        if scale not in SCALES:
            raise unknown("scale", scale, SCALES)
        if scale == "outcome" or self.link == "identity":
            return self
        return replace(self, link="identity", unit=LINK_SCALES[self.link])


def linked(margin: Function, link: str, **form: Any) -> Predictor:
    return Predictor(margin, link, "probability" if link == "logit" else "outcome", **form)
