"""`fit`: how well a model predicts its training rows, and fresh rows from the same world."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from adworlds.arrays import Array
from adworlds.data.dataset import Dataset
from adworlds.errors import NoAnswer
from adworlds.models.fit import Predicts
from adworlds.study.measures import mean_estimates
from adworlds.study.probes.probe import Probe, Tables
from adworlds.study.trial import Row, Trial, fill


def rmse(predicted: Array, actual: pd.Series) -> float:
    return float(np.sqrt(np.mean((predicted - actual.to_numpy()) ** 2)))


class Prediction(Probe):
    def record(self, trial: Trial) -> Iterator[Row]:
        if trial.arm.fitter is None:
            return
        rows: list[Row] = [{"estimand": "rmse_in_sample"}, {"estimand": "rmse_out_of_sample"}]
        tables = trial.data.table, Dataset.of(trial.replicate.fresh_table, self.world.graph_file).table
        with trial.filling(rows):
            if not isinstance(fit := trial.fit, Predicts):
                raise NoAnswer("its fit to fresh rows needs a model that predicts from a table")
            fill(rows, estimate=[rmse(fit.predict(table), table[self.world.outcome]) for table in tables])
        yield from rows

    @staticmethod
    def tables(estimates: pd.DataFrame, scenario: list[str]) -> Tables:
        return {"fit": mean_estimates(estimates, [*scenario, "estimand", "features", "model"])}
