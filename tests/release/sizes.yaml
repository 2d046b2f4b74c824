description: Two models on two lengths of history.
worlds: [shop.yaml]
methods:
  - {models: [linear, media_mix], features: [causal], readings: [marginal_effect, shap_slope]}
record: [effects, regret]
estimands: [marginal_roi]
sweep: {periods: [52, 104]}
replicates: 3
seed: 1
