description: Sales and spend peak together on dates that nobody recorded, so display looks strong though it does nothing.
start: 2021-01-04
periods: 208
channels: [tv, search, display]
outcome: sales
hidden: [peaks, demand]
margin: 0.5
currency: $
labels: {tv: TV}
analyst_graph: {sales: [tv, search, display]}
nodes:
  peaks: 1 + 2 * around("Black Friday", -1, 3) + 0.6 * during("12-10", "12-23") + 0.3 * around("Easter", -6, 0)
  demand: peaks * exp(ar1(0.9, 0.02))
  tv: lognormal(25000, 0.5)
  search: lognormal(15000 * peaks ** 0.5, 0.3)
  display: lognormal(10000 * peaks, 0.25)
  sales: >
    student(500000 * demand
    + 220000 * hill(adstock(tv, 0.5), 30000)
    + 180000 * hill(search, 20000), 8000, 4)
