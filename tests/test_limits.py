"""Inputs that would take hours or gigabytes are refused by the command line, under a memory cap."""

import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")

INPUTS = Path(__file__).parent / "inputs"
# Runs every command in one process, so that the libraries are imported once.
CAPPED = """
import contextlib, io, json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
from adworlds.cli import main

endings = {}
for name, words in json.load(sys.stdin).items():
    sys.argv[1:], status = words, 0
    with contextlib.redirect_stderr(io.StringIO()) as said, contextlib.redirect_stdout(io.StringIO()):
        try:
            main()
        except BaseException as error:
            status = getattr(error, "code", repr(error))
    endings[name] = status, said.getvalue()
print(json.dumps(endings))
"""
SHOW, SIMULATE = "show FILE", "simulate FILE --out OUT.csv"
COMPARE, REPRODUCE = "compare FILE --out OUT", "reproduce FILE --out OUT"
TABLE = "analyze FILE --outcome y --channels x --out OUT"
GRAPH = "analyze example --graph FILE --out OUT"
LEVELS = "a0: &a0 {x: 1}\n"
ALIASES = LEVELS + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
MERGES = LEVELS + "".join(f"a{n + 1}: &a{n + 1} {{<<: [{f'*a{n}, ' * 9}]}}\n" for n in range(30))
NESTED = "a: " + "[" * 90_000 + "]" * 90_000


def names(count):
    return [f"n{at}" for at in range(count)]


def world(y="x", periods=50, more=(), channels=("x",)):
    nodes = "".join(f"  {name}: uniform(1, 2)\n" for name in ["x", *more])
    return f"periods: {periods}\nchannels: [{', '.join(channels)}]\noutcome: y\nnodes:\n{nodes}  y: {y}\n"


def graph(parents):
    return f"outcome: y\nchannels: n0\nparents: {{y: [{', '.join(names(parents))}]}}"


def study(keys="", group="", worlds="worlds: two_biases"):
    return f"{worlds}\nmethods: [{{models: linear, {group}}}]\n{keys}"


def sweep(**sizes):
    return "sweep:\n" + "".join(f"  {name}: {list(range(1, size + 1))}\n" for name, size in sizes.items())


def sparse(path):
    with path.open("wb") as file:
        file.truncate(10**10)


def workbook(rows=b"", before=b"", text=b"", method=zipfile.ZIP_DEFLATED):
    """The sample workbook with other rows, and with `text` as its one shared string."""
    space = b'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    kind = b"application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    with zipfile.ZipFile(INPUTS / "same_workbook.xlsx") as sample:
        parts = {name: sample.read(name) for name in sample.namelist()}
    parts["xl/worksheets/sheet1.xml"] = b"%s<worksheet %s><sheetData>%s</sheetData></worksheet>" % (
        before,
        space,
        rows,
    )
    parts["xl/text.xml"] = b"<sst %s><si><t>%s</t></si></sst>" % (space, text)
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace(
        b"<Override", b'<Override PartName="/xl/text.xml" ContentType="%s"/><Override' % kind, 1
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w", method, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def parquet(cells, columns=1, **options):
    pq.write_table(pa.table(dict.fromkeys(names(columns), cells)), file := io.BytesIO(), **options)
    return file.getvalue()


def one_text(rows, length):
    return pa.DictionaryArray.from_arrays(np.zeros(rows, np.int8), ["a" * length])


# The command; the file's content, or a function that makes it; and words of the message.
CASES = {
    "nested signs": (SHOW, world("-" * 3990 + "x"), "nested more than 100 deep"),
    "nested brackets": (SIMULATE, world("(" * 1900 + "x" + ")" * 1900), "nested more than 100 deep"),
    "nested calls": (COMPARE, world("exp(" * 150 + "x" + ")" * 150), "nested more than 100 deep"),
    "long equation": (SHOW, world("x+" * 90_000 + "x"), "characters; the limit is 4,000"),
    "tower of powers": (SHOW, world("x + 9**9**9**9"), "9**9**9 is not a finite number"),
    "long integer": (SHOW, world("9" * 3990), "is not a finite number"),
    **{
        f"{fault} in a {kind}": (command, text, message)
        for kind, command in (("world", SHOW), ("graph", GRAPH), ("study", REPRODUCE))
        for fault, text, message in (
            ("aliases", ALIASES, "line 2: YAML aliases"),
            ("merge keys", MERGES, "line 2: YAML aliases"),
            ("nesting", NESTED, "nested more than 12 deep"),
            ("10 GB", sparse, "limit of 200,000 bytes"),
        )
    },
    "periods": (SIMULATE, world(periods="1e12"), "periods: 1,000,000,000,000 is past the limit of 5,000,000"),
    "periods of 9,000 digits": (SHOW, world(periods="9" * 9000), "past the limit of 5,000,000"),
    "--periods": (f"{SIMULATE} --periods {10**30}", world(), "past the limit of 5,000,000"),
    "periods of a loop": (SHOW, world("x + lag(y) / 2", 10**6), "past the limit of 100,000"),
    "periods × nodes": (COMPARE, world(periods=10**6, more=names(198)), "past the limit of 500,000"),
    "lag": (SHOW, world("lag(x, 10**12)"), "a whole number from 1 to 10,000"),
    "chain of lags": (SIMULATE, world("lag(" * 90 + "x" + ", 9999)" * 90), "the limit is 10,000"),
    "slow decay": (COMPARE, world("adstock(x, 1 - 1e-15)"), "the limit is 10,000"),
    "nodes": (SHOW, world(more=names(3000)), "3,002 nodes; the limit is 200"),
    "channels": (COMPARE, world(channels=names(3000)), "channels: has 3,000 entries; the limit is 1,000"),
    "nodes of a graph": (GRAPH, graph(900), "901 nodes; the limit is 200"),
    "--replicates": (f"{COMPARE} --replicates {10**12}", world(), "past the limit of 100,000"),
    "--bootstrap": (f"{COMPARE} --bootstrap {10**9}", world(), "past the limit of 5,000"),
    "--replicates × --bootstrap": (
        f"{COMPARE} --replicates 9000 --bootstrap 5000",
        world(),
        "fits; the limit is 2,000,000",
    ),
    "replicates": (REPRODUCE, study("replicates: 1e400"), "replicates: 1e400 is past the limit of 100,000"),
    "bootstrap": (REPRODUCE, study(group="bootstrap: 1_000_000"), "past the limit of 5,000"),
    "random worlds": (REPRODUCE, study(worlds="random_worlds: 1000000"), "past the limit of 5,000"),
    "random worlds × bootstrap": (
        REPRODUCE,
        study(group="bootstrap: 5000", worlds="random_worlds: 5000"),
        "fits; the limit is 2,000,000",
    ),
    "product of sweeps": (
        REPRODUCE,
        study(sweep(periods=999, mediation=999, step=999)),
        "997,002,999 combinations",
    ),
    "many sweeps": (REPRODUCE, study(sweep(**dict.fromkeys(names(99), 9))), "the limit is 5,000"),
    "sweep without worlds": (REPRODUCE, "case: rieke\n" + sweep(a=999, b=999, c=999), "the limit is 5,000"),
    "swept periods": (
        REPRODUCE,
        study(sweep(mediation=2500) + "  periods: [9, 1e9]"),
        "past the limit of 5,000,000",
    ),
    "cells × replicates": (REPRODUCE, study(sweep(mediation=5000) + "replicates: 900"), "13,500,000 fits"),
    "cells × replicates × periods": (
        REPRODUCE,
        study(sweep(mediation=100) + "  periods: [300000]\nreplicates: 5000"),
        "fitted rows (fits × periods); the limit is 50,000,000,000",
    ),
    "table of 10 GB": (TABLE, sparse, "limit of 100,000,000 bytes"),
    "CSV rows": (TABLE, lambda _: b"x,y\n" + b"1,2\n" * 2_000_000, "limit of 1,048,576 rows"),
    "CSV line": (TABLE, lambda _: b"x  y\n" + b"12 " * 21_000_000, "limit of 20,000,000 cells"),
    "XLSX line": (
        TABLE,
        lambda _: workbook(b"<row>%s</row>" % (b"<c/>" * 5_000_000)),
        "limit of 2,000 columns",
    ),
    "XLSX unpacked": (TABLE, lambda _: workbook(b" " * 10**8), "limit of 100,000,000 bytes"),
    "XLSX rows": (TABLE, lambda _: workbook(b"<row><c/></row>" * 2_000_000), "limit of 1,048,576 rows"),
    "XLSX row number": (TABLE, lambda _: workbook(b'<row r="2000000000"/>'), "limit of 1,048,576 rows"),
    "XLSX columns": (
        TABLE,
        lambda _: workbook(b'<row><c r="XFD1"><v>1</v></c></row>'),
        "limit of 2,000 columns",
    ),
    "XLSX shared text": (
        TABLE,
        lambda _: workbook(b'<row><c t="s"><v>0</v></c></row>' * 100_000, text=b"a" * 32_000),
        "bytes of text",
    ),
    "XLSX entities": (TABLE, lambda _: workbook(before=b'<!DOCTYPE a [<!ENTITY b "c">]>'), "XML entities"),
    "XLSX in bzip2": (TABLE, lambda _: workbook(method=zipfile.ZIP_BZIP2), "cannot be read as an XLSX"),
    "Parquet rows": (TABLE, lambda _: parquet(pa.nulls(5_000_000)), "limit of 1,048,576 rows"),
    "Parquet cells": (TABLE, lambda _: parquet(pa.nulls(100_000), 201), "limit of 20,000,000 cells"),
    "Parquet shared text": (
        TABLE,
        lambda _: parquet(one_text(10**6, 10**5), store_schema=False),
        "bytes of text",
    ),
    "Parquet categories": (TABLE, lambda _: parquet(one_text(10**6, 10**5)), "bytes of text"),
}


def command_for(name, folder):
    """Save the case's file in the folder, and give the words of its command."""
    command, content, _ = CASES[name]
    path = folder / f"{list(CASES).index(name)}.input"
    content = content(path) if callable(content) else content.encode()
    if content is not None:
        path.write_bytes(content)
    return [word.replace("OUT", str(folder / "out")).replace("FILE", str(path)) for word in command.split()]


@pytest.fixture(scope="module")
def endings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    commands = json.dumps({name: command_for(name, folder) for name in CASES})
    done = subprocess.run(
        [sys.executable, "-c", CAPPED], input=commands, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    assert not list(folder.glob("out*"))
    return json.loads(done.stdout)


def test_each_is_refused_in_a_line_that_names_the_limit(endings):
    wrong = {
        name: (status, said[:400])
        for name, (status, said) in endings.items()
        if status != 2 or CASES[name][2] not in said or said.count("\n") != 1 or len(said) > 400
    }
    assert not wrong


def test_a_study_is_measured_before_any_modelling_library_loads():
    code = (
        "import sys, adworlds.study.settings; print({'numba', 'statsmodels', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
