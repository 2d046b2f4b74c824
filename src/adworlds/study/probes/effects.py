"""The probes of one number a channel: `effects` and `importance`."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
import pandas as pd

from adworlds.response.estimands import contrasts, effects
from adworlds.study.measures import counts, grouped, mean_estimates, means, performance, root, scored
from adworlds.study.probes.probe import METHOD, Probe, ProbeOptions, Tables
from adworlds.study.trial import Row, Trial, fill
from adworlds.world import truth
from adworlds.world.world import World


class EffectErrors(Probe):
    """The three estimands of each channel, by each reading that gives them."""

    def __init__(self, world: World, options: ProbeOptions) -> None:
        self.world, self.own_rows = world, options.own_rows
        steps = [dict.fromkeys(world.channels, step) for step in options.steps or [0.0]]
        if "ate" in options.estimands and not options.steps:
            steps = [truth.steps(world)]
        asked = (each for step in steps for each in contrasts(step, options.estimands))
        self.wanted = list(dict.fromkeys(asked))
        self.targets = [asdict(contrast) | {"margin": world.settings.margin} for contrast in self.wanted]
        if not self.own_rows:
            true = truth.true_effects(world, self.wanted)
            self.notes = true.notes
            fill(self.targets, truth=true.value, truth_mcse=true.mcse)

    def record(self, trial: Trial) -> Iterator[Row]:
        if not self.own_rows:
            return self._rows(trial, self.targets)
        true = effects(trial.replicate.truth, self.wanted, self.world.today).estimate
        targets = [target | {"truth_mcse": 0.0} for target in self.targets]
        fill(targets, truth=true)
        # A channel that has stopped has no return today, for a method to miss.
        return (row for row in self._rows(trial, targets) if not np.isnan(row["truth"]))

    def _rows(self, trial: Trial, targets: list[Row]) -> Iterator[Row]:
        for reading, kind in trial.arm.readings:
            if read := trial.arm.known[reading].response:
                rows = [target | {"reading": reading, "kind": kind} for target in targets]
                if trial.arm.tests:
                    fill(rows, tested=[row["channel"] in trial.tested for row in rows])
                with trial.filling(rows):
                    fill(rows, **asdict(effects(trial.view.read(read, kind), self.wanted, self.world.today)))
                yield from rows

    @staticmethod
    def tables(estimates: pd.DataFrame, scenario: list[str]) -> Tables:
        """`effects` has a row for each channel; `errors` pools a world's channels, in profit per unit spent."""
        keys = [*scenario, "channel", "estimand", "step", *METHOD]
        each = performance(estimates, keys).join(means(estimates, keys, ["outside"]).reset_index(drop=True))

        swept = grouped(estimates, [*scenario, "channel"])["step"].nunique().max() > 1
        return {"effects": each, "errors": error_table(estimates, [*scenario, "step"] if swept else scenario)}


def error_table(estimates: pd.DataFrame, groups: list[str]) -> pd.DataFrame:
    """RMSE in profit per unit spent, and coverage, over all channels. A data set fails if any channel does."""
    keys, data_set = [*groups, "estimand", *METHOD], ["world", "replicate"]
    rows = scored(estimates).assign(rmse=lambda table: table["rmse"] * table["margin"] ** 2)
    pooled = means(rows, keys, ["rmse", "coverage"], clusters=data_set)
    failures = grouped(rows, list(dict.fromkeys(keys + data_set)))["failure"].first().reset_index()
    return pooled.assign(**root(pooled, "rmse")).join(counts(failures, keys)).reset_index()


class Importance(Probe):
    """Each channel's share of mean absolute Shapley value, which is what SHAP's bar chart ranks by."""

    def record(self, trial: Trial) -> Iterator[Row]:
        for kind in trial.arm.kinds_for("shap_importance"):
            keys: Row = {"reading": "shap_importance", "kind": kind}
            rows = [{"channel": each} | keys for each in self.world.channels]
            with trial.filling(rows):
                sizes = np.abs(trial.view.shap(kind)).mean(axis=0)
                fill(rows, estimate=sizes / sizes.sum())
            yield from rows

    @staticmethod
    def tables(estimates: pd.DataFrame, scenario: list[str]) -> Tables:
        return {"importance": mean_estimates(estimates, [*scenario, "channel", *METHOD])}
