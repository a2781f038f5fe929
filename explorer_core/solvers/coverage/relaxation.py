"""The linear relaxation of coverage: roughly by the volume algorithm, and exactly by column generation."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from explorer_core.arrays import Array, Ints
from explorer_core.checker.coverage_bound import Mask
from explorer_core.runtime.resumable import Meter
from explorer_core.solvers.coverage.cover_table import CoverTable

_MOST_GROUPS = 6_000  # of rows in one linear programme: HiGHS takes seconds for more, and cannot be paused
_MOST_ROUNDS = 200  # of column generation, which usually needs under 20
_SOLVED = 1e-9  # of the whole weight: HiGHS is no more exact


@dataclass(frozen=True, eq=False)
class Relaxed:
    """The rows' `multipliers` (n,), each place's `worth` (m,) by them, and how far each place is open (m,).

    `bound` is what the multipliers give, before any margin for rounding. `is_exact` says that no others give more.
    """

    multipliers: Array
    worth: Array
    openings: Array
    bound: float
    is_exact: bool = False

    def promising(self, count: int) -> Ints:
        """Return so many places: the most open, and then the worthiest."""
        return np.lexsort((-self.worth, -self.openings))[:count]


def ascending(table: CoverTable, cost: float, meter: Meter) -> Iterator[Relaxed]:
    """Yield the best multipliers after each step of the volume algorithm (Barahona and Anbil 2000), until it stalls.

    It steps along a running mean of the subgradients, by Polyak's rule for the `cost` of a known plan.
    """
    weights = table.weights
    shares = np.full(len(weights), 0.5)  # of each row's weight: its multiplier
    openings = np.zeros(len(table.places))
    best_shares, direction, best = shares, None, None
    step, failures = 0.5, 0
    while step > 2e-3:
        multipliers = weights * shares
        worth = table.by_place @ multipliers
        chosen = np.argpartition(-worth, table.k - 1)[: table.k]
        bound = float(multipliers.sum() - worth[chosen].sum())
        slack = 1.0 - table.counts(chosen)
        mixing = 1.0 if direction is None else min(0.1, max(0.02, step / 2))
        direction = slack if direction is None else direction + mixing * (slack - direction)
        openings = (1 - mixing) * openings
        openings[chosen] += mixing
        if best is None or bound > best.bound:
            best, best_shares = Relaxed(multipliers, worth, openings, bound), shares
            step, failures = min(2.0, 1.1 * step), 0
        elif (failures := failures + 1) % 10 == 0:
            step *= 0.6
        meter.spent += 1e5 + table.by_place.nnz + 30 * len(weights)
        yield Relaxed(best.multipliers, best.worth, openings, best.bound)
        free = np.where(np.where(direction > 0, best_shares < 1, best_shares > 0), direction, 0)
        length = weights @ free**2
        if length <= 0 or best.bound >= cost:
            return
        shares = np.clip(best_shares + step * (cost - best.bound) / length * free, 0, 1)


def generating(
    table: CoverTable, weights: Array, columns: Ints, opened: Mask, closed: Mask, meter: Meter
) -> Iterator[Relaxed]:
    """Yield the duals of linear programmes over ever more places, starting from `columns`, until the last is exact.

    The `opened` places (m,) hold a site and the `closed` ones none. It ends early if a programme grows too large.
    """
    spare = table.k - int(opened.sum())
    weights = np.where(table.counts(np.flatnonzero(opened)) > 0, 0, weights)
    is_free = ~opened & ~closed
    columns = columns[is_free[columns]]
    for _ in range(_MOST_ROUNDS):
        solved = _restricted(table, weights, columns, spare, meter)
        if solved is None:
            return
        multipliers, fractions, cost = solved
        worth = table.by_place @ multipliers
        meter.spent += table.by_place.nnz
        ranked = np.flatnonzero(is_free)[np.argsort(-worth[is_free], kind="stable")]
        bound = float(multipliers.sum() - worth[ranked[:spare]].sum())
        openings = opened.astype(float)
        openings[columns] = fractions
        least_open = worth[columns][fractions > 0].min(initial=np.inf) if fractions.sum() > spare - 1e-6 else 0.0
        entering = ranked[(worth[ranked] > least_open) & ~np.isin(ranked, columns)]
        is_exact = cost - bound <= _SOLVED * table.weights.sum() or not len(entering)
        yield Relaxed(multipliers, worth, openings, bound, is_exact)
        if is_exact:
            return
        columns = np.concatenate([columns, entering[: 20 + 2 * table.k]])


def _restricted(
    table: CoverTable, weights: Array, columns: Ints, k: int, meter: Meter
) -> tuple[Array, Array, float] | None:
    """Solve the relaxation over these places. Return its multipliers (n,), their openings and its cost, or None.

    Rows that the same places cover are one row of the programme, and share its dual by weight.
    """
    from scipy.optimize import linprog

    if not len(columns) or k <= 0:
        return weights, np.zeros(len(columns)), float(weights.sum())
    covering = table.by_place[columns].T.tocsr()
    # Two sets of places hardly ever have the same sum of random numbers, and if so the bound is only weaker.
    keys = covering @ np.random.default_rng(0).random(len(columns))
    _, firsts, group = np.unique(np.where(weights > 0, keys, -1), return_index=True, return_inverse=True)
    if len(firsts) > _MOST_GROUPS:
        return None
    totals = np.bincount(group, weights)
    unit = totals.mean() or 1.0
    groups = len(firsts)
    # The variables are each place's opening, and then the share of each group that is left uncovered.
    matrix = sparse.block_array([[-covering[firsts], -sparse.eye_array(groups)], [np.ones((1, len(columns))), None]])
    costs = np.concatenate([np.zeros(len(columns)), totals / unit])
    solved = linprog(costs, matrix, np.append(-np.ones(groups), k), options={"presolve": False})
    meter.spent += 3e6 + 20 * covering.nnz + 100 * len(weights) + 3 * solved.nit * (matrix.nnz + 20 * groups)
    if not solved.success:
        return None
    shares = np.clip(-solved.ineqlin.marginals[:-1] * unit / np.where(totals > 0, totals, 1), 0, 1)
    return weights * shares[group], solved.x[: len(columns)].clip(0), float(solved.fun * unit)
