"""The value of an equation in every period at once. Arrays are ... × series × time: a series is a replicate,
or in a panel one group of a replicate."""

from collections.abc import Mapping
from functools import lru_cache
from operator import ge
from typing import Any

import numpy as np

from adworlds.arrays import Array
from adworlds.errors import InputError
from adworlds.world.clock import Clock
from adworlds.world.expressions import Call, Expression
from adworlds.world.noise import Noise

_IN_PLACE: dict[str, Any] = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}
# Calendars of up to this many periods are kept from one replicate to the next.
_KEPT_PERIODS = 10_000


class Evaluator:
    """Evaluates equations on one set of draws, which it keeps if plans will need them again.

    `work` estimates the nanoseconds spent. Unlike a timer, it is the same in every run.
    """

    def __init__(self, clock: Clock, noise: Noise, keep_draws: bool) -> None:
        self.clock, self.noise, self.work = clock, noise, 0
        self.shape = (len(noise.replicates) * clock.series, clock.length)
        # With the draws, it keeps the first value of each lag or adstock of a node.
        self.carried: dict[Call, Array] = {}
        self._draws: dict[tuple[str, int], Array] | None = {} if keep_draws else None

    def draws(self, node: str, call: Call) -> Array:
        if self._draws is None:
            return self.noise.draw(node, call.place, call.function.draws, self.clock)
        if (node, call.place) not in self._draws:
            self._draws[node, call.place] = self.noise.draw(node, call.place, call.function.draws, self.clock)
        return self._draws[node, call.place]

    def value(self, node: str, expression: Expression, values: Mapping[str, Array]) -> Any:
        if not isinstance(expression, Call):
            return values[expression] if isinstance(expression, str) else expression
        arguments = [self.value(node, argument, values) for argument in expression.arguments]
        expression.check(arguments)
        value = self._applied(node, expression, arguments)
        self.work += value.size * (1 if expression.averaged else expression.function.cost)
        return value

    def over_time(self, value: Any) -> Array:
        """The value with a replicate axis and a full time axis, even if it is a constant."""
        return value if value.ndim > 1 else np.broadcast_to(value, (1, self.clock.length)).copy()

    def _applied(self, node: str, call: Call, arguments: list[Any]) -> Any:
        if call.name in _IN_PLACE:
            return _IN_PLACE[call.name](*arguments, out=self._spare(call, arguments))
        kind = call.function.kind
        if kind == "calendar":
            if self.clock.length > _KEPT_PERIODS or any(isinstance(each, Call) for each in call.arguments):
                return call.apply(arguments, self.clock)
            return _calendar(call, self.clock).copy()
        if kind == "group":
            return np.tile(call.apply(arguments)[:, None], (len(self.noise.replicates), self.clock.length))
        if kind == "memory":
            value = call.apply([self.over_time(arguments[0]), *arguments[1:]])
            if self._draws is not None and isinstance(call.arguments[0], str) and call not in self.carried:
                self.carried[call] = value.copy()
            return value
        if kind != "noise" or call.averaged:
            return call.apply(arguments)
        draws = self.draws(node, call)
        if call.name == "normal" and self._draws is None:
            # Nothing else will read these draws, and a new array costs more than the arithmetic.
            mean, sd = arguments
            return np.add(np.multiply(draws, sd, out=draws), mean, out=draws)
        return call.apply(arguments, (draws, self.clock.warmup) if call.function.serial else draws)

    def _spare(self, call: Call, values: list[Any]) -> Array | None:
        """An argument's array that nothing else refers to, and that can hold the result."""
        for argument, value, other in zip(call.arguments, values, values[::-1], strict=True):
            fresh = isinstance(argument, Call) and not argument.averaged and self._may_overwrite(value)
            if (
                fresh
                and value.ndim >= other.ndim
                and all(map(ge, value.shape[::-1], other.shape[::-1], strict=False))
            ):
                return value
        return None

    def _may_overwrite(self, value: Any) -> bool:
        return value.ndim > 0


@lru_cache(maxsize=64)
def _calendar(call: Call, clock: Clock) -> Array:
    return call.apply(call.arguments, clock)


def check_finite(value: Array, suspect: str = "an overflow") -> None:
    if not np.isfinite(value).all():
        raise InputError(
            f"its value is not finite in some period; look for {suspect}, a division by zero, "
            "or a log, root or power of a number that is zero or negative"
        )
