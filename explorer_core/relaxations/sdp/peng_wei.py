"""The SDP relaxation of k-means (Peng and Wei): min ½⟨D, Z⟩ over Z ⪰ 0, Z ≥ 0, Z1 = 1, tr Z = k."""

from collections.abc import Generator
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import log
from typing import Any

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.checker.sdp_dual import LEAST_UNIT, MAX_POINTS, pca_bound
from explorer_core.errors import InputError
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.solution import relative_gap
from explorer_core.problem.validation import as_points, check_k
from explorer_core.relaxations import forms
from explorer_core.relaxations.sdp.admm import Splitting
from explorer_core.relaxations.sdp.rounding import Rounding
from explorer_core.runtime.pausing import Work, last
from explorer_core.runtime.threads import BEAT, run_in_thread, squared_distances, states_of
from explorer_core.solvers.fit import cluster

TIGHT = 1e-4

_ROUND = 15  # steps between two looks at the error
_MAX_ROUNDS = 100
_FINE, _COARSE = 4e-6, 2e-4  # errors, as shares of the cost
_FINE_WORK = 1.6e7  # nanoseconds of arithmetic for which the fine error is sought: small problems get more digits
_NEGATIVE = 1e-3  # the share of Z's norm that may lie below 0
_WINDOW = 5  # rounds over which progress is judged


@dataclass(frozen=True, eq=False)
class Relaxed:
    """Z = FFᵀ for `factor` F (n, r), a bound on the cost of every clustering, and the clustering that Z rounds to.

    `progress` is an estimate, and 1 in the last state only. `cuts` counts those in use.
    """

    factor: Array = field(repr=False)
    lower_bound: float
    clustering: Clustering
    progress: float = 0.0
    cuts: int = 0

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
    """Solve the SDP relaxation of k-means, with no cuts, for the rows of X (an array or DataFrame taken as it is)."""
    return last(relaxing(X, k))


def relaxing(X: Any, k: int, cuts: bool = False, start: Clustering | None = None) -> Generator[Relaxed, None, None]:
    """`sdp` state by state, each with a valid bound. A state comes again while the next is being worked out.

    The first is the partition `start`, a k-means clustering of X. With `cuts` the plain relaxation is solved first,
    and then each round of cuts gives a state.
    """
    X = as_points(X)
    k = check_k(X, k)
    if len(X) > MAX_POINTS:
        raise InputError(f"The SDP takes at most {MAX_POINTS:,} points, not {len(X):,}: give it a sample of the rows.")
    run = _Run(start or cluster(X, k, init="k-means++"))
    return states_of(run.solve(cuts), lambda: run.state)


class _Run:
    """`state` is the latest to show."""

    def __init__(self, start: Clustering) -> None:
        self.state = Relaxed(forms.factor(start.labels), 0.0, start)

    @property
    def _cost(self) -> float:
        return self.rounding.best.cost

    def solve(self, cuts: bool) -> Work[None]:
        start = self.state.clustering
        work = start.X.size * (4 + min(*start.X.shape, 600) / 16)
        self.state = replace(
            self.state, lower_bound=(yield from run_in_thread(lambda: pca_bound(start.X, start.k), work))
        )
        if not self.state.tight and start.cost >= LEAST_UNIT:
            self.rounding = yield from run_in_thread(lambda: Rounding(start), work)
            distances, unit = (yield from squared_distances(start.X)), np.inf
            # Far-apart pairs are capped, and errors measured, in units of the start's cost: it must be near the best.
            while LEAST_UNIT <= self._cost < unit / 2:
                solver, unit = (yield from Splitting.starting(distances, self.rounding.best)), self._cost
                yield from self._settle(solver, 0.2 if cuts else 0.99)
            if cuts and not self.state.tight:
                yield from self._sharpen(solver)
        self.state = replace(self.state, progress=1.0)

    def _settle(self, solver: Splitting, share: float) -> Work[None]:
        """Step until the bound has stopped rising, Z's own cost agrees with it, and Z is all but nonnegative."""
        peaks, work, shown, now = [0.0] * _WINDOW, 0.0, 0.0, 1.0
        for left in reversed(range(_MAX_ROUNDS)):
            yield from solver.advance(_ROUND)
            work += _ROUND * solver.step_work
            estimate = yield from solver.estimate()
            cost, negative = yield from solver.primal()
            solver.balance(cost, estimate)
            before, now = now, _error(cost, estimate, peaks) / solver.unit
            error = max(now, before / 2)  # both figures swing, and can agree once by chance
            peaks.append(max(peaks[-1], estimate))
            aim = _FINE if work < _FINE_WORK else self._aim(estimate)
            done = error <= aim and negative <= _NEGATIVE
            if done or not left or work - shown > max(2 * BEAT, solver.n**3 / 3):
                shown, progress = work, log(min(max(error, aim), 1)) / log(aim)
                yield from self._show(solver, share * progress, 3 if done else 1)
                # The estimate can miss an eigenvalue, and the rounding may have narrowed the gap.
                error = max(error, (estimate - solver.bound) / solver.unit)
                if (done and error <= self._aim(estimate)) or self._cost < solver.unit / 2:
                    return

    def _aim(self, estimate: float) -> float:
        """The error to settle for. A small gap needs a small one, to tell whether the relaxation is tight."""
        return min(_COARSE, max(TIGHT / 5, relative_gap(self._cost, estimate) / 20))

    def _sharpen(self, solver: Splitting) -> Work[None]:
        """Add cuts until Z is a partition's, or they gain no more."""
        gaps = [relative_gap(self._cost, solver.bound)]
        solver.relent()
        for number in range(1, _MAX_ROUNDS):
            yield from solver.renew_cuts()
            yield from solver.advance(20)
            if number > 2:
                solver.balance((yield from solver.primal())[0], (yield from solver.estimate()), self._cost)
            yield from self._show(solver, 0.2 + 0.79 * number / (number + 8), 1)
            gaps.append(relative_gap(self._cost, solver.bound))
            blur = float(solver.Z.values @ (1 - solver.Z.values))
            stalled = number > 2 * _WINDOW and gaps[-1] > 0.95 * gaps[-1 - _WINDOW] - _FINE
            if stalled or (self.state.tight and blur < 0.01):
                return

    def _show(self, solver: Splitting, progress: float, tries: int) -> Work[None]:
        yield from solver.certify(_FINE / 4)
        F = solver.Z.factor()
        found = yield from self.rounding.rounded(F, tries)
        bound, progress = max(self.state.lower_bound, solver.bound), max(self.state.progress, progress)
        self.state = Relaxed(F, bound, found, progress, int(np.count_nonzero(solver.y)))
        yield


def _error(cost: float, estimate: float, peaks: list[float]) -> float:
    """About how far the bound's estimate is from the value, given Z's own cost and the highest estimates so far."""
    error = max(abs(cost - estimate), abs(estimate - peaks[-1]))
    if cost > estimate:
        return error
    # With many clusters Z's cost stays low for long, as its tiny negative entries weigh much. A bound at rest will do.
    levels = (estimate, peaks[-1], peaks[-_WINDOW])
    return min(error, (max(levels) - min(levels)) / 2)
