"""Bound how far any clustering of about the same cost can differ from a given one, by a penalised SDP.

checker/agreement_bound.py has the mathematics. The best penalty is the multiplier of the limit on the cost: the one
at which the SDP's own solution costs just that limit. It is found by bisection, with one warm solver.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from explorer_core.checker import agreement_bound
from explorer_core.checker.evidence import Evidence
from explorer_core.checker.sdp_dual import LEAST_UNIT, Multipliers
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.incumbent import check_bound
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import cluster_totals
from explorer_core.proofs.sdp.branch_and_cut import ROUND, WINDOW, root_evidence
from explorer_core.relaxations.sdp.admm import Admm
from explorer_core.runtime.resumable import Work
from explorer_core.runtime.threads import squared_distances

_LEAST_PENALTY = 0.005  # of the cost, at first: the quickest for within=0 on Iris, Wine and breast cancer
_PENALTY_PER_SLACK = 8  # and about the best for each share of the cost that another clustering may add
_MOST_PENALTY = 0.5  # of the cost: past it the bound on the penalised cost may not even be positive
_FIRST_FACTOR = 2.0  # by which the penalty changes; its root is taken at each turn
_LAST_FACTOR = 1.1  # the drift is flat about its best penalty, so finer steps gain nothing
_MOST_PENALTIES = 10
_SETTLED = 0.97  # a window of rounds that keeps this much of the drift is the last at its penalty
_OVERSHOOT = 1.15  # times the bound on the drift: short of this the solver's Z may only be unsettled
_HOPELESS = 2.0  # times the drift that would prove anything
_STORING_LOSS = 0.003  # of the bound on the drift, to rounding the multipliers for the certificate
_ROOM = 1e-6  # of the drift, so that a check on another machine's arithmetic still reaches the claim


@dataclass(frozen=True)
class KeptShare:
    """A proof that every clustering up to some cost groups this `share` of the weight as the given one does."""

    share: float = 0.0
    evidence: Callable[[], Evidence] = field(default=partial(Evidence, "zero"), repr=False)


def applies(result: Clustering) -> bool:
    """Say whether the drift from this clustering can be bounded."""
    problem = result.problem
    no_group_is_empty = cluster_totals(result.labels, problem.k, problem.weights).all()
    return agreement_bound.applies(problem) and bool(no_group_is_empty) and result.cost >= LEAST_UNIT


class DriftSearch:
    """The search for the best penalty. `run` raises `proven`, for clusterings that cost up to a share `within` more."""

    def __init__(self, result: Clustering, within: float) -> None:
        stated = result.problem.without_limits().without_weightless_rows()
        self.problem = Problem(stated.X, stated.k, sample_weight=stated.sample_weight)
        self.labels = result.labels[result.problem.counted_rows]
        squared = result.solution.squared[result.problem.counted_rows]
        self.start = Clustering.of(self.problem, replace(result.solution, labels=self.labels, squared=squared))
        self.highest_cost = agreement_bound.ceiling(result.cost, within)
        self.penalty = result.cost * min(max(_LEAST_PENALTY, _PENALTY_PER_SLACK * within), _MOST_PENALTY)
        totals = np.bincount(self.labels, self.problem.weights)
        self.useful_drift = totals.min() / totals.max()
        self.proven = KeptShare()

    def run(self) -> Work[None]:
        distances = yield from squared_distances(self.problem.X)
        solver = yield from Admm.starting(distances, self.start)
        factor = _FIRST_FACTOR
        last_direction = 0
        for _ in range(_MOST_PENALTIES):
            solver.set_distances(agreement_bound.penalised(distances, self.problem, self.labels, self.penalty))
            yield from self._settle(solver)
            penalised_cost, _ = yield from solver.primal()
            drift = self._drift_of(solver)
            affordable = penalised_cost + self.penalty * drift <= self.highest_cost
            direction = 1 if affordable else -1
            if direction == -last_direction:
                factor = math.sqrt(factor)
            hopeless = affordable and drift > self.useful_drift
            if hopeless or factor < _LAST_FACTOR or self.proven.share == 1:
                return
            self.penalty = min(self.penalty * factor**direction, _MOST_PENALTY * self.start.cost)
            last_direction = direction

    def _settle(self, solver: Admm) -> Work[None]:
        """Run windows of rounds at the present penalty, each ending in a bound, until the drift stops falling."""
        before = math.inf
        while self.proven.share < 1:
            estimate = yield from self._window(solver)
            drift = (self.highest_cost - estimate) / self.penalty
            if drift < self.useful_drift:
                yield from solver.certify(_STORING_LOSS * max(drift, 0) * self.penalty / solver.unit)
                self._record(solver)
            settled = drift > _SETTLED * before or drift <= 0
            hopeless = min(drift, 2 * drift - before) > _HOPELESS * self.useful_drift
            # Within the limit on the cost nothing drifts further than the bound, so such a Z is well over the limit.
            penalty_too_high = self._drift_of(solver) > _OVERSHOOT * drift
            if settled or hopeless or penalty_too_high:
                return
            before = drift

    def _window(self, solver: Admm) -> Work[float]:
        """Run WINDOW rounds of cuts and steps, and return the best estimate of the penalised bound."""
        best = -math.inf
        for _ in range(WINDOW):
            if solver.steps:
                yield from solver.renew_cuts()
            yield from solver.advance(ROUND)
            estimate = yield from solver.estimate()
            if solver.steps > 2 * ROUND:  # new cuts take a round or two to bite
                cost, _ = yield from solver.primal()
                solver.balance(cost, estimate, self.start.cost)
            best = max(best, estimate)
        return best

    def _record(self, solver: Admm) -> None:
        check_bound(solver.bound, self.start.cost)  # our own partition has no drift
        drift = agreement_bound.most_drift(self.problem, solver.bound, self.highest_cost, self.penalty)
        share = agreement_bound.kept_share(self.problem, self.labels, drift * (1 + _ROOM) + _ROOM)
        if share > self.proven.share:
            self.proven = KeptShare(share, partial(_evidence, self.penalty, solver.multipliers))

    def _drift_of(self, solver: Admm) -> float:
        """Return how far the solver's Z is from the given clustering. This guides the penalty, and bounds nothing."""
        weights = self.problem.weights
        U = np.eye(self.problem.k)[self.labels] * np.sqrt(weights)[:, None] / np.sqrt(np.bincount(self.labels, weights))
        return self.problem.k - float(np.square(U.T @ solver.Z.factor()).sum())


def _evidence(penalty: float, multipliers: Multipliers | None) -> Evidence:
    tree = root_evidence(multipliers)
    return Evidence(agreement_bound.KIND, {**tree.arrays, "penalty": np.asarray(penalty)}, tree.parts)
