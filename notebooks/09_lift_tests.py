# %% [markdown]
# # What if spend follows a demand that I cannot see?
#
# Then no model of the history can tell what the ads do, and it takes an experiment. This notebook goes from such a
# table, to a planned test, to a budget. The table is simulated, so that each step can be checked against the truth.

# %%
import pandas as pd

import adworlds

world = adworlds.load_world("hidden_demand")
table = world.simulate(seed=0)
adworlds.draw_graph(world)

# %% [markdown]
# ## The history misleads
#
# Spend is high when demand is, and so are sales. An analysis that trusts its controls credits the ads with both.

# %%
naive = adworlds.analyze(
    table, outcome="sales", channels=["spend"], controls=["searches"], date="date", margin=1
)
naive

# %% [markdown]
# ## The graph says so, and the planner says what to do
#
# Given a graph with the hidden demand in it, `analyze` gives no estimate and keeps the budget. It also ranks the tests
# that could be run, by what the better budget is expected to bring over the coming year, less what the test costs.
# Of the world, it gets the graph and the margin, and no equation.

# %%
before = adworlds.analyze(table, world)
before

# %%
before.next_test.head().round(2)

# %% [markdown]
# ## Run the best test
#
# A firm would now run it, in some regions against others. A world can run it on the table's last weeks, and gives the
# row that the firm would write down. `true_lift` is for our eyes, and `analyze` does not read it.


# %%
def run(best, weeks):
    """Run a row of `next_test` at the end of these weeks."""
    moved = weeks.tail(best["periods"] + best["cool_down"]).head(best["periods"])
    return world.experiment(
        best["channel"], best["change"], moved.min(), moved.max(), best["cool_down"], seed=0
    )


tests = run(before.next_test.iloc[0], table["date"])
tests

# %%
found = adworlds.analyze(table, world, experiments=tests)
found

# %% [markdown]
# ## Go on while a test is worth its cost
#
# A test measures the return over the spend that it moved, and leaves room for the curve to bend near today's. So the
# planner may ask for more. Each further test gets weeks of its own, and we stop at four.

# %%
analyses = {"no graph": naive, "graph": before, "1 test": found}
while len(tests) < 4 and (best := found.next_test.iloc[0])["net"] > 0:
    tests = pd.concat(
        [tests, run(best, table["date"][table["date"] < tests["start"].min()])], ignore_index=True
    )
    found = analyses[f"{len(tests)} tests"] = adworlds.analyze(table, world, experiments=tests)
tests

# %% [markdown]
# ## Which was right?
#
# The return on the next dollar by each analysis, its budget as a multiple of today's spend, and what that budget truly
# gains in a year. The response is a straight line, so that is the extra spend times the true return less 1.

# %%
truth = adworlds.describe(world)
true_return = truth["truth"]["spend"]["marginal_roi"]
rows = {"truth": {"estimate": true_return, "budget": truth["best_budget"]["free"]["spend"]}}
for name, found in analyses.items():
    returns = found.effects.query("estimand == 'marginal_roi'").iloc[0]
    budget = found.budget.query("problem == 'free'").iloc[0]
    rows[name] = {**returns[["estimate", "low", "high"]], "budget": budget["recommended"] / budget["current"]}
checked = pd.DataFrame(rows).T[["estimate", "low", "high", "budget"]].astype(float)
checked["true gain a year"] = 52 * table["spend"].mean() * (checked["budget"] - 1) * (true_return - 1)
checked.round(2)

# %% [markdown]
# ## Finding
#
# Each dollar brings back 80 cents. The history alone says to spend more, and the graph can only stop that mistake.
# Tests turn the advice round. Each is a noisy reading, so the budget moves only as far as the interval warrants. The
# study `experiments` repeats these steps in random worlds.
#
# ## Try this
#
# Run the tests with `noise=0.1`, and see the advice grow more cautious. Then tell the planner as much, with
# `test_noise=0.1` in `before`. Is any test still worth its cost?
