# %% [markdown]
# # Can I trust the SHAP plot that my team already has?
#
# The team predicts sales with LightGBM, and controls for site visits because that improves the fit. The table is
# simulated, so that the audit can be checked against the truth. This notebook needs `pip install lightgbm`.

# %%
import pandas as pd
from lightgbm import LGBMRegressor

import adworlds

world = adworlds.load_world("funnel")
table = world.simulate(seed=0)
adworlds.draw_graph(world)

# %% [markdown]
# ## The team's model
#
# `analyze` takes the fitted model beside the table and the graph. Of the world, it gets the graph and the margin, and
# no equation.


# %%
def fitted(features):
    model = LGBMRegressor(n_estimators=300, learning_rate=0.05, num_leaves=4, min_child_samples=5, verbose=-1)
    return model.fit(table[features], table["sales"])


found = adworlds.analyze(table, world, model=fitted(["tv", "search", "visits"]))
found.figure("shap")

# %% [markdown]
# ## The verdict
#
# `shap_slope` is the return on the next dollar that the plot implies. Beside it is the workflow's estimate.

# %%
pd.set_option("display.max_colwidth", None)
found.audit.round(2)

# %%
print(found.answers[-1])
found.figure("gains")

# %% [markdown]
# ## Mending the model
#
# Take visits out, and give the model TV's history as an adstock. The audit sees from its values that the new column is
# made from TV.

# %%
table["tv_adstock"] = table["tv"].ewm(alpha=0.6, adjust=False).mean()
mended = adworlds.analyze(table, world, model=fitted(["tv_adstock", "search"]))
mended.audit.round(2)

# %% [markdown]
# ## Which was right?

# %%
truth = adworlds.describe(world)["truth"]
pd.DataFrame(
    {
        "truth": {channel: truth[channel]["marginal_roi"] for channel in world.channels},
        "plot, with visits": found.audit.set_index("channel")["shap_slope"],
        "plot, without": mended.audit.set_index("channel")["shap_slope"],
        "workflow": found.audit.set_index("channel")["estimate"],
    }
).round(2)

# %% [markdown]
# ## Finding
#
# TV works through visits, so a model that holds them still hides most of its return. But visits also drive search
# spend, so a model without them gives search credit that it has not earned. No one set of features serves both
# channels, and the audit says each time which of them the plot gets wrong.
#
# ## Try this
#
# Save the model with `model.booster_.save_model("model.txt")`, and audit it with `adworlds analyze --model model.txt`.
