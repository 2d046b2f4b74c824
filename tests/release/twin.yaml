# A twin world, fitted to a table. Score every method on it: adworlds compare THIS_FILE --out DIR
# It assumes the graph and the fitted forms, and has no hidden causes. Its truth is the media-mix model's
# estimate, so it flatters that model, and is no evidence that the estimates are right.
description: A twin of your table. It assumes the graph and the fitted forms.
start: '2023-01-02'
frequency: weekly
periods: 104
channels: [tv, search]
outcome: sales
bounds: [0.5, 1.5]
margin: 0.5
labels:
  tv: tv
  search: search
  column_season: season
  sales: sales
  column_season__calendar: Calendar of season
  sales__calendar: Calendar of sales
nodes:
  tv: max(3365.89 + 989.5 * column_season, 935.9) * exp(ar1(0.00, 0.3828) - 0.07328)
  search: max(1544.12 + 57.664 * column_season, 563.7) * exp(ar1(0.09, 0.3554) - 0.06316)
  column_season__calendar: 0.00056564 * trend() ** 2 - 0.00063896 * trend() ** 3 + 0.87606 * season(52.1786, 0)
    - 0.48221 * season(52.1786, 13.04)
  column_season: -5.42418e-05 + column_season__calendar + ar1(0.94, 5.786e-05)
  sales__calendar: -570.63 * trend()
  sales: 52329.3 + 4166.7 * column_season + sales__calendar + 19232 * hill(adstock(tv, 0.490), 4395.9, 1.078) +
    9390 * hill(search, 3288.8, 1.187) + ar1(0.00, 795.8)
# twin e61f382d: while the file is as written, a new run may replace it
