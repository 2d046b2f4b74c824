#import "../helpers/all.typ": *

== Auditing a team's own plot <audit>

#let rate(column, worlds: "identified", problem: "fixed", verdict: "budget") = cell(
  "audit.rates", column, worlds: worlds, problem: problem, verdict: verdict,
)
#let judged(x) = {
  let met = at-most(0.8, x)
  [#share(x), #if met == none [not tested] else if met [*met*] else [*missed*]]
}

A team that already has a model can ask whether its SHAP plot may be followed. The audit sets each channel's slope beside the
workflow's interval, and reads the graph for a mediator or collider among the features, or a confounder that they lack. It also
prices the budget that the slopes lead to, and flags it or passes it. We score it on #whole(rate("models", worlds: "all")) XGBoost
models in #whole(rate("replicates", worlds: "all")) random worlds, with features, spend history and tuning drawn at random;
#whole(rate("failed", worlds: "all")) failed. It should flag 80% of the budgets that lose over 2% of spend against keeping, and
pass 80% of those that gain as much (@audit-rates). Where demand is hidden it can price no budget, and passes none.

#figure(
  ruled(
    (1fr, auto, auto), ([Worlds and total], [Losing budgets flagged], [Gaining budgets passed]),
    ..for (worlds, label) in (identified: "Identified", all: "All") {
      for problem in ("fixed", "free") {
        ([#label, #problem], ..("flagged", "passed").map(column => judged(rate(column, worlds: worlds, problem: problem))))
      }
    },
  ),
  caption: [The audit's two rates, judged on point estimates. Its threshold was set on other worlds.],
) <audit-rates>

The verdicts on channels ask another question, since wrong slopes can still rank channels rightly. To demand that every channel be
trusted flags #share(rate("flagged", verdict: "channels")) of the losing models, and passes
#share(rate("passed", verdict: "channels")) of the gaining ones, in identified worlds with the total fixed.
