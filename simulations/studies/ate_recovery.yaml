description: How close each model and feature set comes to the true effect of spend, in the tidy bundled worlds.
worlds: [branded_search, budget_feedback, carryover, conversions, coupon_collider, drifting, edtech, fair_weather,
         funnel, hidden_demand, lockstep, m_bias, multiplicative, retail_demand, s_curve, seasonal_budget,
         steady_giant, synergy, two_biases]
methods:
  - {models: [linear, glm], replicates: 100}
  - {models: [xgboost], replicates: 30}
  - {models: [xgboost_tuned], features: [causal], replicates: 20}
  - {models: [media_mix, graph], replicates: 50}
quick: 2
seed: 2027
figures: [heat_map]
