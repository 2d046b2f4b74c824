"""A game: coalitions in, values out; and its solution."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from adworlds.arrays import Array
from adworlds.errors import InputError

Flags = NDArray[np.bool_]

EXACT_PLAYERS = 12
MAX_PREDICTIONS = 200_000_000
MAX_VALUES = 200_000_000
BATCH_NUMBERS = 1_000_000


@dataclass(frozen=True)
class Game:
    """One game for each row. `worth` maps coalitions × players (True: present) to coalitions × rows.

    `cost` is the number of predictions that one coalition takes. `precedes[i, j]` says that player i comes
    before player j in every order.
    """

    worth: Callable[[Flags], Array]
    players: int
    rows: int
    cost: int
    exact_up_to: int = EXACT_PLAYERS
    precedes: Flags | None = None


@dataclass(frozen=True)
class Solution:
    """`values` is rows × players, or rows × players × players. Each row's values add up from its `base`."""

    values: Array
    base: Array
    errors: Array | None = None


def averaged(estimates: Iterable[Solution]) -> Solution:
    """The mean of independent estimates, with its standard error. Only one is held at a time."""
    count, mean, squares, base = 0, np.zeros(()), np.zeros(()), np.zeros(())
    for count, estimate in enumerate(estimates, start=1):
        step = estimate.values - mean
        mean, squares = mean + step / count, squares + step**2 * (1 - 1 / count)
        base = base + (estimate.base - base) / count
    return Solution(mean, base, np.sqrt(squares / (count - 1) / count))


def batches(count: int, numbers_each: int) -> Iterator[slice]:
    """Slices of range(count) that are small enough to keep memory bounded."""
    size = max(1, BATCH_NUMBERS // numbers_each)
    return (slice(start, start + size) for start in range(0, count, size))


def check_work(predictions: int) -> None:
    if predictions > MAX_PREDICTIONS:
        raise InputError(
            f"this would take {predictions:,} predictions, and the limit is {MAX_PREDICTIONS:,}; explain "
            "fewer rows, group columns with `players`, or pass a smaller `background`, `draws` or `orders`"
        )


def check_size(rows: int, players: int, interactions: bool) -> None:
    if (size := rows * players ** (1 + interactions)) > MAX_VALUES:
        raise InputError(
            f"the answer would hold {size:,} values, and the limit is {MAX_VALUES:,}; explain fewer rows"
        )


def with_main_effects(values: Array, pairs: Array) -> Array:
    """shap's layout: [i, j] is half of the pair's interaction index, and [i, i] is the rest of value i."""
    each = np.arange(values.shape[1])
    matrix = pairs / 2
    matrix[:, each, each] = 0
    matrix[:, each, each] = values - matrix.sum(axis=2)
    return matrix


@dataclass(frozen=True, eq=False)
class Attribution:
    """`values` is rows × players, or rows × players × players. Each row adds up from its `base`.

    `data` is rows × players: the value of the column that stands for each player. `errors` has the shape of
    `values`, and holds standard errors where orders or worlds were sampled. `scale` is "outcome",
    "probability", "log", "log-odds", or "score" for a classifier that gives no probability.
    """

    values: Array
    base: Array
    errors: Array | None
    players: tuple[str, ...]
    data: Array
    scale: str
