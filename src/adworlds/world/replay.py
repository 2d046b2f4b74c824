"""Evaluating the same equations under plan after plan, computing again only what a plan changes."""

from collections.abc import Mapping
from operator import is_
from typing import Any, NamedTuple

import numpy as np

from adworlds.arrays import Array
from adworlds.response.plans import Window
from adworlds.world.evaluation import Evaluator
from adworlds.world.expressions import Call, Expression

# Under a plan, spend is rest + scale × moved + shift × unit. With no window, rest is 0 and unit is 1.
Parts = tuple[Any, Array, Any]


class _Move(NamedTuple):
    scale: Any
    shift: Any
    window: Window | None

    def of(self, parts: Parts) -> Array:
        rest, moved, unit = parts
        planned = self.scale * moved
        planned += rest if self.shift is None else rest + self.shift * unit
        return planned


class Replayer(Evaluator):
    """Carries on from the evaluator that gave `today`, on the same draws.

    A value that differs between the plans of a batch has a third axis. Any other is remembered, with
    the arrays that it was computed from. Calls go by their id, as hashing one would walk its whole tree.
    """

    def __init__(self, evaluator: Evaluator, today: Mapping[str, Array]) -> None:
        super().__init__(evaluator.clock, evaluator.noise, keep_draws=True)
        self._draws, self.work = evaluator._draws, evaluator.work
        self._today, self._carried_today = today, evaluator.carried
        self._last: dict[int, tuple[Call, list[Array], Any]] = {}
        self._parts: dict[tuple[Call | str, Window | None], Parts] = {}
        self._moves: dict[Expression, tuple[_Move, Array]] = {}

    def spend(self, channel: str, scales: list[float], shifts: list[float], window: Window | None) -> Array:
        """The channel under each plan. While every plan treats it alike, it stays one and the same array."""
        today, last = self._today[channel], self._moves.get(channel)
        move = _Move(scales[0], shifts[0] or None, window)
        if len(set(scales)) > 1 or len(set(shifts)) > 1:
            scale, shift = np.array([scales, shifts])[..., None, None]
            move = _Move(scale, shift if any(shifts) else None, window)
        elif (move.scale, move.shift) == (1, None):
            return today
        elif last and last[1].ndim < 3 and move == last[0]:
            return last[1]
        if window and (channel, window) not in self._parts:
            clock = self.clock
            inside = window.inside(clock.table_rows).reshape(clock.series, -1)
            inside = np.pad(inside, ((0, 0), (clock.warmup, clock.tail)))
            inside = np.tile(inside, (len(self.noise.replicates), 1)) if clock.groups else inside[0]
            self._parts[channel, window] = today * (1 - inside), today * inside, inside
        self._moves[channel] = move, move.of(self._parts.setdefault((channel, window), (0, today, 1)))
        return self._moves[channel][1]

    def value(self, node: str, expression: Expression, values: Mapping[str, Array]) -> Any:
        if not isinstance(expression, Call):
            return super().value(node, expression, values)
        inputs = [values[name] for name in expression.nodes]
        last = self._last.get(id(expression))
        if last and all(map(is_, inputs, last[1], strict=False)):
            return last[2]
        value = super().value(node, expression, values)
        if value.ndim < 3:
            # Holding the call keeps its id from being given to another.
            self._last[id(expression)] = expression, inputs, value
        return value

    def _applied(self, node: str, call: Call, arguments: list[Any]) -> Any:
        channel = call.arguments[0] if call.function.kind == "memory" else None
        move, spend = self._moves.get(channel, (None, None))
        if not move or spend is not arguments[0]:
            return super()._applied(node, call, arguments)
        # A lag or an adstock is linear, so a plan moves it by the same parts, each carried once.
        if (call, move.window) not in self._parts:
            rest, _, unit = self._parts[str(channel), move.window]
            if move.window:
                rest, unit = (call.apply([each, *arguments[1:]]) for each in (rest, unit))
            if (today := self._carried_today.get(call)) is None:
                today = call.apply([self._today[str(channel)], *arguments[1:]])
            self._parts[call, move.window] = rest, today - rest, unit
        return move.of(self._parts[call, move.window])

    def _may_overwrite(self, value: Any) -> bool:
        return value.ndim == 3
