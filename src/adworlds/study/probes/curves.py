"""`curves`: each channel's PDP and ALE, against its true response curve.

All are measured from their value at the middle level of spend. Some ICE curves of the first data set and
channel are kept too, as an example of what one analyst would see.
"""

import numpy as np
import pandas as pd

from adworlds.errors import InputError
from adworlds.response.curves import Curves, curves, from_middle
from adworlds.study.measures import counts, grouped, means
from adworlds.study.probes.probe import ProbeOptions, Tables
from adworlds.study.trial import Row, Trial, fill
from adworlds.world.truth import Truth, true_curve, true_grid
from adworlds.world.world import World

ICE_ROWS = 12


class ResponseCurves:
    def __init__(self, world: World, options: ProbeOptions) -> None:
        self.margin = world.settings.margin
        self.grids = {channel: true_grid(world, channel) for channel in world.channels}
        self.truths: dict[str, Truth] = {}
        self.notes: tuple[str, ...] = ()
        for channel, grid in self.grids.items():
            try:
                if len(grid) < 2:
                    raise InputError("its spend never varies")
                self.truths[channel] = true_curve(world, channel, grid)
            except InputError as error:
                self.notes += (f"{world.path}: {channel} has no response curve: {error}",)

    def record(self, trial: Trial) -> list[Row]:
        return [row for channel in self.truths for row in self._channel(trial, channel)]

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
                for number, curve in enumerate(_some_ice(traced)):
                    line = [row | {"ice_row": number} for row in points("ice")]
                    fill(line, estimate=from_middle(curve))
                    rows += line
        return rows

    @staticmethod
    def tables(estimates: pd.DataFrame, scenario: list[str]) -> Tables:
        keys = [*scenario, "channel", "features", "model", "reading"]
        rows = estimates.rename(columns={"estimate": "mean"})
        gaps, points = rows[rows["estimand"] == "gap"], estimates[estimates["estimand"] == "curve"]
        example = ["replicate", *scenario, "channel"]
        first = points[grouped(points, example).ngroup() == 0].reindex(
            columns=[*keys, "ice_row", "spend", "truth", "estimate"]
        )
        lines, at = rows[(rows["estimand"] == "curve") & (rows["reading"] != "ice")], [*keys, "spend"]
        groups = grouped(lines, at)
        band = {"tenth": groups["mean"].quantile(0.1), "ninetieth": groups["mean"].quantile(0.9)}
        table = groups[["truth", "truth_mcse"]].first().join(means(lines, at, ["mean"])).assign(**band)
        return {
            "curves": table.join(counts(lines, at)).reset_index(),
            "curve_gaps": means(gaps, keys, ["mean"]).join(counts(gaps, keys)).reset_index(),
            "ice": first.reset_index(drop=True),
        }


def _some_ice(traced: Curves) -> np.ndarray:
    return traced.ice[:, np.unique(np.linspace(0, len(traced.spend) - 1, ICE_ROWS).astype(int))].T
