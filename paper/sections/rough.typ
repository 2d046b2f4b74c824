#import "../helpers/all.typ": *

== The workflow on rough data <rough>

#let ours = (features: "causal", family: "all")
#let lost(column, problem) = cell("rough.regret", column, reading: "cautious", problem: problem, ..ours)
#let said(column, problem) = cell("rough.promises", column, problem: problem, ..ours)
#let covered = rows("rough.intervals", features: "causal").filter(row => row.family != "all").map(row => cell-in(row, "coverage"))

Real tables have holiday peaks, growth, shocks, spend that follows sales, odd weeks, late peaks of carry-over and regions that
drift apart. A second generator draws #whole(lost("replicates", "fixed")) firms from those seven families. The analyst's graph
names only spend, price and promotions, and advice starts from the last year's spend. The media-mix model meets these with a
baseline that may wander and step, and with events that it finds from the dates. It was tuned on other seeds of this generator.

#finding(..PROBLEMS.map(problem => at-most(lost("over_keeping", problem), 0.5)))[
  The workflow loses under half of what keeping the budget does
] (@rough_families): #pct(lost("regret_pct", "fixed")) of spend with the total fixed, which is
#fine(lost("over_keeping", "fixed")) times as much, and #pct(lost("regret_pct", "free")) with it free. With the total fixed, it
loses over 1% of spend against keeping in #share(lost("harmful", "fixed")) of firms, and the gain that it promises is
#fine(said("promised_over_real", "fixed")) times the real one. Its 95% intervals cover from #share(least(covered)) to
#share(most(covered)), by family and effect.
#finding(..PROBLEMS.map(problem => below(1.15, lost("over_told", problem))))[
  Not knowing the baseline still costs much:
] regret with the total fixed is #fine(lost("over_told", "fixed")) times that of the same workflow told the true baseline.

#drawn("rough", "families", width: 90%)[
  The workflow on rough worlds, by family. Whiskers are 95% Monte Carlo intervals.
]
