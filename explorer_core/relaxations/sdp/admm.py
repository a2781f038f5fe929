"""ADMM, as Douglas–Rachford splitting, for the Peng–Wei SDP, with cuts and with pairs held together or apart.

One n × n state T is projected in turn on {Z ≥ 0, cuts}, giving Y, and on the spectral set, giving Z. ρ(Y − T) is a
multiplier at every step, so a valid bound is always one eigensolve away. The bound is in float64; the steps are in
float32 and on upper triangles, with zeros below.
"""

from copy import copy
from functools import partial
from typing import Self

import numpy as np
from scipy.linalg.blas import saxpy, ssyrk
from scipy.spatial.distance import squareform

from explorer_core.arrays import Array, Ints
from explorer_core.checker.sdp_dual import Multipliers, joined, pair_costs, spectral_bound
from explorer_core.problem.clustering import Clustering
from explorer_core.relaxations.sdp.cuts import Cuts, relative_roots, renewed, violated
from explorer_core.relaxations.sdp.eigenspace import LowRank, Subspace, nearest_low_rank, rayleigh_ritz
from explorer_core.runtime.resumable import Work
from explorer_core.runtime.threads import BEAT, run_in_thread

RHO = 4.0  # at first, times the largest scatter of a cluster along one direction: about what one more cluster is worth
RHO_LEAST, RHO_MOST, RHO_MOST_WITH_CUTS = 0.03, 10, 1.5  # times the first: a high ρ raises the rank, and so do cuts
RELAX = 1.8  # over-relaxation: the step converges below 2
SPARE = 4  # eigenvectors followed beyond Z's rank, so that it can grow; twice as many with cuts, which jolt it
KEPT = 0.7  # of the highest rank under cuts: vectors that left Z stay close to coming back, and would do so unseen
TRIES = 8  # a search for cuts finds up to twice as many for each point
MAX_CUTS = 150  # a point


class Admm:
    """The solver's state.

    Steps replace arrays and never overwrite them, T aside, so a copy and its original can go separate ways.
    `bound` is the best certified so far, by `multipliers`.
    """

    y: Array
    push: Array

    def __init__(self, distances: Array, start: Clustering) -> None:
        """`distances` are squared and condensed, as from pdist. `start` costs more than 0, and sets the unit.

        Its weights, if it has any, are all above 0.
        """
        self.distances = distances
        self.n = len(start.problem.X)
        self.k = start.k
        self.sample_weight = start.problem.sample_weight
        self.unit = start.cost
        self.rng = np.random.default_rng(0)
        self.steps = 0
        self._peak = 0
        self.zeros: Ints = np.empty(0, dtype=np.intp)
        self.bound = 0.0
        self.multipliers: Multipliers | None = None
        costs = squareform(pair_costs(distances, self.unit, self.sample_weight).astype(np.float32))
        self._begin(costs, start)
        self._use(np.empty(0, dtype=np.intp), np.empty(0, dtype=np.float32))

    def _begin(self, costs: Array, start: Clustering) -> None:
        """Set the first state from a clustering and the pairs' `costs` (n, n)."""
        self.space = Subspace(np.arange(self.n), self.sample_weight)
        T, self._first_rho = _first_state(costs, start.labels, start.problem.weights, self.rng)
        self.T, self.costs, self.rho = np.triu(T), np.triu(costs), self._first_rho
        clusters = np.eye(self.k)[1:, start.labels] * self.space.level
        guess = np.vstack([clusters, self.rng.standard_normal((SPARE, self.n))])
        self.Z = LowRank(self.space.basis(guess), np.ones(self.k - 1, dtype=np.float32), self.space.level)

    @classmethod
    def starting(cls, distances: Array, start: Clustering) -> Work[Self]:
        return run_in_thread(
            partial(cls, distances, start), len(start.problem.X) * (60 * len(start.problem.X) + start.k**2)
        )

    @property
    def nbytes(self) -> int:
        """The memory that it shares with no copy, roughly."""
        return self.T.nbytes + self.Z.V.nbytes + 80 * len(self.y)

    def branch(self, i: int, j: int, together: bool) -> "Admm":
        """A copy that looks only at the partitions with i < j together, or only at those with them apart."""
        child = copy(self)
        child.T, child.rng = self.T.copy(), self.rng.spawn(1)[0]
        if together:
            child.space = Subspace(joined(self.space.groups, i, j), self.sample_weight)
            child.Z = LowRank(child.space.basis(self.Z.V), self.Z.values[: child.space.dimension], self.Z.level)
        else:
            child.zeros = np.append(self.zeros, i * self.n + j)
            child._use(self.cuts.keys, self.y)
        child.reset_penalty()
        return child

    def set_distances(self, distances: Array) -> None:
        """Go on from the present state with other squared distances, for which nothing is certified yet."""
        self.distances = distances
        self.costs = np.triu(squareform(pair_costs(distances, self.unit, self.sample_weight).astype(np.float32)))
        self.bound = 0.0
        self.multipliers = None

    def advance(self, steps: int) -> Work[None]:
        M, end = np.empty_like(self.T), self.steps + steps

        def run(count: int) -> None:
            for _ in range(count):
                self._step(M)

        while self.steps < end:
            count = min(end - self.steps, max(1, int(BEAT / 2 / self.step_work)))
            yield from run_in_thread(partial(run, count), count * self.step_work)

    @property
    def step_work(self) -> float:
        """The nanoseconds that one step takes, roughly."""
        width = len(self.Z.V)
        return self.n**2 * (1 + width / 16) + min(2 * width, self.n) ** 2 * (100 + width / 2) + 25 * len(self.y)

    @property
    def certify_work(self) -> float:
        """The nanoseconds that `certify` takes, roughly."""
        return self.n**3 / 8 + 30 * self.n**2

    def _step(self, M: Array) -> None:
        """T += RELAX · (Z − Y), in three passes and three products. Y = (M + T)/2 is never formed."""
        np.abs(self.T, out=M)
        if len(self.cuts.touched):
            t = self.T.take(self.cuts.touched)
            self.y, self.push = self.cuts.improve(t, self.y, self.push)
            M.ravel()[self.cuts.touched] = 2 * self.cuts.entries(t, self.push) - t
        saxpy(M.ravel(), self.T.ravel(), a=-RELAX / (2 - RELAX))
        saxpy(self.costs.ravel(), M.ravel(), a=-1 / self.rho)
        rank = len(self.Z.values)
        self._peak = max(self._peak, rank) if len(self.y) else 0
        spare = 2 * SPARE + max(0, int(KEPT * self._peak) - rank) if len(self.y) else SPARE
        self.Z = nearest_low_rank(M, self.Z.V, self.space, self.k, spare)
        ssyrk(RELAX, self.Z.factor(), 1 - RELAX / 2, self.T.T, lower=True, overwrite_c=True)
        self.steps += 1

    def _projection(self) -> Array:
        """Return Y, the projection of T on {Z ≥ 0, cuts} for the present multipliers."""
        Y = np.maximum(self.T, 0)
        Y.ravel()[self.cuts.touched] = self.cuts.entries(self.T.take(self.cuts.touched), self.push)
        return Y

    def renew_cuts(self) -> Work[None]:
        """Drop the idle cuts and add violated ones."""

        def renew() -> None:
            found, excess = violated(self.Z.dense(), TRIES, self.rng, self.sample_weight)
            self._use(*renewed(self.cuts.keys, self.y, found, excess, MAX_CUTS * self.n))

        return run_in_thread(renew, self.n**2 * (10 + 2 * TRIES) + 200 * len(self.y))

    def _use(self, keys: Ints, y: Array) -> None:
        self.cuts, self.y = Cuts(keys, self.n, self.zeros, self.sample_weight), y
        self.push = self.cuts.push(y)

    def balance(self, cost: float, estimate: float, ceiling: float = 0.0) -> None:
        """Set ρ by Z's own cost. Below the bound's estimate, Z is lagging, and a higher ρ pulls it into its set.

        Above it, and nearer the `ceiling` (the best cost known), the multipliers are lagging, and a lower ρ frees them.
        """
        factor = 1.5 if cost < estimate else 1 / 1.3 if cost > (estimate + ceiling) / 2 else 1
        most = RHO_MOST_WITH_CUTS if len(self.y) else RHO_MOST
        self._set_rho(min(max(self.rho * factor, RHO_LEAST * self._first_rho), most * self._first_rho))

    def reset_penalty(self) -> None:
        """Go back to the first ρ, which is low enough for new multipliers to grow quickly."""
        self._set_rho(self._first_rho)

    def _set_rho(self, rho: float) -> None:
        if rho != self.rho:
            Y, ratio = self._projection(), self.rho / rho
            self.T = Y + (self.T - Y) * ratio
            self.y, self.push, self.rho = self.y * ratio, self.push * ratio, rho

    def estimate(self) -> Work[float]:
        """What `certify` would give, or more: Ritz values can miss eigenvalues."""
        return run_in_thread(self._estimate, self.step_work)

    def _estimate(self) -> float:
        E = self._projection()
        E -= self.T
        saxpy(self.costs.ravel(), E.ravel(), a=-1 / self.rho)
        V = self.Z.V
        for _ in range(4 if len(self.y) else 1):  # cuts crowd the top of the spectrum, and one step flatters it
            values, turn, B = rayleigh_ritz(E, V, self.space)
            V = np.ascontiguousarray(turn[: self.k + 4 * SPARE]) @ B
        u = self.space.level
        mean = (u * (2 * (E @ u) - E.diagonal() * u)).sum(dtype=float)  # of the whole E, from its upper triangle
        return -float(mean + values[: self.k - 1].sum(dtype=float)) * self.rho * self.unit

    def primal(self) -> Work[tuple[float, float]]:
        """Return Z's own cost, and its negative part as a share of its norm. The cost bounds nothing."""
        return run_in_thread(self._primal, self.step_work)

    def _primal(self) -> tuple[float, float]:
        Z = self.Z.dense()
        cost = 2 * float(np.einsum("ij,ij->i", Z, self.costs).sum(dtype=float)) * self.unit
        return cost, float(np.linalg.norm(Z[Z < 0]) / np.linalg.norm(Z))

    def certify(self, tolerance: float) -> Work[None]:
        """Raise `bound` if the present multipliers can. Storing them may lose about `tolerance` of the unit."""
        return run_in_thread(partial(self._certify, tolerance), self.certify_work)

    def _certify(self, tolerance: float) -> None:
        step = storing_step(tolerance, self.k, self.n)
        pairs = in_whole_steps(squareform(self.pair_multipliers(), checks=False), step / self.rho)
        self._record(Multipliers(self.unit, step, pairs, step / 4, *self.cut_multipliers(step / 4)))

    def pair_multipliers(self) -> Array:
        """Return N / ρ, (n, n), of which only the part above the diagonal counts."""
        N = -self.T
        N.ravel()[self.cuts.touched] += self.push
        free = N.take(self.zeros)
        np.maximum(N, 0, out=N).ravel()[self.zeros] = free
        return N

    def cut_multipliers(self, step: float) -> tuple[Ints, Ints]:
        """Return the cuts' multipliers (m,) in whole steps, and their triangles (m, 3), without those of 0."""
        weights = in_whole_steps(self.y, step / self.rho)
        return weights[weights > 0], self.cuts.triangles[weights > 0].astype(np.min_scalar_type(self.n))

    def _record(self, multipliers: Multipliers) -> None:
        value = spectral_bound(self.distances, self.k, multipliers, self.space.groups, self.sample_weight)
        if value > self.bound:
            self.bound, self.multipliers = value, multipliers


def storing_step(tolerance: float, k: int, n: int) -> float:
    """Return the step at which rounding the pairs' multipliers loses about `tolerance` of the unit.

    Rounding adds noise to every entry, which lifts each of the k − 1 eigenvalues in the bound.
    """
    return 16 * max(tolerance, 1e-8) / (k * n**0.5)


def in_whole_steps(values: Array, step: float) -> Ints:
    """Round `values` in whole steps, in the smallest type that holds them."""
    steps = np.rint(values / np.float64(step))
    low, high = int(steps.min(initial=0)), int(steps.max(initial=0))
    return steps.astype(np.min_scalar_type(min(low, -high - 1) if low < 0 else high))


def _first_state(costs: Array, labels: Ints, weights: Array, rng: np.random.Generator) -> tuple[Array, float]:
    """Return the first T and ρ. T is the partition's Z, less multipliers that prove far-apart clusters optimal.

    A point's dual value is its squared residual plus its share of the largest scatter along any direction in any
    cluster, and N cancels whatever a pair costs beyond its two. From N = 0, most steps go on finding that out.
    """
    same = labels[:, None] == labels
    roots = relative_roots(weights)
    share = roots / np.bincount(labels, roots**2)[labels].astype(np.float32)
    inside = costs * same
    # Each point's values are multiplied by the root of its weight, as the costs are.
    means = np.einsum("ij,j->i", inside, share)
    half_squared = means - np.bincount(labels, means * share)[labels].astype(np.float32) * roots / 2
    gram = _pair_sums(half_squared, roots) * same - inside
    v, scatter = rng.standard_normal(len(labels), dtype=np.float32), 1.0
    for _ in range(12):
        v = gram @ (v / scatter)
        scatter = float(np.linalg.norm(v)) + 1e-12
    duals = half_squared + scatter * share / 2
    rho = RHO * max(scatter, 0.1 / len(labels))
    return np.where(same, np.outer(share, roots), np.minimum(_pair_sums(duals, roots) - costs, 0) / rho), rho


def _pair_sums(values: Array, roots: Array) -> Array:
    return np.stack([values, roots], axis=1) @ np.stack([roots, values])
