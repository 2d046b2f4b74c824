"""An equation as a tree, and what can be read from the tree without simulating it."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from adworlds.arrays import Array
from adworlds.errors import InputError
from adworlds.graph.causal import Timing
from adworlds.transforms import adstock_reach, adstock_weights
from adworlds.world.functions import FUNCTIONS, OPERATORS, Function

_CALLABLE = FUNCTIONS | OPERATORS


@dataclass(frozen=True)
class Call:
    """A function or operator, with every argument in the order of its signature.

    `place` numbers the noise terms of one equation from left to right. An `averaged` noise term stands
    for its own expectation.
    """

    name: str
    parameters: tuple[str, ...]
    arguments: tuple[Expression, ...]
    place: int = 0
    averaged: bool = False

    @property
    def function(self) -> Function:
        return _CALLABLE[self.name]

    @cached_property
    def nodes(self) -> frozenset[str]:
        """The nodes that this call reads."""
        names = frozenset(each for each in self.arguments if isinstance(each, str))
        return names.union(*(each.nodes for each in self.arguments if isinstance(each, Call)))

    @cached_property
    def _unchecked(self) -> list[tuple[int, str]]:
        """The arguments that have a rule and that vary. The parser has checked the constants."""
        return [
            (index, parameter)
            for index, parameter in enumerate(self.parameters)
            if parameter in self.function.rules and isinstance(self.arguments[index], Call | str)
        ]

    def check(self, values: Sequence[Any]) -> None:
        """Refuse an impossible value of an argument."""
        for index, parameter in self._unchecked:
            self.function.check(self.name, parameter, values[index])
        if self.name == "uniform" and np.any(values[0] > values[1]):
            raise InputError("uniform() needs low to be at most high")

    def apply(self, values: Sequence[Any], source: Any = None) -> Any:
        """The call's value, given its arguments' values and, where it needs one, its draws or clock."""
        function = self.function
        if self.averaged and function.mean:
            return function.mean(*values)
        return function.compute(*values) if source is None else function.compute(source, *values)


# A call, a node's name, a constant, or an absent optional argument.
Expression = Call | str | np.float64 | None


def parts(expression: Expression) -> Iterator[Expression]:
    """The expression, and everything inside it."""
    yield expression
    if isinstance(expression, Call):
        for argument in expression.arguments:
            yield from parts(argument)


def calls(expression: Expression, kind: str) -> list[Call]:
    return [part for part in parts(expression) if isinstance(part, Call) and part.function.kind == kind]


def depends_on_time(expression: Expression) -> bool:
    """Whether its distribution differs from one period to another."""
    return bool(calls(expression, "calendar")) or any(
        call.name == "walk" for call in calls(expression, "noise")
    )


def jumps(expression: Expression) -> list[Call]:
    """The terms that are events, and are not replaced by their mean."""
    return [
        part
        for part in parts(expression)
        if isinstance(part, Call) and part.function.jumps and not part.averaged
    ]


def replaced(expression: Expression, node: str, values: Mapping[tuple[str, Call], np.float64]) -> Expression:
    """A node's equation, with these values in place of some of its terms."""
    if not isinstance(expression, Call):
        return expression
    inner = replace(
        expression, arguments=tuple(replaced(each, node, values) for each in expression.arguments)
    )
    return values.get((node, expression), inner)


def causes(expression: Expression) -> dict[str, Timing]:
    """Each node that the expression reads, and when."""
    if not isinstance(expression, Call):
        return {expression: Timing()} if isinstance(expression, str) else {}
    delay = Timing(carries=expression.name == "adstock")
    if expression.name == "lag":
        delay = Timing(frozenset({reach_of(expression)}))
    found: dict[str, Timing] = {}
    for argument in expression.arguments:
        for node, timing in causes(argument).items():
            found[node] = found.get(node, timing + delay) | (timing + delay)
    return found


def reach(expression: Expression, reaches: Mapping[str, int], periods: Callable[[Call], int]) -> int | None:
    """How many periods back the expression depends on the nodes of `reaches`, given the same for each of those.

    `periods` is how far one lag or adstock reaches. A constant counts if "" does.
    """
    if not isinstance(expression, Call) or not expression.arguments:
        return reaches.get(expression if isinstance(expression, str) else "")
    inner = [
        each for argument in expression.arguments if (each := reach(argument, reaches, periods)) is not None
    ]
    return (
        max(inner) + (periods(expression) if expression.function.kind == "memory" else 0) if inner else None
    )


def degree(expression: Expression, degrees: Mapping[str, float]) -> float:
    """The expression's degree as a polynomial in some noise, given that of each node. Infinite if it is none."""
    if not isinstance(expression, Call):
        return degrees.get(expression, 0) if isinstance(expression, str) else 0
    linear_in = (0,) if expression.function.kind == "memory" else expression.function.linear_in
    inner = [degree(argument, degrees) for argument in expression.arguments]
    if any(each and index not in linear_in for index, each in enumerate(inner)):
        return math.inf
    return sum(inner) if expression.name == "*" else max(inner, default=0)


def memory_settings(call: Call) -> tuple[Any, ...]:
    """(k,) of a lag, or (decay, length, delay) of an adstock, as the transforms take them."""
    settings: tuple[Any, ...] = call.arguments[1:]
    if call.name == "lag":
        return (int(settings[0]),)
    decay, length, delay = settings
    return float(decay), None if length is None else int(length), float(delay)


def reach_of(call: Call) -> int:
    settings = memory_settings(call)
    return settings[0] if call.name == "lag" else adstock_reach(*settings)


def weights_of(call: Call) -> Array:
    """The weight of lag 0, 1, 2, ... in a lag or an adstock."""
    settings = memory_settings(call)
    return np.append(np.zeros(settings[0]), 1) if call.name == "lag" else adstock_weights(*settings)


def expected(expression: Expression) -> Expression:
    """The expression with each noise term replaced by its mean, wherever that keeps the expectation.

    Fresh noise terms are independent of each other and of the parents, so this holds through sums,
    products, numerators and branches. Any other noise stays, and is simulated.
    """
    if not isinstance(expression, Call):
        return expression
    function = expression.function
    arguments = tuple(
        expected(argument) if index in function.linear_in else argument
        for index, argument in enumerate(expression.arguments)
    )
    return replace(expression, arguments=arguments, averaged=function.mean is not None)
