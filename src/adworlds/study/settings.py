"""A study file's keys and its size. Nothing here loads a modelling library, so a refusal comes at once."""

import math
from itertools import product
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field

from adworlds.errors import InputError, within
from adworlds.files.bundled import bundled, locate
from adworlds.files.documents import Schema, at_most, read_document, validated
from adworlds.files.settings import Names, listed
from adworlds.graph.features import FEATURE_SETS
from adworlds.response.estimands import ESTIMANDS
from adworlds.world.experiments import GAP_NOISE
from adworlds.world.file import read_world
from adworlds.world.world import World

MAX_SCENARIOS = 5000
MAX_REPLICATES = 100_000
MAX_BOOTSTRAP = 5000
MAX_FITS = 2_000_000
MAX_FITTED_ROWS = 50_000_000_000
ALL_WORLDS = "all"
# The model that is no model: readings are applied to the world's own response.
TRUTH = "truth"
# These choose their own columns from the graph, so they run only as `causal`.
FROM_GRAPH = ("graph", "recommended")
# The causal features of a rough world, with its true baseline among them.
TOLD = "told_baseline"
# A method gets no lift test, or those of a design in `lift_tests`.
NO_TESTS, PLANNED = "none", "planned"
# The share of random worlds in which a hidden demand drives spend and sales.
HIDDEN_DEMAND = 1 / 5

Replicates = Annotated[int, Field(ge=1), at_most(MAX_REPLICATES)]
Values = Annotated[list[float], BeforeValidator(listed), Field(min_length=1)]


class MethodGroup(Schema):
    """Every feature set, crossed with every model and every design of tests, read in every way."""

    models: Annotated[Names, Field(min_length=1)]
    features: Annotated[Names, Field(min_length=1)] = Field(default=list(FEATURE_SETS))
    readings: Annotated[Names, Field(min_length=1)] = Field(default=["marginal_effect"])
    kinds: Annotated[Names, Field(min_length=1)] = Field(default=["interventional"])
    tests: Annotated[Names, Field(min_length=1)] = Field(default=[NO_TESTS])
    replicates: Replicates | None = None
    bootstrap: Annotated[int, Field(ge=2), at_most(MAX_BOOTSTRAP)] | None = None

    def pairs(self) -> list[tuple[str, str]]:
        """Each feature set with each model. One that chooses its own columns runs only on causal ones."""
        only_causal, causal = (
            [model for model in self.models if model in (*FROM_GRAPH, TRUTH)],
            {"causal", TOLD},
        )
        if only_causal and causal.isdisjoint(self.features):
            raise InputError(f"model {only_causal[0]!r} runs only with features: causal")
        crossed = product(self.features, self.models)
        return [(name, model) for name, model in crossed if name in causal or model not in only_causal]


class StudySettings(Schema):
    description: str = ""
    worlds: Names = Field(default_factory=list)
    random_worlds: Annotated[int, Field(ge=1), at_most(MAX_SCENARIOS)] | None = None
    rough: bool = False
    hidden_demand: Annotated[float, Field(ge=0, le=1)] = HIDDEN_DEMAND
    test_noise: Annotated[float, Field(gt=0, le=10)] = GAP_NOISE
    methods: list[MethodGroup] = Field(default_factory=list)
    record: Annotated[Names, Field(min_length=1)] = Field(default=["effects"])
    estimands: Annotated[Names, Field(min_length=1)] = Field(default=list(ESTIMANDS))
    replicates: Replicates = 100
    quick: Replicates = 5
    seed: Annotated[int, Field(ge=0)] = 0
    sweep: dict[str, Values] = Field(default_factory=dict)
    bounds: Annotated[list[float], Field(min_length=2, max_length=2)] | None = None
    assumptions_hold: dict[str, Names] = Field(default_factory=dict)
    case: str | None = None
    needs: Names = Field(default_factory=list)
    figures: Names | None = None

    @property
    def crossed(self) -> dict[str, list[float]]:
        """The sweep's part that makes scenarios. All its steps are read from the same fits."""
        return {name: values for name, values in self.sweep.items() if name != "step"}

    @property
    def tests(self) -> bool:
        """Whether any method gets a lift test."""
        return any(group.tests != [NO_TESTS] for group in self.methods)

    def capped(self, count: int, quick: bool) -> int:
        return min(count, self.quick) if quick else count

    def replicates_of(self, group: MethodGroup, quick: bool) -> int:
        """Data sets in each scenario. A random world is itself a replicate, and has one."""
        return self.capped(group.replicates or (1 if self.random_worlds else self.replicates), quick)


def read_study(name: str | Path, quick: bool = False) -> tuple[Path, StudySettings, list[World]]:
    """The file of a bundled study's name or of a path, its settings and its worlds, if within the limits."""
    path = locate("study", name)
    with within(path):
        settings = validated(StudySettings, read_document(path))
        names = [
            each for name in settings.worlds for each in (bundled("world") if name == ALL_WORLDS else [name])
        ]
        worlds = [World(*read_world(name, path.parent)) for name in dict.fromkeys(names)]
        check_size(settings, worlds, quick)
    return path, settings, worlds


def check_size(settings: StudySettings, worlds: list[World], quick: bool = False) -> None:
    """Refuse a study that is too large, by counting alone: no scenario is built and no world is drawn."""
    size = max(len(worlds), 1) * math.prod(map(len, settings.sweep.values()))
    if size > MAX_SCENARIOS:
        count = f"{size:,}" if size < 10**15 else "over 10^15"
        raise InputError(f"sweep: has {count} combinations with the worlds; the limit is {MAX_SCENARIOS:,}")
    periods = settings.sweep.get("periods")
    with within("sweep"):
        for world in worlds if periods else ():
            world.changed(periods=max(settings.sweep["periods"]))
    # Of each world.
    scenarios = math.prod(map(len, settings.crossed.values()))
    fits = scenarios * sum(
        len(group.pairs())
        * len(group.tests)
        * settings.replicates_of(group, quick)
        * (1 + (group.bootstrap or 0))
        for group in settings.methods
    )
    all_fits = fits * (len(worlds) or settings.capped(settings.random_worlds or 0, quick))
    if all_fits > MAX_FITS:
        raise InputError(f"asks for {all_fits:,} fits; the limit is {MAX_FITS:,}")
    # Random worlds are too short to reach this limit.
    rows = fits * sum(
        world.settings.clock.series * (sum(periods) / len(periods) if periods else world.settings.periods)
        for world in worlds
    )
    if rows > MAX_FITTED_ROWS:
        raise InputError(
            f"asks for {rows:,.0f} fitted rows (fits × periods); the limit is {MAX_FITTED_ROWS:,}"
        )
