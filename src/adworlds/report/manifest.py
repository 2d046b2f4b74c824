"""`manifest.json`: what made each result."""

import hashlib
import json
import os
import platform
import shlex
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from adworlds.errors import InputError
from adworlds.files.bundled import FOLDER, bundled
from adworlds.report.style import Published
from adworlds.source import SOURCE
from adworlds.study.file import Study
from adworlds.study.keys import design_of
from adworlds.study.own import Own
from adworlds.study.run import Results
from adworlds.study.versions import libraries, version_of

FORMAT = 1
NAME = "manifest.json"


class _Entry(BaseModel):
    """The keys that a later run reads."""

    description: str
    command: str
    quick: bool
    sha256: dict[str, str]
    design: str
    versions: dict[str, Any]
    tables: list[str]
    notes: list[str]
    figures: dict[str, dict[Literal["finding", "caption"], str]]


class _Manifest(BaseModel):
    format: Literal[1]
    studies: dict[str, _Entry]


def file_hashes(study: Study) -> dict[str, str]:
    """Of the study's file and its worlds'. Take them before the run, during which the files may be edited."""
    worlds = [] if study.settings.random_worlds else study.worlds.values()
    paths = {world.path.name: world.path for world in worlds if world.path}
    if study.path:
        name = study.path.name
        paths = {f"{name} (study)" if name in paths else name: study.path} | paths
    return {name: hashlib.sha256(path.read_bytes()).hexdigest() for name, path in paths.items()}


def entry(results: Results, hashes: dict[str, str], tables: list[str], own: Own) -> dict[str, Any]:
    """One study's seed, inputs, versions and tables."""
    study = results.study
    source = study.name if not study.path or study.path in bundled("study").values() else study.path.name
    versions = {name: version_of(name) for name in ("adworlds", "matplotlib")} | libraries()
    words = ["adworlds", "reproduce", source, "--out", "build", *["--quick"] * study.quick]
    own = own if study.has_own_methods else Own()
    for option, names in (("--models", own.models.asked), ("--readings", own.readings.asked)):
        words += [option, ",".join(names)] if names else []
    words += ["--plugin", own.plugin.name] if own.plugin else []
    return {
        "description": study.settings.description,
        "command": shlex.join(words),
        "seed": study.settings.seed,
        "quick": study.quick,
        "sha256": hashes,
        "design": design_of(study),
        "versions": {"python": platform.python_version(), **dict(sorted(versions.items()))},
        "code": SOURCE.hash,
        **({"plugin": own.code} if own.plugin else {}),
        "tables": tables,
        "notes": [note.replace(f"{FOLDER}{os.sep}", "") for note in results.notes],
    }


def figure_entries(figures: list[Published]) -> dict[str, Any]:
    return {each.name: {"finding": each.title, "caption": each.caption} for each in figures}


def studies_in(folder: Path) -> dict[str, Any]:
    """The entries of the studies already in a folder. A file that is not our manifest must not be replaced."""
    if not (folder / NAME).is_file():
        return {}
    content = (folder / NAME).read_bytes()
    try:
        _Manifest.model_validate_json(content)
    except ValidationError:
        raise InputError(
            f"{folder / NAME}: is not a manifest that this release can read; move it, or choose another --out"
        ) from None
    return json.loads(content)["studies"]


def check_apart(studies: dict[str, Any]) -> None:
    """A file's name joins its study's to its own, so `a` with `best_fit` meets `a_best` with `fit`."""
    owners: dict[str, str] = {}
    for study, each in studies.items():
        for name in (*each["tables"], *(f"figures/{figure}.png" for figure in each["figures"])):
            if owners.setdefault(name, study) != study:
                raise InputError(
                    f"the studies {owners[name]!r} and {study!r} both write {name}; "
                    "rename the one that is new to this folder, or choose another --out"
                )


def write_manifest(studies: dict[str, Any], folder: Path) -> None:
    text = json.dumps(
        {"format": FORMAT, "studies": dict(sorted(studies.items()))}, indent=2, ensure_ascii=False
    )
    (folder / NAME).write_text(text + "\n", encoding="utf-8")
