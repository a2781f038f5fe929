"""The Lagrangian bound for a sum of costs with sites on places. Certificates call this kind "prices".

Give each row that counts a Lagrange multiplier λ ≥ 0, no more than its cost at a fixed site. A place's reduced cost is
Σ w · min(0, the row's cost there − λ), and every clustering costs at least Σ wλ plus the k lowest reduced costs, where
k counts the new sites. A tree may split the clusterings by whether some new site is within reach of a row.

With opening costs, a place's reduced cost includes its own. If the count is free too, every negative one is added.

Each split may have multipliers of its own, its screen. Below it, a place is closed if they show that no clustering
with a site there costs less than a cutoff (reduced-cost fixing).

With outliers, Σ wλ loses the most that rows set aside could take out of it: see `outlier_saving`.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.checker.evidence import Allowance, Evidence, require
from explorer_core.checker.float_errors import EPS, TINY_DISTANCE
from explorer_core.problem.cost_table import CostTable, squared_to_places, work_per_cost
from explorer_core.problem.problem import Problem
from explorer_core.problem.trimming import OutlierBudget
from explorer_core.runtime.resumable import Meter, Work, finish

_DEEPEST = 500  # splits above a leaf: more than a search makes, and within Python's limit on recursion
_LARGEST = 1e250  # of a multiplier or a reach: above any cost, and sums of n × k of them do not overflow
_OVERLAP = 1e-10  # of the two sides of a split: over twice the rounding of a cost in 50,000 columns


@dataclass(frozen=True)
class Branch:
    """The clusterings in which point `row` costs at most `reach` (if `near`), or those in which it costs more."""

    row: int
    reach: float
    near: bool


Path = tuple[Branch, ...]


def bound(problem: Problem, evidence: Evidence, allowance: Allowance) -> float:
    """The least bound over the leaves, and no more than the cutoff."""
    allowance.spend(problem.X.size + len(problem.X) * problem.fixed_count * work_per_cost(problem))
    table = CostTable(problem)
    screened = "screens" in evidence.arrays
    cutoff = float(evidence.floats("cutoff")) if screened else np.inf
    screens = iter(evidence.floats("screens", len(evidence.parts) - 1, table.n) if screened else ())
    still_open: dict[Path, Ints] = {}  # below each split

    def priced(places: Ints, multipliers: Array, path: Path) -> tuple[Array, Array]:
        allowance.spend(pass_work(problem, len(places)))
        multipliers = np.minimum(multipliers, caps_on(table, path))
        return multipliers, finish(reduced_costs(table, places, multipliers, path))

    def allowed_on(path: Path) -> Ints:
        if not path:
            return np.arange(table.m)
        above = path[:-1]
        if above not in still_open:
            places = allowed_on(above)
            if screened:
                places = places[values_if_open(table, *priced(places, _in_range(next(screens)), above), above) < cutoff]
            still_open[above] = places
        return allowed(table, still_open[above], path[-1])

    least = cutoff
    for path, leaf in zip(paths(table.counted, evidence, allowance), evidence.parts, strict=True):
        require(len(path) <= _DEEPEST, "its tree is too deep")
        allowance.spend(len(path) * 20 * problem.places.size)
        least = min(least, value(table, *priced(allowed_on(path), checked_multipliers(leaf, table.n), path), path))
    return least


def pass_work(problem: Problem, places: int) -> float:
    """Estimate the nanoseconds to work out so many places' reduced costs."""
    return len(problem.X) * places * work_per_cost(problem) + 20 * len(problem.X) + 1e5


def checked_multipliers(leaf: Evidence, n: int) -> Array:
    return _in_range(leaf.floats("prices", n))


def _in_range(multipliers: Array) -> Array:
    require((multipliers >= 0).all(), "a multiplier is negative")
    require((multipliers <= _LARGEST).all(), "a multiplier is too large")
    return multipliers


def restricted(table: Array, path: Path) -> Array:
    """Make a table of costs infinite where the `path` says that a nearer site serves the point."""
    for branch in path:
        if branch.near:
            column = table[:, branch.row]
            column[column > branch.reach] = np.inf
    return table


def caps_on(table: CostTable, path: Path) -> Array:
    """The rows' costs at their fixed sites (n,), or inf where the `path` says that a nearer site serves them."""
    return restricted(table.caps[None].copy(), path)[0]


def allowed(table: CostTable, places: Ints, branch: Branch) -> Ints:
    """Return those of the `places` that may hold a site on this branch.

    A place at the very reach is allowed. Its cost might round the other way in `restricted`, and then neither side of
    the split would hold it.
    """
    if branch.near:
        return places
    objective = table.problem.objective
    surely_within = branch.reach * (1 - _OVERLAP) - TINY_DISTANCE**objective.power
    squared = squared_to_places(table.counted, np.array([branch.row]))[0, places]
    return places[objective.terms(squared) > surely_within]


def reduced_costs(table: CostTable, places: Ints, multipliers: Array, path: Path) -> Work[Array]:
    """Return Σ w · min(0, cost − λ) for each of these places, plus its opening cost."""
    meter = Meter()
    reduced = np.empty(len(places))
    for part, block in table.blocks(places):
        block = restricted(block, path)
        block -= multipliers
        reduced[part] = np.minimum(block, 0, out=block) @ table.weights
        if meter.spend(pass_work(table.problem, len(block))):
            yield
    return reduced + opening_costs(table, places)


def opening_costs(table: CostTable, places: Ints) -> Array:
    """Return these places' opening costs, less what rounding may add to their part in a sum of reduced costs."""
    return table.choice.costs[places] * (1 - (table.choice.most + 8) * EPS)


def outlier_saving(outliers: OutlierBudget | None, weights: Array, multipliers: Array, path: Path) -> float:
    """Return at least the greatest Σ wλ of rows that may be set aside together.

    At any price, that is no more than the budget's worth plus what the rows' wλ exceed their caps by. A row that the
    path puts within reach of a site saves no more than that reach.
    """
    if outliers is None:
        return 0.0
    values = multipliers.copy()
    for branch in path:
        if branch.near:
            values[branch.row] = min(values[branch.row], branch.reach)
    values *= weights
    price = outliers.price(values)
    saving = price * outliers.total + np.maximum(values - outliers.caps(price), 0).sum()
    return float(saving + 2 * (len(values) + 16) * EPS * values.sum())


def value(table: CostTable, multipliers: Array, reduced: Array, path: Path = ()) -> float:
    """The bound, from the reduced costs of all the allowed places."""
    return float(_rounded(table, multipliers, reduced[table.choice.best(reduced)].sum(), path))


def values_if_open(table: CostTable, multipliers: Array, reduced: Array, path: Path = ()) -> Array:
    """Return, for each allowed place, a bound on the clusterings that have a site there."""
    return _rounded(table, multipliers, reduced[table.choice.best(reduced, already_open=1)].sum() + reduced, path)


def _rounded(table: CostTable, multipliers: Array, reduced_total: Array, path: Path) -> Array:
    """Σ wλ plus a sum of k reduced costs, less what rounding may have added; rounded up where costs are whole.

    Only a cost below its λ counts, so a reduced cost errs by (n + d + 16) EPS / 2 of Σ wλ, however far other rows are.
    Adding k of them errs by k EPS / 2 of that for each. Σ wλ errs by no more than one of them, even with its caps.
    """
    k = table.choice.most
    total = multipliers @ table.weights
    require(total < np.finfo(float).max / (2 * k), "its numbers are too large")
    columns = table.problem.places.shape[1]
    margin = (k + 1) * (max(table.n, k) + columns + 16) * EPS * total
    values = total - outlier_saving(table.outliers, table.weights, multipliers, path) + reduced_total - margin
    return np.ceil(values) if table.is_whole else values


def paths(problem: Problem, evidence: Evidence, allowance: Allowance) -> Iterator[Path]:
    """The leaves of the tree, depth first and near side first. Together they hold every clustering."""
    rows = evidence.indices("rows", None, least=-1, below=len(problem.X))
    reaches = evidence.floats("reaches", len(rows))
    require(((reaches >= 0) & (reaches <= _LARGEST)).all(), "a reach is out of range")
    require((rows < 0).sum() == len(evidence.parts) == (len(rows) + 1) / 2, "a branch is missing")
    work_per_branch = 20 * len(problem.X) * problem.places.shape[1] + 1e4
    waiting: list[Path] = [()]
    for row, reach in zip(rows.tolist(), reaches.tolist(), strict=True):
        require(waiting, "a branch is missing")
        path = waiting.pop()
        allowance.spend(len(path) * work_per_branch)
        if row < 0:
            yield path
        else:
            waiting.append((*path, Branch(row, reach, near=False)))
            waiting.append((*path, Branch(row, reach, near=True)))
