"""Storing the SDP's multipliers in about two bits a pair, in a form that is checked without an eigensolve.

Most of a pair's multiplier follows from its cost and the two points' clusters, so only the rest is stored, in coarse
steps. Rounding lowers the bound mainly by what it adds along the solution's eigenvectors, so that part is cancelled.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import eigh
from scipy.spatial.distance import squareform

from explorer_core.arrays import Array, Ints
from explorer_core.checker import sdp_dual
from explorer_core.checker.sdp_dual import Ceiling, Multipliers, Prediction
from explorer_core.relaxations.sdp.admm import Admm, in_whole_steps, storing_step

_FITTING_ROUNDS, _FITTING_GAIN = 5, 0.7  # an offset is fitted while its partners move too, so a full step overshoots
_CANCELLING_ROUNDS, _CANCELLING_GAIN = 5, 0.5  # on blobs in blocks of 244 rows, these halve what rounding loses
_SPARE_VECTORS = 2  # beyond the solution's rank: more add noise of their own
_VECTOR_SHARE = 0.05  # of the tolerance, which rounding the ceiling's vectors may lose
_SLACK = 1e-9  # of the matrix's norm, so that the ceiling's factorisation succeeds on any machine


def compact(solver: Admm, labels: Ints, tolerance: float) -> Multipliers:
    """Return the multipliers of a solver that has not branched. They lose less than about `tolerance` of the unit."""
    step = storing_step(tolerance, solver.k, solver.n)
    wanted = solver.pair_multipliers() * np.float32(solver.rho / step)
    wanted = np.triu(wanted, 1)
    wanted += wanted.T
    costs = (solver.costs + solver.costs.T) / np.float32(step)
    offsets = in_whole_steps(_fitted_offsets(wanted, costs, labels, solver.k), 0.5)
    predicted = np.maximum(costs - _pair_sums(offsets / np.float32(2), labels), 0)
    eigenvectors = np.vstack([solver.Z.V[: len(solver.Z.values) + _SPARE_VECTORS], solver.space.level])
    rest = in_whole_steps(squareform(_rounded_rest(wanted, predicted, eigenvectors), checks=False), 1)
    weights, triangles = solver.cut_multipliers(step / 2)
    prediction = Prediction(labels.astype(np.min_scalar_type(solver.k)), offsets)
    multipliers = Multipliers(solver.unit, step, rest, step / 2, weights, triangles, prediction)
    if solver.k == 1:  # its bound needs no eigenvalue
        return multipliers
    E, _ = sdp_dual.dual_matrix(solver.distances, multipliers, solver.sample_weight)
    row_weights = np.ones(solver.n) if solver.sample_weight is None else solver.sample_weight
    sdp_dual.deflate(E, np.sqrt(row_weights / row_weights.sum()))
    return replace(multipliers, ceiling=_ceiling(E, solver.k - 1, _VECTOR_SHARE * tolerance))


def _pair_sums(offsets: Array, labels: Ints) -> Array:
    """Return (n, n): each point's offset for the other's cluster, added to the other's for its own."""
    one_way = offsets.T[labels]
    return one_way + one_way.T


def _fitted_offsets(wanted: Array, costs: Array, labels: Ints, k: int) -> Array:
    """Return offsets (n, k) such that max(0, costs − their pair sums) is near `wanted`, by least squares."""
    members = np.eye(k, dtype=np.float32)[labels]
    offsets = np.zeros(members.shape, dtype=np.float32)
    is_positive, target = wanted > 0, costs - wanted
    for _ in range(_FITTING_ROUNDS):
        errors = target - _pair_sums(offsets, labels)
        counted = (is_positive | (errors > 0)).astype(np.float32)  # a multiplier of 0 is met by any larger offsets
        offsets += _FITTING_GAIN * ((errors * counted) @ members) / np.maximum(counted @ members, 1)
    return offsets


def _rounded_rest(wanted: Array, predicted: Array, V: Array) -> Array:
    """Return whole numbers R (n, n) such that max(0, predicted + R) is near `wanted`, above all along the rows of V."""
    to_zero = np.floor(-predicted)
    # Aiming far below 0 keeps a multiplier of 0 there, whatever correction is added.
    aim = np.where(wanted > 0, wanted - predicted, to_zero - np.float32(1e3))
    for _ in range(_CANCELLING_ROUNDS):
        errors = np.maximum(predicted + np.rint(aim), 0) - wanted
        aim -= V.T @ (_CANCELLING_GAIN * (V @ errors @ V.T) @ V)
    return np.maximum(np.rint(aim), to_zero)


def _ceiling(E: Array, count: int, tolerance: float) -> Ceiling:
    """Return a ceiling on E that bounds the sum of its `count` largest eigenvalues, to about `tolerance`."""
    n = len(E)
    values, vectors = eigh(E, subset_by_index=(n - count, n - 1), check_finite=False)
    F = vectors[:, 1:] * np.sqrt(values[1:] - values[0])
    size = np.sqrt(values[-1] - values[0])  # the spectral norm of F
    step = tolerance / (count * np.sqrt(n) * max(size, np.sqrt(tolerance)))
    whole = in_whole_steps(F, step)
    error = np.linalg.norm(whole * step - F, 2) if F.size else 0.0
    level = values[0] + 2 * size * error + _SLACK * (1 + np.linalg.norm(E))  # as FFᵀ moved down by no more than this
    return Ceiling(float(level), whole, float(step))
