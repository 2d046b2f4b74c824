"""The functions that an equation may call: what each computes, and what it needs of its arguments."""

import inspect
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, Literal

import numpy as np
from scipy import special

from adworlds import transforms
from adworlds.errors import InputError
from adworlds.world import events

MAX_LAG = 10_000

Rule = tuple[str, Callable[[Any], Any]]
POSITIVE: Rule = ("above 0", lambda x: x > 0)
NOT_NEGATIVE: Rule = ("0 or more", lambda x: x >= 0)
PROBABILITY: Rule = ("from 0 to 1", lambda x: (x >= 0) & (x <= 1))
CORRELATION: Rule = ("between -1 and 1", lambda x: abs(x) < 1)
DELAY: Rule = (f"from 0 to {MAX_LAG:,}", lambda x: 0 <= x <= MAX_LAG)
SPELL: Rule = ("1 or more", lambda x: x >= 1)
HAS_MEAN: Rule = ("above 1", lambda x: x > 1)


def _whole(low: int, high: int) -> Rule:
    return f"a whole number from {low} to {high:,}", lambda x: x % 1 == 0 and low <= x <= high


@dataclass(frozen=True)
class Function:
    """`compute` takes the equation's arguments. Noise and calendar functions take `draw` or `clock` first.

    `draws` names the standard noise that a noise function transforms. Reusing those draws under every
    plan is what pairs the simulations. `mean` is its expectation, which is linear in `linear_in`.
    `fixed` arguments must be the same in every period. `cost` is roughly the nanoseconds a value.
    A function that `jumps` is an event, which may be too rare to show in a simulation.
    `serial` noise runs through time, so its `draw` comes with the place of the first row. A `dated` function needs
    the world's dates. `texts` turns each argument that is written in quotes into a number.
    """

    compute: Callable[..., Any]
    kind: Literal["plain", "noise", "memory", "calendar", "group"] = "plain"
    rules: dict[str, Rule] = field(default_factory=dict)
    fixed: tuple[str, ...] = ()
    draws: str = ""
    mean: Callable[..., Any] | None = None
    linear_in: tuple[int, ...] = ()
    cost: int = 8
    jumps: bool = False
    serial: bool = False
    dated: bool = False
    texts: dict[str, Callable[[str], int]] = field(default_factory=dict)

    @property
    def signature(self) -> inspect.Signature:
        parameters = list(inspect.signature(self.compute).parameters.values())
        return inspect.Signature(parameters[self.kind in ("noise", "calendar") :])

    def check(self, name: str, parameter: str, value: Any) -> None:
        """Refuse a value that breaks the parameter's rule."""
        wording, holds = self.rules[parameter]
        passed = np.asarray(holds(value))
        if not passed.all():
            worst = np.asarray(value)[~passed].flat[0]
            raise InputError(f"{name}() needs {parameter} to be {wording}, but got {worst:g}")


def _poisson(draw: Any, mean: Any) -> Any:
    from scipy.stats import poisson  # Slow to import, and most worlds count nothing.

    return np.maximum(poisson.ppf(draw, mean), 0)


def _ar1(draw: Any, rho: float, sd: float) -> Any:
    """A Gaussian AR(1) looks the same in both directions of time. Running it both ways from the first
    row keeps the rows the same however long the warm-up is."""
    from scipy.signal import lfilter

    shocks, first_row = draw

    def onward(z: Any) -> Any:
        return lfilter([1], [1, -rho], np.concatenate([z[..., :1], np.sqrt(1 - rho**2) * z[..., 1:]], -1))

    earlier = onward(shocks[..., first_row::-1])[..., :0:-1]
    return sd * np.concatenate([earlier, onward(shocks[..., first_row:])], axis=-1)


def _walk(draw: Any, sd: float) -> Any:
    """0 in the first row, from which it walks both ways."""
    shocks, first_row = draw
    walk = np.zeros(shocks.shape)
    walk[..., first_row + 1 :] = shocks[..., first_row + 1 :].cumsum(axis=-1)
    walk[..., :first_row] = shocks[..., :first_row][..., ::-1].cumsum(axis=-1)[..., ::-1]
    return sd * walk


def _held(draw: Any, periods: float, sd: float, first: float = 0) -> Any:
    """Each spell keeps the draw of its period nearest the first row, which no warm-up or tail can change."""
    shocks, first_row = draw
    spells = (np.arange(shocks.shape[-1]) - first_row - first) // periods
    starts, stops = (np.searchsorted(spells, spells, side) for side in ("left", "right"))
    return sd * shocks[..., np.clip(first_row, starts, stops - 1)]


def _adstock(x: Any, decay: float, length: float | None = None, delay: float = 0) -> Any:
    """Before its first period, x is as in that period.

    That part is added apart: filtering x less its first value would leave rounding errors of either
    sign where x has been 0, and a root or a Hill curve of a negative one is not a number.
    """
    settings = decay, None if length is None else int(length), delay
    carried = transforms.adstock(x, *settings, before=0.0)
    earlier = transforms.adstock_weights(*settings)[:0:-1].cumsum()[::-1][: x.shape[-1]]
    carried[..., : len(earlier)] += x[..., :1] * earlier
    return carried


def _compare(test: Callable[[Any, Any], Any]) -> Function:
    return Function(lambda a, b: np.asarray(test(a, b), dtype=float), jumps=True)


# A name under a panel's `groups` stands for this call, with each group's value as an argument.
BY_GROUP = "by group"

OPERATORS = {
    BY_GROUP: Function(lambda *values: np.array(values), "group", cost=1),
    "+": Function(lambda a, b: a + b, linear_in=(0, 1), cost=1),
    "-": Function(lambda a, b: a - b, linear_in=(0, 1), cost=1),
    "*": Function(lambda a, b: a * b, linear_in=(0, 1), cost=1),
    "/": Function(lambda a, b: a / b, linear_in=(0,), cost=1),
    "**": Function(lambda a, b: a**b),
    "<": _compare(operator.lt),
    "<=": _compare(operator.le),
    ">": _compare(operator.gt),
    ">=": _compare(operator.ge),
    "==": _compare(operator.eq),
    "!=": _compare(operator.ne),
}

FUNCTIONS = {
    "normal": Function(
        lambda draw, mean, sd: draw * sd + mean,
        "noise",
        {"sd": NOT_NEGATIVE},
        draws="standard_normal",
        mean=lambda mean, sd: mean,
        linear_in=(0,),
    ),
    "lognormal": Function(
        lambda draw, median, sigma: np.exp(draw * sigma) * median,
        "noise",
        {"median": NOT_NEGATIVE, "sigma": NOT_NEGATIVE},
        draws="standard_normal",
        mean=lambda median, sigma: median * np.exp(sigma**2 / 2),
        linear_in=(0,),
    ),
    "uniform": Function(
        lambda draw, low, high: low + (high - low) * draw,
        "noise",
        draws="random",
        mean=lambda low, high: (low + high) / 2,
        linear_in=(0, 1),
    ),
    "bernoulli": Function(
        lambda draw, p: (draw < p).astype(float),
        "noise",
        {"p": PROBABILITY},
        draws="random",
        mean=lambda p: p,
        jumps=True,
        linear_in=(0,),
    ),
    "poisson": Function(
        _poisson,
        "noise",
        {"mean": NOT_NEGATIVE},
        draws="random",
        mean=lambda mean: mean,
        linear_in=(0,),
        cost=2000,
        jumps=True,
    ),
    "gamma": Function(
        lambda draw, mean, cv: special.gammaincinv(cv**-2, draw) * cv**2 * mean,
        "noise",
        {"mean": NOT_NEGATIVE, "cv": POSITIVE},
        draws="random",
        mean=lambda mean, cv: mean,
        linear_in=(0,),
        cost=500,
    ),
    "student": Function(
        lambda draw, mean, scale, df: special.stdtrit(df, draw) * scale + mean,
        "noise",
        {"scale": NOT_NEGATIVE, "df": HAS_MEAN},
        draws="random",
        mean=lambda mean, scale, df: mean,
        linear_in=(0,),
        cost=500,
    ),
    "ar1": Function(
        _ar1, "noise", {"rho": CORRELATION, "sd": NOT_NEGATIVE}, ("rho", "sd"), "standard_normal", serial=True
    ),
    "walk": Function(_walk, "noise", {"sd": NOT_NEGATIVE}, ("sd",), "standard_normal", serial=True),
    "held": Function(
        _held,
        "noise",
        {"periods": SPELL, "sd": NOT_NEGATIVE, "first": _whole(0, MAX_LAG)},
        ("periods", "sd", "first"),
        "standard_normal",
        serial=True,
    ),
    "adstock": Function(
        _adstock,
        "memory",
        {"decay": PROBABILITY, "length": _whole(0, MAX_LAG), "delay": DELAY},
        ("decay", "length", "delay"),
    ),
    "lag": Function(
        lambda x, k=1: transforms.lag(x, int(k), before=x[..., :1]),
        "memory",
        {"k": _whole(1, MAX_LAG)},
        ("k",),
    ),
    "hill": Function(transforms.hill, rules={"half": POSITIVE, "slope": POSITIVE}),
    "saturate": Function(transforms.saturate, rules={"scale": POSITIVE}),
    "exp": Function(lambda x: np.exp(x)),
    "log": Function(lambda x: np.log(x)),
    "sqrt": Function(lambda x: np.sqrt(x)),
    "logistic": Function(lambda x: special.expit(x)),
    "min": Function(lambda a, b, *more: reduce(np.minimum, more, np.minimum(a, b))),
    "max": Function(lambda a, b, *more: reduce(np.maximum, more, np.maximum(a, b))),
    "where": Function(lambda test, a, b: np.where(test, a, b), linear_in=(1, 2)),
    "trend": Function(lambda clock: np.clip(clock.times, 0, clock.periods - 1) / clock.periods, "calendar"),
    "season": Function(
        lambda clock, period, peak=0: np.cos(2 * np.pi * (clock.times - peak) / period),
        "calendar",
        {"period": POSITIVE},
        ("period", "peak"),
    ),
    "in_months": Function(
        lambda clock, month, *more: clock.in_months([month, *more]),
        "calendar",
        {"month": _whole(1, 12), "more": _whole(1, 12)},
        ("month", "more"),
        dated=True,
    ),
    "during": Function(
        events.during, "calendar", dated=True, texts=dict.fromkeys(("first", "last"), events.date_number)
    ),
    "around": Function(
        events.around,
        "calendar",
        dict.fromkeys(("first", "last"), _whole(-180, 180)),
        ("first", "last"),
        dated=True,
        texts={"feast": events.feast_number},
    ),
    "month_days": Function(
        events.month_days,
        "calendar",
        dict.fromkeys(("first", "last"), _whole(1, 31)),
        ("first", "last"),
        dated=True,
    ),
}
