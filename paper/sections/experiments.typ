#import "../helpers/all.typ": *

== What buys more? <experiments>

#let (HIDDEN, PLAIN) = ("hidden demand", "no hidden demand")
#let lost(worlds, column: "regret_pct", features: "predictive", model: "xgboost", reading: "shap_slope", tests: "none") = cell(
  "experiments.regret", column, worlds: worlds, problem: "free", features: features, model: model, reading: reading, tests: tests,
)
#let gained(worlds, ..method) = scaled(lost(worlds, column: "against_first", ..method), -1)
#let ours = (features: "causal", model: "recommended", reading: "cautious")
#let rescaled(tests) = (reading: "shap_calibrated", tests: tests)
#let worth(column, tests: "planned", worlds: ALL) = cell("experiments.value", column, worlds: worlds, tests: tests, ..ours)
#let covered = cell("experiments.intervals", "coverage", worlds: HIDDEN, model: "recommended", tests: "each_channel", tested: "True")
#let halved = lost(HIDDEN, column: "over_keeping", tests: "each_channel", ..ours)
#let result(met) = if met == none [not tested] else if met [*met*] else [*missed*]

An analyst who reads the SHAP slope of default XGBoost on every column can change the explainer, the model or the features,
or can run a lift test. We price each change on the same data, with the total free, in #whole(lost(HIDDEN, column: "replicates"))
random worlds with a hidden demand and #whole(lost(PLAIN, column: "replicates")) without (@experiments_experiments). A test
moves one channel's spend for some weeks, and measures the lift with independent weekly noise. The workflow takes it into
its likelihood; SHAP's dependence plot is rescaled to match it. A planner chooses the channel, size and length by the
expected value of the information less the profit that the test costs, as mixdyn @mixdyn and mmm-framework @mmm_framework
also price tests by their worth to the budget. We claim no priority.

Without hidden demand, the start loses #pct(lost(PLAIN)) of spend. Of that, ALE in place of SHAP wins back
#est(gained(PLAIN, reading: "ale")) points, causal features #est(gained(PLAIN, features: "causal")), the media-mix model
#est(gained(PLAIN, model: "media_mix")), and one planned test #est(gained(PLAIN, ..rescaled("planned"))).
#finding(below(lost(PLAIN, ..ours), lost(PLAIN, ..rescaled("planned"))))[
  There, the right model and graph together buy more than one experiment does:
] the workflow loses #pct(lost(PLAIN, ..ours)) with no test, and the rescaled plot #pct(lost(PLAIN, ..rescaled("planned"))) with one.

With hidden demand the workflow keeps the budget, and loses #pct(lost(HIDDEN, ..ours)).
#finding(below(lost(HIDDEN, tests: "each_channel", ..ours), lost(HIDDEN, tests: "planned", ..ours)), below(lost(HIDDEN, column: "against_keeping", tests: "planned", ..ours), 0))[
  One test frees one channel, and a test of each buys much more:
] it then loses #pct(lost(HIDDEN, tests: "planned", ..ours)) and #pct(lost(HIDDEN, tests: "each_channel", ..ours)).
#finding(below(lost(HIDDEN), lost(PLAIN)))[
  The start does better with hidden demand than without,
] at #pct(lost(HIDDEN)), presumably because the confounding raises returns that XGBoost, blind to carry-over, reads too low.
An analyst cannot count on that: it does worse than keeping the budget by over 1% of spend in
#share(lost(HIDDEN, column: "harmful")) of these worlds, and the workflow with a test of each channel in
#share(lost(HIDDEN, column: "harmful", tests: "each_channel", ..ours)).

#finding(..("random", "largest").map(tests => below(worth("net_against_planned", tests: tests), 0)))[
  Net of its cost, the planner's test beats a random one and a pause of the largest channel,
] by #est(scaled(worth("net_against_planned", tests: "random"), -1)) and
#est(scaled(worth("net_against_planned", tests: "largest"), -1)) percent of a year's spend. The better advice accounts for
#est(scaled(worth("value_against_planned", tests: "random"), -1)) and
#est(scaled(worth("value_against_planned", tests: "largest"), -1)) of that. The rest is the test's own cost, which is below zero
when it moves spend the right way.

#figure(
  ruled(
    (1fr, auto), ([Target], [Result]),
    [With hidden demand and a test of each channel, regret is at most half that of keeping],
    [#fine(halved), #result(at-most(halved, 0.5))],
    [There, 95% intervals of marginal ROI cover at least 90%], [#share(covered), #result(at-most(0.9, covered))],
    [The planned test's predicted value is within a quarter of the realised one, over all worlds],
    [#fine(worth("predicted_over_realised")), #result(between(worth("predicted_over_realised"), 0.75, 1.25))],
  ),
  caption: [The targets for lift tests, set before the full run and judged on point estimates.],
)

#drawn("experiments", "experiments", width: 90%)[
  What each change gains over default XGBoost on every column, read by SHAP's slope. The cost of tests is not counted.
  Whiskers are 95% Monte Carlo intervals of paired differences.
]
