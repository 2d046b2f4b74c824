"""Each kind of Shapley value, and the quickest way to it for a model.

Tree models that the leaf kernel does not cover are handed to their own library or to shap.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from adworlds import trees
from adworlds.arrays import Array
from adworlds.errors import InputError, NoAnswer
from adworlds.shapley.background import additive_values, donor_game, interventional_game, term_values
from adworlds.shapley.causal import intervening, precedence
from adworlds.shapley.conditional import conditioning
from adworlds.shapley.game import Game, Solution, check_work, solve
from adworlds.shapley.series import series_values
from adworlds.shapley.subject import Subject
from adworlds.shapley.zero_spend import channel_players, model_game
from adworlds.trees.parsing import is_xgboost, predicting_booster


@dataclass(frozen=True)
class GameOptions:
    """The arguments of `explain` that say how a game is set up and solved."""

    interactions: bool
    graph: Any
    channels: Sequence[str]
    dependence: str
    draws: int | None
    orders: int | None
    seed: int

    def __post_init__(self) -> None:
        for name, least in (("draws", 1), ("orders", 4), ("seed", 0)):
            value = getattr(self, name)
            valid = isinstance(value, int | np.integer) and value >= least
            if not valid and (value is not None or name == "seed"):
                raise InputError(f"`{name}` must be a whole number, at least {least}, not {value!r}")

    def solved(self, game: Game) -> Solution:
        return solve(game, self.interactions, self.orders, self.seed)


def tree_path(subject: Subject, options: GameOptions) -> Solution:
    if found := _tree_values(subject, None, options.interactions):
        return found
    raise NoAnswer(
        "kind='tree_path' needs a bare tree model, on the scale of its link, and groups of columns need one "
        "that the leaf kernel covers; pass kind='interventional'"
    )


def interventional(subject: Subject, options: GameOptions) -> Solution:
    f = subject.predictor
    if subject.reads_series:
        return series_values(subject, options.interactions, options.draws, options.orders, options.seed)
    if f.additive and f.link == "identity":
        return additive_values(subject, options.interactions)
    if subject.fit and not options.orders and (terms := subject.fit.terms()):
        return term_values(subject, terms, options.interactions, options.solved)
    found = None if options.orders else _tree_values(subject, subject.background, options.interactions)
    return found or options.solved(interventional_game(subject))


def from_donors(subject: Subject, options: GameOptions, causal: bool, ordered: bool) -> Solution:
    """Conditional or causal values; if `ordered`, over the orders that put causes before effects."""
    precedes = precedence(subject, options.graph) if ordered else None
    complete = intervening(subject, options.graph) if causal else conditioning(subject, options.dependence)
    game = donor_game(subject, complete, options.draws, options.seed)
    return options.solved(replace(game, precedes=precedes))


def zero_spend(subject: Subject, options: GameOptions) -> Solution:
    return options.solved(model_game(subject, channel_players(subject, options.channels)))


def _tree_values(subject: Subject, background: Array | None, interactions: bool) -> Solution | None:
    """Trees add up to the margin, so their algorithms serve only where that is what is explained."""
    f = subject.predictor
    if f.link != "identity":
        return None
    if f.forest is None:
        return _library_values(subject, background, interactions)
    read = trees.interaction_values if interactions else trees.shapley_values
    values, base = read(f.forest, subject.rows, background, subject.players.of_column)
    return Solution(values, np.full(len(values), base))


KINDS: dict[str, Callable[[Subject, GameOptions], Solution]] = {
    "tree_path": tree_path,
    "interventional": interventional,
    "conditional": partial(from_donors, causal=False, ordered=False),
    "causal": partial(from_donors, causal=True, ordered=False),
    "asymmetric": partial(from_donors, causal=False, ordered=True),
    "asymmetric_causal": partial(from_donors, causal=True, ordered=True),
    "zero_spend": zero_spend,
}


_TREE_MODULES = ("sklearn.ensemble._forest", "sklearn.ensemble._gb", "sklearn.ensemble._hist", "sklearn.tree")


def _library_values(subject: Subject, background: Array | None, interactions: bool) -> Solution | None:
    """Values of the margin, one for each column; None unless they add up to the model's own margin."""
    f, model = subject.predictor, subject.predictor.estimator
    grouped = len(subject.players) < len(subject.nodes)
    if grouped or f.additive or not (is_xgboost(model) or type(model).__module__.startswith(_TREE_MODULES)):
        return None
    # shap misroutes XGBoost's rows beside a threshold, so the enumerator takes the other kinds.
    if background is not None and (is_xgboost(model) or interactions):
        return None
    if is_xgboost(model):
        found = _from_xgboost(subject, interactions)
    elif subject.columns.labels:
        return None
    else:
        found = _from_shap(model, subject.rows, background, interactions)
    margin = f.margin(subject.rows)
    tolerance = 1e-5 * max(np.abs(margin).max(), abs(found.base[0]))
    total = found.base + found.values.reshape(len(margin), -1).sum(axis=1)
    centred = background is None or abs(found.base[0] - f.margin(background).mean()) <= tolerance
    return found if centred and np.abs(total - margin).max() <= tolerance else None


def _from_xgboost(subject: Subject, interactions: bool) -> Solution:
    """XGBoost's own tree-path values, which is where shap gets them."""
    import xgboost

    booster, missing = predicting_booster(subject.predictor.estimator)
    data = xgboost.DMatrix(subject.columns.frame(subject.rows), missing=missing, enable_categorical=True)
    found = booster.predict(
        data, pred_contribs=not interactions, pred_interactions=interactions, validate_features=False
    ).astype(float)
    if interactions:
        return Solution(found[:, :-1, :-1], found[:, -1, -1])
    return Solution(found[:, :-1], found[:, -1])


def _from_shap(model: Any, rows: Array, background: Array | None, interactions: bool) -> Solution:
    import shap

    masker = None
    if background is not None:
        check_work(len(rows) * len(background))
        # A bare table would be cut to 100 rows.
        masker = shap.maskers.Independent(background, max_samples=len(background))
    explainer = shap.TreeExplainer(model, masker)
    if interactions:
        values = explainer.shap_interaction_values(rows)
    else:
        values = explainer.shap_values(rows, check_additivity=False)
    # A forest classifier has values for each class; the last is the one explained.
    values = values[..., -1] if values.ndim > 2 + interactions else values
    return Solution(values, np.full(len(rows), np.ravel(explainer.expected_value)[-1]))
