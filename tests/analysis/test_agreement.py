"""The budget, the verdicts, the headline and the figures say the same thing."""

import html

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import adworlds
from adworlds import workflow
from adworlds.response.budgets import Problem
from adworlds.response.estimands import critical_t
from adworlds.response.plans import Errors
from adworlds.workflow.caution import cautious_budget
from adworlds.workflow.confounding import benchmarks, bias_bound


class Lines:
    """Straight returns on a spend of 100 each, whose errors have these loadings."""

    def __init__(self, returns, loadings):
        self.returns, self.loadings = returns, loadings
        self.channels, self.spend = tuple(map(str, range(len(returns)))), np.full((1, len(returns)), 100.0)

    def outcomes(self, plans):
        return (100 * plans.scale @ self.returns)[:, None]

    def errors(self, plans):
        return Errors(100 * plans.scale @ self.loadings, 100)


def shop(returns, noise, seed=0, rows=150):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.gamma(8, 125, (rows, len(returns))), columns=[*"abcdef"][: len(returns)])
    return table.assign(y=table @ returns + rng.normal(50_000, noise, rows))


def analyzed(table, **options):
    return adworlds.analyze(
        table, outcome="y", channels=[each for each in table if each in "abcdef"], **options
    )


@pytest.mark.parametrize("seed", range(40))
def test_no_channel_moves_against_its_return_however_the_errors_are_tied(seed):
    rng = np.random.default_rng(seed)
    loadings = rng.normal(0, 0.3, (6, 6)) + rng.normal(0, 1, (6, 1)) * rng.normal(0, 0.5, 6)
    reach = critical_t(100) * np.linalg.norm(loadings, axis=1)
    returns = np.append(1 + 1.05 * reach[0], rng.normal(0, 1, 5))
    response = Lines(returns, loadings)
    free, fixed = (
        cautious_budget(response, Problem.of(name, response, [0.5, 1.5], 1)) for name in ("free", "fixed")
    )
    assert (free[returns - reach > 1] >= 1).all()
    assert (free[returns + reach < 1] <= 1).all()
    assert fixed[returns.argmax()] >= 1 >= fixed[returns.argmin()]


def test_the_one_channel_that_clearly_pays_is_raised():
    returns, errors = np.array([4.8, 0.3, -0.5, 0.8, -1.0, 0.0]), np.array([1.8, 0.6, 0.5, 1.0, 0.7, 0.4])
    response = Lines(returns, np.diag(errors))
    for name in ("free", "fixed"):
        assert cautious_budget(response, Problem.of(name, response, [0.5, 1.5], 1))[0] > 1.02


def test_a_fixed_total_says_why_it_cuts_a_channel_that_pays():
    found = analyzed(shop([5, 2], 100), margin=1)
    assert "Spend on b pays, and is cut only because the total is fixed" in found.answers[0]
    assert "More spend on a and b pays." in found.answers[2]
    found = analyzed(shop([0.6, 0.1], 50), margin=1)
    assert "More spend on a does not pay, and it is raised only because the total must" in found.answers[0]


def test_a_verdict_is_clear_just_where_its_interval_is(tmp_path):
    found = analyzed(shop([3, 1.1, 0], 800), margin=1, out=tmp_path)
    rows = found.estimated("marginal_roi")
    verdicts = found.sensitivity.query("kind == 'channel'")
    assert (
        verdicts["clear"].tolist() == ((rows["low"] > 1) | (rows["high"] < 1)).tolist() == [True, False, True]
    )
    page = html.unescape((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert "The data cannot tell whether more spend on b pays" in page
    assert "More spend on b pays" not in page


def test_a_plan_that_the_data_cannot_tell_from_todays_opens_with_keep():
    guesses = 0
    for seed in range(8):
        found = analyzed(shop([1, 1, 1, 1], 2500, seed), margin=1)
        assert (found.gains.set_index("plan").loc[["fixed", "free"], "profit"] >= 0).all()
        for answer, chance in zip(found.answers, found.gains["chance"][:2], strict=False):
            assert answer.startswith("Keep the budget") == (not chance >= 0.8)
            guesses += "The best guess is to" in answer
        if all("The best guess is to" in answer for answer in found.answers[:2]):
            assert found.figure("budget").title.startswith("Only a best guess: the largest move")
    assert guesses > 2


@pytest.mark.parametrize(("pull", "is_sure"), [(0, True), (250, False)])
def test_very_likely_is_not_said_where_a_cause_like_a_control_would_reverse_it(pull, is_sure):
    table = shop([2, 1], 600, rows=400).assign(z=np.random.default_rng(1).normal(size=400))
    table = table.assign(
        a=table["a"] + 500 + pull * table["z"], y=table["y"] + (1500 + 2 * pull) * table["z"]
    )
    found = analyzed(table, controls="z")
    assert found.gains["chance"][0] > 0.99
    assert ("Very likely" in found.answers[0]) == is_sure
    assert ("a hidden cause as strong as z would reverse that" in found.answers[0]) != is_sure
    assert ("as strong as z would reverse the finding on a." in found.answers[1]) != is_sure


def test_the_bound_is_the_bias_of_a_hidden_twin_of_the_control(make_data):
    rng = np.random.default_rng(0)
    seen, hidden, own, noise = np.linalg.qr(np.c_[np.ones(500), rng.normal(size=(500, 4))])[0][:, 1:].T
    table = pd.DataFrame({"x": 9 + own + 0.5 * (seen + hidden), "z": seen})
    table["y"] = 2 * table["x"] + 0.7 * (seen + hidden) + noise
    short = sm.OLS(table["y"], sm.add_constant(table[["x", "z"]])).fit()
    found = benchmarks(make_data(table))
    bound = bias_bound(found.of_outcome["z"], found.of_move(np.ones(1))["z"], found.dof)
    assert bound * short.bse["x"] == pytest.approx(short.params["x"] - 2, rel=0.03)


def test_a_study_is_promised_what_the_report_is():
    found = analyzed(shop([2, 1, 0.5], 900), margin=1)
    fit = workflow.recommended(found.data)
    problem = Problem.of("free", fit, [0.5, 1.5], 1)
    promise = workflow.promise(found.data, fit, problem, workflow.advise(found.data, fit, problem))
    row = found.gains.set_index("plan").loc["free"]
    assert [promise.profit, promise.profit_low, promise.chance] == pytest.approx(
        row[["profit", "profit_low", "chance"]].tolist()
    )
    assert promise.very_likely == ("Very likely" in found.answers[1])


def test_the_budget_figure_names_the_largest_move_of_either_plan():
    table = shop([3, 3.1], 100).eval("b = b / 2")
    found = analyzed(table.eval("y = y - 3.1 * b"), margin=1)
    assert found.figure("budget").title.startswith("The largest move in money takes a from")
    assert found.figure("budget").title.endswith("(+50%), with total spend free")


@pytest.mark.parametrize(
    ("file", "columns"),
    [
        (
            "robyn_weekly.csv",
            {"outcome": "revenue", "date": "DATE", "margin": 0.3, "controls": ["competitor_sales_B"]}
            | {"channels": ["tv_S", "ooh_S", "print_S", "search_S", "facebook_S"]},
        ),
        (
            "meridian_geo.csv",
            {"outcome": "conversions", "date": "time", "group": "geo", "margin": 0.02}
            | {"channels": [f"Channel{each}_spend" for each in range(5)]}
            | {"controls": ["competitor_sales_control", "sentiment_score_control", "Promo"]},
        ),
    ],
)
def test_other_peoples_tables_get_advice_that_agrees_with_itself(outside_data, file, columns):
    found = adworlds.analyze(outside_data(file), **columns)
    rows = found.estimated("marginal_roi").merge(found.budget.query("problem == 'free'"))
    assert rows.query("low * @columns['margin'] > 1 and recommended < current").empty
    assert rows.query("high * @columns['margin'] < 1 and recommended > current").empty
    for answer, row in zip(found.answers, found.gains[:2].itertuples(), strict=False):
        assert ("Very likely" in answer) == (row.chance >= 0.975 and not row.reversed_by)
