"""One pass over the blocks: hand them to workers, keep the best bound for each row, and estimate the rest."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from explorer_core import limits
from explorer_core.arrays import Array, Ints
from explorer_core.checker.evidence import Evidence
from explorer_core.errors import InputError
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.objectives import OBJECTIVES
from explorer_core.problem.problem import Problem
from explorer_core.proofs.bound import NO_BOUND, Bound, Bounds
from explorer_core.runtime.pausing import Work
from explorer_core.runtime.pools import Task, Workers

_TRIES = 3
_FETCH = 10  # seconds: a Dask worker that is lost takes its finished blocks with it


@dataclass(frozen=True)
class Plan:
    """How to prove one block. `pace(rows)` is about the seconds that `method` needs for a close bound.

    `at_once` is a bound for a block that is not done yet. Blocks have from `smallest` to `largest` rows.
    """

    method: Callable[[Clustering, float], Iterator[Bound]]
    pace: Callable[[float], float]
    smallest: int
    largest: int
    at_once: Callable[[Array, int], tuple[float, Evidence]] | None = None


@dataclass(frozen=True, eq=False)
class _Block:
    """The `span` smallest blocks from some first one, proven together."""

    span: int
    value: float
    evidence: Evidence


def _prove_block(
    method: Callable[[Clustering, float], Iterator[Bound]],
    X: Array,
    sites: Array,
    objective: str,
    gap: float,
    seconds: float,
) -> Work[tuple[float, Evidence, bool]]:
    """A block's bound after this much processor time, its evidence, and whether the time ran out."""
    block, best, start = (
        Clustering.at(Problem(X, len(sites), OBJECTIVES[objective]), sites),
        NO_BOUND,
        time.thread_time(),
    )
    overtime = min(3 * seconds + 0.1, 1)  # on a slow machine, rather than throw the block away with nothing to show
    for bound in method(block, gap) if block.cost else ():
        best = max(best, bound, key=lambda bound: bound.value)
        seconds -= time.thread_time() - start
        if seconds <= (0 if best.value > 0.8 * block.cost else -overtime):
            break
        yield
        start = time.thread_time()
    return min(best.value, block.cost), best.evidence(), seconds <= 0


class Passes:
    """`blocks` holds each block in use, by the number of its first smallest block."""

    def __init__(self, result: Clustering, gap: float, plan: Plan, workers: Workers, deal: Ints, count: int) -> None:
        self.result, self.gap, self.plan, self.workers, self.deal, self.count = result, gap, plan, workers, deal, count
        self.order = np.argsort(deal, kind="stable")
        self.starts = np.concatenate([[0], np.bincount(deal, minlength=count).cumsum()])
        self.costs = np.bincount(deal, result.distances**result.problem.objective.power, count)
        self.blocks = dict.fromkeys(range(count), _Block(1, 0.0, NO_BOUND.evidence()))
        self.latest, self.clock, self.hurried = NO_BOUND, 0.0, False
        self.room = 0.9 * limits.MAX_BYTES - result.X.nbytes - deal.nbytes

    @property
    def full(self) -> bool:
        """Whether more evidence would make the certificate too large to check."""
        return self.room <= 0

    def start(self) -> Bounds:
        if self.plan.at_once:
            for first in range(self.count):
                self.blocks[first] = _Block(1, *self.plan.at_once(self._points(first, 1), self.result.k))
                yield NO_BOUND
            yield self._bound(None)

    def run(self, span: int, budget: float, longest: float) -> Bounds:
        """One pass over blocks of this span, in random order: those done are a fair sample for an estimate."""
        waiting = np.random.default_rng(span).permutation(np.arange(0, self.count, span)).tolist()
        rows, end = len(self.deal) * span / self.count, self.clock + budget
        aim = max(self.gap / 2, 0.02 * self.result.k / rows)  # closer than this, the split itself loses far more
        running: dict[Task, int] = {}
        failures, done, proven, of_cost = np.zeros(self.count), 0, 0.0, 0.0
        self.hurried, shown, before = False, self.clock, time.monotonic()
        while (waiting or running) and not self.full:
            hands = self.workers.count()
            each = (end - self.clock) * hands / (len(waiting) + len(running))
            each = min(max(each, self.plan.pace(rows) / 2), longest)
            # Short blocks queue one deep, so that no worker waits for the next.
            while waiting and len(running) < hands * (2 if each < 1 else 1):
                block = (self._points(waiting[-1], span), self.result.sites, self.result.objective)
                running[self.workers.submit(_prove_block, self.plan.method, *block, aim, each)] = waiting.pop()
            self.workers.advance(list(running))
            for task in [task for task in running if task.done()]:
                first = running.pop(task)
                try:
                    value, evidence, hurried = task.result(_FETCH)
                except Exception as error:  # a lost worker, in any of the ways that loky and Dask report one
                    failures[first] += 1
                    if failures[first] >= _TRIES:
                        raise InputError(f"The workers could not prove a block: {error!r}.") from error
                    waiting.append(first)
                    continue
                self.hurried |= hurried and each < longest
                proven += self._accept(first, _Block(span, value, evidence))
                done, of_cost = done + 1, of_cost + self.costs[first : first + span].sum()
            self.clock, before = self.clock + min(time.monotonic() - before, 0.5), time.monotonic()  # not a pause
            if self.clock > shown + self.count * 2e-5 and done > 1 and of_cost:
                self.latest, shown = self._bound(proven / of_cost * self.costs.sum()), self.clock
            yield self.latest
        self.latest = self._bound(0.0)
        yield self.latest

    def _points(self, first: int, span: int) -> Array:
        """In the order of the rows, as the checker takes them."""
        return self.result.X[np.sort(self.order[self.starts[first] : self.starts[first + span]])]

    def _accept(self, first: int, block: _Block) -> float:
        """Use `block` if it beats its parts. Returns what is then proven for its rows."""
        parts = [at for at in range(first, first + block.span) if at in self.blocks]
        before = math.fsum(self.blocks[at].value for at in parts)
        if block.value > before:
            self.room += sum(_bytes(self.blocks.pop(at).evidence) for at in parts) - _bytes(block.evidence)
            self.blocks[first] = block
        return max(before, block.value)

    def _bound(self, estimate: float | None) -> Bound:
        value = math.fsum(block.value for block in self.blocks.values())
        evidence = partial(_evidence, self.deal, dict(self.blocks))
        return Bound(value, "blocks of rows, each with its own bound", evidence, estimate=estimate)


def _bytes(evidence: Evidence) -> int:
    return 500 + sum(array.nbytes for array in evidence.arrays.values()) + sum(map(_bytes, evidence.parts))


def _evidence(deal: Ints, blocks: dict[int, _Block]) -> Evidence:
    ordered = [blocks[first] for first in sorted(blocks)]
    numbers = np.repeat(np.arange(len(ordered), dtype=deal.dtype), [block.span for block in ordered])
    return Evidence("blocks", {"blocks": numbers[deal]}, [block.evidence for block in ordered])
