"""The best budget of any response, found without derivatives, since a tree's are all zero.

Each pass traces every channel's profit along a grid with the others held still, and solves the problem
as if those profiles added up: exactly and globally, so that an S-curve cannot trap it. The move is kept
if the response itself agrees that it gains. Passes over the whole range come first, then ever narrower
ones. Widths and tolerances are shares of total spend, so the answer is the same in any currency.
"""

import numpy as np

from adworlds.arrays import Array
from adworlds.response.budgets import Problem
from adworlds.response.plans import Response

WIDE_POINTS, NARROW_POINTS = 13, 4
# How far each narrow pass may move a channel, as a share of the widest channel's range.
NARROW_REACHES = (1 / 10, 1 / 25, 1 / 80)
CORNERS = 32
_MONEY_STEPS = 160
_NEGLIGIBLE = 1e-7
_MANY_ROWS = 1000


def best_budget(response: Response, problem: Problem) -> Array:
    """The multipliers with the most profit. Where nothing is gained by moving, today's are kept."""
    if np.count_nonzero(problem.high > problem.low) < (2 if problem.name == "fixed" else 1):
        return problem.today
    searches = [_Search(response, problem, problem.today)]
    interacts = not searches[0].adds_up()
    searches[0].improve(1, WIDE_POINTS)
    if interacts:
        # The best budget near today's may not be the best of all. Try again from the best corner, and
        # from the mirror image of what was found.
        corners = np.array(_corners(problem))
        best_corner = corners[np.nanargmax(problem.profit(response, corners))]
        for start in (best_corner, problem.nearest(2 - searches[0].budget)):
            searches.append(_Search(response, problem, start))
            searches[-1].improve(1, WIDE_POINTS)
    for search in searches:
        search.improve(NARROW_REACHES[0], NARROW_POINTS)
    search = max(searches, key=lambda each: each.profit)
    if interacts:
        search.improve(1, WIDE_POINTS)
    for reach in NARROW_REACHES[1:]:
        search.improve(reach, NARROW_POINTS)
    return search.budget


def _corners(problem: Problem) -> list[Array]:
    """Corners of the bounds, where channels that only pay together show it."""
    shape = (CORNERS, len(problem.spend))
    corners = np.random.default_rng(0).integers(2, size=shape)
    corners[:2] = [[0], [1]]
    return [
        problem.nearest(np.where(corner, problem.high, problem.low)) for corner in np.unique(corners, axis=0)
    ]


class _Search:
    def __init__(self, response: Response, problem: Problem, start: Array) -> None:
        self.response, self.problem, self.budget = response, problem, start
        self.profit = problem.profit(response, self.budget)[0]
        self.size = np.abs(problem.spend).sum()
        self.movable = np.flatnonzero(problem.high > problem.low)

    def room(self) -> Array:
        """2 × movable channels: the most money that each can give up, and gain."""
        problem = self.problem
        lowest, highest = ((np.array([problem.low, problem.high]) - self.budget) * problem.spend)[
            :, self.movable
        ]
        if problem.name == "free":
            return np.array([lowest, highest])
        # A channel can gain only what the others can give up.
        return np.array(
            [np.maximum(lowest, highest - highest.sum()), np.minimum(highest, lowest - lowest.sum())]
        )

    def gains(self, moves: Array) -> Array:
        """What each row of moves in money would gain."""
        budgets = np.tile(self.budget, (len(moves), 1))
        budgets[:, self.movable] += moves / self.problem.spend[self.movable]
        # Rounding can leave a bound of zero just below it, where a curve may be undefined.
        return self.problem.profit(self.response, np.maximum(budgets, 0)) - self.profit

    def profiles(self, moves: Array) -> Array:
        """What each move (movable channels × points) would gain by itself."""
        alone = moves[:, :, None] * np.eye(len(moves))[:, None, :]
        # One call is quickest, unless the rows are so many that the still channels are worth computing once.
        calls = alone if len(self.response.spend) > _MANY_ROWS else [alone.reshape(-1, len(moves))]
        return np.concatenate([self.gains(each) for each in calls]).reshape(moves.shape)

    def adds_up(self) -> bool:
        """Whether moving all channels to their extremes gains the sum of moving each."""
        extremes = self.room()
        surprise = self.gains(extremes) - self.profiles(extremes.T).sum(axis=0)
        return bool(np.abs(surprise).max() < 1e-3 * self.size)

    def improve(self, reach: float, points: int) -> None:
        """One pass, over this share of the widest channel's range."""
        problem, room = self.problem, self.room()
        limit = reach * np.ptp(room, axis=0).max()
        lowest, highest = np.clip(room, -limit, limit)
        moves = np.linspace(lowest, highest, points, axis=1)
        gains = np.nan_to_num(self.profiles(moves), nan=-1e3 * self.size) - _NEGLIGIBLE * np.abs(moves)
        # Standing still is always an option, and gains nothing.
        moves, gains = (np.hstack([each, np.zeros((len(each), 1))]) for each in (moves, gains))
        order = np.arange(len(moves))[:, None], moves.argsort(axis=1)
        moves, gains = moves[order], gains[order]
        if problem.name == "free":
            chosen = moves[np.arange(len(moves)), gains.argmax(axis=1)]
            alternatives = [chosen * (np.arange(len(moves)) == gains.max(axis=1).argmax())]
        else:
            chosen, alternatives = _balanced_moves(moves, gains), []
        # Where channels interact, part of the move may gain when the whole does not.
        candidates = np.array([chosen, chosen / 2, chosen / 4, *alternatives])
        gained = np.nan_to_num(self.gains(candidates))
        if gained.max() > _NEGLIGIBLE * self.size:
            step = np.zeros_like(self.budget)
            step[self.movable] = candidates[gained.argmax()] / problem.spend[self.movable]
            self.budget = np.clip(self.budget + step, problem.low, problem.high)
            self.profit += gained.max()


def _balanced_moves(moves: Array, gains: Array) -> Array:
    """The moves that sum to zero and gain most, by dynamic programming over small steps of money."""
    unit = np.ptp(moves, axis=1).sum() / _MONEY_STEPS
    if unit <= 0:
        return np.zeros(len(moves))
    best, options, choices = np.zeros(1), [], []
    for amounts, gain in zip(moves, gains, strict=True):
        steps = np.arange(np.ceil(amounts[0] / unit - 1e-9), np.floor(amounts[-1] / unit + 1e-9) + 1)
        padding = np.full(len(steps) - 1, -np.inf)
        # Entry [s, k]: the channels so far take s − k steps above their lowest, and this one takes k.
        places = np.arange(len(best) + len(padding))[:, None] + np.arange(len(steps))[::-1]
        totals = np.concatenate([padding, best, padding])[places] + np.interp(steps * unit, amounts, gain)
        options.append(steps)
        choices.append(totals.argmax(axis=1))
        best = totals[np.arange(len(totals)), choices[-1]]
    state, chosen = -int(sum(steps[0] for steps in options)), []
    for steps, choice in zip(options[::-1], choices[::-1], strict=True):
        chosen.append(steps[choice[state]] * unit)
        state -= choice[state]
    return np.array(chosen[::-1])
