"""The steps that a viewer sees: Lloyd's rounds, then a few moves of the search in which few sites jump."""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array, Ints
from explorer_core.problem.clustering import Step
from explorer_core.problem.problem import Problem
from explorer_core.runtime.pausing import Work, repeating
from explorer_core.solvers.lloyd import Assignment, assigning, assignment_work, filled, rounds

MOST_MOVES = 6
_OPENING = 1.5e8  # work for the rounds before the search
_POLISH = 1e9  # and after it, which go on beyond that only while a round gains _GAIN
_GAIN = 1e-4
_ROUNDING = 1e-10  # a smaller gain is no move
_SMALL = 5e6  # the work of an assignment that is cheap to do again


class Run:
    """`steps` so far, and the assignment `now` that the last one makes."""

    steps: list[Step]
    now: Assignment

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.X = problem.X

    def lloyd(
        self, start: Array | Assignment, budget: float = _OPENING, gain: float = 1.0
    ) -> Generator[Step, None, None]:
        """Begin anew, with Lloyd's loop."""
        self.steps, loop = [], rounds(self.problem, start, budget, gain)
        while True:
            try:
                step = next(loop)
            except StopIteration as end:
                self.now = end.value
                return
            if not self.steps or step is not self.steps[-1]:
                self.steps.append(step)
            yield step

    def improve(self, search: Iterable[Assignment | None]) -> Generator[Step, None, None]:
        """Add the moves of `search` that lower the cost, and bring the last one to rest."""
        total, best, moves = self.problem.objective.total, self.now, [self.steps[-1]]
        for tried in search:
            if tried is not None and (cost := total(tried.squared)) < moves[-1].cost * (1 - _ROUNDING):
                best = tried
                moves.append(Step(best.sites, cost, "search"))
            yield moves[-1]
        if best.at_rest:
            return
        shown = _few(moves)
        if shown:
            best = yield from repeating(moves[-1], self._reordered(best, pairing(shown[-1].sites, best.sites)))
        polish, large = Run(self.problem), self._work() > _POLISH / 20
        yield from repeating(moves[-1], polish.lloyd(best, 0 if large else _POLISH, _GAIN))
        self.now = polish.now
        self.steps += [*shown[:-1], replace(polish.steps[-1], kind="search")] if shown else polish.steps[1:]

    def renumber(self) -> Work[None]:
        """Number the clusters by their first rows in every step, so that the seed does not decide the colours.

        A point halfway between two sites joins the first, so where that happens the rounds are run again.
        """
        for _ in range(3):
            order = _by_first_row(self.now.labels, len(self.now.sites))
            self.steps = [replace(step, sites=step.sites[order]) for step in self.steps]
            if self._work() > _SMALL or not any(_has_ties(self.X, step.sites) for step in self.steps):
                after = yield from assigning(self.X, self.steps[-1].sites)
                self.now = replace(after, at_rest=self.now.at_rest)
                return
            if np.array_equal(order, np.sort(order)):
                return
            moves = []
            for step in [step for step in self.steps[:-1] if step.kind == "search"] + self.steps[-1:]:
                moves.append((yield from filled(self.X, step.sites)))
            yield from repeating(None, self.lloyd(self.steps[0].sites))
            yield from repeating(None, self.improve(moves))

    def _work(self) -> float:
        return assignment_work(self.X, len(self.now.sites))

    def _reordered(self, now: Assignment, order: Ints) -> Work[Assignment]:
        if self._work() > _SMALL:
            return Assignment(now.sites[order], order.argsort()[now.labels], now.squared)
        return (yield from filled(self.X, now.sites[order]))


def pairing(before: Array, after: Array) -> Ints:
    """The order of `after` (k, d) that pairs it with `before`, closest pairs first.

    The least total movement would shift a chain of sites where one jump tells the story.
    """
    apart, order = cdist(before, after, "sqeuclidean"), np.empty(len(before), dtype=np.intp)
    old, new = np.arange(len(before)), np.arange(len(after))
    while len(old):
        wanted = apart.argmin(axis=1)
        mutual = apart.argmin(axis=0)[wanted] == np.arange(len(old))
        order[old[mutual]] = new[wanted[mutual]]
        free = np.delete(np.arange(len(new)), wanted[mutual])
        old, new, apart = old[~mutual], new[free], apart[~mutual][:, free]
    return order


def _few(steps: Sequence[Step]) -> list[Step]:
    """Of the ever cheaper steps after the first: the last, and those that each made a good part of the whole gain."""
    shown, final = [steps[0]], steps[-1]
    part = (steps[0].cost - final.cost) / MOST_MOVES
    for step in steps[1:]:
        if step is final or (shown[-1].cost - step.cost >= part and step.cost - final.cost >= part / 2):
            shown.append(replace(step, sites=step.sites[pairing(shown[-1].sites, step.sites)]))
    return shown[1:]


def _by_first_row(labels: Ints, k: int) -> Ints:
    """The clusters in the order in which the rows meet them."""
    first = np.full(k, len(labels))
    np.minimum.at(first, labels, np.arange(len(labels)))
    return first.argsort(kind="stable")


def _has_ties(X: Array, sites: Array) -> bool:
    squared = cdist(sites, X, "sqeuclidean")
    return bool(np.count_nonzero(squared == squared.min(axis=0)) > len(X))
