"""Views of a fitted model, and of a world's own response."""

import numpy as np

from adworlds.arrays import Array
from adworlds.errors import InputError
from adworlds.models.fit import Fit, Task
from adworlds.readings.view import View
from adworlds.response.plans import Plans, Response
from adworlds.shapley import Attribution, attribute
from adworlds.world.expressions import calls
from adworlds.world.simulation import WorldResponse
from adworlds.world.world import World

TRUE_BACKGROUND_ROWS = 24


def view_of_fit(fit: Fit, task: Task, response: Response) -> View:
    """`response` is the fit, or the fit with bootstrap errors."""
    own = fit.inputs.membership
    exposure = np.where(own.any(axis=1), fit.inputs.matrix[:, own.argmax(axis=1)], fit.spend)

    def explain(kind: str) -> Array:
        return _of_channels(attribute(fit, kind=kind, graph=task.graph, seed=task.seed), fit.channels)

    return View(response, exposure, task.graph, explain)


def view_of_world(world: World, seed: int, replicate: int) -> View:
    """The true response on one data set's rows. Reading it prices a reading alone, with no model to blame."""
    response = world.response(seed, [replicate])
    exposure = np.column_stack([_true_exposure(response, channel) for channel in world.channels])

    def explain(kind: str) -> Array:
        if kind == "interventional":
            return _true_interventional(response, exposure, np.random.default_rng([seed, replicate]))
        return _of_channels(attribute(world, kind=kind, seed=seed, replicate=replicate), world.channels)

    return View(response, exposure, world.graph, explain)


def _of_channels(found: Attribution, channels: tuple[str, ...]) -> Array:
    if found.scale not in ("outcome", "probability"):
        raise InputError(f"these Shapley values are on the {found.scale} scale, not in the outcome's units")
    return found.values[:, [found.players.index(channel) for channel in channels]]


def _true_exposure(response: WorldResponse, channel: str) -> Array:
    """The channel's adstock, as the first equation on a path to the outcome has it; or else its spend."""
    for node in response.mechanism.graph.in_order(
        {*response.mechanism.needed, response.outcome} - {*response.channels}
    ):
        for call in calls(response.mechanism.equations.get(node), "memory"):
            if isinstance(call.arguments[0], str) and call.arguments[0] == channel:
                return response.rows(response.evaluator.value(node, call, response.today), 1)[0]
    return response.rows(response.today[channel], 1)[0]


def _true_interventional(response: Response, exposure: Array, rng: np.random.Generator) -> Array:
    """Interventional values of the channels: an absent one always spends a background row's exposure.

    Each background row is met in one random order and its reverse, which is exact while no more than
    two channels interact. Centring stands in for the rest of the background.
    """
    channels = exposure.shape[1]
    values = np.zeros(exposure.shape)
    for row in np.linspace(0, len(exposure) - 1, TRUE_BACKGROUND_ROWS).astype(int):
        place = rng.permutation(channels)
        present = place < np.arange(channels + 1)[:, None]
        present = np.vstack([present, ~present])
        outcomes = response.outcomes(Plans(present.astype(float), ~present * exposure[row]))
        forward, backward = np.diff(outcomes.reshape(2, channels + 1, -1), axis=1)
        values += (forward - backward)[place].T / (2 * TRUE_BACKGROUND_ROWS)
    return values - values.mean(axis=0)
