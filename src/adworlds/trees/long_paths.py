"""Leaves with too many players for a table of every pattern. Only the patterns that occur are worked out.

Let xᵢ be 1 if the row passes player i's sides, and zᵢ the chance that i passes while absent. A leaf of value 1 gives

    φᵢ = (xᵢ − zᵢ) ∫₀¹ Π over the other players m of (zₘ + t (xₘ − zₘ)) dt     (Owen, 1972),

and a pair's interaction index has both (xᵢ − zᵢ) (xⱼ − zⱼ) before the integral, and neither within it.
"""

from functools import cache

import numpy as np
from scipy.special import beta

from adworlds.arrays import Array, Flags, Indices
from adworlds.trees.forest import Leaves, Singles

# At most this many pairs of patterns are held at once.
_PAIRS = 1 << 20


def add_leaf(leaf: Leaves, players: Indices, rows: Singles, background: Singles, out: Array) -> float:
    """As `kernel.add_values`, for one leaf."""
    own, pairs = np.unique(players[leaf.feature]), out.shape[1] > 1
    sides_of = own[:, None] == players[leaf.feature]
    passed, pattern_of = _patterns(leaf, sides_of, rows)
    if background.shape[1]:
        others, places = (passed, pattern_of) if background is rows else _patterns(leaf, sides_of, background)
        shares = np.bincount(places) / len(places)
        parts = np.array_split(passed, 1 + len(passed) * len(others) // _PAIRS)
        found = np.concatenate([_in_background(part, others, shares, pairs) for part in parts])
        base = shares @ others.all(axis=1)
    else:
        chances = np.where(sides_of, leaf.share, 1).prod(axis=1)
        found, base = _by_cover(passed, chances, pairs), chances.prod()
    found *= leaf.value[0]
    for i, j in zip(*np.tril_indices(len(own), m=found.shape[2]), strict=True):
        out[own[i], own[j] * pairs] += found[pattern_of, i, j]
    return float(leaf.value[0] * base)


def _patterns(leaf: Leaves, sides_of: Flags, rows: Singles) -> tuple[Flags, Indices]:
    """The distinct [pattern, player] that the rows pass, and each row's pattern."""
    x = rows[leaf.feature].T
    fails = (x < leaf.low) | (x >= leaf.high) | (np.isnan(x) & ~leaf.takes_missing)
    passed = fails.astype(np.float32) @ sides_of.T.astype(np.float32) == 0
    # Whole numbers sort faster than bytes do, but hold only so many players.
    if (k := len(sides_of)) < 63:
        keys = passed @ (1 << np.arange(k))
    else:
        keys = np.ascontiguousarray(passed).view(f"V{k}").ravel()
    _, firsts, pattern_of = np.unique(keys, return_index=True, return_inverse=True)
    return passed[firsts], pattern_of


@cache
def _quadrature(k: int) -> tuple[Array, Array]:
    """Gauss–Legendre points and weights on (0, 1), which are exact for a product of k straight lines."""
    points, weights = np.polynomial.legendre.leggauss(k // 2 + 1)
    return (points + 1) / 2, weights / 2


def _by_cover(passed: Flags, chances: Array, pairs: bool) -> Array:
    t, weights = _quadrature(len(chances))
    steps = (passed - chances)[:, None]
    factors = chances + t[:, None] * steps
    ratios = steps / np.where(factors == 0, 1, factors)
    terms = ratios * (weights * factors.prod(axis=2))[..., None]
    return _laid_out(terms.sum(axis=1), terms.swapaxes(1, 2) @ ratios if pairs else None)


def _in_background(passed: Flags, others: Flags, shares: Array, pairs: bool) -> Array:
    """The leaf is reached if the a players that the background fails are present, and the b that the row fails
    are absent. The product is then tᵃ (1 − t)ᵇ, whose integral is a beta function."""
    present, absent = (~others).astype(float), (~passed).astype(float)
    possible = (absent @ present.T == 0) * shares
    a, b, sizes = (~others).sum(axis=1), (~passed).sum(axis=1), np.arange(passed.shape[1] + 1)

    def integral(less_a: int, less_b: int) -> Array:
        # Where an exponent would be negative, no player has that term.
        table = beta(np.maximum(sizes + 1 - less_a, 1), np.maximum(sizes + 1 - less_b, 1)[:, None])
        return possible * table[:, a][b]

    values = integral(1, 0) @ present - absent * integral(0, 1).sum(axis=1, keepdims=True)
    if not pairs:
        return _laid_out(values, None)
    mixed = (integral(1, 1) @ present)[:, :, None] * absent[:, None]
    both_present = np.tensordot(integral(2, 0), present[:, :, None] * present[:, None], 1)
    both_absent = integral(0, 2).sum(axis=1)[:, None, None] * absent[:, :, None] * absent[:, None]
    return _laid_out(values, both_present + both_absent - mixed - mixed.swapaxes(1, 2))


def _laid_out(values: Array, indices: Array | None) -> Array:
    if indices is None:
        return values[..., None]
    return np.where(np.eye(values.shape[1], dtype=bool), values[..., None], indices / 2)
