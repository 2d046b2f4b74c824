description: Whether another kind of Shapley value, or LIME, gives a better budget, in the first of the random worlds.
random_worlds: 48
quick: 3
seed: 2034
methods:
  - models: [xgboost]
    features: [causal, predictive]
    readings: [marginal_effect, shap_slope, lime_slope, lime_binned]
    kinds: [tree_path, interventional, conditional, causal, asymmetric]
record: [regret]
