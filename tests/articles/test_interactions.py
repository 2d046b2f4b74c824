import numpy as np
import pandas as pd
import pytest

import adworlds
from adworlds.api.figures import drawings
from adworlds.articles.cases import Context, study_world
from adworlds.articles.interactions import screen
from adworlds.articles.interactions import tables as interactions
from adworlds.articles.interactions.screen import Rule
from adworlds.study.workers import Workers

PAIRS = [("a", "b"), ("a", "c"), ("b", "c")]


@pytest.fixture
def product():
    """Three features, of which a and b interact."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(-1, 1, (600, 3)), columns=list("abc"))
    return X, (1000 * (X["a"] * X["b"] + X["c"]) + rng.normal(0, 100, len(X))).to_numpy()


def test_another_unit_only_rescales_the_scores(product):
    X, y = product
    ones, thousands = (screen.scores(X.to_numpy(), y / unit) for unit in (1, 1000))
    assert ones["absolute"].argmax() == 0
    assert ones["absolute"] == pytest.approx(1000 * thousands["absolute"], rel=0.02)
    assert ones["unit_free"] == pytest.approx(thousands["unit_free"], rel=0.02)
    assert abs(ones["signed"][0]) < ones["absolute"][0] / 5


@pytest.mark.parametrize(
    ("rule", "places"),
    [
        (Rule("signed", "ones", "one_fit"), [0, 1]),
        (Rule("signed", "thousands", "one_fit"), [0]),
        (Rule("signed", "millions", "one_fit"), []),
        (Rule("signed", "ones", "five_folds"), [0]),
        (Rule("unit_free", "any", "one_fit"), [2]),
    ],
)
def test_a_rule_keeps_the_pairs_that_reach_its_cut_off_in_every_fit(rule, places):
    first = {"signed": [-200, 0.1, 0.09], "unit_free": [0.2, 0.2, 0.4]}
    found = {"one_fit": [first], "five_folds": [first, {"signed": [-150, 0.05, 3]}]}
    assert screen.kept(rule, found, PAIRS, 0.3) == [PAIRS[place] for place in places]


def test_kept_pairs_are_judged_against_the_planted_ones():
    expected = {"false_pairs": 2, "any_false_pair": 1, "precision": 1 / 3, "recall": 1}
    assert interactions.judged(PAIRS, PAIRS[:1]) == expected
    assert interactions.judged([], []) == {"false_pairs": 0, "any_false_pair": 0}


def test_only_the_real_pair_helps_the_glm(product):
    glm = screen.HeldOut(*product, training=400)
    # The product's variance is 1/9, against 1/100 of noise.
    assert glm.gain(PAIRS[:1])[0] == pytest.approx(100 * (1 / 9) / (1 / 9 + 1 / 100), abs=3)
    assert abs(glm.gain(PAIRS[1:])[0]) < 3
    assert glm.gain([]) == (0, 0)


def test_the_additive_twin_has_no_true_interaction():
    world = study_world("planted_sales").changed(periods=20)
    pairs = screen.pairs_of(world.channels)
    for each, count in ((world, 3), (interactions.additive(world), 0)):
        values = adworlds.explain(each, kind="zero_spend", interactions=True).values
        sizes = np.abs(screen.by_pair(values)).mean(axis=0)
        real = [pair for pair, size in zip(pairs, sizes, strict=True) if size > 1e-6]
        assert real == interactions.planted_pairs(each)
        assert len(real) == count


def test_the_study_runs_without_outside_data_and_says_so(write, tmp_path, monkeypatch):
    monkeypatch.setenv("ADWORLDS_DATA", str(tmp_path))
    write("other,columns\n1,2\n", "coupons.csv")
    monkeypatch.setattr(interactions, "QUICK", 1)
    monkeypatch.setattr(screen, "ADDITIVE_WORLDS", 2)
    (report,) = adworlds.reproduce(write("case: interactions\nseed: 9001"), quick=True, jobs=1).values()
    cars, coupons = report.notes
    assert "car_details_v3.csv was not found" in cars
    assert "coupons.csv does not have the expected columns" in coupons
    assert list(drawings(report.results, "interactions")) == ["screen", "pairs"]

    table = report.tables["interactions"]
    assert table["failed"].sum() == 0
    recall = table.query("measure == 'recall' and score == 'absolute' and fits == 'one_fit'")
    assert recall.set_index("unit")["mean"][["ones", "millions"]].tolist() == [1, 0]
    assert table.query("measure == 'precision' and unit == 'millions'").empty
    strongest = report.tables["models"].query("pair == 'tv × search'").set_index("model")
    assert strongest["mean"]["linear"] < 1e-6
    assert strongest["mean"]["quadratic"] == pytest.approx(strongest["truth"]["quadratic"], rel=0.3)


def test_the_chapters_data_give_scores_and_no_rows(outside_data):
    for file, _ in interactions.DATA_SETS.values():
        outside_data(file)
    context = Context(True, 9001, Workers(1), {}, [])
    pairs = interactions.screened_data(context)["data_pairs"]
    assert not context.notes
    assert pairs.groupby("data").size().to_dict() == {"cars": 11 * 10 / 2, "coupons": 22 * 21 / 2}
    assert list(pairs.columns) == ["data", "first", "second", "signed", "absolute", "unit_free", "limit"]
