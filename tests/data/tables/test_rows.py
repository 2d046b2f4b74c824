import pandas as pd
import pytest

from adworlds.data.tables import read_table
from adworlds.errors import InputError

UNDATED = "a,10,7\nb,20,1\nc,40,4\nd,10,8\n"
DATED = "2024-01-01,10,7\n2024-01-02,20,1\n2024-01-03,40,4\n2024-01-04,10,8\n"


@pytest.mark.parametrize(("body", "date"), [(UNDATED, None), (DATED, "key")], ids=["undated", "dated"])
@pytest.mark.parametrize(
    ("before", "after", "note"),
    [
        ("", "Grand total,80,20\n", "total row 6 ('Grand total')"),
        ("", "Total: account,95,--\n", "total row 6"),
        ("", ",80,20\n", "total row 6"),
        ("", ",80,\n", "total row 6"),
        ("", "All,80,5\n", "total row 6"),
        (",80,20\n", "", "total row 2"),
        ("", ",80,20\nAverage,20,5\n", "total row 7"),
        ("", "North total,80,20\n", "total row 6"),
        (",USD,EUR\n", "", "note row 2"),
        ("", "\nSource: finance\n", "note row 7 ('Source: finance')"),
        ("", "key,x,y\n", "repeated header row 6"),
    ],
)
def test_rows_that_are_not_data_are_skipped_with_a_note(saved, body, date, before, after, note):
    table = read_table(saved(f"key,x,y\n{before}{body}{after}"), numbers=["x", "y"], date=date)
    assert list(table.frame["x"]) == [10, 20, 40, 10]
    assert any(line.startswith(f"skipped {note}") for line in table.notes)


@pytest.mark.parametrize("last", ["Total Wine,30,2", "e,80,3", ",30,2", "Average,20,5\nAverage,30,2"])
def test_a_row_that_only_resembles_a_total_is_kept(saved, last):
    table = read_table(saved(f"key,x,y\n{UNDATED}{last}\n"), numbers=["x", "y"])
    assert (table.frame["y"].iloc[-1], table.notes) == (float(last[-1]), ())


def test_a_total_may_be_labelled_in_any_column(saved):
    assert list(read_table(saved("id,name,y\n1,a,5\n2,b,7\n3,Total,90\n"), numbers=["y"]).frame["y"]) == [
        5,
        7,
    ]


def test_a_dated_row_is_never_a_total(saved):
    table = read_table(saved(f"key,x,y\n{DATED}2024-01-05,80,20\n"), numbers=["x", "y"], date="key")
    assert list(table.frame["x"]) == [10, 20, 40, 10, 80]


@pytest.mark.parametrize(
    ("body", "date", "message"),
    [
        (DATED + "2024-01-05,,\n", "key", r"column 'x', row 6 \(2024-01-05\): the cell is blank"),
        (DATED + "5 Jnu 2024,1,\n", "key", "row 6: '5 Jnu 2024' is not a date"),
        (UNDATED + "a,,\n", None, "column 'x', row 6: the cell is blank"),
        (UNDATED + "e,,\nf,1,2\n", None, "column 'x', row 6: the cell is blank"),
        (UNDATED + "e,n/a,n/a\n", None, "row 6: 'n/a' is not a number"),
        (UNDATED * 3 + ",240,9\n", None, "row 14 is the sum of the other rows in column 'x' but not in 'y'"),
    ],
)
def test_a_doubtful_row_is_never_dropped(saved, body, date, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(f"key,x,y\n{body}"), numbers=["x", "y"], date=date)


PANEL = pd.DataFrame(
    {
        "week": pd.date_range("2024-01-01", periods=4, freq="7D").repeat(2),
        "geo": ["NA", "EU"] * 4,
        "y": range(8),
    }
)


def read_panel(frame):
    return read_table(frame, numbers=["y"], date="week", group="geo")


def test_a_panel_is_sorted_by_group_and_date_without_its_totals():
    totals = PANEL.groupby("week", as_index=False)["y"].sum().assign(geo="Total")
    table = read_panel(pd.concat([PANEL.iloc[::-1], totals]))
    assert list(table.frame["geo"]) == ["EU"] * 4 + ["NA"] * 4
    assert list(table.frame["y"]) == [1, 3, 5, 7, 0, 2, 4, 6]
    assert table.notes[0].startswith("skipped total rows 8, 9, 10, 11")


def test_a_group_that_starts_late_is_noted():
    assert read_panel(PANEL.drop(0)).notes == ("geo 'NA' runs only from 2024-01-08 to 2024-01-22",)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (PANEL.drop(2), "geo 'NA': the row for 2024-01-08 is missing"),
        (pd.concat([PANEL, PANEL.iloc[[3]]]), "geo 'EU': date 2024-01-08 appears more than once"),
        (PANEL.assign(geo=["N A", *PANEL["geo"][1:]]), "geo 'N A' has only one row, that of 2024-01-01"),
    ],
)
def test_periods_are_checked_within_each_group(frame, message):
    with pytest.raises(InputError, match=message):
        read_panel(frame)
