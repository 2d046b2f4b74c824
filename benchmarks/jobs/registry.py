"""Every job, in the order of the page."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from benchmarks.jobs import (
    analyze,
    conditional,
    fitting_share,
    make,
    marginal_effect,
    media_mix,
    optuna_search,
    pdp,
    replicate,
    sampling,
    scaling,
    simulation,
    startup,
    track_m,
    tree_models,
    tree_shap,
    workers,
)
from benchmarks.rows import Row


@dataclass(frozen=True)
class Job:
    """`peers` are the environments that it uses beside ours. A `slow` job runs only if it is named."""

    title: str
    run: Callable[[], Iterable[Row]]
    peers: tuple[str, ...] = ()
    slow: bool = False


JOBS = {
    "replicate": Job("One edtech replicate", replicate.run),
    "sampling": Job("Sampling under an intervention", sampling.run, ("dowhy",)),
    "marginal_effect": Job("A marginal effect with its SE", marginal_effect.run, ("marginaleffects",)),
    "pdp": Job("PDP of XGBoost", pdp.run, ("trees",)),
    "tree_shap": Job("Tree SHAP", tree_shap.run, ("trees",)),
    "tree_models": Job("explain on each library's trees", tree_models.run, ("trees",)),
    "first_call": Job("The first call of explain", tree_models.first_call),
    "tree_threads": Job("explain on two threads", tree_models.threads),
    "conditional": Job("Conditional and causal values", conditional.run, ("trees",)),
    "media_mix": Job("A media-mix fit", media_mix.run, ("media_mix",)),
    "simulation": Job("Simulation and the truth", simulation.run),
    "startup": Job("Starting up", startup.run),
    "workers": Job("Two workers", workers.run),
    "workers_long": Job("Two workers on longer work", workers.long, slow=True),
    "scaling": Job("Ten times the work", scaling.run),
    "fitting_share": Job("XGBoost's share of a study", fitting_share.run),
    "study": Job("make study", make.study, slow=True),
    "results": Job("make results", make.results, slow=True),
    "tree_grid": Job("Tree SHAP by depth and features", tree_shap.grid, ("trees",), slow=True),
    "tree_memory": Job("Tree SHAP of a million rows", tree_shap.memory, slow=True),
    "media_mix_worlds": Job("A media-mix fit to ten data sets", media_mix.worlds, ("media_mix",), slow=True),
    "media_mix_nuts": Job("A media-mix fit against NUTS", media_mix.nuts, ("media_mix",), slow=True),
    "optuna_search": Job("A media-mix fit against Optuna", optuna_search.run, ("media_mix",), slow=True),
    "analyze": Job("analyze as a table grows", analyze.run, slow=True),
    "track_m": Job("Regret on an outside benchmark, with lift tests", track_m.run, slow=True),
}
DEFAULT = [name for name, job in JOBS.items() if not job.slow]
