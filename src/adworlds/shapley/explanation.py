"""One call for every kind of Shapley value."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from adworlds.errors import InputError
from adworlds.files.settings import names_in
from adworlds.shapley.game import Attribution, check_size
from adworlds.shapley.kinds import KINDS, GameOptions
from adworlds.shapley.players import Grouping
from adworlds.shapley.structure import causal_graph
from adworlds.shapley.subject import Subject, subject_of
from adworlds.shapley.truth import true_values
from adworlds.shapley.zero_spend import channel_players
from adworlds.trees.parsing import is_xgboost
from adworlds.world.world import World

if TYPE_CHECKING:
    import shap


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
) -> "shap.Explanation":
    """Shapley values of a model's predictions, or a world's true ones, for shap's plots.

    model: a fitted XGBoost, scikit-learn or adworlds model with one output, or a World.
    X: the rows to explain, read by column name. An adworlds model defaults to its training rows.
    kind: tree_path, interventional, conditional, causal, asymmetric, asymmetric_causal or zero_spend.
    background: the rows that absent features come from; X by default. All of it is used.
    interactions: give rows × players × players, with main effects on the diagonal.
    graph: for the causal and asymmetric kinds: a world, a graph file, or {node: [parents]}.
    channels: the spend columns, for zero_spend; by default the model's own, or the graph's.
    players: {name: [columns]} that count as one, or "columns" to part a channel from its history.
        For a world, also a list of the nodes that play.
    seed: of the draws; for a world, also of its data set, with `replicate`, as in `World.simulate`.
    scale: "outcome" or "link". The result names its units in `output_names`.
    dependence: how conditional values model the features: auto, copula, gaussian or trees.
    draws: background rows drawn for each row and coalition; for a world, simulations.
    orders: sample this many orders of the players, even if there are few enough to enumerate.
    """
    # No other local exists yet, so these are just the arguments, which `attribute` shares.
    found = attribute(**locals())
    import shap

    return shap.Explanation(
        found.values,
        base_values=found.base,
        data=found.data,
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
) -> Attribution:
    """What `explain` gives, as plain arrays, without the seconds that importing shap takes."""
    if not isinstance(kind, str) or kind not in KINDS:
        raise InputError(f"unknown kind {kind!r}; choose from {', '.join(KINDS)}")
    spend = [] if channels is None else names_in(channels)
    options = GameOptions(bool(interactions), graph, spend, dependence, draws, orders, seed)
    if isinstance(model, World):
        if X is not None or background is not None:
            raise InputError("a world explains the rows that it simulates; pass `seed` in place of X")
        return true_values(model, kind, players, replicate, options)

    subject = subject_of(model, X, background, players)
    subject = replace(subject, predictor=subject.predictor.on(scale or _default_scale(model, kind)))
    if background is None and len(subject.rows) == 1 and kind not in ("tree_path", "zero_spend"):
        raise InputError(
            "one row measured against itself has all values 0; pass background=, such as the training rows"
        )
    chosen = list(range(len(subject.players)))
    if kind == "zero_spend":
        options = replace(options, channels=spend or _known_channels(subject, graph))
        chosen = channel_players(subject, options.channels)
    check_size(len(subject.rows), len(chosen), interactions)
    found = KINDS[kind](subject, options)
    names = tuple(subject.players.names[player] for player in chosen)
    data = subject.rows[:, subject.players.shown[chosen]]
    return Attribution(found.values, found.base, found.errors, names, data, subject.predictor.unit)


def _default_scale(model: Any, kind: str) -> str:
    """Tree paths have only the link's scale, and XGBoost's users expect it from shap."""
    return "link" if kind == "tree_path" or (is_xgboost(model) and kind != "zero_spend") else "outcome"


def _known_channels(subject: Subject, graph: Any) -> Sequence[str]:
    if subject.fit:
        return subject.fit.channels
    return () if graph is None else causal_graph(graph).channels
