"""The recommended workflow, which `analyze` runs and the studies score: identify, check, fit, advise."""

from dataclasses import replace
from functools import lru_cache

from adworlds.arrays import Array
from adworlds.data.dataset import Dataset
from adworlds.errors import NoAnswer
from adworlds.models.media_mix.fit import MediaMixFit, best_sized
from adworlds.models.media_mix.units import Form
from adworlds.models.structural import StructuralFit
from adworlds.response.budgets import Problem
from adworlds.response.plans import WHOLE_TABLE, HasErrors, Response, Uncertain
from adworlds.workflow.caution import cautious_budget, evidence
from adworlds.workflow.estimability import too_little_variation
from adworlds.workflow.identification import Held, strategy_for
from adworlds.workflow.promises import Promise, priced
from adworlds.workflow.spending import Today


@lru_cache(maxsize=1)
def held_channels(data: Dataset) -> dict[str, Held]:
    """The channels that the graph does not identify, or whose spend has too little variation of its own."""
    strategy = strategy_for(data)
    return too_little_variation(data, strategy) | strategy.held


def recommended(data: Dataset) -> MediaMixFit | StructuralFit[MediaMixFit]:
    """A media-mix model of the outcome, and of each mediator if the graph calls for that."""
    equations = strategy_for(data).equations
    levers = data.channels + (tuple(equations) if len(equations) > 1 else ())
    fits = {node: best_sized(data, Form.of(data, node, inputs, levers)) for node, inputs in equations.items()}
    return StructuralFit(fits) if len(fits) > 1 else fits[data.graph.outcome]


def today(data: Dataset, response: Response, horizon: int | None = None) -> Today:
    """Today's periods, without a last one that the model finds odd in most groups, as a half-finished week is."""
    fit, is_odd = getattr(response, "nodes", {}).get(data.graph.outcome), False
    if data.settings.date and isinstance(fit, MediaMixFit):
        groups = fit.found.loc[fit.found["when"] == f"{data.times[-1]:%Y-%m-%d}", "group"]
        is_odd = bool((groups == "").any() or 2 * groups.nunique() > data.groups.max())
    return Today.of(data, horizon, is_odd)


def advise(data: Dataset, response: Response, problem: Problem) -> Array:
    """The cautious budget, in which every held channel keeps its spend."""
    return cautious_budget(*_posed(data, response, problem))


def promise(data: Dataset, response: Response, problem: Problem, budget: Array) -> Promise:
    """What the advice says of a budget that was chosen for this problem on these data."""
    (model, posed), curse = _posed(data, response, problem), 0.0
    if (posed.high > posed.low).any():
        curse = float(evidence(model, posed, budget).winners_curse[0])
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
