"""`importance`: each channel's share of mean absolute Shapley value, which is what SHAP's bar chart ranks by."""

import numpy as np
import pandas as pd

from adworlds.study.measures import counts, means
from adworlds.study.probes.probe import METHOD, ProbeOptions, Tables
from adworlds.study.trial import Row, Trial, fill
from adworlds.world.world import World


class Importance:
    notes: tuple[str, ...] = ()

    def __init__(self, world: World, options: ProbeOptions) -> None:
        self.channels = world.channels

    def record(self, trial: Trial) -> list[Row]:
        recorded = []
        for kind in trial.arm.kinds_for("shap_importance"):
            rows: list[Row] = [
                {"channel": each, "reading": "shap_importance", "kind": kind} for each in self.channels
            ]
            with trial.filling(rows):
                sizes = np.abs(trial.view.shap(kind)).mean(axis=0)
                fill(rows, estimate=sizes / sizes.sum())
            recorded += rows
        return recorded

    @staticmethod
    def tables(estimates: pd.DataFrame, scenario: list[str]) -> Tables:
        keys = [*scenario, "channel", *METHOD]
        table = means(estimates.rename(columns={"estimate": "mean"}), keys, ["mean"])
        return {"importance": table.join(counts(estimates, keys)).reset_index()}
