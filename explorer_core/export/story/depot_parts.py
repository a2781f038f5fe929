"""The report's and slides' sections on depots: the map, and each one's place, load, capacity and trips."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.choose_k import coverage_counts
from explorer_core.analysis.choose_k.cost_counts import cheapest, costs_table
from explorer_core.analysis.choose_k.depot_counts import Gains, gains_table, one_more
from explorer_core.analysis.describe.coverage_wording import CoverageWording, only_covered
from explorer_core.analysis.describe.depot_wording import DepotWording, trip_name
from explorer_core.analysis.describe.site_losses import Losses, losses_of
from explorer_core.analysis.describe.wording import depot_wording_of
from explorer_core.export.story.findings import Findings
from explorer_core.export.story.parts import Bars, Cell, Part, Series, TextTable
from explorer_core.figures.picture import picture_of
from explorer_core.figures.profile_charts import coverage_chart
from explorer_core.problem.problem import Problem

_MARK = -0.6  # the pale blue of the line of the plan in use
_MOST_IN_LEGEND = 10  # depots beside the map: more would run on to a second slide


def parts(findings: Findings) -> Iterator[Part]:
    """Yield the story of a plan of depots."""
    trips = depot_wording_of(findings.display)
    result = findings.result
    picture = picture_of(findings.display, result, findings.neighbours)
    load = findings.display.load_name
    counted = phrases.label(findings.data.words.title(load), 24) if load else findings.row.titled.many
    heading, amounts = ("Covers", only_covered(result).loads) if result.problem.radius else (counted, result.loads)
    loads = list(zip(findings.clusters, map(phrases.number, amounts), strict=True))
    legend = [TextTable.of([trips.site.titled.one, heading], loads)] if result.k <= _MOST_IN_LEGEND else []
    bill = trips.bill(result)
    yield Part("Overview", trips.headline(result), [bill], picture, grids=legend, notes=[picture.caption]).headlined()
    if findings.gains and len(findings.gains.trips) > 1:
        yield _counts(findings.gains, result.problem, trips).headlined()
    if plans := findings.comparison:
        yield Part("Side by side", plans.sentence, grids=[TextTable.of(plans.header, plans.rows)], notes=plans.notes)
    curve = {"": coverage_chart(*trips.coverage(result), trips.unit, trips.whom, 260, trips.radius(result))}
    losses = losses_of(result, findings.display.costs)
    table = _table(findings, trips.site.titled.one, losses)
    notes = [*_notes(findings), *([trips.about_losses(losses, result.problem)] if losses else [])]
    yield Part(f"The {trips.site.many}", trips.reach(result), figures=curve, grids=[table], notes=notes).headlined()
    if result.k > 1 and result.problem.radius is None and (result.problem.limits is not None or not legend):
        yield Part(_about_loads(findings), drawing=_loads(findings), notes=_notes(findings)[:1])


def loads_of_segments(findings: Findings) -> Part:
    """Return the table of loads for rows that have weights or limits on size, but are not places."""
    return Part("Loads and trips", grids=[_table(findings, "Cluster")], notes=_notes(findings))


def conditions(findings: Findings) -> str:
    """Say what a plan had to keep to: the candidates, today's sites, the limits and the prices."""
    data, problem, site = findings.data, findings.result.problem, findings.display.site
    sentences = [] if problem.is_discrete else [f"A new {site.one} may stand anywhere."]
    if problem.is_discrete and not data.candidates:
        sentences.append("They were chosen among the places in the data.")
    if data.candidates:
        sentences.append(f"They were chosen among {phrases.count(len(data.candidates.names), 'candidate')}.")
    if problem.fixed_count:
        sentences.append(f"It keeps {site.count(problem.fixed_count)} of today.")
    if findings.display.options.has_costs:
        sentences.append(_prices(findings))
    if problem.limits is not None:
        sentences.append("The loads keep to the limits that were set.")
    return " ".join(sentences)


def _prices(findings: Findings) -> str:
    display = findings.display
    given = {"A new site": display.options.opening_cost, "An existing site": display.options.running_cost}
    sentences = [
        f"{what} costs {f'its {phrases.quoted(cost)}' if isinstance(cost, str) else phrases.money(cost)} a year."
        for what, cost in given.items()
        if cost is not None
    ]
    rate = phrases.number(display.costs.rate / display.per_distance)
    return " ".join([*sentences, f"Transport costs {rate} a year for {DepotWording(display).unit_of_transport}."])


def _counts(gains: Gains, problem: Problem, trips: DepotWording) -> Part:
    """Return the table of counts, as Choose k has it."""
    gains = replace(gains, ks=[j for j in gains.ks if j in gains.trips or j in gains.refusals])
    k, measure = problem.k, trip_name(problem)
    has_next = k + 1 in gains.ks
    if gains.bills:
        lead, lines = cheapest(gains, trips), costs_table(gains, trips)
    elif isinstance(trips, CoverageWording):
        lead = coverage_counts.one_more(gains, k, trips, problem) * has_next
        lines = coverage_counts.shares_table(gains, trips, problem)
    else:
        lead, lines = one_more(gains, k, trips, measure) * has_next, gains_table(gains, trips, measure)
    columns = [name for name in lines[0] if any(line[name] for line in lines)]
    rows: list[list[Cell | str]] = [
        [
            Cell(line[name], "this plan" * (j == k and name == columns[0]), deviation=_MARK * (j == k))
            for name in columns
        ]
        for j, line in zip(gains.ks, lines, strict=True)
    ]
    note = "Each line is the best plan found for its count" + (
        ", and the ranges compare those plans." if gains.bills else "."
    )
    return Part(f"How many {trips.site.many}", lead, grids=[TextTable.of(columns, rows)], notes=[note])


def _table(findings: Findings, heading: str, losses: Losses | None = None) -> TextTable:
    """Return each depot's figures as a table. Below a name that the user gave stands the depot's place."""
    lines = depot_wording_of(findings.display).table(findings.result, findings.names, losses)
    _, name, *columns = lines[0]
    statuses = findings.display.costs.statuses(findings.result)
    firsts = []
    for j, place in enumerate(findings.usual_names):
        asides = [place] if findings.display.names_sites and place != findings.names[j] else []
        if statuses[j] == "existing":
            asides.append("exists")
        firsts.append(Cell(findings.clusters[j].text, ", ".join(asides), j))
    firsts += [Cell(phrases.label(line[name])) for line in lines[len(firsts) :]]
    rows: list[list[Cell | str]] = [
        [first, *(line[column] for column in columns)] for first, line in zip(firsts, lines, strict=True)
    ]
    return TextTable.of([heading, *columns], rows)


def _about_loads(findings: Findings) -> str:
    loads, site = findings.result.loads, findings.display.site
    if loads.min() == loads.max():
        return f"Every {site.one} has the same load"
    most, least = (phrases.share(load / loads.sum()) for load in (loads.max(), loads.min()))
    return f"The busiest {site.one} takes {most} of the load, and the quietest {least}"


def _loads(findings: Findings) -> Bars:
    result = findings.result

    def series(name: str, amounts: np.ndarray) -> Series:
        texts = list(map(phrases.number, amounts))
        return Series(name, amounts.tolist(), texts, "#,##0.00" if any("." in text for text in texts) else "#,##0")

    capacities = series("Capacity", result.capacities) if np.isfinite(result.capacities).all() else None
    title = f"Each {findings.display.site.one}'s load" + (", beside its capacity in grey" if capacities else "")
    labels = [cell.text for cell in findings.clusters]
    return Bars(title, labels, range(result.k), series("Load", result.loads), capacities)


def _notes(findings: Findings) -> list[str]:
    places, limits = findings.display, findings.result.problem.limits
    notes = [
        f"A load adds up {phrases.quoted(places.load_name)}."
        if places.load_name
        else f"A load counts {findings.row.many}."
    ]
    if findings.result.problem.radius is not None:
        notes = ["A place that is covered counts once, for its nearest site."]
    if limits and limits.least:
        notes.append(f"None may be under {phrases.number(limits.least)}.")
    if places.weight_name:
        notes.append(f"Mean trips are weighted by {phrases.quoted(places.weight_name)}.")
    return notes
