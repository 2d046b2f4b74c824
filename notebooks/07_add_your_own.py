# %% [markdown]
# # How do I add my own world, model and reading?
#
# None of the three needs a change to the package.
#
# ## A world is a file
#
# The graph is read from the names in the equations.

# %%
from pathlib import Path
from tempfile import mkdtemp

from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer

import adworlds

path = Path(mkdtemp()) / "ice_cream.yaml"
path.write_text(
    """
description: Posters go up when it is warm, and warm weeks sell anyway.
start: 2022-01-03
periods: 156
channels: [posters, radio]
outcome: sales
margin: 0.5
currency: €
nodes:
  warmth: season(52.18, peak=28)
  posters: lognormal(4000 * exp(0.4 * warmth), 0.3)
  radio: lognormal(3000, 0.4)
  sales: normal(60000 + 15000 * warmth + 16000 * hill(posters, 4000) + 45000 * hill(radio, 4000), 2000)
""",
    encoding="utf-8",
)
world = adworlds.load_world(path)
adworlds.show(world)

# %% [markdown]
# ## A model is any scikit-learn regressor

# %%
splines = make_pipeline(SplineTransformer(n_knots=3, degree=2, extrapolation="linear"), Ridge(alpha=0.01))

# %% [markdown]
# ## A reading is a rule from a fit to a budget
#
# This one moves each channel a fifth up or down, by whether its dependence plot is steep enough to pay. `view` is
# what a reading may look at, and `problem` is the budget problem.


# %%
def nudge(view, kind, problem):
    plots = zip(view.dependence(kind), view.exposure.T, strict=True)
    return [1.2 if problem.margin * curve.slope(spend).mean() > 1 else 0.8 for curve, spend in plots]


reading = adworlds.Reading(rule=nudge, kind="interventional")

# %% [markdown]
# ## Score them
#
# `None` stands for one of the package's own.

# %%
found = adworlds.compare(
    world,
    replicates=10,
    models={"splines": splines, "xgboost": None},
    features=["spend_only", "causal"],
    readings={"nudge": reading, "shap_slope": None, "shap_importance": None},
    jobs=1,
)
found.figure("regret")

# %%
found

# %% [markdown]
# ## Beside the published rows
#
# One world can tell any story. This puts the same model on the random worlds of the main study. Only it is fitted:
# the other rows are the published ones, on the same data. `quick` takes 18 worlds; leave it out for all 1,008.

# %%
study = adworlds.reproduce("budgets", quick=True, models={"splines": splines}, jobs=1)["budgets"]
regret = study.tables["regret"].query("identification == 'all worlds' and problem == 'free'")
rows = regret.query("features == 'causal' and reading == 'shap_slope'")
rows[["model", "regret_pct", "regret_pct_mcse", "against_media_mix", "against_media_mix_mcse"]].round(1)

# %% [markdown]
# ## Finding
#
# A new idea can be priced beside the others in a few lines. In this world, no reading rescues a model that was not
# told about the weather: each does worse than keeping today's budget.
#
# ## Try this
#
# Add `hidden: [warmth]` to the file, and see what `adworlds.show` says. Then pass `out="report"` to `compare`, and
# open `report/report.html`.
