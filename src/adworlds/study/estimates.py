"""Every arm on every replicate of every scenario, as one tidy table."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice, pairwise, product

import pandas as pd

from adworlds.graph.features import FEATURE_SETS, Features, feature_set, identification
from adworlds.study.file import Study
from adworlds.study.keys import key_of
from adworlds.study.methods import Arm
from adworlds.study.probes.probe import Probe, ProbeOptions
from adworlds.study.probes.registry import PROBES
from adworlds.study.probes.regret import Regret
from adworlds.study.replication import Series, run_series
from adworlds.study.trial import Replicate, Row, Trial
from adworlds.study.workers import Workers
from adworlds.world.world import World

COLUMNS = [
    *("probe", "replicate", "features", "model", "reading", "kind", "channel", "estimand"),
    *("truth", "truth_mcse", "estimate", "se", "low", "high", "outside", "failure"),
]
# Rows take ten times the memory as dictionaries, so only this many replicates' are unpacked at once.
_AT_ONCE = 100


def estimates_of(study: Study, workers: Workers) -> tuple[pd.DataFrame, list[str]]:
    """One row for each thing estimated in each replicate, and the notes on the truth."""
    # Arms may have different numbers of replicates, so each stretch of replicates has its own arms.
    ends = pairwise(sorted({0, *(arm.replicates for arm in study.arms)}))
    stretches = [
        (range(first, end), [arm for arm in study.arms if arm.replicates >= end]) for first, end in ends
    ]
    pairs = list(product(study.scenarios, stretches))
    wanted = [
        Series((scenario.world, study.settings.record, study.options, arms, scenario.seed), indices)
        for scenario, (indices, arms) in pairs
    ]
    tables, notes = [], dict[str, None]()
    for (scenario, _), results in zip(pairs, run_series(workers, _recorded, wanted, study.name), strict=True):
        labels = scenario.labels | {"identification": identification(scenario.world.graph)}
        while some := list(islice(results, _AT_ONCE)):
            table = pd.DataFrame([row for rows, _ in some for row in rows])
            tables.append(table.join(pd.DataFrame(labels, table.index)))
            notes |= dict.fromkeys(note for _, said in some for note in said)
    estimates = pd.concat(tables, ignore_index=True)
    columns = list(dict.fromkeys([*study.scenarios[0].labels, *COLUMNS, *estimates.columns]))
    estimates = estimates.reindex(columns=columns)
    estimates["kind"] = [kind if isinstance(kind, str) else "" for kind in estimates["kind"]]
    return estimates, list(notes)


@dataclass(frozen=True)
class _Scoring:
    """What every replicate of a scenario shares. Copies that reach a worker in different tasks are equal."""

    key: str
    world: World = field(compare=False)
    record: Sequence[str] = field(compare=False)
    options: ProbeOptions = field(compare=False)

    @cached_property
    def probes(self) -> dict[str, Probe]:
        return {name: PROBES[name](self.world, self.options) for name in self.record}

    @cached_property
    def features(self) -> dict[str, Features]:
        return {name: feature_set(self.world.graph, name) for name in FEATURE_SETS}


@lru_cache(maxsize=4)
def _first_copy(scoring: _Scoring) -> _Scoring:
    """So a worker finds a scenario's truth once, for all the replicates that it is given."""
    return scoring


def _recorded(
    world: World, record: Sequence[str], options: ProbeOptions, arms: Sequence[Arm], seed: int, index: int
) -> tuple[list[Row], list[str]]:
    scoring = _first_copy(_Scoring(key_of(world, record, options), world, record, options))
    probes, replicate = scoring.probes, Replicate.drawn(scoring.world, seed, index)
    rows: list[Row] = []
    # Feature sets often coincide, and then so does all that follows from them.
    done: dict[object, list[Row]] = {}
    for arm in arms:
        features = scoring.features[arm.features]
        if (same := (features, arm.model, arm.readings, arm.bootstrap)) not in done:
            trial = Trial(replicate, arm, features)
            done[same] = [
                {"probe": name} | row for name, probe in probes.items() for row in probe.record(trial)
            ]
        rows += [
            {"replicate": index, "features": arm.features, "model": arm.model} | row for row in done[same]
        ]
    if isinstance(regret := probes.get("regret"), Regret):
        rows += [{"replicate": index, "probe": "regret"} | row for row in regret.yardsticks(replicate)]
    return rows, [note for probe in probes.values() for note in probe.notes]
