"""The block scheduler: it hands blocks to an executor, keeps the best bound for each row, and estimates the rest."""

import math
from collections import Counter
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from explorer_core import limits
from explorer_core.arrays import Array, Ints
from explorer_core.checker.evidence import Evidence
from explorer_core.checker.float_errors import trusted
from explorer_core.errors import InputError
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.incumbent import FalseBound, Incumbent, check_bound
from explorer_core.problem.problem import Problem
from explorer_core.proofs import budgets
from explorer_core.proofs.decomposition.block_plans import BlockMethod, Plan, Sweep
from explorer_core.proofs.portfolio import NO_BOUND, Bound, Bounds, checked
from explorer_core.runtime import timing
from explorer_core.runtime.pools import Executor, PendingResult
from explorer_core.runtime.resumable import Work
from explorer_core.runtime.timing import TimeBudget, throttled

_TRIES = 3  # for one block: more failures than that are no accident
_FETCH = 10  # seconds: a Dask worker that is lost takes its finished blocks with it
_SPLIT_LOSS = 0.02  # times k / rows: a block's gap below this is lost in what the split itself costs
_CERTIFICATE_SHARE = 0.9  # of what `verify` reads, as sizes are estimates
_BYTES_PER_PART = 500  # for its names and headers in the certificate

_Batch = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class _BlockBound:
    """What is proven for one block, and whether its time ran out first."""

    value: float
    evidence: Evidence
    timed_out: bool = False


@dataclass
class _Pass:
    """One pass over the blocks of a span. A block goes by the number of its first smallest block.

    A task is a batch of blocks. `done` blocks, which cost `cost_done` in the clustering, have proven `value_done`.
    """

    method: BlockMethod
    span: int
    ends_at: float  # on the scheduler's time
    longest: float  # seconds for one block
    waiting: list[_Batch]
    running: dict[PendingResult, _Batch] = field(default_factory=dict)
    failures: Counter[_Batch] = field(default_factory=Counter)
    timed_out: bool = False
    done: int = 0
    cost_done: float = 0.0
    value_done: float = 0.0


def _prove_batch(
    method: BlockMethod, problems: list[Problem], sites: Array, gap: float, seconds: float
) -> Work[list[_BlockBound]]:
    """Prove each block of a batch in turn. This is what a worker runs."""
    proven = []
    for problem in problems:
        proven.append((yield from _prove_block(method, problem, sites, gap, seconds)))
    return proven


def _prove_block(method: BlockMethod, problem: Problem, sites: Array, gap: float, seconds: float) -> Work[_BlockBound]:
    """Return a block's best bound after about `seconds` of processor time."""
    incumbent = Incumbent(Clustering.at(problem, sites))
    good = budgets.GOOD_BLOCK * incumbent.cost
    budget = TimeBudget(seconds + budgets.overtime(seconds), timing.processor_time)
    best = NO_BOUND
    if incumbent.cost > 0:
        for bound in budget.run(checked(method(incumbent, gap), incumbent)):
            if bound.value > best.value:
                best = bound
            if budget.spent >= seconds and best.value > good:
                break
            yield
    return _BlockBound(best.value, best.evidence(), timed_out=budget.spent >= seconds)


class BlockScheduler:
    """Runs passes over the blocks on an executor, and adds up the best bounds.

    `partition` (n,) gives each row's smallest block, out of `count`. `time` is what the passes have taken.
    """

    def __init__(
        self, result: Clustering, gap: float, plan: Plan, executor: Executor, partition: Ints, count: int
    ) -> None:
        self.result = result
        self.gap = gap
        self.plan = plan
        self.executor = executor
        self.partition = partition
        self.count = count
        self.time = TimeBudget()
        self._rows = np.argsort(partition, kind="stable")
        self._starts = np.concatenate([[0], np.bincount(partition, minlength=count).cumsum()])
        self._costs = np.bincount(partition, result.problem.terms(result.solution.squared), count)
        # The blocks in use, by their first smallest block. Each reaches to the next, so every row is in one.
        self._in_use = dict.fromkeys(range(count), _BlockBound(0.0, NO_BOUND.evidence()))
        self._bytes_left = _CERTIFICATE_SHARE * limits.MAX_BYTES - result.problem.X.nbytes - partition.nbytes

    @property
    def full(self) -> bool:
        """Whether more evidence would make the certificate too large to check."""
        return self._bytes_left <= 0

    def start(self) -> Bounds:
        """Give each smallest block the bound that takes no time, if the plan has one."""
        if self.plan.instant_bound is None:
            return
        for first in range(self.count):
            problem = self._block(first, 1)
            bound = self.plan.instant_bound(problem)
            check_bound(trusted(bound.value, problem), self._costs[first])
            self._in_use[first] = _BlockBound(bound.value, bound.evidence())
            yield NO_BOUND
        yield self._total(estimate=None)

    def run_pass(self, span: int, seconds: float, longest: float) -> Generator[Bound, None, bool]:
        """Prove every block of this span, each in at most `longest`. Returns whether more time would prove more."""
        current = _Pass(self.plan.method, span, self.time.spent + seconds, longest, self._batches(span, 1))
        yield from self._run(current)
        return current.timed_out

    def run_sweep(self, sweep: Sweep, longest: float) -> Bounds:
        """Do the sweep's work on every smallest block, each in at most `longest`."""
        size = math.ceil(budgets.SWEEP_TASK / sweep.block_seconds(len(self.partition) / self.count))
        return self._run(_Pass(sweep.method, 1, math.inf, longest, self._batches(1, size)))

    def _batches(self, span: int, size: int) -> list[_Batch]:
        """Batch the blocks of a span in random order, so that those done are a fair sample for an estimate."""
        order = np.random.default_rng(span).permutation(np.arange(0, self.count, span)).tolist()
        return [tuple(order[start : start + size]) for start in range(0, len(order), size)]

    def _run(self, current: _Pass) -> Bounds:
        for _ in throttled(self._steps(current), budgets.SUM_PER_BLOCK * self.count, key=None):
            if current.done > 1 and current.cost_done > 0:
                yield self._total(estimate=current.value_done / current.cost_done * self._costs.sum())
            else:
                yield NO_BOUND
        yield self._total(estimate=0.0)  # which withdraws the earlier estimates

    def _steps(self, current: _Pass) -> Iterator[None]:
        while (current.waiting or current.running) and not self.full:
            with self.time.charging(at_most=budgets.LONGEST_PAUSE):
                seconds = self._hand_out(current)
                self.executor.advance(list(current.running))
                for task in [task for task in current.running if task.done()]:
                    self._collect(current, task, could_have_longer=seconds < current.longest)
                yield

    def _hand_out(self, current: _Pass) -> float:
        """Keep the workers busy. Returns the seconds that a block gets now."""
        cores = self.executor.count()
        rows = len(self.partition) * current.span / self.count
        fair_share = (current.ends_at - self.time.spent) * cores / (len(current.waiting) + len(current.running))
        seconds = min(max(fair_share, self.plan.block_seconds(rows) / 2), current.longest)
        gap = max(self.gap / 2, _SPLIT_LOSS * self.result.k / rows)
        is_sweep = current.method is not self.plan.method
        most_running = 2 * cores if is_sweep or seconds < budgets.SHORT_BLOCK else cores
        while current.waiting and len(current.running) < most_running:
            batch = current.waiting.pop()
            problems = [self._block(first, current.span) for first in batch]
            sites = self.result.solution.sites
            task = self.executor.submit(_prove_batch, current.method, problems, sites, gap, seconds)
            current.running[task] = batch
        return seconds

    def _collect(self, current: _Pass, task: PendingResult, could_have_longer: bool) -> None:
        """Take a finished task's bounds, or queue its blocks again if its worker was lost."""
        batch = current.running.pop(task)
        try:
            results = task.result(_FETCH)
        except FalseBound:
            raise
        except Exception as error:  # a lost worker, in any of the ways that loky and Dask report one
            current.failures[batch] += 1
            if current.failures[batch] >= _TRIES:
                raise InputError(f"The workers could not prove a block: {error!r}.") from error
            current.waiting.append(batch)
            return
        for first, proven in zip(batch, results, strict=True):
            current.timed_out |= proven.timed_out and could_have_longer
            current.done += 1
            current.cost_done += self._costs[first : first + current.span].sum()
            current.value_done += self._use_if_better(first, current.span, proven)

    def _block(self, first: int, span: int) -> Problem:
        """Return a block as a problem, with its rows in their own order, as the checker takes them."""
        rows = np.sort(self._rows[self._starts[first] : self._starts[first + span]])
        return self.result.problem.subset(rows).with_free_sites()

    def _use_if_better(self, first: int, span: int, proven: _BlockBound) -> float:
        """Replace a block's parts if it beats them. Returns what is then proven for its rows."""
        parts = [part for part in range(first, first + span) if part in self._in_use]
        before = math.fsum(self._in_use[part].value for part in parts)
        if proven.value <= before:
            return before
        for part in parts:
            self._bytes_left += _bytes(self._in_use.pop(part).evidence)
        self._bytes_left -= _bytes(proven.evidence)
        self._in_use[first] = proven
        return proven.value

    def _total(self, estimate: float | None) -> Bound:
        value = math.fsum(proven.value for proven in self._in_use.values())
        evidence = partial(_evidence, self.partition, self.count, dict(self._in_use))
        return Bound(value, "blocks of rows, each with its own bound", evidence, estimate)


def _bytes(evidence: Evidence) -> int:
    own = _BYTES_PER_PART + sum(array.nbytes for array in evidence.arrays.values())
    return own + sum(map(_bytes, evidence.parts))


def _evidence(partition: Ints, count: int, in_use: dict[int, _BlockBound]) -> Evidence:
    firsts = sorted(in_use)
    spans = np.diff([*firsts, count])
    numbers = np.repeat(np.arange(len(firsts), dtype=partition.dtype), spans)
    return Evidence("blocks", {"blocks": numbers[partition]}, [in_use[first].evidence for first in firsts])
