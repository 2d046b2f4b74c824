"""A world's own Shapley values, on the rows of one data set that it simulates."""

import math
from collections.abc import Mapping

import numpy as np

from adworlds.arrays import Array, Flags
from adworlds.errors import InputError, NoAnswer, unknown
from adworlds.files.settings import names_in
from adworlds.graph.causal import upstream
from adworlds.shapley.columns import Grouping, Players
from adworlds.shapley.game import Attribution, Game, Solution, averaged, check_size, solve
from adworlds.shapley.kinds import GameOptions
from adworlds.shapley.zero_spend import NO_PLAYER, zero_spend_game
from adworlds.world.evaluation import Evaluator
from adworlds.world.expressions import calls
from adworlds.world.noise import Mirrored, Noise
from adworlds.world.world import World

DEFAULT_DRAWS = 256
# The draws come in at least this many independent batches, whose spread gives the standard error.
BATCHES = 8
BATCH_PERIODS = 500_000


def true_values(
    world: World, kind: str, grouping: Grouping, replicate: int, options: GameOptions
) -> Attribution:
    """`zero_spend` values of the channels, or `causal` values: do-Shapley values of the outcome."""
    if kind not in ("zero_spend", "causal"):
        raise NoAnswer(f"a world has no true {kind!r} values; pass kind='zero_spend' or kind='causal'")
    if world.settings.group:
        raise NoAnswer(f"the true {kind!r} values of a panel world are not worked out")
    others = [node for node in world.mechanism.equations if node != world.outcome]
    known = world.channels if kind == "zero_spend" else others
    nodes = options.channels or [node for node in known if node not in world.graph.hidden]
    if grouping is not None and not isinstance(grouping, Mapping):
        nodes, grouping = grouping, None
    nodes = list(dict.fromkeys(names_in(nodes)))
    for node in nodes:
        if node not in known:
            raise unknown("player", node, known)
    if not nodes:
        raise InputError("`players` is empty; name at least one node")
    players = Players.of(nodes, nodes, grouping)
    clock = world.clock
    check_size(clock.periods, len(players), options.interactions)
    evaluator = Evaluator(clock, Noise(options.seed, [replicate]), keep_draws=False)
    seen = world.mechanism.run(evaluator, world.mechanism.equations)

    owners = dict(zip(nodes, players.of_column, strict=True))
    if kind == "zero_spend":
        outcomes = world.response(options.seed, [replicate]).outcomes
        of_channel = np.array([owners.get(channel, NO_PLAYER) for channel in world.channels])
        found = options.solved(zero_spend_game(outcomes, of_channel, clock.periods))
    else:
        found = _do_values(world, seen, owners, options)
    data = np.column_stack([seen[nodes[column]][0, clock.warmup :] for column in players.shown])
    return Attribution(found.values, found.base, found.errors, players.names, data, "outcome")


def _do_values(
    world: World, seen: dict[str, Array], owners: dict[str, int], options: GameOptions
) -> Solution:
    draws = options.draws or DEFAULT_DRAWS
    size = 2 * max(1, min(draws // BATCHES, BATCH_PERIODS // world.clock.length) // 2)
    count = max(BATCHES, math.ceil(draws / size))
    noises = (Mirrored(options.seed, range(size * k, size * (k + 1)), "do") for k in range(count))
    games = (_do_game(world, seen, owners, noise, count * size * world.clock.length) for noise in noises)
    return averaged(
        solve(game, options.interactions, options.orders, options.seed + k) for k, game in enumerate(games)
    )


def _do_game(world: World, seen: dict[str, Array], owners: dict[str, int], noise: Noise, cost: int) -> Game:
    """v(S) = E[outcome | do(the nodes of S keep their whole history)].

    Every other node, a channel too, follows its equation with fresh noise.
    """
    mechanism, clock, graph = world.mechanism, world.clock, world.graph
    evaluator = Evaluator(clock, noise, keep_draws=True)
    needed = upstream(graph.arrows, graph.arrows.predecessors(world.outcome))
    calendar = _other_dates(world, seen, noise)

    def worth_of(present: Flags) -> Array:
        held = {node: seen[node] for node, player in owners.items() if present[player]}
        values = mechanism.run(evaluator, needed, calendar | held)
        outcome = mechanism.evaluated(evaluator, world.outcome, mechanism.mean_outcome, values)
        return outcome.mean(axis=0)[clock.warmup :]

    players = max(owners.values()) + 1
    return Game(lambda coalitions: np.array(list(map(worth_of, coalitions))), players, clock.periods, cost)


def _other_dates(world: World, seen: dict[str, Array], noise: Noise) -> dict[str, Array]:
    """The calendar nodes, moved to another date in each replicate.

    They have no noise, so a season would otherwise never be absent, and could get no credit.
    """
    clock, count = world.clock, len(noise.replicates)
    rng = np.random.default_rng([noise.seed, *noise.replicates])
    shifts = (np.arange(count) + rng.random()) / count * clock.periods
    dates = clock.warmup + (clock.times + shifts[:, None]).astype(np.intp) % clock.periods
    equations = world.mechanism.equations
    return {node: seen[node][0, dates] for node in equations if calls(equations[node], "calendar")}
