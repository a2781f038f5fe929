"""Search for a rival: a clustering that costs little more than ours, and groups the rows as differently as can be.

Three moves take turns. A restart and a swap look for other local optima. A push shifts the borders of the present rival
as far as the cost allows. Many rows are searched on a sample, and each find is then worked out on all of them.
"""

from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from explorer_core.analysis.contingency import cross_table
from explorer_core.arrays import Array
from explorer_core.errors import InputError
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution, cluster_totals
from explorer_core.problem.trimming import OUTLIER
from explorer_core.runtime.resumable import Meter, Work, run_yielding
from explorer_core.solvers import work_units
from explorer_core.solvers.coverage.coverage_search import covering
from explorer_core.solvers.lloyd import moved_sites
from explorer_core.solvers.seeding import draw, starting_sites
from explorer_core.solvers.shown_steps import any_rounds

_SAMPLE = 3_000  # rows, at least: borders then lie within about 2% of the rows of where all rows would put them
_SAMPLE_PER_SITE = 100
_PATIENCE = 45  # moves in a row that find nothing more different, after which the search ends
_MOST_MOVES = 300
_WORTH_NOTING = 0.002  # of the weight: a smaller gain does not restore the patience
_LLOYD_ROUNDS = 15  # after a move; more only while a round gains _LLOYD_GAIN
_LLOYD_GAIN = 1e-4
_NEAR_MISS = 0.03  # of the cost: a sample's find may be this far over the limit and still fit on all the rows
_BISECTIONS = 7  # on the size of a push, which leave it within 1% of the rows
_PUSH_ROUNDS = 2


@dataclass(frozen=True, eq=False)
class Rival:
    """Another clustering of about the same cost.

    `clustering` is numbered like ours. `moved` (n,) marks the rows that it groups differently under the best matching
    of the clusters, and `agreement` is the share of the weight that it does not.
    """

    clustering: Clustering
    agreement: float
    moved: np.ndarray = field(repr=False)


def rival_of(result: Clustering, other: Solution) -> Rival:
    problem = result.problem
    overlap = cross_table(result.labels, other.labels, (problem.k, problem.k), problem.weights)
    moved = np.append(linear_sum_assignment(overlap, maximize=True)[1], OUTLIER)[result.labels] != other.labels
    fixed = problem.fixed_count
    order = np.r_[:fixed, fixed + linear_sum_assignment(overlap[fixed:, fixed:], maximize=True)[1]]
    agreement = float(problem.weights[~moved].sum() / problem.weights.sum())
    return Rival(Clustering.of(problem, other.reordered(order)), agreement, moved)


def rivals(result: Clustering, highest_cost: float) -> Generator[Rival | None, None, None]:
    """Yield ever more different rivals that cost at most `highest_cost` on all the rows, with None as a pause."""
    problem = result.problem
    if problem.fixed_count == problem.k:
        return
    search = _Search(result, highest_cost)
    moves = (
        (search.restart, search.swap)
        if problem.limits or problem.radius
        else (search.push, search.restart, search.swap)
    )
    least_agreement = 1.0
    idle = 0
    for number in range(_MOST_MOVES):
        idle += 1
        with suppress(InputError):  # these sites cannot hold the rows, or give each a route
            found = yield from moves[number % len(moves)]()
            rival = yield from search.confirmed(found)
            if rival is not None and rival.agreement < least_agreement:
                if least_agreement - rival.agreement > _WORTH_NOTING:
                    idle = 0
                least_agreement = rival.agreement
                search.present = found
                yield rival
        if idle >= _PATIENCE:
            return
        yield None


class _Search:
    """The moves that look for rivals. On the sample, `ours` is the given solution and `present` the best rival."""

    def __init__(self, result: Clustering, highest_cost: float) -> None:
        self.result = result
        self.highest_cost = highest_cost
        self.rng = np.random.default_rng(0)
        self.sample = _sample(result, self.rng)
        self.is_sampled = self.sample is not result.problem
        self.ours = self.sample.assign(result.solution.sites) if self.is_sampled else result.solution
        self.present = self.ours
        self.limit = highest_cost * self.ours.cost / result.cost if self.is_sampled and result.cost else highest_cost

    def restart(self) -> Work[Solution]:
        sites, _ = starting_sites(self.sample, "k-means++", self.rng)
        return (yield from _lloyd(self.sample, sites))

    def swap(self) -> Work[Solution]:
        """Move one new site of the present rival to a costly row, or to a place near one."""
        sample = self.sample
        row = draw(sample.seeding_odds(self.present.squared), 1, self.rng)
        sites = self.present.sites.copy()
        moving = self.rng.integers(sample.fixed_count, sample.k)
        sites[moving] = sample.metric.site_at(sample.X[row[0]])
        return (yield from _lloyd(sample, sample.nearest_allowed(sites)))

    def push(self) -> Work[Solution]:
        """Shift the borders in random directions, by as many rows as the limit on the cost allows."""
        k = self.sample.k
        giving = np.triu(self.rng.choice([-1, 1], (k, k)), 1)
        giving = giving - giving.T > 0
        if self.rng.random() < 0.5:
            giving &= (np.arange(k) == self.rng.integers(k))[:, None]
        best = self.present
        fitting_share = 0.0
        failing_share = 1.0
        for _ in range(_BISECTIONS):
            share = (fitting_share + failing_share) / 2
            pushed = yield from self._pushed(giving, share)
            if pushed.cost <= self.limit:
                best = pushed
                fitting_share = share
            else:
                failing_share = share
        return best

    def _pushed(self, giving: np.ndarray, share: float) -> Work[Solution]:
        """Move the `share` of rows that lose least to another cluster. Cluster a may give to b if `giving[a, b]`."""
        sample = self.sample
        own = self.present.labels
        rows = np.arange(len(own))
        sites = self.present.sites
        for _ in range(_PUSH_ROUNDS):
            squared = sample.squared_to_each(sites).T
            elsewhere = np.where(giving[own], squared, np.inf)
            with np.errstate(invalid="ignore"):  # a row of weight 0 may have no route at all
                losses = elsewhere.min(axis=1) - squared[rows, own]
            able = np.flatnonzero(np.isfinite(losses) & (own != OUTLIER))
            going = able[losses[able].argsort()[: int(share * len(able))]]
            labels = own.copy()
            labels[going] = elsewhere[going].argmin(axis=1)
            pushed = replace(
                self.present,
                sites=sites,
                labels=labels,
                squared=np.where(own < 0, squared.min(axis=1), squared[rows, labels]),
            )
            sites = yield from moved_sites(sample, pushed, np.arange(sample.k), Meter())
        return (yield from sample.assigning(sites))

    def confirmed(self, found: Solution) -> Work[Rival | None]:
        """Return `found` on all the rows, if it is a rival there and differs more than the present one."""
        problem = self.result.problem
        promising = found.cost <= self.limit * (1 + _NEAR_MISS if self.is_sampled else 1)
        if not promising or self._agreement(found) >= self._agreement(self.present):
            return None
        if self.is_sampled:
            found = yield from problem.assigning(found.sites)
        if found.cost > self.highest_cost:
            found = yield from _lloyd(problem, found, until=self.highest_cost)
        if found.cost > self.highest_cost or not cluster_totals(found.labels, problem.k, problem.weights).all():
            return None
        return rival_of(self.result, found)

    def _agreement(self, other: Solution) -> float:
        overlap = cross_table(self.ours.labels, other.labels, (self.sample.k, self.sample.k), self.sample.weights)
        both_aside = self.sample.weights[(self.ours.labels == OUTLIER) & (other.labels == OUTLIER)].sum()
        return float(overlap[linear_sum_assignment(overlap, maximize=True)].sum() + both_aside)


def _sample(result: Clustering, rng: np.random.Generator) -> Problem:
    """Return a sample to search on, or the whole problem if it is small, has size limits or is k-center."""
    problem = result.problem
    size = max(_SAMPLE, _SAMPLE_PER_SITE * problem.k)
    if len(problem.X) <= 2 * size or problem.limits or problem.objective.combine == "max":
        return problem
    rows, counts = np.unique(draw(problem.weights, size, rng), return_counts=True)
    return replace(problem.subset(rows), sample_weight=counts.astype(float))


def _lloyd(problem: Problem, start: Array | Solution, until: float = -np.inf) -> Work[Solution]:
    """Run a few rounds of Lloyd's loop, and stop early at a cost of `until`."""
    if problem.radius is not None:  # coverage swaps sites instead
        sites = start.sites if isinstance(start, Solution) else start
        return (yield from run_yielding(None, covering(problem, np.random.default_rng(0), sites))).solution
    loop = any_rounds(problem, start, _LLOYD_ROUNDS * work_units.assignment(problem.X, problem.k), _LLOYD_GAIN)
    while True:
        try:
            step = next(loop)
        except StopIteration as end:
            return end.value.solution
        if step.cost <= until:
            return step.solution(problem)
        yield
