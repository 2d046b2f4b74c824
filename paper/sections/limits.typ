#import "../helpers/all.typ": *

= Limits <limits>

*What simulation cannot show.* It can show that a reading fails, and why. It cannot show how often real advertisers
face each difficulty, or what they would gain. Every mean here is over a generator that we wrote, and the yardstick of
doing nothing is as weak as we made it. Likewise, the price of using every column reflects how many mediators we put in. The intervals cover Monte Carlo error alone. In the main study's worlds spend never
pauses and never follows past sales. Every method is given the true margin, and the causal ones the true graph, which
an analyst must guess.

*What favours our own methods.* We wrote both the worlds and the media-mix model, and its form matches many of them.
Its priors were chosen on other random worlds with much the same ranges. The hand-made worlds prompted changes to its
priors and intervals, so its results on those are not wholly held out. The workflow presumes that today's budget is not
systematically too high or too low, which is true of the generator and may be false of a firm. Outside the rough worlds, it is also told when demand is
hidden, which a firm seldom knows. Our simulated lift tests are unbiased, state their true error, and are run on the table's own
last weeks.

*What we did not examine.* We ran no real experiment, and did not study how people in fact read SHAP plots; our rules
are one rendering of advice given in words. We did not price neural networks, full Bayesian media-mix packages,
a wrongly drawn graph, errors in recorded spend, competitors' reactions, attribution over
individual customers' paths, or budgets revised over time. Inpher's privacy-preserving computation is outside our scope.
On a tree's jagged profit, our optimiser finds a high peak and not always the highest.

*Reproducing this paper.* `make results` reruns all #studies.len() studies from their seeds (#study("budgets").seed for
the main one), with XGBoost #study("budgets").versions.xgboost. Every result here is read from their tables when the
paper is built, and the build fails if a check on one of its #context query(<finding>).len() findings does.
