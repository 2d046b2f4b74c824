import numpy as np
import pandas as pd
import pytest

from adworlds.articles.kuebler.tables import kuebler, kuebler_data


@pytest.fixture(scope="module")
def tables():
    return kuebler(None)


def test_the_recipe_gives_his_data(outside_data):
    his = pd.read_csv(outside_data("mmm.csv"), index_col="Date", parse_dates=True)
    np.testing.assert_allclose(kuebler_data(), his, atol=1e-6)
    assert (kuebler_data().index == his.index).all()


def test_his_figures_are_reproduced_and_beaten(tables):
    r2 = tables["r2"].set_index("model")["r2"]
    assert r2[["plain", "kuebler_default"]].tolist() == pytest.approx([0.716, 0.553], abs=5e-4)
    assert 0.94 < r2["media_mix"] < r2["truth"]
    np.testing.assert_allclose(tables["coefficients"]["reproduced"], tables["coefficients"]["published"])


def test_our_intervals_hold_the_truth_and_his_banners_are_backwards(tables):
    table = tables["effects"].pivot(index=["estimand", "channel"], columns="model")
    truth = table["estimate", "truth"]
    assert truth["roi"].tolist() == pytest.approx([1.268, 0.655, 0.763], abs=5e-4)
    assert truth.between(table["low", "media_mix"], table["high", "media_mix"]).all()
    np.testing.assert_allclose(table["estimate", "media_mix"]["roi"], truth["roi"], rtol=0.05)
    assert table["estimate", "kuebler_tuned"]["marginal_roi", "Banners"] < 1e-4


def test_curves_and_contributions_are_in_sales(tables):
    lift = tables["curves"].pivot(index=["channel", "spend"], columns="model", values="lift")
    assert lift.loc["Banners", "kuebler_tuned"].max() == pytest.approx(2537.19, abs=0.01)
    np.testing.assert_allclose(lift["media_mix"], lift["truth"], atol=800)
    weeks = tables["contributions"].groupby("date")
    assert (weeks["contribution"].sum() - weeks["sales"].first()).std() == pytest.approx(500, rel=0.1)
