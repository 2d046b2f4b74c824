"""The rough generator: each family has its fault, and all have what they claim."""

import numpy as np
import pytest

import adworlds
from adworlds import workflow
from adworlds.data.dataset import Dataset
from adworlds.response.estimands import contrasts, effects
from adworlds.response.plans import Plans, Window
from adworlds.study.rough.worlds import BASELINE, FAMILIES


@pytest.fixture(scope="module")
def drawn():
    return [adworlds.random_world(9000, index, rough=True) for index in range(6 * len(FAMILIES))]


def of_family(drawn, family):
    return [each for each in drawn if each.traits["family"] == family]


@pytest.mark.parametrize("index", range(len(FAMILIES)))
def test_the_file_gives_the_same_world_and_the_analyst_no_hidden_node(drawn, write, index):
    one = drawn[index]
    table = one.world.simulate(one.seed)
    assert one.traits["family"] == list(FAMILIES)[index]
    assert adworlds.random_world(9000, index, rough=True).text == one.text
    assert adworlds.load_world(write(one.text)).simulate(one.seed).equals(table)
    assert set(table) - {"region"} == {"date", "price", "promotion", "sales", *one.world.channels}
    assert not workflow.held_channels(Dataset.of(table, one.world.graph_file))


def test_the_baseline_is_the_expected_outcome_without_media(drawn):
    for each in drawn:
        never = Plans.scaling(np.zeros(len(each.world.channels)))
        baseline = each.world.revealing(BASELINE).simulate(each.seed)[BASELINE]
        assert each.world.response(each.seed).outcomes(never)[0] == pytest.approx(baseline.to_numpy())


def test_some_channels_are_dead_and_firms_both_overspend_and_underspend(drawn):
    dead, overall = [], []
    for each in drawn:
        world, response = each.world, each.world.response(each.seed)
        asked = contrasts(dict.fromkeys(world.channels, 0), ["marginal_roi"])
        returns = effects(response, asked, world.today).estimate * world.settings.margin
        dead += (returns == 0).tolist()
        overall.append(np.nanmean(returns))
    assert 0.05 < np.mean(dead) < 0.16
    assert min(overall) < 0.6
    assert max(overall) > 1.6


def test_launches_and_stops_come_before_today(drawn):
    changed = [(each, node) for each in drawn for node in ("launch", "stop") if each.traits[node]]
    assert {node for _, node in changed} == {"launch", "stop"}
    for each, node in changed:
        running = each.world.revealing(node).simulate(each.seed)[node]
        assert (running[0], *set(running[each.world.today.rows])) == ((0, 1) if node == "launch" else (1, 0))


def test_holidays_peak_in_sales_and_in_spend(drawn):
    for each in of_family(drawn, "holidays"):
        table = each.world.simulate(each.seed)
        peaks, spend = table["sales"].nlargest(4).index, table[list(each.world.channels)].sum(axis=1)
        assert table["sales"][peaks].mean() > 1.4 * table["sales"].median()
        assert spend[peaks].mean() > spend.median()


def test_only_the_feedback_family_has_a_loop_and_only_panels_have_groups(drawn):
    assert [each for each in drawn if each.world.graph.looped] == of_family(drawn, "feedback")
    assert [each for each in drawn if each.world.settings.group] == of_family(drawn, "panel")


def test_late_carry_over_peaks_after_the_week_of_the_spend(drawn):
    for each in of_family(drawn, "late_peak"):
        world, count = each.world, len(each.world.channels)
        if world.settings.parameters["tv_worth"]:
            response = world.response(each.seed)
            week = int(response.spend[:-25, 0].argmax())
            pulse = Plans.moving(
                0, count, [1, 1.01], window=Window(np.arange(world.settings.periods) == week)
            )
            assert np.diff(response.outcomes(pulse), axis=0).argmax() > week
