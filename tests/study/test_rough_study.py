"""A study of rough worlds: its rows against the same steps taken by hand, and its tables against its rows."""

import numpy as np
import pandas as pd
import pytest

import adworlds
from adworlds import workflow
from adworlds.data.dataset import Dataset
from adworlds.errors import InputError
from adworlds.response.optimiser import best_budget
from adworlds.response.plans import Plans
from adworlds.study.families import family_tables
from adworlds.study.rough.worlds import BASELINE, FAMILIES
from adworlds.world.truth import problem_of

STUDY = """
random_worlds: 7
rough: true
seed: 9000
methods:
  - {models: [recommended], features: [causal, told_baseline], readings: [marginal_effect, cautious]}
record: [effects, regret]
estimands: [marginal_roi, roi]
"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    (path := tmp_path_factory.mktemp("rough") / "small.yaml").write_text(STUDY)
    return adworlds.reproduce(path, jobs=1)["small"]


@pytest.mark.parametrize("features", ["causal", "told_baseline"])
def test_a_row_holds_the_workflow_s_own_budget_and_promise(report, features):
    drawn = adworlds.random_world(9000, 1, rough=True)
    world = drawn.world if features == "causal" else drawn.world.revealing(BASELINE)
    data, true = Dataset.of(world.simulate(drawn.seed), world.graph_file), world.response(drawn.seed)
    fit = workflow.recommended(data)
    problem, real = problem_of(world, "free", fit), problem_of(world, "free", true)
    budget = workflow.advise(data, fit, problem)
    said = workflow.promise(data, fit, problem, budget)
    best, chosen, kept = 100 * real.profit(true, np.array([best_budget(true, real), budget, real.today]))

    rows = report.estimates.query("world == @world.name and features == @features")
    row = rows.query("problem == 'free' and reading == 'cautious'").iloc[0]
    assert row["estimate"] == pytest.approx((best - chosen) / real.total)
    assert row["against_keeping"] == pytest.approx((kept - chosen) / real.total)
    assert row["promised"] == pytest.approx(100 * said.profit / problem.total)
    assert row["says_very_likely"] == said.very_likely

    without, with_tv = true.outcomes(Plans.moving(0, len(world.channels), [0, 1], window=world.today)).sum(1)
    roi = rows.query("channel == 'tv' and estimand == 'roi'")["truth"].item()
    assert roi == pytest.approx((with_tv - without) / data.spend[-52:, 0].sum())


def test_every_family_is_tabled_and_drawn(report):
    assert not report.notes
    assert list(report.tables) == ["intervals", "regret", "promises"]
    for table in report.tables.values():
        assert list(table["family"].unique()) == [*FAMILIES, "all"]
    assert report.figure("families").data["label"].nunique() == len(FAMILIES) + 1


def test_the_measures_of_four_worlds_of_which_one_failed():
    def budgets(features, lost, **more):
        keys = {"probe": "regret", "problem": "fixed", "features": features, "model": "m", "reading": "r"}
        gap = np.subtract(lost, [4, 8, 6, 9])
        return pd.DataFrame(keys | {"world": list("abcd"), "estimate": lost, "against_keeping": gap} | more)

    said = {"promised": [6, 2, 4, None], "says_very_likely": [1, 1, 0, None], "says_keep": [0, 0, 1, None]}
    returns = {"world": list("aabb"), "truth": [0, 2, 0, 0], "low": [1, 1, -1, 1], "high": 3, "estimate": 2}
    method = {"features": "causal", "model": "m", "reading": "r", "estimand": "roi", "se": 1}
    parts = [
        budgets("causal", [1, 10, 1, np.nan], failure=[None, None, None, "broke"], **said),
        budgets("told_baseline", [1, 3, 2, 50]),
        budgets("none", [4, 8, 6, 9], model="none", reading="keep_budget"),
        pd.DataFrame(returns | method | {"probe": "effects"}),
    ]
    tables = family_tables(pd.concat(parts).assign(family="growth", kind="", replicate=0, answers=True))
    regret, promises, intervals = (tables[name].iloc[0] for name in ("regret", "promises", "intervals"))
    expected = {"regret_pct": 4, "over_told": 2, "over_keeping": 12 / 18, "harmful": 1 / 3, "failed": 1}
    assert regret[list(expected)].to_dict() == pytest.approx(expected)
    assert regret["over_told_mcse"] == pytest.approx(pd.Series([-1, 4, -3]).sem() / 2)
    expected = {"promised_over_real": 2, "says_very_likely": 2 / 3, "very_likely_right": 0.5, "failed": 1}
    assert promises[list(expected)].to_dict() == pytest.approx(expected)
    assert intervals[["coverage", "dead_excludes_zero", "dead_channels"]].tolist() == [0.5, 0.75, 3]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("random_worlds: 7", "worlds: [edtech]", "`rough` needs `random_worlds`"),
        ("rough: true", "", "unknown feature set 'told_baseline'"),
        ("[effects, regret]", "[fit]", "records only effects and regret"),
        ("seed: 9000", "figures: [safety]", "needs a study with other worlds than rough ones"),
    ],
)
def test_a_bad_study_is_refused(write, old, new, message):
    with pytest.raises(InputError, match=message):
        adworlds.reproduce(write(STUDY.replace(old, new)), jobs=1)


def test_regret_is_over_today_s_spend_and_a_year_of_every_group(write):
    """Profit is 2 √x − x in each of two groups, where today x is 4 and the best within the bounds is 2."""
    text = (
        "periods: 40\nstart: 2024-01-01\ntoday: 10\ngroup: shop\ngroups: [a, b]\nchannels: [x]\noutcome: y\n"
    )
    text += 'nodes:\n  x: 0.1 + 3.9 * during("2024-06-03")\n  y: 2 * sqrt(x)'
    rows = adworlds.compare(write(text), 1, models=["truth"], readings=[], features=["causal"], jobs=1).regret
    free, lost = rows[rows["problem"] == "free"].set_index("reading"), 2 * np.sqrt(2) - 2
    assert free.loc["keep_budget", "regret_pct"] == pytest.approx(100 * lost / 4)
    assert free.loc["keep_budget", "per_year"] == pytest.approx(2 * lost * 365.25 / 7)
    assert free.loc["marginal_effect", "regret_pct"] == pytest.approx(0)
