"""The words that readers see in place of code names."""

from typing import Any

import pandas as pd

from adworlds.files.settings import Settings

FEATURES = {"spend_only": "spend only", "causal": "causal features", "predictive": "predictive features"}
MODELS = {
    "linear": "Linear",
    "glm": "GLM",
    "xgboost": "XGBoost",
    "xgboost_tuned": "Tuned XGBoost",
    "random_forest": "Random forest",
    "media_mix": "Media mix",
    "dml": "Double ML",
    "graph": "Graph model",
    "recommended": "Recommended",
    "truth": "True response",
}
_IN_A_SENTENCE = {
    "truth": "the true response",
    "linear": "a linear model",
    "glm": "a GLM",
    "xgboost": "default XGBoost",
    "xgboost_tuned": "tuned XGBoost",
    "media_mix": "a media-mix model",
}
READINGS = {
    "marginal_effect": "Marginal effect",
    "pdp": "PDP",
    "ale": "ALE",
    "shap_slope": "SHAP slope",
    "shap_calibrated": "Rescaled SHAP slope",
    "shap_zero_spend": "SHAP from zero",
    "shap_threshold": "SHAP threshold",
    "shap_importance": "SHAP importance",
    "shap_mean": "Mean SHAP",
    "lime_slope": "LIME slope",
    "lime_binned": "Binned LIME",
    "cautious": "Cautious",
    "keep_budget": "Keep today's budget",
    "equal_split": "Split equally",
}
TESTS = {
    "none": "no test",
    "planned": "one planned test",
    "random": "one random test",
    "largest": "largest channel paused",
    "each_channel": "a test a channel",
}
KINDS = {
    "tree_path": "Tree path",
    "interventional": "Interventional",
    "conditional": "Conditional",
    "causal": "Causal",
    "asymmetric": "Asymmetric",
    "asymmetric_causal": "Asymmetric causal",
    "zero_spend": "From zero spend",
}
ESTIMANDS = {"ate": "ATE", "marginal_roi": "marginal ROI", "roi": "ROI"}
PROBLEMS = {"fixed": "total spend fixed", "free": "total spend free"}


def words(name: str) -> str:
    spaced = name.replace("_", " ").strip()
    return spaced[:1].upper() + spaced[1:]


def node(settings: Settings, name: str) -> str:
    return settings.labels.get(name) or words(name)


def model(name: str) -> str:
    return MODELS.get(name) or words(name)


def in_a_sentence(name: str) -> str:
    """A model's name, such as "a linear model"."""
    return _IN_A_SENTENCE.get(name) or model(name)


def reading(name: str) -> str:
    return READINGS.get(name) or words(name)


def method(row: Any) -> str:
    """Such as "XGBoost, causal features"."""
    return f"{model(row['model'])}, {FEATURES[row['features']]}"


def listing(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def number(value: float) -> str:
    """Three digits or more, with thousands separators and a true minus sign."""
    if pd.isna(value):
        return "–"
    size = abs(value)
    form = ",.0f" if size >= 100 else ".2f" if size >= 0.1 else ".2g"
    return format(value, form).replace("-", "−") if size > 1e-9 else "0"


def money(settings: Settings, value: float, digits: str = "") -> str:
    """In whole units, unless the `digits` of its size are given."""
    space = " " if settings.currency[-1:].isalpha() else ""
    return f"{'−' if value < 0 else ''}{settings.currency}{space}{digits or format(abs(value), ',.0f')}"
