"""A study spelled out: which methods run on which worlds, and what is recorded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from adworlds.errors import InputError, unknown, within
from adworlds.files.bundled import bundled
from adworlds.files.documents import validated
from adworlds.response.estimands import ESTIMANDS
from adworlds.study.methods import Arm, added_groups, arms_of
from adworlds.study.own import Own
from adworlds.study.probes.probe import ProbeOptions
from adworlds.study.probes.registry import PROBES
from adworlds.study.random_worlds import random_world
from adworlds.study.settings import HIDDEN_DEMAND, StudySettings, check_size, read_study
from adworlds.world.file import CHANGEABLE, WorldSettings
from adworlds.world.world import World


@dataclass(frozen=True)
class Scenario:
    """A world at one point of the sweep. `labels` are the columns that tell it from the other scenarios."""

    world: World
    labels: dict[str, Any]
    seed: int


@dataclass(frozen=True)
class Study:
    """`arms` are the file's. Those that the caller `added` run apart, so that the file's need not be fitted again."""

    name: str
    settings: StudySettings
    scenarios: list[Scenario]
    arms: list[Arm]
    quick: bool = False
    path: Path | None = None
    added: Sequence[Arm] = ()

    @property
    def options(self) -> ProbeOptions:
        settings = self.settings
        steps = settings.sweep.get("step", [])
        return ProbeOptions(settings.estimands, steps, bool(settings.random_worlds), settings.rough)

    @property
    def has_own_methods(self) -> bool:
        return bool(self.added) or any(arm.code != "" for arm in self.arms)

    @property
    def worlds(self) -> dict[str, World]:
        return {scenario.world.name: scenario.world for scenario in self.scenarios}


def load_study(name: str | Path, quick: bool = False, own: Own | None = None) -> Study:
    """A bundled study by name, or the study in a file. `quick` cuts it to a few replicates."""
    path, settings, worlds = read_study(name, quick)
    with within(path):
        return study_of(path.stem, settings, worlds, own, quick, path)


def study_of(
    name: str,
    settings: StudySettings,
    worlds: list[World],
    own: Own | None = None,
    quick: bool = False,
    path: Path | None = None,
) -> Study:
    """Check the settings against each other, and spell out every scenario and arm."""
    _check(settings, worlds)
    own = own or Own()
    more = added_groups(settings.methods, own) if settings.methods else []
    check_size(settings.model_copy(update={"methods": [*settings.methods, *more]}), worlds, quick)
    arms, added = (arms_of(groups, settings, own, quick) for groups in (settings.methods, more))
    if settings.random_worlds:
        count = settings.capped(settings.random_worlds, quick)
        drawn = [
            random_world(settings.seed, at, settings.rough, settings.hidden_demand) for at in range(count)
        ]
        scenarios = [
            Scenario(each.world, {"world": each.world.name, **each.traits}, each.seed) for each in drawn
        ]
    else:
        scenarios = _swept(settings, worlds)
    if settings.bounds:
        scenarios = [
            replace(scenario, world=_bounded(scenario.world, settings.bounds)) for scenario in scenarios
        ]
    return Study(name, settings, scenarios, arms, quick, path, added)


def _check(settings: StudySettings, worlds: list[World]) -> None:
    if settings.random_worlds and (worlds or settings.sweep):
        raise InputError("`random_worlds` cannot go with `worlds` or `sweep`")
    if settings.rough and not settings.random_worlds:
        raise InputError("`rough` needs `random_worlds`")
    if settings.rough and not {*settings.record} <= {"effects", "regret"}:
        raise InputError("record: a study of rough worlds records only effects and regret")
    if settings.tests and not {*settings.record} <= {"effects", "regret"}:
        raise InputError("record: a study with `tests` records only effects and regret")
    if settings.hidden_demand != HIDDEN_DEMAND and (settings.rough or not settings.random_worlds):
        raise InputError("`hidden_demand` needs `random_worlds` that are not rough")
    if not (settings.case or settings.figures) and not settings.methods:
        raise InputError("the key 'methods' is required")
    if settings.methods and not (worlds or settings.random_worlds):
        raise InputError("the key 'worlds' is required")
    names = [world.name for world in worlds]
    for what, given, known in (
        ("thing to record", settings.record, list(PROBES)),
        ("estimand", settings.estimands, list(ESTIMANDS)),
        ("study", settings.needs, list(bundled("study"))),
        ("world", [name for each in settings.assumptions_hold.values() for name in each], names),
    ):
        for name in given:
            if name not in known:
                raise unknown(what, name, known)
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"two worlds are both named {name!r}; rename one file")
    for name, values in settings.sweep.items():
        if len(set(values)) < len(values):
            raise InputError(f"sweep: {name}: a value is listed twice")
    if min(settings.sweep.get("step", [1])) <= 0:
        raise InputError("sweep: step: should be greater than 0")


def _swept(settings: StudySettings, worlds: list[World]) -> list[Scenario]:
    sweep, scenarios = settings.crossed, []
    for world, values in product(worlds, product(*sweep.values())):
        changes = dict(zip(sweep, values, strict=True))
        with within("sweep"):
            changed = world.changed(**changes) if changes else world
        labels = {sweep_column(name): value for name, value in changes.items()}
        scenarios.append(Scenario(changed, {"world": world.name, **labels}, settings.seed))
    return scenarios


def _bounded(world: World, bounds: list[float]) -> World:
    return World(world.path, validated(WorldSettings, world.settings.model_dump() | {"bounds": bounds}))


def sweep_column(name: str) -> str:
    """A parameter's column is marked, since it could share a name with a measure, such as `bias`."""
    return name if name in CHANGEABLE else f"set_{name}"
