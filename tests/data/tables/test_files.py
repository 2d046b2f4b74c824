import zipfile
from datetime import date

import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from adworlds.data.tables import read_table
from adworlds.data.tables.limits import LIMITS
from adworlds.errors import InputError


def test_the_clean_file_is_read_as_pandas_reads_it(inputs, clean):
    expected = pd.read_csv(inputs / "clean.csv", parse_dates=["Week"])
    assert list(clean.dtypes.astype(str)) == ["datetime64[ns]", *["float64"] * 4]
    assert_frame_equal(clean, expected[clean.columns], check_dtype=False, rtol=1e-12)


@pytest.mark.parametrize(
    ("name", "notes"),
    [
        ("dollars_newest_first.csv", ()),
        ("european.csv", ()),
        (
            "platform_export.csv",
            ("skipped title rows 1, 2 ('Campaign report')", "skipped total row 108 ('Total')"),
        ),
        ("typed.csv", ("skipped blank rows 31, 61",)),
        ("workbook.xlsx", ("skipped title row 1 ('Weekly media')",)),
    ],
)
def test_the_same_table_saved_another_way(inputs, read_sample, clean, name, notes):
    table = read_sample(inputs / f"same_{name}")
    assert_frame_equal(table.frame, clean, check_exact=True)
    assert table.notes == notes


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("missing_weeks", "column 'Week': the row for 2024-10-07 is missing"),
        ("repeated_week", "column 'Week': date 2024-03-11 appears more than once"),
        ("text_in_spend", r"column 'Search', row 19 \(2024-04-29\): 'see note' is not a number"),
    ],
)
def test_a_fault_is_named(inputs, read_sample, name, message):
    with pytest.raises(InputError, match=f"named_{name}.csv: {message}"):
        read_sample(inputs / f"named_{name}.csv")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_encodings(tmp_path, encoding):
    path = tmp_path / "mine.txt"
    path.write_bytes(("€ Umsätze;Télé\r\n" + "1\xa0200,5\xa0€;£3\r\n" * 9).encode(encoding))
    assert read_table(path, numbers=["€ Umsätze", "Télé"]).frame.to_numpy().tolist() == [[1200.5, 3]] * 9


@pytest.mark.parametrize(
    "text",
    [
        "x|y\n1.5|2\n3|4",
        "x   y\n1.5 2\n3   4\n",
        "x\ty\r1,5\t2\r3\t4\r",
        "sep=:\nx:y\n1,5:2\n3:4\n",
        "Spend, by week, in euros\nx;y\n1,5;2\n3;4\n",
        '"",x,,y\n0,1.5,,2,\n1,3,,4,\n',
        'x, "y", comment\n1.5, "2", "two\nlines"\n3, "4"\n',
        "\n X ,Y\u200b\n1.5,2\n3,4\n\n,\n",
    ],
)
def test_layouts(saved, text):
    assert read_table(saved(text), numbers=["x", "y"]).frame.to_numpy().tolist() == [[1.5, 2], [3, 4]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("TV,y\n", "has no rows under its header"),
        ("Report\nTVs;y\n1;2\n", "unknown column 'TV'; did you mean 'TVs'"),
        (",a,b\n0,1,2\n", "unknown column 'TV'; choose from a, b$"),
        ('"a\nb",y\n1,2\n', "choose from a b, y$"),
        ("a\0\x1bb,y\n1,2\n", "choose from a b, y$"),
        (",".join(f"{'long ' * 9}{at}" for at in range(30)), r"choose from .{300,400} \.\.\.$"),
        ("\0".join("TV,y\n" + "1,2\n" * 9), "save it as CSV UTF-8"),
        ("TV,tv ,y\n1,2,3\n", r"'TV' could be 'TV' \(column 1\) or 'tv' \(column 2\)"),
        ("TV,y\n1,2\n1,200,3\n", "row 3 has 3 cells, and the header 2"),
        ("TV,y,\n1,2,\n1,200,3,\n", "row 3 has 4 cells"),
        ("TV,y,z\n1,2,3\n2,3\n1,2,3\n", "row 3 has 2 cells"),
        ('TV,y,z\n1,2,a\n1,2,"b\n3,4,c\n', "row 3 opens a quote"),
        ("PK\x03\x04", "cannot be read as an XLSX workbook"),
        ("PAR1", "cannot be read as Parquet"),
        ("TV,y" + "\n" * 1_100_000, "limit of 1,048,576 rows"),
        ("TV,y" + "\r" * 1_100_000, "limit of 1,048,576 rows"),
        ("TV,y" + "," * 3000, "limit of 2,000 columns"),
    ],
    ids=lambda value: value[:20],
)
def test_files_that_are_refused(saved, text, message):
    with pytest.raises(InputError, match=f"mine.csv: .*{message}"):
        read_table(saved(text), numbers=["TV", "y"])


def test_a_missing_file_and_a_huge_one(tmp_path):
    with pytest.raises(InputError, match="cannot be read: No such file"):
        read_table(tmp_path / "mine.csv", numbers=["y"])
    with (tmp_path / "mine.csv").open("wb") as file:
        file.truncate(LIMITS["bytes"] + 1)
    with pytest.raises(InputError, match="limit of 100,000,000 bytes"):
        read_table(tmp_path / "mine.csv", numbers=["y"])


def test_a_workbook_is_measured_unpacked(inputs, read_sample, monkeypatch):
    monkeypatch.setitem(LIMITS, "bytes", (inputs / "same_workbook.xlsx").stat().st_size)
    with pytest.raises(InputError, match="larger than the limit"):
        read_sample(inputs / "same_workbook.xlsx")


def test_names_that_differ_in_case_can_both_be_asked_for(saved):
    assert read_table(saved("x,X\n1,2\n"), numbers=["X", "x"]).frame.iloc[0].to_dict() == {"X": 2, "x": 1}


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        page = book.create_sheet(title)
        for row in rows:
            page.append(row)
    book.save(path)
    return path


def test_sheets(tmp_path):
    path = workbook(tmp_path / "mine.xlsx", Old=[["x", "y"], [1, 2]], New=[["y", "z"], [3, 4]])
    table = read_table(path, numbers=["y", "z"])
    assert (table.frame["y"][0], table.notes) == (3, ("read sheet 'New'",))
    assert read_table(path, numbers=["y"], sheet="old").frame["y"][0] == 2
    with pytest.raises(InputError, match=r"'Old' and 'New' both have the columns; choose one with --sheet"):
        read_table(path, numbers=["y"])
    with pytest.raises(InputError, match="did you mean 'New'"):
        read_table(path, numbers=["y"], sheet="News")


def test_a_workbook_mixes_stored_values_formulas_and_text(tmp_path):
    rows = [["day", "y"], [date(2024, 1, 1), 1.234], [45293, "=2+3"], ["3 Jan 2024", "1.200,5"]]
    path = workbook(tmp_path / "unsaved.xlsx", Data=rows)
    with pytest.raises(
        InputError, match=r"sheet 'Data': column 'y', row 3 \(2024-01-02\): the cell is blank"
    ):
        read_table(path, numbers=["y"], date="day")
    with zipfile.ZipFile(path) as before, zipfile.ZipFile(tmp_path / "mine.xlsx", "w") as after:
        for name in before.namelist():
            after.writestr(name, before.read(name).replace(b"2+3</f>", b"2+3</f><v>5</v>"))
    assert list(read_table(tmp_path / "mine.xlsx", numbers=["y"], date="day").frame["y"]) == [
        1.234,
        5,
        1200.5,
    ]


@pytest.mark.parametrize("change", [lambda frame: frame, lambda frame: frame.to_period("W")])
def test_parquet(tmp_path, read_sample, clean, change):
    change(clean.set_index("Week")).to_parquet(tmp_path / "mine.parquet")
    assert_frame_equal(read_sample(tmp_path / "mine.parquet").frame, clean, check_exact=True)


@pytest.mark.parametrize("encoding", ["PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_parquet_text_is_measured_in_any_encoding_and_lists_are_left_out(tmp_path, monkeypatch, encoding):
    path = tmp_path / "mine.parquet"
    frame = pd.DataFrame({"y": range(100), "label": "a" * 1000, "list": [["b" * 9000]] * 100})
    frame.to_parquet(path, use_dictionary=False, column_encoding={"label": encoding})
    monkeypatch.setitem(LIMITS, "bytes of text", 110_000)
    assert read_table(path, numbers=["y"], controls=["label"]).frame.shape == (100, 2)
    monkeypatch.setitem(LIMITS, "bytes of text", 90_000)
    with pytest.raises(InputError, match="limit of 90,000 bytes of text"):
        read_table(path, numbers=["y"])


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame.iloc[::-1].rename(columns=str.upper),
        lambda frame: frame.set_index("Week").rename_axis(None).tz_localize("Asia/Tokyo"),
        lambda frame: frame.set_index("Week").to_period("W"),
        lambda frame: frame.set_index(["Promo", "Week"]).convert_dtypes(),
        lambda frame: frame.set_index("Week", drop=False).astype({"Promo": bool}),
        lambda frame: frame.astype(object).assign(other=[[1, 2]] * len(frame)),
        lambda frame: frame.assign(Search=frame["Search"].map("${:,.2f}".format).astype("category")),
        lambda frame: pd.concat([frame, frame.drop(columns="Week").sum().to_frame("Total").T]),
    ],
)
def test_a_dataframe_is_cleaned_and_left_unchanged(read_sample, clean, change):
    given = change(clean)
    before = given.copy()
    assert_frame_equal(read_sample(given).frame, clean, check_exact=True)
    assert_frame_equal(given, before)


def test_robyn(outside_data):
    path = outside_data("robyn_weekly.csv")
    frame = read_table(path, numbers=["revenue", "tv_S"], controls=["events"], date="DATE").frame
    assert frame["events"].value_counts().to_dict() == {"na": 206, "event1": 1, "event2": 1}
    assert frame["tv_S"].sum() == pytest.approx(pd.read_csv(path)["tv_S"].sum())


def test_meridian(outside_data):
    path = outside_data("meridian_geo.csv")
    table = read_table(path, numbers=["conversions"], controls=["Promo"], date="time", group="geo")
    assert (list(table.frame["geo"].value_counts()), table.notes) == ([156] * 40, ())
    assert table.frame["conversions"].sum() == pytest.approx(pd.read_csv(path)["conversions"].sum())


def test_a_test_export_with_semicolons(outside_data):
    path = outside_data("ab_control_semicolon.csv")
    frame = read_table(path, numbers=["# of Purchase", "Spend [USD]"], date="Date").frame
    assert list(frame["Date"]) == list(pd.date_range("2019-08-01", "2019-08-30"))
    assert frame.iloc[0].tolist()[1:] == [618, 2280]
