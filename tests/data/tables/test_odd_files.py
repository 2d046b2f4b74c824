"""Files with a rare trait are read rightly, or the cause is named."""

from datetime import datetime

import pandas as pd
import pyarrow as pa
import pytest
from openpyxl import Workbook
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from pyarrow import parquet

from adworlds.data.tables import read_table
from adworlds.errors import InputError

TABLE = pd.DataFrame(
    {"d": pd.date_range("2024-01-01", periods=4, freq="7D", unit="ns"), "y": [1200.5, 2, 3, 4]}
)


def check(source):
    pd.testing.assert_frame_equal(read_table(source, numbers=["y"], date="d").frame, TABLE)


def workbook(rows):
    book = Workbook()
    for row in [list(TABLE), *rows]:
        book.active.append(list(row))
    return book


@pytest.mark.parametrize(
    "unneeded",
    [pa.array([[1]] * 4), pa.array([1] * 4, pa.time64("ns")), pa.array([datetime(9999, 12, 31)] * 4)],
    ids=["list", "time", "year 9999"],
)
def test_an_unneeded_parquet_column_does_no_harm(tmp_path, unneeded):
    parquet.write_table(pa.table({"z": unneeded, **TABLE}), path := tmp_path / "a.parquet")
    check(path)


def test_a_hidden_copy_of_a_sheet_is_passed_over(tmp_path):
    book = workbook(TABLE.to_numpy())
    copy = book.copy_worksheet(book.active)
    copy["B2"], copy.sheet_state = 9, "veryHidden"
    book.save(path := tmp_path / "a.xlsx")
    check(path)


def test_serial_numbers_count_from_the_workbooks_own_first_day(tmp_path):
    book = workbook(((day - datetime(1904, 1, 1)).days, y) for day, y in TABLE.to_numpy())
    book.epoch = CALENDAR_MAC_1904
    book.save(path := tmp_path / "a.xlsx")
    check(path)


def test_full_width_digits_are_digits_but_a_label_keeps_them():
    wide = str.maketrans("0123456789.-", "０１２３４５６７８９．－")
    table = TABLE.astype(str).map(lambda cell: cell.translate(wide)).assign(shop="店舗１")
    check(table)
    assert set(read_table(table, numbers=["y"], group="shop").frame["shop"]) == {"店舗１"}


@pytest.mark.parametrize(
    ("encoding", "word"), [("cp1250", "Łódź"), ("cp1251", "Москва"), ("shift_jis", "東京")]
)
def test_another_code_page_is_named_as_the_cause(tmp_path, encoding, word):
    TABLE.assign(city=word, **{word: 1}).to_csv(path := tmp_path / "a.csv", encoding=encoding)
    assert "save it as CSV UTF-8" in read_table(path, numbers=["y"], group="city").notes[0]
    with pytest.raises(InputError, match="save it as CSV UTF-8"):
        read_table(path, numbers=[word])


@pytest.mark.parametrize(
    "dates", [pd.date_range("2024-01-01", periods=4, freq="QS"), [f"2024-Q{q}" for q in "1234"]]
)
def test_quarters_are_refused_by_name(dates):
    with pytest.raises(InputError, match="Calendar quarters are not read"):
        check(TABLE.assign(d=dates))
