"""A quick, inexact Lloyd for costs that are sums, for the search to try its moves with.

All sites move at once to a weighted mean of their points (the mean for Σ r², Weiszfeld's step for Σ r), with Nesterov's
momentum. `settle` adds Hartigan's rule.
"""

from typing import NamedTuple

import numpy as np

from explorer_core.arrays import Array
from explorer_core.runtime.resumable import Work
from explorer_core.solvers.search.point_set import PointSet, least_of_each_column

MOST_PASSES = 300
_HORIZON = 12  # a descent seldom gains more than this many times its latest pass
_DROP_SHARE = 4  # with momentum, a pass gains about this many times what a plain step would
_DROP_TRUST = 1e3  # a drop over this many times the predicted gain is rounding
_FLOOR_EXPONENT = 0.75  # Weiszfeld's floor on distances shrinks a little more slowly than the tolerance
_HARTIGAN_SIZE = 500  # points a site, beyond which one point moves its site too little to matter
_HARTIGAN_POINTS = 20_000  # up to so many in all, it is cheap enough to try anyway
_HARTIGAN_DISTANCES = 2**21  # it holds all of them at once
# `settle`'s tolerance grows with n between two limits: few points come to a true rest soon, and many never quite do.
_TOLERANCE_PER_POINT = 1e-9
_FINEST_TOLERANCE = 1e-8
_ROUGHEST_TOLERANCE = 3e-6
_NO_MASS = 1e-300  # of a cluster with only outliers, to avoid 0 / 0
_IMMOVABLE = 1e30  # the weight of a cluster whose site no point can shift
_STALE_PRICE = 0.03  # a pass is made again if the outliers' price has moved by this share
_BATCH = 60  # rows a site in the first batch
_SMALLEST_BATCH = 2_000  # under this, the calls cost more than the arithmetic
_BATCH_GROWTH = 10  # how many times larger the last batch is
_STRIDE = 1.5  # longer steps than Lloyd's cross flat ground sooner
_FEW = 3  # a site with about this many rows in a batch moves only half as far
_BATCH_TOLERANCE = 1e-5  # a batch's own noise is greater


class Placement(NamedTuple):
    """Sites (k, d) in a point set, and their cost there."""

    sites: Array
    cost: float


class Evaluation(NamedTuple):
    """The cost at some sites, the `shift` (k, d) that their points ask for, and the `mass` (k,) that pulls each."""

    cost: float
    shift: Array
    mass: Array


def descend(
    point_set: PointSet, sites: Array, tolerance: float, bar: float = np.inf, passes: int = MOST_PASSES
) -> Work[Placement]:
    """Move the sites until a pass gains less than `tolerance` of the cost.

    Gives up early when the gains are too slow to bring the cost under `bar`.
    """
    best = Placement(sites, np.inf)
    plain = sites  # where the last step led without momentum
    streak = 0  # gaining passes since momentum was last reset
    for _ in range(passes):
        sites = point_set.allowed(sites)
        cost, shift, mass = yield from evaluate_sites(point_set, sites, tolerance)
        if cost >= best.cost:
            if streak <= 1:
                break
            sites = plain  # momentum overshot
            streak = 1
            continue
        drop = best.cost - cost
        best = Placement(sites, cost)
        predicted_gain = mass @ (shift * shift).sum(axis=1)
        likely_gain = max(predicted_gain, min(drop / _DROP_SHARE, _DROP_TRUST * predicted_gain))
        hopeless = cost - bar > _HORIZON * max(drop, predicted_gain)
        if likely_gain <= tolerance * cost or hopeless:
            break
        target = sites + shift
        sites = target + streak / (streak + 2) * (target - plain)
        plain = target
        streak += 1
    return best


def evaluate_sites(point_set: PointSet, sites: Array, tolerance: float, rows: range | None = None) -> Work[Evaluation]:
    """Measure the sites' cost and next step, in one pass over all the points or over these `rows`."""
    k, d = sites.shape
    cost = 0.0
    sums = np.zeros((d + 1, k))  # of each cluster's weighted points, and of their weights
    outliers = point_set.outliers
    chunks = point_set.chunks(k, rows)
    all_terms = []
    for chunk in chunks:
        squared = point_set.squared(sites, chunk)
        least = point_set.capped(squared.min(axis=0), chunk)  # a point at its cap belongs to none of these sites
        terms = point_set.terms(least, chunk)
        own = least
        if outliers is not None:
            if len(terms) == len(point_set.Y):
                point_set.price_outliers(terms)
            all_terms.append(terms)
            terms = point_set.capped_terms(terms, chunk)
            own = np.where(terms < all_terms[-1], np.nan, least)  # nor does an outlier
        membership = np.equal(squared, own, out=squared, casting="unsafe")
        chunk_cost = float(terms.sum(dtype=np.float64))
        columns = point_set.columns[:-1, chunk]
        if point_set.power != 2 or not point_set.is_flat:
            typical_term = chunk_cost * len(point_set.Y) / (len(least) * point_set.total_weight)
            least = np.maximum(least, _distance_floor(point_set, typical_term, tolerance))
            columns = columns * point_set.step_weights(least, chunk)
        elif point_set.weights is not None:
            columns = columns * point_set.weights[chunk].astype(columns.dtype)
        cost += chunk_cost
        sums += columns @ membership.T
        if point_set.spend(0):
            yield
    if outliers is not None and rows is None:
        if len(chunks) == 1:
            cost -= point_set.outlier_price * outliers.total
        else:  # the outliers were picked at the price of the pass before
            used = point_set.outlier_price
            point_set.price_outliers(terms := np.concatenate(all_terms))
            if abs(used - point_set.outlier_price) > _STALE_PRICE * point_set.outlier_price:
                return (yield from evaluate_sites(point_set, sites, tolerance))
            cost = outliers.relaxed_total(terms, point_set.outlier_price)
    mass = sums[-1]
    damping = max(1, point_set.power - 1)  # above the square, a full step to the weighted mean overshoots
    shift = (sums[:-1] - mass * sites.T) / (np.maximum(mass, _NO_MASS) * damping)
    steps = shift.T if point_set.is_flat else point_set.allowed(sites + shift.T) - sites
    return Evaluation(max(cost, 0.0), steps, mass)


def settle(point_set: PointSet, sites: Array, passes: int = MOST_PASSES) -> Work[Placement]:
    """Descend, then move single points for as long as that pays once their sites have followed (Hartigan's rule)."""
    n = len(point_set.Y)
    k = len(sites)
    tolerance = max(_FINEST_TOLERANCE, min(_ROUGHEST_TOLERANCE, _TOLERANCE_PER_POINT * n))
    best = yield from descend(point_set, sites, tolerance, passes=passes)
    few_points = n <= max(_HARTIGAN_SIZE * k, _HARTIGAN_POINTS) and n * k < _HARTIGAN_DISTANCES
    if point_set.power != 2 or point_set.is_sample or not few_points:
        return best
    for _ in range(passes):
        moved = _hartigan_step(point_set, best.sites)
        if moved is None:
            break
        tried = yield from descend(point_set, moved, tolerance)
        if tried.cost >= best.cost:
            break
        best = tried
    return best


def _distance_floor(point_set: PointSet, typical_term: float, tolerance: float) -> float:
    """The least squared distance that Weiszfeld's step sees. Without one, a site on a point would never leave it."""
    safe_divisor = 1e-30 if point_set.columns.dtype == np.float32 else 1e-280
    return max((tolerance**_FLOOR_EXPONENT * typical_term) ** (2 / point_set.power), safe_divisor)


def _hartigan_step(point_set: PointSet, sites: Array) -> Array | None:
    """The means after points have changed cluster where that lowers Σ r², or None if no point would.

    The fixed sites count as one more cluster, too heavy to move. On a sphere the sums are close, not exact.
    """
    k = len(sites)
    points = np.arange(len(point_set.Y))
    weights = 1 if point_set.weights is None else point_set.weights
    squared = point_set.squared(sites)
    if point_set.caps is not None:
        squared = np.vstack([squared, point_set.caps.astype(squared.dtype)])
    labels, least = least_of_each_column(squared)
    if point_set.outliers is not None:
        point_set.price_outliers(terms := point_set.terms(least))
        weights = weights * (point_set.capped_terms(terms) == terms)
    masses = np.bincount(labels, np.broadcast_to(weights, labels.shape), len(squared)).astype(float)
    masses[k:] = _IMMOVABLE
    own = np.maximum(masses[labels], _NO_MASS)
    leaving_saves = least * (own / np.where(own > weights, own - weights, own))
    joining_costs = squared
    joining_costs *= masses[:, None] / np.maximum(masses[:, None] + weights, _NO_MASS)
    joining_costs[labels, points] = np.inf
    change = joining_costs.min(axis=0) - leaving_saves
    movers = np.flatnonzero((change < 0) & (weights > 0))
    if not len(movers):
        return None
    goals = joining_costs[:, movers].argmin(axis=0)
    # Two points that change places may undo each other's gain, so all go the way of the one that gains most.
    upward = goals > labels[movers]
    along = upward == upward[change[movers].argmin()]
    labels[movers[along]] = goals[along]
    membership = np.zeros_like(squared)
    membership[labels, points] = weights
    sums = (point_set.columns[:-1] @ membership[:k].T).astype(np.float64)
    point_set.spend(2 * point_set.pass_work(k))
    return (sums[:-1] / np.where(sums[-1] > 0, sums[-1], 1)).T


def minibatch_descent(point_set: PointSet, sites: Array, budget: float, rng: np.random.Generator) -> Work[Array]:
    """Return the sites after `budget` work on random batches of growing size. Shuffles the point set.

    Many rows with no clear groups have countless local optima that differ by less than a sample's noise, so a sample
    cannot rank them. Small batches shake the sites out of the poorer ones.
    """
    yield from point_set.shuffle(rng)
    n = len(point_set.Y)
    first_size = max(_SMALLEST_BATCH, _BATCH * len(sites))
    spent_before = point_set.spent
    while (progress := (point_set.spent - spent_before) / budget) < 1:
        size = min(int(first_size * _BATCH_GROWTH**progress), n // 2)
        first = int(rng.integers(n - size))
        _, shift, mass = yield from evaluate_sites(point_set, sites, _BATCH_TOLERANCE, range(first, first + size))
        strides = _STRIDE * mass / (mass + _FEW * mass.sum() / size)
        sites = point_set.allowed(sites + strides[:, None] * shift)
    return sites
