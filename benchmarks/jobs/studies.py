"""Studies for jobs to run through the command line."""

import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.processes import ADWORLDS, timed_command


def budgets(worlds):
    """The bundled `budgets` study, which is most of `make results`, on other worlds and without its figures."""
    from adworlds.files.bundled import bundled
    from adworlds.files.documents import read_document

    return read_document(bundled("study")["budgets"]) | {"random_worlds": worlds, "seed": 9000, "figures": []}


def write(folder, **documents):
    import yaml

    for name, document in documents.items():
        (Path(folder) / f"{name}.yaml").write_text(yaml.safe_dump(document))


def reproduced(study, jobs, **worlds):
    """One timed run of `adworlds reproduce`, with its tables' bytes as the answer."""
    with tempfile.TemporaryDirectory() as name:
        write(name, study=study, **worlds)
        out = Path(name) / "out"
        found = timed_command(
            ADWORLDS, "reproduce", out.with_name("study.yaml"), "--out", out, "--jobs", jobs, once=True
        )
        return replace(found, answer={file.name: file.read_bytes() for file in (out / "tables").iterdir()})
