description: Whether the recommended workflow's intervals, budgets and promises hold on data with the faults of real tables.
random_worlds: 700
rough: true
quick: 14
seed: 2035
methods:
  - {models: [recommended], features: [causal, told_baseline], readings: [marginal_effect, cautious]}
record: [effects, regret]
estimands: [marginal_roi, roi]
figures: [families]
