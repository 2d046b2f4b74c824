"""A method is a feature set, a model and a reading. Here is every model and reading, by name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import product

from adworlds import workflow
from adworlds.errors import InputError, unknown
from adworlds.graph.features import FEATURE_SETS
from adworlds.models.adapters import Adapted
from adworlds.models.fit import Model
from adworlds.readings import reading
from adworlds.readings.reading import Reading
from adworlds.shapley.kinds import KINDS
from adworlds.study.lift_tests import DESIGNS
from adworlds.study.own import Own
from adworlds.study.settings import NO_TESTS, TOLD, TRUTH, MethodGroup, StudySettings

# Name to module. A module is imported only when its model is used; it defines a `Model` of that name.
MODELS = {
    "linear": "models.regression",
    "glm": "models.regression",
    "xgboost": "models.boosting",
    "xgboost_tuned": "models.tuning",
    "random_forest": "models.adapters",
    "media_mix": "models.media_mix",
    "dml": "models.dml",
    "graph": "models.structural",
    "recommended": "workflow",
}
# Models whose folds are blocks of rows, which in a panel would be whole groups that they have never seen.
NO_PANELS = ("dml", "xgboost_tuned")
CAUTIOUS = "cautious"
READINGS = reading.READINGS | {
    CAUTIOUS: Reading(rule=lambda view, kind, problem: workflow.advise(view.data, view.response, problem))
}
# What the other readings are set against, so it is always there.
DIRECT = "marginal_effect"


@dataclass(frozen=True)
class Arm:
    """The methods that share one fit. Each reading has its kind of Shapley value, if it reads one.

    `code` is the hash of any code of the user's among them, or None if that code cannot be known.
    In a study with lift tests, `tests` names their design, and `noise` is that of their readings.
    """

    features: str
    model: str
    fitter: Model | None
    readings: tuple[tuple[str, str | None], ...]
    replicates: int
    bootstrap: int | None
    known: Mapping[str, Reading]
    code: str | None
    tests: str | None = None
    noise: float | None = None

    def kinds_for(self, reading: str) -> list[str | None]:
        return [kind for name, kind in self.readings if name == reading]


def model_named(name: str) -> Model:
    return getattr(import_module(f"adworlds.{MODELS[name]}"), name)


def arms_of(groups: Sequence[MethodGroup], settings: StudySettings, own: Own, quick: bool) -> list[Arm]:
    """One arm for each feature set, model and design of tests that the groups cross."""
    arms: dict[tuple[str, str, str], Arm] = {}
    for group in groups:
        _check_names(group, own, settings.rough)
        known = {name: (READINGS | own.readings.own)[name] for name in group.readings}
        readings = tuple((name, kind) for name in group.readings for kind in known[name].kinds(group.kinds))
        count = settings.replicates_of(group, quick)
        for (features, model), tests in product(group.pairs(), group.tests):
            if (features, model, tests) in arms:
                also = f" and tests {tests!r}" * settings.tests
                raise InputError(f"model {model!r} is listed twice with features {features!r}{also}")
            code = own.code if model in own.models.own or known.keys() & own.readings.own else ""
            arm = Arm(features, model, _fitter(model, own), readings, count, group.bootstrap, known, code)
            arms[features, model, tests] = (
                replace(arm, tests=tests, noise=settings.test_noise) if settings.tests else arm
            )
    return list(arms.values())


def added_groups(groups: Sequence[MethodGroup], own: Own) -> list[MethodGroup]:
    """What the caller chose and a study's groups lack.

    A new model is read as the first group's are, with every feature set and design of tests. A new reading is also
    given to the study's own models: those that were chosen, or all if none was.
    """
    chosen, first = own.models.names(), groups[0]
    readings = list(dict.fromkeys([DIRECT, *own.readings.names(first.readings)]))
    new_models = [name for name in chosen if not any(name in group.models for group in groups)]
    features = [name for name in FEATURE_SETS if any(name in group.features for group in groups)]
    tests = list(dict.fromkeys(name for group in groups for name in group.tests))
    crossed = {"models": new_models, "features": features, "readings": readings, "tests": tests}
    added = [first.model_copy(update=crossed)]
    placed = {name for group in groups for name in group.readings} & own.readings.own.keys()
    for group in groups:
        models = [name for name in group.models if name in chosen or not chosen]
        new = [name for name in own.readings.names() if name not in (*group.readings, *placed)]
        added.append(group.model_copy(update={"models": models, "readings": new}))
    return [group for group in added if group.models and group.readings]


def _check_names(group: MethodGroup, own: Own, rough: bool) -> None:
    for what, names, known in (
        ("feature set", group.features, [*FEATURE_SETS, *[TOLD] * rough]),
        ("model", group.models, [*MODELS, TRUTH, *own.models.own]),
        ("reading", group.readings, [*READINGS, *own.readings.own]),
        ("kind", group.kinds, list(KINDS)),
        ("design of tests", group.tests, [NO_TESTS, *DESIGNS]),
    ):
        for name in names:
            if name not in known:
                raise unknown(what, name, known)


def _fitter(model: str, own: Own) -> Model | None:
    if model in own.models.own:
        return Adapted(own.models.own[model])
    return None if model == TRUTH else model_named(model)
