"""Which inputs the data can tell apart."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import qr

from adworlds.arrays import Array, Indices
from adworlds.models.fit import Inputs

# On columns scaled to unit variance, less independent variation than this is rounding error.
TOLERANCE = 1e-7


@dataclass(frozen=True)
class Basis:
    """An intercept, and a largest independent set of columns, centred and scaled."""

    kept: Indices
    centre: Array
    scale: Array

    @classmethod
    def of(cls, matrix: Array) -> Basis:
        centre, scale = matrix.mean(axis=0), matrix.std(axis=0)
        kept = np.flatnonzero(scale > 1e-12 * np.abs(centre))
        if len(kept):
            triangle, order = qr((matrix[:, kept] - centre[kept]) / scale[kept], mode="r", pivoting=True)
            rank = np.sum(np.abs(np.diag(triangle)) > TOLERANCE * np.sqrt(len(matrix)))
            kept = np.sort(kept[order[:rank]])
        return cls(kept, centre[kept], scale[kept])

    def scaled(self, matrix: Array) -> Array:
        return (matrix[..., self.kept] - self.centre) / self.scale

    def design(self, matrix: Array) -> Array:
        return np.concatenate([np.ones((*matrix.shape[:-1], 1)), self.scaled(matrix)], axis=-1)


def linear_residuals(matrix: Array, target: Array) -> Array:
    """What least squares on the columns and an intercept leaves of the target."""
    design = Basis.of(matrix).design(matrix)
    return target - design @ np.linalg.lstsq(design, target)[0]


def inestimable(inputs: Inputs) -> dict[str, str]:
    """The channels whose effect no model could learn from these rows, each with the reason."""
    rows, width = inputs.matrix.shape
    rank = len(Basis.of(inputs.matrix).kept)
    if rank == width:
        return {}
    reasons = {}
    for channel, spend, own in zip(inputs.channels, inputs.spend.T, inputs.membership, strict=True):
        if not len(Basis.of(spend[:, None]).kept):
            reasons[channel] = f"{channel} cannot be estimated: its spend never varies"
        elif len(Basis.of(inputs.matrix[:, own == 0]).kept) == rank:
            cause = "there are too few rows" if rows <= width else "other columns fix its spend exactly"
            reasons[channel] = f"{channel} cannot be estimated: {cause}"
    return reasons
