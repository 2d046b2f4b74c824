"""The keys that world files and graph files share."""

from collections.abc import Collection, Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, PositiveFloat, Tag

from adworlds.errors import InputError, unknown
from adworlds.files.documents import BLANKS, Schema

DEFAULT_BOUNDS = [0.5, 1.5]


def names_in(names: str | Sequence[str]) -> list[str]:
    """Names given in Python, where a lone one counts as a list of one."""
    return [names] if isinstance(names, str) else [str(name) for name in names]


def listed(value: Any) -> Any:
    """Let `a` stand for `[a]`, and a blank for `[]`."""
    if not isinstance(value, str):
        return value
    if "," in value:
        raise InputError(f"write several names in square brackets, as [{value[:60]}]")
    return [] if value in BLANKS else [value]


def _distinct(names: list[str]) -> list[str]:
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"{name!r} is listed twice")
    return names


def _around_today(bounds: list[float]) -> list[float]:
    if len(bounds) != 2 or not 0 <= bounds[0] <= 1 <= bounds[1]:
        raise ValueError("should be two multipliers around today's spend of 1, such as [0.5, 1.5]")
    return bounds


Names = Annotated[list[str], BeforeValidator(listed), Field(max_length=1000), AfterValidator(_distinct)]
_ALL_OR_EACH = Discriminator(lambda value: "<each>" if isinstance(value, dict) else "<all>")
Step = Annotated[
    Annotated[PositiveFloat, Tag("<all>")] | Annotated[dict[str, PositiveFloat], Tag("<each>")], _ALL_OR_EACH
]
_Range = Annotated[list[float], AfterValidator(_around_today)]
Bounds = Annotated[
    Annotated[_Range, Tag("<all>")] | Annotated[dict[str, _Range], Tag("<each>")], _ALL_OR_EACH
]


def _periods_or_all(value: Any) -> Any:
    text = str(value).strip().lower()
    if text != "all" and not (text.isdecimal() and int(text) > 0):
        raise ValueError(f"should be a number of periods, such as 52, or all; not {text[:40]!r}")
    return text if text == "all" else int(text)


Today = Annotated[int | Literal["all"], BeforeValidator(_periods_or_all)]


class Settings(Schema):
    description: str = ""
    channels: Annotated[Names, Field(min_length=1)]
    outcome: str
    hidden: Names = Field(default_factory=list)
    step: Step | None = None
    bounds: Bounds = Field(default=DEFAULT_BOUNDS)
    today: Today | None = None
    currency: str = ""
    labels: dict[str, str] = Field(default_factory=dict)

    def step_of(self, channel: str) -> float | None:
        """The channel's step for the ATE, if the file gives one."""
        return self.step.get(channel) if isinstance(self.step, dict) else self.step

    def check_names(self, nodes: Collection[str]) -> None:
        """Refuse a name that is not a node, or a node given two jobs."""
        for key, names, what, known in (
            ("channels", self.channels, "node", nodes),
            ("outcome", [self.outcome], "node", nodes),
            ("hidden", self.hidden, "node", nodes),
            ("labels", self.labels, "node", nodes),
            ("step", self.step if isinstance(self.step, dict) else (), "channel", self.channels),
            ("bounds", self.bounds if isinstance(self.bounds, dict) else (), "channel", self.channels),
        ):
            for name in names:
                if name not in known:
                    raise InputError(f"{key}: {unknown(what, name, known)}")
        if self.outcome in self.channels:
            raise InputError(f"node {self.outcome!r} cannot be both a channel and the outcome")
        for name in (*self.channels, self.outcome):
            if name in self.hidden:
                raise InputError(f"node {name!r} cannot be hidden: models must see the channels and outcome")
