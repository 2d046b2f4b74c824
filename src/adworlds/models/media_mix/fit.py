"""The media-mix model on a table: from columns in their own units to the equation, and back."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise

import numpy as np
import pandas as pd

from adworlds.arrays import Array, Indices
from adworlds.errors import FitError
from adworlds.models.covariance import by_period, independent, long_run, persistence
from adworlds.models.fit import Fit, Task
from adworlds.models.inputs import Column, Inputs, days, feature_columns, matrix_of, numbers
from adworlds.models.media_mix import priors
from adworlds.models.media_mix.calendar import date_blocks
from adworlds.models.media_mix.equation import SATURATIONS
from adworlds.models.media_mix.priors import Prior
from adworlds.models.media_mix.solver import PenalisedFit, solve
from adworlds.models.rank import Basis
from adworlds.response.plans import Errors, Plans

ALL_ROWS = slice(None)


@dataclass(frozen=True)
class Form:
    """Which columns play which part.

    `group` names a column that numbers the groups from 0, in order; `sizes` then gives their relative sizes.
    `levers` are the nodes that a plan may move, where these are not just the channels.
    """

    channels: tuple[str, ...]
    controls: tuple[Column, ...] = ()
    date: str | None = None
    saturation: str = "hill"
    carryover: bool = True
    group: str | None = None
    sizes: tuple[float, ...] = ()
    levers: tuple[str, ...] = ()

    def series(self, table: pd.DataFrame) -> list[slice]:
        """The rows of each group."""
        changes = (np.flatnonzero(np.diff(table[self.group])) + 1).tolist() if self.group else []
        return [slice(*ends) for ends in pairwise([0, *changes, len(table)])]


class MediaMixFit(Fit):
    """The inputs are adstocked spend, then the controls, the date terms and an indicator for each group.

    A group of size s is a copy of the unit group, s times as large in spend, outcome and noise.
    """

    def __init__(
        self, table: pd.DataFrame, target: Array, form: Form, rows: Indices | slice = ALL_ROWS
    ) -> None:
        self.table, self.target, self.form = table, target, form
        blocks = date_blocks(form.date, days(table[form.date])) if form.date else []
        groups = [
            Column(f"{form.group} {code}", str(form.group), partial(np.equal, code))
            for code in range(len(form.sizes))
        ]
        raw = [Column(channel, channel) for channel in form.channels]
        dates = [column for block in blocks for column in block]
        ends = np.cumsum([0, len(raw), len(form.controls), len(dates), len(groups)])
        self._media, self._controls, self._dates, self._groups = (slice(*pair) for pair in pairwise(ends))

        baseline = (*form.controls, *dates, *groups)
        matrix = self._matrix(table, (*raw, *baseline))
        self.solution = solve(self._problem(matrix, [len(block) for block in blocks], rows))
        self.equation = self.solution.point.equation

        levers = form.levers or form.channels
        spend = np.column_stack([numbers(table, lever) for lever in levers])
        matrix[:, self._media] = self.solution.point.carried * self.spend_unit * self._size(matrix)
        carried = map(Column.carried, form.channels, self.equation.decay.tolist())
        self.inputs = Inputs((*carried, *baseline), matrix, levers, spend)

    def _matrix(self, table: pd.DataFrame, columns: tuple[Column, ...]) -> Array:
        return np.vstack([matrix_of(table.iloc[rows], columns) for rows in self.form.series(table)])

    def _problem(self, matrix: Array, block_widths: list[int], rows: Indices | slice) -> PenalisedFit:
        """Choose the units, and state the data and the priors in them."""
        form, size = self.form, self._size(matrix)
        self.basis = Basis.of(self._linear(matrix)[rows])
        learnt, needed = len(matrix[rows]), len(form.channels) + len(self.basis.kept) + 1
        if learnt <= needed:
            raise FitError(f"{learnt} rows are too few for {needed} coefficients")
        if np.ptp(self.target[rows]) == 0:
            raise FitError("the outcome never varies")
        spend, target = matrix[:, self._media] / size, self.target / size[:, 0]
        self.spend_unit = np.where(spend.any(axis=0), np.abs(spend).mean(axis=0), 1)
        self.outcome_unit = target.std() or target.mean()
        spend = spend / self.spend_unit

        beliefs = priors.effect_priors(spend)
        for shape in priors.shape_priors(form.saturation, form.carryover):
            beliefs += [shape] * len(form.channels)
        beliefs += [Prior(target.mean() / self.outcome_unit, priors.INTERCEPT_SD)]
        beliefs += [Prior(0, priors.CONTROL_SD)] * len(self.basis.kept)
        blocks = [slice(*pair) for pair in pairwise(np.cumsum([len(beliefs), *block_widths]))]
        beliefs += [Prior(0, priors.FIRST_DATE_SD)] * sum(block_widths)
        shared_dates = form.group and form.date
        return PenalisedFit(
            spend=spend,
            design=self._design(matrix),
            target=target / self.outcome_unit,
            series=form.series(self.table),
            periods=pd.factorize(self.table[form.date], sort=True)[0] if shared_dates else None,
            rows=rows,
            saturation=SATURATIONS[form.saturation],
            priors=beliefs,
            blocks=blocks,
            in_time=form.carryover or bool(form.date),
        )

    def _size(self, matrix: Array) -> Array:
        """The size of each row's group: ... × rows × 1."""
        if not self.form.group:
            return np.ones((*matrix.shape[:-1], 1))
        return matrix[..., self._groups] @ np.array(self.form.sizes)[:, None]

    def _linear(self, matrix: Array) -> Array:
        controls = matrix[..., self._controls]
        if not self.form.group:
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

    def outcomes(self, plans: Plans) -> Array:
        values = np.concatenate([self.equation.value(*self._under(batch)) for batch in self._batches(plans)])
        return values * self.outcome_unit * self._sizes[:, 0]

    @cached_property
    def _sizes(self) -> Array:
        return self._size(self.inputs.matrix)

    def _moves_baseline(self, plans: Plans) -> bool:
        """Whether any plan moves a control. If none does, all share the design of the training rows."""
        controls = self.inputs.membership[:, self._media.stop :].any(axis=1)
        return bool((plans.scale[:, controls] != 1).any() or plans.shift[:, controls].any())

    def _batches(self, plans: Plans) -> Iterator[Plans]:
        return plans.batches((self.inputs.matrix if self._moves_baseline(plans) else self.spend).size)

    def _under(self, plans: Plans) -> tuple[Array, Array]:
        """Carried spend and the design under each plan."""
        if self._moves_baseline(plans):
            matrix = self.inputs.under(plans)
            return self._carried(matrix), self._design(matrix)
        moves, media = self.inputs.moves(plans), self._media
        spend = Plans(moves.scale[:, media], moves.shift[:, media]).applied(self.inputs.matrix[:, media])
        return spend / self.spend_unit / self._sizes, self.solution.problem.design

    def matrix_of(self, table: pd.DataFrame) -> Array:
        return self._matrix(table, self.inputs.columns)

    def predict(self, table: pd.DataFrame) -> Array:
        return self.evaluate(self.matrix_of(table))

    def refitted(self, rows: Indices) -> "MediaMixFit":
        """The decays are learnt again, so the refit has adstocked inputs of its own."""
        return MediaMixFit(self.table, self.target, self.form, rows)

    def gradient(self, plans: Plans) -> Array:
        """d mean outcome / d parameters under each plan. A shift in spend has no carry-over to change."""
        carried, design = self._under(plans)
        scale = plans.scale @ self.inputs.membership[:, self._media]
        by_memory = scale[:, None] * self.solution.point.carried_by_memory
        weights = self.outcome_unit * self._sizes[:, 0]
        by_shape = weights @ self.equation.jacobian(carried, by_memory, carried[..., :0])
        by_design = np.broadcast_to(weights @ design, (len(plans), design.shape[-1]))
        return np.hstack([by_shape, by_design]) / len(self.target)

    def errors(self, plans: Plans) -> Errors:
        """That of the parameters, and that of having seen these rows' spend and not another draw of it."""
        gradients = np.vstack([self.gradient(batch) for batch in self._batches(plans)])
        parts = [Errors(gradients @ self.solution.errors.loadings, self.solution.errors.dof)]
        parts += [self._spend_errors(plans, index) for index in range(len(self.form.channels))]
        return independent(parts)

    def _spend_errors(self, plans: Plans, index: int) -> Errors:
        """A curve's mean depends on how one channel's spend happened to fall, as in flights or evenly.

        Effects are per unit spent, so a row counts by its lift less its spend's share of the mean lift.
        """
        equation, own = self.equation, self.inputs.membership[:, index]
        carried, size = self.solution.point.carried[:, index], self._sizes[:, 0]
        scaled = np.outer(plans.scale @ own, carried)
        shifted = scaled + np.outer(plans.shift @ own, 1 / size) / self.spend_unit[index]
        lifts = size * equation.saturation.lift(
            np.stack([scaled, shifted]), equation.half[index], equation.slope[index]
        )
        share = size * carried / (size @ carried or 1)
        influence = lifts[1] - np.outer(lifts[0].sum(axis=1), share)
        influence *= equation.effect[index] * self.outcome_unit / len(carried)
        periods = self.solution.problem.periods
        return long_run(by_period(influence, periods), persistence(by_period(carried, periods)))

    @property
    def criterion(self) -> float:
        """The BIC, with effective degrees of freedom and one more for the autocorrelation."""
        residuals = self.solution.residuals * self.outcome_unit
        rescaling = 2 * np.log(self._sizes).sum()
        return bic(residuals, self.solution.freedom.sum() + 1) + rescaling


def bic(residuals: Array, parameters: float) -> float:
    rows = len(residuals)
    return rows * np.log(residuals @ residuals / rows + 1e-300) + parameters * np.log(rows)


def date_column(table: pd.DataFrame) -> str | None:
    return "date" if "date" in table and pd.api.types.is_datetime64_any_dtype(table["date"]) else None


def media_mix(task: Task) -> Fit:
    channels = task.features.channels
    controls = tuple(column for column in feature_columns(task.features) if column.node not in channels)
    return MediaMixFit(task.table, task.target, Form(channels, controls, date_column(task.table)))
