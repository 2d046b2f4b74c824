description: Search budgets follow each region's own growth, so search looks strong unless each region has its own trend.
start: 2022-01-03
periods: 156
group: region
groups:
  capital: {size: 4, rate: 0.5}
  east: {size: 1, rate: 0}
  islands: {size: 0.5, rate: -0.3}
  north: {size: 2, rate: -0.2}
  south: {size: 1.5, rate: 0.3}
  west: {size: 1, rate: 0.7}
shared: [tv, economy]
channels: [tv, search]
outcome: sales
hidden: [market, economy]
margin: 0.5
currency: $
labels: {tv: TV}
analyst_graph: {sales: [tv, search]}
nodes:
  market: size * exp(rate * trend())
  economy: exp(ar1(0.9, 0.02))
  tv: size * lognormal(3000, 0.5)
  search: market * lognormal(2000, 0.25)
  sales: >
    normal(60000 * market * economy
    + 35000 * size * hill(adstock(tv, 0.5) / size, 4000)
    + 9000 * size * hill(search / size, 2500), 1500 * size)
