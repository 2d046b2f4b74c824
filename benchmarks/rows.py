"""What a job reports, and how it is judged."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np


class BenchmarkError(Exception):
    """A side failed, or the answers differ. Such a job publishes no times."""


@dataclass(frozen=True)
class Row:
    """One measurement, with at most one target.

    `faster` is the least that theirs / ours may be, `within` the most for ours / theirs, and `under` the
    most for ours itself.
    """

    case: str
    ours: float
    against: str = ""
    theirs: float | None = None
    unit: str = "s"
    faster: float | None = None
    within: float | None = None
    under: float | None = None
    note: str = ""

    def record(self) -> dict[str, Any]:
        ratio = None if self.theirs is None else self.theirs / self.ours
        target, met = "", None
        if self.faster:
            target, met = f"≥ {self.faster:g}×", ratio >= self.faster
        elif self.within:
            ratio = self.ours / self.theirs
            target, met = f"≤ {self.within:g}×", ratio <= self.within
        elif self.under:
            target, met = f"≤ {amount(self.under, self.unit)}", self.ours <= self.under
        measured = {key: getattr(self, key) for key in ("case", "ours", "against", "theirs", "unit")}
        verdict = "" if met is None else "met" if met else "missed"
        return measured | {"ratio": ratio, "target": target, "verdict": verdict, "note": self.note}


def rounded(value: float) -> str:
    """Three significant digits, or all those before the point."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def amount(value: float, unit: str) -> str:
    if unit == "s" and value < 0.1:
        value, unit = 1000 * value, "ms"
    elif unit == "s" and value >= 180:
        value, unit = value / 60, "min"
    return f"{rounded(value)} {unit}"


def check_agreement(
    who: str, ours: Mapping[str, Any], theirs: Mapping[str, Any], **tolerances: float
) -> None:
    """Each part of the answers may differ by its tolerance, as a share of our largest entry in that part."""
    if not set(ours) == set(theirs) == set(tolerances):
        raise BenchmarkError(
            f"{who} gives {sorted(theirs)}, we give {sorted(ours)}, and each needs a tolerance"
        )
    for part, tolerance in tolerances.items():
        own, other = np.asarray(ours[part], float), np.asarray(theirs[part], float)
        if own.shape != other.shape:
            raise BenchmarkError(f"{who} gives {part} of shape {other.shape}, and ours is {own.shape}")
        gap, allowed = np.abs(own - other).max(), tolerance * np.abs(own).max()
        if not gap <= allowed:
            raise BenchmarkError(f"{who} differs in {part} by {gap:.3g}, and {allowed:.3g} is allowed")


def race(case: str, ours: Any, peers: Mapping[str, Any], faster: float) -> Row:
    """Our `Timed` against that of the fastest peer. The note has the others that finished."""
    finished = {name: peer.seconds for name, peer in peers.items() if peer}
    best = min(finished, key=finished.__getitem__)
    others = [f"{name} {amount(seconds, 's')}" for name, seconds in finished.items() if name != best]
    return Row(case, ours.seconds, best, finished[best], faster=faster, note=", ".join(others))
