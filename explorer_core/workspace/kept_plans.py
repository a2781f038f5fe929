"""Rebuild the plans of depots that the user kept, to stand beside the one in use."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from explorer_core import phrases
from explorer_core.analysis.describe.depot_wording import DepotWording
from explorer_core.analysis.describe.plan_comparison import Plan, PlanComparison
from explorer_core.data.dataset import Dataset
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.data.prepare import prepare
from explorer_core.errors import InputError
from explorer_core.problem.clustering import Clustering
from explorer_core.spec import ProblemOptions
from explorer_core.workspace.problem_builder import problem_of
from explorer_core.workspace.stored_runs import KeptRun
from explorer_core.workspace.workspace import Workspace

_MOST_BESIDE = 4  # kept plans, which with the one in use and the difference fill the width of a slide


def compare_plans(work: Workspace, dataset: Dataset, result: Clustering, first: str = "") -> PlanComparison | None:
    """Return this plan beside the newest that were kept, the one titled `first` leading; None if there are no others.

    A plan that has no costs is priced at those of the newest one that has.
    """
    display, title = work.display(dataset), "This plan"
    found: list[tuple[str, PlaceDisplay, Clustering]] = []
    for run in sorted(work.kept_runs, key=lambda run: run.title != first):
        if run.spec == work.spec and run.has_sites_of(result):
            title = f"{run.title} (this plan)"
        elif len(found) < _MOST_BESIDE and run.is_of_table(work.spec):
            with suppress(InputError):  # it does not fit the table as that is read at present
                found.append(_rebuilt(run, display))
    found = [each for each in found if each[1].unit == display.unit]
    if not found:
        return None
    priced = [each.options for _, each, _ in [(title, display, result), *found] if each.options.has_costs]
    found.append((title, display, result))
    notes = []
    if priced and (unpriced := [name for name, each, _ in found if not each.options.has_costs]):
        notes.append(f"Made without costs, and priced here at the same costs: {phrases.listed(unpriced)}.")
    if len({tuple(_costs(options).values()) for options in priced}) > 1:
        notes.append("The plans were given different costs, and each is priced at its own.")
    if not all(_serves_the_same(each.dataset, dataset) for _, each, _ in found):
        notes.append("The plans serve different rows or weights, so their figures are not strictly comparable.")
    return PlanComparison([_priced(*each, priced[0] if priced else None) for each in found], notes)


def _rebuilt(run: KeptRun, display: PlaceDisplay) -> tuple[str, PlaceDisplay, Clustering]:
    dataset = display.dataset
    if run.spec.preparation != dataset.preparation:
        dataset = prepare(dataset.table_as_read, run.spec.preparation)
    result = run.clustering(dataset, problem_of(dataset, run.spec.problem))
    return run.title, replace(display, dataset=dataset, options=run.spec.problem), result


def _priced(title: str, display: PlaceDisplay, result: Clustering, usual: ProblemOptions | None) -> Plan:
    bill = None
    if usual:
        options = display.options if display.options.has_costs else replace(display.options, **_costs(usual))
        with suppress(InputError):  # a column has no cost for a site that stands at no listed place
            bill = replace(display.costs, options=options).bill(result)
    return Plan(phrases.label(title), DepotWording(display), result, bill)


def _costs(options: ProblemOptions) -> dict[str, Any]:
    return {name: getattr(options, name) for name in ("opening_cost", "running_cost", "distance_cost")}


def _serves_the_same(one: Dataset, other: Dataset) -> bool:
    return one.preparation.weight == other.preparation.weight and one.rows.tobytes() == other.rows.tobytes()
