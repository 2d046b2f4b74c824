"""What a reading may look at: a response, and whatever more its abilities allow."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from adworlds.arrays import Array, Indices
from adworlds.data.dataset import Dataset
from adworlds.errors import NoAnswer
from adworlds.models.adapters import HasCarrier
from adworlds.models.fit import RowWise
from adworlds.readings.smoothing import Smooth, smooth
from adworlds.response.carry_over import Additive, CarryOver
from adworlds.response.curves import Curves, curves, spend_grid
from adworlds.response.plans import Plans, Response, Window
from adworlds.shapley import Attribution, attribute
from adworlds.shapley.game import solve
from adworlds.shapley.zero_spend import zero_spend_game
from adworlds.world.world import World

BACKGROUND_ROWS = 24
IMPULSES = 48
# An impulse is this share of a channel's mean spend: enough for a tree to feel, and too little to saturate.
IMPULSE = 0.25


class View:
    """A view of any response, through plans alone.

    `exposure` (rows × channels) is what curves are plotted against: spend, carried over as the response carries
    it. Against this period's spend alone, a slope reads too low. `shap(kind)` is for the rows `explained`.
    """

    explained: Indices | slice = slice(None)

    def __init__(self, response: Response, data: Dataset, carrier: Response | None = None) -> None:
        self.response, self.data, self.graph, self._carrier = response, data, data.graph, carrier or response
        self._values: dict[str, Array] = {}
        self._plots: dict[str | None, list[Smooth]] = {}
        self._read: dict[object, Response] = {}

    @property
    def exposure(self) -> Array:
        return self.carry_over.values

    @cached_property
    def curves(self) -> list[Curves]:
        """Each channel's ICE, PDP and ALE over its exposure."""
        pairs = zip(self.response.channels, self.exposure.T, strict=True)
        return [replace(curves(self.response, channel, spend_grid(x)), spend=x) for channel, x in pairs]

    def shap(self, kind: str | None) -> Array:
        """The channels' Shapley values: rows × channels."""
        assert kind
        if kind not in self._values:
            self._values[kind] = self.explain(kind)
        return self._values[kind]

    def dependence(self, kind: str | None) -> list[Smooth]:
        """Each channel's smoothed dependence plot."""
        if kind not in self._plots:
            self._plots[kind] = list(
                map(smooth, self.exposure[self.explained].T, self.shap(kind).T, strict=True)
            )
        return self._plots[kind]

    def read(self, reading: Callable[[View, str | None], Response], kind: str | None) -> Response:
        """The response that a reading takes from this view, worked out once."""
        if (reading, kind) not in self._read:
            self._read[reading, kind] = reading(self, kind)
        return self._read[reading, kind]

    def summed(self, each: list[Smooth]) -> Response:
        """The response that is the sum of one curve of each channel's exposure."""
        return Additive(self.response.channels, self.carry_over, each)

    @cached_property
    def carry_over(self) -> CarryOver:
        """From the impulse response: the mean change in outcome at each lag after one period of more spend."""
        response, (count, width) = self._carrier, self.response.spend.shape
        changes, sizes = np.zeros((width, count)), IMPULSE * np.abs(response.spend).mean(axis=0)
        for row in np.linspace(0, count // 2, IMPULSES).astype(int):
            plans = Plans(np.ones((width, width)), np.diag(sizes), Window(np.arange(count) == row))
            outcomes = response.outcomes(plans.after_today())
            changes[:, : count - row] += (outcomes[1:] - outcomes[0])[:, row:]
        kept = np.maximum(changes * np.sign(changes.sum(axis=1, keepdims=True)), 0)
        weights = [each / each.sum() if each.any() else np.ones(1) for each in kept]
        return CarryOver.of(response.spend, weights, self.data.series)

    def explain(self, kind: str) -> Array:
        rows, channels = self.exposure.shape
        if kind == "interventional":
            return self._interventional(np.random.default_rng(self.data.seed))
        if kind == "zero_spend":
            return solve(zero_spend_game(self.response.outcomes, np.arange(channels), rows)).values
        raise NoAnswer(f"{kind} Shapley values need a model that predicts row by row")

    def _interventional(self, rng: np.random.Generator) -> Array:
        """Only channels get Shapley values, and an absent one always spends a background row's exposure.

        Each background row is met in one random order and its reverse, which is exact while no more than
        two channels interact. Centring stands in for the rest of the background.
        """
        values, channels = np.zeros(self.exposure.shape), self.exposure.shape[1]
        for row in np.linspace(0, len(values) - 1, BACKGROUND_ROWS).astype(int):
            place = rng.permutation(channels)
            present = place < np.arange(channels + 1)[:, None]
            present = np.vstack([present, ~present])
            outcomes = self.response.outcomes(Plans(present.astype(float), ~present * self.exposure[row]))
            forward, backward = np.diff(outcomes.reshape(2, channels + 1, -1), axis=1)
            values += (forward - backward)[place].T / (2 * BACKGROUND_ROWS)
        return values - values.mean(axis=0)

    def _of_channels(self, found: Attribution) -> Array:
        if found.scale not in ("outcome", "probability"):
            raise NoAnswer(f"these Shapley values are on the {found.scale} scale, not in the outcome's units")
        return found.values[:, [found.players.index(channel) for channel in self.response.channels]]


class RowWiseView(View):
    """A fit with inputs has every kind of Shapley value. `response` is the fit, or the fit with bootstrap errors."""

    def __init__(self, fit: RowWise, response: Response, data: Dataset) -> None:
        super().__init__(response, data)
        self.fit = fit

    @cached_property
    def carry_over(self) -> CarryOver:
        """That of each channel's first input, if it has one."""
        inputs = self.fit.inputs
        columns = [
            next((each for each in inputs.columns if each.node == name), None) for name in inputs.channels
        ]
        values = np.where(
            inputs.membership.any(axis=1), inputs.matrix[:, inputs.membership.argmax(axis=1)], inputs.spend
        )
        return CarryOver(
            values, inputs.spend, [each.weights if each else [1.0] for each in columns], self.data.series
        )

    def explain(self, kind: str) -> Array:
        return self._of_channels(attribute(self.fit, kind=kind, graph=self.graph, seed=self.data.seed))


class TrueView(View):
    """The true response on one data set's rows. Reading it prices a reading alone, with no model to blame."""

    def __init__(self, world: World, data: Dataset, seed: int, replicate: int) -> None:
        self.world, self.draw, self.truth = world, (seed, replicate), world.response(seed, [replicate])
        super().__init__(self.truth, data)

    @cached_property
    def carry_over(self) -> CarryOver:
        values, weights = zip(*map(self.truth.exposure, self.world.channels), strict=True)
        return CarryOver(np.column_stack(values), self.truth.spend, weights, self.data.series)

    def explain(self, kind: str) -> Array:
        if kind == "interventional":
            return self._interventional(np.random.default_rng(self.draw))
        return self._of_channels(attribute(self.world, kind=kind, seed=self.draw[0], replicate=self.draw[1]))


def view_of(fit: Response, data: Dataset, response: Response | None = None) -> View:
    """The fullest view that a fit allows. `response` is the fit with bootstrap errors, if it has them."""
    if isinstance(fit, RowWise):
        return RowWiseView(fit, response or fit, data)
    return View(response or fit, data, fit.carrier if isinstance(fit, HasCarrier) else None)
