"""The k that `auto` stands for, for any problem. Choose k shows the same advice."""

import math
from dataclasses import replace

from explorer_core.analysis.choose_k.advice import UP_TO, Advice
from explorer_core.analysis.choose_k.coverage_counts import counting_sites
from explorer_core.analysis.choose_k.k_scan import scanning_k
from explorer_core.analysis.choose_k.site_advice import SiteAdvice, advising_sites
from explorer_core.analysis.describe.coverage_wording import CoverageWording
from explorer_core.analysis.describe.depot_wording import DepotWording
from explorer_core.data.dataset import Dataset
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.geometry.plane_view import sample_rows
from explorer_core.limits import MAX_K
from explorer_core.problem.problem import Problem
from explorer_core.problem.validate_problem import make_problem
from explorer_core.runtime.resumable import Work
from explorer_core.spec import ProblemOptions, Spec
from explorer_core.workspace.problem_builder import problem_of
from explorer_core.workspace.stored_runs import Run
from explorer_core.workspace.workspace import Workspace

_MOST_PLACES = 10_000  # on which the count of free sites is judged, as each count takes a search
_MOST_EXTRA = 20 * UP_TO  # sites beyond the fewest that counting allows


def has_sites_or_limits(dataset: Dataset, options: ProblemOptions) -> bool:
    """Return whether more than the rows' own groups decides k. A table of distances has its sites as candidates."""
    return bool(
        dataset.candidates or dataset.fixed or options.pins or options.limits_sizes or options.objective == "coverage"
    )


def advising_k(
    dataset: Dataset, spec: Spec, seconds: float | None = None, display: PlaceDisplay | None = None
) -> Work[Advice]:
    """Return the advice on k, whatever k the Spec has. `seconds` roughly limits the searches under sites or limits.

    `display` has the user's unit and word for a site.
    """
    options, display = spec.problem, display or PlaceDisplay(dataset, options=spec.problem)
    is_constrained = has_sites_or_limits(dataset, options)
    if is_constrained or dataset.kind.story == "depots":  # places need depots whether or not they form groups
        fewest = fewest_sites(dataset, options)
        ks = range(fewest, max(fewest, dataset.most_sites(fewest + _MOST_EXTRA)) + 1)
        is_sampled = len(dataset.rows) > _MOST_PLACES and not (is_constrained or options.has_costs)

        def problem_for(k: int) -> Problem:
            whole = problem_of(dataset, replace(options, k=k))
            return whole.subset(sample_rows(len(whole.X), _MOST_PLACES)) if is_sampled else whole

        wording = DepotWording(display) if display.names_sites else None
        advice = yield from advising_sites(problem_for, ks, spec.search.seed, seconds and seconds / UP_TO, wording)
        reason = advice.finding + f" That is judged on a sample of {_MOST_PLACES:,} places." * is_sampled
        return replace(advice, reasons={advice.k: reason}, finding=reason)
    k = 2 if dataset.metric.keeps_columns else 1  # every k is tried, and 1 needs no spectral embedding
    problem = make_problem(
        dataset.X,
        k,
        options.objective,
        distance=dataset.distance,
        sample_weight=dataset.weights,
        outliers=options.outliers,
    )
    for scan in scanning_k(problem):
        if scan.advice:
            return scan.advice
        yield
    raise AssertionError("A scan of k ends with advice.")


def taking_fewest_sites(work: Workspace, dataset: Dataset) -> Work[tuple[Workspace, Advice]]:
    """Return the work with the fewest sites that cover its share, and advice that says whether that count is proven."""
    options, share = work.spec.problem, work.view_options.cover
    assert share is not None
    wording = CoverageWording(work.display(dataset))
    fewest = fewest_sites(dataset, options)
    ks = range(fewest, max(fewest, dataset.most_sites(MAX_K)) + 1)
    found = yield from counting_sites(
        lambda k: problem_of(dataset, options.with_k(k)), ks, share, wording, work.spec.search.seed
    )
    work = work.changed(problem=options.with_k(found.plan.k), start="search")
    if found.plan.stop_reason == "placed":  # by the proof, and a new search would not find these sites
        work = work.adopting(Run.of(work.spec, found.plan))
    finding = found.finding(wording)
    return work, SiteAdvice(found.plan.k, None, {found.plan.k: finding}, finding)


def fewest_sites(dataset: Dataset, options: ProblemOptions) -> int:
    """Return a k below which counting rules a plan out: the sites that exist, or the load over the greatest size."""
    fewest = 1 if options.closable else max(1, len(dataset.fixed or ()) + len(options.pins))
    if options.max_size and not dataset.has_capacities:
        demand = dataset.weights if dataset.demand is None else dataset.demand
        load = len(dataset.rows) if demand is None else float(demand.sum())
        # Rounded down, so that the solver judges a load that just fills the sites.
        fewest = max(fewest, dataset.most_sites(max(1, math.floor(min(load / options.max_size, len(dataset.rows))))))
    return fewest
