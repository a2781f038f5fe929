"""Branch and bound over the Lagrangian relaxation. A split asks whether some site is within reach of one point."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from explorer_core.checker.lagrangian_bound import Branch
from explorer_core.problem.incumbent import Incumbent
from explorer_core.proofs.branch_and_bound import Arrays, BranchAndBound, Leaf
from explorer_core.runtime.resumable import Work
from explorer_core.solvers.dual_ascent import Master

MAX_LEAVES = 400  # each is checked in a pass of its own
ROUND_EVERY = 4  # rounds between two searches for a cheaper clustering
_LEAST_GAP = 1e-7  # about what the smoothed ascent can reach
# Where between two costs a split falls. At a simple fraction a row of a grid might lie, with rounding to pick its side.
SPLIT_AT = 0.4871

LagrangianLeaf = Leaf[Branch, Master]


class LagrangianTree(BranchAndBound[Branch, Master]):
    """Tighten each leaf once, and split it if that leaves a gap. Subclasses say where sites may stand."""

    most_leaves: float

    def __init__(self, incumbent: Incumbent, gap: float) -> None:
        super().__init__(incumbent, max(gap, _LEAST_GAP))
        self.last_master: Master | None = None  # what `tighten` returned last

    @abstractmethod
    def tighten(self, leaf: LagrangianLeaf, master: Master) -> Work[Master | None]:
        """Work on a leaf until it is closed or stalls. Return its master problem, or None if no split would help."""

    def visit(self, leaf: LagrangianLeaf, state: Master) -> Iterator[None]:
        master = self.last_master = yield from self.tighten(leaf, state)
        leaf.state = None
        has_room = len(self.leaves) + 1 <= self.most_leaves
        if master and has_room and not self.closes_gap(leaf.bound) and (split := most_fractional(master)):
            # A waiting leaf keeps no costs, or a large tree would fill the memory.
            light = master.without_costs()
            served = replace(light, served=(*light.served, split[0]))
            self.split(leaf, [(Branch(*split, near=True), served), (Branch(*split, near=False), light)])

    @staticmethod
    def encode_tree(nodes: Sequence[Branch | None]) -> Arrays:
        """Return the arrays that `lagrangian_bound.paths` reads."""
        rows, reaches = zip(*((node.row, node.reach) if node else (-1, 0.0) for node in nodes), strict=True)
        return {"rows": np.array(rows, dtype=np.int32), "reaches": np.array(reaches)}


def most_fractional(master: Master) -> tuple[int, float] | None:
    """Find a point and a reach such that the sites within it are about half open, and the others much further."""
    costs, filled = master.service()
    if len(costs) < 2:
        return None
    with np.errstate(invalid="ignore"):
        doubt = np.nan_to_num(np.diff(costs, axis=0), posinf=0) * np.minimum(filled, 1 - filled)[:-1]
    place, row = np.unravel_index(doubt.argmax(), doubt.shape)
    near, far = costs[place : place + 2, row]
    if doubt.max() > 0 and far > near * (1 + 1e-9):
        return int(row), float(near + (far - near) * SPLIT_AT)
    return None
