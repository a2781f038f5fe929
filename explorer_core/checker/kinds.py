"""The kinds of evidence, and the problems for which each is valid."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from explorer_core.checker import balance, boxes, lagrangian, spectral, witnesses
from explorer_core.checker.evidence import EPS, Evidence, Problem, require

# The best row of a cluster costs at most √2 times its geometric median: docs/proofs.md has the argument.
FREED = (1 - 4 * EPS) / math.sqrt(2)


def supported(problem: Problem, evidence: Evidence) -> float:
    """The lower bound that `evidence` proves for `problem`."""
    require(evidence.kind in _KINDS, "its evidence is of an unknown kind")
    bound, objectives, needs_rows = _KINDS[evidence.kind]
    valid = problem.objective in objectives and (problem.on_rows or not needs_rows)
    require(valid, "its evidence is for another problem")
    value = bound(problem, evidence)
    require(not math.isnan(value), "its numbers are too large")
    return max(0.0, value)


def _freed(problem: Problem, evidence: Evidence) -> float:
    require(len(evidence.parts) == 1, "a part is missing")
    return FREED * supported(replace(problem, on_rows=True), evidence.parts[0])


def _blocks(problem: Problem, evidence: Evidence) -> float:
    """Every row is in one block, and each block may choose sites of its own, anywhere. One is read at a time."""
    X, count = problem.X, len(evidence.parts)
    problem.allowance.spend(200 * len(X) + 2 * X.size + 1e4 * count)
    blocks = evidence.indices("blocks", len(X), below=count)
    members = np.split(np.argsort(blocks, kind="stable"), np.bincount(blocks, minlength=count).cumsum()[:-1])
    require(min(map(len, members)) >= problem.k, "a block has fewer rows than sites")
    return math.fsum(
        min(supported(replace(problem, X=X[rows], on_rows=False), part), 1e300)
        for rows, part in zip(members, evidence.parts, strict=True)
    )


_SUMS = ("means", "median")
# Each kind's bound, its objectives, and whether it needs sites on rows. A bound for free sites holds on rows too.
_KINDS: dict[str, tuple[Callable[[Problem, Evidence], float], tuple[str, ...], bool]] = {
    "zero": (lambda problem, evidence: 0.0, (*_SUMS, "center"), False),
    "spectral": (spectral.bound, ("means",), False),
    "prices": (lagrangian.bound, _SUMS, True),
    "boxes": (boxes.bound, _SUMS, False),
    "balance": (balance.bound, ("median",), False),
    "freed": (_freed, ("median",), False),
    "blocks": (_blocks, _SUMS, False),
    "apart": (witnesses.apart, ("center",), False),
    "uncovered": (witnesses.uncovered, ("center",), False),
}
