"""Anurag Pandey's article on SHAP values of advertising data."""
