"""Bounds for k-center at any n, from a few witnesses."""

from collections.abc import Generator
from functools import partial
from itertools import islice

import numpy as np

from explorer_core.arrays import Ints
from explorer_core.checker import witness_bound
from explorer_core.checker.evidence import WORK, WORK_PER_BYTE, Allowance, Evidence
from explorer_core.checker.evidence_kinds import applies, supported
from explorer_core.checker.solution_checks import squared_to_fixed
from explorer_core.errors import InputError
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.problem import Problem
from explorer_core.proofs.portfolio import NO_BOUND, Bound, Bounds
from explorer_core.runtime.resumable import Work, run_yielding
from explorer_core.solvers.search.kcenter_exact import narrowing
from explorer_core.solvers.seeding import farthest_first

_QUICK_TO_POLISH = 20_000  # numbers
_CHECK_SHARE = 0.9  # of the work that `verify` allows: it has the cost to work out too


def bounds(incumbent: Incumbent, gap: float) -> Bounds:
    """Yield rising radii at which no k balls cover the witnesses. Between points, half the optimum comes first."""
    result = incumbent.best
    X = result.problem.X
    problem = result.problem
    latest = NO_BOUND
    if applies("apart", problem):
        rows = yield from run_yielding(NO_BOUND, _far_apart(result))
        evidence = partial(Evidence, "apart", {"rows": rows})
        latest = Bound(supported(problem, evidence()), "points that lie far apart", evidence)
    yield latest
    for cover in narrowing(problem, result.solution.sites, gap, hopeful=X.size <= _QUICK_TO_POLISH):
        incumbent.offer(cover.sites, cover.cost)
        if cover.lower > latest.value:
            evidence = partial(Evidence, "uncovered", {"rows": cover.witnesses, "radius": np.array(cover.lower)})
            if not (yield from _checks(problem, evidence(), latest)):
                return
            latest = Bound(cover.lower, "witnesses that cannot be covered", evidence)
        yield latest


def _far_apart(result: Clustering) -> Work[Ints]:
    """Pick one row more than there are new sites, in farthest-first order (Gonzalez) from the worst served."""
    problem = result.problem
    room = 4 * squared_to_fixed(problem)  # `apart` counts all of a distance to a fixed site, and half of any other
    rows = [int(result.distances.argmax())]
    for row, _ in islice(farthest_first(problem, rows, room), problem.k - problem.fixed_count):
        rows.append(row)
        yield
    return np.array(rows)


def _checks(problem: Problem, evidence: Evidence, latest: Bound) -> Generator[Bound, None, bool]:
    """Whether `verify` would finish this search. It limits its work, and a bound that it refuses must not be shown."""
    allowance = Allowance(_CHECK_SHARE * (WORK + WORK_PER_BYTE * problem.X.nbytes))
    try:
        for _ in witness_bound.replay(problem, evidence, allowance):
            yield latest
    except InputError:
        return False
    return True
