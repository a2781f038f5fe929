"""The branch-and-bound driver, on a made-up relaxation whose bounds are looked up by path."""

from types import SimpleNamespace

import numpy as np

from explorer_core.proofs.branch_and_bound import BranchAndBound, Leaf

BOUNDS = {"": 4, "a": 7, "b": 5, "aa": 9, "ab": 12, "ba": 3, "bb": 11, "baa": 8, "bab": 10}


class Lookup(BranchAndBound):
    kind = method = "lookup"

    def __init__(self, gap):
        super().__init__(SimpleNamespace(gap=lambda bound: 1 - bound / 10), gap)
        self.visited = []

    def run(self):
        return self.explore(Leaf((), "open"))

    def visit(self, leaf, state):
        name = "".join(leaf.path)
        self.visited.append(name)
        self.record(leaf, BOUNDS[name], {"value": np.array(BOUNDS[name])})
        yield
        leaf.state = None
        if name + "a" in BOUNDS:
            self.split(leaf, [("a", state), ("b", state)])

    @staticmethod
    def encode_tree(nodes):
        return {"nodes": np.array([node or "." for node in nodes])}


def test_the_weakest_leaf_goes_first_until_it_cannot_be_improved():
    search = Lookup(gap=0)
    assert [bound.value for bound in search.bounds()] == [4, 4, 5, 5, 5, 5, 7, 7, 8, 8]
    assert search.visited == ["", "a", "b", "ba", "bb", "baa", "bab", "aa", "ab"]


def test_the_search_ends_once_the_gap_is_closed():
    assert list(Lookup(gap=0.5).bounds())[-1].value == 5


def test_each_bound_keeps_the_tree_that_proved_it_depth_first():
    bounds = dict.fromkeys(list(Lookup(gap=0).bounds()))
    trees = [bound.evidence() for bound in bounds]
    assert ["".join(tree.arrays["nodes"]) for tree in trees] == [".", "aa...", "aa..aa...", "aa..aa..."]
    leaves = [[part.arrays["value"] for part in tree.parts] for tree in trees]
    assert leaves == [[4], [7, 7, 5], [7, 7, 8, 10, 11], [9, 12, 8, 10, 11]]
