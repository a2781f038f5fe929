"""Triangle cuts, Z_ij + Z_ih ≤ Z_ii + Z_jh: if i is with j and with h, then j is with h."""

import numpy as np
from scipy.sparse import csc_array, csr_array

from explorer_core.arrays import Array, Ints
from explorer_core.checker.sdp_dual import cut_coefficients

INNER = 3  # steps of a projection; it starts from the last one's multipliers, so a few are enough
STEP = 1.4  # times the step that is safe by row sums, a bound that mixed signs leave slack
PRUNE = 0.03  # of the mean multiplier: many cuts say much the same, so few ever fall to exactly 0
SLACK = 1e-4  # a smaller violation, as a share of Z_ii, is noise
_LIGHTEST = 1e-8  # the least root of a weight, beside the mean, that float32 is asked to divide by


class Cuts:
    """The cuts `keys` (m,), each (i·n + j)·n + h, as a sparse operator on the entries of Z that they touch.

    `touched` are those entries' flat positions in Z's upper triangle. They include `zeros`, which are held at 0.
    """

    def __init__(self, keys: Ints, n: int, zeros: Ints, sample_weight: Array | None = None) -> None:
        self.keys, self.n = keys, n
        triangles = self.triangles
        i, j, h = triangles.T
        entries = [np.minimum(a, b) * n + np.maximum(a, b) for a, b in ((i, j), (i, h), (i, i), (j, h))]
        self.touched, columns = _renumber(np.column_stack(entries).ravel(), zeros, n * n)
        # An entry off the diagonal stands twice in Z, so it moves half as far.
        share = np.where(self.touched % (n + 1), 0.5, 1).astype(np.float32)
        coefficients = cut_coefficients(triangles, sample_weight).astype(np.float32).ravel()
        sizes = np.abs(coefficients)
        starts = np.arange(0, len(columns) + 1, 4, dtype=np.int32)
        crowd = (np.bincount(columns, sizes, len(share)) * share).astype(np.float32)
        load = (crowd[columns] * sizes).reshape(-1, 4) @ np.ones(4, dtype=np.float32) / STEP
        shape = (len(keys), len(share))
        self._ascent = csr_array((coefficients / np.repeat(load, 4), columns, starts), shape=shape)
        self._adjoint = csc_array((coefficients * share[columns], columns, starts), shape=shape[::-1])
        self._zeros = np.searchsorted(self.touched, zeros)

    @property
    def triangles(self) -> Ints:
        """Each cut's i, j and h: (m, 3)."""
        return np.column_stack(np.unravel_index(self.keys, (self.n,) * 3))

    def push(self, y: Array) -> Array:
        """Return Σ y_c A_c at the touched entries."""
        return self._adjoint @ y

    def entries(self, t: Array, push: Array) -> Array:
        """The touched entries of the projection, from their values t before it."""
        values = np.maximum(t - push, 0)
        values[self._zeros] = 0
        return values

    def improve(self, t: Array, y: Array, push: Array) -> tuple[Array, Array]:
        """Return better multipliers for projecting t on the cuts, and their push, by accelerated ascent from y."""
        ahead = y
        for step in range(INNER):
            before, y = y, self._ascent @ self.entries(t, push)
            y += ahead
            np.maximum(y, 0, out=y)
            ahead = y + step / (step + 3) * (y - before) if 0 < step < INNER - 1 else y
            push = self.push(ahead)
        return y, push


def _renumber(positions: Ints, others: Ints, size: int) -> tuple[Ints, Ints]:
    """The distinct numbers in both arrays, all below `size`, and where each of `positions` is among them."""
    used = np.zeros(size, dtype=bool)
    used[positions] = used[others] = True
    distinct = np.flatnonzero(used)
    number = np.empty(size, dtype=np.int32)
    number[distinct] = np.arange(len(distinct))
    return distinct, number[positions]


def relative_roots(weights: Array) -> Array:
    """The roots of the weights (n,) over their mean, in float32 and safe to divide by."""
    return np.maximum(np.sqrt(weights / weights.mean()), _LIGHTEST).astype(np.float32)


def violated(Z: Array, tries: int, rng: np.random.Generator, sample_weight: Array | None = None) -> tuple[Ints, Array]:
    """Find some cuts that Z violates: their keys, and their violations as shares of Z_ii.

    Trying every triangle would take n³. Instead each i draws a j with odds Z_ij, takes the worst h for that j, and
    then the worst j for that h: n² a try, and the cuts are spread over many entries, which the projection likes.
    """
    odds = np.maximum(Z, 0).cumsum(dtype=float)
    if sample_weight is not None:
        roots = relative_roots(sample_weight)
        Z = Z / roots / roots[:, None]
    n = len(Z)
    rows = np.arange(n)
    diagonal = np.maximum(Z.diagonal(), 1 / n)  # which it is, but for the rows that weigh next to nothing
    ends = odds[n - 1 :: n]
    draws = ends - np.diff(ends, prepend=0) * (np.arange(tries)[:, None] + rng.random(n)) / tries
    gain, keys, excess = np.empty_like(Z), [], []
    for j in np.searchsorted(odds, draws.T).T % n:
        for _ in range(2):
            Z.take(j, axis=0, out=gain, mode="clip")
            h = np.subtract(Z, gain, out=gain).argmax(axis=1)
            excess.append((gain[rows, h] + Z[rows, j]) / diagonal - 1)
            keys.append((rows * n + np.minimum(j, h)) * n + np.maximum(j, h))
            j = h
    amounts = np.concatenate(excess)
    return np.concatenate(keys)[amounts > SLACK], amounts[amounts > SLACK]


def renewed(keys: Ints, y: Array, found: Ints, excess: Array, most: int) -> tuple[Ints, Array]:
    """The cuts that still matter and the worst of those found, up to `most`, in order and with their multipliers."""
    used = y > PRUNE * y.sum() / max(len(y), 1)
    keys, y = keys[used], y[used]
    found = found[np.argsort(-excess)[: most - len(keys)]]
    keys, first = np.unique(np.concatenate([keys, found]), return_index=True)
    return keys, np.concatenate([y, np.zeros(len(found), dtype=y.dtype)])[first]
