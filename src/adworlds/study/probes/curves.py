"""The probes of a channel's response curve: `curves` and `landmarks`."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from adworlds.arrays import Array
from adworlds.errors import InputError
from adworlds.readings.smoothing import Smooth
from adworlds.readings.threshold import flattening, seen_range, zero_crossing
from adworlds.response.curves import curves, from_middle
from adworlds.study.measures import counts, grouped, mean_estimates, means, summary
from adworlds.study.probes.probe import METHOD, Probe, ProbeOptions, Tables
from adworlds.study.trial import Row, Trial, fill
from adworlds.world.truth import Truth, fresh_response, true_curve, true_grid
from adworlds.world.world import World

ICE_ROWS = 12
LEVELS = np.linspace(0, 3, 31)
_ROWS = 500
_LANDMARKS = ("threshold", "saturation", "best_spend")


class ResponseCurves(Probe):
    """Each channel's PDP and ALE, against its true response curve.

    All are measured from their value at the middle level of spend. Some ICE curves of the first data set and
    channel are kept too, as an example of what one analyst would see.
    """

    def __init__(self, world: World, options: ProbeOptions) -> None:
        self.margin = world.settings.margin
        self.grids = {channel: true_grid(world, channel) for channel in world.channels}
        self.truths: dict[str, Truth] = {}
        for channel, grid in self.grids.items():
            try:
                if len(grid) < 2:
                    raise InputError("its spend never varies")
                self.truths[channel] = true_curve(world, channel, grid)
            except InputError as error:
                self.notes += (f"{world.path}: {channel} has no response curve: {error}",)

    def record(self, trial: Trial) -> Iterator[Row]:
        return (row for channel in self.truths for row in self._channel(trial, channel))

    def _channel(self, trial: Trial, channel: str) -> list[Row]:
        grid, truth = self.grids[channel], self.truths[channel]

        def points(reading: str) -> list[Row]:
            rows: list[Row] = [{"channel": channel, "estimand": "curve", "reading": reading} for _ in grid]
            fill(rows, spend=grid, truth=truth.value, truth_mcse=truth.mcse)
            return rows

        lines = {reading: points(reading) for reading in ("pdp", "ale")}
        gaps: list[Row] = [{"channel": channel, "estimand": "gap", "reading": reading} for reading in lines]
        rows = [*lines["pdp"], *lines["ale"], *gaps]
        with trial.filling(rows):
            traced = curves(trial.view.response, channel, grid)
            for (reading, line), gap in zip(lines.items(), gaps, strict=True):
                fill(line, estimate=from_middle(getattr(traced, reading)))
                # Over the SD of the levels, a straight line whose slope is off by 0.1 has a gap of 0.1.
                gap["estimate"] = self.margin * np.std(getattr(traced, reading) - truth.value) / grid.std()
            if trial.replicate.index == 0:
                some = np.unique(np.linspace(0, len(traced.spend) - 1, ICE_ROWS).astype(int))
                for number, curve in enumerate(traced.ice[:, some].T):
                    line = [row | {"ice_row": number} for row in points("ice")]
                    fill(line, estimate=from_middle(curve))
                    rows += line
        return rows

    @staticmethod
    def tables(estimates: pd.DataFrame, scenario: list[str]) -> Tables:
        keys = [*scenario, "channel", "features", "model", "reading"]
        gaps, points = (estimates[estimates["estimand"] == name] for name in ("gap", "curve"))
        example = points[grouped(points, ["replicate", *scenario, "channel"]).ngroup() == 0]
        first = example.reindex(columns=[*keys, "ice_row", "spend", "truth", "estimate"])
        lines, at = points[points["reading"] != "ice"].rename(columns={"estimate": "mean"}), [*keys, "spend"]
        groups = grouped(lines, at)
        band = {"tenth": groups["mean"].quantile(0.1), "ninetieth": groups["mean"].quantile(0.9)}
        table = groups[["truth", "truth_mcse"]].first().join(means(lines, at, ["mean"])).assign(**band)
        return {
            "curves": table.join(counts(lines, at)).reset_index(),
            "curve_gaps": mean_estimates(gaps, keys),
            "ice": first.reset_index(drop=True),
        }


class Landmarks(Probe):
    """The threshold and the saturation point read off a dependence plot, against the true ones.

    All are multiples of the channel's mean spend. The true threshold is the least steady spend at which the
    channel pays for itself, and the true saturation point is where the true curve flattens, by the same rule
    and over the same range as the plot. The best spend is the most profitable one in that range.
    """

    def __init__(self, world: World, options: ProbeOptions) -> None:
        response = fresh_response(world, _ROWS, "truth")
        self.spend = response.spend.mean(axis=0)
        self.lifts = []
        for channel, mean in zip(world.channels, self.spend, strict=True):
            outcome = curves(response, channel, LEVELS * mean).pdp
            self.lifts.append(Smooth(LEVELS, world.settings.margin * (outcome - outcome[0]) / mean))

    def record(self, trial: Trial) -> Iterator[Row]:
        for kind, index in product(trial.arm.kinds_for("shap_threshold"), range(len(self.lifts))):
            keys = {"channel": trial.data.channels[index], "reading": "shap_threshold", "kind": kind}
            rows: list[Row] = [keys | {"estimand": name} for name in _LANDMARKS]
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
            yield from rows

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
    return summary(rows, keys, measures, clusters=["world", "replicate"])
