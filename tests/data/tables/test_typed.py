import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal

from adworlds.data.tables import cells, read_table
from adworlds.data.tables.limits import LIMITS
from adworlds.errors import InputError

DAYS = pd.Series(pd.date_range("2024-01-01", periods=4))
TOKYO = (DAYS + pd.Timedelta("1h")).dt.tz_localize("Asia/Tokyo")


def read(source, **options):
    return read_table(source, **{"numbers": ["y"], "date": "day", **options})


@pytest.mark.parametrize("date", ["day", None])
@pytest.mark.parametrize("form", ["frame", "parquet"])
def test_typed_columns_are_never_turned_into_text(tmp_path, monkeypatch, form, date):
    days = pd.date_range("1990-01-01", periods=500)
    y = np.random.default_rng(0).random(500)
    source = pd.DataFrame(
        {"stamp": days, "day": days.date if form == "parquet" else days.to_period(), "y": y, "label": "a"}
    ).assign(count=pd.array(range(500), "Int64"), on=y > 0.5, spare=y.astype(str))
    if form == "parquet":
        source.to_parquet(source := tmp_path / "mine.parquet")
    spelled, parsed, spell, match = [], [], cells._spelled, cells.pc.match_substring_regex
    monkeypatch.setattr(cells, "_spelled", lambda value: spelled.append(value) or spell(value))
    monkeypatch.setattr(
        cells.pc, "match_substring_regex", lambda text, rule: parsed.append(text) or match(text, rule)
    )
    frame = read(source, numbers=["y", "count"], controls=["on", "label"], date=date).frame
    assert frame["y"].to_numpy().tobytes() == y.tobytes()
    # The names, and the last row, where a total may stand.
    assert len(spelled) < 20
    assert len({cell for text in parsed for cell in text.to_pylist()}) < 20


@pytest.mark.parametrize("kind", ["float64", "float32", "Float32", "double[pyarrow]", "category"])
def test_floats_keep_their_bits(kind):
    y = pd.Series([0.1, -0.0, 1 / 3, 5e-324]).astype(kind)
    frame = read(pd.DataFrame({"day": DAYS, "y": y})).frame
    assert frame["y"].to_numpy().tobytes() == y.to_numpy(float).tobytes()


@pytest.mark.parametrize(
    "days",
    [
        TOKYO,
        TOKYO.astype(pd.ArrowDtype(pa.timestamp("us", "Asia/Tokyo"))),
        DAYS.dt.date.astype(pd.ArrowDtype(pa.date32())),
        DAYS.astype("datetime64[s]").astype("category"),
        DAYS.dt.to_period("D"),
        range(20240101, 20240105),
        np.arange(45292, 45296) + 0.5,
    ],
)
def test_typed_dates_are_local_days(days):
    assert list(read(pd.DataFrame({"day": days, "y": 1.0})).frame["day"]) == list(DAYS)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": [1, np.nan, 3, 4]}, r"'y', row 1 \(2024-01-02\): the cell is blank"),
        ({"y": pd.array([1, None, 3, 4], "Int64")}, "'y', row 1 .*the cell is blank"),
        ({"y": pd.arrays.ArrowExtensionArray(pa.array([1, np.nan, 3, 4]))}, "'y', row 1 .*the cell is blank"),
        ({"y": [1, -np.inf, 3, 4]}, "'y', row 1 .*'-inf' is not a number"),
        ({"y": [1, 1e200, 3, 4]}, "'y', row 1 .*is too large"),
        ({"y": DAYS}, "'y', row 0 .*is not a number"),
        ({"z": [1, np.inf, np.inf, np.inf]}, "'z', row 1 .*'inf' is not a number"),
        ({"day": DAYS.mask(DAYS.index == 1)}, "'day', row 1: the cell is blank"),
        ({"day": DAYS - pd.DateOffset(years=330)}, "'day', row 0 .*is not a date"),
    ],
)
def test_a_typed_fault_is_named(change, message):
    with pytest.raises(InputError, match=f"the table: column {message}"):
        read(pd.DataFrame({"day": DAYS, "y": 1.0, "z": 1.0} | change), controls=["z"])


def test_long_codes_stay_apart():
    frame = pd.DataFrame({"geo": pd.array([2**60, None, 2**60 + 1], "Int64"), "y": [1, None, 2]})
    assert list(read(frame, date=None, group="geo").frame["geo"]) == [str(2**60), str(2**60 + 1)]


def test_a_header_may_stand_in_a_later_row():
    frame = pd.DataFrame(
        [["Day", "Y"], *zip(DAYS, [1.234, 2, "3,5", 4], strict=True)], columns=["Report", ""]
    )
    assert list(read(frame).frame["y"]) == [1.234, 2, 3.5, 4]


def test_a_dataframe_is_held_to_the_limits(monkeypatch):
    monkeypatch.setitem(LIMITS, "cells", 7)
    with pytest.raises(InputError, match="limit of 7 cells"):
        read(pd.DataFrame({"day": DAYS, "y": 1.0}))


@pytest.mark.parametrize("seed", range(20))
def test_typed_and_csv_forms_give_the_same_table(saved, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "remark": rng.choice(["a", "b"], 12),
            "day": pd.date_range("2024-01-01", periods=6, freq=rng.choice(["D", "7D", "MS"])).repeat(2),
            "geo": [7, 12] * 6,
            "y": rng.random(12) * 10.0 ** rng.integers(-20, 20),
            "x": rng.integers(1, 1000, 12),
            "on": pd.array(rng.random(12) < 0.5),
        }
    )
    ends = [{}, {"remark": "Source: finance"}, {"remark": "Total", "y": 1.5}, dict(frame[["y", "x"]].sum())]
    frame = frame.iloc[rng.permutation(12)].reset_index(drop=True).reindex(range(13))
    for name, value in ends[seed % 4].items():
        frame.loc[12, name] = value
    if rng.random() < 0.5:
        frame = frame.astype({"geo": "Int64", "x": "int64[pyarrow]", "remark": "category"})
    typed, written = (
        read(source, numbers=["y", "x"], controls=["on", "remark"], group="geo")
        for source in (frame, saved(frame.astype({"geo": "Int64"}).to_csv(index=False)))
    )
    assert_frame_equal(typed.frame, written.frame, check_exact=True)
    assert [note.split(" row")[0] for note in typed.notes] == [
        note.split(" row")[0] for note in written.notes
    ]
