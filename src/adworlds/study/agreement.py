"""Whether a rerun agrees with published tables, within Monte Carlo error."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from adworlds.files.output import read_written

FALSE_ALARMS = 0.01
# Means of independent replicates, whose MCSE shrinks as one over the root of their number.
MEANS = ("mean", "regret_pct")
NUMERIC_KEYS = ("periods", "step", "spend")
FEWEST = 2


@dataclass(frozen=True)
class Agreement:
    """`limit` is the normal z that the largest of `compared` differences passes 1 time in 100 by chance."""

    compared: int
    limit: float
    disagreements: list[str]
    unpublished: list[str]


def agreement(rerun: Path, published: Path, names: list[str]) -> Agreement:
    """Compare every mean in the named tables of two results folders, with Bonferroni's allowance."""
    found, unpublished = [], []
    for name in names:
        if not (published / name).is_file():
            unpublished.append(name)
            continue
        ours, theirs = (read_written(folder / name) for folder in (rerun, published))
        shared = [mean for mean in MEANS if {mean, f"{mean}_mcse", "replicates"} <= set(ours) & set(theirs)]
        found += [_differences(ours, theirs, mean).assign(table=name) for mean in shared]
    if not found:
        return Agreement(0, np.nan, [], unpublished)
    rows = pd.concat(found, ignore_index=True)
    level = 1 - FALSE_ALARMS / (2 * max(len(rows), 1))
    beyond = rows[rows["z"] > stdtrit(rows["dof"], level)].sort_values("z", ascending=False)
    lines = [
        f"{row.table}: {row.label}: {row.ours:.4g} against the published {row.theirs:.4g} (z = {row.z:.1f})"
        for row in beyond.itertuples()
    ]
    return Agreement(len(rows), float(stdtrit(1e9, level)), lines, unpublished)


def _differences(ours: pd.DataFrame, theirs: pd.DataFrame, mean: str) -> pd.DataFrame:
    keys = [
        name
        for name, column in theirs.items()
        if name in ours
        and name != "failure"
        and (name in NUMERIC_KEYS or name.startswith("set_") or not pd.api.types.is_numeric_dtype(column))
    ]

    def side(table: pd.DataFrame) -> pd.DataFrame:
        n = table["replicates"] - table.get("failed", 0)
        label = [", ".join(map(_text, filter(pd.notna, row))) for row in table[keys].to_numpy()]
        sd, tried = table[f"{mean}_mcse"] * n**0.5, table["replicates"]
        return pd.DataFrame({"label": label, "mean": table[mean], "sd": sd, "n": n, "tried": tried})

    both = side(ours).merge(side(theirs), on="label")
    # A method that nearly always worked, and now never does, has no mean to compare, and does not agree.
    stopped = (both["n_x"] == 0) & (both["n_y"] > 0.9 * both["tried_y"]) & both["mean_y"].notna()
    both = both[stopped | ((both["n_x"] >= FEWEST) & (both["n_y"] >= FEWEST))]
    # A few replicates know their own spread poorly, and an outlier among them shows in it: take the larger.
    se = np.sqrt(np.fmax(both["sd_x"], both["sd_y"]) ** 2 / both["n_x"] + both["sd_y"] ** 2 / both["n_y"])
    z = (both["mean_x"] - both["mean_y"]).abs() / (se + 1e-6 * (1 + both["mean_y"].abs()))
    z = z.mask(stopped[both.index] & (both["tried_x"] >= FEWEST), np.inf)
    both = both.rename(columns={"mean_x": "ours", "mean_y": "theirs"})
    return both.assign(z=z, dof=both["n_y"] - 1).dropna(subset="z")


def _text(value: object) -> str:
    return f"{value:.5g}" if isinstance(value, int | float) else str(value)
