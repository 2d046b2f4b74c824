"""Every arm on every replicate of every scenario, as one tidy table."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice, pairwise, product

import pandas as pd

from adworlds.graph.features import identification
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


def estimates_of(study: Study, arms: Sequence[Arm], workers: Workers) -> tuple[pd.DataFrame, list[str]]:
    """One row for each thing estimated in each replicate, and the notes on the truth."""
    if any(arm.code is None for arm in arms):
        # An edit to such code could not be seen, so nothing that it computed may be reused.
        workers = replace(workers, out=None)
    # Arms may have different numbers of replicates, so each stretch of replicates has its own arms.
    ends = pairwise(sorted({0, *(arm.replicates for arm in arms)}))
    stretches = [(range(first, end), [arm for arm in arms if arm.replicates >= end]) for first, end in ends]
    pairs = list(product(study.scenarios, stretches))
    wanted = [
        Series((scenario.world, study.settings.record, study.options, running, scenario.seed), indices)
        for scenario, (indices, running) in pairs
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


@lru_cache(maxsize=4)
def _probes(scoring: _Scoring) -> tuple[World, dict[str, Probe]]:
    """Cached with their world, so that a worker finds a scenario's truth once for all its replicates."""
    return scoring.world, {name: PROBES[name](scoring.world, scoring.options) for name in scoring.record}


def _recorded(
    world: World, record: Sequence[str], options: ProbeOptions, arms: Sequence[Arm], seed: int, index: int
) -> tuple[list[Row], list[str]]:
    world, probes = _probes(_Scoring(key_of(world, record, options), world, record, options))
    replicate = Replicate.drawn(world, seed, index)
    rows: list[Row] = []
    # Feature sets often coincide, and then so does all that follows from them.
    done: dict[object, list[Row]] = {}
    for arm in arms:
        data = replicate.dataset(arm.features)
        if (same := (data.features, arm.model, arm.readings, arm.bootstrap, arm.tests)) not in done:
            trial = Trial(replicate, arm, data)
            done[same] = [{"probe": name} | row for name in probes for row in probes[name].record(trial)]
        labels = {"replicate": index, "features": arm.features, "model": arm.model}
        labels |= {"tests": arm.tests} if arm.tests else {}
        rows += [labels | row for row in done[same]]
    if isinstance(regret := probes.get("regret"), Regret):
        rows += [{"replicate": index, "probe": "regret"} | row for row in regret.yardsticks(replicate)]
    return rows, [note for probe in probes.values() for note in probe.notes]
