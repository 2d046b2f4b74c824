description: A slump and a lasting step move sales and quarterly budgets together, on a baseline that wanders.
start: 2019-01-07
periods: 208
channels: [tv, social]
outcome: sales
hidden: [closed, online, baseline]
margin: 0.5
currency: $
labels: {tv: TV}
analyst_graph: {sales: [tv, social]}
nodes:
  closed: during("2020-03-23", "2020-06-14")
  online: during("2021-05-03")
  baseline: 600000 * exp(walk(0.005)) * (1 - 0.35 * closed) * (1 + 0.12 * online)
  tv: lognormal(30000 * exp(held(13, 0.35)) * (1 - 0.7 * closed), 0.15)
  social: lognormal(12000 * exp(held(13, 0.25)) * (1 + online), 0.15)
  sales: >
    normal(baseline
    + 350000 * hill(adstock(tv, 0.5), 40000)
    + 80000 * hill(social, 20000), 10000)
