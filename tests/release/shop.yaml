description: TV carries over, and follows the season.
start: 2023-01-02
periods: 104
channels: [tv, search]
outcome: sales
margin: 0.5
currency: $
labels: {tv: TV}
parameters: {decay: 0.5}
nodes:
  season: season(52.18, peak=48)
  tv: lognormal(3000 * exp(0.3 * season), 0.4)
  search: lognormal(1500, 0.4)
  sales: normal(50000 + 4000 * season + 20000 * hill(adstock(tv, decay), 3000) + 1.5 * search, 800)
