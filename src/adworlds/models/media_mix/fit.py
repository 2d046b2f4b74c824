"""The fitted media-mix model as a response, in the dataset's own units."""

from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from adworlds import transforms
from adworlds.arrays import Array, Indices
from adworlds.data.columns import Column, matrix_of
from adworlds.data.dataset import Dataset
from adworlds.errors import NoAnswer
from adworlds.models.covariance import by_period, independent, long_run, persistence
from adworlds.models.fit import Inputs, RowWise, Term
from adworlds.models.media_mix.calibration import Calibration, calibrated
from adworlds.models.media_mix.equation import Equation
from adworlds.models.media_mix.solver import Linearised, Point, descended
from adworlds.models.media_mix.trend import Trend
from adworlds.models.media_mix.units import Form, Units
from adworlds.response.carry_over import Additive, CarryOver
from adworlds.response.plans import WHOLE_TABLE, Errors, Plans


class MediaMixFit(RowWise):
    """The inputs are adstocked spend, the controls, the baseline of the date, and in a panel the period and the group.

    The first `skipped` rows are not learnt from. A `draft` takes a few steps, and looks for no events or shocks.
    """

    def __init__(self, data: Dataset, form: Form, skipped: int = 0, draft: bool = False) -> None:
        self.data, self.form, self.units = data, form, Units(data, form, skipped)
        self.target = self.units.target
        self._media = slice(len(form.channels))
        self._controls = slice(len(form.channels), len(form.channels) + len(form.controls))
        self.calibration: Calibration | None = None
        self._adopt(self.units.solved(draft))

    def with_tests(self) -> MediaMixFit:
        """The same model, once it has learnt from the dataset's tests too."""
        if self.form.node != self.data.graph.outcome or self.data.tested.isdisjoint(self.form.channels):
            return self
        calibration = calibrated(self.units, self.solution)
        fit = self._with(calibration.solution)
        fit.calibration = calibration
        return fit

    @property
    def agreement(self) -> pd.DataFrame | None:
        return self.calibration.agreement if self.calibration else None

    def _with(self, solution: Linearised) -> MediaMixFit:
        fit = copy(self)
        for cached in ("found", "_baseline", "_curves", "_derivatives"):
            vars(fit).pop(cached, None)
        fit._adopt(solution)
        return fit

    def _adopt(self, solution: Linearised) -> None:
        data, form, timeline = self.data, self.form, self.units.calendar.timeline
        date = str(data.settings.date)
        self.solution, self.equation = solution, solution.point.equation
        # In a panel, the size of the group multiplies every other term.
        self.additive = not form.sizes and not solution.baseline.link
        self._trend = Trend(self.units.calendar, solution)
        others = [
            *form.controls,
            *([Column(f"{date} (baseline)", date, term=self._trend.shared)] if timeline else []),
        ]
        if form.sizes:
            others += [Column(f"{date} (period)", date, term=timeline.places)] if timeline else []
            others += [Column(str(data.settings.group), str(data.settings.group))]
        self._raw_columns = (*data.columns(form.channels), *others)
        matrix = matrix_of(data.table, self._raw_columns, data.series)
        matrix[:, self._media] = solution.point.carried * self.units.spend * self.units.spend_sizes
        shapes = zip(form.channels, self.equation.decay.tolist(), self.equation.delay.tolist(), strict=True)
        carried = (Column.carried(channel, decay, delay=delay) for channel, decay, delay in shapes)
        self.inputs = Inputs(data, (*carried, *others), matrix, form.levers or data.channels)

    @cached_property
    def found(self) -> pd.DataFrame:
        """The events, steps and odd rows: their `kind`, `when`, any `group`, and `size` a period with its `se`."""
        return self._trend.found(self.units.outcome, self.units.group_sizes)

    def _groups(self, matrix: Array) -> Indices:
        if not self.form.sizes:
            return np.zeros(matrix.shape[:-1], np.intp)
        return np.clip(matrix[..., -1].round(), 0, len(self.form.sizes) - 1).astype(np.intp)

    def _size(self, matrix: Array) -> Array:
        """The size of each row's group: ... × rows × 1."""
        return self.units.group_sizes[self._groups(matrix), None]

    def _design(self, matrix: Array) -> Array:
        return self.units.basis.scaled(self.units.linear(matrix[..., self._controls], self._size(matrix)))

    def _parts(self, matrix: Array) -> Array:
        """The baseline with the controls, on the scale on which they add up."""
        dated = (
            matrix[..., self._controls.stop :]
            if self.units.calendar.timeline
            else np.zeros((*matrix.shape[:-1], 1))
        )
        parts = dated[..., 0] + self._trend.own(self._groups(matrix), dated[..., min(1, dated.shape[-1] - 1)])
        return parts + self._design(matrix) @ self.equation.coefficients

    def _unadvertised(self, matrix: Array) -> Array:
        """The outcome of each row if no channel had ever spent."""
        parts, link = self._parts(matrix), self.solution.baseline.link
        return (
            ((link.mean(parts) if link else parts) - self.solution.point.mean_media.sum())
            * self.units.outcome
            * self._size(matrix)[..., 0]
        )

    def _carried(self, matrix: Array) -> Array:
        return (
            matrix[..., self._media] / self.units.spend / self.units.group_spend_sizes[self._groups(matrix)]
        )

    def contributions(self, matrix: Array) -> Array:
        """What each channel adds to each row, against never spending on it."""
        lifts = self.equation.lifts(self._carried(matrix))
        return lifts * self.equation.effect * self.units.outcome * self._size(matrix)

    def evaluate(self, matrix: Array) -> Array:
        return self._unadvertised(matrix) + self.contributions(matrix).sum(axis=-1)

    def terms(self) -> tuple[Term, ...]:
        media, others = np.split(np.arange(len(self.inputs.columns)), [self._media.stop])
        if self.form.sizes:
            lifts = (
                Term(np.array([each, others[-1]]), partial(self._contribution, int(each))) for each in media
            )
            return (Term(others, self._unadvertised), *lifts)
        if not (link := self.solution.baseline.link):
            return ()
        log_level = np.log(link.level * self.units.outcome) - 1
        mean = self.solution.point.mean_media.sum() * self.units.outcome
        return (
            Term(others, lambda matrix: log_level + self._parts(matrix) / link.level, "log", additive=True),
            Term(media, lambda matrix: self.contributions(matrix).sum(axis=-1) - mean, additive=True),
        )

    def _contribution(self, channel: int, matrix: Array) -> Array:
        return self.contributions(matrix)[..., channel]

    def matrix_of(self, table: pd.DataFrame) -> Array:
        series, groups = self.data.series_of(table), self.data.groups_of(table)
        matrix, ticks, trained = (
            matrix_of(table, self._raw_columns, series),
            self._ticks(table),
            self._ticks(self.data.table),
        )
        for rows in series:
            before, earlier = self._spend_before(groups[rows.start], (trained - ticks[rows.start]).round(6))
            for index, (decay, delay) in enumerate(
                zip(self.equation.decay, self.equation.delay, strict=True)
            ):
                spend = np.append(earlier[:, index], matrix[rows, index])
                matrix[rows, index] = transforms.adstock(spend, decay, None, delay, before[index])[
                    len(earlier) :
                ]
        return matrix

    def _ticks(self, table: pd.DataFrame) -> Array:
        """Each row's place in time, in periods: by its date, or else by its index."""
        if date := self.data.settings.date:
            return self.data.spacing.ticks(table[date]) / self.data.spacing.step
        return np.asarray(table.index if table.index.dtype.kind in "iu" else range(len(table)), dtype=float)

    def _spend_before(self, group: int, ahead: Array) -> tuple[Array, Array]:
        """Spend long before a row that each training row is so many periods `ahead` of, and in the rows since.

        It is as fitted where the row begins a training series or follows a training row, and else the mean.
        """
        for place in np.flatnonzero(self.data.groups[[rows.start for rows in self.data.series]] == group):
            rows = self.data.series[place]
            if ahead[rows.start] == 0 or -1 in ahead[rows]:
                before = self.solution.posterior.runs.before(self.equation)[:, place, 0]
                return before * self.units.spend * self.units.group_spend_sizes[group], self.units.spent[
                    rows
                ][ahead[rows] < 0]
        own = self.units.spent[self.data.groups == group]
        return (own if len(own) else self.units.spent).mean(axis=0), own[:0]

    @property
    def nodes(self) -> Mapping[str, MediaMixFit]:
        """The fit of each node that is modelled, as a `StructuralFit` has them."""
        return {self.form.node: self}

    def refitted(self, rows: Indices) -> MediaMixFit:
        """Learnt again from these rows' innovations, with the baseline's terms and variances as they are."""
        if self.calibration:
            raise NoAnswer("a bootstrap of rows cannot resample tests")
        solution, layout = self.solution, self.units.calendar.layout
        counts = np.zeros(layout.shape)
        np.add.at(counts, (layout.groups[rows], layout.periods[rows]), 1)
        if layout.share:
            # Groups share their shocks, so whole dates are resampled, as they were for the longest group.
            counts[:] = counts[layout.seen.sum(axis=1).argmax()]
        point = Point(replace(solution.posterior, counts=counts), self.equation.parameters)
        return self._with(descended(Linearised(point, solution.baseline), learns=False))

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
        return self._unadvertised(self.inputs.matrix)

    @cached_property
    def _curves(self) -> Additive:
        terms = map(self.equation.alone, range(len(self.form.channels)))
        curves = [
            partial(_lift, term, unit, self.units.outcome)
            for term, unit in zip(terms, self.units.spend, strict=True)
        ]
        weights = [column.weights for column in self.inputs.columns[self._media]]
        carry_over = CarryOver(
            self.inputs.matrix[:, self._media], self.units.spent, weights, self.data.series
        )
        sizes = np.hstack([self.units.sizes, self.units.spend_sizes]) if self.form.sizes else None
        return Additive(self.form.channels, carry_over, curves, sizes)

    def gradient(self, plans: Plans) -> Array:
        """d mean outcome / d parameters under each plan, up to a part that all of them share."""
        count, moves = len(self.form.channels), self._media_moves(plans)
        gradient = np.zeros((len(plans), len(self.equation.parameters)))
        for index, (scale, shift, of_plan) in enumerate(moves.distinct()):
            split = self._derivatives[index].split(plans.window)
            size, unit = (
                self.units.sizes[split.origin],
                self.units.spend_sizes[split.origin, index, None] * self.units.spend[index],
            )
            parts = [split.under(j, scale, shift)[..., None] / unit for j in range(len(split.moved))]
            jacobian = self.equation.alone(index).jacobian(parts[0], parts[1:], parts[0][..., :0])
            gradient[:, index : self.equation.parts * count : count] = (size[:, 0] @ jacobian)[of_plan]
        if self._moves_baseline(plans):
            matrices = (self.inputs.under(batch) for batch in plans.batches(self.inputs.matrix.size))
            gradient[:, self.equation.parts * count :] = np.vstack(
                [(self._size(each) * self._design(each)).sum(axis=1) for each in matrices]
            )
        return gradient * self.units.outcome / len(self.target)

    @cached_property
    def _derivatives(self) -> list[CarryOver]:
        """For each channel: carried spend, and its derivatives by memory, delay and carry-in, as plans move them."""
        point, found = self.solution.point, []
        values = (
            np.stack([point.carried, *point.carried_derivatives], axis=2) * self.units.spend_sizes[..., None]
        )
        for index in range(self.equation.channels):
            own = values[:, index] * self.units.spend[index], self.units.spent[:, [index] * values.shape[2]]
            kernels = self.equation.alone(index).kernels[0]
            found.append(
                CarryOver(*own, [*kernels, *[np.zeros(1)] * (values.shape[2] - 3)], self.data.series)
            )
        return found

    def errors(self, plans: Plans) -> Errors:
        """That of the parameters, and that of having seen these rows' spend and not another draw of it."""
        own = (self.calibration or self.solution).errors
        of_parameters = Errors(self.gradient(plans) @ own.loadings, own.dof)
        return independent([of_parameters, *self._spend_errors(self._media_moves(plans))])

    def _spend_errors(self, moves: Plans) -> Iterator[Errors]:
        """A curve's mean depends on how its channel's spend happened to fall, as in flights or evenly.

        Effects are per unit spent, so a row counts by its lift less its spend's share of the mean lift.
        """
        posterior, size = self.solution.posterior, self.units.sizes[:, 0]
        periods = self.data.periods if posterior.layout.share else None
        window = moves.window or WHOLE_TABLE
        weights = np.tile(size * window.inside(len(size)), (len(self.form.channels), 1))
        if window.onward and window.onward.earlier:
            weights[window.onward.earlier(self.units.spent).T] = 0
        for index, (scale, shift, of_plan) in enumerate(moves.distinct()):
            curve, own = self._curves.curves[index], self.units.spend_sizes[:, index]
            carried, weight = self.inputs.matrix[:, index] / own, weights[index]
            scaled = weight * curve(scale * carried)
            shifted = scaled if shift is None else weight * curve(scale * carried + shift / own)
            influence = shifted - np.outer(scaled.sum(axis=1), weight * carried / (weight @ carried or 1))
            rho = posterior.in_time * persistence(by_period(carried, periods))
            errors = long_run(by_period(influence, periods) / len(size), rho)
            yield Errors(errors.loadings[of_plan], errors.dof)

    @property
    def criterion(self) -> float:
        """The BIC, with effective degrees of freedom, and one more for the level and for each odd row or step."""
        solution, rows = self.solution, self.units.calendar.layout.learnt
        shocks = sum(np.count_nonzero(noise.shocks) for noise in solution.baseline.noises)
        rescaling = 2 * np.log(self.units.sizes[rows] * self.units.outcome).sum()
        return solution.deviance + rescaling + (solution.freedom.sum() + 2 + shocks) * np.log(rows.sum())


def _lift(term: Equation, spend_unit: float, outcome_unit: float, carried: Array) -> Array:
    return term.lifts(carried / spend_unit) * (term.effect * outcome_unit)


def bic(residuals: Array, parameters: float) -> float:
    rows = len(residuals)
    return rows * np.log(residuals @ residuals / rows + 1e-300) + parameters * np.log(rows)


def best_sized(data: Dataset, form: Form) -> MediaMixFit:
    """The fit whose groups are equal, or sized as their outcome or their spend: whichever draft has the lowest BIC."""
    if not data.settings.group:
        return MediaMixFit(data, form).with_tests()
    measures = (
        np.ones(len(data.table)),
        np.abs(data.values(form.node)),
        np.abs(data.matrix(form.channels)).sum(axis=1),
    )
    means = [np.array([each.mean() for each in data.by_group(measure)]) for measure in measures]
    forms = [replace(form, sizes=tuple(mean / mean.mean())) for mean in means if mean.all()]
    best = min(forms, key=lambda each: MediaMixFit(data, each, draft=True).criterion)
    return MediaMixFit(data, best).with_tests()


def media_mix(data: Dataset) -> MediaMixFit:
    return best_sized(
        data, Form(data.graph.outcome, data.channels, tuple(data.feature_columns[len(data.channels) :]))
    )
