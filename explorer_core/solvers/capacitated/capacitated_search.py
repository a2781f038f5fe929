"""The global search under limits on size.

Sites are relocated one at a time with rows that may be split, on a summary if there are many. Many sites start from
the linear relaxation, and on places are then swapped as the offsets advise. The best layouts then get whole rows.
Where demands differ or sites keep to places, that changes their order, so a last stage searches around the best with
whole rows. Small problems on places then recombine clusters.
"""

import heapq
from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import count

import numpy as np

from explorer_core.arrays import Array
from explorer_core.problem.assignment.assigner import QUICK, THOROUGH, USUAL, Effort
from explorer_core.problem.feasibility import any_packing, can_enumerate, no_packing
from explorer_core.problem.problem import Problem
from explorer_core.problem.size_limits import NoFit
from explorer_core.problem.solution import Solution
from explorer_core.runtime.resumable import Meter, Work, finish, run_yielding
from explorer_core.runtime.threads import on_one_core
from explorer_core.solvers import tuning, work_units
from explorer_core.solvers.capacitated import cluster_pool
from explorer_core.solvers.capacitated.capacitated_lloyd import (
    RelaxedLayout,
    assigned,
    descend,
    evaluate,
    rounds_within,
    summarised,
)
from explorer_core.solvers.capacitated.priced_swaps import swapped
from explorer_core.solvers.capacitated.relaxation import rounded_layouts
from explorer_core.solvers.capacitated.site_moves import Layout, PlacedSites, SiteMover
from explorer_core.solvers.seeding import draw

_ROUGH_GAIN = 1e-4  # a round that saves a smaller share ends a descent that only ranks a layout
_FINE_GAIN = 2e-6  # the same, for a layout that may be the answer
_ALIKE = 1e-4  # two layouts whose costs differ by a smaller share are taken for one
_REPEAT = 5e-4  # a descent that ends within this share of an earlier one has probably met it again...
_REPEAT_FAILURES = 5  # ...which shows that few layouts are left to find, and counts as so many failures
_DRIFT = 1.01  # times the best cost: the search moves on from a layout up to this dear
_MANY_SITES = 12  # new ones: fewer are placed as well without the linear relaxation and priced swaps
_RELAXED_ROWS = 30  # for each site, in the relaxation's summary
_REFINED = 4  # layouts that are taken from the summary to all the rows
_NEIGHBOURS = 4  # places that are tried for each site in the last stage
_UNEQUAL_BUDGETS = 3  # for the last stage, if demands differ...
_BESIDE_RECOMBINING = 0.3  # ...and before and after clusters are recombined
_MOST_WITH_WHOLE_ROWS = 3e9  # work in that stage
_NEARLY_SPLIT = 1.003  # times the cost with split rows: many sites whose whole rows cost less go without that stage
_PROMISING = 1.01  # times the best cost: below this a quick assignment is followed by a better one


def samples(problem: Problem) -> bool:
    return problem.metric.has_coordinates and len(problem.X) > 2 * tuning.limited_summary_rows(problem.k)


def search(problem: Problem, start: Solution, rng: np.random.Generator) -> Iterator[Solution | None]:
    """Yield ever cheaper solutions, with None as a pause."""
    return on_one_core(_Search(problem, start, rng).run())


def relaxed_cost(problem: Problem, start: Solution, rng: np.random.Generator) -> Work[float]:
    """Return the least cost that the first stage finds, with rows that may be split. Whole rows cost more there."""
    if problem.k == problem.fixed_count:
        mover = SiteMover.of(problem)
        return (yield from evaluate(mover, mover.layout(start), None, Meter())).cost
    return (yield from _Search(problem, start, rng).relaxed_optima())[0].cost


class _Search:
    def __init__(self, problem: Problem, start: Solution, rng: np.random.Generator) -> None:
        self.problem = problem
        self.mover = SiteMover.of(problem)
        self.rng = rng
        self.meter = Meter()
        self.best = start
        self.has_equal_demands = self.mover.limits.unit is not None
        self.frontier: list[tuple[float, int, Solution]] = []
        self.serial = count()
        self.known: list[Solution] = []

    def run(self) -> Generator[Solution | None, None, None]:
        if self.mover.new:
            layouts = yield from self.relaxed_optima()
            budget = self.meter.spent + tuning.limited_budget(self.problem.k) / 3
            for relaxed in layouts:
                if relaxed.cost >= self.best.cost or self.meter.spent > budget:
                    break
                yield from self._settle(relaxed.layout, relaxed.offsets)
            if isinstance(self.mover, PlacedSites) and cluster_pool.suits(self.mover):
                yield from self._search_whole_rows(_BESIDE_RECOMBINING)
                yield from self._recombine(self.mover)
            elif len(self.mover.new) < _MANY_SITES or self.best.cost > layouts[0].cost * _NEARLY_SPLIT:
                yield from self._search_whole_rows(1 if self.has_equal_demands else _UNEQUAL_BUDGETS)
        if not self.has_equal_demands:
            yield from self._repack()

    def relaxed_optima(self) -> Work[list[RelaxedLayout]]:
        """Return the layouts at which Lloyd's loop with splittable rows rests, cheapest first."""
        layout = self.mover.layout(self.best)
        if not samples(self.problem):
            return (yield from self._explore(self.mover, layout))
        summary = yield from summarised(self.problem, tuning.limited_summary_rows(self.problem.k))
        rough = yield from self._explore(SiteMover.of(summary), layout)
        budget = self.meter.spent + tuning.LIMITED_REFINING
        refined: list[RelaxedLayout] = []
        for each in rough[:_REFINED]:
            rival = min((other.cost for other in refined), default=np.inf)
            refined.append((yield from descend(self.mover, each.layout, each.offsets, self.meter, _FINE_GAIN, rival)))
            if self.meter.spent > budget:
                break
        return sorted(refined, key=lambda each: each.cost)

    def _explore(self, mover: SiteMover, layout: Layout) -> Work[list[RelaxedLayout]]:
        """Run an iterated local search with splittable rows, and return its distinct optima, cheapest first."""
        budget = self.meter.spent + tuning.limited_budget(self.problem.k)
        found: list[RelaxedLayout] = []
        for start in (yield from self._starts(mover, layout)):
            rival = min((each.cost for each in found), default=np.inf)
            found.append((yield from descend(mover, start, None, self.meter, _ROUGH_GAIN, rival)))
        now = min(found, key=lambda each: each.cost)
        if len(mover.new) >= _MANY_SITES and isinstance(mover, PlacedSites) and mover.table is not None:
            now = yield from swapped(mover, now, self.meter, _ROUGH_GAIN, tuning.limited_budget(self.problem.k))
            found.append(now)
        least = now.cost
        failures = 0
        while self.meter.spent < budget and failures < self._patience():
            layout = self._kicked(mover, now.layout, now)
            tried = yield from descend(mover, layout, now.offsets, self.meter, _ROUGH_GAIN, least * _DRIFT)
            is_repeat = self.has_equal_demands and any(abs(tried.cost - old.cost) < _REPEAT * old.cost for old in found)
            failures = 0 if tried.cost < least * (1 - _ALIKE) else failures + (_REPEAT_FAILURES if is_repeat else 1)
            least = min(least, tried.cost)
            if tried.cost <= least * _DRIFT:
                now = tried
            found.append(tried)
        found.sort(key=lambda each: each.cost)
        distinct = found[:1]
        for each in found:
            if each.cost > distinct[-1].cost * (1 + _ALIKE):
                distinct.append(each)
        return distinct

    def _starts(self, mover: SiteMover, layout: Layout) -> Work[list[Layout]]:
        """Return roundings of the linear relaxation, if there are many sites to place, and then this layout."""
        problem = mover.problem
        if len(mover.new) < _MANY_SITES:
            return [layout]
        if problem.metric.has_coordinates and len(problem.X) > 1.5 * _RELAXED_ROWS * problem.k:
            problem = yield from summarised(problem, _RELAXED_ROWS * problem.k)
        choices = yield from rounded_layouts(problem, mover.sites(layout), self.rng, self.meter)
        return [*(mover.on_places(problem, chosen) for chosen in choices), layout]

    def _kicked(self, mover: SiteMover, layout: Layout, now: RelaxedLayout | Solution) -> Layout:
        """Move one site, or sometimes two, to a row that is drawn by its cost."""
        terms = mover.task(layout).costs[now.labels, np.arange(len(now.labels))]
        for row in draw(terms, 1 + (self.rng.random() < 0.3), self.rng):
            own = now.labels[row]
            j = own if own in mover.new and self.rng.random() < 0.3 else self.rng.choice(mover.new)
            layout = mover.relocated(layout, int(j), int(row))
        return layout

    def _search_whole_rows(self, budgets: float) -> Generator[Solution | None, None, None]:
        if self.has_equal_demands and not self.problem.is_discrete:
            return
        budget = self.meter.spent + min(tuning.limited_budget(self.problem.k) * budgets, _MOST_WITH_WHOLE_ROWS)
        patience = self._patience() * (4 if self.problem.is_discrete else 0.5)
        failures = 0
        for layout, offsets in self._neighbours():
            before = self.best.cost
            rival = before if self.problem.is_discrete else np.inf
            relaxed = yield from evaluate(self.mover, layout, offsets, self.meter, rival=rival)
            if not self.problem.is_discrete:
                relaxed = yield from descend(self.mover, layout, relaxed.offsets, self.meter, 1e-2)
            if relaxed.cost < self.best.cost:
                yield from self._settle(relaxed.layout, relaxed.offsets)
            failures = 0 if self.best.cost < before else failures + 1
            if self.meter.spent > budget or failures > patience:
                return

    def _recombine(self, mover: PlacedSites) -> Generator[Solution | None, None, None]:
        if not 0 < self.best.cost < np.inf:
            return
        found = yield from cluster_pool.recombined(mover, sorted(self.known, key=lambda each: each.cost), self.rng)
        if found is None:
            return
        layout, labels = found
        solution = yield from self.problem.assigning_within(mover.sites(layout), None, labels, USUAL)
        before = self.best.cost
        self._keep((yield from self._rest(solution, USUAL)))
        yield self.best
        if self.best.cost < before:
            yield from self._search_whole_rows(_BESIDE_RECOMBINING)

    def _neighbours(self) -> Iterator[tuple[Layout, Array | None]]:
        """Yield layouts near the best solutions that have been met, best first. It goes on as more are met."""
        mover = self.mover
        self._keep(self.best)
        seen = set()
        while isinstance(mover, PlacedSites) and self.frontier:
            solution = heapq.heappop(self.frontier)[2]
            layout = mover.layout(solution)
            totals = mover.cluster_costs(layout, solution.labels)
            options = []
            for j in mover.new:
                extra = np.where(mover.suitable(layout, j), totals[j] - totals[j, layout[j]], np.inf)
                extra[layout[j]] = np.inf
                options += [
                    (extra[location], j, location)
                    for location in np.argsort(extra)[:_NEIGHBOURS]
                    if extra[location] < np.inf
                ]
            for _, j, location in sorted(options):
                other = layout.copy()
                other[j] = location
                if (key := frozenset(other.tolist())) not in seen:
                    seen.add(key)
                    yield other, solution.offsets
        for _ in range(10 * self._patience()):
            layout = self._kicked(mover, mover.layout(self.best), self.best)
            if (key := frozenset(layout.tolist() if layout.ndim == 1 else map(tuple, layout))) not in seen:
                seen.add(key)
                yield layout, self.best.offsets

    def _patience(self) -> int:
        return min(tuning.limited_patience(len(self.mover.new)), 3 * len(self.problem.X))

    def _settle(self, layout: Layout, offsets: Array | None) -> Generator[Solution | None, None, None]:
        """Give a layout whole rows, and run Lloyd's loop from there."""
        problem = self.problem
        unit = self.mover.limits.unit
        self.meter.spend(work_units.limited_assignment(problem.X, problem.k, 0 if unit else QUICK.patience))
        try:
            guess = None if offsets is None else offsets / (unit or 1)
            most = self.mover.capacities(layout)
            solution = yield from problem.assigning_within(self.mover.sites(layout), guess, None, QUICK, most)
        except NoFit:
            return
        solution = yield from self._rest(solution, QUICK)
        if not unit and solution.cost < self.best.cost * _PROMISING:
            solution = yield from assigned(self.mover, solution.sites, solution, self.meter, USUAL)
            solution = yield from self._rest(solution, USUAL)
        self._keep(solution)
        yield self.best

    def _rest(self, solution: Solution, effort: Effort) -> Work[Solution]:
        result = yield from run_yielding(None, rounds_within(self.mover, solution, self.meter, 0, _ROUGH_GAIN, effort))
        return result.solution

    def _keep(self, solution: Solution) -> None:
        if solution.cost < self.best.cost:
            self.best = solution
        if self.problem.is_discrete:
            self.known.append(solution)
            heapq.heappush(self.frontier, (solution.cost, next(self.serial), solution))

    def _repack(self) -> Generator[Solution | None, None, None]:
        self.best = yield from assigned(self.mover, self.best.sites, self.best, self.meter, THOROUGH)
        yield self.best


def first_solution(problem: Problem, sites: Array | None, rng: np.random.Generator) -> Solution:
    """The solution of these sites (k, d), or of others if they cannot serve the rows. On places, none need be given."""
    if sites is not None:
        with suppress(NoFit):
            return _near(problem, sites, rng)
    packing = any_packing(problem)
    if packing is None:
        raise no_packing(problem)
    chosen, labels = packing
    if problem.is_discrete or sites is None:
        sites = problem.with_fixed_sites(problem.places)[chosen]
    solution = finish(problem.assigning_within(sites, None, labels))
    return solution if solution.cost < np.inf else problem.labelled(sites, labels, solution.offsets)


def _near(problem: Problem, sites: Array, rng: np.random.Generator) -> Solution:
    """The solution of these sites or of others nearby, or NoFit."""
    mover = SiteMover.of(problem)
    if not isinstance(mover, PlacedSites):
        return problem.assign(sites)
    try:
        solution = problem.assign(mover.sites(_large_enough(mover, sites)))
    except NoFit:
        if np.ndim(mover.limits.most) == 0:
            raise
        solution = problem.assign(mover.sites(mover.largest()))
    if solution.cost < np.inf:
        return solution
    for found in () if can_enumerate(problem) else search(problem, solution, rng):
        if found is not None and found.cost < np.inf:
            return found
    raise NoFit("No sites were found that every row has a route to within the limits on size.")


def _large_enough(mover: PlacedSites, sites: Array) -> Layout:
    """Start from the largest places, and move each site as near to its own as leaves room for the demand."""
    layout = mover.largest()
    for j in mover.new:
        suitable = mover.suitable(layout, j)
        suitable[layout[j:]] = True
        options = np.flatnonzero(suitable)
        location = options[_apart(mover, sites[j])[options].argmin()]
        layout[layout == location] = layout[j]
        layout[j] = location
    return layout


def _apart(mover: PlacedSites, site: Array) -> Array:
    """Return how far each location is from this site. A table's columns are compared by the row nearest the site."""
    if mover.problem.metric.has_coordinates:
        return mover.locations_as_rows.squared_to(site)
    squared = mover.squared_from(int(mover.problem.squared_to(site).argmin()))
    return np.where(mover.locations[:, 0] == site[0], -1, squared)
