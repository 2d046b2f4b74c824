from pathlib import Path

import pandas as pd
import pytest

from adworlds.articles.cases import Context
from adworlds.articles.claims.tables import Claim, claims, judged
from adworlds.report.tables import read_table
from adworlds.study.file import load_study
from adworlds.study.workers import Workers

TABLES = Path(__file__).parents[2] / "results" / "tables"
STUDIES = {"s": {"t": pd.DataFrame({"name": ["a", "b"], "x": [1.0, 4.0], "x_mcse": [0.3, 0.0]})}}


def judge(*tests):
    each = {"when": "w", "test": "t", "table": "s.t", "figure": "x"}
    return judged(Claim(source="s", claim="c", each=each, tests=list(tests)), STUDIES)


@pytest.mark.parametrize(("high", "verdict"), [(5, "holds"), (2, "holds only when"), (0.5, "fails")])
def test_the_verdict_follows_the_rule(high, verdict):
    table = judge(*({"when": name, "where": {"name": name}, "high": high} for name in "ab"))
    assert set(table["verdict"]) == {verdict}
    assert table["only_when"][0] == ("a" if high == 2 else None)
    assert table["clear"].tolist() == [high != 0.5, True]


def test_a_ratio_has_its_standard_error():
    row = judge({"where": {"name": "a"}, "over": {"name": "b"}, "low": 0}).iloc[0]
    assert [row["figure"], row["figure_mcse"]] == pytest.approx([0.25, 0.075])


def test_a_missing_row_is_neither_a_pass_nor_a_failure():
    assert set(judge(*({"where": {"name": name}, "low": 0} for name in "ac"))["verdict"]) == {"not tested"}


def test_the_published_verdicts_follow_from_the_published_tables():
    needed = {
        study: {
            path.stem.removeprefix(f"{study}_"): read_table(path) for path in TABLES.glob(f"{study}*.csv")
        }
        for study in load_study("claims").settings.needs
    }
    found, published = (
        claims(Context(False, 0, Workers(1), needed, []))["claims"],
        read_table(TABLES / "claims.csv"),
    )
    assert found["figure"].tolist() == pytest.approx(published["figure"].tolist())
    assert found["verdict"].tolist() == published["verdict"].tolist()
