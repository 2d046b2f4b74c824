"""How far a cause that the table lacks could move a finding, by Cinelli and Hazlett (2020).

In least squares, a cause that explains the shares Y of the outcome and D of the treatment, of what all else leaves
unexplained, biases the estimate by SE × √dof × √(Y D / (1 − D)). For the media-mix model that is an approximation.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.linalg import null_space

from adworlds.arrays import Array
from adworlds.data.dataset import Dataset
from adworlds.workflow.identification import strategy_for
from adworlds.workflow.residuals import relative_sizes, residuals, spend_history


def robustness_value(t: float, dof: float) -> float:
    """The share R = Y = D at which the bias equals the estimate.

    With f = t / √dof, it is (√(f⁴ + 4f²) − f²) / 2 = 2 / (1 + √(1 + 4 / f²)).
    """
    return float(2 / (1 + np.sqrt(1 + 4 * dof / t**2))) if t else 0.0


def bias_bound(of_outcome: float, of_treatment: float, dof: float) -> float:
    """In standard errors, the most bias from a hidden cause as strong as a control that has these shares."""
    if of_treatment >= 0.5:
        return np.inf
    treatment = of_treatment / (1 - of_treatment)
    outcome = min(1, (1 + treatment) / (1 - treatment) * of_outcome / max(1 - of_outcome, 1e-12))
    return float(np.sqrt(dof * outcome * treatment / (1 - treatment)))


@dataclass(frozen=True)
class Benchmarks:
    """How strong the measured controls are. `spend` and `controls` are what the calendar and the groups leave of
    those columns, rotated into as few rows as keep their inner products."""

    spend: Array
    controls: dict[str, Array]
    of_outcome: dict[str, float]
    dof: int

    def of_move(self, extra: Array) -> dict[str, float]:
        """Each control's share of the treatment whose effect is the gain from this `extra` spend on each channel.

        That is spend in the direction of the move, with spend in every other direction held still.
        """
        along, across = self.spend @ extra, self.spend @ null_space(extra[None])
        return _shares(along, across, self.controls)

    def reversing(self, extra: Array, t: float) -> str | None:
        """The strongest control, if a hidden cause as strong would reverse a gain of t standard errors."""
        shares = self.of_move(extra)
        bounds = {name: bias_bound(self.of_outcome[name], shares[name], self.dof) for name in shares}
        return max((name for name in bounds if bounds[name] >= abs(t)), key=bounds.__getitem__, default=None)


@lru_cache(maxsize=1)
def benchmarks(data: Dataset) -> Benchmarks:
    names, sizes = strategy_for(data).controls(data.graph), relative_sizes(data)
    controls = {name: data.matrix([name]) for name in names if data.varies(name)}
    if data.groups.any():
        # A control may be a rate, or an amount that grows with its group.
        controls = {name: np.hstack([each, each / sizes]) for name, each in controls.items()}
    history = spend_history(data, data.channels)
    media = history if 3 * history.shape[1] < len(history) else data.spend
    blocks = [data.y[:, None] / sizes, data.spend / sizes, media / sizes, *controls.values()]
    left = residuals(data, np.hstack(blocks), np.empty((len(sizes), 0)))
    ends = np.cumsum([block.shape[1] for block in blocks])
    outcome, spend, media, *rest = np.hsplit(np.linalg.qr(left.values, mode="r"), ends[:-1])
    controls = dict(zip(controls, rest, strict=True))
    dof = max(left.dof - len(data.channels) - len(data.columns(controls)), 1)
    return Benchmarks(spend, controls, _shares(outcome[:, 0], media, controls), dof)


def _shares(target: Array, given: Array, controls: dict[str, Array]) -> dict[str, float]:
    """The partial R² of each control with the target, given the other controls and these columns."""

    def unexplained(without: str | None) -> float:
        design = np.hstack([given, *(each for name, each in controls.items() if name != without)])
        design = design / (np.linalg.norm(design, axis=0) + 1e-300)
        return float(np.sum((target - design @ np.linalg.lstsq(design, target, rcond=1e-9)[0]) ** 2))

    with_all = unexplained(None) + 1e-300
    return {name: max(0.0, 1 - with_all / (unexplained(name) + 1e-300)) for name in controls}
