"""The audit of a predictive model's SHAP plot: the user's own model, or else default XGBoost."""
