"""Bounds with one opening cost for all sites, from the methods for transport alone: see checker/count_bound.py."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from explorer_core import limits
from explorer_core.checker import count_bound
from explorer_core.checker.evidence import Evidence
from explorer_core.checker.float_errors import trusted
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.feasibility import room_for_sites
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.size_limits import NoFit
from explorer_core.proofs.portfolio import NO_BOUND, Bound, Bounds, Request
from explorer_core.runtime.resumable import Work, run_yielding
from explorer_core.solvers.fit import fitting

Method = Callable[[Incumbent, Request], Bounds]

_USUAL_COUNTS = 8  # that share the time, if the count is free
_SEARCH_SHARE = 0.3  # of one count's time


@dataclass(eq=False)
class _Count:
    """The work at one count of new sites: the best clustering and `bound` for its transport, and the bounds to come."""

    incumbent: Incumbent | None = None
    bound: Bound = NO_BOUND
    running: Bounds | None = None


def bounds(method: Method, incumbent: Incumbent, request: Request) -> Bounds:
    """Yield rising bounds. `method` gives those for a problem with no opening cost."""
    with ExitStack() as stack:
        yield from _Ranges(method, incumbent, request, stack).bounds()


class _Ranges:
    """Work on the range of counts with the lowest bound: prove more at its highest count, or split it."""

    def __init__(self, method: Method, incumbent: Incumbent, request: Request, stack: ExitStack) -> None:
        self.method = method
        self.incumbent = incumbent
        self.problem = incumbent.problem
        self.opening_cost = self.problem.least_opening_cost
        self.request = replace(request, seconds=request.seconds / (_USUAL_COUNTS if self.problem.any_k else 1))
        self.stack = stack
        self.counts: dict[int, _Count] = {}

    def bounds(self) -> Bounds:
        problem = self.problem
        least, most = problem.new_site_counts
        placeable = min(most, min(room_for_sites(problem, limits.MAX_K), limits.MAX_K) - problem.fixed_count)
        yield from run_yielding(NO_BOUND, self._start(self.incumbent.best.k - problem.fixed_count))
        while True:
            proven = self._proven()
            bound = self._combined(proven)
            yield bound
            if self.incumbent.gap(bound.value) <= self.request.gap:
                return
            highs = sorted(self.counts)
            lows = [low for low in (least, *(high + 1 for high in highs)) if low <= most]
            floors = [
                next((each.value for count, each in proven.items() if count >= low), 0) + low * self.opening_cost
                for low in lows
            ]
            weakest = int(np.argmin(floors))
            low = lows[weakest]
            if weakest == len(highs):  # the counts above all those begun
                if low > placeable:
                    return
                yield from run_yielding(bound, self._start(min(2 * low, placeable, self._enough())))
                continue
            high = highs[weakest]
            count = self.counts[high]
            # The range could reach no more than this, however much is proven at its highest count.
            ceiling = low * self.opening_cost + count.incumbent.cost if count.incumbent else 0.0
            is_too_wide = ceiling - floors[weakest] < self.incumbent.cost * (1 - self.request.gap) - ceiling
            if low < high and (count.running is None or is_too_wide):
                yield from run_yielding(bound, self._start((low + high - 1) // 2))
            elif count.running is None:
                return
            else:
                self._advance(count)

    def _enough(self) -> int:
        """Return the count beyond which the opening costs alone exceed the incumbent's cost."""
        return int(min(self.incumbent.cost / self.opening_cost, limits.MAX_K)) if self.opening_cost else limits.MAX_K

    def _start(self, new_sites: int) -> Work[None]:
        """Find a clustering at this count, and set the methods going from it."""
        count = self.counts[new_sites] = _Count()
        transport = count_bound.transport_problem(self.problem, new_sites)
        best = self.incumbent.best
        if best.k == transport.k:
            start = Clustering.of(transport, replace(best.solution, cost=best.transport_cost))
        else:
            try:
                start = yield from run_yielding(None, fitting(transport, seconds=_SEARCH_SHARE * self.request.seconds))
            except NoFit:  # counting cannot rule this count out, so it keeps the bound of a higher one
                return
        count.incumbent = Incumbent(start)
        self._offer(count.incumbent)
        if start.cost:
            count.running = self.stack.enter_context(closing(self.method(count.incumbent, self.request)))

    def _advance(self, count: _Count) -> None:
        assert count.running is not None
        assert count.incumbent is not None
        bound = next(count.running, None)
        self._offer(count.incumbent)
        if bound is not None and (value := trusted(bound.value, count.incumbent.problem)) > count.bound.value:
            count.bound = replace(bound, value=value)
        if bound is None or count.incumbent.gap(count.bound.value) <= self.request.gap / 2:
            count.running.close()
            count.running = None

    def _offer(self, transport: Incumbent) -> None:
        """Offer the best clustering at one count, unless it breaks the least size."""
        best = transport.best
        cost = best.cost + float(self.problem.opening_costs_of(best.solution.sites, best.labels).sum())
        sizes = self.problem.limits
        if sizes is None or not self._drops_least_size() or best.loads.min() >= sizes.least:
            self.incumbent.offer(replace(best.solution, cost=cost), cost)

    def _drops_least_size(self) -> bool:
        return self.problem.any_k and self.problem.limits is not None and self.problem.limits.least > 0

    def _proven(self) -> dict[int, Bound]:
        """Return, by rising count, the bounds that are above those of all higher counts."""
        proven: dict[int, Bound] = {}
        highest = 0.0
        for new_sites in sorted(self.counts, reverse=True):
            if (bound := self.counts[new_sites].bound).value > highest:
                proven[new_sites] = bound
                highest = bound.value
        return dict(reversed(proven.items()))

    def _combined(self, proven: dict[int, Bound]) -> Bound:
        parts = list(proven.values())
        value = count_bound.value(self.problem, list(proven), [part.value for part in parts])
        own = proven.get(self.incumbent.best.k - self.problem.fixed_count)
        method = "the opening costs alone" if not parts else (own or parts[0]).method
        if parts and self.problem.any_k:
            method += ", count by count"
        loose = [*(["ignores the least size"] if self._drops_least_size() else []), *(own.loose if own else ())]
        return Bound(value, method, partial(_evidence, proven), loose=tuple(loose))


def _evidence(proven: dict[int, Bound]) -> Evidence:
    counts = np.array(list(proven), dtype=np.int32)
    return Evidence("counts", {"counts": counts}, [bound.evidence() for bound in proven.values()])
