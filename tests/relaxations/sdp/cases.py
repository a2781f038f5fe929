"""Seeded inputs, and every partition of a tiny one."""

from functools import cache

import numpy as np

from tests.problems import clustering_at

KINDS = ("plain", "ring", "duplicates", "collinear", "offset", "tiny", "huge", "outlier", "scales", "wide")


def awkward(kind, seed, n=9):
    rng = np.random.default_rng(seed)
    X, angles = rng.normal(size=(n, 3)), 2 * np.pi * np.arange(n) / n
    return {
        "plain": X,
        "ring": np.column_stack([np.cos(angles), np.sin(angles)]) + 0.01 * X[:, :2],
        "duplicates": X[np.arange(n) % (n - 3)],
        "collinear": X[:, :1] * [1, 2, -1],
        "offset": X + 1e9,
        "tiny": X * 1e-9,
        "huge": X * 1e90,
        "outlier": np.vstack([X[1:], [1e7, 0, 0]]),
        "scales": X * [1e-4, 1, 1e5],
        "wide": rng.normal(size=(n, 300)),
    }[kind]


def blobs(n, d, k, spread, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, d)) + spread * rng.normal(size=(k, d))[np.arange(n) % k]


def poor(X, k):
    """A clustering with its sites on the first rows."""
    return clustering_at(X, X[:k], "means", False)


@cache
def partitions(n, k):
    """The labels (count, n) of every partition into exactly k."""
    found = [(0,)]
    for _ in range(n - 1):
        found = [(*labels, j) for labels in found for j in range(min(max(labels) + 2, k))]
    return np.array([labels for labels in found if max(labels) == k - 1])


def matrix(labels):
    """The Z of each partition: (…, n, n)."""
    same = labels[..., None] == labels[..., None, :]
    return same / same.sum(axis=-1, keepdims=True)


def costs(X, labels):
    return (matrix(labels) * ((X[:, None] - X) ** 2).sum(axis=2)).sum(axis=(-1, -2)) / 2
