"""Nonnegative matrix factorisation (NMF) as a relaxation of k-means, in three forms.

The symmetric forms minimise ‖A − UUᵀ‖² over U ≥ 0, for A = XXᵀ and for a Gaussian kernel. The constrained form puts
two of k-means' constraints back: max ‖XᵀU‖² over U ≥ 0, UUᵀ1 = 1, ‖U‖² = k. That is the method of Zhuang, Chen, Yang
and Zhang (arXiv 2305.18436), by an augmented Lagrangian. Each form yields U and the share that is left, once a step.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy.linalg import eigh, qr, svd
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array, Ints
from explorer_core.errors import InputError
from explorer_core.problem.argument_checks import as_points, check_seed, distinct_rows
from explorer_core.problem.problem import Problem
from explorer_core.problem.validate_problem import make_problem
from explorer_core.relaxations.forms import compact
from explorer_core.runtime.resumable import last
from explorer_core.runtime.timing import throttled
from explorer_core.solvers.fit import cluster
from explorer_core.solvers.seeding import seed_sites

_FIRST_STEP = 0.1  # backtracking soon corrects it
_GROWTH = 1.1  # of the step after each success, so that backtracking does not only shrink it
_SMALLEST_STEP = 1e-14
_ROUNDS = 60
_STEPS = 100  # between updates of the multipliers
_PENALTY = 100  # over n, on the square of a row sum's error: X is scaled to a norm of 1
_FEASIBLE = 1e-4  # the error in a row sum, and...
_AT_REST = 1e-3  # ...the move of U in a round, below which the rounds end
MAX_KERNEL_POINTS = 3_000
_MAX_STEPS = 3_000
_PATIENCE = 50  # steps between checks for progress
_NEIGHBOUR = 7
_SECONDS_BETWEEN_STATES = 0.05


def descend(
    U: Array, loss: Callable[[Array], tuple[float, Array]], project: Callable[[Array], Array]
) -> Iterator[tuple[Array, float]]:
    """Yield U and its loss after each step of projected gradient descent, without end. `loss` gives f and ∇f.

    α is found by backtracking. A step that momentum would carry uphill is not taken, so the loss never rises.
    """
    value = loss(U)[0]
    ahead = U
    run = 0  # steps since momentum was last dropped
    step = _FIRST_STEP
    while True:
        base, gradient = loss(ahead)
        while True:
            trial = project(ahead - step * gradient)
            move = trial - ahead
            reached = loss(trial)[0]
            if reached <= base + np.vdot(gradient, move) + np.vdot(move, move) / (2 * step) or step < _SMALLEST_STEP:
                break
            step /= 2
        if reached < value:
            ahead = trial + run / (run + 3) * (trial - U)
            U = trial
            value = reached
            run += 1
            step *= _GROWTH
        else:
            ahead = U
            run = 0
        yield U, value


def constrained(X: Array, k: int, rng: np.random.Generator) -> Iterator[tuple[Array, float]]:
    """Yields U (n, 2k) and its relaxed cost Σ‖x‖² − ‖XᵀU‖² for centred X, once a step. That cost is no bound."""
    X = X - X.mean(axis=0)
    scale = float(np.linalg.norm(X, 2)) or 1.0
    X = X / scale
    penalty = _PENALTY / len(X)
    multipliers = np.zeros(len(X))
    total = np.vdot(X, X)
    project = partial(_on_sphere, k=k)
    U = project(rng.random((len(X), 2 * k)))
    for _ in range(_ROUNDS):
        before = U
        steps = descend(before, partial(_lagrangian, X, multipliers, penalty), project)
        for _ in range(_STEPS):
            U = next(steps)[0]
            yield U, float(total - np.linalg.norm(X.T @ U) ** 2) * scale**2
        excess = U @ U.sum(axis=0) - 1
        if abs(excess).max() < _FEASIBLE and np.linalg.norm(U - before) < _AT_REST:
            return
        multipliers = multipliers + penalty * excess


def _lagrangian(X: Array, multipliers: Array, penalty: float, U: Array) -> tuple[float, Array]:
    sums, inner = U.sum(axis=0), X.T @ U
    excess = U @ sums - 1
    pull = multipliers + penalty * excess
    value = (multipliers + penalty / 2 * excess) @ excess - np.vdot(inner, inner)
    return float(value), pull[:, None] * sums + pull @ U - 2 * X @ inner


def _on_sphere(U: Array, k: int) -> Array:
    """The nearest U ≥ 0 with ‖U‖² = k. If no entry is positive, it lies along the largest."""
    positive = np.maximum(U, 0) if U.max() > 0 else (U.max() == U) * 1.0
    return positive * (np.sqrt(k) / np.linalg.norm(positive))


def of_gram(X: Array, k: int, rng: np.random.Generator) -> Iterator[tuple[Array, float]]:
    """Yield factors U of A = XXᵀ with their losses. AU is X(XᵀU), so no n × n matrix is formed."""
    rows = seed_sites(Problem(X, k), "k-means++", rng)
    scale = float(np.linalg.norm(X)) or 1.0
    X = X / scale
    size = np.linalg.norm(X.T @ X if X.shape[1] < len(X) else X @ X.T) ** 2
    # Well-spread columns of A. From a random start, all columns of U tend to face the same way.
    start = np.maximum(X @ (rows / scale).T, 0)
    for U, share in _factor(lambda U: X @ (X.T @ U), size, start / (np.linalg.norm(start) or 1)):
        yield U * scale, share


def of_kernel(X: Array, k: int, rng: np.random.Generator) -> Iterator[tuple[Array, float]]:
    A = kernel(X)
    # From a random start, two columns often share one block while another has none. The leading eigenvectors,
    # turned to face k well-spread points, give each block a column.
    vectors = eigh(A)[1][:, -k:]
    left, _, right = svd(vectors[qr(vectors.T, mode="r", pivoting=True)[1][:k]].T)
    start = np.maximum(vectors @ left @ right, 0) + rng.random((len(X), k)) * 1e-3 / len(X)
    return _factor(lambda U: A @ U, float(np.vdot(A, A)), start)


def kernel(X: Array) -> Array:
    """The degree-normalised Gaussian kernel, (n, n). A point's width is its distance to its seventh neighbour."""
    if len(X) > MAX_KERNEL_POINTS:
        raise InputError(f"The kernel form takes at most {MAX_KERNEL_POINTS:,} points, not {len(X):,}.")
    distances = cdist(X, X)
    to_distinct = np.sort(cdist(X, np.unique(X, axis=0)), axis=1)
    width = to_distinct[:, min(_NEIGHBOUR, to_distinct.shape[1] - 1)]
    width[width == 0] = 1
    A = np.exp(-(distances / width) * (distances / width[:, None]))
    root_degree = np.sqrt(A.sum(axis=1))
    return A / root_degree / root_degree[:, None]


def _factor(times_A: Callable[[Array], Array], size: float, start: Array) -> Iterator[tuple[Array, float]]:
    """Yield U ≥ 0 and ‖A − UUᵀ‖² / ‖A‖² at each step, until that settles. `size` is ‖A‖²."""

    def loss(U: Array) -> tuple[float, Array]:
        AU, inner = times_A(U), U.T @ U
        return float(size - 2 * np.vdot(U, AU) + np.vdot(inner, inner)), 4 * (U @ inner - AU)

    earlier = np.inf
    for step, (U, value) in enumerate(descend(start, loss, lambda U: np.maximum(U, 0)), 1):
        yield U, max(value, 0) / (size or 1)
        if step % _PATIENCE == 0:
            if step >= _MAX_STEPS or earlier - value <= 1e-5 * value + 1e-13:
                return
            earlier = value


FORMS = {"gram": of_gram, "kernel": of_kernel, "constrained": constrained}


@dataclass(frozen=True, eq=False)
class Factored:
    """The result of `nmf`: the factor U ≥ 0, (n, k), or (n, 2k) in the constrained form.

    `losses` has a value for each step: ‖A − UUᵀ‖² / ‖A‖², or in the constrained form the relaxed k-means cost.
    """

    X: Array = field(repr=False)
    k: int
    form: str
    U: Array = field(repr=False)
    losses: Array = field(repr=False)

    @cached_property
    def labels(self) -> Ints:
        """The clusters that U rounds to, (n,), from 0. There are fewer than k if U tells fewer apart."""
        if self.form == "kernel":
            return self.U.argmax(axis=1)
        # The largest entry would not do: XXᵀ has at most d separate blocks, and 2k columns share k clusters.
        rows = self.U if self.form == "gram" else self.U @ (self.U.T @ (self.X - self.X.mean(axis=0)))
        return cluster(rows, len(distinct_rows(rows, self.k))).labels


def nmf(X: Any, k: int, form: str = "gram", seed: int = 0) -> Factored:
    """Relax k-means to a nonnegative matrix factorisation A ≈ UUᵀ.

    Parameters
    ----------
    X : array or DataFrame, (n, d)
        Numbers, taken as they are.
    k : int
        The number of clusters.
    form : {"gram", "kernel", "constrained"}
        Factor XXᵀ, or a Gaussian kernel, or XXᵀ with k-means' constraint UUᵀ1 = 1.
    seed : int
        The same seed gives the same result.

    Returns
    -------
    Factored
        Has `U`, the `labels` that it rounds to, and the `losses` at each step.

    Examples
    --------
    >>> nmf([[5, 0], [6, 0], [0, 5], [0, 6]], k=2).labels.tolist()
    [0, 0, 1, 1]
    """
    return last(factorising(X, k, form, seed))


def factorising(X: Any, k: int, form: str = "gram", seed: int = 0) -> Iterator[Factored]:
    X = as_points(X).copy()  # the result keeps it
    k = make_problem(X, k).k
    if form not in FORMS:
        raise InputError(f"The form must be one of {', '.join(FORMS)}, not {form!r}.")
    X = compact(X)
    steps = FORMS[form](X, k, np.random.default_rng(check_seed(seed)))
    losses = []

    def numbered_factors() -> Iterator[tuple[int, Array]]:
        for U, loss in steps:
            losses.append(loss)
            yield len(losses), U

    for count, U in throttled(numbered_factors(), _SECONDS_BETWEEN_STATES, key=None):
        yield Factored(X, k, form, U, np.array(losses[:count]))
