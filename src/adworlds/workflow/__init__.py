"""The recommended workflow, which `analyze` runs and the studies score: identify, check, fit, advise."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd

from adworlds.arrays import Array
from adworlds.data.dataset import Dataset
from adworlds.errors import NoAnswer
from adworlds.files.settings import DEFAULT_BOUNDS
from adworlds.models.media_mix.calibration import AGREEMENT
from adworlds.models.media_mix.fit import MediaMixFit, best_sized
from adworlds.models.media_mix.units import Form
from adworlds.models.structural import StructuralFit
from adworlds.response.budgets import Problem
from adworlds.response.plans import WHOLE_TABLE, HasErrors, Response, Uncertain
from adworlds.workflow.blending import Blended
from adworlds.workflow.caution import cautious_budget, evidence
from adworlds.workflow.estimability import too_little_variation
from adworlds.workflow.identification import Held, strategy_for
from adworlds.workflow.planning import Proposal, proposals
from adworlds.workflow.promises import Promise, priced
from adworlds.workflow.spending import Today


@lru_cache(maxsize=1)
def held_channels(data: Dataset) -> dict[str, Held]:
    """The untested channels that the graph does not identify, or whose spend has too little variation of its own."""
    strategy = strategy_for(data)
    found = too_little_variation(data, strategy) | strategy.held
    return {channel: why for channel, why in found.items() if channel not in data.tested}


def recommended(data: Dataset) -> MediaMixFit | StructuralFit[MediaMixFit] | Blended:
    """A media-mix model of the outcome, and of each mediator if the graph calls for that; and any tests."""
    strategy, outcome = strategy_for(data), data.graph.outcome
    if len(equations := strategy.equations) == 1:
        form = Form.of(data, outcome, equations[outcome], data.channels)
        return best_sized(data, replace(form, confounded=tuple(strategy.held)))
    past, levers = replace(data, experiments=()), (*data.channels, *equations)
    history = StructuralFit(
        {node: best_sized(past, Form.of(past, node, inputs, levers)) for node, inputs in equations.items()}
    )
    if not (tested := data.graph.in_order(data.tested)):
        return history
    form = Form(outcome, tested, carryover=data.in_time, levers=data.channels, confounded=tested)
    return Blended(history, best_sized(data, form), strategy.held)


def agreement(data: Dataset, response: Response) -> pd.DataFrame:
    """A row a test: the measured lift beside that which the history alone predicts, and the final model's."""
    found = getattr(response, "agreement", None)
    return pd.DataFrame(columns=AGREEMENT) if found is None else found


def next_tests(data: Dataset, response: Uncertain, noise: float | None = None) -> list[Proposal]:
    """A few tests of each channel, best first. With no margin, money is valued as if today's spend broke even;
    so there are none if no spend has a curve."""
    now, held, settings = today(data, response), held_channels(data), data.settings
    problem = Problem.of("fixed", model := now.response(response), settings.bounds, settings.margin or 1)
    if not settings.margin:
        curved = np.array([each in data.tested or data.varies(each) for each in data.channels]) & (
            now.spend > 0
        )
        known = curved & ~np.isin(data.channels, [*held])
        if not curved.any():
            return []
        usual = Problem.of("fixed", model, DEFAULT_BOUNDS, 1).holding(~known if known.any() else ~curved)
        problem = replace(problem, margin=evidence(model, usual, usual.today).margin)
    return proposals(now, response, problem, held, noise)


def today(data: Dataset, response: Response, horizon: int | None = None) -> Today:
    """Today's periods, without a last one that the model finds odd in most groups, as a half-finished week is."""
    fit, is_odd = getattr(response, "nodes", {}).get(data.graph.outcome), False
    if data.settings.date and isinstance(fit, MediaMixFit):
        groups = fit.found.loc[fit.found["when"] == f"{data.times[-1]:%Y-%m-%d}", "group"]
        is_odd = bool((groups == "").any() or 2 * groups.nunique() > data.groups.max())
    return Today.of(data, horizon, is_odd)


def advise(data: Dataset, response: Response, problem: Problem) -> Array:
    """The cautious budget, in which every held channel keeps its spend."""
    return cautious_budget(*_posed(data, response, problem), _precisions(data))


def promise(data: Dataset, response: Response, problem: Problem, budget: Array) -> Promise:
    """What the advice says of a budget that was chosen for this problem on these data."""
    (model, posed), curse = _posed(data, response, problem), 0.0
    if (posed.high > posed.low).any():
        curse = float(evidence(model, posed, budget, _precisions(data)).winners_curse[0])
    found = priced(data, model, posed.plans(budget).after_today(), posed.margin, curse)
    return found.times(problem.window.share)


def _posed(data: Dataset, response: Response, problem: Problem) -> tuple[Uncertain, Problem]:
    """The problem as `analyze` poses it. A world's, over its last periods, becomes that of today's spend."""
    if not isinstance(response, HasErrors):
        raise NoAnswer("a cautious budget needs standard errors; give this model a bootstrap")
    if problem.window.rows is not None:
        response = today(data, response).response(response)
        problem = replace(problem, spend=response.spend[0], window=WHOLE_TABLE)
    pairs = zip(data.channels, problem.spend, strict=True)
    return response, problem.holding(
        [channel in held_channels(data) or not spend for channel, spend in pairs]
    )


def _precisions(data: Dataset) -> Array:
    """That of each channel's return in its tests."""
    return np.array(
        [sum(each.precision for each in data.experiments if each.channel == c) for c in data.channels]
    )
