"""Keep or redo: how well the earlier sites fit new data, beside the best sites found for it and a bound on any."""

from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import linear_sum_assignment

from explorer_core import phrases
from explorer_core.analysis.contingency import cross_table
from explorer_core.analysis.describe.segment_wording import Wording
from explorer_core.arrays import Array, Ints
from explorer_core.errors import InputError
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution, relative_gap
from explorer_core.problem.verdict import FAILED, USEFUL, CostTerms, cheaper
from explorer_core.proofs.proof import Proof
from explorer_core.runtime.resumable import run_yielding
from explorer_core.runtime.timing import TimeBudget
from explorer_core.solvers.fit import fitting

_WORTH_REDOING = 0.05  # the gain from which new sites are advised: less seldom pays for moving people
_SAME_GROUPS = 0.02  # the share of rows moved below which new sites only shift within the same groups


@dataclass(frozen=True, eq=False)
class Refit:
    """One problem on the new rows, solved by the earlier sites (`kept`) and by the `best` that were found.

    The `proof` bounds the cost of any sites, once there is one.
    """

    kept: Solution
    best: Clustering
    proof: Proof | None = None

    @property
    def lower_bound(self) -> float:
        return self.proof.lower_bound if self.proof else 0.0

    @property
    def can_improve(self) -> bool:
        return cheaper(self.best.cost, self.kept.cost) or np.isinf(self.kept.cost)

    @cached_property
    def counterparts(self) -> Ints:
        """Each new cluster's earlier one, or −1, in the pairing that keeps most rows and every site that stays."""
        shared = self.shared_rows.astype(float)
        sites = self.best.solution.sites
        stays = np.array([(sites == site).all(axis=1) for site in self.kept.sites]).T
        new, old = linear_sum_assignment(shared + stays * (shared.sum() + 1), maximize=True)
        counterparts = np.full(len(sites), -1)
        counterparts[new] = old
        return counterparts

    @cached_property
    def shared_rows(self) -> Ints:
        """The rows that each new cluster shares with each earlier one."""
        return cross_table(self.best.labels, self.kept.labels, (self.best.k, len(self.kept.sites)))

    @property
    def moved_share(self) -> float:
        """The share of the rows that the new sites would put in another cluster, or take into or out of any."""
        stayed = sum(self.shared_rows[new, old] for new, old in enumerate(self.counterparts) if old >= 0)
        stayed += np.count_nonzero((self.best.labels < 0) & (self.kept.labels < 0))
        return float(1 - stayed / len(self.kept.labels))

    def gain(self, terms: CostTerms) -> float:
        """Return the share by which the best sites improve on the figure that the user is told."""
        if np.isinf(self.kept.cost):
            return 1.0
        before, now = terms.measure(self.kept.cost), terms.measure(self.best.cost)
        return abs(before - now) / max(before, now) if self.can_improve else 0.0

    def is_worth_redoing(self, wording: Wording) -> bool:
        """Return whether new sites gain enough and, unless the sites themselves are the plan, make other groups."""
        is_other = wording.display.names_sites or self.moved_share >= _SAME_GROUPS
        return is_other and self.gain(wording.terms(self.best.problem)) >= _WORTH_REDOING

    def verdict(self, wording: Wording, groups: str, rows: str) -> tuple[str, str]:
        """Return the finding, and a sentence that backs it. `groups` and `rows` are plural nouns."""
        terms, cost = wording.terms(self.best.problem), self.kept.cost
        move = f"move {phrases.share(self.moved_share)} of the {rows}"
        if np.isinf(cost):
            return f"Some {rows} have no route to today's {groups}.", f"The best plan found would {move}."
        has_bound = relative_gap(self.best.cost, self.lower_bound) <= USEFUL and self.proof is not None
        gap, gain = terms.gap(cost, min(self.lower_bound, cost)), self.gain(terms)
        better = f"New {groups} would fit {phrases.number(100 * gain, 2)}% better, and {move}."
        bound = f"None can fit more than {gap} better." if has_bound else "There is no useful bound on any others."
        if self.proof and self.proof.failed:
            bound = FAILED
        if wording.display.names_sites:
            today = f"Under the new demand, the {terms.name} is {terms.cost(cost)} with today's {groups}."
            plan = f"The best plan found has {terms.cost(self.best.cost)}, and would {move}."
            floor = f"No plan can do better than {terms.floor(self.lower_bound)}." if has_bound else bound
            return f"{today} {plan if self.can_improve else 'No better plan was found.'}", floor
        if self.is_worth_redoing(wording):
            return better, bound
        found = better if self.can_improve else "The search found none that fit better."
        if has_bound and relative_gap(cost, self.lower_bound) < 2 * _WORTH_REDOING:
            return f"The earlier {groups} fit the new data within {gap} of the best possible.", found
        return f"The earlier {groups} still hold, as far as the search could tell.", f"{found} {bound}"


def refitting(problem: Problem, sites: Array, seed: int, seconds: float) -> Generator[Refit | None, None, None]:
    """Yield None until new sites are found for the problem, and then ever tighter comparisons with these earlier ones.

    The proof has `seconds`. The earlier sites keep the problem's limits, but need not stand on one of its rows.
    """
    from explorer_core.proofs.prover import proving  # slow to import

    kept = yield from run_yielding(None, (problem.with_free_sites() if problem.on_rows else problem).assigning(sites))
    best = yield from run_yielding(None, fitting(problem, seed))
    # Where the search has several answers as good, the one next to the earlier sites moves the fewest rows.
    with suppress(InputError):  # those sites may be no start for this problem
        near = yield from run_yielding(None, fitting(problem, seed, problem.nearest_allowed(sites)))
        best = best if cheaper(best.cost, near.cost) else near
    refit = Refit(kept, best)
    yield refit
    with closing(proving(best, seconds=seconds)) as proofs:
        for proof in TimeBudget(seconds).run(proofs):
            refit = replace(refit, best=proof.best, proof=proof)
            yield refit
