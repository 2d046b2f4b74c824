"""Exports of several rows a date, summed and joined."""

import re
import shlex
from collections import Counter
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

import adworlds
from adworlds.data.tables import Request, Reshaping, read_exports, read_table
from adworlds.errors import InputError
from adworlds.files.bundled import FOLDER

EXPORTS = [FOLDER / "data" / f"export_{name}.csv" for name in ("ads", "sales")]
COLUMNS = {"date": "Day", "outcome": "Sales", "channels": "Cost"}
OPTIONS = ["--date", "Day", "--outcome", "Sales", "--channels", "Cost"]
DAYS = pd.date_range("2024-01-01", periods=28)
SALES = pd.DataFrame({"Day": DAYS, "Sales": 100.0 + np.arange(28)})
ADS = pd.DataFrame(
    [
        (day, name[0], name, size + day.day)
        for day in DAYS
        for name, size in (("a1", 1), ("a2", 2), ("b1", 4))
    ],
    columns=["Day", "Channel", "Campaign", "Cost"],
)
BOTH = ADS.merge(SALES)


def read(*tables, by="Channel", every="week", numbers=("Sales", "Cost"), **more):
    reshaping = Reshaping(numbers[1:] if by else (), every)
    return read_exports(tables, Request(numbers, date="Day", by=by, **more), reshaping)[0]


@pytest.fixture(scope="module")
def faults(inputs):
    return inputs / "faults"


@pytest.fixture(scope="module")
def weekly(faults):
    return adworlds.analyze(
        faults / "export_weekly.csv", **COLUMNS | {"channels": ["Search", "Social", "Video"]}
    )


def test_the_command_that_the_error_gives_has_the_result_of_the_weekly_table(
    faults, weekly, command, tmp_path
):
    out = tmp_path / "my advice"
    status, _, error = command("analyze", *EXPORTS, *OPTIONS, "--out", out)
    assert status == 2
    assert "--by Channel --every week" in error
    assert command(*shlex.split(error.splitlines()[-1])[1:])[0] == 0

    expected = pd.read_csv(faults / "export_weekly.csv")
    pd.testing.assert_frame_equal(pd.read_csv(out / "analysed.csv")[expected.columns], expected)
    assert list(pd.read_csv(out / "effects.csv")["estimate"]) == pytest.approx(
        list(weekly.effects["estimate"]), 1e-4
    )
    for tables in (EXPORTS, out / "analysed.csv"):
        again = adworlds.analyze(tables, out / "graph.yaml")
        pd.testing.assert_frame_equal(again.budget, weekly.budget, rtol=1e-4)


def test_sales_on_each_channels_row_are_counted_once_and_channels_are_no_panel(faults, weekly):
    found = adworlds.analyze(faults / "sales_repeated.csv", **COLUMNS, by="Channel")
    pd.testing.assert_frame_equal(found.budget, weekly.budget, rtol=1e-4)
    for tables in (faults / "sales_repeated.csv", EXPORTS):
        with pytest.raises(InputError, match="give --by Channel in place of --group"):
            adworlds.analyze(tables, **COLUMNS, group="Channel")


@pytest.mark.parametrize(
    ("keys", "channels"),
    [
        ("channels: Cost\nparents: {Sales: Cost}\nbounds: {Cost: [1, 2]}", ("Search", "Social", "Video")),
        ("channels: [video, Search]\nspend: Cost\nparents: {Sales: [video, Search]}", ("video", "Search")),
    ],
)
def test_a_graph_file_holds_the_choices(write, keys, channels):
    graph = write(f"outcome: Sales\ndate: Day\nby: Channel\nevery: week\n{keys}")
    found = adworlds.analyze(EXPORTS, graph)
    assert found.data.graph.channels == channels
    assert any("left out Channel 'Social'" in note for note in found.notes) == (len(channels) == 2)


@pytest.mark.parametrize("every", ["day", "week", "month"])
@pytest.mark.parametrize("seed", range(4))
def test_sums_are_those_of_a_plain_loop(seed, every):
    rng = np.random.default_rng(seed)
    days = [date(2023, 12, 1) + timedelta(int(rng.integers(40)))]
    days += [days[0] + timedelta(at) for at in range(1, 130)]
    ads = [
        (day, geo, channel, rng.uniform(0, 99))
        for day in days
        for geo in "NS"
        for channel in "aab"
        if day in (days[0], days[-1]) or rng.random() < 0.6
    ]
    sales = [(day, geo.lower(), rng.uniform(0, 99)) for day in days for geo in "NS"]
    prices = [(day, rng.uniform(1, 2)) for day in days]
    tables = [
        pd.DataFrame(rows, columns=["Day", *names.split()]).sample(frac=1, random_state=seed)
        for rows, names in ((ads, "geo Channel Cost"), (sales, "geo Sales"), (prices, "Price"))
    ]
    frame = read(*tables, every=every, group="geo", controls=["Price"]).frame

    def start(day):
        return day - timedelta({"day": 0, "week": day.weekday(), "month": day.day - 1}[every])

    lengths, sums = Counter(map(start, days)), Counter()
    whole = set(lengths) - {start(days[0] - timedelta(1)), start(days[-1] + timedelta(1))}
    for day, geo, name, amount in [*ads, *((day, geo.upper(), "Sales", own) for day, geo, own in sales)]:
        sums[start(day), geo, name] += amount
    for day, price in prices:
        sums.update({(start(day), geo, "Price"): price / lengths[start(day)] for geo in "NS"})
    assert len(frame) == 2 * len(whole)
    for row in frame.to_dict("records"):
        for name in ("a", "b", "Sales", "Price"):
            assert row[name] == pytest.approx(sums[row["Day"].date(), row["geo"].upper(), name])


def test_notes_count_the_missing_days_and_name_what_is_left_out():
    table = read(ADS[~ADS["Day"].isin(DAYS[[9, 10]])], SALES[2:])
    assert list(table.frame["b"]) == [sum(4 + day for day in (8, 9, 12, 13, 14)), 154, 203]
    assert "table 1: 2 of its 28 days have no row, and count as zero" in table.notes
    assert "left out the part week of 2024-01-01" in table.notes


def test_each_platform_may_have_its_own_table():
    a, b = (ADS[ADS["Channel"] == name] for name in "ab")
    weekly = SALES.resample("W-MON", on="Day", label="left", closed="left").sum().reset_index()
    expected = read(ADS, SALES).frame
    pd.testing.assert_frame_equal(read(a, b, weekly).frame, expected)
    named = [own.rename(columns={"Cost": name}) for name, own in zip("ab", (a, b), strict=True)]
    pd.testing.assert_frame_equal(read(*named, SALES, by=None, numbers=("Sales", "a", "b")).frame, expected)


def test_a_platforms_dated_totals_are_not_summed():
    daily = ADS.groupby("Day", as_index=False)["Cost"].sum().assign(Channel="--", Campaign="Total: Account")
    whole = pd.DataFrame({"Day": DAYS[:1], "Cost": ADS["Cost"].sum()})
    for ads in (pd.concat([ADS, daily]), pd.concat([whole, ADS])):
        pd.testing.assert_frame_equal(read(ads, SALES).frame, read(ADS, SALES).frame)


def test_an_outcome_that_differs_by_row_or_counts_rows_is_summed():
    assert (
        read(ADS.assign(Sales=2 * ADS["Cost"] + ADS.index)).frame["Sales"].sum()
        == 2 * ADS["Cost"].sum() + 3486
    )
    assert list(read(ADS, ADS[["Day"]].assign(Sales=1)).frame["Sales"]) == [21] * 4


@pytest.mark.parametrize(
    ("tables", "options", "message"),
    [
        ([ADS, SALES.drop(9)], {}, "table 2: column 'Day': the row for 2024-01-10 is missing"),
        ([BOTH[BOTH["Day"] != DAYS[9]]], {}, "the row for 2024-01-10 is missing"),
        ([ADS[ADS["Day"] != DAYS[9]], SALES], {"every": None}, "is missing.* give --every day"),
        ([ADS, pd.concat([SALES, SALES[3:4].assign(Sales=1)])], {}, "2024-01-04 appears more than once"),
        ([pd.concat([ADS, ADS[:3]]), SALES], {}, "2024-01-01 appears more than once with the very same rows"),
        ([BOTH.assign(Sales=BOTH["Sales"] + (BOTH.index == 4))], {}, "most dates, but not of 2024-01-02"),
        ([pd.concat([BOTH, BOTH.assign(Sales=7)])], {}, "a sum would count it again"),
        ([pd.concat([ADS, ADS]), SALES], {}, "the very same rows"),
        ([pd.concat([ADS, ADS[2:30:3]]), SALES], {}, "the very same rows"),
        ([BOTH, SALES], {}, "'Sales' is in both table 1 and table 2"),
        ([ADS, ADS, SALES], {}, "'a' is in both"),
        ([ADS, SALES[6::7]], {}, "its weeks are dated on a Sunday"),
        ([ADS, SALES[::7]], {"every": None}, "has a row a day, and a week is needed; give --every week"),
        ([ADS, SALES[::7]], {"every": "month"}, "has a row a week, and a month is needed"),
        ([ADS[:30], SALES[14:]], {}, "no whole week is covered by every table"),
        ([ADS, SALES], {"by": "Chanel"}, "unknown column 'Chanel'; did you mean 'Channel'"),
        ([ADS.assign(Channel=ADS.index), SALES], {}, "names 84 channels, and the limit is 30"),
        ([ADS.replace({"Channel": {"a": "sales"}}), SALES], {}, "has the name of another column"),
        ([ADS, SALES.assign(Sky=["sun", "rain"] * 14)], {"controls": ["Sky"]}, "words have no mean"),
        ([ADS, SALES, SALES.rename(columns={"Sales": "x"})], {}, "table 3: has none of the columns"),
        ([ADS.assign(geo="N"), SALES.assign(geo="S")], {"group": "geo"}, "has no rows of geo 'N'"),
    ],
)
def test_what_could_be_read_wrongly_is_refused(tables, options, message):
    with pytest.raises(InputError, match=message):
        read(*tables, **options)


def test_a_regions_sales_are_not_taken_for_zero_before_its_first_row():
    orders = ADS.rename(columns={"Cost": "Sales"})[["Day", "Sales"]]
    sales = pd.concat([orders.assign(geo="N"), orders[21:].assign(geo="S", Sales=np.arange(63.0))])
    table = read(pd.concat([ADS.assign(geo=geo) for geo in "NS"]), sales, group="geo")
    assert "geo 'S' runs only from 2024-01-08 to 2024-01-22" in table.notes


def test_blank_rows_of_a_frame_are_skipped():
    ads = ADS.reindex([0, -1, 1, 2, -2, 3, 4, 5, -3, *range(6, len(ADS))])
    pd.testing.assert_frame_equal(read(ads, SALES).frame, read(ADS, SALES).frame)


def test_regions_with_no_group_are_sent_to_that_option():
    panel = pd.concat([SALES.assign(geo="N", Cost=1), SALES.assign(geo="S", Sales=5, Cost=2)])
    with pytest.raises(InputError, match="--group geo"):
        adworlds.analyze(panel, **COLUMNS)


def test_one_run_reports_every_bad_cell_by_column_and_count():
    ads, sales = ADS.astype(str), SALES.astype(str)
    ads.loc[[3, 9], "Cost"], ads.loc[20, "Cost"], ads.loc[21, "Cost"] = "n/a", "", "--"
    ads.loc[30, "Day"], ads.loc[31, "Channel"], sales.loc[5, "Sales"] = "2024-02-30", "", "?"
    with pytest.raises(InputError) as error:
        read(ads, sales)
    assert "6 cells are bad: 1 in 'Day', 4 in 'Cost', 1 in 'Channel'" in str(error.value)
    assert sorted(map(int, re.findall(r"row (\d+)", str(error.value)))) == [3, 5, 20, 21, 30, 31]
    with pytest.raises(InputError, match="4 cells are bad"):
        read_table(ads, numbers=["Cost"])
