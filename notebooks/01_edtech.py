# %% [markdown]
# # Does the best predictor know what ad spend does?
#
# An ed-tech company spends about \$100,000 a day on ads. The ads sell directly, and they also bring web
# traffic, which sells. This world is the one in Mark Rieke's article
# [All my homies hate Shapley values](https://www.thedatadiary.net/posts/2026-03-26-all-my-homies-hate-shap-values).
# It is simulated, so we know the answer: one more dollar brings 0.75 + 4 × 0.1 = **1.15**.

# %%
import matplotlib.pyplot as plt
import pandas as pd
import shap
from IPython.display import Image
from xgboost import XGBRegressor

import adworlds

world = adworlds.load_world("edtech")
adworlds.show(world)

# %% [markdown]
# ## Fit it three ways
#
# The graph says to give a model spend and summer, and to leave out traffic. A forecaster would give it
# everything. We fit both, and spend alone, to 20 data sets of five years each. The figures call the graph's
# choice *causal features*, and everything *predictive features*. The ATE (average treatment effect) is the sales
# that each extra dollar brings, when \$10,000 a day is added.

# %%
found = adworlds.compare(world, replicates=20, models=["linear", "xgboost"], readings=[], jobs=1)
found.figure("estimates")

# %% [markdown]
# With traffic among the features, both models miss the part of the effect that runs through it. Yet those
# are the fits that predict best. RMSE is the typical size of an error, so left is a better forecast and down is a
# better estimate of the effect.

# %%
found.figure("fit_against_error")

# %% [markdown]
# ## What SHAP shows
#
# Now explain an XGBoost model that has the right features.

# %%
data = world.simulate(seed=0)
X = data[["spend", "summer"]]
values = adworlds.explain(XGBRegressor(n_jobs=1).fit(X, data["sales"]), X)
shap.plots.beeswarm(values, show=False)
plt.locator_params(axis="x", nbins=5)

# %% [markdown]
# The values of spend centre on zero, as if \$100,000 a day did nothing. They must: each is measured from an
# average day, which already has average spend. The return is not in their level but in their slope, which the
# beeswarm hides behind a colour.

# %%
shap.plots.scatter(values[:, "spend"], show=False)
plt.locator_params(axis="x", nbins=5)

# %% [markdown]
# ## The published result
#
# Rieke's linear rows come out to every digit that he printed. His XGBoost rows differ a little, since version 3.3
# moved the edges of its bins. X is spend, S is summer and W is web traffic.

# %%
columns = ["model", "columns", "ate", "published_ate", "rmse", "published_rmse"]
pd.read_csv("../results/tables/rieke_table.csv")[columns].round(2)

# %% [markdown]
# Over 1,000 fresh data sets, his causal XGBoost sits a little below the truth: a step of \$10,000 pushes many
# days to levels of spend that the trees have seldom or never seen, where they are flat.

# %%
Image("../results/figures/rieke_estimates.png", width=760)

# %% [markdown]
# He challenges readers to say, from his Shapley values alone, what to do and how much revenue will move. He is
# right that his beeswarm cannot say. Plotted against each day's spend, the same values can.

# %%
Image("../results/figures/rieke_challenge.png", width=760)

# %% [markdown]
# ## Finding
#
# Here the best predictor does not know what spend does, since it holds traffic still. With the right features, the
# level of the Shapley values still says nothing about the return, but their slope does.
#
# ## Try this
#
# Run it again on `world.changed(direct=0)`, where every sale comes through traffic. What does the best predictor
# say of spend then?
