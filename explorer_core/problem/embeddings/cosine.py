"""Cosine distance: the Euclidean distance between rows of length 1, whose square is 2 − 2 cos θ."""

import numpy as np

from explorer_core.arrays import Array
from explorer_core.errors import InputError
from explorer_core.phrases import rows_named

_ROUNDING = 1e-9  # of a length of 1


class Cosine:
    name = "cosine"
    notes: tuple[str, ...] = ()

    def place(self, points: Array, name: str = "X") -> Array:
        """Scale vectors (m, d) to length 1."""
        largest = np.maximum(points.max(axis=1), -points.min(axis=1))
        if (rows := np.flatnonzero(largest == 0)).size:
            raise InputError(f"{name} has only zeros in {rows_named(rows)}, and cosine distance needs a direction.")
        unit = points / largest[:, None]  # or the squares of tiny numbers would vanish
        unit /= np.sqrt(np.einsum("ij,ij->i", unit, unit))[:, None]
        return unit

    def place_start(self, sites: Array) -> Array:
        """Shorten starting sites that are longer than 1. A shorter one stays, as a mean of unit rows is shorter."""
        lengths = np.linalg.norm(sites, axis=1, keepdims=True)
        return sites / np.where(lengths > 1 + _ROUNDING, lengths, 1)
