"""Bounds from an easier problem. The evidence names the step, so that the checker takes it too."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np

from explorer_core import limits
from explorer_core.arrays import Array
from explorer_core.checker.evidence import Evidence
from explorer_core.checker.float_errors import trusted
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.problem import Problem
from explorer_core.proofs.branch_and_bound import Arrays
from explorer_core.proofs.portfolio import NO_BOUND, Bound, Bounds, checked
from explorer_core.runtime.resumable import run_yielding
from explorer_core.solvers.lloyd import rounds

Method = Callable[[Incumbent], Bounds]

# Times the weight of all the rows. A heavier anchor holds its site closer, but slows the SDP.
_ANCHOR = 10
_HEAVY = 2  # times the mean weight: copies no heavier than this add at most half as many rows again


def counted(method: Method, incumbent: Incumbent, gap: float) -> Bounds:
    """Run `method` without the rows of weight 0. That is the same problem, so its clusterings are answers too."""
    problem = incumbent.problem
    easier = _incumbent_at(problem.without_weightless_rows(), incumbent.best.solution.sites)
    with closing(_bounds("counted", {}, method, easier, gap)) as bounds:
        for bound in bounds:
            incumbent.offer(easier.best.solution.sites, easier.cost)
            yield bound


def evened(method: Method, incumbent: Incumbent, gap: float) -> Bounds:
    """Run `method` with each heavy row as lighter copies, which blocks can share out. That is the same problem."""
    problem = incumbent.problem
    copies = np.maximum(np.ceil(problem.weights / problem.weights.mean() / _HEAVY), 1).astype(np.intp)
    if copies.max() == 1:
        return method(incumbent)
    easier = _incumbent_at(problem.with_copies(copies), incumbent.best.solution.sites)
    return _bounds("copied", {"copies": copies.astype(np.min_scalar_type(copies.max()))}, method, easier, gap)


def unlimited(method: Method, incumbent: Incumbent, gap: float) -> Bounds:
    """Run `method` without the limits on size."""
    problem = incumbent.problem.without_limits()
    sites = incumbent.best.solution.sites
    if not problem.is_discrete:  # the limits have pulled the sites away from where they would be
        settled = yield from run_yielding(NO_BOUND, rounds(problem, sites))
        sites = settled.solution.sites
    yield from loose(_bounds("unlimited", {}, method, _incumbent_at(problem, sites), gap), "ignores the size limits")


def anchored(method: Method, incumbent: Incumbent, gap: float) -> Bounds:
    """Run a `method` that knows no fixed sites, with a heavy row in place of each."""
    problem = incumbent.problem
    weight = min(_ANCHOR * problem.total_weight, limits.MAX_MAGNITUDE)
    easier = _incumbent_at(problem.with_anchors(weight), incumbent.best.solution.sites)
    bounds = _bounds("anchored", {"weight": np.array(weight)}, method, easier, gap)
    return loose(bounds, "lets the existing sites move a little")


def loose(bounds: Bounds, reason: str) -> Bounds:
    """Yield the `bounds`, each marked with this reason why it may fall short."""
    with closing(bounds):
        for bound in bounds:
            yield replace(bound, loose=(reason, *bound.loose))


def _incumbent_at(problem: Problem, sites: Array) -> Incumbent:
    return Incumbent(Clustering.at(problem, sites))


def _bounds(kind: str, arrays: Arrays, method: Method, easier: Incumbent, gap: float) -> Bounds:
    """The method's bounds as evidence of this kind, until the easier problem is solved to the gap."""
    if easier.cost == 0:
        return
    with closing(checked(method(easier), easier)) as bounds:
        for bound in bounds:
            value = trusted(bound.value, easier.problem)
            yield replace(bound, value=value, evidence=partial(wrapped_evidence, kind, arrays, bound))
            if easier.gap(value) <= gap:
                return


def wrapped_evidence(kind: str, arrays: Arrays, bound: Bound) -> Evidence:
    return Evidence(kind, arrays, [bound.evidence()])
