import pandas as pd
import pytest

from adworlds.data.tables import read_table
from adworlds.errors import InputError


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.200", "1.234,50"], [1200, 1234.5]),
        (["1,200", "1,234,567", "12,34,567.5"], [1200, 1234567, 1234567.5]),
        (["1.200", "0.125", ".5", "5."], [1.2, 0.125, 0.5, 5]),
        (["1 200,5", "1\xa0200", "1\u202f200", "1\u2009200"], [1200.5, 1200, 1200, 1200]),
        (["CHF 1'200.50", "1’200.–"], [1200.5, 1200]),
        (["$100,000", "$ -", "($5)", "$(5)", "-$5", "$-5"], [100000, 0, -5, -5, -5, -5]),
        (["−5", "5-", "+5", "-1,5E-03", "–2,5"], [-5, -5, 5, -0.0015, -2.5]),
        (["1.200,- €", "- €", "-3,5 €"], [1200, 0, -3.5]),
        (["Rs.100", "Rs. 2.5"], [100, 2.5]),
        (["12,5 %", "-50%", "0"], [0.125, -0.5, 0]),
        (["TRUE", "no", "Yes", "0"], [1, 0, 1, 0]),
    ],
)
def test_numbers(saved, cells, values):
    assert list(read_table(saved(y=cells), numbers=["y"]).frame["y"]) == values


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("", "the cell is blank"),
        ("-", "'-' may mean zero or not known"),
        *[(cell, "is not a number") for cell in ["NaN", "12k", "1.2.3", "1,23,4", "(5", "--5", "10²", "3 4"]],
        ("1e999", "is too large"),
        ("1e308", "is too large"),
        ("2,5", r"has a decimal comma, unlike '\$1.5' in row 2"),
        ("€2.5", r"is not in the same unit as '\$1.5' in row 2"),
    ],
)
def test_cells_that_are_refused(saved, cell, message):
    with pytest.raises(InputError, match=f"column 'y', row 3: .*{message}"):
        read_table(saved(id=[1, 2, 3], y=["$1.5", cell, "$7.5"]), numbers=["y"])


def test_a_bare_number_beside_percentages_is_refused(saved):
    with pytest.raises(InputError, match="row 3: '5' is not in the same unit as '5%'"):
        read_table(saved(y=["5%", "5"]), numbers=["y"])


@pytest.mark.parametrize(
    ("other", "decimal", "value"),
    [("2,5", None, 1200), ("2.5", None, 1.2), ("2", ",", 1200), ("2", ".", 1.2)],
)
def test_a_doubtful_mark_is_settled_by_other_columns_or_the_option(saved, other, decimal, value):
    assert read_table(saved(y=["1.200"], z=[other]), numbers=["y"], decimal=decimal).frame["y"][0] == value


@pytest.mark.parametrize(
    ("columns", "decimal"),
    [({"y": ["1.200"]}, None), ({"y": ["1,200"], "a": ["2.5"], "b": ["2,5"]}, None), ({"y": ["2.5"]}, ",")],
)
def test_a_mark_that_stays_in_doubt_names_the_option(saved, columns, decimal):
    with pytest.raises(InputError, match=r"column 'y', row 2: .*--decimal"):
        read_table(saved(**columns), numbers=["y"], decimal=decimal)


def control(cells):
    return read_table(pd.DataFrame({"y": 1.0, "z": cells}), numbers=["y"], controls=["z"]).frame["z"]


def test_text_controls_are_categories():
    labels = control(["na", "None", "Sale", "sale ", "Sale", "7"])
    assert (labels.dtype, list(labels)) == ("category", ["na", "None", "Sale", "Sale", "Sale", "7"])
    assert list(control(pd.Categorical([3, 20]))) == ["3", "20"]
    assert list(control(["yes", "No"])) == [1, 0]


@pytest.mark.parametrize("cells", [["1.5", "soon", "2"], ["3", "n/a", "n/a"], ["a", None, "b"]])
def test_a_stray_word_or_a_blank_in_a_control_is_refused(cells):
    with pytest.raises(InputError, match="the table: column 'z', row 1"):
        control(cells)


def days(cells, **options):
    frame = read_table(pd.DataFrame({"day": cells, "y": 1.0}), numbers=["y"], date="day", **options).frame
    return pd.DatetimeIndex(frame["day"])


WEEKS = pd.date_range("2024-12-16", periods=4, freq="7D")
MONTHS = pd.date_range("2023-11-01", periods=5, freq="MS")


@pytest.mark.parametrize(
    ("dates", "form"),
    [
        *[(WEEKS, form) for form in ["%d/%m/%Y", "%m/%d/%y", "%d.%m.%y", "%y-%m-%d", "%Y%m%d", "%G-W%V"]],
        *[(WEEKS, form) for form in ["%A, %B %dth, %Y", "%d-%b-%y", "Week of %d %b %Y", "%Y年%m月%d日"]],
        *[
            (WEEKS, form)
            for form in ["%Y-%m-%dT23:30:00-08:00", "%m/%d/%Y 12:00:00 AM", "%F 00:00:00.000 UTC"]
        ],
        *[(MONTHS, form) for form in ["%Y-%m", "%m/%Y", "%b-%y", "%B %Y", "%Y%m", "%d/%m/%Y", "%m/%d/%Y"]],
        (pd.date_range("2024-01-31", periods=5, freq="ME"), "%F"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_date_spellings(dates, form):
    assert list(days(dates.strftime(form))) == list(dates)


def test_month_names_in_other_languages():
    cells = ["1. März 2024", "1er avril 2024", "1 de mayo de 2024", "1 giu 2024"]
    assert list(days(cells)) == list(pd.date_range("2024-03-01", periods=4, freq="MS"))


def test_days_or_months_that_are_both_evenly_spaced_need_the_option():
    cells = ["01/01/2024", "01/02/2024", "01/03/2024"]
    with pytest.raises(InputError, match="'01/02/2024' may be 2024-02-01 or 2024-01-02; give --date-order"):
        days(cells)
    assert list(days(cells, date_order="dmy").month) == list(days(cells, date_order="mdy").day) == [1, 2, 3]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["2024-02-28", "2024-02-30"], "row 1: '2024-02-30' is not a date$"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], "row 2: '01/15/2024' is not a date when read day first"),
        ([1, 2, 3], "'1' is not a date"),
        (["2024-01-01", "soon", "2024-01-03"], "row 1: 'soon' is not a date"),
        (["2024-01-01", "2024-01-02", None], "row 2: the cell is blank"),
        (["2024-01", "2024-02", "2024-03", "2024-05"], "the row for 2024-04 is missing"),
        (["13/01/24", "14/01/24", "15/01/24", "17/01/24"], "the row for 2024-01-16 is missing"),
    ],
)
def test_dates_that_are_refused(cells, message):
    with pytest.raises(InputError, match=message):
        days(cells)
