"""What is asked of a library of boosted trees."""

from typing import Any, Protocol

from adworlds.arrays import Array
from adworlds.errors import InputError
from adworlds.trees.forest import Forest, Link
from adworlds.trees.routing import Labels

MANY_OUTPUTS = "the model must have one output; pass a regressor of one outcome, or a binary classifier"


def not_fitted(model: object) -> InputError:
    return InputError(f"this {type(model).__name__} is not fitted; call its fit method first")


class NotCovered(Exception):
    """The margin is no sum of leaves that the kernel can read. The message says why, for the user."""


class Booster(Protocol):
    """One fitted model with one output. Reading any other raises an InputError. `rows` are a DataFrame or an array."""

    link: Link
    n_features: int
    names: tuple[str, ...] | None
    # The features whose numbers are only labels.
    categorical: tuple[int, ...] = ()
    is_linear: bool = False
    # Whether the entries that a sparse matrix leaves out are missing, and not 0.
    sparse_is_missing: bool = False

    def predict(self, rows: Any) -> Array:
        """What the model itself predicts; for a classifier, the probability of the second class."""

    def margin(self, rows: Any) -> Array:
        """The link of the prediction."""

    def forest(self, labels: Labels) -> Forest:
        """The trees that `predict` uses. Raises NotCovered if the kernel cannot follow them."""

    def own_path_values(self, rows: Any, interactions: bool) -> Array | None:
        """The library's tree-path values, with the base value last, for trees that the kernel cannot follow."""
        return None
