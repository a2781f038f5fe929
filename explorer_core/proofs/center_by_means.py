"""Bounds for k-center with free sites in many columns: no squared radius is below a weighted mean of squared distances.

So a bound for k-means on weighted witnesses gives one. The weights climb the SDP's value by multiplicative steps.
"""

from contextlib import closing
from functools import partial

import numpy as np
from scipy.spatial.distance import squareform

from explorer_core.arrays import Array, Ints
from explorer_core.checker import witness_bound
from explorer_core.checker.float_errors import trusted
from explorer_core.checker.sdp_dual import LEAST_UNIT
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.incumbent import Incumbent
from explorer_core.proofs.portfolio import NO_BOUND, Bound, Bounds, checked
from explorer_core.proofs.sdp import branch_and_cut
from explorer_core.proofs.surrogates import wrapped_evidence
from explorer_core.relaxations.sdp.admm import Admm
from explorer_core.runtime.resumable import Work, pausing_to_last, run_yielding
from explorer_core.runtime.threads import squared_distances
from explorer_core.solvers.lloyd import rounds

# Tuned on benchmarks/hard_proofs.py.
MOST_SITES = 50  # with more, each would have too few witnesses
_WITNESSES = 500  # the rows farthest from their sites
_ROUNDS = 12
_STEPS = 30  # of ADMM in a round
_FIRST_RATE = 3.0  # of a weight's logarithm, for each share by which its row costs more than the mean
_SLOWING = 0.88  # of that rate, in each round
_LARGEST_STEP = 1.0  # of a weight's logarithm
_LIGHTEST = 3e-3  # times the largest weight: a lighter witness is dropped
_MEANS_GAP = 5e-3  # far more is lost in going from the radius to the mean


def bounds(incumbent: Incumbent) -> Bounds:
    """Yield rising bounds until the SDP with cuts can do no more for the best weights found."""
    found = yield from run_yielding(NO_BOUND, _weighted_witnesses(incumbent.best))
    if found is None:
        return
    rows, start = found
    arrays = {"rows": rows, "weights": start.problem.weights}
    means = Incumbent(start)
    with closing(checked(branch_and_cut.bounds(means, _MEANS_GAP, branch=False), means)) as of_means:
        for bound in of_means:
            radius = witness_bound.radius_from_means(start.problem, trusted(bound.value, start.problem))
            yield Bound(radius, "SDP on weighted witnesses", partial(wrapped_evidence, "averaged", arrays, bound))


def _weighted_witnesses(result: Clustering) -> Work[tuple[Ints, Clustering] | None]:
    """Return the witnesses whose SDP looked highest, and a k-means clustering of them with their weights."""
    problem = result.problem
    rows = np.argsort(-np.where(problem.weights > 0, result.solution.squared, -1), kind="stable")
    rows = rows[: min(_WITNESSES, np.count_nonzero(problem.weights))]
    rows = rows[np.unique(problem.X[rows], axis=0, return_index=True)[1]]
    weights = np.ones(len(rows))
    best, highest = None, -np.inf
    for number in range(_ROUNDS):
        if len(rows) <= problem.k:
            break
        means = witness_bound.means_problem(problem, rows, weights)
        step = yield from pausing_to_last(rounds(means, result.solution.sites))
        start = Clustering.at(means, step.sites)
        if start.cost < LEAST_UNIT:
            break
        distances = yield from squared_distances(means.X)
        solver = yield from Admm.starting(distances, start)
        yield from solver.advance(_STEPS)
        if (estimate := (yield from solver.estimate()) / weights.sum()) > highest:
            best, highest = (rows, start), estimate
        excess = _relaxed_costs(solver.Z.dense(), squareform(distances), weights) * weights.sum() / start.cost
        excess -= np.average(excess, weights=weights)
        weights = weights * np.exp(np.clip(_FIRST_RATE * _SLOWING**number * excess, -_LARGEST_STEP, _LARGEST_STEP))
        kept = weights > _LIGHTEST * weights.max()
        rows, weights = rows[kept], weights[kept] / weights.max()
    return best


def _relaxed_costs(Z: Array, squared: Array, weights: Array) -> Array:
    """Return each row's squared distance (n,) from its cluster's mean, as the SDP's Z (n, n) sees it."""
    roots = np.sqrt(weights)
    shares = Z * (roots / roots[:, None])
    to_members = (shares * squared).sum(axis=1)
    return to_members - shares @ to_members / 2
