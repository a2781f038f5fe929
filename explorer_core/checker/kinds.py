"""The kinds of evidence, and the problems for which each is valid."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields, replace

import numpy as np

from explorer_core.checker import balance, boxes, lagrangian, spectral, witnesses
from explorer_core.checker.evidence import Allowance, Evidence, require
from explorer_core.checker.rounding import EPS
from explorer_core.problem.objectives import CENTER, MEANS, MEDIAN, Objective
from explorer_core.problem.problem import Problem

# The best row of a cluster costs at most √2 times its geometric median: docs/proofs.md has the argument.
FREED = (1 - 4 * EPS) / math.sqrt(2)


@dataclass(frozen=True)
class Kind:
    """How one kind of evidence gives a bound, and the problems for which that bound is valid.

    `understands` names the fields of Problem that the formula allows for. Every other field must be at its default, so
    a field that Problem gains shuts out each kind until that kind is converted and names it.
    """

    bound: Callable[[Problem, Evidence, Allowance], float]
    objectives: tuple[Objective, ...]
    needs_rows: bool = False  # a bound for free sites holds on rows too, but not the other way round
    understands: frozenset[str] = frozenset({"X", "k", "objective", "on_rows"})

    def applies(self, problem: Problem) -> bool:
        sites_fit = problem.on_rows or not self.needs_rows
        return problem.objective in self.objectives and sites_fit and _stated(problem) <= self.understands


def applies(kind: str, problem: Problem) -> bool:
    """Whether evidence of this kind can prove anything about `problem`. No cost is negative, whatever the problem."""
    return kind == "zero" or KINDS[kind].applies(problem)


def supported(problem: Problem, evidence: Evidence, allowance: Allowance | None = None) -> float:
    """The lower bound that `evidence` proves for `problem`. With no `allowance`, the work is not limited."""
    if evidence.kind == "zero":
        return 0.0
    require(evidence.kind in KINDS, "its evidence is of an unknown kind")
    require(applies(evidence.kind, problem), "its evidence is for another problem")
    value = KINDS[evidence.kind].bound(problem, evidence, allowance or Allowance())
    require(value < math.inf, "its numbers are too large")  # false for NaN too
    return max(0.0, value)


def _stated(problem: Problem) -> set[str]:
    """The fields that have no default, or differ from it."""
    stated = set()
    for field in fields(problem):
        value = getattr(problem, field.name)
        if type(value) is not type(field.default) or value != field.default:
            stated.add(field.name)
    return stated


def _freed(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    require(len(evidence.parts) == 1, "a part is missing")
    return FREED * supported(replace(problem, on_rows=True), evidence.parts[0], allowance)


def _blocks(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    """Every row is in one block, and each block may choose sites of its own, anywhere. One is read at a time."""
    X = problem.X
    count = len(evidence.parts)
    allowance.spend(200 * len(X) + 2 * X.size + 1e4 * count)
    blocks = evidence.indices("blocks", len(X), below=count)
    sizes = np.bincount(blocks, minlength=count)
    require(sizes.min() >= problem.k, "a block has fewer rows than sites")
    members = np.split(np.argsort(blocks, kind="stable"), sizes.cumsum()[:-1])
    return math.fsum(
        supported(problem.subset(rows).with_free_sites(), part, allowance)
        for rows, part in zip(members, evidence.parts, strict=True)
    )


# The keys are the names that certificates store.
KINDS = {
    "spectral": Kind(spectral.bound, (MEANS,)),
    "prices": Kind(lagrangian.bound, (MEANS, MEDIAN), needs_rows=True),
    "boxes": Kind(boxes.bound, (MEANS, MEDIAN)),
    "balance": Kind(balance.bound, (MEDIAN,)),
    "freed": Kind(_freed, (MEDIAN,)),
    "blocks": Kind(_blocks, (MEANS, MEDIAN)),
    "apart": Kind(witnesses.apart, (CENTER,)),
    "uncovered": Kind(witnesses.uncovered, (CENTER,)),
}
