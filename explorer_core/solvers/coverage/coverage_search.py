"""The search for coverage: greedy, swaps, restarts that the relaxation guides, and at last the shortest trips."""

from collections.abc import Generator, Iterator
from itertools import islice

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.problem.clustering import Clustering, Step, StepKind
from explorer_core.problem.cost_table import sites_at
from explorer_core.problem.problem import Problem
from explorer_core.runtime.resumable import Meter, Work, run_yielding
from explorer_core.solvers.coverage import relaxation
from explorer_core.solvers.coverage.cover_table import CoverTable, Swaps, building, fits
from explorer_core.solvers.coverage.relaxation import Relaxed
from explorer_core.solvers.coverage.short_trips import ShortTrips, has_few_plans
from explorer_core.solvers.discrete_lloyd import seeded, spread
from explorer_core.solvers.seeding import draw
from explorer_core.solvers.shown_steps import MOST_MOVES, pairing

SAMPLED = "The search worked on a sample of the rows and of the possible sites. The cost is that of all rows."

_SAMPLED_ROWS = 20_000
_SAMPLED_PLACES = 2_000
_ASCENT_STEPS = 150  # the openings have settled by then
_ROUND_EVERY = 50  # steps of the ascent
_PATIENCE = 12  # kicks with no gain for each site, after which the search ends
_KICKED = 3  # sites that one kick replaces, at most
_WORK = 2e9  # nanoseconds for the ascent, as many for the linear programmes, and twice as many for the kicks
_EQUAL_PLANS = 6  # that cover equally, from each of which the trips are shortened


def covering(
    problem: Problem, rng: np.random.Generator, start: Array | None = None
) -> Generator[Step, None, Clustering]:
    """Search for the sites that cover most, yielding the best step so far. From `start` (k, d), only swap sites."""
    steps = [_step(problem, seeded(problem, "k-means++", rng) if start is None else start, "start")]
    yield steps[0]
    is_whole = fits(problem)
    if problem.k > problem.fixed_count:
        first = problem.metric.nearest_places(problem, steps[0].sites)
        table = yield from run_yielding(steps[0], building(problem) if is_whole else _sampled(problem, first, rng))
        plan = np.flatnonzero(np.isin(table.places, first))
        for found in _plans(problem, table, plan, rng if start is None else None):
            if found is not None:
                step = _step(problem, sites_of(problem, table, found), "search")
                order = np.arange(problem.k)
                new = slice(problem.fixed_count, None)
                order[new] = problem.fixed_count + pairing(steps[-1].sites[new], step.sites[new])
                step = step.reordered(order)
                if step.cost <= steps[-1].cost + table.tolerance and not np.array_equal(step.sites, steps[-1].sites):
                    steps.append(step)
            yield steps[-1]
    shown = (*steps[:-1][:MOST_MOVES], steps[-1])
    return Clustering(problem, problem.assign(steps[-1].sites), shown, "converged", () if is_whole else (SAMPLED,))


def sites_of(problem: Problem, table: CoverTable, plan: Ints) -> Array:
    """Return the k sites of a plan, with no two at one place."""
    return spread(problem, sites_at(problem, table.places[plan]))


def rounded(table: CoverTable, relaxed: Relaxed, meter: Meter) -> Work[Ints]:
    """Make a plan from a relaxation: its most open places, and then swaps."""
    return Swaps(table, relaxed.promising(table.k), meter).descend()


def kicked(table: CoverTable, plan: Ints, relaxed: Relaxed, meter: Meter, rng: np.random.Generator) -> Work[Ints]:
    """Force a few places, drawn by their openings, into a plan in place of the sites that overlap most. Then swap."""
    odds = relaxed.openings + 0.1 * table.k / len(table.places)
    plan = plan.copy()
    for place in draw(odds, int(rng.integers(1, _KICKED + 1)), rng):
        if place not in plan:
            overlaps = table.weight_at_places(table.rows_of(place), meter)[plan]
            plan[draw(overlaps + 1e-3 * (overlaps.max() or 1), 1, rng)] = place
    return Swaps(table, rng.permutation(plan), meter).descend()


def _step(problem: Problem, sites: Array, kind: StepKind) -> Step:
    return Step(sites, problem.cost(sites), kind)


def _sampled(problem: Problem, kept: Ints, rng: np.random.Generator) -> Work[CoverTable]:
    """Build a table of rows drawn by weight, and of some places, with the `kept` ones among them."""
    n, m = len(problem.X), len(problem.places)
    weights = problem.weights
    if n > _SAMPLED_ROWS:
        weights = np.bincount(draw(weights, _SAMPLED_ROWS, rng), minlength=n) * problem.total_weight / _SAMPLED_ROWS
    return building(problem, np.union1d(kept, rng.permutation(m)[:_SAMPLED_PLACES]), weights)


def _plans(problem: Problem, table: CoverTable, start: Ints, rng: np.random.Generator | None) -> Iterator[Ints | None]:
    """Yield ever better plans, with None as a pause. Without `rng` the search is only local."""
    trips = ShortTrips(problem, table)
    if rng is not None and has_few_plans(problem, table):
        yield trips.best_of_all()
        return
    meter = Meter()
    best = _BestPlans(table)
    yield from best.offer(Swaps(table, start, meter).descend())
    if rng is not None:
        yield from best.offer(Swaps(table, start[:0], meter).descend())
        yield from _restarts(table, best, rng)
    shortened = []
    for plan in best.plans:
        shortened.append((yield from trips.shortened(plan)))
        if trips.meter.spent > _WORK:
            break
    least = min(map(table.cost, shortened))
    yield min((plan for plan in shortened if table.cost(plan) <= least + table.tolerance), key=trips.total)


class _BestPlans:
    """The least `cost` so far, and a few different `plans` that have it."""

    def __init__(self, table: CoverTable) -> None:
        self.table = table
        self.cost = np.inf
        self.plans: list[Ints] = []

    def meets(self, relaxed: Relaxed) -> bool:
        """Return whether the relaxation's bound shows that no plan covers more."""
        return self.cost <= max(0.0, relaxed.bound) * (1 + 1e-9)

    def offer(self, descent: Work[Ints]) -> Iterator[Ints | None]:
        """Run a descent, and yield its plan if that covers more than any before."""
        plan = np.sort((yield from descent))
        cost = self.table.cost(plan)
        if cost < self.cost - self.table.tolerance:
            self.cost, self.plans = cost, [plan]
            yield plan
        elif cost <= self.cost + self.table.tolerance and len(self.plans) < _EQUAL_PLANS:
            self.plans += [] if any(np.array_equal(plan, known) for known in self.plans) else [plan]


def _restarts(table: CoverTable, best: _BestPlans, rng: np.random.Generator) -> Iterator[Ints | None]:
    """Round the relaxation as it is solved, and then kick the best plan, until the bound shows that none is better."""
    meter = Meter()
    for step, relaxed in enumerate(islice(relaxation.ascending(table, meter), _ASCENT_STEPS), 1):
        if step % _ROUND_EVERY == 0 or meter.spent > _WORK:
            yield from best.offer(rounded(table, relaxed, meter))
        if meter.spend(0):
            yield None
        if meter.spent > _WORK or best.meets(relaxed):
            break
    if len(table.rows) <= relaxation.MOST_GROUPS and not best.meets(relaxed):
        nowhere = np.zeros(len(table.places), dtype=bool)
        columns = np.union1d(best.plans[0], relaxed.promising(20 + 3 * table.k))
        for solved in relaxation.generating(table, table.weights, columns, nowhere, nowhere, meter):
            relaxed = solved if solved.is_exact or best.meets(solved) else relaxed
            yield from best.offer(rounded(table, solved, meter))
            yield None
            if meter.spent > 2 * _WORK or best.meets(solved):
                break
    meter, idle = Meter(), 0
    # Once no plan covers more, a few kicks still look for others that cover as much.
    while idle < (_EQUAL_PLANS if best.meets(relaxed) else _PATIENCE * table.k) and meter.spent < 2 * _WORK:
        before = best.cost
        yield from best.offer(kicked(table, best.plans[idle % len(best.plans)], relaxed, meter, rng))
        idle = 0 if best.cost < before else idle + 1
