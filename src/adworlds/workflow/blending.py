"""Tests of a graph that needs an equation for each mediator.

A test measures a channel's whole effect, which is no one equation's. So the tests get curves of their own, and each
tested channel's response is a mean of the two, weighted by their precision in the tested lift.
"""

from collections.abc import Collection, Iterator, Mapping

import numpy as np
import pandas as pd
from scipy.special import ndtri

from adworlds.arrays import Array
from adworlds.data.experiments import Experiment
from adworlds.models.covariance import independent
from adworlds.models.media_mix.fit import MediaMixFit
from adworlds.models.media_mix.weighing import ALPHA
from adworlds.models.structural import StructuralFit
from adworlds.response.plans import Errors, Plans, Uncertain, Window, mean_outcomes


class Blended:
    """`shares` says how far each channel follows its tests: wholly if it is `confounded`, or if the two disagree."""

    def __init__(
        self, history: StructuralFit[MediaMixFit], tests: MediaMixFit, confounded: Collection[str]
    ) -> None:
        assert tests.agreement is not None
        self.history, self.tests, self.channels, self.spend = history, tests, history.channels, history.spend
        table = tests.agreement
        lift, se = (
            np.transpose([self._predicted(each) for each in tests.data.experiments])
            * table["fitted"].to_numpy()
        )
        table = table.assign(history=lift, history_se=np.abs(se))

        # A channel's tests are pooled by their precision. The history's errors in them are one and the same.
        weights = table["spend_change"] / table["se"] ** 2
        parts = {
            "gap": weights * (table["lift"] - lift),
            "of_tests": (weights * table["se"]) ** 2,
            "of_history": weights.abs() * table["history_se"],
        }
        gap, of_tests, of_history = pd.DataFrame(parts).groupby(table["channel"]).sum().T.to_numpy()
        tested, variance = sorted({*table["channel"]}), of_tests + of_history**2
        apart = np.abs(gap) > ndtri(1 - ALPHA / 2) * np.sqrt(variance)
        shares = pd.Series(
            np.where(apart | np.isin(tested, [*confounded]), 1, of_history**2 / variance), tested
        )
        self.shares = shares.fillna(1).reindex(self.channels, fill_value=0).to_numpy()
        self.agreement = table.assign(
            fitted=lift + table["channel"].map(shares) * (table["fitted"] - lift),
            disagrees=table["channel"].map(pd.Series(apart, tested)),
        )

    def _predicted(self, test: Experiment) -> Array:
        """The equations' lift and its SE, over that by the tests' own curve.

        They cannot place a lift in time, so it is that of a plan like the test, followed until it dies out.
        """
        data = self.tests.data
        rows, seen = test.treats(data) & np.isin(data.periods, test.moved), data.values(test.channel)
        change = (sum(test.spends(data)) - 2 * seen)[rows].sum()
        scale, shift = (1 + change / seen[rows].sum(), 0) if change < 0 else (1, change / rows.sum())
        pair = Plans.moving(
            self.channels.index(test.channel), len(self.channels), scale, shift, Window(rows)
        ).after_today()
        old, new = (np.diff(mean_outcomes(each, pair))[0] for each in (self.history, self.tests))
        return np.array([old, np.linalg.norm(np.diff(self.history.errors(pair).loadings, axis=0))]) / (
            new or np.nan
        )

    @property
    def nodes(self) -> Mapping[str, MediaMixFit]:
        return self.history.nodes

    def _parts(self, plans: Plans) -> Iterator[tuple[Uncertain, Plans, Array]]:
        """For each response: today's plan and then a batch for each share, and what sums those into the plans."""
        for response, shares in ((self.history, 1 - self.shares), (self.tests, self.shares)):
            distinct = np.unique(shares)
            batches = [
                Plans(np.where(shares == each, plans.scale, 1), plans.shift * (shares == each), plans.window)
                for each in distinct
            ]
            today = np.full((len(plans), 1), (response is self.history) - distinct.sum())
            sums = np.hstack([today, np.kron(distinct, np.eye(len(plans)))])
            yield response, Plans.joined(batches).after_today(), sums

    def outcomes(self, plans: Plans) -> Array:
        return np.sum(
            [sums @ response.outcomes(parts) for response, parts, sums in self._parts(plans)], axis=0
        )

    def errors(self, plans: Plans) -> Errors:
        found = ((sums, response.errors(parts)) for response, parts, sums in self._parts(plans))
        return independent([Errors(sums @ each.loadings, each.dof) for sums, each in found])
