"""A method is a feature set, a model and a reading."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from adworlds.errors import InputError, unknown
from adworlds.graph.features import FEATURE_SETS
from adworlds.models.fit import Model
from adworlds.models.registry import MODELS, model_named
from adworlds.readings.reading import Reading
from adworlds.readings.registry import READINGS
from adworlds.shapley.kinds import KINDS
from adworlds.study.settings import TRUTH, MethodGroup, StudySettings


@dataclass(frozen=True)
class Arm:
    """The methods that share one fit. Each reading has its kind of Shapley value, if it reads one."""

    features: str
    model: str
    fitter: Model | None
    readings: tuple[tuple[str, str | None], ...]
    replicates: int
    bootstrap: int | None = None
    known: Mapping[str, Reading] = field(default_factory=lambda: READINGS)

    def kinds_for(self, reading: str) -> list[str | None]:
        return [kind for name, kind in self.readings if name == reading]


@dataclass(frozen=True)
class Own:
    """A user's scikit-learn regressors and readings, by name."""

    models: Mapping[str, Any] = field(default_factory=dict)
    readings: Mapping[str, Reading] = field(default_factory=dict)


def arms_of(settings: StudySettings, own: Own, quick: bool) -> list[Arm]:
    """One arm for each feature set and model that the study's groups cross."""
    arms: dict[tuple[str, str], Arm] = {}
    known = {**READINGS, **own.readings}
    for group in settings.methods:
        _check_names(group, own)
        readings = tuple(
            (reading, kind) for reading in group.readings for kind in known[reading].kinds(group.kinds)
        )
        count = settings.replicates_of(group, quick)
        for features, model in group.pairs():
            if (features, model) in arms:
                raise InputError(f"model {model!r} is listed twice with features {features!r}")
            arms[features, model] = Arm(
                features, model, _fitter(model, own), readings, count, group.bootstrap, known
            )
    return list(arms.values())


def _check_names(group: MethodGroup, own: Own) -> None:
    for what, names, known in (
        ("feature set", group.features, list(FEATURE_SETS)),
        ("model", group.models, [*MODELS, TRUTH, *own.models]),
        ("reading", group.readings, [*READINGS, *own.readings]),
        ("kind", group.kinds, list(KINDS)),
    ):
        for name in names:
            if name not in known:
                raise unknown(what, name, known)
    for name, reading in own.readings.items():
        if not isinstance(reading, Reading) or (reading.response is None) == (reading.rule is None):
            raise InputError(
                f"reading {name!r} should be an adworlds.Reading, with either a response or a rule"
            )


def _fitter(model: str, own: Own) -> Model | None:
    if model not in own.models:
        return None if model == TRUTH else model_named(model)
    from adworlds.models.regressor import Regressor

    if not all(hasattr(own.models[model], method) for method in ("fit", "predict", "get_params")):
        raise InputError(f"model {model!r} should be a scikit-learn regressor, with fit and predict")
    return Regressor(own.models[model])
