"""Best-first branch and bound, for any relaxation. A subclass says how to bound a leaf and how to split it.

The leaves always hold every clustering between them, and a new leaf starts with its parent's bound. So the least of
their bounds is valid whenever the search is stopped.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, TypeVar

from numpy.typing import NDArray

from explorer_core.checker.evidence import Evidence
from explorer_core.problem.incumbent import Incumbent
from explorer_core.proofs.portfolio import NO_BOUND, Bound, Bounds

Arrays = dict[str, NDArray[Any]]
Constraint = TypeVar("Constraint")  # one side of a split
State = TypeVar("State")  # what the relaxation's solver needs to go on


@dataclass(eq=False)
class Leaf(Generic[Constraint, State]):
    """The clusterings that meet every constraint on `path`. The `arrays` prove that none costs less than `bound`.

    `state` is None once no more work on the leaf would help.
    """

    path: tuple[Constraint, ...]
    state: State | None
    bound: float = 0.0
    arrays: Arrays = field(default_factory=dict)


class BranchAndBound(ABC, Generic[Constraint, State]):
    """A search that ends within `gap` of the incumbent. `leaves` are in depth-first order; `latest` is proven."""

    kind: str  # of the evidence
    method: str  # the relaxation's name, for people

    def __init__(self, incumbent: Incumbent, gap: float) -> None:
        self.incumbent = incumbent
        self.gap = gap
        self.latest = NO_BOUND
        self.leaves: list[Leaf[Constraint, State]] = []
        self.arrays: Arrays = {}  # the evidence that all leaves share

    @abstractmethod
    def run(self) -> Iterator[None]:
        """Set up the root and `explore` it, pausing often."""

    @abstractmethod
    def visit(self, leaf: Leaf[Constraint, State], state: State) -> Iterator[None]:
        """Work on a leaf and `record` its bounds. Then `split` it, drop its state, or leave it for another visit."""

    @staticmethod
    @abstractmethod
    def encode_tree(nodes: Sequence[Constraint | None]) -> Arrays:
        """Return the arrays from which the checker reads the tree, given its nodes as `preorder` lists them."""

    def bounds(self) -> Bounds:
        """Run the search, and yield the best bound at each pause."""
        for _ in self.run():
            yield self.latest
        yield self.latest

    def explore(self, root: Leaf[Constraint, State]) -> Iterator[None]:
        """Start a new tree, and visit its weakest leaf until the gap is closed or that leaf cannot be improved."""
        self.leaves = [root]
        while not self.closes_gap(self.latest.value):
            leaf = min(self.leaves, key=lambda leaf: (leaf.bound, len(leaf.path)))
            if leaf.state is None:
                return
            yield from self.visit(leaf, leaf.state)

    def closes_gap(self, bound: float) -> bool:
        return self.incumbent.gap(bound) <= self.gap

    def split(self, leaf: Leaf[Constraint, State], children: Iterable[tuple[Constraint, State]]) -> None:
        """Replace a leaf by its children, which come in the order in which the checker reads them."""
        at = self.leaves.index(leaf)
        self.leaves[at : at + 1] = [
            Leaf((*leaf.path, side), state, leaf.bound, leaf.arrays) for side, state in children
        ]

    def record(self, leaf: Leaf[Constraint, State], value: float, arrays: Arrays) -> None:
        """Keep a leaf's bound if it is its best. One leaf may pass the incumbent's cost; the least of them may not."""
        if value <= leaf.bound and leaf.arrays:
            return
        leaf.bound = value
        leaf.arrays = arrays
        least = min(each.bound for each in self.leaves)
        if least > self.latest.value:
            branching = " and branching" if " with " in self.method else " with branching"
            self.latest = Bound(least, self.method + branching if leaf.path else self.method, self.evidence())

    def evidence(self) -> Callable[[], Evidence]:
        """Return a function that builds the evidence for the tree as it stands at this call."""
        leaves = {leaf.path: leaf.arrays for leaf in self.leaves}
        return partial(_evidence, self.kind, self.arrays, self.encode_tree, leaves)


def preorder(paths: Iterable[tuple[Constraint, ...]]) -> list[Constraint | None]:
    """List a tree's nodes from its leaves' paths, both depth first. A split is its first side, and a leaf is None."""
    nodes: dict[tuple[Constraint, ...], Constraint | None] = {}
    for path in paths:
        for depth, side in enumerate([*path, None]):
            nodes.setdefault(path[:depth], side)
    return list(nodes.values())


def _evidence(kind: str, shared: Arrays, encode_tree: Callable[..., Arrays], leaves: dict[Any, Arrays]) -> Evidence:
    parts = [Evidence("leaf", arrays) for arrays in leaves.values()]
    return Evidence(kind, shared | encode_tree(preorder(leaves)), parts)
