"""The book chapter that screens for pairs by SHAP interaction values."""
