"""The estimates behind the published tables, world by world, so that a new method can stand beside them."""

from pathlib import Path

import numpy as np
import pandas as pd

from adworlds.files.bundled import FOLDER
from adworlds.study.file import Study
from adworlds.study.keys import design_of
from adworlds.study.probes.probe import METHOD
from adworlds.study.probes.regret import KEEP

PUBLISHED = FOLDER.parent / "results"
# In percent of spend. Another machine may round its way to a slightly different best budget.
TOLERANCE = 0.01


def estimates_file(study: Study) -> str:
    return f"estimates/{study.name}.parquet"


def write_estimates(study: Study, estimates: pd.DataFrame, folder: Path) -> None:
    """In single precision, and without the budgets themselves."""
    kept = estimates.drop(columns=["budget", "per_year"], errors="ignore")
    kept = kept.astype(dict.fromkeys(kept.select_dtypes("float").columns, "float32"))
    # Without its design, the file is never taken for published estimates.
    kept.attrs = {} if study.has_own_methods else {"design": design_of(study)}
    (file := folder / estimates_file(study)).parent.mkdir(exist_ok=True)
    kept.to_parquet(file, index=False, compression="zstd", compression_level=15)


def published_estimates(study: Study, added: pd.DataFrame) -> pd.DataFrame | None:
    """Those of this study on the worlds of `added`, provided that keeping the budget loses the same in both."""
    if not (file := PUBLISHED / estimates_file(study)).is_file():
        return None
    found = pd.read_parquet(file, filters=[("world", "in", list(study.worlds))])
    ours, theirs = (each.loc[each["reading"] == KEEP, "estimate"].to_numpy() for each in (found, added))
    is_same = found.attrs.pop("design", None) == design_of(study) and len(ours) == len(theirs) > 0
    if not (is_same and np.median(np.abs(ours - theirs)) < TOLERANCE):
        return None
    return found.astype(dict.fromkeys(found.select_dtypes("float32").columns, float))


def beside(estimates: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """Both, without the rows that `added` repeats, such as the yardsticks."""
    keys = ["probe", *METHOD, *added.columns.intersection(["tests"])]
    ours, theirs = (
        pd.MultiIndex.from_frame(each[keys].astype(object).fillna("")) for each in (estimates, added)
    )
    return pd.concat([estimates, added[~theirs.isin(ours.unique())]], ignore_index=True)
