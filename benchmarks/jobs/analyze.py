"""The whole of `adworlds analyze`, imports and report included, as a table grows."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.processes import ADWORLDS, timed_command
from benchmarks.rows import Row

# Groups, periods and channels.
SHAPES = ((1, 200, 8), (1, 2000, 8), (40, 156, 5), (40, 1560, 5), (400, 156, 5), (1, 100_000, 5))
# The most seconds, and the most MB, that some shapes may take.
SECONDS, MEGABYTES = {(400, 156): 20}, {(400, 156): 1000, (1, 100_000): 4000}


def table(groups, periods, channels):
    rng, rows = np.random.default_rng(0), groups * periods
    size, price = np.repeat(rng.lognormal(0, 1, groups), periods), rng.normal(size=rows)
    spend = rng.lognormal(7 + 0.1 * price[:, None], 0.5, (rows, channels))
    sales = rng.normal(20_000 - 500 * price + 4000 * (spend / (spend + 1500)).sum(axis=1), 600)
    dates = pd.date_range("1970-01-05", periods=periods, freq="7D" if periods <= 2000 else "D")
    columns = {"date": np.tile(dates, groups), "region": np.repeat(range(groups), periods), "price": price}
    spent = {f"c{index}": size * each for index, each in enumerate(spend.T)}
    return pd.DataFrame(columns | spent | {"sales": size * sales})


def export_seconds(folder, days=1000, campaigns=1000, channels=5):
    """A platform's export of a row for each campaign and day, with sales in another file."""
    rng, dates = np.random.default_rng(0), pd.date_range("2022-01-03", periods=days, name="Day")
    channel = np.arange(campaigns) % channels
    weekly = rng.lognormal(0, 0.4, (days // 7 + 1, channels)).repeat(7, axis=0)[:days]
    cost = (rng.uniform(0, 20, (days, campaigns)) * weekly[:, channel]).round(2)
    labels = pd.MultiIndex.from_arrays(
        [[f"Channel {each}" for each in channel], [f"Campaign {each}" for each in range(campaigns)]],
        names=["Channel", "Campaign"],
    )
    pd.DataFrame(cost, dates, labels).stack([0, 1]).rename("Cost").to_csv(ads := folder / "ads.csv")
    amounts = rng.normal(20_000 + 1.5 * cost.sum(axis=1), 900).round(2)
    pd.Series(amounts, dates, name="Sales").to_csv(sales := folder / "sales.csv")
    options = "--date Day --outcome Sales --channels Cost --by Channel --every week --out out"
    return timed_command(ADWORLDS, "analyze", ads, sales, *options.split()).seconds


def run():
    with tempfile.TemporaryDirectory() as name:
        yield Row("An export of 1,000,000 rows, summed to weeks", export_seconds(Path(name)), under=10)
    for groups, periods, channels in SHAPES:
        options = "--outcome sales --controls price --date date --margin 1" + " --group region" * (groups > 1)
        names = ",".join(f"c{index}" for index in range(channels))
        with tempfile.TemporaryDirectory() as name:
            file = Path(name) / "table.csv"
            table(groups, periods, channels).to_csv(file, index=False)
            found = timed_command(
                ADWORLDS, "analyze", file, "--out", "out", "--channels", names, *options.split()
            )
        case = f"{groups} groups, " * (groups > 1) + f"{periods:,} periods, {channels} channels"
        yield Row(
            case, found.seconds, under=SECONDS.get((groups, periods)), note=f"Peak {found.peak_mb:,.0f} MB"
        )
        if most := MEGABYTES.get((groups, periods)):
            yield Row(f"{case}: peak memory", found.peak_mb, unit="MB", under=most)
