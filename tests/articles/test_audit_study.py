import numpy as np
import pandas as pd
import pytest

from adworlds.articles.audit import tables


def test_each_rate_is_over_the_models_that_clearly_lose_or_gain():
    passed = [0, 1, 0, 1, 1, 0, np.nan]
    rows = pd.DataFrame(
        {
            "world": [0, 0, 1, 1, 1, 2, 2],
            "identified": [True] * 5 + [False] * 2,
            "problem": "fixed",
            "gain_pct": [-5, -3, -9, 4, -1, 6, np.nan],
            "budget": passed,
            "channels": passed,
            "failure": [None] * 6 + ["no fit"],
        }
    )
    found = tables.rates(rows).query("verdict == 'budget'").set_index("worlds")
    columns = ["flagged", "passed", "losing", "gaining", "failed"]
    assert found.loc["all", columns].tolist() == pytest.approx([2 / 3, 1 / 2, 3, 2, 1])
    assert found.loc["identified", columns].tolist() == pytest.approx([2 / 3, 1, 3, 1, 0])
    # Each world's flagged less two thirds of its losing is −1/3 or 1/3, and a world has 1.5 losing.
    assert found.loc["identified", "flagged_mcse"] == pytest.approx(1 / 3 / 1.5)


def test_a_world_gives_a_true_gain_and_a_verdict_for_each_model_and_problem():
    rows = pd.DataFrame(tables._rows(9000, 1))
    assert len(rows) == 2 * tables.MODELS_A_WORLD
    assert np.isfinite(rows["estimate"]).all()
    assert rows["budget"].isin([0, 1]).all()


def test_a_failed_fit_is_kept(monkeypatch):
    def fail(data):
        raise ValueError("no fit")

    monkeypatch.setattr(tables.workflow, "recommended", fail)
    assert {row["failure"] for row in tables._rows(9000, 1)} == {"ValueError: no fit"}
