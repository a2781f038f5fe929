"""Lower bounds on the k-means cost from the SDP's dual, for one leaf or a whole branching tree.

A partition's matrix Z costs ½⟨D, Z⟩, and is a projection of rank k with Z1 = 1. So for any symmetric C with
⟨C, Z⟩ ≥ 0 and E = C − ½D, it costs at least −1ᵀE1/n less the k − 1 largest eigenvalues of E orthogonal to 1.

With weights w, all above 0, Z_ij is √(w_i w_j) over the weight of the cluster that holds both. Then √w takes the place
of the vector 1, and D_ij is multiplied by √(w_i w_j).
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg.blas import dgemm
from scipy.linalg.lapack import dpotrf
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist, squareform

from explorer_core.arrays import Array, Ints
from explorer_core.checker.evidence import Allowance, Evidence, require
from explorer_core.checker.float_errors import EPS
from explorer_core.problem.problem import Problem

MAX_POINTS = 2_000  # past this an n × n eigensolve takes over a second
CAP = 2.0  # a pair pays at most this many units: valid as Z ≥ 0, and far-apart points then fit in float32
LEAST_UNIT = 1e-280  # near the smallest float, squared distances lose their digits

_MOST_UNEVEN = 1e8  # the cap grows with the root of the ratio of a pair's weights, up to this
_SIDE = 600  # of the largest Gram matrix in the PCA bound
_CHUNK = 2**18  # numbers centred at once
# The steps that a margin covers each err by about EPS times a size and a norm. There are under ten, and LAPACK's
# eigenvalues are taken to be one of them: its error bound is a modest function of the size, which it does not state.
_STEPS = 16
LEAF = (-1, -1)
_LARGEST = 1e20  # of a multiplier or a step
_LARGEST_UNIT = 1e260  # with these two limits nothing can overflow

Pairs = tuple[tuple[int, int], ...]


@dataclass(frozen=True, eq=False)
class Prediction:
    """What a pair's multiplier is measured from: its cost less the mean of two `offsets`, or 0 if that is negative.

    Each point has an offset (n, g), in the pairs' steps, for each of the `groups` (n,), and uses that for the other's.
    """

    groups: Ints
    offsets: Array | Ints


@dataclass(frozen=True, eq=False)
class Ceiling:
    """The claim that a matrix is at most `level` × I + FFᵀ, where F is `vector_step` × `vectors` (n, r).

    Then any c of its eigenvalues add up to at most c × `level` + ‖F‖². Checking that is several times quicker
    than finding them.
    """

    level: float
    vectors: Array | Ints
    vector_step: float


@dataclass(frozen=True, eq=False)
class Multipliers:
    """The SDP's dual solution C = N − Σ_c y_c A_c, in multiples of `unit`, stored as whole steps to pack well.

    N above its diagonal, row by row, is `pair_step` × `pairs`, and y is `weight_step` × `weights` (m,). Row c of
    `triangles` (m, 3) is the cut ⟨A_c, Z⟩ = Z_ij + Z_ih − Z_ii − Z_jh ≤ 0; `cut_coefficients` scales it for weights.
    With a `prediction`, N is that plus the product, or 0 if the sum is negative. A `ceiling` is for the deflated E.
    """

    unit: float
    pair_step: float
    pairs: Array | Ints
    weight_step: float
    weights: Array | Ints
    triangles: Ints
    prediction: Prediction | None = None
    ceiling: Ceiling | None = None


def pair_costs(distances: Array, unit: float, sample_weight: Array | None = None) -> Array:
    """Half of each squared distance, in multiples of `unit`, and capped.

    A light point can lie far from a heavy one in a cheap cluster, so the cap is higher for such a pair.
    """
    if sample_weight is None:
        return np.minimum(distances / 2, CAP * unit) / unit
    roots = np.sqrt(sample_weight)
    lighter = squareform(np.minimum.outer(roots, roots), checks=False)
    heavier = squareform(np.maximum.outer(roots, roots), checks=False)
    caps = CAP * unit * np.minimum(heavier / lighter, _MOST_UNEVEN)
    return np.minimum(distances / 2 * heavier * lighter, caps) / unit  # in this order, only the result can underflow


def cut_coefficients(triangles: Ints, sample_weight: Array | None = None) -> Array:
    """The coefficients (m, 4) of Z_ij, Z_ih, Z_ii and Z_jh in each cut.

    A cut holds for Z_ij / √(w_i w_j), and is scaled so that its largest coefficient is 1.
    """
    signs = np.array([1.0, 1.0, -1.0, -1.0])
    if sample_weight is None:
        return np.broadcast_to(signs, (len(triangles), 4))
    roots = np.sqrt(sample_weight)[triangles.T]
    i, j, h = roots.min(axis=0) / roots
    sizes = np.stack([i * j, i * h, i * i, j * h])
    return (sizes / sizes.max(axis=0)).T * signs


def joined(groups: Ints, i: int, j: int) -> Ints:
    """Merge the `groups` (n,) of points i and j, and number the groups from 0 again."""
    return np.unique(np.where(groups == groups[j], groups[i], groups), return_inverse=True)[1]


def spectral_bound(
    distances: Array, k: int, multipliers: Multipliers, groups: Ints, sample_weight: Array | None = None
) -> float:
    """A bound on the partitions into k that keep each group whole, if ⟨C, Z⟩ ≥ 0 on them. Infinite if there are none.

    `distances` are squared, in the order of `pairs`. `groups` (n,) numbers the groups from 0, skipping none.
    """
    n = len(groups)
    weights = np.ones(n) if sample_weight is None else sample_weight
    sizes = np.bincount(groups, weights)
    if len(sizes) < k:
        return np.inf
    E, norm = dual_matrix(distances, multipliers, sample_weight)
    root_sizes = np.sqrt(sizes)
    ceiling = multipliers.ceiling
    if not np.array_equal(groups, np.arange(n)):
        require(ceiling is None, "a leaf with points held together has a ceiling")
        Q = csr_array((np.sqrt(weights) / root_sizes[groups], (groups, np.arange(n))))
        E = Q @ (Q @ E).T
    u = root_sizes / np.sqrt(sizes.sum())
    mean = u @ E @ u
    deflate(E, u)
    largest = np.linalg.eigvalsh(E)[::-1][: k - 1].sum() if ceiling is None else _under_ceiling(E, ceiling, k - 1)
    return float(-mean - largest - margin(norm, k, n, multipliers)) * multipliers.unit


def margin(norm: float, k: int, n: int, multipliers: Multipliers) -> float:
    """Return what rounding may add to a bound: k eigenvalues each err by n EPS of E's `norm`, and a cut by a few."""
    return _STEPS * EPS * norm * (k * n + len(multipliers.weights))


def dual_matrix(distances: Array, multipliers: Multipliers, sample_weight: Array | None) -> tuple[Array, float]:
    """Return E = C − ½D (n, n) in the multipliers' unit, and about its norm."""
    costs = pair_costs(distances, multipliers.unit, sample_weight)
    y = multipliers.weights * np.float64(multipliers.weight_step)
    pairs = multipliers.pairs * np.float64(multipliers.pair_step)
    if prediction := multipliers.prediction:
        one_way = (prediction.offsets.T * np.float64(multipliers.pair_step / 2))[prediction.groups]
        pairs += np.maximum(costs - squareform(one_way + one_way.T, checks=False), 0)
        np.maximum(pairs, 0, out=pairs)  # whatever rounding did above, these are valid multipliers
    # Taken before anything cancels. The cap keeps it small however far apart the points are; the 1 covers underflow.
    norm = 1 + float(np.linalg.norm(costs) + np.linalg.norm(pairs) + y.sum())
    E = squareform(pairs - costs)
    i, j, h = multipliers.triangles.T.astype(np.intp)
    coefficients = cut_coefficients(multipliers.triangles, sample_weight)
    for (a, b), coefficient in zip(((i, j), (i, h), (i, i), (j, h)), coefficients.T, strict=True):
        np.add.at(E.ravel(), a * len(E) + b, -coefficient * y / 2)
        np.add.at(E.ravel(), b * len(E) + a, -coefficient * y / 2)
    return E, norm


def deflate(E: Array, u: Array) -> None:
    """Overwrite E so that its largest eigenvalues are those that it has orthogonal to the unit vector u."""
    w = E @ u
    w -= (u @ w - np.linalg.norm(E)) / 2 * u  # sends u to the bottom of the spectrum
    E -= np.stack([u, w], axis=1) @ np.stack([w, u])


def _under_ceiling(E: Array, ceiling: Ceiling, count: int) -> float:
    """Return a bound on the sum of E's `count` largest eigenvalues, if the ceiling holds."""
    n = len(E)
    F = ceiling.vectors * np.float64(ceiling.vector_step)
    room = dgemm(1.0, F, F, -1.0, E.T, trans_b=True)
    room[np.diag_indices(n)] += ceiling.level
    factor, failed = dpotrf(room, clean=False, overwrite_a=True)
    require(not failed and np.isfinite(factor.diagonal()).all(), "a matrix is not below its ceiling")
    # Cholesky's factor is exact for a matrix within (n + 1) EPS of the trace, by its backward error.
    # Forming the matrix and the sum below err by no more, as F has at most n columns.
    spread = float((F * F).sum(axis=0).sum())
    trace_at_most = n * abs(ceiling.level) + spread + math.sqrt(n) * float(np.linalg.norm(E))
    return count * ceiling.level + spread + _STEPS * EPS * n * (count + 1) * trace_at_most


def pca_bound(X: Array, k: int, sample_weight: Array | None = None) -> float:
    """The scatter outside the best k − 1 directions, where no k means can reach. The bound for C = 0, at any size."""
    if k > min(X.shape):
        return 0.0
    weights = np.ones(len(X)) if sample_weight is None else sample_weight
    # The bounds of blocks of rows add up.
    count = math.ceil(len(X) / _SIDE) if min(X.shape) > _SIDE else 1
    blocks = zip(np.array_split(X, count), np.array_split(weights, count), strict=True)
    return sum(_unexplained(block, block_weights, k - 1) for block, block_weights in blocks)


def pca_work(X: Array) -> float:
    """Estimate the nanoseconds that `pca_bound` takes."""
    return X.size * (4 + min(*X.shape, _SIDE) / 16)


def _unexplained(X: Array, weights: Array, directions: int) -> float:
    n, d = X.shape
    # Measured from a row, so that the mean keeps its digits far from the origin. The heaviest is never far from it.
    origin = X[weights.argmax()]
    shares = weights / weights.sum()
    roots = np.sqrt(weights)[:, None]
    pieces = math.ceil(n * d / _CHUNK)
    rows = _slices(n, pieces)
    mean = np.sum([shares[part] @ (X[part] - origin) for part in rows], axis=0)
    if d <= n:
        centred = ((X[part] - origin - mean) * roots[part] for part in rows)
    else:
        centred = (((X[:, part] - origin[part] - mean[part]) * roots).T for part in _slices(d, pieces))
    values = np.linalg.eigvalsh(sum(piece.T @ piece for piece in centred))[::-1]
    # Measuring from a row errs by √n EPS of the whole scatter, and the Gram matrix and each eigenvalue by (n + d) EPS.
    # So the margin grows with the range: groups 1e7 times further apart than they are wide leave no bound.
    margin = _STEPS * EPS * (n + d) * (directions + 1) * values.sum() + LEAST_UNIT
    return max(0.0, float(values[directions:].sum() - margin))


def _slices(length: int, pieces: int) -> list[slice]:
    size = math.ceil(length / pieces)
    return [slice(start, start + size) for start in range(0, length, size)]


def bound(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    """The least bound over the leaves. With no arrays and no parts, the PCA bound."""
    n, d = problem.X.shape
    k = problem.k
    if not evidence.arrays and not evidence.parts:
        allowance.spend(pca_work(problem.X))
        return pca_bound(problem.X, k, problem.sample_weight)
    require(2 <= n <= MAX_POINTS, f"it has multipliers, which need from 2 to {MAX_POINTS:,} points")
    allowance.spend(n * n * d / 4)
    least = least_over_leaves(pdist(problem.X, "sqeuclidean"), problem, evidence, allowance)
    return max(0.0, least * (1 - (d + 4) * EPS))  # each distance is a rounded sum of d squares


def least_over_leaves(distances: Array, problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    """The bound that a tree proves for these condensed squared distances, taken as exact."""
    n = len(problem.X)
    splits = evidence.indices("splits", None, 2, below=n, least=-1)
    require(len(splits) == 2 * len(evidence.parts) - 1, "a branch of its tree is missing")
    allowance.spend(len(evidence.parts) * (n**3 / 5 + 1e5))
    least = np.inf
    for number, (groups, apart) in enumerate(_cases(splits, n)):
        multipliers = checked_multipliers(evidence.parts[number], n, apart)
        allowance.spend(100 * len(multipliers.weights) + 100 * len(apart))
        least = min(least, spectral_bound(distances, problem.k, multipliers, groups, problem.sample_weight))
    return least


def _cases(splits: Ints, n: int) -> Iterator[tuple[Ints, Pairs]]:
    """Yield each leaf's groups that stay together and pairs that stay apart. Every partition is in some case.

    `splits` lists the tree depth first: a pair, its subtree with the two together, its subtree with them apart.
    """
    waiting: list[tuple[Ints, Pairs]] = [(np.arange(n), ())]
    for i, j in splits.tolist():
        require(waiting, "its tree has a branch that hangs from nothing")
        groups, apart = waiting.pop()
        if (i, j) == LEAF:
            yield groups, apart
        else:
            require(0 <= i < j, "its tree splits on something other than a pair of points")
            waiting.append((groups, (*apart, (i, j))))
            waiting.append((joined(groups, i, j), apart))
    require(not waiting, "a branch of its tree is missing")


def checked_multipliers(leaf: Evidence, n: int, apart: Pairs) -> Multipliers:
    """A leaf's multipliers, if ⟨C, Z⟩ ≥ 0 for each of its partitions. Any three points, alike or not, make a cut."""
    unit = float(leaf.floats("unit"))
    pair_step = float(leaf.floats("pair_step"))
    weight_step = float(leaf.floats("weight_step"))
    pairs = leaf.floats("pairs", n * (n - 1) // 2)
    triangles = leaf.indices("triangles", None, 3, below=n)
    weights = leaf.floats("weights", len(triangles))
    prediction = _checked_prediction(leaf, n) if "offsets" in leaf.arrays else None
    negative = (pairs < 0) & (prediction is None)
    for i, j in apart:
        position = i * (2 * n - i - 3) // 2 + j - 1  # above the diagonal, row by row
        negative[position] = False  # Z is 0 there, so either sign will do
    least = min(unit, pair_step, weight_step, weights.min(initial=0))
    require(least >= 0 and not negative.any(), "a multiplier is negative")
    largest = max(np.abs(pairs).max(), weights.max(initial=0), pair_step, weight_step)
    in_range = largest <= _LARGEST and LEAST_UNIT <= unit <= _LARGEST_UNIT
    require(in_range, "a multiplier is too large or too small to check")
    ceiling = _checked_ceiling(leaf, n) if "level" in leaf.arrays else None
    return Multipliers(unit, pair_step, pairs, weight_step, weights, triangles, prediction, ceiling)


def _checked_prediction(leaf: Evidence, n: int) -> Prediction:
    offsets = _checked_columns(leaf, "offsets", n)
    return Prediction(leaf.indices("groups", n, below=offsets.shape[1]), offsets)


def _checked_ceiling(leaf: Evidence, n: int) -> Ceiling:
    level, step = float(leaf.floats("level")), float(leaf.floats("vector_step"))
    require(max(abs(level), abs(step)) <= _LARGEST, "a ceiling is too large to check")
    return Ceiling(level, _checked_columns(leaf, "vectors", n), step)


def _checked_columns(leaf: Evidence, name: str, n: int) -> Array:
    values = leaf.floats(name, n, None)
    require(values.shape[1] <= n and np.abs(values).max(initial=0) <= _LARGEST, f"“{name}” is too large to check")
    return values
