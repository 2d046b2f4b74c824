"""Feedback loops, which step through time once for all replicates and plans."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from adworlds.arrays import Array
from adworlds.errors import InputError, within
from adworlds.world.evaluation import Evaluator, check_finite
from adworlds.world.expressions import Call, Expression, memory_settings, weights_of

# Lags need something to read before the warm-up begins. A guess such as 1 can be so far from the loop's
# own level that a spend turns negative, so the loop first rehearses for some periods, faults forgiven.
REHEARSAL = 32
_NANOSECONDS_A_STEP = 1500

Step = Callable[[int], Any]
Write = tuple[str, Array, Step]


def run_loop(
    evaluator: Evaluator, equations: Mapping[str, Expression], values: Mapping[str, Array]
) -> dict[str, Array]:
    """The nodes of one loop. `equations` has same-period causes before their effects."""
    loop = _Loop(evaluator, equations, values)
    writes = []
    for node, equation in equations.items():
        with within(f"node {node!r}"):
            writes.append((node, loop.series[node], loop.compiled(node, equation)))
    loop.rehearse(writes)
    for t in range(evaluator.clock.length):
        for node, series, step in writes + loop.lag_writes:
            try:
                series[t] = step(t)
            except InputError as error:
                raise InputError(f"node {node!r}: {error}") from None
    for node, series in loop.series.items():
        with within(f"node {node!r}"):
            check_finite(series, "feedback that grows without end")
    return {node: np.ascontiguousarray(np.moveaxis(series, 0, -1)) for node, series in loop.series.items()}


class _Loop:
    """Turns each equation into a function of t. Whatever lies outside the loop is computed beforehand."""

    def __init__(
        self, evaluator: Evaluator, equations: Mapping[str, Expression], values: Mapping[str, Array]
    ) -> None:
        self.evaluator, self.values = evaluator, values
        read = {node for each in equations.values() if isinstance(each, Call) for node in each.nodes}
        shapes = [values[node].shape[:-1] for node in read - set(equations)]
        # Time comes first here, so that each step reads and writes one block of memory.
        self.shape = (
            evaluator.clock.length,
            *np.broadcast_shapes(evaluator.shape[:1], *shapes),
        )
        self.series = {node: np.empty(self.shape) for node in equations}
        self.lag_writes: list[Write] = []
        self.starts: list[Array] = []
        self.rehearsing = True

    def rehearse(self, writes: list[Write]) -> None:
        """Leave each lag's start at the last finite value that its argument took."""
        for t in range(min(REHEARSAL, self.shape[0])):
            for _, series, step in writes + self.lag_writes:
                series[t] = step(t)
            for start, (_, past, _) in zip(self.starts, self.lag_writes, strict=True):
                np.copyto(start, past[t], where=np.isfinite(past[t]))
        self.rehearsing = False

    def compiled(self, node: str, expression: Expression) -> Step:
        if isinstance(expression, str) and expression in self.series:
            return self.series[expression].__getitem__
        if not isinstance(expression, Call) or expression.nodes.isdisjoint(self.series):
            return _by_period(self.evaluator.value(node, expression, self.values))
        steps = [self.compiled(node, argument) for argument in expression.arguments]
        self.evaluator.work += (
            self.shape[0] * _NANOSECONDS_A_STEP + math.prod(self.shape) * expression.function.cost
        )
        if expression.name == "lag":
            return self._lag(node, steps[0], *memory_settings(expression))
        if expression.name == "adstock":
            return self._adstock(steps[0], weights_of(expression))
        is_noise = expression.function.kind == "noise"
        draws = _by_period(self.evaluator.draws(node, expression) if is_noise else None)

        def applied(t: int) -> Any:
            arguments = [step(t) for step in steps]
            if not self.rehearsing:
                expression.check(arguments)
            return expression.apply(arguments, draws(t))

        return applied

    def _lag(self, node: str, step: Step, k: int) -> Step:
        past, start = np.empty(self.shape), np.ones(self.shape[1:])
        self.lag_writes.append((node, past, step))
        self.starts.append(start)
        return lambda t: start if t < k or self.rehearsing else past[t - k]

    def _adstock(self, step: Step, weights: Array) -> Step:
        reach, oldest_first = len(weights) - 1, weights[::-1].copy()
        past = np.empty((reach + self.shape[0], *self.shape[1:]))
        self.evaluator.work += reach * math.prod(self.shape) // 2

        def carried(t: int) -> Array:
            if self.rehearsing:
                return step(t)
            # The first value also fills the periods before it.
            past[reach + t if t else 0 : reach + t + 1] = step(t)
            return np.einsum("l,l...->...", oldest_first, past[t : reach + t + 1])

        return carried


def _by_period(value: Any) -> Step:
    if np.ndim(value) == 0:
        return lambda t: value
    return np.ascontiguousarray(np.moveaxis(value, -1, 0)).__getitem__
