description: "What buys more: a better explainer, a better model, a right graph, or one experiment?"
random_worlds: 240
hidden_demand: 0.5
quick: 4
seed: 2036
test_noise: 0.02
methods:
  # The first method is the starting point.
  - {models: [xgboost], features: [predictive], readings: [shap_slope, ale, marginal_effect]}
  - {models: [xgboost], features: [causal], readings: [shap_slope]}
  - {models: [media_mix], features: [predictive], readings: [shap_slope]}
  - {models: [xgboost], features: [predictive], readings: [shap_calibrated], tests: [planned, each_channel]}
  - models: [recommended]
    features: [causal]
    readings: [marginal_effect, cautious]
    tests: [none, planned, random, largest, each_channel]
record: [effects, regret]
estimands: [marginal_roi]
