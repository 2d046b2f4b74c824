"""The recommended workflow, which `analyze` runs and the studies score: identify, check, fit, advise."""

from functools import lru_cache

from adworlds.arrays import Array
from adworlds.data.dataset import Dataset
from adworlds.errors import NoAnswer
from adworlds.models.media_mix.fit import Form, MediaMixFit, best_sized
from adworlds.models.structural import StructuralFit
from adworlds.response.budgets import Problem
from adworlds.response.plans import HasErrors, Response
from adworlds.workflow.caution import cautious_budget
from adworlds.workflow.estimability import too_little_variation
from adworlds.workflow.identification import Held, strategy_for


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


def advise(data: Dataset, response: Response, problem: Problem) -> Array:
    """The cautious budget, in which every held channel keeps its spend."""
    if not isinstance(response, HasErrors):
        raise NoAnswer("a cautious budget needs standard errors; give this model a bootstrap")
    held = held_channels(data)
    return cautious_budget(response, problem.holding([channel in held for channel in data.channels]))
