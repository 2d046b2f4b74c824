description: Whether the audit flags the SHAP plots whose budget loses money, and passes those whose budget gains.
case: audit
seed: 2037
