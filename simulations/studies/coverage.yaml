description: How often 95% intervals hold the truth, where a model's assumptions hold and where they do not.
worlds: [branded_search, budget_feedback, carryover, conversions, coupon_collider, drifting, edtech, fair_weather,
         funnel, hidden_demand, lockstep, m_bias, multiplicative, retail_demand, s_curve, seasonal_budget,
         steady_giant, synergy, two_biases]
methods:
  - {models: [linear, glm, media_mix], features: [causal]}
  - {models: [graph], features: [causal], replicates: 100}
replicates: 200
quick: 3
seed: 2028
# With causal features, the effect is identified and the world's equations have the model's form.
assumptions_hold:
  linear: [coupon_collider, edtech, m_bias, seasonal_budget, two_biases]
  glm: [conversions]
  media_mix: [branded_search, carryover, lockstep, s_curve, steady_giant]
  graph: [branded_search, carryover, coupon_collider, edtech, funnel, lockstep, m_bias, s_curve, seasonal_budget,
          steady_giant, two_biases]
figures: [coverage]
