"""Raise the Lagrangian bound over a few candidate sites, by the method of multipliers.

The bound Σλ + k · (least reduced cost) is the dual of a linear programme that opens a fraction of each site, k in all.
Subgradient steps stall on it. Here the minimum over sites and the kink in each reduced cost are both smoothed, L-BFGS
climbs the smooth function, and the openings move to where it ended. The smoothing shrinks with the gap.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from explorer_core.arrays import Array, Ints
from explorer_core.problem.cost_table import Pairs
from explorer_core.problem.euclidean import nearest
from explorer_core.problem.opening_costs import SiteChoice
from explorer_core.problem.trimming import OutlierBudget
from explorer_core.runtime.resumable import Work
from explorer_core.solvers.fractional_sites import project_on_counts

# Tuned on benchmarks/other_proofs.py. The public ones serve capacitated/master_problem.py too.
_EVALUATIONS = 30  # in a round: after that, new columns gain more than further steps
_PATIENCE = 10  # rounds, which must leave no more than...
_STALLED = 0.9  # ...this share of the gap
_TABLE_SIZE = 4_000_000  # sites × points: one evaluation takes about 10 ms
_WIDEST_GAP = 0.1  # a wider one is smoothed no more than this
_FLOAT32_GAP = 2e-5  # below this the steps need float64
KINK_WIDTH = 0.7  # times √gap, in mean costs of a point: what this smoothing loses is then a part of the gap
SOFTNESS = 3  # times the gap in a cluster's cost: the reduced cost that moves a site from closed to open
TRUST = 0.3  # a multiplier may rise freely by this share of itself and of a point's mean cost
_DISPLACED_TRUST = 4  # times as far, for a point that a split has deprived of sites
PENALTY = 5  # on the square of any further rise
_MOST_UNEVEN = 1e3  # times the median weight, either way: one smoothing suits all the points up to here
_LIGHTEST = 1e-50  # times a typical weight: a lighter point counts as this, so that it can be divided by
_HIGHEST_START = 1e6  # times the whole cost: far above any multiplier that helps, and finite in float32
HIGHEST_COST = 1e30  # in widths of the kink: it stands for no route, and is finite in float32
_SHORTLIST = 30  # times the number of columns wanted: the sites among which they are spread


@dataclass(frozen=True, eq=False)
class Outliers:
    """The `budget` for setting aside some of a master problem's points, which stand for `counts` (n,) rows each."""

    budget: OutlierBudget
    counts: Array

    def caps(self, costs: Array) -> Array:
        """Return what it costs to set one row of each point aside, at the price for these `costs` (n,) of a row."""
        return self.budget.caps(self.budget.price(costs * self.counts)) / self.counts

    def total(self, costs: Array) -> float:
        """Return what the points cost, at these `costs` (n,) of a row, if parts of them may be set aside."""
        return self.budget.relaxed_total(costs * self.counts)


@dataclass(frozen=True, eq=False)
class Master:
    """The restricted master problem: p candidate sites, as places or row numbers, and the points' costs there (p, n).

    `openings` (p,) are fractional and sum to k. `multipliers` (n,) are the Lagrange multipliers of the points. With
    fixed sites, `caps` (n,) is each point's cost at the nearest, which no multiplier exceeds. k then counts
    the new sites only.
    """

    sites: NDArray[Any]
    costs: Array
    openings: Array
    multipliers: Array
    caps: Array | None = None
    outliers: Outliers | None = None
    served: Sequence[int] = ()  # the points that a split has put within reach of a site, which are no outliers

    def highest_costs(self) -> Array | None:
        """Return the most that each point pays (n,): at a fixed site or, at the multipliers' price, to be set aside."""
        if self.outliers is None:
            return self.caps
        caps = self.outliers.caps(self.multipliers)
        caps[list(self.served)] = np.inf
        return caps if self.caps is None else np.minimum(caps, self.caps)

    def reduced_costs(self, counts: Array) -> Array:
        """Return Σ min(0, cost − λ) for each site, (p,), where each point stands for `counts` (n,) rows."""
        return np.minimum(self.costs - self.multipliers, 0) @ counts

    def keeping(self, which: Ints) -> "Master":
        return replace(self, sites=self.sites[which], costs=self.costs[which], openings=self.openings[which])

    def without_costs(self) -> "Master":
        return replace(self, costs=np.empty((len(self.sites), 0)))

    def adding(self, sites: NDArray[Any], costs: Array) -> "Master":
        openings = np.concatenate([self.openings, np.zeros(len(sites))])
        sites = np.concatenate([self.sites, sites])
        return replace(self, sites=sites, costs=np.vstack([self.costs, costs]), openings=openings)

    def pruned(self, counts: Array, size: int) -> "Master":
        """Keep `size` sites: those that are partly open, and then those of least reduced cost."""
        order = np.lexsort((self.reduced_costs(counts), -self.openings))
        return self.keeping(order[:size])

    def most_open(self, k: int) -> Ints:
        return np.argsort(-self.openings)[:k]

    def service(self) -> tuple[Array, Array]:
        """Return each point's costs at the partly open sites in rising order, and the openings' running sum to 1."""
        used = np.flatnonzero(self.openings)
        costs, openings = self.costs[used], self.openings[used]
        if (caps := self.highest_costs()) is not None:  # whatever is left goes to a fixed site, or aside
            costs, openings = np.vstack([np.minimum(costs, caps), caps]), np.append(openings, 1)
        order = costs.argsort(axis=0)
        filled = np.minimum(openings[order].cumsum(axis=0), 1)
        return np.take_along_axis(costs, order, axis=0), filled

    def relaxed_cost(self, counts: Array, opening_costs: Array | float = 0.0) -> float:
        """Return the cost when points may use fractions of sites. No multipliers give a bound above it."""
        costs, filled = self.service()
        taken = np.diff(filled, axis=0, prepend=0)
        served = float((np.where(taken > 1e-9, costs, 0) * taken).sum(axis=0) @ counts)
        if self.outliers is not None:  # an estimate, as the price is that of the multipliers
            budget = self.outliers.budget
            served -= budget.price(self.multipliers * counts) * budget.total
        return served + float((self.openings * opening_costs).sum()) if len(costs) else np.inf


def master_size(n: int, k: int) -> int:
    """Return how many sites a master problem keeps between rounds. A round may add as many again."""
    return sites_kept(k, affordable=_TABLE_SIZE // (2 * n))


def sites_kept(k: int, affordable: int) -> int:
    """Return a master problem's size: about 12 k if that is `affordable`, and always enough to leave a choice."""
    return max(2 * k + 20, min(100 + 12 * k, affordable))


def most_points(k: int) -> int:
    """Return the most points for which a master problem's costs stay under about 150 MB."""
    return 5 * _TABLE_SIZE // (4 * k + 40)


def first_master(
    sites: NDArray[Any],
    costs: Array,
    counts: Array,
    caps: Array | None = None,
    gains: Array | None = None,
    outliers: Outliers | None = None,
) -> Master:
    """Start a master problem from a clustering's k sites, with multipliers that give them equal reduced costs.

    Multipliers that prove a clustering optimal lie between each point's cost at its own site and at the next nearest.
    With opening costs, each site is to gain its own, and these are the `gains` (k,).
    """
    table = costs if caps is None else np.vstack([costs, caps])
    if outliers is not None:  # to be set aside is as good as a fixed site
        highest = np.minimum(outliers.caps(table.min(axis=0)), np.inf if caps is None else caps)
        return replace(first_master(sites, costs, counts, highest, gains), caps=caps, outliers=outliers)
    own = table.argmin(axis=0)
    first = table.min(axis=0)
    second = np.partition(table, 1, axis=0)[1] if len(table) > 1 else np.full_like(first, 3 * first.max())
    cost = first @ counts + (0 if gains is None else gains.sum())
    room = np.minimum(second - first, cost / np.maximum(counts, _LIGHTEST * counts.mean()))
    room[own == len(sites)] = 0  # a point that a fixed site serves is at its cap
    totals = np.bincount(own, room * counts)[own]
    least = totals[totals > 0].min(initial=first @ counts * 2)
    wanted = least / 2 if gains is None else np.minimum(np.append(gains, 0)[own], totals)
    multipliers = first + room * np.divide(wanted, totals, out=np.zeros_like(totals), where=totals > 0)
    return Master(
        sites, costs, np.ones(len(sites)), multipliers if caps is None else np.minimum(multipliers, caps), caps
    )


def ascend(
    master: Master,
    counts: Array,
    k: int,
    cost: float,
    gap: float,
    pairs: Pairs | None = None,
    displaced: Sequence[int] = (),
    choice: SiteChoice | None = None,
    most_open: float = 1,
) -> Work[Master]:
    """Improve the multipliers and openings by one round of L-BFGS on the smoothed bound.

    `cost` is about the optimum, and `gap` the share of it by which the multipliers fall short.
    `pairs` may stand in for the master problem's costs, if they hold all that are below `reach`. The `displaced` points
    have lost some of their sites to a split, and their multipliers may rise much further than the others.
    With opening costs, `choice` has those of the master problem's sites and the counts allowed, and each site may open
    up to `most_open` times. k is then only a typical count.
    """
    from scipy.optimize import Bounds, minimize  # slow to import, and most clusterings do without

    n = len(counts)
    gap = min(gap, _WIDEST_GAP)
    weights, unit = _scaled_weights(counts, cost)
    width = KINK_WIDTH * gap**0.5
    softness = SOFTNESS * gap * n / k
    precision = np.float32 if gap > _FLOAT32_GAP else np.float64
    table: _DenseCosts | _SparseCosts
    if pairs is None:
        table = _DenseCosts(master.costs / (unit * width), weights.astype(precision))
    else:
        table = _SparseCosts(pairs, unit * width, weights.astype(precision))
    # The variables are scaled to about unit curvature, which L-BFGS assumes in its first step.
    scale = np.sqrt(weights / min(width, softness * k / n))
    start = np.minimum(master.multipliers / unit, _HIGHEST_START * n)
    # The master has only a few of the sites: a multiplier that ran far ahead would be undercut by one of the others.
    trusted_up_to = (1 + TRUST) * start + TRUST
    trusted_up_to[list(displaced)] *= _DISPLACED_TRUST
    budget = None if master.outliers is None else master.outliers.budget
    if budget is not None:
        charges = budget.charges / weights
        charges[list(master.served)] = np.inf

    def smoothed(multipliers: Array) -> tuple[Array, Array, Array]:
        """Return the next openings (p,), the smoothed reduced costs (p,), and how far each site serves each point."""
        gains, served = table.gains((multipliers / width + 0.5).astype(precision))
        reduced = -gains.astype(float) * width
        if choice is None:
            return _project_on_simplex(master.openings - reduced / softness, k), reduced, served
        reduced += choice.costs * (n / cost)
        openings = project_on_counts(master.openings - reduced / softness, choice.least, choice.most, most_open)
        return openings, reduced, served

    def loss(scaled: Array) -> tuple[float, Array]:
        """Return the smoothed bound, negated, and its gradient."""
        multipliers = scaled / scale
        openings, reduced, served = smoothed(multipliers)
        over = np.maximum(multipliers - trusted_up_to, 0)
        proximal = softness / 2 * ((openings - master.openings) ** 2).sum()
        value = -(openings @ reduced) - proximal + weights @ (PENALTY * over**2 - multipliers)
        coverage = table.coverage(openings.astype(precision), served)
        if budget is not None:
            aside, _ = budget.fractions(multipliers / width + 0.5, charges)
            value += weights @ (aside * (multipliers + width / 2 * (1 - aside)))
            coverage = coverage + aside
        return value, weights / scale * (coverage - 1.0 + 2 * PENALTY * over)

    # No tolerance: near the optimum every gain is tiny, and the caller judges progress by the bound.
    options = {"maxfun": _EVALUATIONS, "ftol": 0, "gtol": 0}
    yield  # L-BFGS-B cannot pause, and in another thread its time would not be charged to a block
    bounds = None if master.caps is None else Bounds(-np.inf, master.caps / unit * scale)
    multipliers = minimize(loss, start * scale, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x / scale
    yield
    openings, _, _ = smoothed(multipliers)
    if budget is not None:  # once a point is wholly set aside, a higher multiplier only draws sites to it
        _, price = budget.fractions(multipliers / width + 0.5, charges)
        multipliers = np.minimum(multipliers, (max(price, _LIGHTEST) * charges + 0.5) * width)
    return replace(master, openings=openings, multipliers=np.maximum(multipliers, 0) * unit)


def _scaled_weights(counts: Array, cost: float) -> tuple[Array, Array]:
    """Return weights (n,) of about 1, and the unit (n,) in which each point's costs are then about 1.

    Only a weight times a cost matters. A weight far from the others is brought nearer, and its costs make up for it.
    """
    typical = np.median(counts)
    clipped = np.clip(counts, typical / _MOST_UNEVEN, typical * _MOST_UNEVEN)
    return clipped / clipped.mean(), cost / clipped.sum() / np.clip(counts / clipped, _LIGHTEST, 1 / _LIGHTEST)


def reach(multipliers: Array, counts: Array, cost: float, gap: float) -> Array:
    """Return for each point the cost (n,) above which a site has no effect on a round of `ascend`."""
    overshoot = 1 / (2 * PENALTY) + KINK_WIDTH * min(gap, _WIDEST_GAP) ** 0.5 / 2
    return (1 + TRUST) * multipliers + (TRUST + overshoot) * _scaled_weights(counts, cost)[1]


class _DenseCosts:
    """Costs (p, n) in widths of the kink, held in the precision of the points' `weights` (n,)."""

    def __init__(self, costs: Array, weights: Array) -> None:
        self.costs = np.minimum(costs, HIGHEST_COST).astype(weights.dtype)
        self.weights = weights

    def gains(self, levels: Array) -> tuple[Array, Array]:
        """Return each site's smoothed Σ w · max(0, level − cost), (p,), and how far it serves each point."""
        gains, served = smoothed_hinge(levels - self.costs)
        return gains @ self.weights, served

    def coverage(self, openings: Array, served: Array) -> Array:
        """Return how far all the sites together serve each point, (n,)."""
        used = np.flatnonzero(openings)
        return openings[used] @ served[used]


class _SparseCosts:
    """The costs of some site-point pairs, divided by the points' `widths` (n,), with the methods of `_DenseCosts`."""

    def __init__(self, pairs: Pairs, widths: Array, weights: Array) -> None:
        self.rows = pairs.rows
        self.costs = np.minimum(pairs.costs / widths[pairs.rows], HIGHEST_COST).astype(weights.dtype)
        self.weights = weights
        self.by_site = csr_array((self.costs, pairs.rows, pairs.starts), shape=(len(pairs.places), len(weights)))
        self.by_point = self.by_site.T

    def gains(self, levels: Array) -> tuple[Array, Array]:
        excess = levels.take(self.rows, mode="clip")  # quicker than checking each index
        excess -= self.costs
        self.by_site.data, served = smoothed_hinge(excess)
        return self.by_site @ self.weights, served

    def coverage(self, openings: Array, served: Array) -> Array:
        self.by_point.data = served
        return self.by_point @ openings


def smoothed_hinge(excess: Array) -> tuple[Array, Array]:
    """Return max(0, excess − ½) with its kink rounded off, and its slope. Overwrites `excess`."""
    slope = excess.clip(0, 1)
    excess -= slope / 2
    excess *= slope
    return excess, slope


def stalled(gaps: list[float], patience: int = _PATIENCE) -> bool:
    """Say whether the last `patience` rounds have closed next to nothing, given the gap after each round."""
    return len(gaps) > patience and gaps[-1] > _STALLED * gaps[-1 - patience]


def diverse_columns(sites: Array, reduced: Array, size: int) -> Ints:
    """Pick up to `size` of `sites` by index: the one of least reduced cost in each of as many neighbourhoods."""
    order = np.argsort(reduced)[: _SHORTLIST * size]
    if len(order) <= size:
        return order
    # Hubs are denser among the sites of least reduced cost.
    hubs = order[np.unique((np.linspace(0, 1, size) ** 2 * (len(order) - 1)).astype(int))]
    return order[np.unique(nearest(sites[order], sites[hubs])[0], return_index=True)[1]]


def _project_on_simplex(values: Array, total: float) -> Array:
    """Return the nearest vector that is nonnegative and sums to `total`."""
    values = values - values.max()
    falling = np.sort(values)[::-1]
    levels = (falling.cumsum() - total) / np.arange(1, len(values) + 1)
    return np.maximum(values - levels[np.count_nonzero(falling > levels) - 1], 0)
