"""One replicate of Rieke's analysis: 3 regressions, 2 XGBoost fits, their ATEs, and two kinds of SHAP values."""

from benchmarks.processes import timed
from benchmarks.rows import Row, check_agreement

STEP = 10_000
FEATURES = {
    "spend_only": ["spend"],
    "causal": ["spend", "summer"],
    "predictive": ["spend", "summer", "traffic"],
}
BOOSTED = ("causal", "predictive")
# Rows, and rows of background. The studies use them all; shap's default is 100.
SIZES = ((180, 180), (1826, 1826), (1826, 100))


def ours(columns, background):
    from dataclasses import replace

    import pandas as pd

    import adworlds
    from adworlds.data.dataset import Dataset
    from adworlds.graph.features import feature_set
    from adworlds.response.estimands import Contrast, effects
    from adworlds.shapley import attribute
    from adworlds.study.methods import model_named

    table, world = pd.DataFrame(columns), adworlds.load_world("edtech")

    def work():
        data = Dataset.of(table, world.graph_file)
        datasets = {name: replace(data, features=feature_set(world.graph, name)) for name in FEATURES}
        lines = [model_named("linear")(each) for each in datasets.values()]
        forests = [model_named("xgboost")(datasets[name]) for name in BOOSTED]
        answer = {
            "ate": [effects(fit, [Contrast("spend", "ate", STEP)]).estimate[0] for fit in lines + forests]
        }
        for name, fit in zip(BOOSTED, forests, strict=True):
            some = None if background == len(table) else fit.inputs.matrix[:background]
            answer[name] = [attribute(fit, kind="tree_path").values, attribute(fit, background=some).values]
        return answer

    return work


def libraries(columns, background):
    import pandas as pd
    import shap
    import statsmodels.formula.api as smf
    import xgboost

    table = pd.DataFrame(columns)

    def work():
        lines = [
            smf.ols(f"sales ~ {' + '.join(names)}", table).fit(cov_type="HC3") for names in FEATURES.values()
        ]
        answer = {"ate": [line.params["spend"] for line in lines]}
        for name in BOOSTED:
            X = table[FEATURES[name]].to_numpy()
            booster = xgboost.train({"nthread": 1}, xgboost.DMatrix(X, table["sales"], nthread=1), 100)
            stepped = X.copy()
            stepped[:, 0] += STEP
            answer["ate"].append(
                (booster.inplace_predict(stepped) - booster.inplace_predict(X)).mean() / STEP
            )
            masker = shap.maskers.Independent(X[:background], max_samples=background)
            answer[name] = [
                booster.predict(xgboost.DMatrix(X, nthread=1), pred_contribs=True)[:, :-1],
                shap.TreeExplainer(booster, masker).shap_values(X, check_additivity=False),
            ]
        return answer

    return work


def run():
    import adworlds

    table = adworlds.load_world("edtech").simulate(seed=9000).drop(columns="date").astype(float)
    cases = [
        {"columns": {name: table[name].to_numpy()[:rows] for name in table}, "background": background}
        for rows, background in SIZES
    ]
    for (rows, background), own, peer in zip(SIZES, timed(ours, cases), timed(libraries, cases), strict=True):
        check_agreement("the libraries", own.answer, peer.answer, ate=1e-5, causal=1e-4, predictive=1e-4)
        case = f"{rows:,} rows, " + ("all" if background == rows else str(background)) + " as background"
        yield Row(case, own.seconds, "statsmodels, xgboost, shap", peer.seconds, faster=25)
