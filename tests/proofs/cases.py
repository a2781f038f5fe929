"""Small awkward inputs, and ways to check a bound's evidence."""

import numpy as np

from explorer_core.checker.evidence_kinds import supported
from tests.problems import clustering_at

PROBLEMS = [(objective, on_rows) for objective in ("means", "median", "center") for on_rows in (False, True)]

SHAPES = {
    "plain": lambda X: X,
    "duplicates": lambda X: X[np.arange(len(X)) % (len(X) - 3)],
    "collinear": lambda X: X[:, :1] * [1.0, 2.0, -1.0],
    "grid": lambda X: np.round(X * 1.5),
    "one column": lambda X: X[:, :1],
    "wide": lambda X: np.hstack([X, np.sin(7 * X), np.cos(5 * X), np.sin(11 * X)]),
    "outlier": lambda X: np.vstack([X[1:], X[:1] + 1e4]),
    "offset": lambda X: X + 1e9,
    "tiny": lambda X: X * 1e-9,
}


def blobs(n, d, k=3, seed=0, apart=2.0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, d)) + apart * rng.normal(size=(k, d))[rng.integers(k, size=n)]


def poor(X, k, objective, on_rows):
    """Sites on the first k distinct rows."""
    return clustering_at(X, np.unique(X, axis=0)[:k], objective, on_rows)


def checked(result, evidence):
    return supported(result.problem, evidence)


def rising(bounds, steps=np.inf):
    """Each bound that beats those before it, within this many steps of the method."""
    found = []
    for step, bound in enumerate(bounds):
        if bound.value > (found[-1].value if found else 0):
            found.append(bound)
        if step >= steps:
            break
    return found
