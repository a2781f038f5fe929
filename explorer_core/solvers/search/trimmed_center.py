"""The search for k-center with outliers: cover as much as possible at about the best radius so far, which lowers it.

Only the rows near that radius matter, and Lloyd's loop sees just the few that are on it. So the edge of each ball is
blurred, and then sharpened while free sites slide or sites on places are swapped.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csc_array

from explorer_core.arrays import Array, Ints
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution
from explorer_core.problem.trimming import OUTLIER, OutlierBudget
from explorer_core.runtime.resumable import Meter, Work, run_yielding
from explorer_core.solvers import tuning, work_units
from explorer_core.solvers.lloyd import rounds
from explorer_core.solvers.search.swaps import block_rows, swapping
from explorer_core.solvers.seeding import draw

# Widths of the blur, as shares of the radius.
_ROUGH_SLIDE = np.geomspace(0.4, 0.03, 16)
_FINE_SLIDE = np.geomspace(0.04, 0.001, 40)
_SWAP_BLURS = (0.3, 0.1, 0.03, 0.01, 1e-9)
_STRIDE = 1.5  # the longest step of a slide, in widths of the blur
_PROMISING = 1.03  # times the best radius: rough sites below this are refined
_SAMPLED_ROWS = 10_000
_WORST_ROWS = 2_000  # are all in a sample
_SHORTLIST_COSTS = 2**19  # distances from the rows to the places among which sites are swapped
_PLACES_PER_SITE = 12  # on that shortlist, at least
_COUNTED_PLACES = 5_000  # more places than this earn no more work
_PASSES = 100  # the work of so many passes over the rows is added to the budget
_EFFORT = 2  # times the work of the local search without outliers, which has an exact search after it
_FEW_ROWS = 200  # so few leave gaps that a slide cannot cross, and sites are swapped instead
_MIDPOINTS = 300  # are the places that free sites are then swapped for


def applies(problem: Problem) -> bool:
    return problem.outliers > 0 and problem.objective.combine == "max"


def samples(problem: Problem) -> bool:
    return len(problem.X) > 2 * _SAMPLED_ROWS


def search(problem: Problem, start: Solution, rng: np.random.Generator) -> Iterator[Array | None]:
    """Refine the start, then move a site or two to other rows and refine again, within a budget of work."""
    balls = _Balls.of(problem, start, rng)
    budget = _EFFORT * tuning.min_max_budget(
        problem.k, min(len(problem.places), _COUNTED_PLACES) if problem.is_discrete else None, 0
    )
    budget += min(_PASSES * work_units.assignment(problem.X, problem.k), tuning.POLISH)
    best = sites = start.sites
    radius = balls.radius(best)
    failures = 0
    while radius > 0 and balls.meter.spent < budget and failures < tuning.medoid_patience(problem.k):
        sites = yield from balls.refined(sites, radius)
        failures += 1
        if (found := balls.radius(sites)) < radius:
            best, radius, failures = sites, found, 0
            if not samples(problem):  # or each would take a pass over all the rows
                yield best
        sites = balls.disturbed(best, radius)
    yield best


@dataclass(frozen=True, eq=False)
class _Balls:
    """The moves on the rows of `sample`, which are the `problem`'s or stand for them, with a budget of `outliers`."""

    problem: Problem
    sample: Problem
    outliers: OutlierBudget
    rng: np.random.Generator
    meter: Meter = field(default_factory=Meter)

    @classmethod
    def of(cls, problem: Problem, start: Solution, rng: np.random.Generator) -> "_Balls":
        if not samples(problem):
            return cls(problem, problem.without_outliers(), problem.outlier_budget, rng)
        odds = np.full(len(problem.X), _SAMPLED_ROWS / len(problem.X))
        odds[start.squared.argpartition(-_WORST_ROWS)[-_WORST_ROWS:]] = 1
        rows = np.flatnonzero(rng.random(len(odds)) < odds)
        outliers = problem.outlier_budget.for_sample(rows, 1 / odds[rows], np.flatnonzero(start.labels == OUTLIER))
        return cls(problem, problem.without_outliers().subset(rows), outliers, rng)

    @property
    def sizes(self) -> Array | float:
        return 1.0 if self.outliers.sizes is None else self.outliers.sizes

    def measured(self, sites: Array) -> tuple[Ints, Array, float]:
        """Return each row's nearest site, its distance from that, and the radius that leaves out only outliers."""
        labels, squared = self.sample.metric.nearest(self.sample.flat_rows, sites)
        self.meter.spend(work_units.assignment(self.sample.X, len(sites)) + work_units.site_update(self.sample.X))
        distances = np.sqrt(squared)
        return labels, distances, float(np.delete(distances, self.outliers.dearest(distances)).max(initial=0))

    def radius(self, sites: Array) -> float:
        return self.measured(sites)[2]

    def disturbed(self, sites: Array, radius: float) -> Array:
        """Move one or two new sites to rows, most likely ones that are far from the sites."""
        problem = self.problem
        moved = self.rng.integers(problem.fixed_count, problem.k, size=self.rng.integers(1, 3))
        rows = draw(np.minimum(self.measured(sites)[1], radius) ** 2 * self.sizes, len(moved), self.rng)
        sites = sites.copy()
        sites[moved] = [problem.metric.site_at(row) for row in self.sample.X[rows]]
        return sites

    def refined(self, sites: Array, best_radius: float) -> Work[Array]:
        """Return good sites near these, where the problem allows them."""
        problem = self.problem
        is_sparse = len(problem.places if problem.is_discrete else problem.X) <= _FEW_ROWS
        if problem.metric.has_coordinates and not is_sparse:
            sites, radius = yield from self._slid(sites, _ROUGH_SLIDE)
            if radius > _PROMISING * best_radius:
                return self._allowed(sites)
        if problem.is_discrete:
            return (yield from self._swapped(self._allowed(sites), best_radius, problem.places[self._shortlist(sites)]))
        if not is_sparse:
            return (yield from self._slid(sites, _FINE_SLIDE))[0]
        sites = yield from self._swapped(sites, best_radius, self._midpoints(best_radius))
        result = yield from run_yielding(None, rounds(problem, sites))
        self.meter.spend(len(result.steps) * work_units.lloyd_round(problem.X, problem.k))
        return result.solution.sites

    def _midpoints(self, radius: float) -> Array:
        """Return places halfway between some pairs of rows that a ball of this radius could hold."""
        rows = self.sample.flat_rows
        pairs = np.argwhere(np.triu(self.sample.squared_to_each(self.sample.X) < 4 * radius**2))
        first, second = self.rng.permutation(pairs)[:_MIDPOINTS].T
        return self.sample.metric.from_flat((rows[first] + rows[second]) / 2)

    def _allowed(self, sites: Array) -> Array:
        problem = self.problem
        if not problem.is_discrete:
            return sites
        self.meter.spend(work_units.assignment(problem.places, problem.k))
        return problem.with_fixed_sites(problem.places[problem.metric.nearest_places(problem, sites)])

    def _slid(self, sites: Array, blurs: Array) -> Work[tuple[Array, float]]:
        """Pull each new site towards its rows that lie near the radius. Return the best sites met, and their radius."""
        metric = self.sample.metric
        k = len(sites)
        new = slice(self.problem.fixed_count, None)
        best = (sites, np.inf)
        for blur in blurs:
            labels, distances, radius = self.measured(sites)
            if radius < best[1]:
                best = (sites, radius)
            if not radius:
                break
            pulls = self.sizes * np.exp(-np.minimum(np.abs(distances / radius - 1) / blur, 80))
            # A site with few rows near the radius moves little: its share is of an average site's pull, at least.
            totals = np.maximum(np.bincount(labels, pulls, k), pulls.sum() / k / 4)
            pulls *= radius / np.maximum(distances, radius * 1e-9)
            centres = metric.to_flat(sites)
            by_site = csc_array((pulls, labels, np.arange(len(labels) + 1)), shape=(k, len(labels)))
            sums = by_site @ self.sample.flat_rows - np.bincount(labels, pulls, k)[:, None] * centres
            moved = centres + _STRIDE * blur * sums / totals[:, None]
            sites = self.problem.with_fixed_sites(metric.from_flat(moved[new]))
            yield
        return best

    def _swapped(self, sites: Array, best_radius: float, places: Array) -> Work[Array]:
        """Swap sites for some of these places so as to cover more, and return the best sites met."""
        problem = self.problem
        shortlist = np.concatenate([sites[problem.fixed_count :], places])
        squared = self.sample.squared_to_each(shortlist)
        if problem.fixed is not None:
            squared = np.minimum(squared, self.sample.assign(problem.fixed).squared)
        table = np.minimum(np.sqrt(squared) / best_radius, 2).astype(np.float32)
        sizes = np.asarray(self.sizes / np.mean(self.sizes), dtype=np.float32)
        (m, n), k = table.shape, problem.k - problem.fixed_count
        self.meter.spend(table.size * problem.metric.work_per_distance(problem.X.shape[1]))
        chosen: Ints = np.arange(k)
        best = (sites, self.radius(sites))
        for blur in _SWAP_BLURS[self.rng.integers(len(_SWAP_BLURS) - 1) :]:
            # A row on the edge counts as left out, so that a gain in cover is a smaller radius.
            edge = np.float32(min(best[1] / best_radius, 1) * (1 - 1e-6))
            left_out = np.clip((table - edge) / np.float32(blur) + 0.5, 0, 1) * sizes
            for after, _ in swapping(left_out, chosen):
                chosen = after
                if self.meter.spend(2 * work_units.swap_pricing(block_rows(m, n, k), n, k, table.itemsize)):
                    yield
            found = problem.with_fixed_sites(shortlist[chosen])
            if (radius := self.radius(found)) < best[1]:
                best = (found, radius)
        return best[0]

    def _shortlist(self, sites: Array) -> Ints:
        """Return all the places or, if they are many, those nearest to the new sites. In a table, any."""
        problem = self.problem
        m = len(problem.places)
        new = sites[problem.fixed_count :]
        size = max(_SHORTLIST_COSTS // len(self.sample.X), _PLACES_PER_SITE * len(new))
        if m <= size:
            return np.arange(m)
        if not problem.metric.has_coordinates:
            return self.rng.choice(m, size, replace=False)
        each = max(1, size // (2 * len(new)))
        return np.unique([problem.among_places.squared_to(site).argpartition(each)[:each] for site in new])
