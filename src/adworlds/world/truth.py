"""The true value of each estimand, by paired simulation, and the best budgets."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from adworlds.arrays import Array
from adworlds.errors import InputError, within
from adworlds.response.budgets import PROBLEMS, Problem
from adworlds.response.curves import curves, from_middle, spend_grid
from adworlds.response.estimands import DEFAULT_STEP, Contrast, change, plan_pairs
from adworlds.response.optimiser import best_budget
from adworlds.response.plans import Plans, Response
from adworlds.world.clock import Clock
from adworlds.world.expressions import jumps, replaced
from adworlds.world.simulation import Mechanism, WorldResponse
from adworlds.world.world import World

RELATIVE_ERROR = 0.002
ABSOLUTE_ERROR = 0.001  # In profit per unit spent.
_BATCH_ROWS = 20_000
# A loop's time goes on its steps, which cost much the same for few replicates as for many.
_LOOP_BATCH_ROWS = 200_000
# Replicates are averaged in independent blocks of at least this many rows; their spread gives the SE.
_BLOCK_ROWS = 400
_ENOUGH_BLOCKS, _FEWEST_BLOCKS = 32, 4
# About five seconds, in the evaluator's units. Past it, the truth stands as precise as it has become.
_MAX_WORK = 4e9
_WORK_A_NUMBER = 10
# An event is rare in under this share of periods.
_RARE = 0.01
# No best budget is given if one rare event could be worth this share of all the spend that is searched on.
_TELLING = 0.05
# However short its table, a response has at most this many periods in all for each row that was asked for.
_PERIODS_A_ROW = 10


@dataclass(frozen=True)
class Truth:
    """Values with their Monte Carlo SE. `notes` names each that is undefined (NaN) or imprecise."""

    value: Array
    mcse: Array
    notes: tuple[str, ...] = ()


def _pairs_a_block(clock: Clock) -> int:
    return math.ceil(_BLOCK_ROWS / (2 * clock.series * clock.rows.stop))


def _batch(world: World, index: int) -> WorldResponse:
    """Whole blocks of fresh replicates, the same in every call and apart from any sample."""
    clock, rows = world.averaging_clock, _LOOP_BATCH_ROWS if world.graph.looped else _BATCH_ROWS
    block = _pairs_a_block(clock)
    pairs = block * math.ceil(rows / (2 * block * clock.series * clock.rows.stop))
    return world.mirrored_response(0, index * pairs, pairs, "truth")


def _by_block(values: Array, world: World) -> Array:
    """The mean over each block's rows, of quantities × rows."""
    clock = world.averaging_clock
    return values.reshape(len(values), -1, 2 * _pairs_a_block(clock) * clock.table_rows).mean(axis=2)


def _spend_by_block(response: WorldResponse, world: World) -> Array:
    """Channels × blocks, where rows before today's count as 0. Spend that is as often below 0 as above has a mean
    of 0, not of a rounding error."""
    rows = response.spend.T
    if world.today.rows is not None:
        rows = rows * world.today.inside(len(response.spend))
    spend, size = _by_block(rows, world), np.abs(response.spend).mean(axis=0)
    return np.where(np.abs(spend) < 1e-12 * size[:, None], 0, spend)


@lru_cache(maxsize=4)
def _largest_jump(world: World) -> float:
    """The most that one rare event could add to the outcome or take from it, found by forcing each, and all at once.

    A simulation that has met such an event a few times, or never, would not show that in its SE.
    """
    mechanism, today = world.mechanism.averaged, Plans.scaling(np.ones(len(world.channels)))
    equations = {node: mechanism.equations.get(node) for node in mechanism.needed_today}
    equations[world.outcome] = mechanism.mean_outcome
    events = [(node, call) for node, equation in equations.items() for call in jumps(equation)]
    if not events:
        return 0.0
    response, rare, sizes = _batch(world, 0), {}, [0.0]
    for node, call in events:
        with np.errstate(all="ignore"):
            happens = np.asarray(response.evaluator.value(node, call, response.today)) != 0
        if happens.size > response.shape[1] and min(happens.mean(), 1 - happens.mean()) < _RARE:
            rare[node, call] = np.float64(happens.mean() < 0.5)
    for forced in [*({event: value} for event, value in rare.items()), rare] if rare else ():
        changed = {node: replaced(each, node, forced) for node, each in mechanism.equations.items()}
        # An event that breaks the equations is one that they guard against, and so cannot happen.
        with suppress(InputError):
            other = WorldResponse(
                Mechanism(changed, world.graph), response.evaluator.clock, response.evaluator.noise
            )
            sizes.append(abs(other.means(today) - response.means(today))[0])
    # In a panel, one event may strike every group.
    return max(sizes) * world.clock.series


def _true_ratios(
    world: World,
    totals: Callable[[WorldResponse], tuple[Array, Array]],
    floor: Array | float,
    jump: float = 0,
) -> Truth:
    """E[top] / E[bottom], where `totals` gives each as quantities × blocks.

    Replicates are added until each SE is under RELATIVE_ERROR of its value, or under `floor`. The SE
    allows for one more event that moves the top by `jump`, wherever that is over the floor.
    """
    batches: list[Array] = []
    blocks, work, next_look = 0, 0, float(_ENOUGH_BLOCKS)
    while True:
        response = _batch(world, len(batches))
        with np.errstate(all="ignore"):
            batches.append(np.array(totals(response)))
        blocks += batches[-1].shape[2]
        work += response.evaluator.work + _WORK_A_NUMBER * batches[-1].shape[1] * len(response.spend)
        exhausted = work > _MAX_WORK and blocks >= _FEWEST_BLOCKS
        if blocks < next_look and not exhausted:
            continue
        top, bottom = np.concatenate(batches, axis=2)
        value, mcse = _ratio(top, bottom)
        with np.errstate(all="ignore"):
            one_more = jump / np.abs(len(batches) * len(response.spend) * bottom.mean(axis=1))
        mcse = np.where(one_more > floor, np.hypot(mcse, one_more), mcse)
        if not (mcse > np.maximum(RELATIVE_ERROR * np.abs(value), floor)).any():
            return Truth(value, mcse)
        if exhausted:
            note = f"the truth is less precise than {RELATIVE_ERROR:.1%}; see its Monte Carlo SE"
            return Truth(value, mcse, (f"{world.path}: {note}",))
        next_look = 1.2 * blocks


def _ratio(top: Array, bottom: Array) -> tuple[Array, Array]:
    """The ratio of means, and its delta-method SE. Both are NaN if either is not finite."""
    with np.errstate(all="ignore"):
        scale = bottom.mean(axis=1, keepdims=True)
        value = top.mean(axis=1, keepdims=True) / scale
        mcse = ((top - value * bottom) / scale).std(axis=1, ddof=1) / math.sqrt(top.shape[1])
    defined = np.isfinite(mcse)
    return np.where(defined, value[:, 0], np.nan), np.where(defined, mcse, np.nan)


def expected_spend(world: World) -> Array:
    """Today's mean spend a row, by channel."""

    def totals(response: WorldResponse) -> tuple[Array, Array]:
        spend = _spend_by_block(response, world)
        return spend, np.full_like(spend, world.today.share)

    return _true_ratios(world, totals, 0.005 * _batch(world, 0).spend.std(axis=0)).value


def steps(world: World) -> dict[str, float]:
    """Each channel's step for the ATE: the file's, or 10% of its expected spend."""
    given = {channel: world.settings.step_of(channel) for channel in world.channels}
    spend = np.zeros(len(given)) if all(given.values()) else expected_spend(world)
    return {
        channel: step or float(f"{DEFAULT_STEP * mean:.4g}")
        for (channel, step), mean in zip(given.items(), spend, strict=True)
    }


def true_effects(world: World, wanted: Sequence[Contrast]) -> Truth:
    """Δ expected outcome / Δ expected spend, for today's spend. NaN, with a note, where a plan breaks the equations."""
    pairs = plan_pairs(world.channels, wanted, world.today)
    faults: dict[int, str] = {}
    spends = np.zeros(len(wanted), dtype=bool)

    def gain(response: WorldResponse, index: int) -> Array:
        if index not in faults:
            try:
                return change(response.outcomes(pairs[2 * index : 2 * index + 2]))
            except InputError as error:
                faults[index] = f"under its plan, {error}"
        return np.full((1, len(response.spend)), np.nan)

    def totals(response: WorldResponse) -> tuple[Array, Array]:
        gains = np.vstack([_by_block(gain(response, index), world) for index in range(len(wanted))])
        added = change(pairs.shift).sum(axis=1, keepdims=True) * world.today.share
        spent = change(pairs.scale) @ _spend_by_block(response, world) + added
        spends[spent.any(axis=1)] = True
        return gains, spent

    def fault(index: int) -> str:
        if index in faults:
            return faults[index]
        if spends[index]:
            return "its numbers are too large to average"
        hint = "; give the world a `step`" if wanted[index].estimand == "ate" else ""
        when = "" if world.today.rows is None else f" in the last {world.settings.today:,} periods"
        return f"the channel's mean spend is 0{when}{hint}"

    truth = _true_ratios(world, totals, ABSOLUTE_ERROR / world.settings.margin, _largest_jump(world))
    notes = [
        f"{world.path}: the {wanted[index].estimand} of {wanted[index].channel} is undefined: {fault(index)}"
        for index in np.flatnonzero(np.isnan(truth.value)).tolist()
    ]
    return Truth(truth.value, truth.mcse, (*truth.notes, *notes))


def true_grid(world: World, channel: str) -> Array:
    """Levels of spend that span what the channel spends in this world."""
    return spend_grid(_batch(world, 0).spend[:, world.channels.index(channel)])


def true_curve(world: World, channel: str, grid: Array) -> Truth:
    """The expected outcome when the channel always spends each level, less that at the middle level."""

    def totals(response: WorldResponse) -> tuple[Array, Array]:
        lift = from_middle(_by_block(curves(response, channel, grid).ice, world))
        return lift, np.ones_like(lift)

    return _true_ratios(
        world, totals, ABSOLUTE_ERROR / world.settings.margin * np.ptp(grid), _largest_jump(world)
    )


# Near the best budget profit is flat, so an error in its place costs only that error squared.
SEARCH_ROWS = 20_000


def fresh_response(world: World, rows: int, purpose: str, seed: int = 0) -> WorldResponse:
    """The true response on about this many rows, apart from any sample."""
    clock = world.averaging_clock
    pairs = max(1, round(rows / (2 * clock.series * max(clock.periods, clock.length / _PERIODS_A_ROW))))
    return world.mirrored_response(seed, 0, pairs, purpose)


def problem_of(world: World, name: str, response: Response) -> Problem:
    """The world's budget problem over today's spend, for its true response or for a model of one of its data sets."""
    return Problem.of(name, response, world.settings.bounds, world.settings.margin, world.today)


def best_budgets(world: World, rows: int = SEARCH_ROWS) -> dict[str, Array]:
    """The most profitable multipliers of today's spend, for each problem."""
    response, settings = fresh_response(world, rows, "truth"), world.settings
    if (
        settings.margin * _largest_jump(world)
        > _TELLING * SEARCH_ROWS * np.abs(response.spend).mean(axis=0).sum()
    ):
        raise InputError(f"{world.path}: the outcome rests on an event that is too rare to simulate")
    with within(f"{world.path}: within its bounds"):
        return {name: best_budget(response, problem_of(world, name, response)) for name in PROBLEMS}
