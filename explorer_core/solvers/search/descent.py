"""A quick, inexact Lloyd for costs that are sums, for the search to try its moves with.

All sites move at once to a weighted mean of their points (the mean for Σ r², Weiszfeld's step for Σ r), with momentum.
"""

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array, Ints
from explorer_core.runtime.pausing import Meter, Work

_CHUNK = 2**16  # distances held at once: they stay in the processor's cache
_PASSES = 300
_CALL = 40_000  # the work of one pass over no points


class Cloud(Meter):
    """Points Y (n, d) with `weights` (n,) or None, and the work spent on them. Y must lie around the origin."""

    def __init__(self, Y: Array, power: float, weights: Array | None = None) -> None:
        super().__init__()
        self.Y, self.power, self.weights = Y, power, weights
        self.norms = np.einsum("ij,ij->i", Y, Y)
        self.mass = len(Y) if weights is None else float(weights.sum())
        self.spread = float(np.average(self.norms, weights=weights))
        self.columns: Array = np.empty(0, dtype=np.float16)  # until `sharpen`
        self.exact = True

    def sharpen(self, cost: float, k: int) -> Work[None]:
        """Choose the quickest arithmetic that can tell costs near this one apart.

        A matrix product loses the digits by which ‖y‖² exceeds r², so tight clusters far apart need differences.
        """
        (n, d), typical = self.Y.shape, (cost / self.mass) ** (2 / self.power)
        self.exact = self.Y.size * k < 5_000 or typical < 1e-7 * self.spread
        dtype = np.float64 if self.exact or typical < 2e-3 * self.spread else np.float32
        if self.columns.dtype != dtype:
            self.columns = np.ones((d + 2, n), dtype=dtype)  # y, 1 and ‖y‖²
            self.columns[d + 1] = self.norms
            for start in range(0, n, size := max(64, _CHUNK // d)):
                self.columns[:d, start : start + size] = self.Y[start : start + size].T
                if self.spend(2 * d * min(n, size)):
                    yield

    @property
    def noise(self) -> float:
        """The share of a cost that rounding may hide."""
        return 1e-6 if self.columns.dtype == np.float32 else 1e-9

    def pass_work(self, k: int, rows: int | None = None) -> float:
        d = self.Y.shape[1]
        each = 1.5 + 0.4 * d if self.exact else (0.8 + 0.05 * d) * self.columns.itemsize / 4
        return _CALL + (len(self.Y) if rows is None else rows) * (k + 4) * each

    def squared(self, sites: Array, part: slice = slice(None)) -> Array:
        """Squared distances (k, rows). Those from a matrix product can fall just below 0."""
        k, d = sites.shape
        if self.exact:
            squared = cdist(sites, self.Y[part], "sqeuclidean")
        else:
            factors = np.ones((k, d + 2), dtype=self.columns.dtype)
            factors[:, :d], factors[:, d] = -2 * sites, np.einsum("ij,ij->i", sites, sites)
            squared = factors @ self.columns[:, part]
        self.spent += self.pass_work(k, squared.shape[1])
        return squared

    def terms(self, squared: Array, part: slice = slice(None)) -> Array:
        """What the points cost at these squared distances (…, rows)."""
        terms = squared if self.power == 2 else np.abs(squared) ** (self.power / 2)
        return terms if self.weights is None else terms * self.weights[part].astype(terms.dtype)

    def part(self, rows: Ints) -> "Cloud":
        """Some of the points, with the same arithmetic."""
        part = Cloud(self.Y[rows], self.power, None if self.weights is None else self.weights[rows])
        part.columns, part.exact = self.columns.take(rows, axis=1), self.exact
        return part

    def shuffle(self, rng: np.random.Generator) -> Work[None]:
        order = rng.permutation(len(self.Y))
        yield
        self.Y, self.norms = self.Y.take(order, axis=0), self.norms[order]
        yield
        for j in range(len(self.columns)):
            self.columns[j] = self.columns[j, order]
            if self.spend(5 * len(order)):
                yield

    def _parts(self, k: int, rows: range | None = None) -> list[slice]:
        size, rows = max(512, _CHUNK // k), rows or range(len(self.Y))
        return [slice(start, min(start + size, rows.stop)) for start in rows[::size]]

    def two_nearest(self, sites: Array) -> Work[tuple[Ints, Array, Array]]:
        """Each point's site, and its squared distances to that and to the next nearest."""
        found = []
        for part in self._parts(len(sites)):
            squared = self.squared(sites, part)
            at = squared.argmin(axis=0), np.arange(squared.shape[1])
            first, squared[at] = squared[at], np.inf
            found.append((at[0], first, squared.min(axis=0)))
            if self.spend(squared.size):
                yield
        labels, first, second = map(np.concatenate, zip(*found, strict=True))
        return labels, first, second

    def descend(
        self, sites: Array, tolerance: float, bar: float = np.inf, passes: int = _PASSES
    ) -> Work[tuple[Array, float]]:
        """Sites at which a pass gains less than `tolerance` of the cost, and their cost.

        Gives up early when the gains are too slow to bring the cost under `bar`.
        """
        best, ahead, settled, streak = (sites, np.inf), sites, sites, 0
        for _ in range(passes):
            cost, step, mass = yield from self.step(ahead, tolerance)
            target, gain = ahead + step, mass @ (step * step).sum(axis=1)
            if cost >= best[1]:
                if streak <= 1:
                    break
                ahead, streak = settled, 1  # momentum overshot
                continue
            drop, best = best[1] - cost, (ahead, cost)
            if max(gain, min(drop / 4, 1e3 * gain)) <= tolerance * cost or cost - bar > 12 * max(drop, gain):
                break
            ahead, settled = target + streak / (streak + 2) * (target - settled), target
            streak += 1
        return best

    def step(self, sites: Array, tolerance: float, rows: range | None = None) -> Work[tuple[float, Array, Array]]:
        """The cost at `sites`, their step (k, d) and the weight (k,) that pulls each, from all the rows or these."""
        cost, sums = 0.0, np.zeros((sites.shape[1] + 1, len(sites)))
        smallest = 1e-30 if self.columns.dtype == np.float32 else 1e-280
        for part in self._parts(len(sites), rows):
            squared = self.squared(sites, part)
            least = squared.min(axis=0)
            owners = np.equal(squared, least, out=squared, casting="unsafe")
            share, columns = float(self.terms(least, part).sum(dtype=np.float64)), self.columns[:-1, part]
            if self.power != 2:
                # Without a floor a site that sits on a point would never leave it.
                typical = share * len(self.Y) / (len(least) * self.mass)
                least = np.maximum(least, max((tolerance**0.75 * typical) ** (2 / self.power), smallest))
                columns = columns * (self.terms(least, part) / least)
            elif self.weights is not None:
                columns = columns * self.weights[part].astype(columns.dtype)
            cost += share
            sums += columns @ owners.T
            if self.spend(0):
                yield
        mass = sums[-1]
        step = (sums[:-1] - mass * sites.T) / (np.maximum(mass, 1e-300) * max(1, self.power - 1))
        return max(cost, 0.0), step.T, mass
