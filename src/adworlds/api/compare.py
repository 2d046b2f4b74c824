"""`compare`: every method on one world."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from adworlds.api.figures import write_figures
from adworlds.api.reports import Report
from adworlds.files.documents import validated
from adworlds.files.folder import publishing
from adworlds.files.output import check_folder, write_table
from adworlds.files.settings import listed
from adworlds.graph.features import FEATURE_SETS
from adworlds.readings.registry import READINGS
from adworlds.report.notebook import tables_html
from adworlds.report.page import answers, write_page
from adworlds.study.file import study_of
from adworlds.study.methods import Own
from adworlds.study.run import run_study
from adworlds.study.settings import StudySettings
from adworlds.study.workers import Workers
from adworlds.world.world import World, load_world

DEFAULT_MODELS = ("linear", "glm", "xgboost", "media_mix")
DEFAULT_READINGS = tuple(name for name in READINGS if name != "cautious")
_RECORD = ["effects", "fit", "curves", "regret"]
_FIGURES = ["dags", "regret_by_problem", "estimates", "fit_against_error", "pdp", "ale", "ice"]
_SUMMARY_KEYS = "world channel estimand features model reading kind"
_SUMMARY_FIRST = f"{_SUMMARY_KEYS} truth mean bias bias_mcse rmse coverage replicates failed"
_REGRET_FIRST = "world problem features model reading kind regret_pct regret_pct_mcse replicates failed"

Choice = Sequence[str] | Mapping[str, Any]


class Comparison(Report):
    @property
    def summary(self) -> pd.DataFrame:
        """How well each method estimates each effect."""
        return self._table("effects", _SUMMARY_FIRST)

    @property
    def regret(self) -> pd.DataFrame:
        """The profit that each method's budget loses."""
        return self._table("regret", _REGRET_FIRST)

    @property
    def answers(self) -> list[str]:
        """The findings, in plain words."""
        return answers(self.results)

    def _table(self, name: str, first: str) -> pd.DataFrame:
        table = self.tables.get(name, pd.DataFrame())
        return table.reindex(columns=list(dict.fromkeys([*first.split(), *table.columns])))

    def _repr_html_(self) -> str:
        return tables_html([*self.answers, *self.notes], {"summary": self.summary, "regret": self.regret})


def compare(
    world: str | Path | World,
    replicates: int = 50,
    seed: int = 0,
    models: Choice = DEFAULT_MODELS,
    features: Sequence[str] = FEATURE_SETS,
    readings: Choice = DEFAULT_READINGS,
    bootstrap: int | None = None,
    out: str | Path | None = None,
    jobs: int | None = None,
    progress: bool = False,
    scheduler: str | None = None,
) -> Comparison:
    """Score every method on one world, and with `out`, write the tables, figures and report.html there.

    `models` and `readings` list names. Either may instead map names to your own scikit-learn regressors
    or `Reading`s, with None for one of ours. `bootstrap` gives every model intervals from that many refits.
    Replicates finished in `out` are reused, unless a model or a reading is your own.
    """
    world, own = load_world(world), Own(_own(models), _own(readings))
    # An edit to a user's own code cannot be seen, so nothing that it computed may be reused.
    kept_in = None if out is None or own.models or own.readings else Path(out)
    workers = Workers(jobs, progress, scheduler, kept_in)
    # The marginal effect is what the other readings are set against, so it is always there.
    read = list(dict.fromkeys(["marginal_effect", *listed(readings)]))
    group = {"models": list(listed(models)), "features": list(listed(features)), "readings": read}
    document = {"worlds": [world.name], "methods": [group | {"bootstrap": bootstrap}], "record": _RECORD}
    settings = validated(
        StudySettings, document | {"replicates": replicates, "seed": seed, "figures": _FIGURES}
    )
    study = study_of(world.name, settings, [world], own)
    if out is not None:
        check_folder(Path(out))
    comparison = Comparison(run_study(study, workers))
    if out is not None:
        with publishing(Path(out)) as folder_for:
            folder = folder_for("compare")
            tables = comparison.tables | {"summary": comparison.summary, "regret": comparison.regret}
            for name in ("summary", "regret", "fit", "curves"):
                write_table(tables.get(name, pd.DataFrame()), folder / f"{name}.csv")
            (figures,) = write_figures([(comparison.results, folder)], workers, alone=True)
            write_page(comparison.results, figures, folder)
    return comparison


def _own(choice: Choice) -> dict[str, Any]:
    given = choice.items() if isinstance(choice, Mapping) else ()
    return {name: each for name, each in given if each is not None}
