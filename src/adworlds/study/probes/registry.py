"""Every probe, by the name that a study's `record` gives it."""

from adworlds.study.probes.curves import Landmarks, ResponseCurves
from adworlds.study.probes.effects import EffectErrors, Importance
from adworlds.study.probes.fit import Prediction
from adworlds.study.probes.probe import Probe
from adworlds.study.probes.regret import Regret

PROBES: dict[str, type[Probe]] = {
    "effects": EffectErrors,
    "fit": Prediction,
    "curves": ResponseCurves,
    "regret": Regret,
    "landmarks": Landmarks,
    "importance": Importance,
}
