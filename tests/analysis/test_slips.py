"""One period's spend typed too large gives the clean result, and a true burst is kept. Both are named."""

import numpy as np
import pandas as pd
import pytest

import adworlds

COLUMNS = {"outcome": "sales", "channels": ["tv", "search"], "date": "date", "margin": 1}


def firm(seed=0, burst=1.0):
    rng = np.random.default_rng(seed)
    tv, search = rng.lognormal(9, 0.3, (2, 130)).round()
    tv[100] *= burst
    sales = 1e5 + 2 * np.convolve(tv, [0.6, 0.3, 0.1])[:130] + 1.5 * search + rng.normal(0, 1500, 130)
    dates = pd.date_range("2022-01-03", periods=130, freq="7D")
    return pd.DataFrame({"date": dates, "tv": tv, "search": search, "sales": sales})[2:]


def slipped(table, factor):
    return table.assign(tv=table["tv"].where(table["date"] != "2023-12-04", table["tv"] * factor))


@pytest.mark.parametrize("factor", [10, 100])
def test_a_slip_gives_the_clean_result_and_is_named(factor):
    clean, found = (adworlds.analyze(table, **COLUMNS) for table in (firm(), slipped(firm(), factor)))
    pd.testing.assert_frame_equal(found.effects, clean.effects)
    pd.testing.assert_frame_equal(found.budget, clean.budget)
    assert sum("2023-12-04" in note and "looks like a slip" in note for note in found.notes) == 1
    assert not any("looks like a slip" in note for note in clean.notes)


def test_a_burst_that_sales_answered_is_kept():
    table = firm(burst=10)
    found = adworlds.analyze(table, **COLUMNS)
    assert found.budget["current"].iloc[0] == pytest.approx(table["tv"].tail(52).mean())
    assert any("2023-12-04" in note and "It is kept" in note for note in found.notes)


@pytest.mark.parametrize("seed", range(4))
def test_the_model_warns_of_a_slip_in_one_group_of_a_panel(seed):
    north, south = firm(seed).assign(geo="north"), firm(seed + 10).assign(geo="south")
    clean, typed = (pd.concat([each, south]) for each in (north, slipped(north, 10)))

    def effects(table):
        model = adworlds.MediaMixModel(["tv", "search"], group="geo")
        return model.fit(table.drop(columns="sales"), table["sales"]).effects()

    with pytest.warns(UserWarning, match="2023-12-04.*looks like a slip"):
        pd.testing.assert_frame_equal(effects(typed), effects(clean))
