"""What is to be fitted, and the units that turn its columns into the unit-free posterior."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from adworlds.arrays import Array, Flags
from adworlds.data.columns import Column, matrix_of
from adworlds.data.dataset import Dataset
from adworlds.errors import FitError
from adworlds.graph.causal import Timing
from adworlds.models.media_mix import priors
from adworlds.models.media_mix.calendar import Calendar
from adworlds.models.media_mix.equation import SATURATIONS, SHAPES, Runs
from adworlds.models.media_mix.priors import Prior
from adworlds.models.media_mix.solver import Linearised, Posterior, descended, started
from adworlds.models.rank import Basis

DRAFT_STEPS = 3


@dataclass(frozen=True)
class Form:
    """The `node` that is explained, by a curve for each of `channels` and a line for each of `controls`.

    `sizes` are the relative sizes of a panel's groups. `levers` are the nodes that a plan may move, where
    these are not just the dataset's channels. The history of the `confounded` channels is known not to be sound.
    """

    node: str
    channels: tuple[str, ...]
    controls: tuple[Column, ...] = ()
    saturation: str = "hill"
    carryover: bool = True
    sizes: tuple[float, ...] = ()
    levers: tuple[str, ...] = ()
    confounded: tuple[str, ...] = ()

    @classmethod
    def of(cls, data: Dataset, node: str, inputs: Mapping[str, Timing], levers: tuple[str, ...] = ()) -> Form:
        """A curve for each channel among the inputs that varies or has a test. Unrelated rows carry nothing over."""
        curved = tuple(
            each for each in inputs if each in data.tested or (each in data.channels and data.varies(each))
        )
        controls = data.columns((each for each in inputs if each not in curved), inputs)
        return cls(node, curved, tuple(controls), carryover=data.in_time, levers=levers)


class Units:
    """A dataset as the solver takes it: each group scaled to the unit group, and no number with a unit.

    A group of size s is s times as large in spend, outcome and noise. `sizes` and `spend_sizes` are those of each
    row's group. The first `skipped` rows are not learnt from.
    """

    def __init__(self, data: Dataset, form: Form, skipped: int) -> None:
        self.data, self.form, self.target, self.spent = (
            data,
            form,
            data.values(form.node),
            data.matrix(form.channels),
        )
        self.group_sizes = np.array(form.sizes or [1.0])
        self.calendar = Calendar(data, len(self.group_sizes), np.arange(len(self.target)) >= skipped)
        regional = self.calendar.is_regional(self.spent)
        self.group_spend_sizes = self.calendar.spend_sizes(self.spent, self.group_sizes, regional)
        self.sizes, self.spend_sizes = (
            self.group_sizes[data.groups, None],
            self.group_spend_sizes[data.groups],
        )
        self.posterior = self._posterior(~regional)

    def solved(self, draft: bool) -> Linearised:
        posterior, form = self.posterior, self.form
        regional = (self.spent / self.spend_sizes)[:, ~posterior.national]
        baseline = self.calendar.baseline(regional, posterior.in_time)
        if draft:
            return descended(started(posterior, baseline), DRAFT_STEPS)
        # Where a plan moves controls too, their effects must add up.
        may_multiply = len(form.levers) <= len(self.data.channels)
        return self.calendar.search(self.target, form.carryover, may_multiply).solve(posterior, baseline)

    def _posterior(self, national: Flags) -> Posterior:
        """Choose the units, and state the data and the priors in them."""
        data, form, layout = self.data, self.form, self.calendar.layout
        linear = self.linear(matrix_of(data.table, form.controls, data.series), self.sizes)
        self.basis = Basis.of(linear[layout.learnt])
        learnt, needed = layout.learnt.sum(), len(form.channels) + len(self.basis.kept) + layout.shape[0]
        if learnt <= needed:
            raise FitError(f"{learnt} rows are too few for {needed} coefficients")
        if np.ptp(self.target[layout.learnt]) == 0:
            raise FitError("the outcome never varies")
        spend, target = self.spent / self.spend_sizes, self.target / self.sizes[:, 0]
        self.spend = np.array([np.abs(own).mean() or self._tried(at) for at, own in enumerate(spend.T)])
        self.outcome = data.within_groups(target).std() or np.abs(target).mean()
        spend = spend / self.spend

        beliefs = priors.effect_priors(spend) + priors.shape_priors(spend, form.saturation, form.carryover)
        runs = Runs(spend, data.series, data.groups[[each.start for each in data.series]])
        beliefs += priors.carry_in_priors(spend) * (runs.parts - SHAPES)
        beliefs += [Prior(0, priors.CONTROL_SD)] * len(self.basis.kept)
        return Posterior(
            runs=runs,
            design=self.basis.scaled(linear),
            target=target / self.outcome,
            layout=layout,
            national=national,
            saturation=SATURATIONS[form.saturation],
            prior=np.reshape(beliefs, (-1, 4)).T,
            in_time=form.carryover or bool(data.settings.date),
        )

    def _tried(self, channel: int) -> float:
        """The unit of a channel that the table never uses: what a row of its tests spent."""
        tests = (each for each in self.data.experiments if each.channel == self.form.channels[channel])
        spends = (sum(each.spends(self.data)) / self.spend_sizes[:, channel] for each in tests)
        return max((float(each.max()) for each in spends), default=0) or 1

    def linear(self, controls: Array, sizes: Array) -> Array:
        # A control may be a rate, such as price, or an amount that grows with the group, such as visits.
        return np.concatenate([controls, controls / sizes], axis=-1) if self.form.sizes else controls
