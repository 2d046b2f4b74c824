"""Each library's way to tree SHAP values, in shap's layout. With no background, they follow the trees' cover."""

import numpy as np


def regressor(saved):
    import xgboost

    model = xgboost.XGBRegressor(n_jobs=1)
    model.load_model(saved)
    return model


def with_adworlds(model, rows, background, pairs):
    from adworlds import trees

    return (trees.interaction_values if pairs else trees.shapley_values)(
        trees.parse(model), rows, background
    )[0]


def with_explain(model, rows, background, pairs):
    import adworlds

    kind = "tree_path" if background is None else "interventional"
    return adworlds.explain(model, rows, kind, background, pairs).values


def with_lightgbm(model, rows, background, pairs):
    return model.predict(rows, pred_contrib=True, num_threads=1)[:, :-1]


def with_catboost(model, rows, background, pairs):
    import catboost

    def pool(table):
        # With a background, CatBoost asks for outcomes, which it does not use.
        return None if table is None else catboost.Pool(table, table[:, 0], thread_count=1)

    data, reference = pool(rows), pool(background)
    return model.get_feature_importance(data, "ShapValues", thread_count=1, reference_data=reference)[:, :-1]


def with_xgboost(model, rows, background, pairs):
    import xgboost

    matrix = xgboost.DMatrix(rows, nthread=1)
    values = model.get_booster().predict(matrix, pred_contribs=not pairs, pred_interactions=pairs)
    return values[:, :-1, :-1] if pairs else values[:, :-1]


def with_shap(model, rows, background, pairs):
    import shap

    whole = None if background is None else shap.maskers.Independent(background, max_samples=len(background))
    explainer = shap.TreeExplainer(model, whole)
    return (
        explainer.shap_interaction_values(rows)
        if pairs
        else explainer.shap_values(rows, check_additivity=False)
    )


def with_shapiq(model, rows, background, pairs):
    import shapiq

    # Left to itself, shapiq hands large interventional jobs to woodelf, which is timed on its own.
    explainer = shapiq.TreeExplainer(
        model,
        mode="pathdependent" if background is None else "interventional",
        reference_dataset=background,
        index="SII" if pairs else "SV",
        max_order=1 + pairs,
        backend="shapiq",
    )
    columns = explainer.explain_X(rows).values
    values = {players[0]: column for players, column in columns.items() if len(players) == 1}
    halves = {players: column / 2 for players, column in columns.items() if len(players) == 2}
    return _assembled(rows, values, halves if pairs else None)


def with_woodelf(model, rows, background, pairs):
    import pandas as pd
    import woodelf

    explainer = woodelf.WoodelfExplainer(model, None if background is None else pd.DataFrame(background))
    return (explainer.shap_interaction_values if pairs else explainer.shap_values)(
        pd.DataFrame(rows), verbose=False
    )


def with_woodelf_simple(model, rows, background, pairs):
    """Woodelf's other algorithm, which is the quicker one on short paths."""
    import pandas as pd
    from woodelf import simple_woodelf
    from woodelf.core.cube_metric import ShapleyInteractionValues, ShapleyValues

    table = pd.DataFrame(rows)

    def columns(metric):
        if background is None:
            return simple_woodelf.calculate_path_dependent_metric(model, table, metric, verbose=False)
        return simple_woodelf.calculate_background_metric(
            model, table, pd.DataFrame(background), metric, verbose=False
        )

    return _assembled(rows, columns(ShapleyValues()), columns(ShapleyInteractionValues()) if pairs else None)


def _assembled(rows, values, halves):
    """From a column for each feature and, if wanted, for each pair."""
    n_rows, n = rows.shape
    single = np.array([values.get(i, np.zeros(n_rows)) for i in range(n)])
    if halves is None:
        return single.T
    paired = np.zeros((n, n, n_rows), single.dtype)
    for (i, j), column in halves.items():
        paired[i, j] = paired[j, i] = column
    paired[range(n), range(n)] = single - paired.sum(axis=1)
    return paired.T
