"""The linear relaxation of coverage: roughly by a primal-dual ascent, and exactly by column generation."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from explorer_core.arrays import Array, Ints
from explorer_core.checker.coverage_bound import Mask
from explorer_core.runtime.resumable import Meter
from explorer_core.solvers.coverage.cover_table import CoverTable

MOST_GROUPS = 6_000  # of rows in one linear programme: HiGHS takes seconds for more, and cannot be paused
_MOST_ROUNDS = 200  # of column generation, which usually needs under 20
_STEP_RATIO = 2.5  # of the multipliers' steps to the openings': from 1 to 4 did alike on 1,000 and on 50,000 places
_PATIENCE = 200  # steps, within which the ascent must gain…
_STALLED = 1e-4  # …this share of its bound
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


def ascending(table: CoverTable, meter: Meter) -> Iterator[Relaxed]:
    """Yield the best multipliers and the latest openings after each step, until the bound stalls.

    This is the primal-dual hybrid gradient method with diagonal steps (Pock and Chambolle 2011).
    """
    weights, k = table.weights, table.k
    row_steps = _STEP_RATIO / np.maximum(1, np.diff(table.by_row.indptr))
    alone = table.by_place @ weights
    place_steps = 1 / (_STEP_RATIO * np.where(alone > 0, alone, alone.max() or 1))
    shares = np.where(np.diff(table.by_row.indptr), 0.5, 1.0)  # of each row's weight: its multiplier
    openings = np.full(len(alone), k / len(alone))
    best = None
    bounds: list[float] = []
    while len(bounds) <= _PATIENCE or bounds[-1] - bounds[-_PATIENCE] > _STALLED * abs(bounds[-1]) + table.tolerance:
        multipliers = weights * shares
        worth = table.by_place @ multipliers
        bound = float(multipliers.sum() - np.partition(worth, -k)[-k:].sum())
        if best is None or bound > best.bound:
            best = Relaxed(multipliers, worth, openings, bound)
        bounds.append(best.bound)
        before, openings = openings, _with_sum(openings + place_steps * worth, place_steps, k)
        ahead = 2 * openings - before
        used = np.flatnonzero(ahead)
        shares = np.clip(shares + row_steps * (1 - ahead[used] @ table.by_place[used]), 0, 1)
        meter.spent += 6e5 + 3 * table.by_place.nnz + 20 * len(weights) + 200 * len(alone)
        yield replace(best, openings=openings)


def _with_sum(openings: Array, steps: Array, k: int) -> Array:
    """Lower the openings in proportion to their steps, by bisection, until those from 0 to 1 add up to k at most."""
    low, high = 0.0, float((openings / steps).max())
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if (openings - middle * steps).clip(0, 1).sum() > k else (low, middle)
    return (openings - high * steps).clip(0, 1)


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
    if len(firsts) > MOST_GROUPS:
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
