"""A response's effects, each over today's spend or the table's, and how far each leaves the spend that was seen."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from adworlds.arrays import Array
from adworlds.response.estimands import Contrast, effects, plan_pairs, share_outside
from adworlds.response.plans import Plans, Response
from adworlds.workflow.spending import Today


def estimates(today: Today, response: Response, wanted: Sequence[Contrast]) -> pd.DataFrame:
    """A row a contrast. A marginal ROI is `over` today's spend, if there is any; the rest are over the table's."""
    data, parts = today.data, []
    running = dict(zip(data.channels, today.spend > 0, strict=True))
    table = pd.DataFrame(wanted)
    is_today = (table["estimand"] == "marginal_roi") & table["channel"].map(running)
    table["over"] = np.where(is_today, "today", "table")
    for over, rows in table.groupby("over"):
        period = today if over == "today" else Today(data, 0, len(data.times), follows_breaks=False)
        own = [wanted[row] for row in rows.index]
        found = pd.DataFrame(asdict(effects(period.response(response), own)), rows.index)
        parts.append(found.assign(outside=outside_seen(period, plan_pairs(data.channels, own))))
    return table.join(pd.concat(parts))


def outside_seen(today: Today, pairs: Plans) -> Array:
    """The share of today's rows that each pair of plans takes outside the spend that was seen in their own group."""
    data, starts = today.data, [rows.start for rows in today.data.series]
    ends = [each.reduceat(data.spend, starts) for each in (np.minimum, np.maximum)]
    if today.horizon:
        return share_outside(today.levels(data.spend), pairs, (ends[0], ends[1]))
    series = np.searchsorted(starts, np.arange(len(data.table)), side="right") - 1
    moved, shares = (pairs.scale != 1) | (pairs.shift != 0), np.zeros(len(pairs) // 2)
    # Each pair moves one channel at most, and a channel counts only while it runs.
    for index, counted in enumerate(today.counted(data.spend).T):
        if (own := moved[:, index].reshape(-1, 2).any(axis=1)).any():
            rows = counted if counted.any() else today.rows
            seen = ends[0][series[rows]], ends[1][series[rows]]
            shares[own] = share_outside(data.spend[rows] * counted.any(), pairs[np.repeat(own, 2)], seen)
    return shares
