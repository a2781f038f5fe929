"""Branch and bound for prices. A split asks whether some site is within reach of one point."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer_core.arrays import Array
from explorer_core.checker.evidence import Evidence
from explorer_core.checker.lagrangian import Branch, Path
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.solution import relative_gap
from explorer_core.proofs.bound import NO_BOUND, Bound, Bounds
from explorer_core.proofs.lagrangian.dual_ascent import Pool
from explorer_core.runtime.pausing import Work

MAX_LEAVES = 400

Arrays = dict[str, NDArray[Any]]


@dataclass(eq=False)
class Leaf:
    """The `arrays` prove `bound` for the clusterings on `path`. `pool` is None once the leaf needs no more work."""

    path: Path
    pool: Pool | None
    arrays: Arrays = field(default_factory=dict)
    bound: float = 0.0


class PriceTree(ABC):
    """Weakest leaf first. `latest` is what has been proven, and `best` the cheapest clustering known."""

    kind: str  # of the evidence, which holds `arrays` beside the tree
    method: str

    def __init__(self, result: Clustering, gap: float) -> None:
        self.best, self.gap, self.latest = result, max(gap, 1e-7), NO_BOUND
        self.X, self.k, self.power = result.X, result.k, result.problem.objective.power
        self.leaves: list[Leaf] = []
        self.arrays: Arrays = {}

    @abstractmethod
    def run(self) -> Iterator[None]: ...

    @abstractmethod
    def tighten(self, leaf: Leaf, pool: Pool) -> Work[Pool | None]:
        """Work on a leaf until it is closed or stalls. Returns its pool, or None if no split would help."""

    def bounds(self) -> Bounds:
        for _ in self.run():
            yield self.latest
        yield self.latest

    def enough(self, bound: float) -> bool:
        return relative_gap(self.best.cost, bound) <= self.gap

    def grow(self, root: Pool, most_leaves: float) -> Work[Pool | None]:
        """Start a tree, and work on it until it is done or full. Returns the pool of the last leaf."""
        self.leaves, pool = [Leaf((), root)], None
        while (leaf := min(self.leaves, key=lambda leaf: leaf.bound)).pool and not self.enough(leaf.bound):
            pool = yield from self.tighten(leaf, leaf.pool)
            leaf.pool = None
            if pool and not self.enough(leaf.bound) and len(self.leaves) + 1 <= most_leaves and (split := _doubt(pool)):
                # A waiting leaf keeps no costs, or a large tree would fill the memory.
                light = replace(pool, costs=np.empty((len(pool.sites), 0)))
                paths = [(*leaf.path, Branch(*split, near)) for near in (True, False)]
                self.leaves.remove(leaf)
                self.leaves += [replace(leaf, path=path, pool=light) for path in paths]
        return pool

    def record(self, leaf: Leaf, value: float, **arrays: NDArray[Any]) -> None:
        if value <= leaf.bound and leaf.arrays:
            return
        leaf.bound, leaf.arrays = value, arrays
        if (least := min(leaf.bound for leaf in self.leaves)) > self.latest.value:
            evidence = partial(_evidence, self.kind, self.arrays, [(leaf.path, leaf.arrays) for leaf in self.leaves])
            self.latest = Bound(least, self.method + " with branching" * bool(leaf.path), evidence, self.latest.best)

    def offer(self, sites: Array, cost: float) -> None:
        if cost < (best := self.best).cost * (1 - 1e-9):
            self.best = best.moved_to(sites)
            self.latest = replace(self.latest, best=self.best)


def _doubt(pool: Pool) -> tuple[int, float] | None:
    """A point and a reach such that the sites within it have about half a share, and the others are much further."""
    costs, filled = pool.service()
    if len(costs) < 2:
        return None
    with np.errstate(invalid="ignore"):
        doubt = np.nan_to_num(np.diff(costs, axis=0), posinf=0) * np.minimum(filled, 1 - filled)[:-1]
    place, row = np.unravel_index(doubt.argmax(), doubt.shape)
    near, far = costs[place : place + 2, row]
    # At no simple fraction of the way: on a grid a row might lie there, and rounding would decide its side.
    return (int(row), float(near + (far - near) * 0.4871)) if doubt.max() > 0 and far > near * (1 + 1e-9) else None


def _evidence(kind: str, arrays: Arrays, leaves: list[tuple[Path, Arrays]]) -> Evidence:
    """What checker.prices.paths reads: the tree depth first, near side first."""
    leaves = sorted(leaves, key=lambda leaf: [not branch.near for branch in leaf[0]])
    nodes: list[tuple[int, float]] = []
    for path, _ in leaves:
        # The splits below a path's last far turn are met here for the first time.
        start = max((depth + 1 for depth, branch in enumerate(path) if not branch.near), default=0)
        nodes += [*((branch.row, branch.reach) for branch in path[start:]), (-1, 0.0)]
    rows, reaches = zip(*nodes, strict=True)
    tree: Arrays = {"rows": np.array(rows, dtype=np.int32), "reaches": np.array(reaches)}
    return Evidence(kind, arrays | tree, [Evidence("leaf", leaf) for _, leaf in leaves])
