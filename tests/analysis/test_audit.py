"""The audit of a user's own model, on tables whose true returns are known."""

import pickle

import numpy as np
import pandas as pd
import pytest
import xgboost as xgb
import yaml
from scipy.signal import lfilter
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from typer.testing import CliRunner

import adworlds
from adworlds.cli import app

WEEKS, RETURNS = 260, {"tv": 3.0, "radio": 1.0}
SOUND = ["tv", "radio", "demand"]
GRAPH = {
    "outcome": "sales",
    "channels": ["tv", "radio"],
    "date": "week",
    "margin": 0.5,
    "parents": {
        "radio": ["demand"],
        "visits": ["tv"],
        "sales": ["tv", "radio", "visits", "demand"],
        "reviews": ["sales", "tv"],
    },
}


def shop(decay=0.0):
    """TV works mostly through visits, and radio follows demand."""
    rng = np.random.default_rng(9000)
    demand, tv = rng.normal(size=WEEKS), rng.uniform(500, 1500, WEEKS)
    radio = 1000 + 150 * demand + rng.uniform(-400, 400, WEEKS)
    carried = lfilter([1 - decay], [1, -decay], tv - 1000) + 1000
    visits = 5000 + 1.25 * carried + rng.normal(0, 80, WEEKS)
    sales = 0.5 * carried + 2 * visits + radio + 600 * demand + rng.normal(0, 100, WEEKS)
    reviews = 0.1 * sales + 0.1 * tv + rng.normal(0, 10, WEEKS)
    weeks = pd.date_range("2021-01-04", periods=WEEKS, freq="7D")
    columns = {"tv": tv, "radio": radio, "demand": demand, "visits": visits, "reviews": reviews}
    return pd.DataFrame({"week": weeks, **columns, "sales": sales})


@pytest.fixture
def analyze(tmp_path):
    def run(table, model, keys=None, **options):
        (graph := tmp_path / "graph.yaml").write_text(yaml.safe_dump(GRAPH | (keys or {})))
        return adworlds.analyze(table, graph, model=model, **options)

    return run


def line(table, features):
    return LinearRegression().fit(table[features], table["sales"])


def trees(table, features, target=None, **settings):
    model = xgb.XGBRegressor(n_estimators=150, max_depth=2, learning_rate=0.15, n_jobs=1, **settings)
    return model.fit(table[features], table["sales"] if target is None else target)


def verdicts(found):
    return found.audit.set_index("channel")


@pytest.mark.parametrize(
    "fit",
    [
        line,
        trees,
        lambda table, features: trees(table, features, np.log(table["sales"])),
        lambda table, features: trees(table, features, objective="reg:gamma"),
    ],
    ids=["line", "trees", "log sales", "log link"],
)
def test_a_sound_model_passes(analyze, fit):
    found = analyze(shop(), fit(shop(), SOUND))
    assert list(found.audit) == ["channel", "shap_slope", "estimate", "low", "high", "trusted", "reason"]
    assert verdicts(found)["shap_slope"].to_dict() == pytest.approx(RETURNS, rel=0.25)
    assert found.audit["trusted"].all()
    assert "passes the audit for every channel" in found.answers[-1]
    assert "is flagged" not in found.answers[-1]


@pytest.mark.parametrize(
    ("features", "channel", "words"),
    [
        ([*SOUND, "visits"], "tv", "works through visits, a mediator"),
        ([*SOUND, "reviews"], "radio", "reviews, a collider"),
        (["tv", "radio"], "radio", "leaves out demand, a confounder"),
        (["tv", "demand"], "radio", "no feature for radio"),
        ([*SOUND, "sales"], "tv", "holds sales itself"),
    ],
)
def test_a_fault_is_named(analyze, features, channel, words):
    row = verdicts(analyze(shop(), line(shop(), features))).loc[channel]
    assert not row["trusted"]
    assert words in row["reason"]


def test_a_mediator_spoils_only_its_own_channel_and_its_budget_loses(analyze):
    found = analyze(shop(), line(shop(), [*SOUND, "visits"]))
    assert verdicts(found)["trusted"].to_dict() == {"tv": False, "radio": True}
    assert found.gains.set_index("plan").loc["shap_slope", "high"] < 0
    assert "is flagged" in found.answers[-1]


def test_the_evidence_contradicts_a_wrong_slope(analyze):
    def model(rows):
        return 13_000 + 1 * rows["tv"] + 1 * rows["radio"] + 600 * rows["demand"] - 1000

    found = verdicts(analyze(shop(), model, features=SOUND))
    assert found["trusted"].to_dict() == {"tv": False, "radio": True}
    assert "contradicts" in found["reason"]["tv"]


def test_a_hidden_confounder_leaves_nothing_to_vouch_for_the_plot(analyze):
    found = analyze(shop(), line(shop(), ["tv", "radio"]), {"hidden": ["demand"]})
    row = verdicts(found).loc["radio"]
    assert not row["trusted"]
    assert np.isnan(row["estimate"])
    assert "demand" in row["reason"]


def test_a_model_needs_history_where_spend_carries_over(analyze):
    table = shop(decay=0.6)
    assert "no spend history" in verdicts(analyze(table, line(table, SOUND)))["reason"]["tv"]
    table["stock"] = lfilter([1], [1, -0.6], table["tv"] - 1000) + 2500
    lags = {f"tv_{lag}": table["tv"].shift(lag, fill_value=1000) for lag in range(1, 7)}
    table = table.assign(**lags)
    for features, derived in [(["stock"], {"stock": "tv"}), (["stock"], {}), (["tv", *lags], {})]:
        model = line(table, [*features, "radio", "demand"])
        row = verdicts(analyze(table, model, {"derived": derived})).loc["tv"]
        assert row["trusted"]
        assert row["shap_slope"] == pytest.approx(RETURNS["tv"], rel=0.12)


def test_a_bent_adstock_is_traced_however_it_was_started(analyze):
    table = shop(decay=0.6).assign(stock=lambda each: np.log(each["tv"].ewm(alpha=0.4).mean()))
    row = verdicts(analyze(table, line(table, ["stock", "radio", "demand"]))).loc["tv"]
    assert row["shap_slope"] == pytest.approx(RETURNS["tv"], rel=0.12)


def test_a_model_that_carries_spend_over_by_itself_is_read_against_its_adstock(analyze):
    def model(X):
        return (
            10_000 + 3 * (lfilter([0.4], [1, -0.6], X["tv"] - 1000) + 1000) + X["radio"] + 600 * X["demand"]
        )

    found = verdicts(analyze(shop(0.6), model))
    assert found["shap_slope"].to_dict() == pytest.approx(RETURNS, rel=0.05)
    assert found["trusted"].all()


def test_an_adstock_of_saturated_spend_keeps_its_sign(analyze):
    table, is_on = shop(0.6), np.arange(WEEKS) // 5 % 3 == 0
    table["tv"] *= is_on
    table["z"] = lfilter([0.4], [1, -0.6], np.sqrt(table["tv"]))
    table["sales"] = shop()["radio"] + 600 * table["demand"] + 100 * table["z"] + table["reviews"] / 10
    found = analyze(table, line(table, ["z", "radio", "demand"]), {"derived": {"z": "tv"}})
    own = 100 * np.sqrt(table["tv"]).sum() / table["tv"].sum() / 2
    assert own < verdicts(found).loc["tv", "shap_slope"] < 2 * own


def test_a_model_of_log_sales_is_read_at_todays_size(analyze):
    table = shop()
    size = np.geomspace(1, 3, WEEKS)
    table = table.assign(sales=table["sales"] * size, tv=table["tv"] * size, age=np.arange(WEEKS))
    table["log_tv"] = np.log(table["tv"])
    model = LinearRegression().fit(table[["log_tv", "radio", "demand", "age"]], np.log(table["sales"]))
    own = model.coef_[0] * table["sales"].tail(52).mean() / table["tv"].tail(52).mean()
    assert verdicts(analyze(table, model)).loc["tv", "shap_slope"] == pytest.approx(own, rel=0.12)


def test_lags_with_blank_first_rows_neither_hold_a_mediator_still_nor_close_a_back_door(analyze):
    table = shop()
    table = table.assign(visited=table["visits"].shift(), demanded=table["demand"].shift())
    found = verdicts(analyze(table, line(table.dropna(), ["tv", "radio", "visited", "demanded"])))
    assert "mediator" not in found.loc["tv", "reason"]
    assert "leaves out demand" in found.loc["radio", "reason"]


def test_words_and_codes_reach_the_model_as_it_knew_them(analyze):
    table = shop().assign(promo=["yes", "no"] * (WEEKS // 2), store=["01"] * 60 + ["02"] * (WEEKS - 60))
    encoder = make_column_transformer((OneHotEncoder(), ["promo", "store"]), remainder="passthrough")
    model = make_pipeline(encoder, LinearRegression()).fit(table[[*SOUND, "promo", "store"]], table["sales"])
    assert analyze(table, model).audit["trusted"].all()
    table["month"] = table["week"].dt.month.astype("category")
    model = trees(table, [*SOUND, "month"], enable_categorical=True)
    slopes = verdicts(analyze(table.astype({"month": "int64"}), model))["shap_slope"]
    assert slopes["tv"] == pytest.approx(RETURNS["tv"], rel=0.2)


def test_a_feature_that_the_graph_lacks_gets_a_note(analyze):
    table = shop().assign(clicks=lambda each: each["visits"] + each["radio"])
    found = analyze(table, line(table, [*SOUND, "clicks"]))
    assert any("clicks" in note for note in found.notes)
    assert not verdicts(found)["trusted"]["tv"]


def test_a_pipeline_in_a_panel_with_shuffled_rows(analyze):
    north, south = shop().assign(region="North"), shop().assign(region="South", sales=shop()["sales"] + 500)
    table = pd.concat([north, south]).sample(frac=1, random_state=0)
    encoder = make_column_transformer((OneHotEncoder(), ["region"]), remainder="passthrough")
    model = make_pipeline(encoder, LinearRegression()).fit(table[[*SOUND, "region"]], table["sales"])
    found = verdicts(analyze(table, model, {"group": "region"}))
    assert found["shap_slope"].to_dict() == pytest.approx(RETURNS, rel=0.1)
    assert found["trusted"].all()


@pytest.mark.parametrize("ending", ["json", "ubj", "txt"])
def test_a_file_gives_what_its_model_does(analyze, tmp_path, ending):
    table, path = shop().assign(kind=pd.Categorical(["b", "a"] * (WEEKS // 2))), tmp_path / f"model.{ending}"
    table["sales"] += 300 * (table["kind"] == "a")
    features = [*SOUND, "kind"]
    if ending == "txt":
        model = pytest.importorskip("lightgbm").LGBMRegressor(n_estimators=40, n_jobs=1, verbose=-1)
        model.fit(table[features], table["sales"]).booster_.save_model(path)
    else:
        (model := trees(table, features, enable_categorical=True)).save_model(path)
    table.to_csv(csv := tmp_path / "shop.csv", index=False)
    pd.testing.assert_frame_equal(analyze(csv, path).audit, analyze(table, model).audit, rtol=1e-3)


def test_the_command_writes_the_audit_and_keeps_text_as_text(tmp_path):
    name = "=<b>tv"
    table = shop().rename(columns={"tv": name})
    table.to_csv(tmp_path / "shop.csv", index=False)
    model = xgb.XGBRegressor(n_estimators=20, n_jobs=1).fit(table[[name, "radio"]].to_numpy(), table["sales"])
    model.save_model(tmp_path / "model.json")
    words = f"--outcome sales --channels {name},radio --controls demand --features {name},radio".split()
    paths = [tmp_path / "shop.csv", "--model", tmp_path / "model.json", "--out", tmp_path / "out"]
    ran = CliRunner().invoke(app, ["analyze", *map(str, paths), *words], catch_exceptions=False)
    written = pd.read_csv(tmp_path / "out" / "audit.csv")
    assert written["channel"].tolist() == [f"'{name}", "radio"]
    assert not written["trusted"].any()
    page = (tmp_path / "out" / "report.html").read_text()
    assert "SHAP plot be trusted?" in page
    assert "<b>tv" not in page
    assert "cannot be trusted" in ran.output


@pytest.mark.parametrize(
    ("make", "options", "words"),
    [
        (
            lambda t: line(t.assign(price=t["tv"] % 7), [*SOUND, "price"]),
            {},
            "lacks one of its features.*price",
        ),
        (lambda t: xgb.XGBClassifier(n_estimators=2).fit(t[SOUND], t["sales"] > 14_000), {}, "a classifier"),
        (lambda t: trees(t, SOUND, t["visits"]), {}, "must predict that column"),
        (lambda t: line(t, ["demand"]), {}, "none of its features is a channel"),
        (lambda t: LinearRegression(), {}, "not fitted"),
        (lambda t: LinearRegression().fit(t[SOUND].to_numpy(), t["sales"]), {}, "no feature names"),
        (lambda t: line(t, SOUND), {"features": ["tv"]}, "takes 3 features"),
        (lambda t: line(t, SOUND), {"features": SOUND[::-1]}, "keep to the model's order"),
        (lambda t: None, {"features": SOUND}, "give that too"),
        (lambda t: line(t, SOUND), {"keys": {"derived": {"lag": "tx"}}}, "derived.*tx"),
        (lambda t: line(t, ["tv", "noise"]), {"keys": {"derived": {"noise": "tv"}}}, "does not follow from"),
    ],
)
def test_a_model_that_cannot_be_audited_is_refused(analyze, make, options, words):
    table = shop().assign(noise=np.random.default_rng(1).normal(size=WEEKS))
    with pytest.raises(adworlds.InputError, match=words):
        analyze(table, make(table), **options)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (pickle.dumps({"a": 1}), "is a pickle"),
        (b'{"learner": {"attr', "cannot be read as an XGBoost model"),
        (b"tree\nversion=v4\n", "LightGBM"),
        (b"", "not a model"),
        (None, "cannot be read"),
    ],
)
def test_a_bad_file_is_refused_by_name(analyze, tmp_path, content, words):
    path = tmp_path / "mine.bin"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(adworlds.InputError, match=f"mine.bin.*{words}"):
        analyze(shop(), path)
