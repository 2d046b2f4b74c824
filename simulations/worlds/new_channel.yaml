description: Most of print's budget has gone to a new channel, so the mean of the whole table is a budget that nobody runs.
start: 2021-01-04
periods: 208
today: 52
channels: [print, video, search]
outcome: sales
hidden: [switched]
margin: 0.5
currency: $
nodes:
  switched: during("2023-06-05")
  print: (1 - 0.8 * switched) * lognormal(20000, 0.4)
  video: switched * lognormal(20000, 0.5)
  search: lognormal(20000, 0.35)
  sales: >
    normal(400000
    + 50000 * hill(adstock(print, 0.3), 20000)
    + 260000 * hill(adstock(video, 0.5, length=12, delay=3), 30000)
    + 110000 * hill(search, 20000), 8000)
