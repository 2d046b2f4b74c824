"""Tidy tables of what a fitted media-mix model says."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from adworlds.errors import InputError, unknown
from adworlds.models.fit import Inputs
from adworlds.models.media_mix.fit import MediaMixFit
from adworlds.models.rank import inestimable
from adworlds.response.estimands import DEFAULT_STEP, contrasts, critical_t, effects
from adworlds.response.plans import Plans, Window


def shape_table(fit: MediaMixFit) -> pd.DataFrame:
    """By channel: decay, the spend of half saturation, the slope, the lift at mean spend, and the lag of the peak."""
    equation = fit.equation
    columns = {
        "decay": equation.decay,
        "half": equation.half * fit.units.spend,
        "slope": equation.slope,
        "lift_at_mean": equation.effect * fit.units.outcome,
        "delay": equation.delay,
    }
    return pd.DataFrame(columns, index=pd.Index(fit.channels, name="channel"))


def effect_table(fit: MediaMixFit, step: float | Mapping[str, float] | None, window: Window) -> pd.DataFrame:
    """A row for each channel and estimand. Where the data cannot estimate it, `note` says why."""
    steps = dict(zip(fit.channels, DEFAULT_STEP * np.abs(fit.spend).mean(axis=0), strict=True))
    given = {} if step is None else step if isinstance(step, Mapping) else dict.fromkeys(steps, step)
    for channel, size in given.items():
        if channel not in steps:
            raise unknown("channel", channel, steps)
        if not np.isfinite(size) or size == 0:
            raise InputError(f"the step of {channel} must be a number other than 0; got {size}")
    wanted = contrasts({**steps, **given})
    reasons = _inestimable(fit)
    names = {"channel": [each.channel for each in wanted], "estimand": [each.estimand for each in wanted]}
    notes = [reasons.get(channel, "") for channel in names["channel"]]
    values = {
        name: np.where(np.array(notes) == "", each, np.nan)
        for name, each in vars(effects(fit, wanted, window)).items()
    }
    return pd.DataFrame(names | values | {"note": notes})


def response_curve(fit: MediaMixFit, channel: str, points: int) -> pd.DataFrame:
    """Mean outcome above that with no spend.

    No one level of spend suits groups of every size, so a panel's own spend is scaled, from 0 to 2 times.
    """
    index, share = fit.channels.index(channel), np.linspace(0, 1, points)
    spend = fit.spend[:, index]
    scale, shift = (2 * share, 0 * share) if fit.form.sizes else (0 * share, share * spend.max())
    plans = Plans.moving(index, len(fit.channels), scale, shift)
    means, errors = fit.outcomes(plans).mean(axis=1), fit.errors(plans)
    lift = means - means[0] if channel not in _inestimable(fit) else np.full(points, np.nan)
    reach = np.linalg.norm(errors.loadings - errors.loadings[0], axis=1) * critical_t(errors.dof)
    levels = scale * spend.mean() + shift
    return pd.DataFrame(
        {"channel": channel, "spend": levels, "lift": lift, "low": lift - reach, "high": lift + reach}
    )


def _inestimable(fit: MediaMixFit) -> dict[str, str]:
    """Judged on spend as it stands, since two decays would make twin channels look different."""
    inputs = Inputs.of(fit.data, [*fit.data.columns(fit.channels), *fit.form.controls])
    within = fit.data.within_groups(inputs.matrix) + inputs.matrix.mean(axis=0)
    return inestimable(replace(inputs, matrix=within))
