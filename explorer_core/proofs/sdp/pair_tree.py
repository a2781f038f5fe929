"""The tree of a k-means proof. Each split puts a pair of points together on one side and apart on the other."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from explorer_core.checker.evidence import Evidence
from explorer_core.checker.sdp_dual import Multipliers
from explorer_core.checker.sdp_tree_bound import LEAF
from explorer_core.proofs.branch_and_bound import Arrays, Leaf
from explorer_core.relaxations.sdp.admm import Admm
from explorer_core.relaxations.sdp.cuts import relative_roots

Pair = tuple[int, int, bool]  # one side of a split: two points, and whether they are apart

MAX_LEAVES = 500
MAX_MEMORY = 2**28  # bytes, in the solvers of the open leaves
MAX_EVIDENCE = 2**26  # bytes, before compression


@dataclass(frozen=True, eq=False)
class SdpState:
    """A leaf's solver, and the estimated gap after each of its rounds."""

    solver: Admm
    gaps: list[float] = field(default_factory=list)


SdpLeaf = Leaf[Pair, SdpState]


def has_room(leaves: Sequence[SdpLeaf], parent: SdpLeaf) -> bool:
    """Say whether one more leaf like `parent` fits the memory and the certificate."""
    leaves = [*leaves, parent]
    memory = sum(leaf.state.solver.nbytes for leaf in leaves if leaf.state)
    evidence = sum(array.nbytes for leaf in leaves for array in leaf.arrays.values())
    return len(leaves) <= MAX_LEAVES and memory <= MAX_MEMORY and evidence <= MAX_EVIDENCE


def children(solver: Admm) -> list[tuple[Pair, SdpState]]:
    """Return both sides of a split, together and then apart, each with a solver. Empty if Z is a partition."""
    if (pair := _most_fractional_pair(solver)) is None:
        return []
    return [((*pair, apart), SdpState(solver.branch(*pair, not apart))) for apart in (False, True)]


def _most_fractional_pair(solver: Admm) -> tuple[int, int] | None:
    """Find the pair that Z is furthest from having either together or apart."""
    if solver.space.dimension < solver.k:  # the groups are the clusters
        return None
    Z, groups = solver.Z.dense(), solver.space.groups
    roots = relative_roots(np.ones(len(Z)) if solver.sample_weight is None else solver.sample_weight)
    Z /= np.outer(roots, roots)
    diagonal = np.maximum(Z.diagonal(), 1 / len(Z))
    together = 2 * Z / (diagonal[:, None] + diagonal)  # 0 or 1 in a partition
    scores = np.minimum(together, 1 - together) * np.minimum.outer(roots, roots) ** 2  # a light point decides little
    scores[groups[:, None] == groups] = 0
    for a, b in zip(*np.divmod(solver.zeros, len(Z)), strict=True):
        one, other = groups == groups[a], groups == groups[b]
        scores[np.ix_(one, other)] = scores[np.ix_(other, one)] = 0
    i, j = sorted(divmod(int(scores.argmax()), len(Z)))
    return (i, j) if scores[i, j] > 0 else None


def encode_tree(nodes: Sequence[Pair | None]) -> Arrays:
    """Return the array of splits that checker.spectral reads."""
    return {"splits": np.array([node[:2] if node else LEAF for node in nodes], dtype=np.int16)}


def leaf_arrays(multipliers: Multipliers | None) -> Arrays:
    return {name: np.asarray(value) for name, value in vars(multipliers).items()} if multipliers else {}


def root_evidence(multipliers: Multipliers | None) -> Evidence:
    """Return the evidence of a tree with no split."""
    return Evidence("spectral", encode_tree([None]), [Evidence("leaf", leaf_arrays(multipliers))])
