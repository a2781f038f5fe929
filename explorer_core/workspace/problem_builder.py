"""From settings to what they state: Source → Table, and Dataset → Problem."""

from dataclasses import replace

import numpy as np

from explorer_core.arrays import Array
from explorer_core.data.dataset import Dataset
from explorer_core.data.generators import SHAPES, generate
from explorer_core.data.row_references import cited
from explorer_core.data.samples import SAMPLES
from explorer_core.data.site_costs import SiteCosts
from explorer_core.data.site_tables import Sites
from explorer_core.errors import InputError
from explorer_core.problem.argument_checks import check_k
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.feasibility import RowsDoNotFit
from explorer_core.problem.problem import Problem
from explorer_core.problem.size_limits import equal_limits
from explorer_core.problem.validate_problem import make_problem
from explorer_core.readers.table import Table
from explorer_core.spec import ProblemOptions, Source


def table_of(source: Source) -> Table:
    if source.file:
        return source.file.read()
    if source.points:
        x, y = source.points.array.T
        return Table.from_frame({"x": x, "y": y}, title_of(source))
    if source.data in SAMPLES:
        return Table.from_frame(SAMPLES[source.data].load(), title_of(source))
    return Table.from_frame(generate(source.data, source.recipe), title_of(source))


def title_of(source: Source) -> str:
    if source.file:
        return source.file.name
    if source.points:
        return "Your drawing"
    return SAMPLES[source.data].title if source.data in SAMPLES else SHAPES[source.data].title


def problem_of(dataset: Dataset, options: ProblemOptions, limited: bool = True) -> Problem:
    """The one place where settings become a Problem. Raises InputError if they state none.

    Unless it is `limited`, it has no limits on size, not even the capacities in a table of sites.
    """
    try:
        return _stated(dataset, options, limited)
    except RowsDoNotFit as error:
        rows = cited(dataset.table, dataset.rows[error.rows], dataset.key_column)
        raise InputError(error.wording.format(rows=rows)) from None


def pinning(dataset: Dataset, options: ProblemOptions, result: Clustering, j: int) -> ProblemOptions:
    """With site j of the result pinned where it is, or let go if it was pinned. A table's existing sites stay."""
    pin = j - len(dataset.fixed or ())
    if pin >= len(options.pins):
        return replace(options, pins=(*options.pins, tuple(dataset.sites_in_units(result)[j].tolist())))
    return replace(options, pins=tuple(place for i, place in enumerate(options.pins) if i != pin))


def _stated(dataset: Dataset, options: ProblemOptions, limited: bool) -> Problem:
    costs = SiteCosts(dataset, options)
    fixed = costs.existing
    candidates = dataset.candidates
    if costs.rate == 0:
        raise InputError("The distance cost must be more than 0, or no trip would matter.")
    if costs.chooses_count and options.equal_sizes and limited:
        raise InputError("Equal sizes depend on the number of sites: give k, or a greatest size in their place.")
    least, most = _sizes(dataset, options) if limited else (None, None)
    is_limited = limited and (options.limits_sizes or dataset.has_capacities)
    if is_limited and dataset.partial:
        raise InputError(
            "Rows with gaps are placed after the sites are found, and could break a limit on size. "
            "To set one, leave such rows out or fill them with the median."
        )
    objective, on_rows = options.resolved
    if options.radius_in_use and (dataset.scale != "none" or dataset.partial):
        raise InputError("A radius needs places, a table of distances, or complete columns that are not scaled.")
    if costs.may_close:
        candidates = _with_closable(costs, candidates) if dataset.distances is None else candidates
        fixed, on_rows = None, False
    elif isinstance(options.opening_cost, str) and not candidates:  # the column prices the rows
        candidates, on_rows = dataset.rows_as_sites(), False
    has_new_sites = costs.chooses_count or options.k > len(fixed if fixed is not None else ())
    if limited and dataset.has_capacities and not candidates and has_new_sites:
        if not on_rows:
            raise InputError(
                "Existing sites can have capacities of their own only if new ones keep to rows or to candidates. "
                "Choose medoids, give a table of candidates, or do without the capacities."
            )
        candidates = dataset.rows_as_sites()
        on_rows = False
    weights, demand = dataset.weights, dataset.demand if limited else None
    rate = costs.rate if options.minimises_money else 1.0
    if rate != 1:  # the weights carry it, so that the cost, its bound and the certificate are in money
        plain = np.ones(len(dataset.rows)) if weights is None else weights
        weights, demand = rate * plain, plain if is_limited and demand is None else demand
    opening_cost = _opening_costs(costs, candidates)
    problem = make_problem(
        dataset.X if dataset.distances is None else _table_of_distances(costs),
        None if costs.chooses_count else options.k,
        objective,
        on_rows,
        sample_weight=weights,
        distance=dataset.distance,
        candidates=candidates.points if candidates and dataset.distances is None else None,
        fixed=fixed,
        min_size=least,
        max_size=_capacities(dataset, candidates, fixed, most) if is_limited else None,
        demand=demand,
        opening_cost=opening_cost,
        radius=options.radius_in_use,
        outliers=options.outliers,
    )
    return problem if rate == 1 else replace(problem, distance_cost=rate)


def _with_closable(costs: SiteCosts, candidates: Sites | None) -> Sites:
    """Return the candidates of a plan whose existing sites may close: those sites first, in place of any beneath."""
    if not costs.may_replace:
        return costs.existing_sites
    offered = candidates or costs.dataset.rows_as_sites()
    return costs.existing_sites.followed_by(offered.taken(np.flatnonzero(costs.existing_at(offered.points) < 0)))


def _table_of_distances(costs: SiteCosts) -> Array:
    """Return the distances, with no route to any new site if only the existing ones may be chosen."""
    distances = costs.dataset.distances
    assert distances is not None
    if not costs.may_close or costs.may_replace:
        return distances
    return np.where(costs.existing_at(np.arange(distances.shape[1], dtype=float)[:, None]) >= 0, distances, np.inf)


def _opening_costs(costs: SiteCosts, candidates: Sites | None) -> Array | float | None:
    """`opening_cost` as `make_problem` takes it. A site that may close is a candidate at its running cost."""
    given, running = costs.options.opening_cost, costs.running_costs  # a faulty column is refused even if unused
    if not (costs.may_close or isinstance(given, str)):
        return given if costs.can_choose_count else None
    assert candidates is not None
    existing = costs.existing_at(candidates.points)
    each = np.append(running, 0.0)[existing]
    each[existing < 0] = costs.opening_costs(candidates.points[existing < 0])
    unwanted = existing < 0 if given is None else (existing >= 0) & (not costs.may_close)
    each[unwanted] = each.max() + 1  # a site there would serve nobody, so it must not be free
    return each if costs.can_choose_count else None


def _sizes(dataset: Dataset, options: ProblemOptions) -> tuple[float | None, float | None]:
    if not options.equal_sizes:
        return options.min_size, options.max_size
    if options.min_size is not None or options.max_size is not None or dataset.has_capacities:
        raise InputError("Equal sizes set the least and the greatest size themselves: do without other limits.")
    demand = dataset.weights if dataset.demand is None else dataset.demand
    return equal_limits(np.ones(len(dataset.rows)) if demand is None else demand, check_k(options.k))


def _capacities(
    dataset: Dataset, candidates: Sites | None, fixed: Array | None, most: float | None
) -> Array | float | None:
    """`max_size` as `make_problem` takes it. A site's own capacity comes before the greatest size, `most`."""
    existing = np.full(0 if fixed is None else len(fixed), np.nan)
    offered = candidates.capacities.copy() if candidates else np.empty(0)
    if dataset.distances is not None:
        existing = existing[:0]
    elif fixed is not None:
        if candidates:  # a site that stands on a candidate has its capacity, and takes its place
            found = candidates.at(fixed)
            existing[found >= 0] = offered[found[found >= 0]]
            offered[found[found >= 0]] = 0
        if dataset.fixed:
            own = np.flatnonzero(~np.isnan(dataset.fixed.capacities))
            existing[own] = dataset.fixed.capacities[own]
    capacities = np.concatenate([existing, offered])
    if np.isnan(capacities).all():
        return most
    return np.where(np.isnan(capacities), np.inf if most is None else most, capacities)
