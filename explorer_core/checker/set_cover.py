"""Exact set cover by branch and bound. A branch is dropped only on a bound that is worked out again here."""

import numpy as np
from numpy.typing import NDArray

from explorer_core.arrays import Array, Ints
from explorer_core.runtime.resumable import Work

Sets = NDArray[np.bool_]  # (sets, items)

_BATCH = 256  # sets compared, or added to a linear programme, at once
# A sum of up to 2,000 multipliers, none above 1, errs by 2,000² EPS / 2, and the worth of 1,000 sets by half of that.
_MARGIN = 1e-9
_VIOLATED = 1e-6  # a set worth this much over 1 joins the linear programme: above HiGHS's own tolerance


def set_cover(sets: Sets, k: int) -> Work[Ints | None]:
    """The positions of at most k sets that hold every item between them, or None if there are none."""
    nothing = np.empty(0, dtype=np.intp)
    branches: list[tuple[Ints, Ints]] = [(nothing, np.arange(len(sets)))]
    while branches:
        chosen, allowed = branches.pop()
        items = ~sets[chosen].any(axis=0)
        if not items.any():
            return chosen
        rest = sets[allowed][:, items]
        spare = k - len(chosen)
        if spare == 0 or not rest.any(axis=0).all():
            continue
        kept = yield from _maximal(rest)
        rest = rest[kept]
        allowed = allowed[kept]
        forced = rest[:, rest.sum(axis=0) == 1].any(axis=1)  # each is the only holder of some item
        if forced.any():
            if forced.sum() <= spare:
                branches.append((np.append(chosen, allowed[forced]), allowed[~forced]))
            continue
        multipliers, fractions = yield from _relax(rest, spare)
        if (rounded := _rounded(rest, fractions, spare)) is not None:
            return np.append(chosen, allowed[rounded])
        # The sets of a cover are worth at least all the items, and none is worth more than 1.
        useful = rest @ multipliers + (spare - 1) >= multipliers.sum() - _MARGIN
        if rest[useful].any(axis=0).all():
            branches += _split(rest[useful], fractions[useful], chosen, allowed[useful])
    return None


def _split(sets: Sets, fractions: Array, chosen: Ints, allowed: Ints) -> list[tuple[Ints, Ints]]:
    """One branch for each set that holds the rarest item; the most promising is last, and the others do without it."""
    options = np.flatnonzero(sets[:, sets.sum(axis=0).argmin()])
    options = options[np.argsort(-fractions[options], kind="stable")]
    branches = [(np.append(chosen, allowed[s]), np.delete(allowed, options[: i + 1])) for i, s in enumerate(options)]
    return branches[::-1]


def _rounded(sets: Sets, fractions: Array, k: int) -> Ints | None:
    """The sets of a fractional cover, less those that the others make needless, if at most k are left."""
    used = np.flatnonzero(fractions > 0)
    holders = sets[used].sum(axis=0)
    if not holders.all():
        return None
    kept = []
    for position in used[fractions[used].argsort(kind="stable")]:
        if (holders[sets[position]] > 1).all():
            holders -= sets[position]
        else:
            kept.append(position)
    return np.array(kept) if len(kept) <= k else None


def _maximal(sets: Sets) -> Work[Ints]:
    """The positions of the sets that no other contains, and of the first among equals."""
    order = np.argsort(-sets.sum(axis=1), kind="stable")
    kept = order[:0]
    lacking = np.empty((0, sets.shape[1]), dtype=np.float32)
    for start in range(0, len(order), _BATCH):
        batch = order[start : start + _BATCH]
        # Products count the items that one set has and another lacks. float32 holds such counts exactly.
        batch = batch[(sets[batch].astype(np.float32) @ lacking.T).all(axis=1)]
        members = sets[batch].astype(np.float32)
        batch = batch[~np.tril(members @ (1 - members).T == 0, -1).any(axis=1)]
        kept = np.concatenate([kept, batch])
        lacking = np.concatenate([lacking, ~sets[batch]])
        yield
    return kept


def _relax(sets: Sets, enough: int) -> Work[tuple[Array, Array]]:
    """Multipliers ≥ 0 of the items under which no set is worth over 1, and each set's part in a fractional cover.

    The linear programme starts from a few sets and gains those worth too much, until Σλ exceeds `enough`.
    """
    from scipy.optimize import linprog

    used = np.union1d(sets.argmax(axis=0), np.arange(min(len(sets), _BATCH)))
    fractions = np.zeros(len(sets))
    while True:
        solved = linprog(np.ones(len(used)), -1.0 * sets[used].T, -np.ones(sets.shape[1]), options={"presolve": False})
        yield
        if not solved.success or not np.isfinite(solved.ineqlin.marginals).all():
            return np.zeros(sets.shape[1]), fractions  # no bound, so branching decides
        fractions[used] = solved.x
        multipliers = np.maximum(-solved.ineqlin.marginals, 0)
        worth = sets @ multipliers
        multipliers /= max(worth.max(), 1)
        worth[used] = 0
        if multipliers.sum() > enough + _MARGIN or worth.max() < 1 + _VIOLATED:
            return multipliers, fractions
        used = np.union1d(used, np.argsort(-worth)[:_BATCH])
