#import "../helpers/all.typ": *

== Do the intervals hold the truth?

#let coverages(found) = found.map(row => cell-in(row, "coverage"))
#let sound = rows("coverage.errors", assumptions_hold: "True")
#let unsound = rows("coverage.errors", assumptions_hold: "False")
#let single = sound.map(row => rows("coverage.effects", world: row.world, model: row.model, estimand: row.estimand)).flatten()
#let under(found) = found.filter(row => at-most(0.9, cell-in(row, "coverage")) == false)
#let over(found) = found.filter(row => at-most(cell-in(row, "coverage"), 0.98) == false)
#let worlds(found) = listing(found.map(row => row.world).dedup().map(name => raw(name)))
#let random(model, features) = cell("budgets.errors", "coverage", model: model, features: features, reading: "marginal_effect")
#let resampled(world) = cell("costly_models.errors", "coverage", world: world, estimand: "ate", features: "causal", model: "xgboost_tuned")

Caution is only as good as its standard errors. On #rows("coverage.errors").map(row => row.world).dedup().len() of the hand-made worlds we measured the coverage of 95% intervals for
all three effects, with causal features. The models were the linear and media-mix ones, a GLM, and one that fits each
node of the graph in turn.
#finding(..coverages(sound).map(each => at-most(0.9, each)), at-most(0.99, most(coverages(sound))))[
  Where a model's assumptions hold, coverage averaged over a world's channels is at least 90%. In some worlds it passes 99%,
  since the media-mix intervals allow for a roughness that those worlds lack.
]
#finding(under(single) != ())[Single channels can cover less.]
Of #single.len() combinations of channel, model and effect, #over(single).len() cover more than 98%, and #under(single).len() cover less than 90%. The
latter are in the worlds #worlds(under(single)), and the lowest is #share(least(coverages(single))).
#finding(..rows("coverage.errors", world: "hidden_demand", estimand: "ate").map(row => below(cell-in(row, "coverage"), 0.05)))[
  Where assumptions fail, #under(unsound).len() of #unsound.len() averages over channels cover less than 90% and #over(unsound).len()
  more than 98%; under a hidden demand, no model's interval for the ATE covers even 5%.
]

#finding(
  between(random("media_mix", "causal"), 0.9, 0.95),
  below(random("media_mix", "predictive"), 0.9), below(random("linear", "causal"), 0.9),
)[
  In the identified random worlds, the media-mix interval for marginal ROI covers
  #share(random("media_mix", "causal"), digits: 1), a little under its level. With every column it covers only
  #share(random("media_mix", "predictive")), and the linear model's covers #share(random("linear", "causal")).
]
#let small-step = resampled("seasonal_budget")
#finding(below(resampled("edtech"), 0.9), below(resampled("fair_weather"), 0.9), at-most(0.9, small-step))[
  A bootstrap does not make tuned XGBoost's interval for the ATE reliable: it covers #share(resampled("edtech")) in
  Rieke's world, and #share(resampled("fair_weather")) with randomised spend, though
  #share(small-step) in a world with a small step and an observed confounder.
]
Those figures rest on few data sets, and on far fewer refits than the thousands that Rieke advises.
