"""Results as CSV files, and as the generated part of docs/performance.md."""

import os
import platform
import re
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.environments import ROOT, versions
from benchmarks.rows import amount, rounded

RESULTS = ROOT / "benchmarks" / "results"
PAGE = ROOT / "docs" / "performance.md"
BEGIN, END = "<!-- Written by make bench: begin -->", "<!-- Written by make bench: end -->"
Record = dict[str, Any]


def save(name: str, records: list[Record], peers: Sequence[str], seconds: float) -> None:
    """One CSV for the job, and its line of runs.csv, which says when, on what and with what it ran."""
    forget(name)
    pd.DataFrame(records).to_csv(RESULTS / f"{name}.csv", index=False, float_format="%.5g")
    software = "; ".join(f"{peer or 'adworlds'}: {versions(peer)}" for peer in (None, *peers))
    run = {"job": name, "date": date.today(), "seconds": round(seconds), "machine": machine()}
    _write_runs([*_read("runs"), run | {"software": software}])


def forget(name: str) -> None:
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{name}.csv").unlink(missing_ok=True)
    _write_runs([run for run in _read("runs") if run["job"] != name])


def rewrite(titles: Mapping[str, str]) -> None:
    """A table for each job that has results, whichever run they came from."""
    runs = {run["job"]: run for run in _read("runs")}
    results = {name: _read(name) for name in titles if name in runs}
    verdicts = [record["verdict"] for records in results.values() for record in records if record["verdict"]]
    parts = [f"{verdicts.count('met')} of {len(verdicts)} targets are met."]
    if lacking := [f"`{name}`" for name in titles if name not in runs]:
        parts[0] += f" These jobs have no results: {', '.join(lacking)}."
    for name, records in results.items():
        said = f"`{name}` ran on {runs[name]['date']} and took {amount(max(runs[name]['seconds'], 1), 's')}."
        parts += [f"### {titles[name]}", said, table(records)]
    parts += ["### Hardware and versions", _setting([runs[name] for name in results])]
    before, rest = PAGE.read_text("utf-8").split(BEGIN)
    PAGE.write_text("\n\n".join([before + BEGIN, *parts, END + rest.split(END)[1]]), "utf-8")


def table(records: list[Record]) -> str:
    """Markdown, without the columns that no row fills."""
    cells = [
        {
            "Case": each["case"],
            "Ours": amount(each["ours"], each["unit"]),
            "Against": each["against"],
            "Theirs": amount(each["theirs"], each["unit"]) if each["theirs"] else "",
            "Ratio": f"{rounded(each['ratio'])}×" if each["ratio"] else "",
            "Target": each["target"],
            "Result": "**missed**" if each["verdict"] == "missed" else each["verdict"],
            "Note": each["note"],
        }
        for each in records
    ]
    names = [name for name in cells[0] if any(row[name] for row in cells)]
    lines = [names, ["---"] * len(names), *([row[name] or "" for name in names] for row in cells)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def machine() -> str:
    about = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", about.read_text()) if about.exists() else None
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return f"{named[1] if named else platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GiB, {platform.system()}"


def _setting(runs: list[Record]) -> str:
    """Each machine and environment once, with its jobs where they did not all share it."""
    jobs: dict[str, dict[str, list[str]]] = {}
    for run in runs:
        for entry in (f"Machine: {run['machine']}", *run["software"].split("; ")):
            name, description = entry.split(": ", 1)
            jobs.setdefault(name, {}).setdefault(description, []).append(run["job"])
    return "\n".join(
        f"- {name}: {description}" + (f" (for {', '.join(used)})" if len(kinds) > 1 else "")
        for name, kinds in jobs.items()
        for description, used in kinds.items()
    )


def _read(name: str) -> list[Record]:
    """Blanks are None."""
    file = RESULTS / f"{name}.csv"
    rows = pd.read_csv(file, dtype={"case": str}) if file.exists() else pd.DataFrame()
    return rows.astype(object).where(rows.notna(), None).to_dict("records")


def _write_runs(runs: list[Record]) -> None:
    columns = ["job", "date", "seconds", "machine", "software"]
    pd.DataFrame(runs, columns=columns).sort_values("job").to_csv(RESULTS / "runs.csv", index=False)
