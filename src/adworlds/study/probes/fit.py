"""`fit`: how well a model predicts its training rows, and fresh rows from the same world."""

import numpy as np
import pandas as pd

from adworlds.arrays import Array
from adworlds.study.measures import counts, means
from adworlds.study.probes.probe import ProbeOptions, Tables
from adworlds.study.trial import Row, Trial, fill
from adworlds.world.world import World


def rmse(predicted: Array, actual: "pd.Series") -> float:
    return float(np.sqrt(np.mean((predicted - actual.to_numpy()) ** 2)))


class Prediction:
    notes: tuple[str, ...] = ()

    def __init__(self, world: World, options: ProbeOptions) -> None:
        self.outcome = world.outcome

    def record(self, trial: Trial) -> list[Row]:
        if trial.arm.fitter is None:
            return []
        rows: list[Row] = [{"estimand": "rmse_in_sample"}, {"estimand": "rmse_out_of_sample"}]
        tables = trial.replicate.table, trial.replicate.fresh_table
        with trial.filling(rows):
            fill(rows, estimate=[rmse(trial.fit.predict(table), table[self.outcome]) for table in tables])
        return rows

    @staticmethod
    def tables(estimates: pd.DataFrame, scenario: list[str]) -> Tables:
        keys = [*scenario, "estimand", "features", "model"]
        table = means(estimates.rename(columns={"estimate": "mean"}), keys, ["mean"])
        return {"fit": table.join(counts(estimates, keys)).reset_index()}
