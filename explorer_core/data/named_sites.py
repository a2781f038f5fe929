"""`Sites`: a list of named candidate sites or existing sites."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.data.kinds import Kind
from explorer_core.problem.euclidean import rows_at


@dataclass(frozen=True, eq=False)
class Sites:
    """Named sites, whose `points` (m, d) are scaled as the rows are, and whose `values` are in the file's units.

    With a table of distances both are column numbers, (m, 1). `coordinates` (m, 2) are latitude and longitude. They
    and the `capacities` (m,) are NaN where they are not known.
    """

    names: tuple[str, ...]
    points: Array
    values: Array
    coordinates: Array
    capacities: Array

    @classmethod
    def of(cls, names: Sequence[str], points: Array, values: Array, kind: Kind) -> "Sites":
        """Return sites with no capacities, which have coordinates if this kind of data does."""
        return cls(tuple(names), points, values, kind.coordinates(values), np.full(len(names), np.nan))

    def __len__(self) -> int:
        return len(self.names)

    def taken(self, which: Ints) -> "Sites":
        names = tuple(self.names[j] for j in which)
        return Sites(names, self.points[which], self.values[which], self.coordinates[which], self.capacities[which])

    def followed_by(self, other: "Sites") -> "Sites":
        arrays = ("points", "values", "coordinates", "capacities")
        joined = (np.concatenate([getattr(self, name), getattr(other, name)]) for name in arrays)
        return Sites((*self.names, *other.names), *joined)

    def at(self, points: Array) -> Ints:
        """Return, for each of these points, the first site that stands exactly there, or −1."""
        matches = [rows_at(self.points, point) for point in points]
        return np.array([found[0] if len(found) else -1 for found in matches], dtype=np.intp)
