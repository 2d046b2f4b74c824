#import "../helpers/all.typ": *

== A cautious workflow <workflow>

#finding(..for model in FITTED { PROBLEMS.map(problem => below(0, near-best(model, problem, NOISY))) })[
  When noise is high and today's budget is near its best, following any model's slope is worse than doing nothing
] (@budgets_workflow). So we built a workflow that moves a budget only as far as its uncertainty warrants. It keeps
the budget of a channel whose effect the graph does not identify. Otherwise it fits the media-mix model on causal features, and
subtracts from each budget's gain a penalty in proportion to its variance. The penalty is heavier where empirical Bayes finds
that the marginal returns lie close to break-even or, with a fixed total, to each other. It is the very code that advises on a user's table. Its constants were
chosen on development worlds of another seed, but from the same generator. *Its prior resembles that generator:* both
centre marginal returns on break-even, which favours the workflow.

#let result(met) = if met == none [not tested] else if met [*met*] else [*missed*]
#let both(show-one) = PROBLEMS.map(show-one)
#let every-cell = PROBLEMS.map(cells).flatten()
#let misses = every-cell.filter(row => cell-met(row) == false)
#let missed-cell(row) = {
  ("the cell with noise of " + row.noise + " where keeping loses " + row.distance).replace("-", " to ")
  ", by " + fine(cell-in(row, "against_keeping")) + " points"
}
#figure(
  ruled(
    (1fr, auto, auto), ([Target], [Total fixed], [Total free]),
    [1\. Regret at most half that of default XGBoost's best SHAP reading],
    ..both(problem => [#fine(ratio("xgboost", problem)), #result(targets(problem).ratio)]),
    [#h(1em) The same ratio against tuned XGBoost (not a target)], ..both(problem => fine(ratio("xgboost_tuned", problem))),
    [#h(1em) The same ratio against the media-mix model (not a target)], ..both(problem => fine(ratio("media_mix", problem))),
    [2\. Mean regret no higher than keeping the budget, in each cell],
    ..both(problem => [
      #cells(problem).filter(row => cell-met(row) == true).len() of #cells(problem).len() cells, #result(targets(problem).cells)
    ]),
    [3\. Loses over 1% of spend against keeping it in at most 10% of worlds],
    ..both(problem => [#share(harm(problem), digits: 1), #result(targets(problem).harm)]),
  ),
  caption: [The workflow's targets, set before the full run. Identified worlds; judged on point estimates.],
) <targets>

#let unguarded(..more) = direct("recommended", ..more)
#finding(..PROBLEMS.map(problem => every((targets(problem).ratio, targets(problem).harm))), targets("free").cells, targets("fixed").cells == false)[
  The workflow met its first and third targets, and missed the second under a fixed total
] (@targets). It missed in #listing(misses.map(missed-cell)). Its gain over keeping the budget is clear of Monte Carlo
error in #every-cell.filter(row => below(cell-in(row, "against_keeping"), 0) == true).len() of the #every-cell.len() cases.

#finding(..PROBLEMS.map(problem => at-most(0.5, ratio("xgboost_tuned", problem))), below(slope("xgboost", problem: "fixed", of: "against_keeping", worlds: IDENTIFIED), 0) == false)[
  The first target is a low bar. Under a fixed total, default XGBoost's best SHAP reading is no clear gain on changing
  nothing, and against tuned XGBoost the workflow does not halve the regret in either problem.
]
#finding(..PROBLEMS.map(problem => below(harm(problem), 0.1)))[
  The third is met in both problems by more than Monte Carlo error.
]

#finding(below(harm("free"), unguarded(of: "harmful", worlds: IDENTIFIED)))[
  What caution mainly buys is fewer bad outcomes: the same fit, taken at its word, loses over 1% of spend against
  keeping the budget in #share(unguarded(of: "harmful", worlds: IDENTIFIED)) of identified worlds, and the workflow in
  #share(harm("free")).
]
#finding(below(workflow(worlds: IDENTIFIED, of: "against_marginal_effect"), 0), below(0, workflow(of: "against_marginal_effect")))[
  Caution has a cost. The workflow lowers mean regret in the identified worlds, but declines to act in the others, so over
  all worlds it loses #est(workflow(of: "against_marginal_effect")) points more than the unguarded fit.
]

#drawn("budgets", "workflow", width: 90%)[
  Regret in the six cells of noise and distance from the best budget. Identified worlds and causal features; whiskers
  are 95% Monte Carlo intervals.
]
