"""How well the audit tells a SHAP plot that would lose money from one that would gain."""
