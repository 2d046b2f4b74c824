"""Tests of a graph that needs an equation for each mediator.

A test measures a channel's whole effect, which is no one equation's. So the tests get curves of their own, and each
tested channel's response is a mean of the two, weighted by the precision of their marginal returns.
"""

from collections.abc import Collection, Iterator, Mapping

import numpy as np
from scipy.special import ndtri

from adworlds.arrays import Array
from adworlds.models.covariance import independent
from adworlds.models.media_mix.fit import MediaMixFit
from adworlds.models.media_mix.tested import ALPHA
from adworlds.models.structural import StructuralFit
from adworlds.response.estimands import contrasts, effects
from adworlds.response.plans import Errors, Plans, Uncertain


class Blended:
    """`shares` says how far each channel follows its tests: wholly if it is `confounded`, or if the two disagree."""

    def __init__(
        self, history: StructuralFit[MediaMixFit], tests: MediaMixFit, confounded: Collection[str]
    ) -> None:
        assert tests.agreement is not None
        self.history, self.tests, self.channels, self.spend = history, tests, history.channels, history.spend
        wanted = contrasts(dict.fromkeys(self.channels, 0), ["marginal_roi"])
        old, new = effects(history, wanted), effects(tests, wanted)
        apart = np.abs(old.estimate - new.estimate) > ndtri(1 - ALPHA / 2) * np.hypot(old.se, new.se)
        shares = np.where(
            apart | np.isin(self.channels, [*confounded]), 1, old.se**2 / (old.se**2 + new.se**2)
        )
        self.shares = np.nan_to_num(shares, nan=1) * np.isin(self.channels, tests.form.channels)

        # The equations cannot place a lift in time, so theirs is the tests' own in the ratio of the returns.
        table = tests.agreement
        own = [self.channels.index(each) for each in table["channel"]]
        spent = table["fitted"] / new.estimate[own]
        lift = spent * old.estimate[own]
        self.agreement = table.assign(
            history=lift,
            history_se=spent.abs() * old.se[own],
            fitted=lift + self.shares[own] * (table["fitted"] - lift),
            disagrees=apart[own],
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
