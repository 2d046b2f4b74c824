"""The mode of the posterior, by Gauss–Newton steps in turn with updates of the variances; and its error."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from adworlds.arrays import Array, Flags, Indices
from adworlds.errors import FitError
from adworlds.models.covariance import long_run, persistence
from adworlds.models.media_mix import priors
from adworlds.models.media_mix.baseline import Baseline
from adworlds.models.media_mix.equation import Equation, Runs, SaturationCurve
from adworlds.models.media_mix.noise import Layout
from adworlds.response.plans import Errors

MAX_STEPS = 40
# The descent ends when a step gains less than this in −2 log posterior: a third of a standard error.
TOLERANCE = 0.1
# Variances that are off by 2% cost about this much a row, and change no estimate.
TOLERANCE_A_ROW = 2e-4


@dataclass(frozen=True, eq=False)
class Posterior:
    """Unit-free data, by group and then time. `prior` has four rows: each parameter's mean, SD, least and most.

    A panel's `national` channels are learnt from the nation alone: their gaps between groups only reflect the groups'
    sizes and growth. `counts` says how often each row's innovation counts, in a bootstrap.
    """

    runs: Runs
    design: Array
    target: Array
    layout: Layout
    saturation: SaturationCurve
    prior: Array
    in_time: bool
    national: Flags
    counts: Array | None = None


class Point:
    """One value of the equation's parameters, and what is left of the target if each channel adds its mean.

    So a baseline that multiplies says nothing of how much the channels add on average, which it could not know.
    """

    def __init__(self, posterior: Posterior, parameters: Array) -> None:
        self.posterior, runs = posterior, posterior.runs
        mean, sd, low, high = posterior.prior
        self.equation = Equation(
            posterior.saturation, len(runs.spend), runs.parts, np.clip(parameters, low, high)
        )
        self.offset = (self.equation.parameters - mean) / sd
        self.carried, *self.carried_derivatives = runs.carried(self.equation)
        media = self.equation.lifts(self.carried) * self.equation.effect
        self.mean_media = media.mean(axis=0)
        media -= self.mean_media
        self.levelled, self.national = posterior.target - media.sum(axis=1), media @ posterior.national

    @cached_property
    def jacobian(self) -> Array:
        jacobian = self.equation.jacobian(self.carried, self.carried_derivatives, self.posterior.design)
        media = jacobian[:, : self.equation.parts * self.equation.channels]
        media -= media.mean(axis=0)
        return jacobian


class Linearised:
    """The ridge regression that approximates the posterior near a point, on the calendar and then the equation."""

    def __init__(self, point: Point, baseline: Baseline) -> None:
        self.point, self.baseline, self.posterior = point, baseline, point.posterior
        self.dated = dated = baseline.calendar.shape[1]
        self.precisions = np.append(baseline.precisions, self.posterior.prior[1] ** -2)
        columns = np.column_stack([point.jacobian, self.left_by(point)])
        columns[:, : point.equation.parts * point.equation.channels] *= self.weights[:, None]
        self._white = self.whitened(columns, baseline.calendar)
        if self.posterior.national.any():
            self._white[1][:, np.flatnonzero(np.tile(self.posterior.national, point.equation.parts))] = 0
        products = self._white[0].T @ self._white[0]
        for white in self._white[1:]:
            products[dated:, dated:] += white.T @ white
        self._curvature = products[:-1, :-1] + np.diag(self.precisions)
        factor, failed = lapack.dpotrf(self._curvature)
        if failed or not np.isfinite(products).all():
            raise FitError("the numbers are too far apart in size to fit")
        # The posterior covariance is root · rootᵀ. It is upper triangular, so its last rows are the equation's own.
        self.root = lapack.dtrtri(factor)[0] if factor.size else factor
        self._pull = products[:-1, -1] - np.append(np.zeros(dated), point.offset / self.posterior.prior[1])
        self._squares, self._calendar_pull = products[-1, -1], products[:dated, -1]

    @property
    def weights(self) -> Array:
        """What a change in each row's outcome is on the scale on which the baseline's parts add up."""
        return self.baseline.link.weights if self.baseline.link else np.ones(len(self.posterior.target))

    def left_by(self, point: Point) -> Array:
        """What the equation leaves of the target, on that scale."""
        link, controlled = self.baseline.link, self.posterior.design @ point.equation.coefficients
        return (link.working(point.levelled) if link else point.levelled) - controlled

    def fitted(self) -> Array:
        """Each row's baseline, with the controls, after the step."""
        layout, link, point = self.posterior.layout, self.baseline.link, self.point
        media = slice(point.equation.parts * point.equation.channels)
        left = point.levelled - point.jacobian[:, media] @ self.step[self.dated :][media]
        noise = self.baseline.noises[-1].passing(self.scores[-1][0])[layout.groups, layout.periods]
        if not link:
            return left - noise
        parts = np.clip(link.working(left) - noise, -2 * link.level, 4 * link.level)
        return np.where(layout.learnt, link.mean(parts), link.level)

    def whitened(self, values: Array, calendar: Array | None = None) -> list[Array]:
        """Rows × columns, for each noise. The first has the `calendar` before them."""
        posterior, noises = self.posterior, self.baseline.noises
        parts = posterior.layout.parts(values, noises[-1].shocks)
        if calendar is not None and calendar.size:
            parts[0] = np.concatenate([calendar[None], parts[0]], axis=2)
        white = [noise.whitened(part) for noise, part in zip(noises, parts, strict=True)]
        if (counts := posterior.counts) is not None:
            each = (counts.mean(axis=0), counts.ravel())[-len(white) :]
            white = [rows * np.sqrt(count)[:, None] for rows, count in zip(white, each, strict=True)]
        return white

    def given_others(self, columns: Array, places: Indices) -> tuple[Array, Array]:
        """The information and the score of columns that take over from one channel's parameters, at these `places`
        of the equation, with every other parameter integrated out."""
        white = self.whitened((columns - columns.mean(axis=0)) * self.weights[:, None])
        if self.posterior.national[places[0]]:
            white[1][:] = 0
        cross = np.zeros((len(self.root) + 1, columns.shape[1]))
        for own, each in zip(self._white, white, strict=True):
            cross[-own.shape[1] :] += own.T @ each
        others = np.delete(np.arange(len(self.root)), self.dated + places)
        through = np.linalg.solve(self._curvature[np.ix_(others, others)], cross[others]).T
        information = sum(each.T @ each for each in white) - through @ cross[others]
        return information, cross[-1] - through @ self._pull[others]

    @cached_property
    def step(self) -> Array:
        """The calendar's coefficients, and then the equation's Gauss–Newton step."""
        return self.step_holding(np.equal(*self.posterior.prior[2:]))

    def step_holding(self, held: Flags) -> Array:
        """The step in which these parameters stay still, and so does any that presses on its bound."""
        parameters, step = self.point.equation.parameters, self.root @ (self._pull @ self.root)
        at_low, at_high = parameters <= self.posterior.prior[2], parameters >= self.posterior.prior[3]
        while True:
            rows = self.root[self.dated :][held]
            found = step - self.root @ (np.linalg.solve(rows @ rows.T, step[self.dated :][held]) @ rows)
            own = found[self.dated :]
            own[held] = 0
            if not (presses := (at_low & (own < 0)) | (at_high & (own > 0))).any():
                return found
            held = held | presses

    def loss(self, point: Point) -> float:
        """−2 log posterior, up to a constant, with the calendar's coefficients at their best."""
        squares, pull = self._squares, self._calendar_pull
        if point is not self.point:
            # The second column is for a panel's gaps, in which national channels stay as they were.
            left = self.left_by(point)
            white = self.whitened(
                np.column_stack([left, left + self.weights * (point.national - self.point.national)])
            )
            squares = sum(each[:, part] @ each[:, part] for part, each in enumerate(white))
            pull = white[0][:, 0] @ self._white[0][:, : self.dated]
        explained = pull @ self.root[: self.dated, : self.dated]
        return float(squares - explained @ explained + point.offset @ point.offset)

    @cached_property
    def residuals(self) -> list[Array]:
        """Whitened, after the step."""
        return [
            white[:, -1] - white[:, :-1] @ self.step[len(self.step) + 1 - white.shape[1] :]
            for white in self._white
        ]

    @cached_property
    def bases(self) -> list[Array]:
        """The whitened columns, made orthonormal together with the priors."""
        return [
            white[:, :-1] @ self.root[1 - white.shape[1] :, 1 - white.shape[1] :] for white in self._white
        ]

    @cached_property
    def scores(self) -> list[tuple[Array, Array]]:
        """For each noise, the score and the information of each shock."""
        each = zip(self.baseline.noises, self.residuals, self.bases, strict=True)
        return [noise.scores(residuals, basis) for noise, residuals, basis in each]

    @cached_property
    def freedom(self) -> Array:
        """The share of each coefficient and parameter that the data decide: its effective degrees of freedom."""
        return 1 - (self.root**2).sum(axis=1) * self.precisions

    def learnt(self) -> Baseline:
        """The baseline with its variances, and any link, a step nearer to their best."""
        baseline = self.baseline.learnt(self.step[: self.dated], self.freedom[: self.dated], self.scores)
        return (
            replace(baseline, link=replace(baseline.link, fitted=self.fitted()))
            if baseline.link
            else baseline
        )

    @cached_property
    def deviance(self) -> float:
        """−2 log likelihood, less a constant that makes it rows × log(variance) for independent noise."""
        misfit = sum(each @ each for each in self.residuals) - self.posterior.layout.learnt.sum()
        rescaling = -2 * np.log(self.weights).sum()
        return float(misfit + rescaling + sum(noise.log_determinant for noise in self.baseline.noises))

    @cached_property
    def evidence(self) -> float:
        """−2 log marginal likelihood, by Laplace's method, up to the same constant."""
        offset = self.step * np.sqrt(self.precisions) + np.append(np.zeros(self.dated), self.point.offset)
        return float(
            self.deviance + offset @ offset - np.log(np.diag(self.root) ** 2 * self.precisions).sum()
        )

    @cached_property
    def errors(self) -> Errors:
        """That of the equation's parameters: sampling error, what the priors leave open, and the model's discrepancy.

        The first is a sandwich. Each innovation pulls as in HC3, and those of one date are summed.
        """
        count, layout, equation = len(self.point.offset), self.posterior.layout, self.point.equation
        pulls, leverage = [], 0.0
        for basis, residuals in zip(self.bases, self.residuals, strict=True):
            own = np.einsum("rc,rc->r", basis, basis)
            pulls.append(basis[:, basis.shape[1] - count :] * (residuals / np.maximum(1 - own, 0.5))[:, None])
            leverage += own.sum()
        influence = np.vstack(pulls)
        if layout.share:
            influence = influence.reshape(1 + layout.shape[0], layout.shape[1], count).sum(axis=0)
        sampling = long_run(influence.T, self.posterior.in_time * persistence(self.residuals[0]))
        left_open = (self.root[:, self.dated :] * np.sqrt(self.precisions)[:, None]).T
        fitted = self.root[self.dated :, self.dated :] @ np.hstack([sampling.loadings, left_open])
        discrepancy = np.eye(count, equation.channels) * priors.DISCREPANCY * equation.effect
        return Errors(
            np.hstack([priors.SELECTION * fitted, discrepancy]),
            min(sampling.dof, max(layout.learnt.sum() - leverage, 1)),
        )


def reshaped(point: Point, baseline: Baseline) -> tuple[float, Point]:
    """The loss and the best point among those whose curves and carry-over have this one's shapes."""
    local, equation = Linearised(point, baseline), point.equation
    held = np.zeros(len(point.offset), bool)
    held[equation.channels : equation.parts * equation.channels] = True
    best = Point(point.posterior, equation.parameters + local.step_holding(held)[local.dated :])
    return local.loss(best), best


def started(posterior: Posterior, baseline: Baseline) -> Linearised:
    """The best of several starts, in each of which every channel has one shape."""
    channels, starts = len(posterior.runs.spend), np.zeros((len(priors.STARTS), posterior.prior.shape[1]))
    starts[:, channels : 4 * channels] = np.repeat(priors.STARTS, channels, axis=1)
    _, point = min((reshaped(Point(posterior, each), baseline) for each in starts), key=lambda pair: pair[0])
    return Linearised(point, Linearised(point, baseline).learnt())


def descended(local: Linearised, steps: int = MAX_STEPS, learns: bool = True) -> Linearised:
    """Gauss–Newton steps, halved until they lower the loss, in turn with updates of the variances if it `learns`."""
    for _ in range(steps):
        point, loss, step = local.point, local.loss(local.point), local.step[local.dated :]
        trials = (Point(local.posterior, point.equation.parameters + step / 2**k) for k in range(6))
        better, lower = next(
            ((each, new) for each in trials if (new := local.loss(each)) < loss), (point, loss)
        )
        before, local = local.evidence, Linearised(better, local.learnt() if learns else local.baseline)
        if loss - lower < TOLERANCE and abs(local.evidence - before) < 3 * TOLERANCE + TOLERANCE_A_ROW * len(
            point.levelled
        ):
            break
    return local
