"""`landmarks`: the threshold and the saturation point read off a dependence plot, against the true ones.

All are multiples of the channel's mean spend. The true threshold is the least steady spend at which the
channel pays for itself, and the true saturation point is where the true curve flattens, by the same rule
and over the same range as the plot. The best spend is the most profitable one in that range.
"""

import numpy as np
import pandas as pd

from adworlds.arrays import Array
from adworlds.readings.smoothing import Smooth
from adworlds.readings.threshold import flattening, seen_range, zero_crossing
from adworlds.response.curves import curves
from adworlds.study.measures import counts, means
from adworlds.study.probes.probe import METHOD, ProbeOptions, Tables
from adworlds.study.trial import Row, Trial, fill
from adworlds.world.truth import fresh_response
from adworlds.world.world import World

LEVELS = np.linspace(0, 3, 31)
_ROWS = 500


class Landmarks:
    notes: tuple[str, ...] = ()

    def __init__(self, world: World, options: ProbeOptions) -> None:
        response = fresh_response(world, _ROWS, "truth")
        self.spend = response.spend.mean(axis=0)
        self.lifts = []
        for channel, mean in zip(world.channels, self.spend, strict=True):
            outcome = curves(response, channel, LEVELS * mean).pdp
            self.lifts.append(Smooth(LEVELS, world.settings.margin * (outcome - outcome[0]) / mean))

    def record(self, trial: Trial) -> list[Row]:
        kinds = trial.arm.kinds_for("shap_threshold")
        return [
            row for kind in kinds for index in range(len(self.lifts)) for row in self._of(trial, kind, index)
        ]

    def _of(self, trial: Trial, kind: str | None, index: int) -> list[Row]:
        keys = {"channel": trial.task.features.channels[index], "reading": "shap_threshold", "kind": kind}
        rows: list[Row] = [keys | {"estimand": name} for name in ("threshold", "saturation", "best_spend")]
        lift, mean = self.lifts[index], self.spend[index]
        with trial.filling(rows):
            x = seen_range(trial.view.exposure[:, index])
            for row, (truly, truth) in zip(rows, _true_landmarks(lift, x / mean), strict=True):
                row.update(truly=truly, truth=truth)
            curve = trial.view.dependence(kind)[index]
            crossing = zero_crossing(curve, x)
            flat = flattening(curve, x, np.nan_to_num(crossing, nan=-np.inf))
            fill(rows, estimate=[crossing / mean, flat / mean, flat / mean])
            rows[1]["plot_flattens"] = flat < x[-1]
            if np.isnan(crossing):
                rows[0]["failure"] = "the values never rise through zero"
        return rows

    @staticmethod
    def tables(estimates: pd.DataFrame, scenario: list[str]) -> Tables:
        return {"landmarks": landmark_table(estimates, [*scenario, "channel"])}


def _true_landmarks(lift: Smooth, seen: Array) -> list[tuple[str, float]]:
    """What kind of channel it truly is, and the landmark if it has one: threshold, saturation, best spend."""
    fine = np.linspace(LEVELS[1] / 10, LEVELS[-1], 300)
    pays, flat = fine[lift(fine) >= fine], flattening(lift, seen)
    threshold = ("never pays", np.nan)
    if len(pays):
        threshold = ("pays from the start", 0) if pays[0] == fine[0] else ("has a threshold", pays[0])
    saturation = ("flattens", flat) if flat < seen[-1] else ("does not flatten", np.nan)
    return [threshold, saturation, ("any", seen[np.argmax(lift(seen) - seen)])]


def landmark_table(estimates: pd.DataFrame, groups: list[str]) -> pd.DataFrame:
    """What was read, the truth, the distance between them, and the same for guessing today's mean spend.

    Channels are apart by what they `truly` are, and `replicates` counts channels.
    """
    keys = [*groups, "estimand", "truly", *METHOD]
    rows = estimates.reindex(columns=list(dict.fromkeys([*estimates, "truly", "plot_flattens"])))
    read, true = rows["estimate"], rows["truth"].where(rows["estimate"].notna())
    rows = rows.assign(read=read, true=true, distance=(read - true).abs(), today_distance=(1 - true).abs())
    measures = ["read", "true", "distance", "today_distance", "plot_flattens"]
    return means(rows, keys, measures, clusters=["world", "replicate"]).join(counts(rows, keys)).reset_index()
