"""Bounds for the free median in many columns: the search for the knots and multipliers of checker/secant_bound.py.

Rounds of ADMM on the first level's SDP, which also move λ, take turns with L-BFGS on the lower knots. Lengths are in
mean distances from a row to its site, and the largest weight is 1.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.optimize import Bounds as Limits
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform
from scipy.special import logsumexp

from explorer_core.arrays import Array
from explorer_core.checker import secant_bound
from explorer_core.checker.evidence import Evidence
from explorer_core.checker.secant_bound import LARGEST_KNOT, LEAST_KNOT, gain_matrix, hinge_slopes, secant_slopes
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.trimming import OUTLIER
from explorer_core.proofs.portfolio import NO_BOUND, Bound, Bounds
from explorer_core.relaxations.sdp.eigenspace import nearest_low_rank
from explorer_core.relaxations.sdp.trimmed import WholeSpace
from explorer_core.runtime.resumable import Work
from explorer_core.runtime.threads import poll_progress, run_in_thread, squared_distances
from explorer_core.solvers.dual_ascent import stalled

# Tuned on benchmarks/hard_proofs.py.
_FIRST_GAIN = 0.15  # of the cost, for all the clusters together
_FIRST_KNOTS = np.array([[0.75], [0.5]])  # times a row's distance from its site; more levels gain a tenth of the gap
_LEAST_CAP = 0.2  # a row with a lower cap takes no part: its secants are so steep that they would spoil the SDP
_LEAST_MULTIPLIER = 0.02  # of a row that takes part, for the same reason
_PENALTY = 4.0  # of ADMM, times a cluster's first gain
_RELAX = 1.8  # over-relaxation: the step converges below 2
_SPARE = 4  # eigenvectors followed beyond Z's rank, so that it can grow
_LEAST_SUPPORT = 0.25  # of an average cluster: a row of Z with next to no entries may gain them at once
_STEPS = 15  # of ADMM in a round
_EVALUATIONS = 30  # of L-BFGS in a round
_KNOT_MOVES = (0.3, 1.12)  # the factors by which a lower knot may change in a round: a higher one has more pairs
_SOFTNESS = 0.03  # of a typical row's cost: row sums this close to the largest count beside it
_STORING_LOSS = 2e-4  # of the cost, by rounding N to whole steps
_PATIENCE = 2  # rounds that close next to none of the gap


def bounds(incumbent: Incumbent, gap: float) -> Bounds:
    """Yield rising bounds, until the best clustering known is within `gap` or they stall."""
    problem = incumbent.problem
    n, d = problem.X.shape
    unit = incumbent.cost / problem.total_weight
    latest = NO_BOUND

    def run() -> Iterator[None]:
        nonlocal latest
        squared = secant_bound.in_units((yield from squared_distances(problem.X)), d, unit)
        solver = yield from run_in_thread(partial(_Solver, incumbent.best, squared, unit), 30 * n * n)
        gaps: list[float] = []
        while incumbent.gap(latest.value) > gap and not stalled(gaps, _PATIENCE):
            yield from solver.advance()
            knots = solver.knots
            pairs, step = solver.pair_multipliers()
            value = yield from run_in_thread(
                partial(secant_bound.value, problem, squared, unit, knots, pairs * step), n**3 / 8 + 50 * n * n
            )
            if value > latest.value:
                arrays = {"unit": np.array(unit), "knots": knots, "pairs": pairs, "pair_step": np.array(step)}
                latest = Bound(value, "SDP on secants of the distance", partial(Evidence, "secants", arrays))
            gaps.append(incumbent.gap(latest.value))

    if secant_bound.LEAST_UNIT <= unit <= secant_bound.LARGEST_UNIT:
        yield from poll_progress(run(), lambda: latest)


class _Solver:
    """Douglas–Rachford splitting between Z ≥ 0 with given row sums, and 0 ⪯ Z ⪯ I with tr Z = k.

    The state T (n, n) holds Z where it is positive, and −N / `penalty` elsewhere. `knots` (3, n) begin with λ.
    """

    def __init__(self, start: Clustering, squared: Array, unit: float) -> None:
        problem = start.problem
        n = len(squared)
        self.k = problem.k - problem.fixed_count
        self.squared = squared.astype(np.float32)
        self.weights = problem.weights / problem.weights.max()
        self.distances = np.sqrt(start.solution.squared) / unit
        self.cost = float(self.weights.sum())
        gain = _FIRST_GAIN * self.cost / self.k
        self.penalty = _PENALTY * gain

        # The rows of a cluster share its gain equally.
        members = (start.labels == np.arange(problem.fixed_count, problem.k)[:, None]).astype(float)
        sizes = (members @ self.weights) @ members
        multipliers = self.distances + gain / np.maximum(sizes, self.cost / n)
        self.caps = np.minimum(secant_bound.caps(problem) / unit, LARGEST_KNOT)
        if (budget := problem.outlier_budget) is not None:  # to be set aside is as good as a fixed site
            multipliers[start.labels == OUTLIER] = self.distances[start.labels == OUTLIER] + _FIRST_GAIN
            self.caps = np.minimum(
                self.caps, budget.caps(budget.price(multipliers * problem.weights)) / problem.weights
            )
        self.takes_part = self.caps > _LEAST_CAP
        self.weights = self.weights * self.takes_part
        self._use(np.vstack([multipliers, _FIRST_KNOTS * np.minimum(self.distances + _FIRST_GAIN / 3, self.caps)]))

        vectors = members * self.roots
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.finfo(float).tiny)
        Z = (vectors.T @ vectors).astype(np.float32)
        self.T = np.where(Z > 0, Z, np.minimum(self.gains, 0))
        self.space = WholeSpace(n)
        self.vectors = self.space.basis(np.vstack([vectors, np.random.default_rng(0).standard_normal((_SPARE, n))]))

    def _use(self, knots: Array) -> None:
        """Take these knots, brought within their limits. `gains` is their matrix in multiples of the penalty."""
        knots = np.clip(knots, LEAST_KNOT, self.caps)
        knots[0] = np.maximum(knots[0], _LEAST_MULTIPLIER)
        self.knots = np.where(self.takes_part, np.minimum.accumulate(knots), LEAST_KNOT)
        heights = self.weights * hinge_slopes(self.knots)[0]
        self.roots = np.sqrt(heights).astype(np.float32) + np.float32(1e-15)
        self.gains = gain_matrix(self.squared, self.knots[0], heights / self.penalty)

    def advance(self) -> Work[None]:
        size = self.squared.size
        self._use((yield from run_in_thread(self._better_knots, 5 * _EVALUATIONS * size)))
        for _ in range(_STEPS):
            yield from run_in_thread(self._step, size * (20 + len(self.vectors) / 8))

    def _step(self) -> None:
        self._move_multipliers()
        reflected = np.abs(self.T)
        reflected += self.gains
        Z = nearest_low_rank(reflected, self.vectors, self.space, self.k + 1, _SPARE)
        self.vectors = Z.V
        change = Z.dense()
        change -= np.maximum(self.T, 0, out=reflected)
        change *= _RELAX
        self.T += change

    def _move_multipliers(self) -> None:
        """Take a step towards the λ at which a row's rise adds as much to the clusters' gains as to Σ wλ."""
        top, below = self.knots[:2]
        wanted = 1 / (1 + np.maximum(np.minimum(self.distances, top) ** 2 - below**2, 0) / (top + below) ** 2)
        Y = np.maximum(self.T, 0)
        served = Y @ self.roots / self.roots
        heights = self.roots**2
        support = np.maximum(np.sign(Y, out=Y) @ heights, _LEAST_SUPPORT * heights.sum() / self.k)
        moved = np.sqrt(np.maximum(top**2 + self.penalty * (wanted - served) / support, top**2 / 4))
        self.T -= self.gains
        self._use(np.vstack([moved, self.knots[1:]]))
        self.T += self.gains

    def _better_knots(self) -> Array:
        top, lower = self.knots[0], self.knots[1:]
        highest = np.minimum(lower * _KNOT_MOVES[1], top)
        gains = _KnotGains(self, highest)
        limits = Limits(np.log(lower * _KNOT_MOVES[0]).ravel(), np.log(highest).ravel())
        options = {"maxfun": _EVALUATIONS, "ftol": 0, "gtol": 0}
        found = minimize(gains, np.log(lower).ravel(), jac=True, method="L-BFGS-B", bounds=limits, options=options)
        return np.vstack([top, np.exp(found.x).reshape(lower.shape)])

    def pair_multipliers(self) -> tuple[Array, float]:
        """Return N above its diagonal in whole steps, which pack well, and the step."""
        # Rounding adds noise to every entry, which lifts each of the k eigenvalues in the bound.
        step = 16 * _STORING_LOSS * self.cost / (self.k * len(self.T) ** 0.5)
        steps = np.rint(np.maximum(squareform(self.T, checks=False) * (-self.penalty / step), 0), dtype=float)
        return steps.clip(max=2**32 - 1).astype(np.min_scalar_type(min(int(steps.max()), 2**32 - 1))), step


class _KnotGains:
    """A smooth estimate of all the clusters' gains, and its gradient, from the logarithms of the lower knots.

    A higher knot flattens the secant above it, on which each row gains its `margins` (n,) times the slope. But it adds
    to the row sums of its own level. No knot goes above `highest` (2, n), so few pairs matter.
    """

    def __init__(self, solver: _Solver, highest: Array) -> None:
        squared, top = solver.squared, solver.knots[0]
        self.weights, self.top, self.k = solver.weights, top, solver.k
        self.margins = self.weights * np.maximum(top**2 - solver.distances**2, _FIRST_GAIN / 3 * top**2)
        self.softness = _SOFTNESS * solver.cost / len(top)
        self.pairs = []
        for squares in (highest**2).astype(np.float32):
            rows, others = np.nonzero(squared <= squares[:, None] + squares)
            self.pairs.append((rows, others, rows.searchsorted(np.arange(len(top) + 1)), squared[rows, others]))

    def __call__(self, logarithms: Array) -> tuple[float, Array]:
        knots = np.vstack([self.top, np.exp(logarithms).reshape(-1, len(self.top))])
        heights = self.weights * hinge_slopes(knots)
        slopes = secant_slopes(knots)
        total = self.margins @ slopes[0]
        by_hinge, by_knot = np.zeros_like(knots), np.zeros_like(knots)
        by_hinge[0] = self.margins
        for level, (rows, others, starts, squared) in enumerate(self.pairs, 1):
            squares = knots[level] ** 2
            H = csr_array((np.maximum(squares[rows] + squares[others] - squared, 0) / 2, others, starts))
            sums = H @ heights[level] / self.softness
            largest = logsumexp(sums)
            total += self.k * self.softness * largest
            shares = self.k * np.exp(sums - largest)
            by_hinge[level] = self.weights * (H @ shares)
            np.sign(H.data, out=H.data)
            by_knot[level] = knots[level] * (shares * (H @ heights[level]) + heights[level] * (H @ shares))
        through_slopes = np.diff(by_hinge, axis=0, append=0) * slopes**2
        by_knot += through_slopes
        by_knot[1:] += through_slopes[:-1]
        return float(total), (by_knot * knots)[1:].ravel()
