"""Branch and bound over the Lagrangian relaxation. A split asks whether some site is within reach of one point."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer_core.checker.evidence import Evidence
from explorer_core.checker.lagrangian import Branch, Path
from explorer_core.problem.incumbent import Incumbent
from explorer_core.proofs.bound import NO_BOUND, Bound, Bounds
from explorer_core.runtime.pausing import Work
from explorer_core.solvers.dual_ascent import Master

MAX_LEAVES = 400  # each is checked in a pass of its own
ROUND_EVERY = 4  # rounds between two searches for a cheaper clustering
_LEAST_GAP = 1e-7  # about what the smoothed ascent can reach
# Where between two costs a split falls. At a simple fraction a row of a grid might lie, with rounding to pick its side.
_SPLIT_AT = 0.4871

Arrays = dict[str, NDArray[Any]]


@dataclass(eq=False)
class LagrangianLeaf:
    """The `arrays` prove `bound` for the clusterings on `path`. `master` is None once the leaf needs no more work."""

    path: Path
    master: Master | None
    arrays: Arrays = field(default_factory=dict)
    bound: float = 0.0


class LagrangianTree(ABC):
    """Weakest leaf first. `latest` is what has been proven."""

    kind: str  # of the evidence, which holds `arrays` beside the tree
    method: str

    def __init__(self, incumbent: Incumbent, gap: float) -> None:
        self.incumbent = incumbent
        self.gap = max(gap, _LEAST_GAP)
        self.X = incumbent.problem.X
        self.k = incumbent.problem.k
        self.power = incumbent.problem.objective.power
        self.latest = NO_BOUND
        self.leaves: list[LagrangianLeaf] = []
        self.arrays: Arrays = {}

    @abstractmethod
    def run(self) -> Iterator[None]: ...

    @abstractmethod
    def tighten(self, leaf: LagrangianLeaf, master: Master) -> Work[Master | None]:
        """Work on a leaf until it is closed or stalls. Returns its master problem, or None if no split would help."""

    def bounds(self) -> Bounds:
        for _ in self.run():
            yield self.latest
        yield self.latest

    def enough(self, bound: float) -> bool:
        return self.incumbent.gap(bound) <= self.gap

    def grow(self, root: Master, most_leaves: float) -> Work[Master | None]:
        """Start a tree, and work on it until it is done or full. Returns the master problem of the last leaf."""
        self.leaves = [LagrangianLeaf((), root)]
        master = None
        while True:
            leaf = min(self.leaves, key=lambda leaf: leaf.bound)
            if leaf.master is None or self.enough(leaf.bound):
                return master
            master = yield from self.tighten(leaf, leaf.master)
            leaf.master = None
            if master and not self.enough(leaf.bound) and len(self.leaves) + 1 <= most_leaves:
                self._split(leaf, master)

    def _split(self, leaf: LagrangianLeaf, master: Master) -> None:
        split = _most_fractional(master)
        if split is None:
            return
        # A waiting leaf keeps no costs, or a large tree would fill the memory.
        light = replace(master, costs=np.empty((len(master.sites), 0)))
        self.leaves.remove(leaf)
        for near in (True, False):
            self.leaves.append(replace(leaf, path=(*leaf.path, Branch(*split, near)), master=light))

    def record(self, leaf: LagrangianLeaf, value: float, **arrays: NDArray[Any]) -> None:
        """Keep a leaf's bound if it is its best. One leaf may pass the incumbent's cost; the least of them may not."""
        if value <= leaf.bound and leaf.arrays:
            return
        leaf.bound = value
        leaf.arrays = arrays
        least = min(leaf.bound for leaf in self.leaves)
        if least > self.latest.value:
            method = f"{self.method} with branching" if leaf.path else self.method
            self.latest = Bound(least, method, self.evidence())

    def evidence(self) -> Callable[[], Evidence]:
        """What gives the evidence for the tree as it stands now."""
        return partial(_evidence, self.kind, self.arrays, [(leaf.path, leaf.arrays) for leaf in self.leaves])


def _most_fractional(master: Master) -> tuple[int, float] | None:
    """A point and a reach such that the sites within it are about half open, and the others are much further."""
    costs, filled = master.service()
    if len(costs) < 2:
        return None
    with np.errstate(invalid="ignore"):
        doubt = np.nan_to_num(np.diff(costs, axis=0), posinf=0) * np.minimum(filled, 1 - filled)[:-1]
    place, row = np.unravel_index(doubt.argmax(), doubt.shape)
    near, far = costs[place : place + 2, row]
    if doubt.max() > 0 and far > near * (1 + 1e-9):
        return int(row), float(near + (far - near) * _SPLIT_AT)
    return None


def _evidence(kind: str, arrays: Arrays, leaves: list[tuple[Path, Arrays]]) -> Evidence:
    """What checker.lagrangian.paths reads: the tree depth first, near side first."""
    leaves = sorted(leaves, key=lambda leaf: [not branch.near for branch in leaf[0]])
    nodes: list[tuple[int, float]] = []
    for path, _ in leaves:
        # The splits below a path's last far turn are met here for the first time.
        start = max((depth + 1 for depth, branch in enumerate(path) if not branch.near), default=0)
        nodes += [*((branch.row, branch.reach) for branch in path[start:]), (-1, 0.0)]
    rows, reaches = zip(*nodes, strict=True)
    tree: Arrays = {"rows": np.array(rows, dtype=np.int32), "reaches": np.array(reaches)}
    return Evidence(kind, arrays | tree, [Evidence("leaf", leaf) for _, leaf in leaves])
