# %% [markdown]
# # What should I do with my own budget?
#
# `adworlds.analyze` takes a table, and a graph of what causes what. The table here is simulated, so that the advice
# can be checked: TV brings site visits, and visits bring both search spend and sales.

# %%
import tempfile
from pathlib import Path

import pandas as pd

import adworlds

world = adworlds.load_world("funnel")
table = world.simulate(seed=0)  # Yours: pd.read_csv("weekly.csv"), or just the file's path.
table.head()

# %% [markdown]
# ## A first try, with no graph
#
# Naming the columns is enough to start. The note says what that assumes. `margin` is the profit on a dollar of
# sales, before ad spend; 1 keeps the sums simple here, and yours will be lower.

# %%
first = adworlds.analyze(
    table, outcome="sales", channels=["tv", "search"], controls=["visits"], date="date", margin=1
)
first

# %% [markdown]
# ## Say what causes what
#
# That assumption is wrong here: TV drives visits, so holding visits still hides most of what TV does. A graph file
# lists each column's direct causes.

# %%
folder = Path(tempfile.mkdtemp())
graph = folder / "graph.yaml"
graph.write_text("""
outcome: sales
channels: [tv, search]
date: date
margin: 1
currency: $
labels: {tv: TV, search: Search, visits: Site visits, sales: Sales}
parents:
  visits: [tv]
  search: [visits]
  sales: [tv, search, visits]
""")
found = adworlds.analyze(table, graph, what_if="TV=-20%")
found.figure("graph")

# %%
found

# %% [markdown]
# ## Which was right?
#
# The return on the next dollar, by each analysis, beside the world's truth.

# %%
truth = pd.DataFrame(adworlds.describe(world)["truth"]).loc["marginal_roi"].rename("truth")
returns = {
    name: each.effects.query("estimand == 'marginal_roi'").set_index("channel")[["estimate", "low", "high"]]
    for name, each in {"no graph": first, "graph": found}.items()
}
pd.concat(returns | {"world": truth}, axis=1).round(2)

# %% [markdown]
# XGBoost, given every column and read through SHAP, makes the same mistake as the first try. The fault is in
# the model and its columns, which SHAP only reports.

# %%
found.figure("shap")

# %% [markdown]
# Each plan's gain is estimated by the recommended model, since a real table comes with no truth. That favours its own
# plans.

# %%
found.figure("gains")

# %% [markdown]
# ## Finding
#
# The same table says "cut TV" with visits as a control, and "leave the split about as it is" with the graph. The
# first try found that halving TV would clearly pay, and was wrong about TV's return. An interval allows for noise;
# only the graph says which question the model answers.
#
# ## Try this
#
# Add `out=folder` to the second analysis, and open `report.html`. Then add a hidden `demand` to the graph, as a
# parent of `search` and of `sales`, with `hidden: [demand]`. Which estimates are left, and why?
