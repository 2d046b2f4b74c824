description: One model on a few random worlds.
random_worlds: 4
seed: 9000
methods:
  - {models: [linear], features: [causal]}
record: [regret]
