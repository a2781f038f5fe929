"""Projected and grouped points for the box bound, with the error margins that keep it valid for the data."""

from dataclasses import dataclass

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.checker import sphere
from explorer_core.checker.float_errors import EPS
from explorer_core.checker.solution_checks import squared_to_fixed
from explorer_core.problem import globe
from explorer_core.problem.problem import Problem
from explorer_core.problem.trimming import OutlierBudget


@dataclass(frozen=True, eq=False)
class Caps:
    """Upper limits on the groups' multipliers.

    No row costs more than at its nearest fixed site, so no multiplier may. `means` (m,) is each group's mean cap. A
    group's rows take its multiplier in proportion to their caps. As shares of it, `radii` (m,) is the most that one
    then differs from it, and `spreads` (m,) their standard deviation.
    """

    means: Array
    radii: Array
    spreads: Array


@dataclass(frozen=True, eq=False)
class TrimmedRows:
    """The rows (n,) behind the groups, when some may be set aside: outliers are rows, and not whole groups.

    A row's multiplier is its `own` plus its `shares` of that of its group, which `labels` gives.
    """

    budget: OutlierBudget
    weights: Array
    labels: Ints
    own: Array
    shares: Array | float

    def multipliers(self, of_groups: Array) -> Array:
        return self.own + self.shares * of_groups[self.labels]


@dataclass(frozen=True, eq=False)
class Aggregates:
    """Groups of projected points: their means (m, q) and weights, `counts` (m,). The best sites lie in `boxes`.

    `radii` (m,) is the furthest that a group's points lie from its mean, and `spreads` (m,) their standard deviation
    along its widest direction. For means, `scatter` is the weighted sum of the squared distances to the groups' means.
    `stretch` is the most that the projection lengthens anything, and `error` how far rounding may have moved the p-th
    root of a cost. A sum over the groups rounds like one of so many `terms`.
    """

    means: Array
    counts: Array
    radii: Array
    spreads: Array
    scatter: float
    boxes: Array
    stretch: float
    error: float
    terms: int
    grouped: bool
    on_globe: bool
    caps: Caps | None
    trimmed: TrimmedRows | None

    def in_data(self, value: float, power: float) -> float:
        """A bound for the data, from one that leaves the scatter within the groups out."""
        root = max(value + self.scatter, 0) ** (1 / power) - self.error
        return float((max(root, 0) / self.stretch) ** power)

    def capped(self, values: Array) -> Array:
        """Lower multipliers or costs (…, m) to their groups' caps."""
        return values if self.caps is None else np.minimum(values, self.caps.means)


def aggregate(problem: Problem, axes: Array, labels: Ints | None) -> Aggregates:
    """The rows projected on `axes` (d, q), in groups numbered from 0 with none empty. None: each row is a group.

    Every weight is above 0. On the globe the rows are taken in three dimensions, and `axes` is not used.
    """
    power = problem.objective.power
    weights = problem.weights
    n = len(weights)
    on_globe = problem.metric.is_curved
    points, stretch, errors = projected(problem, axes)
    boxes = sphere.FACES if on_globe else np.stack([points.min(axis=0), points.max(axis=0)])[None]

    groups = _Groups(np.arange(n) if labels is None else labels, weights)
    if labels is None:
        means = points
        squared = radii = spreads = np.zeros(n)
    else:
        means = np.stack([groups.mean(column) for column in points.T], axis=1)
        # A mean of m points errs by m EPS of their mean length, so by less than m times their mean error. It is paid
        # for four times: to make the mean exact, to restore the radius, for the scatter about it, and for the offsets.
        errors += 4 * (groups.sizes * groups.mean(errors))[labels]
        offsets = (points - means[labels]).T.copy()
        squared = np.einsum("ij,ij->j", offsets, offsets)
        radii = np.sqrt(groups.largest(squared))
        spreads = np.minimum(_spreads(offsets, groups), radii)

    own = squared if power == 2 else np.zeros(n)  # what each row adds to its group's multiplier
    caps = None
    shares: Array | float = 1.0
    if problem.fixed is not None:
        at_fixed = squared_to_fixed(problem) ** (power / 2)
        own = np.minimum(own, at_fixed)
        caps = _caps(at_fixed - own, groups)
        shares = _ratio(at_fixed - own, caps.means[groups.labels])
        stretch = max(stretch, 1.0)  # the caps are not projected
    return Aggregates(
        means,
        groups.counts,
        radii,
        spreads,
        scatter=float(weights @ own) * (1 - (n + 2) * EPS),
        boxes=boxes,
        stretch=stretch,
        # The p-th root of a cost is a norm of the distances, so moving the points changes it by at most their norm.
        error=float(weights @ errors**power) ** (1 / power),
        terms=len(means) + (0 if problem.sample_weight is None and caps is None else int(groups.sizes.max())),
        grouped=labels is not None,
        on_globe=on_globe,
        caps=caps,
        trimmed=TrimmedRows(problem.outlier_budget, weights, groups.labels, own, shares) if problem.outliers else None,
    )


def projected(problem: Problem, axes: Array) -> tuple[Array, float, Array]:
    """The points (n, q), the most that the projection lengthens anything, and how far rounding moves each (n,)."""
    X = problem.X
    if problem.metric.is_curved:
        return globe.RADIUS * problem.flat_rows, 1.0, np.full(len(X), sphere.ERROR)
    centred = X - X.mean(axis=0)
    stretch = float(np.linalg.norm(axes, 2)) * (1 + 8 * axes.size * EPS)  # LAPACK errs by a few EPS an entry
    # Centring and q dot products of d terms move a point by (1 + d √q) EPS / 2 of its distance from the mean. This is
    # the one margin that grows with the data's range. What is left of it covers the root and the power in `in_data`.
    errors = np.sqrt(np.einsum("ij,ij->i", centred, centred)) * (stretch * (axes.size + 4) * EPS)
    return centred @ axes, stretch, errors


class _Groups:
    """The groups (m,) that `labels` (n,) make: the number of rows in each, `sizes`, and their weight, `counts`."""

    def __init__(self, labels: Ints, weights: Array) -> None:
        self.labels = labels
        self.sizes = np.bincount(labels)
        self.counts = np.bincount(labels, weights).astype(float)
        self._shares = weights / self.counts[labels]  # a product with the weight itself could underflow

    def mean(self, values: Array) -> Array:
        return np.bincount(self.labels, self._shares * values).astype(float)

    def largest(self, values: Array) -> Array:
        """Return each group's largest value, of `values` (n,) that are not negative."""
        largest = np.zeros(len(self.sizes))
        np.maximum.at(largest, self.labels, values)
        return largest


def _spreads(offsets: Array, groups: _Groups) -> Array:
    """Return at least each group's largest standard deviation, from its points' `offsets` (q, n)."""
    moments = np.array([[groups.mean(a * b) for a in offsets] for b in offsets]).T
    widest = np.maximum(np.linalg.eigvalsh(moments)[:, -1], 0)
    # The means err by size × EPS of the trace, which is at most q times the largest eigenvalue. LAPACK adds a few.
    rounding = len(offsets) * (groups.sizes + 8) * EPS
    return np.sqrt(widest * (1 + rounding))


def _caps(caps: Array, groups: _Groups) -> Caps:
    """Summarise the rows' caps (n,) by group."""
    means = groups.mean(caps)
    deviations = np.abs(caps - means[groups.labels])
    radii = groups.largest(deviations)
    relative = _ratio(deviations, radii[groups.labels])  # so that no square overflows
    spreads = radii * np.sqrt(groups.mean(relative**2))
    return Caps(means, _ratio(radii, means), _ratio(spreads, means))


def _ratio(values: Array, sizes: Array) -> Array:
    return np.divide(values, sizes, out=np.zeros_like(values), where=sizes > 0)
