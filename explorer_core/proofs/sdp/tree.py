"""The tree of a k-means proof. Each split puts a pair of points together on one side and apart on the other."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from explorer_core.checker.evidence import Evidence
from explorer_core.checker.sdp_dual import Multipliers
from explorer_core.checker.spectral import LEAF
from explorer_core.relaxations.sdp.admm import Admm
from explorer_core.relaxations.sdp.cuts import relative_roots
from explorer_core.runtime.pausing import Work
from explorer_core.runtime.threads import run_in_thread

Path = tuple[tuple[int, int, bool], ...]  # from the root: the pair, and whether it is apart

MAX_LEAVES = 500
MAX_MEMORY = 2**28  # bytes, in the solvers of the open leaves
MAX_EVIDENCE = 2**26  # bytes, before compression


@dataclass(eq=False)
class SdpLeaf:
    """The partitions that follow `path`. `solver` is None once they need no more work; `gaps` has one a round."""

    path: Path
    solver: Admm | None
    bound: float = 0.0
    multipliers: Multipliers | None = None
    gaps: list[float] = field(default_factory=list)

    @property
    def nbytes(self) -> int:
        """Of its evidence."""
        return sum(np.asarray(part).nbytes for part in vars(self.multipliers).values()) if self.multipliers else 0


def has_room(leaves: Sequence[SdpLeaf], parent: SdpLeaf) -> bool:
    """Whether one more leaf like `parent` fits."""
    leaves = [*leaves, parent]
    memory = sum(leaf.solver.nbytes for leaf in leaves if leaf.solver)
    return len(leaves) <= MAX_LEAVES and memory <= MAX_MEMORY and sum(leaf.nbytes for leaf in leaves) <= MAX_EVIDENCE


def split(leaf: SdpLeaf, solver: Admm) -> Work[list[SdpLeaf]]:
    """The leaf's two halves, which start from its state and its bound. None if no pair is in doubt."""

    def halves() -> list[SdpLeaf]:
        if (pair := _doubtful_pair(solver)) is None:
            return []
        return [
            SdpLeaf((*leaf.path, (*pair, apart)), solver.branch(*pair, not apart), leaf.bound, leaf.multipliers)
            for apart in (False, True)
        ]

    return run_in_thread(halves, 10 * solver.step_work)


def _doubtful_pair(solver: Admm) -> tuple[int, int] | None:
    """The pair that Z is furthest from having either together or apart."""
    if solver.space.dimension < solver.k:  # the groups are the clusters
        return None
    Z, groups = solver.Z.dense(), solver.space.groups
    roots = relative_roots(np.ones(len(Z)) if solver.sample_weight is None else solver.sample_weight)
    Z /= np.outer(roots, roots)
    diagonal = np.maximum(Z.diagonal(), 1 / len(Z))
    together = 2 * Z / (diagonal[:, None] + diagonal)  # 0 or 1 in a partition
    doubt = np.minimum(together, 1 - together) * np.minimum.outer(roots, roots) ** 2  # a light point decides little
    doubt[groups[:, None] == groups] = 0
    for a, b in zip(*np.divmod(solver.zeros, len(Z)), strict=True):
        one, other = groups == groups[a], groups == groups[b]
        doubt[np.ix_(one, other)] = doubt[np.ix_(other, one)] = 0
    i, j = sorted(divmod(int(doubt.argmax()), len(Z)))
    return (i, j) if doubt[i, j] > 0 else None


def tree_evidence(leaves: Sequence[tuple[Path, Multipliers | None]]) -> Evidence:
    """What checker.spectral reads. Sorting the paths puts the leaves depth first, together before apart."""
    splits: list[tuple[int, int]] = []
    parts, seen = [], set()
    for path, multipliers in sorted(leaves, key=lambda leaf: leaf[0]):
        for depth, (i, j, _) in enumerate(path):
            if path[:depth] not in seen:
                seen.add(path[:depth])
                splits.append((i, j))
        splits.append(LEAF)
        parts.append(Evidence("leaf", {name: np.asarray(value) for name, value in vars(multipliers).items()}))
    return Evidence("spectral", {"splits": np.array(splits, dtype=np.int16)}, tuple(parts))
