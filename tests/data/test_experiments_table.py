"""A table of lift tests is read as people write it, or refused with its row and the cause."""

import io
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest

from adworlds.data.dataset import Dataset
from adworlds.data.placement import experiments_of
from adworlds.data.tables.experiments import MOST_READINGS, read_experiments
from adworlds.errors import InputError
from adworlds.graph.file import graph_from

HEAD = "channel,start,end,spend_change,lift,se"
PAUSE = "tv,2024-01-15,2024-01-28,-200,-450.5,40"
GROUPS = ["north", "Portland, OR", "501", "late"]
WEEKS = pd.date_range("2024-01-01", periods=20, freq="7D")


def dataset(dates=WEEKS, groups=None):
    """Every row spends 100 on each channel. The group `late` lacks the first ten periods."""
    table = pd.DataFrame({"tv": 100.0, "radio": 100.0, "y": np.arange(20.0)})
    keys = {"outcome": "y", "channels": ["tv", "radio"], "parents": {"y": ["tv", "radio"]}}
    if dates is not None:
        table, keys = table.assign(day=dates), keys | {"date": "day", "labels": {"tv": "Television"}}
    if groups:
        parts = [table.assign(region=name)[10 * (name == "late") :] for name in groups]
        table, keys = pd.concat(parts, ignore_index=True), keys | {"group": "region"}
    return Dataset.of(table, graph_from("", keys))


SERIES, PANEL, UNDATED = dataset(), dataset(groups=GROUPS), dataset(None)


def read(source, data=SERIES, **options):
    tests = experiments_of(read_experiments(source, data.settings, **options), data)
    return [{key: np.asarray(value).tolist() for key, value in asdict(test).items()} for test in tests]


def frame(text):
    return pd.read_csv(io.StringIO(text))


WHOLE = f"""{HEAD},measured_until,groups,test,in_table
tv,2024-01-22,2024-01-22,0,-20.25,10,,north,Spring,
radio,2024-02-07,2024-02-18,1200.5,1300.5,90,2024-03-03,,,false
tv,2024-01-15,2024-01-21,-100,-150,10,,north,Spring,
tv,2024-01-15,2024-01-21,150,50,30,,"Portland, OR; 501",,true
"""


def test_rows_become_tests(write):
    spring, radio, both = read(write(WHOLE, "tests.csv"), PANEL)
    assert spring == {
        "name": "Spring",
        "channel": "tv",
        "start": [2, 3],
        "end": [2, 3],
        "measured_until": [2, 3],
        "spend_change": [-100, 0],
        "lift": [-150, -20.25],
        "se": [10, 10],
        "groups": [0],
        "in_table": False,
    }
    assert [radio[key] for key in ("start", "end", "measured_until", "groups")] == [[5], [6], [8], []]
    assert (both["name"], both["groups"], both["in_table"]) == ("Television from 2024-01-15", [1, 2], True)


def typed():
    table = frame(WHOLE)
    return table.assign(**{name: pd.to_datetime(table[name]) for name in ("start", "end", "measured_until")})


def dressed(path):
    lines = typed().rename(columns=lambda name: name.replace("_", " ").title()).assign(Owner="Ann")
    text = lines.to_csv(sep=";", decimal=",", date_format="%d.%m.%Y", index=False, lineterminator="\r\n")
    path.write_bytes(f"Lift tests\r\n\r\n{text}\r\nSource: the agency\r\n".encode("utf-16"))


def second_sheet(path):
    with pd.ExcelWriter(path, engine="openpyxl") as book:
        PANEL.table.to_excel(book, sheet_name="History")
        typed().to_excel(book, sheet_name="Tests", index=False)


@pytest.mark.parametrize(
    "save",
    [
        dressed,
        second_sheet,
        lambda path: typed().to_parquet(path),
        lambda path: typed().to_csv(path, sep="\t", date_format="%m/%d/%y"),
    ],
)
def test_files_read_alike(save, write, tmp_path):
    save(tmp_path / "tests.xlsx")
    assert read(tmp_path / "tests.xlsx", PANEL) == read(write(WHOLE, "tests.csv"), PANEL)


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table,
        lambda table: table.convert_dtypes(),
        lambda table: table.convert_dtypes(dtype_backend="pyarrow"),
        lambda table: table.astype({"channel": "category", "test": "category", "lift": "float32"}),
        lambda table: table.set_index("test"),
        lambda table: table.assign(
            start=table["start"].dt.tz_localize("Asia/Tokyo"), end=table["end"].dt.date
        ),
        lambda table: table.assign(groups=[["north"], [], ("North",), np.array(["Portland, OR", "501"])]),
        lambda table: table.assign(groups=["['north']", "All", "north,", "['Portland, OR', 501]"]),
        lambda table: table.assign(groups=["north", ",".join(GROUPS), "north", {501, "Portland, OR"}]),
        lambda table: table.assign(
            in_table=["no", "F", 0, "Yes"], channel=["TV", "Radio ", "television", "tv"]
        ),
    ],
)
def test_frames_read_alike_and_are_not_changed(change, write):
    table = change(typed())
    before = repr(table.to_dict())
    assert read(table, PANEL) == read(write(WHOLE, "tests.csv"), PANEL)
    assert repr(table.to_dict()) == before


@pytest.mark.parametrize(
    ("data", "start", "end", "periods"),
    [
        (SERIES, "2024-01-07", "2024-05-19", [0, 19]),
        (SERIES, "2024-01-14", "2024-01-08", [1, 1]),
        (dataset(pd.date_range("2024-01-31", periods=20, freq="ME")), "2024-02-01", "2025-08-31", [1, 19]),
        (UNDATED, 1, 20, [0, 19]),
    ],
)
def test_any_day_names_its_period(data, start, end, periods):
    (test,) = read(frame(f"{HEAD}\ntv,{start},{end},5,5,1"), data)
    assert test["start"] + test["end"] == periods


def test_a_numeric_group_is_found_by_its_number():
    data = replace(PANEL, levels={"region": [7, 8, 9, 10]})
    found = read(frame(f"{HEAD},groups\n{PAUSE},8\n{PAUSE},"), data)
    assert [test["groups"] for test in found] == [[1], []]
    assert [test["name"] for test in found] == [
        "Television from 2024-01-15",
        "Television from 2024-01-15 (2)",
    ]


@pytest.mark.parametrize(("spend", "cut"), [(100.000001, 200.00002), (99.6, 200), (0.0635, 0.13)])
def test_a_rounded_pause_passes(spend, cut):
    data = replace(SERIES, table=SERIES.table.assign(tv=spend))
    assert read(frame(f"{HEAD}\ntv,2024-01-15,2024-01-28,{-cut},-1,1"), data)


def test_options_settle_what_the_cells_leave_in_doubt(write):
    path = write(f"{HEAD}\ntv,09/01/2024,05/02/2024,1.200,5,1", "tests.csv")
    (test,) = read(path, decimal=",", date_order="dmy")
    assert (test["start"], test["end"], test["spend_change"]) == ([1], [5], [1200])


def test_a_column_that_may_be_meant_gets_a_note():
    table = read_experiments(frame(f"{HEAD},test_id,cost,notes\n{PAUSE},a,5,b"), SERIES.settings)
    assert table.notes == (
        "the experiments: column 'test_id' is not read; if it stands for 'test', rename it",
    )


WEEK, NEXT = "2024-01-15,2024-01-15,-50,-9,1", "2024-01-22,2024-01-22,-50,-9,1"
FAULTS = [
    (SERIES, "", f"{PAUSE}\ntvv,{WEEK}", "row 3: unknown channel 'tvv'; did you mean 'tv'"),
    (SERIES, "", "tv,2023-12-31,2024-01-28,5,5,1", r"row 2: start \(2023-12-31\) is outside the table"),
    (SERIES, "", "tv,2024-01-01,2024-05-20,5,5,1", r"row 2: end \(2024-05-20\) is outside the table"),
    (SERIES, ",measured_until", f"{PAUSE},2025-01-01", "row 2: measured_until .* is outside"),
    (SERIES, "", "tv,2024-02-01,2024-01-15,5,5,1", r"row 2: end \(2024-01-15\) is before start"),
    (SERIES, ",measured_until", f"{PAUSE},2024-01-21", "row 2: measured_until .* is before end"),
    (SERIES, "", "tv,3,4,5,5,1", "'start', row 2: '3' is not a date"),
    (SERIES, "", "tv,2024-01-15,2024-02-30,5,5,1", "row 2: '2024-02-30' is not a date"),
    (SERIES, "", "tv,09/01/2024,05/02/2024,5,5,1", "row 2.*give --date-order"),
    (SERIES, "", "tv,15/01/2024,01/28/2024,5,5,1", "row 2: '01/28/2024' is not a date when read day first"),
    (UNDATED, "", PAUSE, "'start', row 2: '2024-01-15' is not a period's number"),
    (UNDATED, "", "tv,0,3,5,5,1", r"row 2: start \(period 0\) is outside"),
    (UNDATED, "", "tv,1,2.5,5,5,1", "'end', row 2: '2.5' is not a period's number"),
    (SERIES, "", "tv,2024-01-15,2024-01-28,5,5,0", "'se', row 2: '0' is not positive"),
    (SERIES, "", "tv,2024-01-15,2024-01-28,5,5,-3", "'se', row 2: '-3' is not positive"),
    (SERIES, "", "tv,2024-01-15,2024-01-28,5,5,inf", "'se', row 2: 'inf' is not a number"),
    (SERIES, "", "tv,2024-01-15,2024-01-28,5,yes,1", "'lift', row 2: 'yes' is not a number"),
    (SERIES, "", "tv,2024-01-15,2024-01-28,5,4%,1", "'lift', row 2: '4%' is a percentage"),
    (SERIES, "", f"{PAUSE}\ntv,2024-01-15,2024-01-28,5,,1", "'lift', row 3: the cell is blank"),
    (SERIES, "", f"{PAUSE}\ntv,,2024-01-28,5,5,1", "'start', row 3: the cell is blank"),
    (SERIES, "", f",{WEEK}", "'channel', row 2: the cell is blank"),
    (SERIES, "", PAUSE.replace("-200", "-203"), "row 2: a cut of 203 is larger than the 200 spent on tv"),
    (PANEL, ",groups", f"{PAUSE.replace('-200', '-300')},north", "row 2: a cut of 300 .* in those groups"),
    (SERIES, ",in_table", f"{PAUSE.replace('-200', '300')},yes", "row 2: an increase of 300 is larger"),
    (SERIES, ",in_table", f"{PAUSE},maybe", "'in_table', row 2: 'maybe' is neither true nor false"),
    (SERIES, "", PAUSE.replace("-200", "0"), "row 2: spend_change is 0, so nothing was tested"),
    (SERIES, ",test", f"{PAUSE.replace('-200', '0')},a", "row 2: spend_change is 0 in every row of test 'a'"),
    (SERIES, ",groups", f"{PAUSE},north", "row 2: names groups .* not a panel"),
    (PANEL, ",groups", f"{PAUSE},501;nrth", "row 2: unknown group 'nrth'; did you mean 'north'"),
    (PANEL, ",groups", f"{PAUSE},north;late", "row 2: group 'late' has no rows"),
    (PANEL, ",groups", f"{PAUSE},north,501", "row 2 has 8 cells"),
    (
        SERIES,
        ",test",
        f"tv,{WEEK},a\nradio,{NEXT},a",
        "row 3: test 'a' differs in channel .* name of its own",
    ),
    (PANEL, ",test,groups", f"tv,{WEEK},a,north\ntv,{NEXT},a,", "row 3: test 'a' differs in groups"),
    (SERIES, ",test,in_table", f"tv,{WEEK},a,1\ntv,{NEXT},a,0", "row 3: test 'a' differs in in_table"),
    (SERIES, ",test", f"tv,{WEEK},a\n{PAUSE},a", "row 3: test 'a' counts 2024-01-15 here and in row 2"),
    (SERIES, "", f"tv,{WEEK}\ntv,{NEXT}\n\ntv,{NEXT}\ntv,{WEEK}", "row 5: repeats row 3"),
    (SERIES, ",measure_until", f"{PAUSE},2024-03-01", "'measure_until' looks like 'measured_until'"),
    (PANEL, ",Group", f"{PAUSE},north", "'Group' looks like 'groups'"),
    (PANEL, ",region", f"{PAUSE},north", "'region' looks like 'groups'"),
    (SERIES, ",lift", f"{PAUSE},5", "'lift' could be"),
    (SERIES, "", "", "has no rows under its header"),
    (SERIES, "", f"{PAUSE}\n" * (MOST_READINGS + 1), "has 1,001 rows, and the limit is 1,000"),
]


@pytest.mark.parametrize(("data", "columns", "rows", "message"), FAULTS, ids=[each[3] for each in FAULTS])
def test_a_fault_is_named(data, columns, rows, message, write):
    with pytest.raises(InputError, match=rf"tests\.csv: .*{message}"):
        read(write(f"{HEAD}{columns}\n{rows}", "tests.csv"), data)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (frame(HEAD), "the experiments: has no rows"),
        (pd.DataFrame(), "the experiments: is empty"),
        (frame(f"{HEAD}\n{PAUSE}").drop(columns="se"), "unknown column 'se'"),
        (frame(f"{HEAD}\n{PAUSE}").assign(se=np.inf), "'se', row 0: 'inf' is not a number"),
        ([{"channel": "tv"}], "should be a file or a DataFrame, not list"),
        ("absent.csv", "absent.csv: cannot be read"),
    ],
)
def test_a_source_that_cannot_be_used_is_named(source, message):
    with pytest.raises(InputError, match=message):
        read(source)


def test_lists_of_groups_in_parquet_are_not_lost_silently(tmp_path):
    frame(f"{HEAD}\n{PAUSE}").assign(groups=[["north"]]).to_parquet(tmp_path / "tests.parquet")
    with pytest.raises(InputError, match="'groups' holds lists"):
        read(tmp_path / "tests.parquet", PANEL)
