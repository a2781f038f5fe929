"""The curse of dimensionality, measured on sites spread evenly in a cube."""

import time
import timeit
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import Delaunay, cKDTree

from explorer_core.arrays import Array
from explorer_core.problem.euclidean import nearest

DIMENSIONS = (2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 24, 32)
DIAGRAM_SITES = 50
TREE_SITES = 4_096
SECONDS = 5
_QUERIES = 128
_RUNS = 5  # of each timing, so that one is likely to be undisturbed
_LARGEST_DIAGRAM = 10_000  # vertices; the next one is about three times as large, and Qhull cannot be interrupted


@dataclass(frozen=True)
class Measure:
    """What nearest-site search costs in d dimensions.

    `looked_at` is the share of the sites that a k-d tree must look at, and `speed_up` its speed over a scan's.
    `vertices` counts the Voronoi diagram's, or is None once that is too large to build.
    """

    d: int
    looked_at: float
    speed_up: float
    vertices: int | None = None


def measuring(seconds: float = SECONDS) -> Iterator[tuple[Measure, ...]]:
    """Yield the measures so far, one dimension more each time, until they have taken `seconds` of thread time."""
    rng, spent, vertices = np.random.default_rng(0), 0.0, 0
    measures: tuple[Measure, ...] = ()
    for d in DIMENSIONS:
        start = time.thread_time()
        measure = _search(rng.random((TREE_SITES, d)), rng.random((_QUERIES, d)))
        if vertices < _LARGEST_DIAGRAM:
            vertices = len(Delaunay(rng.random((DIAGRAM_SITES, d))).simplices)
            measure = replace(measure, vertices=vertices)
        measures += (measure,)
        spent += time.thread_time() - start
        yield measures
        if spent > seconds:
            return


def _search(sites: Array, queries: Array) -> Measure:
    tree = cKDTree(sites)
    speed_up = _seconds(lambda: nearest(queries, sites)) / _seconds(lambda: tree.query(queries))
    looked_at = _visited(tree.tree, queries, np.zeros_like(queries), tree.query(queries)[0] ** 2)
    return Measure(sites.shape[1], looked_at / len(queries) / len(sites), speed_up)


def _visited(node: cKDTree, queries: Array, gaps: Array, reach: Array) -> int:
    """Count the sites in k-d tree leaves that come nearer to a query than its nearest site: no search skips those.

    `gaps` (queries, d) is how far each query is from the node's box along each axis.
    """
    near = (gaps**2).sum(axis=1) <= reach
    if node.split_dim < 0 or not near.any():
        return int(near.sum()) * node.children
    total, beyond = 0, queries[:, node.split_dim] - node.split
    for child, gap in ((node.lesser, beyond), (node.greater, -beyond)):
        wider = gaps.copy()
        wider[:, node.split_dim] = np.maximum(gaps[:, node.split_dim], gap)
        total += _visited(child, queries, wider, reach)
    return total


def _seconds(work: Callable[[], object]) -> float:
    """Time the quickest of a few runs by the wall clock: a thread's own clock ticks only every 15.6 ms on Windows."""
    return min(timeit.repeat(work, number=1, repeat=_RUNS))
