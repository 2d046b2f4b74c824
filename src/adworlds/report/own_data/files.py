"""The files of the report on one table. They can be checked before any modelling library is loaded."""

from pathlib import Path

from adworlds.analysis import starter
from adworlds.errors import InputError
from adworlds.files.folder import Ownership, is_unrecorded_report
from adworlds.files.output import was_edited

# A page that does not name its generator is of format 1, and had only the first of these beside it.
_FIRST_TABLES = ("effects", "budget", "plans", "gains", "independence", "sensitivity")
TABLES = (*_FIRST_TABLES, "baseline", "agreement", "next_test", "audit")
FIGURE_NAMES = ("budget", "graph", "effects", "curves", "contributions", "holdout", "shap", "gains")
PAGE, TWIN, ANALYSED = "report.html", "twin.yaml", "analysed.csv"
_FIGURES = [f"figures/{name}.{ending}" for name in FIGURE_NAMES for ending in ("png", "csv")]
FILES = (PAGE, TWIN, ANALYSED, *(f"{name}.csv" for name in TABLES), *_FIGURES)
_SIGNED = {starter.FILE: "starter", TWIN: "twin"}


def ownership_of(out: Path) -> Ownership:
    def vouched() -> list[str]:
        signed = [name for name, kind in _SIGNED.items() if not was_edited(out / name, kind)]
        if not is_unrecorded_report(out, "analyze", PAGE, ": what to do with the budget"):
            return signed
        tables = (
            (*TABLES, Path(ANALYSED).stem)
            if b'name="generator"' in (out / PAGE).read_bytes()
            else _FIRST_TABLES
        )
        return [*signed, PAGE, *_FIGURES, *(f"{name}.csv" for name in tables)]

    return Ownership(out, "analyze", vouched)


def check_out(out: Path, inputs: list[Path], writes_starter: bool, writes_table: bool) -> None:
    """Refuse a folder in which the results would replace an input, or any file that is not ours."""
    for given in inputs:
        if given.exists() and any((out / name).exists() and given.samefile(out / name) for name in FILES):
            raise InputError(f"{given}: the results would replace this file; choose another --out")
    if writes_starter and was_edited(out / starter.FILE, "starter"):
        raise InputError(
            f"{out / starter.FILE}: has been edited, so it is not replaced. "
            "Use it with --graph, or choose another --out"
        )
    if was_edited(out / TWIN, "twin"):
        raise InputError(
            f"{out / TWIN}: has been edited, so it is not replaced. Rename it, or choose another --out"
        )
    # An earlier report's figure may not be drawn again, so an edit to one is judged only when the results are ready.
    later = [*[ANALYSED] * (not writes_table), *_FIGURES * (out / PAGE).exists()]
    ownership_of(out).check(name for name in FILES if name not in later)
