"""What the user's lift tests say beside the history, and which test to run next."""

import numpy as np
import pandas as pd

from adworlds import workflow
from adworlds.data.dataset import Dataset
from adworlds.response.plans import Response, Uncertain
from adworlds.workflow.spending import Today

_PROPOSED = "channel change periods cool_down groups spend_change se value cost net noise_from"


def agreement_table(data: Dataset, response: Response) -> pd.DataFrame:
    """The workflow's. A history in which spend never varies predicts nothing, so it cannot disagree."""
    table = workflow.agreement(data, response).copy()
    silent = [not data.varies(each) for each in table["channel"]]
    table.loc[silent, ["history", "history_se"]] = np.nan
    table.loc[silent, "disagrees"] = False
    return table


def weakly_tested(data: Dataset, response: Response) -> list[str]:
    """The channels whose tests show nothing, and whose SE is larger than any lift that was to be expected.

    That is the top of the history's range, or the lift that breaks even. Such tests would free a channel from the
    caution and the checks that a history needs, and give nothing in return.
    """
    table = agreement_table(data, response)
    if table.empty:
        return []
    even = table["spend_change"].abs() / (data.settings.margin or 1)
    largest = np.maximum(table["history"].abs() + 2 * table["history_se"], even)
    ratios = pd.DataFrame(
        {"largest": largest.fillna(np.inf) / table["se"], "seen": table["lift"] / table["se"] / 2}
    )
    # A test that moves spend both ways shows more than its total does.
    is_small = (ratios**2).groupby(table["channel"]).sum().lt(1).all(axis=1)
    return [channel for channel in is_small.index[is_small] if channel not in moved_both_ways(data)]


def moved_both_ways(data: Dataset) -> set[str]:
    """The channels that one test both raised and cut."""
    return {
        each.channel for each in data.experiments if each.spend_change.min() < 0 < each.spend_change.max()
    }


def proposal_table(today: Today, response: Uncertain, noise: float | None) -> pd.DataFrame:
    """A row a proposal, with its groups named as a table of experiments would name them."""
    data, proposals = today.data, workflow.next_tests(today.data, response, noise)
    table = pd.DataFrame({name: [getattr(each, name) for each in proposals] for name in _PROPOSED.split()})
    names = data.levels.get(data.settings.group or "", [])
    return table.assign(groups=["; ".join(str(names[code]) for code in each.groups) for each in proposals])


def disputed_returns(agreement: pd.DataFrame) -> pd.DataFrame:
    """By channel whose tests and history disagree: its number of `tests`, and the outcome per unit of spend moved,
    as `lift` and by `history`. Cuts are turned round, so that they do not cancel increases."""
    rows = agreement[agreement["disagrees"].astype(bool)]
    turned = rows[["spend_change", "lift", "history"]].mul(np.sign(rows["spend_change"]), axis=0)
    sums = turned.assign(tests=1).groupby(rows["channel"], sort=False).sum(min_count=1)
    return sums[["lift", "history"]].div(sums["spend_change"], axis=0).assign(tests=sums["tests"])
