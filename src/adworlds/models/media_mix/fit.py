"""The media-mix model on a dataset: from columns in their own units to the equation, and back."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise

import numpy as np
import pandas as pd

from adworlds import transforms
from adworlds.arrays import Array, Indices
from adworlds.data.columns import Column, matrix_of
from adworlds.data.dataset import Dataset
from adworlds.errors import FitError
from adworlds.graph.causal import Timing
from adworlds.models.covariance import by_period, independent, long_run, persistence
from adworlds.models.fit import Inputs, RowWise
from adworlds.models.media_mix import priors
from adworlds.models.media_mix.equation import SATURATIONS, Equation, Runs
from adworlds.models.media_mix.priors import Prior
from adworlds.models.media_mix.solver import Posterior, solve
from adworlds.models.rank import Basis
from adworlds.response.carry_over import Additive, CarryOver
from adworlds.response.plans import WHOLE_TABLE, Errors, Plans

ALL_ROWS = slice(None)


@dataclass(frozen=True)
class Form:
    """The `node` that is explained, by a curve for each of `channels` and a line for each of `controls`.

    `sizes` are the relative sizes of a panel's groups. `levers` are the nodes that a plan may move, where
    these are not just the dataset's channels.
    """

    node: str
    channels: tuple[str, ...]
    controls: tuple[Column, ...] = ()
    saturation: str = "hill"
    carryover: bool = True
    sizes: tuple[float, ...] = ()
    levers: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, data: Dataset, node: str, inputs: Mapping[str, Timing], levers: tuple[str, ...] = ()
    ) -> "Form":
        """A curve for each channel among the inputs that varies. Nothing carries over between unrelated rows."""
        curved = tuple(each for each in inputs if each in data.channels and data.varies(each))
        controls = data.columns((each for each in inputs if each not in curved), inputs)
        return cls(node, curved, tuple(controls), carryover=data.in_time, levers=levers)


class MediaMixFit(RowWise):
    """The inputs are adstocked spend, then the controls, the date terms and an indicator for each group.

    A group of size s is a copy of the unit group, s times as large in spend, outcome and noise.
    """

    def __init__(self, data: Dataset, form: Form, rows: Indices | slice = ALL_ROWS) -> None:
        self.data, self.form, self.target = data, form, data.values(form.node)
        # In a panel, the size of the group multiplies every other term.
        self.additive, group = not form.sizes, str(data.settings.group)
        groups = [
            Column(f"{group} {code}", group, term=partial(np.equal, code)) for code in range(len(form.sizes))
        ]
        raw, dates = data.columns(form.channels), [column for block in data.calendar for column in block]
        ends = np.cumsum([0, len(raw), len(form.controls), len(dates), len(groups)])
        self._media, self._controls, self._dates, self._groups = (slice(*pair) for pair in pairwise(ends))

        self._raw_columns = (*raw, *form.controls, *dates, *groups)
        matrix = matrix_of(data.table, self._raw_columns, data.series)
        self._spent, self._sizes = matrix[:, self._media].copy(), self._size(matrix)
        self.solution = solve(self._posterior(matrix, rows))
        self.equation = self.solution.point.equation

        matrix[:, self._media] = self.solution.point.carried * self.spend_unit * self._sizes
        carried = map(Column.carried, form.channels, self.equation.decay.tolist())
        columns = (*carried, *self._raw_columns[len(raw) :])
        self.inputs = Inputs(data, columns, matrix, form.levers or data.channels)

    def _posterior(self, matrix: Array, rows: Indices | slice) -> Posterior:
        """Choose the units, and state the data and the priors in them."""
        data, form = self.data, self.form
        self.basis = Basis.of(self._linear(matrix)[rows])
        learnt, needed = len(self.target[rows]), len(form.channels) + len(self.basis.kept) + 1
        if learnt <= needed:
            raise FitError(f"{learnt} rows are too few for {needed} coefficients")
        if np.ptp(self.target[rows]) == 0:
            raise FitError("the outcome never varies")
        spend, target = self._spent / self._sizes, self.target / self._sizes[:, 0]
        self.spend_unit = np.where(spend.any(axis=0), np.abs(spend).mean(axis=0), 1)
        self.outcome_unit = target.std() or target.mean()
        spend = spend / self.spend_unit

        beliefs, widths = priors.effect_priors(spend), [len(block) for block in data.calendar]
        for shape in priors.shape_priors(form.saturation, form.carryover):
            beliefs += [shape] * len(form.channels)
        runs = Runs(spend, data.series, data.groups[[each.start for each in data.series]])
        beliefs += priors.carry_in_priors(spend) * (runs.parts - 4)
        beliefs += [Prior(target.mean() / self.outcome_unit, priors.INTERCEPT_SD)]
        beliefs += [Prior(0, priors.CONTROL_SD)] * len(self.basis.kept)
        blocks = [slice(*pair) for pair in pairwise(np.cumsum([len(beliefs), *widths]))]
        beliefs += [Prior(0, priors.FIRST_DATE_SD)] * sum(widths)
        return Posterior(
            runs=runs,
            design=self._design(matrix),
            target=target / self.outcome_unit,
            series=data.series,
            periods=data.periods if form.sizes and data.settings.date else None,
            rows=rows,
            saturation=SATURATIONS[form.saturation],
            priors=beliefs,
            blocks=blocks,
            in_time=form.carryover or bool(data.settings.date),
        )

    def _size(self, matrix: Array) -> Array:
        """The size of each row's group: ... × rows × 1."""
        if not self.form.sizes:
            return np.ones((*matrix.shape[:-1], 1))
        return matrix[..., self._groups] @ np.array(self.form.sizes)[:, None]

    def _linear(self, matrix: Array) -> Array:
        controls = matrix[..., self._controls]
        if not self.form.sizes:
            return controls
        # A control may be a rate, such as price, or an amount that grows with the group, such as visits.
        return np.concatenate([controls, controls / self._size(matrix), matrix[..., self._groups]], axis=-1)

    def _design(self, matrix: Array) -> Array:
        return np.concatenate([self.basis.design(self._linear(matrix)), matrix[..., self._dates]], axis=-1)

    def _carried(self, matrix: Array) -> Array:
        return matrix[..., self._media] / self.spend_unit / self._size(matrix)

    def contributions(self, matrix: Array) -> Array:
        """What each channel adds to each row, against never spending on it."""
        lifts = self.equation.lifts(self._carried(matrix))
        return lifts * self.equation.effect * self.outcome_unit * self._size(matrix)

    def evaluate(self, matrix: Array) -> Array:
        value = self.equation.value(self._carried(matrix), self._design(matrix))
        return value * self.outcome_unit * self._size(matrix)[..., 0]

    def matrix_of(self, table: pd.DataFrame) -> Array:
        series = self.data.series_of(table)
        matrix, groups, ticks = (
            matrix_of(table, self._raw_columns, series),
            self.data.groups_of(table),
            self._ticks(table),
        )
        trained = self._ticks(self.data.table)
        for rows in series:
            before = self._carried_before(groups[rows.start], trained - ticks[rows.start])
            for index, decay in enumerate(self.equation.decay):
                matrix[rows, index] = transforms.adstock(matrix[rows, index], decay, before=before[index])
        return matrix

    def _ticks(self, table: pd.DataFrame) -> Array:
        """Each row's place in time, in periods: by its date, or else by its index."""
        if date := self.data.settings.date:
            return self.data.spacing.ticks(table[date]) / self.data.spacing.step
        return np.asarray(table.index if table.index.dtype.kind in "iu" else range(len(table)), dtype=float)

    def _carried_before(self, group: int, ahead: Array) -> Array:
        """Adstocked spend just before a row that each training row is so many periods `ahead` of.

        It is as fitted where the row begins a training series or follows a training row, and else the mean.
        """
        own, ahead = self.data.groups == group, ahead.round(6)
        for place, rows in enumerate(self.data.series):
            if own[rows.start] and ahead[rows.start] == 0:
                before = self.solution.posterior.runs.before(self.equation)[:, place, 0]
                return before * self.spend_unit * self._sizes[rows.start]
        previous = np.flatnonzero(own & (ahead == -1))
        return self.inputs.matrix[previous[-1]] if len(previous) else self._spent[own].mean(axis=0)

    @property
    def nodes(self) -> Mapping[str, "MediaMixFit"]:
        """The fit of each node that is modelled, as a `StructuralFit` has them."""
        return {self.form.node: self}

    def refitted(self, rows: Indices) -> "MediaMixFit":
        """The decays are learnt again, so the refit has adstocked inputs of its own."""
        return MediaMixFit(self.data, self.form, rows)

    def outcomes(self, plans: Plans) -> Array:
        if self._moves_baseline(plans):
            return super().outcomes(plans)
        batches = self._media_moves(plans).batches(len(self.target))
        return self._baseline + np.concatenate([self._curves.outcomes(batch) for batch in batches])

    def means(self, plans: Plans) -> Array:
        if self._moves_baseline(plans):
            return self.outcomes(plans).mean(axis=1)
        return self._baseline.mean() + self._curves.means(self._media_moves(plans))

    def _moves_baseline(self, plans: Plans) -> bool:
        """Whether any plan moves a control. If none does, only the channels' curves need be read again."""
        controls = self.inputs.membership[:, self._media.stop :].any(axis=1)
        return bool((plans.scale[:, controls] != 1).any() or plans.shift[:, controls].any())

    def _media_moves(self, plans: Plans) -> Plans:
        own = self.inputs.membership[:, self._media]
        return Plans(np.where(own.any(axis=0), plans.scale @ own, 1), plans.shift @ own, plans.window)

    @cached_property
    def _baseline(self) -> Array:
        return (
            self.solution.posterior.design
            @ self.equation.coefficients
            * self.outcome_unit
            * self._sizes[:, 0]
        )

    @cached_property
    def _curves(self) -> Additive:
        terms = map(self.equation.alone, range(len(self.form.channels)))
        curves = [
            partial(_lift, term, unit, self.outcome_unit)
            for term, unit in zip(terms, self.spend_unit, strict=True)
        ]
        weights = [column.weights for column in self.inputs.columns[self._media]]
        carry_over = CarryOver(self.inputs.matrix[:, self._media], self._spent, weights, self.data.series)
        sizes = self._sizes[:, 0] if self.form.sizes else None
        return Additive(self.form.channels, carry_over, curves, sizes)

    def gradient(self, plans: Plans) -> Array:
        """d mean outcome / d parameters under each plan, up to a part that all of them share."""
        count, moves = len(self.form.channels), self._media_moves(plans)
        gradient = np.zeros((len(plans), len(self.equation.parameters)))
        for index, (scale, shift, of_plan) in enumerate(moves.distinct()):
            split = self._derivatives[index].split(plans.window)
            size = self._sizes[split.origin]
            parts = [
                split.under(j, scale, shift)[..., None] / (size * self.spend_unit[index])
                for j in range(len(split.moved))
            ]
            jacobian = self.equation.alone(index).jacobian(parts[0], parts[1:], parts[0][..., :0])
            gradient[:, index : self.equation.parts * count : count] = (size[:, 0] @ jacobian)[of_plan]
        if self._moves_baseline(plans):
            matrices = (self.inputs.under(batch) for batch in plans.batches(self.inputs.matrix.size))
            gradient[:, self.equation.parts * count :] = np.vstack(
                [(self._size(each) * self._design(each)).sum(axis=1) for each in matrices]
            )
        return gradient * self.outcome_unit / len(self.target)

    @cached_property
    def _derivatives(self) -> list[CarryOver]:
        """For each channel: carried spend, and its derivatives by memory and by carry-in, as plans move them.

        Weight k is w = (1 − d) d^k, so its derivative by memory is (1 − d) k w_(k−1) − w.
        """
        point, found = self.solution.point, []
        values = np.stack([point.carried, *point.carried_derivatives], axis=2) * self._sizes[..., None]
        for index, decay in enumerate(self.equation.decay):
            weights = np.append(self.inputs.columns[index].weights, 0)
            by_memory = (1 - decay) * np.arange(len(weights)) * np.roll(weights, 1) - weights
            own = values[:, index] * self.spend_unit[index], self._spent[:, [index] * values.shape[2]]
            found.append(
                CarryOver(
                    *own, [weights, by_memory, *[np.zeros(1)] * (values.shape[2] - 2)], self.data.series
                )
            )
        return found

    def errors(self, plans: Plans) -> Errors:
        """That of the parameters, and that of having seen these rows' spend and not another draw of it."""
        of_parameters = Errors(self.gradient(plans) @ self.solution.errors.loadings, self.solution.errors.dof)
        return independent([of_parameters, *self._spend_errors(self._media_moves(plans))])

    def _spend_errors(self, moves: Plans) -> Iterator[Errors]:
        """A curve's mean depends on how its channel's spend happened to fall, as in flights or evenly.

        Effects are per unit spent, so a row counts by its lift less its spend's share of the mean lift.
        """
        posterior, size = self.solution.posterior, self._sizes[:, 0]
        weight = size * (moves.window or WHOLE_TABLE).inside(len(size))
        for index, (scale, shift, of_plan) in enumerate(moves.distinct()):
            curve, carried = self._curves.curves[index], self.inputs.matrix[:, index] / size
            scaled = weight * curve(scale * carried)
            shifted = scaled if shift is None else weight * curve(scale * carried + shift / size)
            influence = shifted - np.outer(scaled.sum(axis=1), weight * carried / (weight @ carried or 1))
            rho = posterior.in_time * persistence(by_period(carried, posterior.periods))
            errors = long_run(by_period(influence, posterior.periods) / len(size), rho)
            yield Errors(errors.loadings[of_plan], errors.dof)

    @property
    def criterion(self) -> float:
        """The BIC, with effective degrees of freedom and one more for the autocorrelation."""
        residuals = self.solution.residuals * self.outcome_unit
        rescaling = 2 * np.log(self._sizes).sum()
        return bic(residuals, self.solution.freedom.sum() + 1) + rescaling


def _lift(term: Equation, spend_unit: float, outcome_unit: float, carried: Array) -> Array:
    return term.lifts(carried / spend_unit) * (term.effect * outcome_unit)


def bic(residuals: Array, parameters: float) -> float:
    rows = len(residuals)
    return rows * np.log(residuals @ residuals / rows + 1e-300) + parameters * np.log(rows)


def best_sized(data: Dataset, form: Form) -> MediaMixFit:
    """The fit with the lowest BIC, of those whose groups are equal, or sized as their outcome or their spend."""
    if not data.settings.group:
        return MediaMixFit(data, form)
    measures = (
        np.ones(len(data.table)),
        np.abs(data.values(form.node)),
        np.abs(data.matrix(form.channels)).sum(axis=1),
    )
    means = [np.array([each.mean() for each in data.by_group(measure)]) for measure in measures]
    forms = [replace(form, sizes=tuple(mean / mean.mean())) for mean in means if mean.all()]
    return min((MediaMixFit(data, each) for each in forms), key=lambda fit: fit.criterion)


def media_mix(data: Dataset) -> MediaMixFit:
    return best_sized(
        data, Form(data.graph.outcome, data.channels, tuple(data.feature_columns[len(data.channels) :]))
    )
