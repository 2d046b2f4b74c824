"""The paper: Typst source that reads a results folder, and checks its own findings against the tables."""

import json
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

import typst

from adworlds.errors import InputError
from adworlds.files.bundled import FOLDER
from adworlds.files.single import single_file

SOURCE = FOLDER.parent / "paper"
_READ = ("manifest.json", "tables/*.csv", "figures/*.pdf")
_MOST_QUOTED = 3


@dataclass(frozen=True)
class Finding:
    """A sentence of the paper. `status` is "supported"; "marked", if quick or incomplete results do not
    support it and the paper says so; or "failed"."""

    text: str
    status: str


def write_paper(results: Path, out: Path) -> list[Finding]:
    """Build the PDF `out` from the folder `results`. Nothing is written if a finding fails its check."""
    if not (results / _READ[0]).is_file():
        raise InputError(f"{results}: holds no {_READ[0]}; make results with: adworlds reproduce --out DIR")
    with tempfile.TemporaryDirectory() as name:
        try:
            compiler = _compiler(results, Path(name))
            pdf = compiler.compile(format="pdf", timestamp=0)
            found = json.loads(compiler.query("<finding>", field="value"))
        except typst.TypstError as error:
            reason = error.message.removeprefix("assertion failed: ")
            raise InputError(f"{results}: the paper cannot be built: {reason}") from None
    findings = [Finding(" ".join(each["text"].split()), each["status"]) for each in found]
    if failed := [f'"{each.text}"' for each in findings if each.status == "failed"]:
        raise InputError(
            f"{results}: the tables do not support {len(failed)} of the paper's findings: "
            + "; ".join(failed[:_MOST_QUOTED] + ["..."] * (len(failed) > _MOST_QUOTED))
        )
    assert isinstance(pdf, bytes)
    with single_file(out, mark=b"/Author(The adworlds contributors)") as file:
        file.write_bytes(pdf)
    return findings


def _compiler(results: Path, root: Path) -> typst.Compiler:
    """Typst reads only below one root, and cannot list a folder. So copy both sides there, and list the files."""
    files = [path.relative_to(results).as_posix() for pattern in _READ for path in results.glob(pattern)]
    copies = {root / "results" / file: results / file for file in files}
    for path in (*SOURCE.rglob("*.typ"), *SOURCE.glob("*.bib")):
        copies[root / path.relative_to(SOURCE)] = path
    for target, path in copies.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
    inputs = {"files": json.dumps(sorted(files))}
    return typst.Compiler(root / "paper.typ", root=root, ignore_system_fonts=True, sys_inputs=inputs)
