"""`compare`: every method on one world."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from adworlds.api.figures import ENDINGS, write_figures
from adworlds.api.reports import Report
from adworlds.files.documents import validated
from adworlds.files.folder import Ownership, is_unrecorded_report, publishing
from adworlds.files.output import write_table
from adworlds.files.settings import listed
from adworlds.graph.features import FEATURE_SETS
from adworlds.report.page import answers, tables_html, write_page
from adworlds.study.file import study_of
from adworlds.study.methods import DIRECT, READINGS
from adworlds.study.own import Choice, Own
from adworlds.study.run import run_study
from adworlds.study.settings import StudySettings
from adworlds.study.workers import Workers
from adworlds.world.world import World, load_world

DEFAULT_MODELS = ("linear", "glm", "xgboost", "media_mix")
_ONLY_IF_NAMED = ("cautious", "shap_calibrated", "lime_slope", "lime_binned")
DEFAULT_READINGS = tuple(name for name in READINGS if name not in _ONLY_IF_NAMED)
_RECORD = ["effects", "fit", "curves", "regret"]
_FIGURES = ["dags", "regret_by_problem", "estimates", "fit_against_error", "pdp", "ale", "ice"]
_TABLES = ("summary", "regret", "fit", "curves")
_STEMS = ("dag", "regret_fixed", "regret_free", *_FIGURES[2:])
_FILES = (
    "report.html",
    *(f"{name}.csv" for name in _TABLES),
    *(f"figures/{stem}.{ending}" for stem in _STEMS for ending in ENDINGS),
)
_SUMMARY_KEYS = "world channel estimand features model reading kind"
_SUMMARY_FIRST = f"{_SUMMARY_KEYS} truth mean bias bias_mcse rmse coverage replicates failed"
_REGRET_FIRST = "world problem features model reading kind regret_pct regret_pct_mcse replicates failed"


class Comparison(Report):
    """What `compare` found. It is a `Report`, with three things more.

    Attributes
    ----------
    summary : DataFrame
        Bias, RMSE and coverage, by channel, estimand and method, each with its Monte Carlo SE.
    regret : DataFrame
        The profit that each method's budget loses, in percent of spend, by problem and method.
    answers : list of str
        The findings, in plain words.

    Examples
    --------
    >>> found = adworlds.compare("edtech", 2, models=["linear"], features=["causal"], readings=[], jobs=1)
    >>> found.summary["truth"].round(2).tolist()
    [1.15, 1.15, 1.15]
    """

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
    plugin: str | Path | None = None,
) -> Comparison:
    """Score every method on one world.

    Parameters
    ----------
    world : str, Path or World
        A bundled world's name, a world file, or a world.
    replicates : int
        Simulated data sets.
    seed : int
        Sets every draw. Replicate r is `world.simulate(seed, replicate=r)`.
    models : list of str, or mapping
        Names of ours; or names mapped to your own scikit-learn regressors or functions of a `Dataset`, with
        None for one of ours.
    features : list of str
        Of "spend_only", "causal" and "predictive".
    readings : list of str, or mapping
        The same as `models`, for `Reading`s. "marginal_effect" is always there.
    bootstrap : int, optional
        Give every model intervals from this many refits.
    out : str or Path, optional
        A folder for the tables, the figures and report.html. Replicates that were finished there are reused.
    jobs : int, optional
        Worker processes; by default, one a core. The results are the same for any number.
    progress : bool
        Show a progress bar, and what was reused, on standard error.
    scheduler : str, optional
        The address of a Dask scheduler to fit on, such as "tcp://host:8786".
    plugin : str or Path, optional
        A Python file that defines `models` or `readings` as such mappings. Its methods are added to the others.
        Work on them is kept in `out` until the file changes; work on objects given here is never kept.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> from sklearn.linear_model import Ridge
    >>> models = {"ridge": Ridge(), "linear": None}
    >>> found = adworlds.compare("seasonal_budget", 2, models=models, readings=[], jobs=1)
    >>> sorted(set(found.summary["model"]))
    ['linear', 'ridge']
    """
    world, own = load_world(world), Own.of(models, readings, plugin)
    workers = Workers(jobs, progress, scheduler, None if out is None else Path(out))
    read = list(dict.fromkeys([DIRECT, *own.readings.names()]))
    group = {"models": own.models.names(), "features": list(listed(features)), "readings": read}
    document = {"worlds": [world.name], "methods": [group | {"bootstrap": bootstrap}], "record": _RECORD}
    settings = validated(
        StudySettings, document | {"replicates": replicates, "seed": seed, "figures": _FIGURES}
    )
    study = study_of(world.name, settings, [world], own)
    if out is not None:
        _ownership(Path(out)).check(_FILES)
    comparison = Comparison(run_study(study, workers))
    if out is not None:
        with publishing(_ownership(Path(out))) as folder_for:
            folder = folder_for("compare")
            tables = comparison.tables | {"summary": comparison.summary, "regret": comparison.regret}
            for name in _TABLES:
                write_table(tables.get(name, pd.DataFrame()), folder / f"{name}.csv")
            (figures,) = write_figures([(comparison.results, folder)], workers, alone=True)
            write_page(comparison.results, figures, folder)
    return comparison


def _ownership(out: Path) -> Ownership:
    def vouched() -> Sequence[str]:
        return _FILES if is_unrecorded_report(out, "compare", "report.html", ": methods compared") else ()

    return Ownership(out, "compare", vouched)
