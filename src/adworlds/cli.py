"""The command line: it parses, calls and prints. Each command imports only what it needs, to start fast."""

import atexit
import codecs
import csv
import gc
import io
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

import adworlds
from adworlds.errors import InputError

app = typer.Typer(
    help="Simulated ad-spend worlds with known truth, for scoring models and their explanations.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

_PLAIN_SIGNS = str.maketrans({"−": "-", "×": "x", "±": "+/-", "→": "->", "≤": "<=", "≥": ">="})

WorldName = Annotated[str, typer.Argument(metavar="WORLD", help="A bundled world's name, or a world file.")]
Folder = Annotated[Path, typer.Option("--out", help="The folder to write to.")]
Seed = Annotated[int, typer.Option(min=0, help="Sets every random draw.")]
Jobs = Annotated[int | None, typer.Option(help="Worker processes; by default, one for each core.")]
Names = list[str] | None
Plugin = Annotated[
    Path | None,
    typer.Option(metavar="FILE.py", help="A Python file that defines your own `models` or `readings`."),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Fit on this Dask cluster, such as tcp://host:8786.")
]


@app.command()
def worlds() -> None:
    """List the bundled worlds, each with its lesson."""
    from adworlds.files.bundled import bundled
    from adworlds.files.documents import read_document

    files = bundled("world")
    for name, path in files.items():
        print(f"{name:<{max(map(len, files))}}  {read_document(path).get('description', '')}")


@app.command()
def new(
    file: Annotated[Path, typer.Argument(help="The world file to write.")],
    source: Annotated[str, typer.Option("--from", metavar="WORLD", help="The world to copy.")] = "edtech",
    random: Annotated[
        int | None, typer.Option(min=0, help="Draw a random world with this seed instead.")
    ] = None,
) -> None:
    """Write a commented copy of a world, to edit."""
    from adworlds.files.documents import read_text
    from adworlds.files.output import staged
    from adworlds.world.template import commented

    if file.exists():
        raise InputError(f"{file}: already exists; choose another name")
    if random is None:
        text = read_text(adworlds.load_world(source).path)
    else:
        text = adworlds.random_world(random, random % 6).text
    with staged(file.parent) as folder:
        (folder / file.name).write_text(commented(text), encoding="utf-8")
    print(f"Wrote {file}. Edit it, then run: adworlds show {file}")


@app.command()
def show(
    name: Annotated[str, typer.Argument(metavar="WORLD_OR_GRAPH", help="A world, or a graph file.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    figure: Annotated[Path | None, typer.Option(help="Also draw the graph, as .png, .svg or .pdf.")] = None,
) -> None:
    """Show the graph, each node's role and the adjustment set; for a world, also the truth."""
    from adworlds.report.text import description_lines
    from adworlds.world.world import load_world_or_graph

    _check_ending(figure, ".png", ".svg", ".pdf")
    subject = load_world_or_graph(name)
    found = adworlds.describe(subject)
    if figure:
        from adworlds.files.single import single_file

        with single_file(figure) as file:
            adworlds.draw_graph(subject).save(file)
    print(json.dumps(found, indent=2, allow_nan=False) if as_json else "\n".join(description_lines(found)))
    _warn(found["notes"])


@app.command()
def simulate(
    world: WorldName,
    out: Annotated[Path, typer.Option(help="The .csv or .parquet file to write.")],
    seed: Seed = 0,
    periods: Annotated[int | None, typer.Option(help="Rows; by default, the world's own number.")] = None,
) -> None:
    """Write one data set: the date and the observed nodes."""
    from adworlds.files.output import write_sample
    from adworlds.files.single import single_file

    _check_ending(out, ".csv", ".parquet")
    table = adworlds.load_world(world).simulate(seed, periods)
    with single_file(out) as file:
        write_sample(table, file)
    print(f"Wrote {len(table):,} rows to {out}")


@app.command()
def compare(
    world: WorldName,
    out: Folder,
    replicates: Annotated[int, typer.Option(help="Simulated data sets.")] = 50,
    seed: Seed = 0,
    models: Annotated[Names, typer.Option(help="Such as linear,xgboost_tuned,graph.")] = None,
    features: Annotated[Names, typer.Option(help="Of spend_only,causal,predictive.")] = None,
    readings: Annotated[Names, typer.Option(help="Such as pdp,shap_slope.")] = None,
    bootstrap: Annotated[int | None, typer.Option(help="Refits that give every model an interval.")] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    plugin: Plugin = None,
) -> None:
    """Score every method on one world: summary.csv, regret.csv, figures and report.html."""
    from adworlds.files.documents import validated
    from adworlds.study.settings import StudySettings

    # A fault in the file or the counts shows before the modelling libraries take seconds to load.
    loaded = adworlds.load_world(world)
    loaded.simulate(seed)
    methods = [{"models": "any", "bootstrap": bootstrap}]
    validated(StudySettings, {"replicates": replicates, "methods": methods})

    chosen = _names(models=models, features=features, readings=readings)
    chosen |= {"bootstrap": bootstrap, "jobs": jobs, "scheduler": scheduler, "plugin": plugin}
    with _resumable(out):
        found = adworlds.compare(loaded, replicates, seed, out=out, progress=True, **chosen)
    print(*found.answers, f"Open {out / 'report.html'}", sep="\n\n")
    _warn(found.notes)


@app.command()
def reproduce(
    out: Folder,
    studies: Annotated[
        Names, typer.Argument(metavar="[STUDY]...", help="Names or files; by default, all bundled.")
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Run few replicates.")] = False,
    redraw: Annotated[bool, typer.Option("--redraw", help="Fit nothing: use the tables in --out.")] = False,
    against: Annotated[Path | None, typer.Option(help="A results folder to check agreement with.")] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    models: Annotated[
        Names, typer.Option(help="Models to add to the study, or to give a new reading.")
    ] = None,
    readings: Annotated[
        Names, typer.Option(help="Readings of those models; by default, the study's.")
    ] = None,
    plugin: Plugin = None,
) -> None:
    """Run studies: tables/, figures/ and manifest.json."""
    from adworlds.study.settings import read_study

    # A fault in a file shows before the modelling libraries take seconds to load.
    for study in studies or ():
        read_study(study, quick)
    from adworlds.report.manifest import studies_in
    from adworlds.report.text import agreement_lines, finding_lines
    from adworlds.study.agreement import agreement

    if against and not against.is_dir():
        raise InputError(f"{against}: no such folder")
    if against and out.exists() and against.samefile(out):
        raise InputError(
            f"{against}: the run would replace the tables that it is checked against; choose another --out"
        )
    chosen = _names(models=models, readings=readings)
    chosen |= {"scheduler": scheduler, "plugin": plugin}
    with _resumable(out):
        reports = adworlds.reproduce(studies or (), out, quick, jobs, progress=True, redraw=redraw, **chosen)
    written = studies_in(out)
    entries = {name: written[name] for name in reports}
    print(*finding_lines(entries, out), sep="\n")
    if against:
        tables = [table for entry in entries.values() for table in entry["tables"]]
        print(*agreement_lines(agreement(out, against, tables), against), sep="\n")
    _warn([note for report in reports.values() for note in report.notes])


@app.command()
def paper(
    results: Annotated[Path, typer.Argument(metavar="DIR", help="A folder that `reproduce` wrote.")],
    out: Annotated[Path | None, typer.Option(help="The PDF to write; by default, DIR/paper.pdf.")] = None,
) -> None:
    """Build the paper from the results of every bundled study, and check its findings against them."""
    from adworlds.report.paper import write_paper

    _check_ending(out, ".pdf")
    file = out or results / "paper.pdf"
    statuses = [finding.status for finding in write_paper(results, file)]
    print(f"Wrote {file}. The tables support {statuses.count('supported')} of its {len(statuses)} findings.")
    if "marked" in statuses:
        _warn(["these results are quick, or lack outside data; the paper marks what they do not support"])


@app.command()
def analyze(
    table: Annotated[
        list[str],
        typer.Argument(
            metavar="TABLE...", help="CSV, TSV, XLSX or Parquet files, joined on the date; or `example`."
        ),
    ],
    out: Folder,
    graph: Annotated[Path | None, typer.Option(help="The graph file that says what causes what.")] = None,
    outcome: Annotated[str | None, typer.Option(help="With no graph: the column to explain.")] = None,
    channels: Annotated[Names, typer.Option(help="With no graph: spend, as TV,Radio.")] = None,
    controls: Annotated[Names, typer.Option(help="With no graph: other causes.")] = None,
    date: Annotated[str | None, typer.Option(help="With no graph: the column of dates.")] = None,
    group: Annotated[str | None, typer.Option(help="With no graph: a panel's regions.")] = None,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column of a long table that names the channel.")
    ] = None,
    every: Annotated[str | None, typer.Option(metavar="day|week|month", help="The period to sum to.")] = None,
    margin: Annotated[float | None, typer.Option(help="Profit for each unit of the outcome.")] = None,
    total: Annotated[float | None, typer.Option(help="Spend a period to share; by default, today's.")] = None,
    today: Annotated[
        str | None,
        typer.Option(
            metavar="N|all", help="Today's spend is that of the last N periods; by default, a year."
        ),
    ] = None,
    horizon: Annotated[
        int | None, typer.Option(metavar="N", help="Plan a steady spend for the N periods after the table.")
    ] = None,
    holidays: Annotated[
        str | None, typer.Option(metavar="COUNTRY", help="Also look for this country's holidays, such as US.")
    ] = None,
    experiments: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table of the results of lift tests.")
    ] = None,
    test_noise: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE",
            help="For planning a test: the SD of its gap in one period, as a share of the mean outcome. "
            "By default it comes from the panel or earlier tests, and else is 0.02.",
        ),
    ] = None,
    model: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Your XGBoost or LightGBM model, to audit its SHAP plot."),
    ] = None,
    features: Annotated[
        Names, typer.Option(help="The model's columns in its order, if it has no names for them.")
    ] = None,
    what_if: Annotated[Names, typer.Option(help='A plan to price: "TV=+20%,Radio=-500".')] = None,
    sheet: Annotated[str | None, typer.Option(help="The workbook's sheet.")] = None,
    decimal: Annotated[str | None, typer.Option(help="The decimal mark, if in doubt: . or ,")] = None,
    date_order: Annotated[str | None, typer.Option(help="If in doubt: dmy or mdy.")] = None,
) -> None:
    """Advise on your own table: effects.csv, budget.csv, figures, a twin world and report.html."""

    # No other local exists yet, so these are just the arguments, which `adworlds.analyze` shares.
    options: dict[str, Any] = locals() | {
        "what_if": what_if or (),
        "table": table if len(table) > 1 else table[0],
    }
    options |= {key: _column_names(options[key]) for key in ("channels", "controls", "features")}
    found = adworlds.analyze(**options)
    print(*found.answers, f"Open {out / 'report.html'}", sep="\n\n")
    _warn(found.notes)


@contextmanager
def _resumable(out: Path) -> Iterator[None]:
    """Say, when the user or the machine stops a run, that its finished work is not lost."""
    advice = f"Finished work is kept in {out}; the same command resumes"
    try:
        yield
    except KeyboardInterrupt:
        print(f"Interrupted. {advice}", file=sys.stderr)
        raise typer.Exit(130) from None
    except FileNotFoundError, PermissionError:
        raise
    except (OSError, MemoryError) as error:
        raise OSError(f"{_cause(error)}. {advice}") from None


def _cause(error: Exception) -> str:
    return "out of memory" if isinstance(error, MemoryError) else str(error)


def _names(**options: Names) -> dict[str, Any]:
    """Each option that was given, as a list of the names between its commas."""
    return {key: ",".join(names).replace(",", " ").split() for key, names in options.items() if names}


def _column_names(options: Names) -> list[str]:
    """Names parted by commas, as in a CSV header: one that holds a comma goes in double quotes."""
    rows = csv.reader(options or (), skipinitialspace=True)
    return [name.strip() for row in rows for name in row if name.strip()]


def _check_ending(file: Path | None, *endings: str) -> None:
    if file and file.suffix.lower() not in endings:
        raise InputError(f"{file}: the name should end in {' or '.join(endings)}")


def _warn(notes: list[str]) -> None:
    for note in notes:
        print(f"note: {note}", file=sys.stderr)


def _spelled_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].translate(_PLAIN_SIGNS)
    return text.encode("ascii", "backslashreplace").decode(), error.end


def main() -> None:
    # Searching the libraries for garbage would add up to a second to the exit.
    atexit.register(gc.freeze)
    # Redirected output on Windows is in a code page, which lacks some of our signs and of users' letters.
    codecs.register_error("adworlds", _spelled_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="adworlds")
    try:
        app()
    except (InputError, OSError, MemoryError) as error:
        print(f"error: {_cause(error)}", file=sys.stderr)
        sys.exit(2)
