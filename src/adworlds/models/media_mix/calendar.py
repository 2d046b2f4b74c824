"""Where the rows of a table stand in time, and so what its baseline may hold."""

import numpy as np
import pandas as pd

from adworlds import transforms
from adworlds.arrays import Array, Flags
from adworlds.data.calendar import ROWS_A_WAVE, season_blocks
from adworlds.data.columns import HISTORY_DECAYS, days
from adworlds.data.dataset import Dataset
from adworlds.data.events import anchors
from adworlds.data.timeline import Timeline
from adworlds.errors import InputError
from adworlds.models.covariance import by_period
from adworlds.models.media_mix import priors
from adworlds.models.media_mix.baseline import Baseline
from adworlds.models.media_mix.kalman import LEVEL, WHITE
from adworlds.models.media_mix.noise import Layout
from adworlds.models.media_mix.search import Search

# A channel is regional if at least this share of the variance of its changes is in how the groups share it.
REGIONAL = 0.02
# Where this share of rows has one value, as with flags and small counts, a row that differs is not odd.
MOST_ALIKE = 0.2
# The lags at which a late peak is first looked for, in days, and in periods where there are no dates.
DELAY_DAYS, DELAY_PERIODS = (1, 2, 3, 5, 7, 10, 14, 21, 28, 42, 56), (1, 2, 3, 4, 6, 8)


class Calendar:
    """Without dates, or with too few, the baseline is one level for each group."""

    def __init__(self, data: Dataset, groups: int, learnt: Flags) -> None:
        self.data, date = data, data.settings.date
        self.timeline = Timeline.of(data.table[date]) if date else None
        if self.timeline:
            periods = self.timeline.places(days(data.table[date])).round().astype(np.intp)
        else:
            periods = np.arange(len(learnt)) - np.searchsorted(data.groups, data.groups)
        self.layout = Layout(
            data.groups, periods, (groups, int(periods.max()) + 1), learnt, bool(date) and groups > 1
        )
        self.wanders = bool(date) and len(data.times) >= ROWS_A_WAVE
        self.edges = self.timeline.days(np.arange(periods.max() + 2.0)) if self.timeline else np.zeros(0)
        self.seasons = season_blocks(str(date), self.edges[:-1]) if self.wanders else []

    def waves(self, starts: Array) -> Array:
        terms = [column.term(starts) for block in self.seasons for column in block if column.term]
        return np.reshape(terms, (len(terms), len(starts))).T

    def baseline(self, spend: Array, in_time: bool) -> Baseline:
        """Before anything is learnt, given the spend on regional channels."""
        periods = self.layout.shape[1]
        waves = self.waves(self.edges[:-1]) if self.wanders else np.zeros((periods, 0))
        national = self._national(spend)
        blocks = [place for place, block in enumerate(self.seasons) for _ in block] + [-1] * national.shape[1]
        return Baseline(
            self.layout.noises(in_time, self.wanders),
            np.hstack([waves, national]),
            np.array(blocks, np.intp),
            np.full(len(self.seasons), priors.SEASON[0]),
        )

    def _national(self, spend: Array) -> Array:
        """The nation's spend on each regional channel, and its history, as controls: Mundlak's device.

        Such a channel's effect is then learnt from how groups differ on one date, which no shared shock confounds.
        """
        if not self.layout.share or not spend.size:
            return np.zeros((self.layout.shape[1], 0))
        nation = self.layout.parts(spend / spend.std(axis=0))[0][0].T
        return np.vstack([transforms.adstock(nation, decay) for decay in (0, *HISTORY_DECAYS)]).T

    def is_regional(self, spend: Array) -> Flags:
        """Whether each channel's ups and downs differ between the groups of one date."""
        if not self.layout.share:
            return np.ones(spend.shape[1], bool)
        mean, layout = spend - self.data.within_groups(spend), self.layout
        relative = np.divide(spend, mean, out=np.zeros(spend.shape), where=mean > 0)
        now, before = relative[layout.changes[0]], relative[layout.changes[1]]
        periods = layout.periods[layout.changes[0]]
        nation, earlier = (by_period(each.T, periods).T[periods] for each in (now, before))
        # Each change in a group's spend, less what it would be if the group kept its share of the nation's.
        own = 2 * (now * earlier - before * nation) / np.maximum(nation + earlier, 1e-300)
        is_held_out = (mean <= 0).any(axis=0) & (mean > 0).any(axis=0)
        return is_held_out | ((own**2).sum(axis=0) > REGIONAL * ((now - before) ** 2).sum(axis=0))

    def spend_sizes(self, spend: Array, sizes: Array, regional: Flags) -> Array:
        """Groups × channels. A national channel is at the same point of its curve in every group."""
        means = (
            pd.DataFrame(np.abs(spend)).groupby(self.data.groups).mean().reindex(range(len(sizes))).to_numpy()
        )
        return np.where(
            regional | ~(means > 0), sizes[:, None], means / np.maximum(np.nanmean(means, axis=0), 1e-300)
        )

    def delays(self, carryover: bool) -> tuple[int, ...]:
        """The lags, in periods, at which a late peak is looked for."""
        delays = set(DELAY_PERIODS)
        if self.timeline:
            delays = {round(each / np.diff(self.edges).mean()) for each in DELAY_DAYS} - {0} | {1, 2}
        return tuple(each for each in sorted(delays) if carryover and each < self.layout.shape[1] / 8)

    def search(self, target: Array, carryover: bool, may_multiply: bool) -> Search:
        is_discrete = np.unique(target, return_counts=True)[1].max() > max(MOST_ALIKE * len(target), 1)
        states = (WHITE,) * (not is_discrete and len(target) >= ROWS_A_WAVE) + (LEVEL,) * self.wanders
        place, times = self.data.settings.holidays, self.data.times
        if place and not self.timeline:
            raise InputError("holidays: these need dates; name the column that holds them")
        known = anchors(place, range(times[0].year, times[-1].year + 1)) if self.timeline else ()
        return Search(
            known if self.wanders else (),
            self.edges,
            states,
            self.delays(carryover),
            may_multiply and self.wanders and not is_discrete and bool(target.min() >= 0),
        )
