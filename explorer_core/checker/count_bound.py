"""The bound with opening costs from bounds on the transport cost at some counts. Certificates call it "counts".

More sites never cost more transport. So a bound on the transport at one count holds at every lower count too, and a
range of counts costs at least the transport at its highest count plus the opening costs at its lowest.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from explorer_core import limits
from explorer_core.checker.evidence import Evidence, require
from explorer_core.checker.float_errors import EPS
from explorer_core.problem.problem import Problem


def applies(problem: Problem) -> bool:
    """Whether there are opening costs, and either one count or free sites, where there is always room for one more."""
    return problem.opening_cost is not None and not (problem.any_k and problem.is_discrete)


def transport_problem(problem: Problem, new_sites: int) -> Problem:
    """Return the problem for so many new sites with no opening cost.

    If the count is free it has no least size either, as that could make a further site cost more transport.
    """
    transport = replace(problem.without_opening_costs(), k=problem.fixed_count + new_sites)
    if problem.any_k and problem.limits is not None:
        return replace(transport, limits=replace(problem.limits, least=0.0))
    return transport


def checked_counts(problem: Problem, evidence: Evidence) -> list[int]:
    """Return the number of new sites that each part is about. They rise."""
    least, most = problem.new_site_counts
    below = min(most, limits.MAX_K) + 1
    counts: list[int] = evidence.indices("counts", len(evidence.parts), least=least, below=below).tolist()
    require(counts == sorted(set(counts)), "its counts do not rise")
    return counts


def value(problem: Problem, counts: Sequence[int], transport_bounds: Sequence[float]) -> float:
    """Return the least bound over the ranges that end at these counts of new sites, and over the counts above them."""
    least, most = problem.new_site_counts
    ranges = zip([least, *(count + 1 for count in counts)], [*transport_bounds, 0.0], strict=True)
    totals = [transport + lowest * problem.least_opening_cost for lowest, transport in ranges if lowest <= most]
    return min(totals, default=math.inf) * (1 - 4 * EPS)
