"""Fuzz the equation parser or the table reader: python scripts/fuzz.py equations --seconds 600

Every input must give finite numbers, or an InputError of one short line, with no warning and no long wait.
Input number N of a seed is always the same, and the tests run the first few hundred of seed 0.
"""

import argparse
import csv
import faulthandler
import io
import sys
import time
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from random import Random

import numpy as np
import openpyxl
import pandas as pd

from adworlds import InputError, load_world
from adworlds.data.tables import read_table
from adworlds.world.functions import BY_GROUP, FUNCTIONS, OPERATORS

SAMPLES = sorted(
    path
    for path in (Path(__file__).parents[1] / "tests/inputs").iterdir()
    if path.suffix in (".csv", ".xlsx")
)
LONGEST_MESSAGE = 500
LONGEST_WAIT = 30

# Saves an input at a path, and gives the call that reads it.
Maker = Callable[[Random, Path], Callable[[], pd.DataFrame]]


def mutated(rng: Random, content: bytes, pieces: Sequence[str]) -> bytes:
    """The content after a few insertions, deletions, repeats, changed bytes or cuts."""
    for _ in range(rng.choice([1, 1, 1, 2, 3, 6])):
        start = rng.randint(0, len(content))
        stop = start + rng.choice([0, 0, 1, 1, 2, 5, 30])
        match rng.randrange(12):
            case 0:
                content = content[:start]
            case 1 | 2:
                content = content[:start] + content[stop:]
            case 3:
                content = content[:start] + content[start:stop] * rng.choice([2, 9, 120]) + content[stop:]
            case 4 | 5:
                content = content[:start] + rng.randbytes(1) + content[start + 1 :]
            case _:
                content = content[:start] + rng.choice(pieces).encode() + content[stop:]
    return content


# Equations

USUAL = ["x", "x", "x", "z", "a", "lag(y) / 9", "0.5", "0.5", "0.9", "1", "2", "3", "12"]
EXTREME = [
    *("0", "-0.0", "-1", "1e308", "-1e308", "5e-324", "1e-200", "1e200", "1e18", "1e999"),
    *("10000", "10001", "0.9999999999999999", "0xff", "1_0"),
    *("y", "None", "True", "1j", "'x'", "...", "ｘ", "9" * 400, "trend()"),
]
TEXTS = ["'2024-02-29'", "'2024-03-15'", "'12-20'", "'01-02'", "'Easter'", "'Black Friday'"]
ODD_TEXTS = [
    "'0001-01-01'",
    "'9999-12-31'",
    "'0000-01-01'",
    "'02-30'",
    "''",
    "'٢٠٢٤-٠١-٠١'",
    "2024-01-05",
    "b'1'",
]
SYMBOLS = [symbol for symbol in OPERATORS if symbol != BY_GROUP]
# Each sets the parameter `a`.
KEYS = [
    *["parameters: {a: 0.25}"] * 4,
    "parameters: {a: 0.25}\ntoday: 3\nhidden: z\nanalyst_graph: {y: [x], x: [z]}",
    "group: shop\ngroups: {p: {a: 0.25}, q: {a: 2}}",
    "group: shop\ngroups: {p: {a: 0.25}, q: {a: 0.5}, r: {a: 0}}\nshared: [x, y]",
]
SYNTAX = [
    *"()[]{},:;=*./\\'\"#&!|<>%@^~?-$` \t\n\0é−×²٣\u2028\u202e\ufeff",
    *("**", "//", " if ", " not ", " in ", "lambda:", ":=", "*x", "f'{x}'", "await ", "1,000", "e9", "__"),
    *("\\ud800", "\\U99999999", "\\x00", "\\N", "\n? [a]\n: 1", "!!int ", "&a ", "*a", "\n<<: ", "\n---\n"),
]


def equation(rng: Random, depth: int) -> str:
    """Text that follows the grammar, though it may break a function's rules."""
    if depth == 0 or rng.random() < 0.2:
        return rng.choice(EXTREME if rng.random() < 0.12 else USUAL)
    inner = partial(equation, rng, depth - 1)
    if rng.random() < 0.35:
        form = rng.choice(["({} {} {})", "({} {} {})", "{} {} {}", "-{} {} +{}"])
        return form.format(inner(), rng.choice(SYMBOLS), inner())
    name = rng.choice(list(FUNCTIONS))
    function, arguments, by_name = FUNCTIONS[name], [], False
    for parameter in function.signature.parameters.values():
        if rng.random() < (0.01 if parameter.default is parameter.empty else 0.4):
            by_name = True
        elif parameter.kind is parameter.VAR_POSITIONAL:
            arguments += [inner() for _ in range(0 if by_name else rng.randrange(3))]
        else:
            by_name |= rng.random() < 0.1
            is_fixed = parameter.name in function.fixed and rng.random() < 0.95
            value = rng.choice(rng.choice([USUAL[6:]] * 4 + [EXTREME])) if is_fixed else inner()
            if parameter.name in function.texts and rng.random() < 0.95:
                value = rng.choice(rng.choice([TEXTS] * 4 + [ODD_TEXTS]))
            arguments.append(f"{parameter.name}={value}" if by_name else value)
    return f"{name}({', '.join(arguments)})"


def world_input(rng: Random, path: Path) -> Callable[[], pd.DataFrame]:
    text = equation(rng, rng.randint(1, 4))
    if rng.random() < 0.05:
        before, after = rng.choice([("(", ")"), ("-", ""), ("sqrt(", ")"), ("lag(", ")"), ("", " + x")])
        depth = rng.choice([20, 95, 101, 250, 900])
        text = before * depth + text + after * depth
    content = mutated(rng, text.encode(), SYNTAX) if rng.random() < 0.35 else text.encode()
    # In a block, YAML hands any text on to the parser. The other forms try YAML as well.
    content = rng.choice([b">\n    %s"] * 4 + [b"%s", b'"%s"']) % content
    head = (
        f"periods: {rng.choice([1, 2, 7, 40])}\nchannels: [x]\noutcome: y\n{rng.choice(KEYS)}\n"
        f"start: {rng.choice(['2024-01-31'] * 6 + ['0001-01-01', '9999-12-01'])}\n"
        f"frequency: {rng.choice(['daily', 'weekly', 'monthly'])}\nnodes:\n  x: uniform(0, 1)\n"
        f"  z: {rng.choice(['normal(0, 1)', 'season(9)', '3', 'lag(y, 2) / 4', 'in_months(1)'])}\n  y: "
    )
    content = head.encode() + content
    path.write_bytes(mutated(rng, content, SYNTAX) if rng.random() < 0.1 else content)
    return lambda: load_world(path).simulate()


# Tables

COLUMNS = ["Week", "Region", "TV spend", "Search", "Promo", "Revenue"]
CELLS = [
    *',;\t|"\n\r .-(%$€\0e٣²½\xa0\u200b\ufeff',
    *("Total", "Average", "nan", "inf", "-inf", "1e999", "1e-999", "n/a", "#DIV/0!", "yes"),
    *("1,200", "1.200", "(5)", "5-", "5%", "$-", ".5", "5.", "Rs.1", "2024-13-01", "1/2/3", "0000-00-00"),
    *("9999-12-31", "2024-W54", "45292", "Jan-24", "٢٠٢٤-٠١-٠١", "2024Q1", "12:30"),
    *("", "9" * 400, "sep=;\n", "\r\n", '""', "1 2", *COLUMNS),
]
OBJECTS = [None, True, 0, -1, 1e308, float("inf"), float("nan"), 10**30, pd.Timestamp("1900-01-01")]
MARKUP = [*'<>/"&0-9', "&#0;", "e999", "99999999", "<c/>", "<row/>", "</row>", ' t="e"', ' t="d"', ' s="1"']
NUMBER_FORMS = ["{}", "{:.0f}", "{:,.2f}", "${:,.0f}", "{:.1f} €", "{:e}", "({:.2f})", "{:.1f}%"]
DATE_FORMS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d %b %Y", "%Y%m%d", "%G-W%V", "%b-%y", "%Y-%m-%dT%H:%MZ"]


def frame(rng: Random) -> pd.DataFrame:
    """A small panel, with its dates and numbers either stored as such or written out."""
    periods, step = rng.choice([1, 2, 3, 5, 14]), rng.choice(["D", "7D", "7D", "MS"])
    keys = [
        pd.date_range("2023-12-01", periods=periods, freq=step),
        ["North", "South"][: rng.choice([1, 1, 2])],
    ]
    table = pd.MultiIndex.from_product(keys, names=COLUMNS[:2]).to_frame(index=False)
    marks = str.maketrans(",.", rng.choice([",.", ",.", ".,", " ,"]))
    for name in COLUMNS[2:]:
        values = [round(rng.uniform(0, 10 ** rng.randint(0, 6)), 2) for _ in table.index]
        form = rng.choice(NUMBER_FORMS)
        table[name] = values if rng.random() < 0.5 else [form.format(v).translate(marks) for v in values]
    if rng.random() < 0.5:
        table["Promo"] = rng.choices(rng.choice([[0, 1], [True, False], ["none", "sale"]]), k=len(table))
    if rng.random() < 0.5:
        table["Week"] = table["Week"].dt.strftime(rng.choice(DATE_FORMS))
    return table


def rows(rng: Random, oddities: Sequence[object]) -> list[list[object]]:
    """A table with a few odd cells and rows."""
    lines = [list(COLUMNS), *frame(rng).to_numpy(object).tolist()]
    for _ in range(rng.choice([0, 0, 1, 1, 3])):
        rng.choice(lines)[rng.randrange(len(COLUMNS))] = rng.choice(oddities)
    for _ in range(rng.choice([0, 0, 1, 2])):
        extra = [[], ["Report"], ["Total", *lines[-1][1:]], rng.choice(lines), rng.choices(oddities, k=6)]
        lines.insert(rng.randint(0, len(lines)), rng.choice(extra))
    return lines


def delimited(rng: Random) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=rng.choice(",,;\t\t| ")).writerows(rows(rng, CELLS))
    return text.getvalue().encode(rng.choice(["utf-8"] * 3 + ["utf-8-sig", "utf-16", "cp1252"]), "replace")


def workbook(rng: Random) -> bytes:
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows(rng, [*(cell for cell in CELLS if "\0" not in cell), *OBJECTS * 4]):
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def repacked(rng: Random, content: bytes) -> bytes:
    """A workbook with damaged XML in a sound archive, which a checksum would otherwise stop."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as before, zipfile.ZipFile(file, "w") as after:
        target = rng.choice([*before.namelist(), *["xl/worksheets/sheet1.xml"] * 20])
        for name in before.namelist():
            after.writestr(
                name, mutated(rng, before.read(name), MARKUP) if name == target else before.read(name)
            )
    return file.getvalue()


def parquet(rng: Random) -> bytes:
    table = frame(rng)
    if rng.random() < 0.3:
        table = table.astype({rng.choice(COLUMNS): str}).astype({"Region": "category"})
    if rng.random() < 0.5:
        odd = [*OBJECTS[:-2], rng.choice(CELLS), b"raw", [1, 2], {"a": 1}, pd.Timedelta(1), pd.Period("2024")]
        cells = rng.choices([rng.choice(odd), None], [9, 1], k=len(table))
        table[rng.choice([*COLUMNS, "Other"])] = cells
    if rng.random() < 0.2:
        table = table.set_index("Week")
    return table.to_parquet(compression=rng.choice([None, None, "snappy"]))


def table_input(rng: Random, path: Path) -> Callable[[], pd.DataFrame]:
    make = rng.choice([delimited, delimited, workbook, parquet, None])
    content = make(rng) if make else rng.choice(SAMPLES).read_bytes()
    if rng.random() < (0.4 if make else 0.9):
        is_zip = content.startswith(b"PK") and rng.random() < 0.8
        content = repacked(rng, content) if is_zip else mutated(rng, content, CELLS)
    path.write_bytes(content)
    options = {
        "date": rng.choice(["Week", "Week", None]),
        "group": rng.choice(["Region", None]) if make else None,
        "decimal": rng.choice([None] * 6 + [".", ","]),
        "date_order": rng.choice([None] * 6 + ["dmy", "mdy"]),
    }
    numbers = ["Revenue", "TV spend", "Search"][: rng.randint(1, 3)]
    return lambda: read_table(path, numbers=numbers, controls=["Promo"], **options).frame


# Judging

MAKERS: dict[str, Maker] = {"equations": world_input, "tables": table_input}


def verdict(target: str, seed: int, number: int, path: Path) -> str:
    """Save and read one input: "accepted" or "refused". Any other ending raises."""
    read = MAKERS[target](Random(f"{seed} {number}"), path)
    # Recorded, not raised: a reader that catches every error would turn a warning into a refusal.
    with warnings.catch_warnings(record=True, action="always") as warned:
        try:
            table, message = read(), None
        except InputError as error:
            table, message = None, str(error).removeprefix(f"{path}: ")
    assert not warned, f"warned: {warned[0]}"
    if table is None:
        for line in message.split("\n"):
            assert line.isprintable() and 0 < len(line) <= LONGEST_MESSAGE, f"unclear: {message[:600]!r}"
        return "refused"
    assert len(table) and table.notna().all(axis=None), "gave no rows, or missing values"
    assert np.isfinite(table.select_dtypes("number").to_numpy(float)).all(), "gave infinite values"
    return "accepted"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=MAKERS)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--first", type=int, default=0, help="the number of the input to start from")
    parser.add_argument("--out", type=Path, default=Path("build/fuzz"), help="where faulty inputs are kept")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    faulthandler.enable()
    endings, slowest, stop = Counter(), 0.0, time.monotonic() + options.seconds
    for number in count(options.first):
        # After a crash or a hang, this file is still there.
        path, started = options.out / f"{options.target}-{options.seed}-{number}", time.monotonic()
        faulthandler.dump_traceback_later(LONGEST_WAIT, exit=True)
        try:
            endings[verdict(options.target, options.seed, number, path)] += 1
            path.unlink()
        except Exception as error:
            endings["faults"] += 1
            print(f"{path}: {type(error).__name__}: {str(error)[:700]}", flush=True)
        slowest = max(slowest, time.monotonic() - started)
        if time.monotonic() > stop:
            break
    faulthandler.cancel_dump_traceback_later()
    counts = ", ".join(f"{endings[ending]:,} {ending}" for ending in ("accepted", "refused", "faults"))
    print(f"{endings.total():,} inputs: {counts}; the slowest took {slowest:.1f} s")
    sys.exit(bool(endings["faults"]))


if __name__ == "__main__":
    main()
