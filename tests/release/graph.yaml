# A starter graph. Edit it, then run: adworlds analyze TABLE --graph THIS_FILE --out DIR
#
# `parents` lists each column's direct causes. As it stands, it says that every control may drive both spend
# and the outcome, that spend drives no control, and that nothing else drives both.
# - If spend drives a control (visits, clicks, leads), list the channel among that control's parents, and take
#   the control out of that channel's. Otherwise the control takes the channel's credit.
# - If something that you have not measured drives spend and the outcome, list it as a parent of both, and
#   under `hidden`.
#
# Other keys:
# margin: 0.3                 profit for each unit of the outcome; gives a budget with a free total
# bounds: [0.5, 1.5]          how far a budget may scale each channel; or {TV: [0.9, 1.1]}
# hidden: [demand]
# currency: $
outcome: sales
channels: [tv, search]
date: date
margin: 0.5
parents:
  sales: [tv, search, season]
  tv: [season]
  search: [season]
# starter 19b159d4: while the file is as written, a new run may replace it
