import json

import pytest
import xgboost

from adworlds.articles.cases import Context
from adworlds.articles.rieke.tables import DAYS, rieke
from adworlds.study.workers import Workers

# These run in .ci/lowest.
same_trees = pytest.mark.skipif(
    tuple(map(int, xgboost.__version__.split(".")[:2])) > (3, 2), reason="xgboost 3.3 moved its bins' edges"
)


@pytest.fixture(scope="module")
def tables():
    return rieke(Context(True, 0, Workers(1), {}, []))


@pytest.mark.parametrize(
    ("row", "ate", "rmse"),
    [
        (0, "1.17", "8219.53"),
        (1, "1.18", "7032.48"),
        (2, "0.76", "4896.56"),
        pytest.param(3, "1.19", "6143.54", marks=same_trees),
        pytest.param(4, "0.62", "2282.53", marks=same_trees),
    ],
)
def test_his_table_to_every_printed_digit(tables, row, ate, rmse):
    found = tables["table"].iloc[row]
    assert (f"{found['ate']:.2f}", f"{found['rmse']:.2f}") == (ate, rmse)


def test_other_bins_move_his_table_little(tables):
    table = tables["table"]
    assert table["ate"].tolist() == pytest.approx(table["published_ate"].tolist(), abs=0.04)
    assert table["rmse"].tolist() == pytest.approx(table["published_rmse"].tolist(), rel=0.03)


@same_trees
def test_his_four_days_and_the_slope_agree_with_shapr(tables, keys):
    key = json.loads((keys / "shapr_ctree_key.json").read_text())
    days = tables["shap"].set_index("day").loc[list(DAYS), "shap_X"]
    assert days.tolist() == pytest.approx(key["xgb_phiX_mean_20_seeds"], abs=150)
    assert tables["challenge"]["return"][0] == pytest.approx(key["all_rows"]["slope_phiX_on_X"], abs=0.01)
