"""One call for every kind of Shapley value."""

# So that help() can show a signature whose types are imported only for checking.
from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from adworlds.errors import InputError, NoAnswer
from adworlds.files.settings import names_in
from adworlds.shapley.causal import causal_graph
from adworlds.shapley.columns import Grouping
from adworlds.shapley.game import Attribution, Solution, check_size
from adworlds.shapley.kinds import KINDS, GameOptions
from adworlds.shapley.pipelines import after_its_steps
from adworlds.shapley.predictor import INVERSE, LINK_SCALES
from adworlds.shapley.subject import Subject, subject_of
from adworlds.shapley.truth import true_values
from adworlds.shapley.zero_spend import channel_players
from adworlds.world.world import World

if TYPE_CHECKING:
    import shap

# How far a sum of values may be from the prediction, as a share. XGBoost adds thousands of leaves in float32.
TOLERANCE = 2e-5


def explain(
    model: Any,
    X: Any = None,
    kind: str = "interventional",
    background: Any = None,
    interactions: bool = False,
    graph: Any = None,
    channels: Sequence[str] | None = None,
    players: Grouping = None,
    seed: int = 0,
    *,
    scale: str | None = None,
    dependence: str = "auto",
    draws: int | None = None,
    orders: int | None = None,
    replicate: int = 0,
    missing: float | None = None,
    one_base: bool = False,
) -> shap.Explanation:
    """Compute Shapley values of a model's predictions, or a world's true ones, for shap's plots.

    Parameters
    ----------
    model : fitted model, function or World
        An XGBoost, LightGBM, CatBoost, scikit-learn or adworlds model with one output; a search or a pipeline
        around one; or a function from rows to predictions.
    X : DataFrame or array, optional
        The rows to explain, read by column name, and in time order if the model has carry-over. An adworlds model
        defaults to its training rows.
    kind : str
        tree_path, interventional, conditional, causal, asymmetric, asymmetric_causal or zero_spend.
    background : DataFrame or array, optional
        The rows that absent features come from; X by default. All of it is used.
    interactions : bool
        Give rows × players × players, with main effects on the diagonal.
    graph : World, GraphFile, str, Path or mapping, optional
        For the causal and asymmetric kinds. A mapping is {node: [parents]}.
    channels : list of str, optional
        The spend columns, for zero_spend; by default the model's own, or the graph's.
    players : mapping, "columns" or list, optional
        {name: [columns]} that count as one, or "columns" to part a channel from its history. For a world, also a
        list of the nodes that get values.
    seed : int
        Of the draws; for a world, also of its data set.
    scale : {"outcome", "link"}, optional
        The result names its units in `output_names`.
    dependence : {"auto", "copula", "gaussian", "trees"}
        How conditional values model the features.
    draws : int, optional
        Background rows drawn for each row and coalition; for a world, simulations.
    orders : int, optional
        Sample this many orders of the players, even if there are few enough to enumerate.
    replicate : int
        Of a world's data set, as in `World.simulate`.
    missing : float, optional
        The value that an XGBoost `Booster` was trained to take as missing, which it does not keep.
    one_base : bool
        Give all rows the same base value, as shap's force plot of many rows needs. A last player, "baseline",
        then holds each row's own base value less their mean.

    Returns
    -------
    shap.Explanation

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> X = [[1.0, 0.0], [3.0, 0.0], [2.0, 3.0]]
    >>> model = LinearRegression().fit(X, [2.0, 6.0, 7.0])
    >>> adworlds.explain(model, X).values[0].round(6)
    array([-2., -1.])
    """
    # No other local exists yet, so these are just the arguments, which `attribute` shares.
    found = attribute(**locals())
    import shap

    return shap.Explanation(
        found.values,
        base_values=found.base,
        data=found.data,
        display_data=found.shown,
        feature_names=list(found.players),
        output_names=found.scale,
        error_std=found.errors,
    )


def attribute(
    model: Any,
    X: Any = None,
    kind: str = "interventional",
    background: Any = None,
    interactions: bool = False,
    graph: Any = None,
    channels: Sequence[str] | None = None,
    players: Grouping = None,
    seed: int = 0,
    *,
    scale: str | None = None,
    dependence: str = "auto",
    draws: int | None = None,
    orders: int | None = None,
    replicate: int = 0,
    missing: float | None = None,
    one_base: bool = False,
) -> Attribution:
    """Compute what `explain` does, as plain arrays, without the seconds that importing shap takes.

    Parameters
    ----------
    model, X, kind, background, interactions, graph, channels, players, seed
    scale, dependence, draws, orders, replicate, missing, one_base
        As in `explain`.

    Returns
    -------
    Attribution

    Examples
    --------
    >>> attribute(adworlds.load_world("funnel"), kind="zero_spend").players
    ('tv', 'search')
    """
    if not isinstance(kind, str) or kind not in KINDS:
        raise InputError(f"unknown kind {kind!r}; choose from {', '.join(KINDS)}")
    spend = [] if channels is None else names_in(channels)
    options = GameOptions(bool(interactions), graph, spend, dependence, draws, orders, seed)
    if isinstance(model, World):
        if X is not None or background is not None:
            raise InputError("a world explains the rows that it simulates; pass `seed` in place of X")
        found = true_values(model, kind, players, replicate, options)
    else:
        subject = subject_of(model, X, background, players, missing)
        found = _of_model(subject, kind, background, players, scale, options)
    return _with_one_base(found) if one_base else found


def _of_model(
    subject: Subject, kind: str, background: Any, players: Grouping, scale: str | None, options: GameOptions
) -> Attribution:
    chosen_scale = scale or _default_scale(subject, kind)
    # A step need not turn no spend into zero, so values from zero spend go through all the steps.
    if kind in ("tree_path", "interventional") or (subject.reads_series and kind != "zero_spend"):
        subject = after_its_steps(subject, background, players, by_cover=kind == "tree_path")
    if subject.reads_series and kind not in ("zero_spend", "interventional"):
        raise NoAnswer(
            f"this model reads its rows as a series, and kind={kind!r} would mix them; "
            "pass kind='interventional' or 'zero_spend'"
        )
    subject = replace(subject, predictor=subject.predictor.on(chosen_scale))
    if scale == "link" and kind != "tree_path" and subject.predictor.unit == "probability":
        raise InputError("this classifier has no known link; leave `scale` out, to explain its probability")
    if background is None and len(subject.rows) == 1 and kind not in ("tree_path", "zero_spend"):
        raise InputError(
            "one row measured against itself has all values 0; pass background=, such as the training rows"
        )
    chosen = list(range(len(subject.players)))
    if kind == "zero_spend":
        options = replace(options, channels=options.channels or _known_channels(subject, options.graph))
        chosen = channel_players(subject, options.channels)
    check_size(len(subject.rows), len(chosen), options.interactions)
    found = KINDS[kind](subject, options)
    _check_adds_up(subject, found)
    names, shown = tuple(subject.players.names[player] for player in chosen), subject.players.shown[chosen]
    data, labelled = subject.rows[:, shown], subject.columns.shown(subject.rows, shown)
    return Attribution(found.values, found.base, found.errors, names, data, subject.predictor.unit, labelled)


def _default_scale(subject: Subject, kind: str) -> str:
    """Tree paths have only the link's scale, and the users of a boosting library expect it from shap."""
    own = subject.estimator
    is_booster = own and own.booster and own.model is own.inner
    return "link" if kind == "tree_path" or (is_booster and kind != "zero_spend") else "outcome"


def _check_adds_up(subject: Subject, found: Solution) -> None:
    checked, own = subject.witness
    values, base = found.values[checked].reshape(len(checked), -1), found.base[checked]
    link = next((link for link, unit in LINK_SCALES.items() if unit == subject.predictor.unit), "identity")
    total, slack = base + values.sum(axis=1), TOLERANCE * max(np.abs(values).max(), np.abs(base).max())
    low, high = INVERSE[link](total - slack), INVERSE[link](total + slack)
    is_off = ~(np.abs(own - np.clip(own, low, high)) <= TOLERANCE * np.abs(own) + 1e-15)
    if is_off.any():
        at = is_off.argmax()
        raise InputError(
            f"the values of row {checked[at]} add up to {INVERSE[link](total[at]):.6g}, but the model predicts "
            f"{own[at]:.6g}, so none are returned. If it changes its rows or its trees' sum in a way of its own, "
            "pass its predict method in its place; if its predictions are random, fix their seed"
        )


def _with_one_base(found: Attribution) -> Attribution:
    def widened(array: Any, last: Any) -> Any:
        if array is None:
            return None
        wide = np.pad(array, [(0, 0)] + [(0, 1)] * (array.ndim - 1))
        wide.T[(-1,) * (array.ndim - 1)] = last
        return wide

    mean = found.base.mean()
    return Attribution(
        widened(found.values, found.base - mean),
        np.full(len(found.base), mean),
        widened(found.errors, 0),
        (*found.players, "baseline"),
        widened(found.data, found.base),
        found.scale,
        widened(found.shown, found.base),
    )


def _known_channels(subject: Subject, graph: Any) -> Sequence[str]:
    if subject.fit:
        return subject.fit.channels
    return () if graph is None else causal_graph(graph).channels
