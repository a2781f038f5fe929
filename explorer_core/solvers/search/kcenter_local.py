"""Local search for k-center: move sites until a few witness rows are covered more tightly than before.

A witness that stays uncovered gains weight, until covering it is worth uncovering others. Whenever all the witnesses
are covered, each cluster's farthest row joins them.
"""

from collections.abc import Generator

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array, Ints
from explorer_core.problem.distances import nearest
from explorer_core.runtime.pausing import Meter, Work
from explorer_core.solvers.lloyd import assignment_work

_OPTIONS = 128  # rows compared in one swap
_BOLD = 0.02  # the first aims on rows are this share under the best squared radius
_WIDEST, _FINEST = 0.08, 0.004  # the margins under the best radius at which free sites aim


def worst_served(labels: Ints, squared: Array, beyond: float) -> Ints:
    """Each cluster's farthest row, if its squared distance is at least `beyond`."""
    rows = np.flatnonzero(squared >= beyond)
    worst = np.zeros(labels.max() + 1)
    np.maximum.at(worst, labels[rows], squared[rows])
    rows = rows[squared[rows] == worst[labels[rows]]]
    rows = rows[np.unique(labels[rows], return_index=True)[1]]
    return rows[np.argsort(-squared[rows], kind="stable")]


def tighten_rows(
    Y: Array, pool: Array, k: int, budget: float, rng: np.random.Generator
) -> Generator[Ints | None, None, Ints]:
    """Better and better rows (k,) of `pool` (m, d) to cover Y (n, d) with, starting from its first k."""
    meter, chosen = Meter(), np.arange(k)
    labels, squared = nearest(Y, pool[chosen])
    best, least, gained = chosen.copy(), squared.max(), 0.0
    D, weights, aim = np.empty((len(pool), 0)), np.empty(0, dtype=np.float32), np.inf
    witnesses = labels[:0]
    while least > 0 and meter.spent < min(budget, budget / 2 + 2 * gained):
        if aim >= least or not len(new := np.setdiff1d(worst_served(labels, squared, aim), witnesses)):
            # Bold aims save many small steps, and the last ones must not skip the optimum.
            aim = least * (1 - max(1e-9, _BOLD * (1 - 3 * meter.spent / budget)))
            new = np.setdiff1d(worst_served(labels, squared, aim), witnesses)
            misses = D[:, : len(witnesses)] >= aim
            meter.spend(misses.size / 2)
        old, witnesses = len(witnesses), np.append(witnesses, new)
        if len(witnesses) > D.shape[1]:
            D = np.hstack([D, np.empty((len(pool), len(witnesses)))])
        D[:, old : len(witnesses)] = cdist(pool, Y[new], "sqeuclidean")
        misses = np.hstack([misses, D[:, old : len(witnesses)] >= aim])
        weights = np.append(weights, np.ones(len(new), dtype=np.float32))
        meter.spend(assignment_work(Y, k) + assignment_work(pool, len(new)) + misses.size / 8)
        covered = yield from _swap(misses, weights, chosen, meter, meter.spent + budget / 20, rng)
        labels, squared = nearest(Y, pool[chosen])
        if squared.max() < least:
            best, least, gained = chosen.copy(), squared.max(), meter.spent
            yield best
        if not covered:
            aim = np.inf
    return best


def _swap(
    misses: np.ndarray, weights: Array, chosen: Ints, meter: Meter, limit: float, rng: np.random.Generator
) -> Work[bool]:
    """Whether swaps come to cover the witnesses. Changes `chosen` (k,) and `weights` (w,).

    `misses` (m, w) says which rows are too far from which witnesses.
    """
    moved = left = -1
    while meter.spent < limit:
        held = ~misses[chosen]
        counts = held.sum(axis=0, dtype=np.int16)
        uncovered = (counts == 0).nonzero()[0]
        if not len(uncovered):
            return True
        weights[uncovered] += 1
        options = (~misses[:, uncovered[int(rng.random() * len(uncovered))]]).nonzero()[0]
        if not len(options):
            break
        rng.shuffle(options)  # ties are common
        options = options[:_OPTIONS]
        at_stake = (held == counts) * weights
        missed = misses[options].astype(np.float32) @ at_stake.T
        if moved >= 0:  # never undo the last swap at once
            missed[:, moved] += 1e9
            missed[options == left] += 1e9
        row, moved = divmod(int(missed.argmin()), len(chosen))
        left, chosen[moved] = chosen[moved], options[row]
        if meter.spend(3e4 + 2 * held.size + len(options) * len(weights) * (0.3 + 0.02 * len(chosen))):
            yield
    return False


def tighten_free(
    Y: Array, sites: Array, budget: float, rng: np.random.Generator
) -> Generator[Array | None, None, Array]:
    """Better and better free sites (k, d) to cover Y (n, d) with. Each aim is a margin under the best radius so far."""
    meter, k, margin = Meter(), len(sites), _WIDEST
    labels, squared = nearest(Y, sites)
    best, least = sites, np.sqrt(squared.max())
    sites, witnesses, weights = sites.copy(), labels[:0], np.empty(0)
    while least > 0 and meter.spent < budget and margin > _FINEST:
        radius = least * (1 - margin)
        new = np.setdiff1d(worst_served(labels, squared, radius**2), witnesses)
        witnesses, weights = np.append(witnesses, new), np.append(weights, np.ones(len(new)))
        limit = min(budget, meter.spent + budget / 8)
        if not (yield from _pull(Y[witnesses], weights, sites, radius, margin, meter, limit, rng)):
            # A bold aim that fails has still spread the sites evenly, so the next one goes on from there.
            sites, margin = (sites if margin > _WIDEST / 3 else best.copy()), margin / 2
            weights[:] = 1
        labels, squared = nearest(Y, sites)
        meter.spend(assignment_work(Y, k) + 1e5)
        if np.sqrt(squared.max()) < least:
            best, least = sites.copy(), np.sqrt(squared.max())
            yield best
    return best


def _pull(
    points: Array,
    weights: Array,
    sites: Array,
    radius: float,
    margin: float,
    meter: Meter,
    limit: float,
    rng: np.random.Generator,
) -> Work[bool]:
    """Whether k balls of `radius` come to cover the points (w, d). Changes `sites` (k, d) and `weights` (w,).

    A site is pulled just far enough to cover one point, or is sent to such a place beside another site.
    """
    k = len(sites)
    excess = np.maximum(cdist(sites, points) - radius, 0)
    while meter.spent < limit:
        first = excess.min(axis=0)
        uncovered = first.nonzero()[0]
        if not len(uncovered):
            return True
        weights[uncovered] += 1
        point = uncovered[int(rng.random() * len(uncovered))]
        near = excess[:, point].argsort()[:4]
        shares = radius * (1 - margin * rng.random()) / (excess[near, point] + radius)
        options = points[point] + np.append(shares, 0)[:, None] * (sites[np.append(near, 0)] - points[point])
        offered = np.maximum(cdist(options, points) - radius, 0)
        second = np.partition(excess, 1, axis=0)[1]
        kept = np.minimum(offered, first)
        # The weighted excess over the radius, for each option in place of each site.
        totals = ((np.minimum(offered, second) - kept) * weights) @ (excess == first).T + (kept @ weights)[:, None]
        option, site = divmod(int(totals.argmin()), k)
        sites[site], excess[site] = options[option], offered[option]
        if meter.spend(5e4 + 8 * excess.size + 2 * points.size):
            yield
    return False
