#import "../helpers/all.typ": *

= Design <design>

The headings below are the ADEMP structure for simulation studies of Morris et al. @morris2019using.

*Aims.* To measure the profit that each way of reading a model loses; to find how much of the error comes from the
reading, the features and the model; and to test the claims of the five articles.

*Data-generating mechanisms.* A world is a set of structural equations for spend, sales and whatever lies around them.
Each of #study("worlds").figures.len() hand-made worlds isolates one difficulty, such as a mediator (which spend moves, and
which moves sales), a collider (which both move) or carry-over. Hand-made worlds can tell any story, so the main study draws
#whole(keeping(of: "replicates")) worlds from a seeded generator (@generator), with one data set from each. No method
was tuned on them. In #whole(keeping(of: "replicates", worlds: IDENTIFIED)) of them the effects of spend are identified
by adjustment, which means that some set of observed controls removes all confounding. We call these the identified worlds.

#figure(
  ruled(
    (auto, 1fr), ([Trait], [Drawn from]),
    [Size], [2 to 8 channels; 104 to 260 weeks; advertising brings 10 to 40% of sales],
    [Each channel], [SD of log spend 0.2 to 0.6; carry-over with decay 0 to 0.8; a concave curve, or 3 times in 10 an S-shaped one],
    [Confounding], [In half, an observed season and market index drive spend as well as sales. In a fifth, a hidden demand does],
    [Mediation], [In half, 30 to 80% of some channels' effect runs through observed visits],
    [Form], [In half, two channels interact. In a third, effects multiply, drift, are delayed or wear out],
    [Noise], [0.5 to 2% or 2 to 8% of sales, partly autocorrelated],
    [Distance], [Keeping today's budget loses under 5%, 5 to 20%, or over 20% of spend, when the total is free],
  ),
  caption: [The settings of the generator. Noise and distance are crossed, and give six cells.],
) <generator>

*Estimands.* An effect is the change in sales over the change in spend between two plans for one channel. A plan
moves the spend in the data set's own weeks, and sales are followed until its carry-over dies out. Other channels keep
their spend, and all else responds. The average treatment effect (_ATE_) adds a stated step to every
period's spend, the _marginal ROI_ compares 95% with 105% of spend, and the _ROI_ compares no spend with today's. The
step belongs to the estimand, since a tree has no derivative. A _budget_ scales each channel by 0.5 to 1.5, and profit
is margin times sales, less spend. There are two problems: total spend is _fixed_, or it is _free_. The truth comes
from paired simulation, and one optimiser serves the world and every model.

*Methods.* _Causal_ features are the channels and a valid adjustment set, found from the world's graph. Where no set is
valid, they are the observed variables that descend from no channel. _Predictive_ features are all observed variables.
The main study crosses these with four models:

- _linear_ regression, and _default XGBoost_ with the library's settings. As in Rieke's and Pandey's articles, both see
  only the current period's spend and *no spend history*;
- _tuned XGBoost_, which chooses depth, monotonicity and rounds by blocked cross-validation, and sees each channel
  adstocked (averaged over past weeks) at a fitted decay;
- a _media-mix_ model with adstock, Hill saturation, controls, and a baseline with trend, seasons and events, fitted at its
  posterior mode. Its *form matches many of our worlds*, exactly or nearly.

Each fit is read in the ways of @readings, and so is the world's true response. SHAP values are interventional, with the
whole data set as background, unless we say otherwise; for the true response, only channels get values, against a
sample of rows. All curves share one smoother, a natural cubic spline with three
knots; that number gave the SHAP slope its least regret on development worlds. Where a model has carry-over, curves
are plotted against its adstocked spend. The threshold rule's "half" was likewise the best of six values on development
worlds, though we began that search after seeing results on some of the published ones.

#figure(
  ruled(
    (auto, 1fr, auto), ([Reading], [Rule], [Problems]),
    [Marginal effect], [Predict sales under each budget, and optimise], [both],
    [PDP, ALE], [Take the smoothed curve as the channel's response, and optimise], [both],
    [SHAP slope], [Do the same with the smoothed dependence plot. This is SHAP's best case], [both],
    [SHAP from zero], [Take the mean value against no spend, over mean spend, as a constant return], [both],
    [SHAP threshold], [Go past the zero crossing until the plot flattens to half of its steepest slope. This is our
      rendering of Pandey's advice], [free],
    [SHAP importance], [Share the total in proportion to mean absolute value (the bar chart)], [fixed],
    [Mean SHAP], [Take the mean value over mean spend as the return. A misreading that Rieke warns of], [both],
  ),
  caption: [The readings. A rule that cannot answer a problem is not scored on it.],
) <readings>

*Performance measures.* _Regret_ is the true profit of the best budget less that of the advised one, in percent of
today's spend, priced on fresh rows. The yardsticks are keeping today's budget ("doing nothing") and splitting it equally. Methods see the
same data sets, so we compare them by paired differences, in points of spend. For effects we report bias, error and
the coverage of 95% intervals. Unless we say otherwise, ± gives the half-width of a 95% Monte Carlo interval, which is
1.96 standard errors; it is left out where every data set gave the same figure. We make no correction for multiple comparisons.
