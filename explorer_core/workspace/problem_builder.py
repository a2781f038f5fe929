"""From settings to what they state: Source → Table, and Dataset → Problem."""

from dataclasses import replace

import numpy as np

from explorer_core.arrays import Array
from explorer_core.data.dataset import Dataset
from explorer_core.data.generators import SHAPES, generate
from explorer_core.data.row_references import cited
from explorer_core.data.samples import SAMPLES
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
    fixed = _fixed(dataset, options.pins)
    candidates = dataset.candidates
    least, most = _sizes(dataset, options) if limited else (None, None)
    is_limited = limited and (options.limits_sizes or dataset.has_capacities)
    if is_limited and dataset.partial:
        raise InputError(
            "Rows with gaps are placed after the sites are found, and could break a limit on size. "
            "To set one, leave such rows out or fill them with the median."
        )
    objective, on_rows = options.resolved
    has_new_sites = options.k > len(fixed if fixed is not None else ())
    if limited and dataset.has_capacities and not candidates and has_new_sites:
        if not on_rows:
            raise InputError(
                "Existing sites can have capacities of their own only if new ones keep to rows or to candidates. "
                "Choose medoids, give a table of candidates, or do without the capacities."
            )
        candidates = dataset.rows_as_sites()
        on_rows = False
    return make_problem(
        dataset.X if dataset.distances is None else dataset.distances,
        options.k,
        objective,
        on_rows,
        sample_weight=dataset.weights,
        distance=dataset.distance,
        candidates=candidates.points if candidates and dataset.distances is None else None,
        fixed=fixed,
        min_size=least,
        max_size=_capacities(dataset, candidates, fixed, most) if is_limited else None,
        demand=dataset.demand if limited else None,
        outliers=options.outliers,
    )


def _fixed(dataset: Dataset, pins: tuple[tuple[float, ...], ...]) -> Array | None:
    listed = dataset.fixed.points if dataset.fixed else None
    if not pins:
        return listed
    on_table = dataset.distances is not None
    if any(len(pin) != (1 if on_table else len(dataset.names)) for pin in pins):
        raise InputError("The pinned sites do not have the columns that are in use: unpin them.")
    with np.errstate(all="ignore"):
        pinned = np.array(pins) if on_table else dataset.transform.scaled(np.array(pins))
    return pinned if listed is None else np.concatenate([listed, pinned])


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
