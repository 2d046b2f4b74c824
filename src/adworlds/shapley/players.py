"""Which columns enter and leave a coalition together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from adworlds.arrays import Indices
from adworlds.errors import InputError, unknown
from adworlds.files.settings import names_in

Grouping = Mapping[str, Sequence[str]] | Sequence[str] | None


@dataclass(frozen=True, eq=False)
class Players:
    """`of_column[j]` is the player that column j belongs to. `shown[i]` is the column that stands for i."""

    names: tuple[str, ...]
    of_column: Indices
    shown: Indices

    @classmethod
    def of(cls, columns: Sequence[str], nodes: Sequence[str], grouping: Grouping) -> "Players":
        """One player for each node, but for the groups given. "columns" makes each column its own."""
        owners = list(columns) if grouping == "columns" else _owners(columns, nodes, grouping)
        names = tuple(dict.fromkeys(owners))
        shown = [
            next((j for j, column in enumerate(columns) if column == owners[j] == name), owners.index(name))
            for name in names
        ]
        return cls(names, np.array([names.index(owner) for owner in owners]), np.array(shown))

    def __len__(self) -> int:
        return len(self.names)


def _owners(columns: Sequence[str], nodes: Sequence[str], grouping: Grouping) -> list[str]:
    if grouping is None:
        return list(nodes)
    if not isinstance(grouping, Mapping):
        raise InputError("`players` must be 'columns', or a mapping such as {'tv': ['tv', 'tv_lag1']}")
    claimed: dict[int, str] = {}
    for player, members in grouping.items():
        for member in names_in(members):
            found = [j for j, names in enumerate(zip(columns, nodes, strict=True)) if member in names]
            if not found:
                raise InputError(f"players: {unknown('column', member, [*nodes, *columns])}")
            if any(claimed.setdefault(j, player) != player for j in found):
                raise InputError(f"players: column {member!r} is in two groups; keep it in one")
    return [claimed.get(j, node) for j, node in enumerate(nodes)]
