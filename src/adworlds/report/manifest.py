"""`manifest.json`: what made each result."""

import hashlib
import json
import os
import platform
import shlex
from pathlib import Path
from typing import Any

from adworlds.files.bundled import FOLDER, bundled
from adworlds.report.publish import Published
from adworlds.source import SOURCE
from adworlds.study.run import Results
from adworlds.study.versions import libraries, version_of

FORMAT = 1
NAME = "manifest.json"


def entry(results: Results, tables: list[str]) -> dict[str, Any]:
    """One study's seed, inputs, versions and tables."""
    study = results.study
    worlds = [] if study.settings.random_worlds else study.worlds.values()
    inputs = filter(None, [study.path, *(world.path for world in worlds)])
    source = study.name if not study.path or study.path in bundled("study").values() else study.path.name
    versions = {name: version_of(name) for name in ("adworlds", "matplotlib")} | libraries()
    return {
        "description": study.settings.description,
        "command": shlex.join(
            ["adworlds", "reproduce", source, "--out", "build", *["--quick"] * study.quick]
        ),
        "seed": study.settings.seed,
        "quick": study.quick,
        "sha256": {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in inputs},
        "versions": {"python": platform.python_version(), **dict(sorted(versions.items()))},
        "code": SOURCE.hash,
        "tables": tables,
        "notes": [note.replace(f"{FOLDER}{os.sep}", "") for note in results.notes],
    }


def figure_entries(figures: list[Published]) -> dict[str, Any]:
    return {each.name: {"finding": each.title, "caption": each.caption} for each in figures}


def studies_in(folder: Path) -> dict[str, Any]:
    """The entries of the studies already in a folder."""
    try:
        return dict(json.loads((folder / NAME).read_bytes())["studies"])
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def write_manifest(studies: dict[str, Any], folder: Path) -> None:
    text = json.dumps(
        {"format": FORMAT, "studies": dict(sorted(studies.items()))}, indent=2, ensure_ascii=False
    )
    (folder / NAME).write_text(text + "\n", encoding="utf-8")
