"""The recommended workflow, which `analyze` runs and the studies score: identify, check, fit, advise."""

from functools import lru_cache

from adworlds.arrays import Array
from adworlds.data.dataset import Dataset
from adworlds.errors import NoAnswer
from adworlds.models.media_mix.fit import Form, MediaMixFit, best_sized
from adworlds.models.structural import StructuralFit
from adworlds.response.budgets import Problem
from adworlds.response.plans import HasErrors, Response, Uncertain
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


def today(data: Dataset, response: Response) -> Response:
    """The response to plans that scale today's spend, as the dataset's setting `today` defines it."""
    return Today.of(data).response(response)


def advise(data: Dataset, response: Response, problem: Problem) -> Array:
    """The cautious budget, in which every held channel keeps its spend."""
    return cautious_budget(_uncertain(response), _holding(data, problem))


def promise(data: Dataset, response: Response, problem: Problem, budget: Array) -> Promise:
    """What the advice says of a budget that was chosen for this problem on these data."""
    response, problem, curse = _uncertain(response), _holding(data, problem), 0.0
    if (problem.high > problem.low).any():
        curse = float(evidence(response, problem, budget).winners_curse[0])
    return priced(data, response, problem.plans(budget).after_today(), problem.margin, curse)


def _uncertain(response: Response) -> Uncertain:
    if not isinstance(response, HasErrors):
        raise NoAnswer("a cautious budget needs standard errors; give this model a bootstrap")
    return response


def _holding(data: Dataset, problem: Problem) -> Problem:
    return problem.holding([channel in held_channels(data) for channel in data.channels])
