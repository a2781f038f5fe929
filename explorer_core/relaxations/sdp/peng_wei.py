"""The SDP relaxation of k-means (Peng and Wei): min ½⟨D, Z⟩ over Z ⪰ 0, Z ≥ 0, Z1 = 1, tr Z = k."""

import warnings
from collections.abc import Generator
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import log
from typing import Any

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.checker import evidence_kinds, sdp_dual
from explorer_core.checker.sdp_dual import LEAST_UNIT, pca_bound
from explorer_core.errors import InputError
from explorer_core.problem.argument_checks import as_points
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.incumbent import FalseBound, Incumbent
from explorer_core.problem.solution import relative_gap
from explorer_core.problem.validate_problem import make_problem
from explorer_core.relaxations import forms
from explorer_core.relaxations.sdp.admm import Admm
from explorer_core.relaxations.sdp.strip_admm import StripAdmm
from explorer_core.runtime.resumable import Work, last, pausing_to_last
from explorer_core.runtime.threads import BEAT, poll_progress, run_in_thread, squared_distances
from explorer_core.solvers.fit import cluster
from explorer_core.solvers.lloyd import rounds
from explorer_core.solvers.search.descent import descend, settle
from explorer_core.solvers.search.flat_problem import normalisation_for
from explorer_core.solvers.search.point_set import PointSet

TIGHT = 1e-4
MAX_POINTS = 5_000  # with no cuts: the solver and its bound then hold 200 MB

_STRIPS_FROM = 200  # points: below this the tuned solver gains nothing
_ROUND = 15  # steps between two looks at the error
_MAX_ROUNDS = 100
_FINE, _COARSE = 4e-6, 2e-4  # errors, as shares of the cost
_FINE_WORK = 1.6e7  # nanoseconds of arithmetic for which the fine error is sought: small problems get more digits
_NEGATIVE = 1e-3  # the share of Z's norm that may lie below 0
_WINDOW = 5  # rounds over which progress is judged
_LOST = 1e-5  # a row of Z that sums to less belongs to a point so light that float32 has lost it


@dataclass(frozen=True, eq=False)
class Relaxed:
    """The result of `sdp`: Z = FFᵀ for `factor` F (n, r), a lower bound, and the clustering that Z rounds to.

    `progress` is an estimate, and 1 in the last state only. `cuts` counts those in use. It has `failed`, and its
    bound is 0, if a bound came out above a known cost.
    """

    factor: Array = field(repr=False)
    lower_bound: float
    clustering: Clustering
    progress: float = 0.0
    cuts: int = 0
    failed: bool = False

    @cached_property
    def Z(self) -> Array:
        F = self.factor.astype(float)
        return F @ F.T

    @property
    def labels(self) -> Ints:
        return self.clustering.labels

    @property
    def tight(self) -> bool:
        """Whether the rounded clustering costs within 0.01% of the bound."""
        return relative_gap(self.clustering.cost, self.lower_bound) <= TIGHT

    @cached_property
    def spectrum(self) -> Array:
        """Z's n eigenvalues, largest first. A partition has k ones, then zeros."""
        values = np.linalg.svdvals(self.factor.astype(float)) ** 2
        return np.pad(values, (0, len(self.factor) - len(values)))

    @property
    def U(self) -> Array | None:
        """The partition's U (n, k) if the relaxation is tight."""
        return forms.factor(self.labels) if self.tight else None


def sdp(X: Any, k: int) -> Relaxed:
    """Solve the SDP relaxation of k-means (Peng and Wei), with no cuts.

    Parameters
    ----------
    X : array or DataFrame, (n, d)
        At most 5,000 rows of numbers, taken as they are.
    k : int
        The number of clusters.

    Returns
    -------
    Relaxed
        Has the matrix `Z` (n, n), a `lower_bound` on the cost, the rounded `labels`, and whether it is `tight`.

    Examples
    --------
    >>> sdp([0, 1, 10, 11], k=2).tight
    True
    """
    return last(relaxing(X, k))


def relaxing(X: Any, k: int, cuts: bool = False, start: Clustering | None = None) -> Generator[Relaxed, None, None]:
    """Yield the states of `sdp`, each with a valid bound. A state comes again while the next is being worked out.

    The first is the partition `start`, a k-means clustering of X. With `cuts` the plain relaxation is solved first,
    and then each round of cuts gives a state.
    """
    X = as_points(X)
    k = make_problem(X, k).k
    if len(X) > (most := sdp_dual.MAX_POINTS if cuts else MAX_POINTS):
        raise InputError(f"The SDP takes at most {most:,} points, not {len(X):,}: give it a sample of the rows.")
    start = start or cluster(X, k, init="k-means++")
    if not evidence_kinds.applies("spectral", start.problem) or not start.problem.uses_only():
        raise InputError("The SDP relaxes plain k-means only.")
    run = _Run(start)
    return poll_progress(run.solve(cuts), lambda: run.state)


class _Run:
    """One solution of the SDP, whose `state` is the latest to show."""

    def __init__(self, start: Clustering) -> None:
        self.state = Relaxed(forms.factor(start.labels), 0.0, start)
        self.incumbent = Incumbent(start).with_free_sites()

    def solve(self, cuts: bool) -> Work[None]:
        try:
            yield from self._solve(cuts)
        except FalseBound as fault:
            warnings.warn(fault, stacklevel=1)
            self.state = replace(self.state, lower_bound=0.0, failed=True)
        self.state = replace(self.state, progress=1.0)

    def _solve(self, cuts: bool) -> Work[None]:
        incumbent = self.incumbent
        X = incumbent.problem.X
        work = sdp_dual.pca_work(X)
        bound = yield from run_in_thread(lambda: pca_bound(X, incumbent.problem.k), work)
        incumbent.accept(bound)
        self.state = replace(self.state, lower_bound=bound)
        if self.state.tight or incumbent.cost < LEAST_UNIT:
            return
        self.rounding = yield from run_in_thread(lambda: Rounding(incumbent), work)
        distances = (yield from squared_distances(X)) if cuts or len(X) < _STRIPS_FROM else None
        unit = np.inf
        # Far-apart pairs are capped, and errors measured, in units of the start's cost: it must be near the best.
        while LEAST_UNIT <= incumbent.cost < unit / 2:
            best = incumbent.best
            solver = yield from (StripAdmm.starting(best) if distances is None else Admm.starting(distances, best))
            unit = solver.unit
            yield from self._settle(solver, 0.2 if cuts else 0.99)
        if cuts and isinstance(solver, Admm) and not self.state.tight:
            yield from self._add_cuts(solver)

    def _settle(self, solver: Admm | StripAdmm, share: float) -> Work[None]:
        """Step until the bound has stopped rising, Z's own cost agrees with it, and Z is all but nonnegative."""
        peaks = [0.0] * _WINDOW
        work = 0.0
        shown = 0.0  # the work done when a state was last shown
        now = 1.0  # the latest error
        for left in reversed(range(_MAX_ROUNDS)):
            yield from solver.advance(_ROUND)
            work += _ROUND * solver.step_work
            estimate = yield from solver.estimate()
            cost, negative = yield from solver.primal()
            solver.balance(cost, estimate)
            before = now
            now = _error(cost, estimate, peaks) / solver.unit
            error = max(now, before / 2)  # both figures swing, and can agree once by chance
            peaks.append(max(peaks[-1], estimate))
            aim = _FINE if work < _FINE_WORK else self._aim(estimate)
            done = error <= aim and negative <= _NEGATIVE
            patience = min(2.5 * solver.certify_work, 4 * shown)  # the first bound is soon, even where it is dear
            if done or not left or work - shown > max(2 * BEAT, patience):
                shown = work
                progress = log(min(max(error, aim), 1)) / log(aim)
                yield from self._show(solver, share * progress, 3 if done else 1, error)
                # The estimate can miss an eigenvalue, and the rounding may have narrowed the gap.
                error = max(error, (estimate - solver.bound) / solver.unit)
                if (done and error <= self._aim(estimate)) or self.incumbent.cost < solver.unit / 2:
                    return

    def _aim(self, estimate: float) -> float:
        """The error to settle for. A small gap needs a small one, to tell whether the relaxation is tight."""
        return min(_COARSE, max(TIGHT / 5, self.incumbent.gap(estimate) / 20))

    def _add_cuts(self, solver: Admm) -> Work[None]:
        """Add cuts until Z is a partition's, or they gain no more."""
        gaps = [self.incumbent.gap(solver.bound)]
        solver.reset_penalty()
        for number in range(1, _MAX_ROUNDS):
            yield from solver.renew_cuts()
            yield from solver.advance(20)
            if number > 2:
                cost, _ = yield from solver.primal()
                estimate = yield from solver.estimate()
                solver.balance(cost, estimate, self.incumbent.cost)
            yield from self._show(solver, 0.2 + 0.79 * number / (number + 8), 1)
            gaps.append(self.incumbent.gap(solver.bound))
            blur = float(solver.Z.values @ (1 - solver.Z.values))
            stalled = number > 2 * _WINDOW and gaps[-1] > 0.95 * gaps[-1 - _WINDOW] - _FINE
            if stalled or (self.state.tight and blur < 0.01):
                return

    def _show(self, solver: Admm | StripAdmm, progress: float, tries: int, error: float = 0.0) -> Work[None]:
        """Certify the bound and round Z, for a new state. `error` is how far from the value the bound may be."""
        if isinstance(solver, Admm):
            yield from solver.certify(_FINE / 4)
            cuts = int(np.count_nonzero(solver.y))
        else:
            yield from solver.certify(max(_FINE / 4, error / 10))  # a factorisation with no slack would fail
            cuts = 0
        F = solver.Z.factor()
        found = yield from self.rounding.rounded(F, tries)
        self.incumbent.accept(solver.bound)
        progress = max(self.state.progress, progress)
        self.state = Relaxed(F, self.incumbent.lower_bound, found, progress, cuts)
        yield


def _error(cost: float, estimate: float, peaks: list[float]) -> float:
    """Estimate how far the bound's estimate is from the value, from Z's own cost and the estimates so far."""
    error = max(abs(cost - estimate), abs(estimate - peaks[-1]))
    if cost > estimate:
        return error
    # With many clusters Z's cost stays low for long, as its tiny negative entries weigh much. A bound at rest will do.
    levels = (estimate, peaks[-1], peaks[-_WINDOW])
    return min(error, (max(levels) - min(levels)) / 2)


class Rounding:
    """The rounding of SDP solutions Z to clusterings, each of which is offered to the incumbent."""

    def __init__(self, incumbent: Incumbent) -> None:
        self.incumbent = incumbent
        self.rng = np.random.default_rng(0)
        start = incumbent.best
        self.normalisation = normalisation_for(start.problem.X, start.solution.sites)
        weights = start.problem.weights
        self.mean_weight = float(weights.mean())
        self.weights = None if start.problem.sample_weight is None else weights / self.mean_weight
        self.point_set = PointSet(self.normalisation.apply(start.problem.X), 2, self.weights)

    def rounded(self, F: Array, tries: int = 1) -> Work[Clustering]:
        """A clustering for Z = FFᵀ. A partition's own Z gives that partition, or a cheaper one."""
        F = F.astype(float)
        k = self.incumbent.problem.k
        cost = self.incumbent.cost / self.mean_weight / self.normalisation.unit**2
        # Z1 = 1 holds only to float32, so rows are averaged by their own sums.
        weighted = F if self.weights is None else F * np.sqrt(self.weights)[:, None]
        sums = (F @ weighted.sum(axis=0))[:, None]
        averages = np.divide(F @ (weighted.T @ self.point_set.Y), sums, out=self.point_set.Y.copy(), where=sums > _LOST)
        blurred = PointSet(averages, 2, self.weights)
        found = []
        yield from blurred.choose_precision(cost, k)
        yield from self.point_set.choose_precision(cost, k)
        for _ in range(tries):
            sites, _ = yield from descend(blurred, blurred.Y[_anchors(F, k, self.rng)], 1e-4)
            sites, _ = yield from settle(self.point_set, sites)
            found.append((yield from self.polished(self.normalisation.undo(sites))))
        return min(found, key=lambda clustering: clustering.cost)

    def polished(self, sites: Array) -> Work[Clustering]:
        """The clustering at which Lloyd's loop comes to rest."""
        problem = self.incumbent.problem
        step = yield from pausing_to_last(rounds(problem, sites))
        found = Clustering.at(problem, step.sites)
        self.incumbent.offer(found.solution.sites, found.cost)
        return found


def _anchors(F: Array, k: int, rng: np.random.Generator) -> list[int]:
    """Pick k rows of F, each drawn by how little of it lies in the span of those before.

    Rows of a partition's F are equal within a cluster and orthogonal between clusters, so each cluster gets one.
    """
    lengths, directions, rows = np.einsum("ij,ij->i", F, F) + 1e-30, np.zeros((k, F.shape[1])), []
    rest = lengths.copy()
    for direction in directions:
        odds = rest * (rest / lengths) ** 2
        rows.append(int(rng.choice(len(F), p=odds / odds.sum())))
        new = F[rows[-1]] - directions @ F[rows[-1]] @ directions
        direction[:] = new / (np.linalg.norm(new) + 1e-30)
        rest = np.maximum(rest - (F @ direction) ** 2, 1e-30)
    return rows
