"""The report's and slides' sections on depots: the map, and each one's place, load, capacity and trips."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.choose_k import coverage_counts
from explorer_core.analysis.choose_k.cost_counts import cheapest, cheapest_count, costs_table
from explorer_core.analysis.choose_k.depot_counts import Gains, gains_table, one_more
from explorer_core.analysis.choose_k.site_advice import stopping_rule
from explorer_core.analysis.describe.coverage_wording import CoverageWording, only_covered
from explorer_core.analysis.describe.depot_wording import DepotWording, trip_name
from explorer_core.analysis.describe.site_losses import Losses, losses_of
from explorer_core.analysis.describe.wording import depot_wording_of
from explorer_core.data.place_display import NEARBY
from explorer_core.export.story.findings import Findings
from explorer_core.export.story.parts import Bars, Cell, Part, Series, TextTable
from explorer_core.figures.picture import picture_of
from explorer_core.figures.profile_charts import coverage_chart
from explorer_core.problem.coverage import percent
from explorer_core.problem.problem import Problem
from explorer_core.problem.verdict import CostTerms

_MARK = -0.6  # the pale blue of the line of the plan in use
_COUNTS_EACH_SIDE = 3  # of the plan's own, in the slide's chart
_MOST_IN_LEGEND = 10  # depots beside the map: more would run on to a second slide


def parts(findings: Findings) -> Iterator[Part]:
    """Yield the story of a plan of depots."""
    trips = depot_wording_of(findings.display)
    result = findings.result
    picture = picture_of(findings.display, result, findings.neighbours, findings.names)
    if result.problem.radius:
        heading, whole = "Covers", trips.whom
        shares = only_covered(result).loads / result.problem.total_weight
    else:
        heading, whole = "Serves", trips.whom if findings.display.load_name == findings.display.weight_name else "load"
        shares = result.loads / (result.loads.sum() or 1)
    lines = list(zip(findings.clusters, map(phrases.share, shares), strict=True))
    legend = [TextTable.of([trips.site.titled.one, heading], lines)] if result.k <= _MOST_IN_LEGEND else []
    travel = f"Distances are {findings.data.kind.travel}."
    notes = [travel, f"Shares are of the {whole}." * bool(legend), picture.caption]
    overview = Part("Overview", "", [trips.bill(result)], picture, grids=legend, notes=[*filter(None, notes)])
    named, plain = (replace(overview, lead=trips.headline(result, places)).headlined() for places in (True, False))
    yield plain if named.title == overview.title else named  # with the places it may be too long for a title
    curve = {"": coverage_chart(*trips.coverage(result), trips.unit, trips.whom, 260, trips.radius(result))}
    table, notes = _table(findings, trips.site.titled.one), [travel, *_notes(findings)]
    yield Part(f"The {trips.site.many}", trips.reach(result), figures=curve, grids=[table], notes=notes).headlined()
    if result.k > 1 and result.problem.radius is None and (result.problem.limits is not None or not legend):
        yield Part(_about_loads(findings), drawing=_loads(findings))
    if findings.gains and len(findings.gains.trips) > 1:
        yield from _counts(findings.gains, result.problem, trips)
    if losses := losses_of(result, findings.display.costs):
        yield _losses(findings, losses, trips)
    if plans := findings.comparison:
        yield Part("Side by side", plans.sentence, grids=[TextTable.of(plans.header, plans.rows)], notes=plans.notes)


def loads_of_segments(findings: Findings) -> Part:
    """Return the table of loads for rows that have weights or limits on size, but are not places."""
    return Part("Loads and trips", grids=[_table(findings, "Cluster")], notes=_notes(findings))


def conditions(findings: Findings) -> str:
    """Say what a plan had to keep to: the candidates, today's sites, the limits and the prices."""
    data, problem, site = findings.data, findings.result.problem, findings.display.site
    sentences = [] if problem.is_discrete else [f"A new {site.one} may stand anywhere."]
    if problem.is_discrete:
        among = phrases.count(len(data.candidates.names), "candidate") if data.candidates else "the places in the data"
        sentences.append(f"{'New ones' if problem.fixed_count else 'They'} were chosen among {among}.")
    if problem.fixed_count:
        sentences.append(f"The plan keeps today's {site.count(problem.fixed_count)}.")
    if findings.display.options.has_costs:
        sentences.append(_prices(findings))
    if problem.limits is not None:
        sentences.append("The loads keep to the limits that were set.")
    return " ".join(sentences)


def proof_terms(findings: Findings) -> CostTerms:
    """Return the terms of a proof for an audience that has just read the `conditions`."""
    problem = findings.result.problem
    terms = depot_wording_of(findings.display).terms(problem)
    proven = "It is proven that under these conditions no {scope}"
    bound = f"{proven} brings the {terms.name} {'below' if problem.radius is None else 'above'} {{floor}}."
    return replace(
        terms,
        scope="plan" if problem.any_k else f"plan with {findings.group.count(problem.k)}",
        zero=f"{proven} does better.",
        optimal=f"{proven} does better, to within {{gap}}.",
        bounded=f"{proven} improves the {terms.name} by more than {{gap}}.",
        unbounded="It is not proven how close this is to the best plan.",
        improved=f"A better plan was found, at {{best}}. {bound}",
        improved_unbounded="A better plan was found, at {best}. It is not proven how close that is to the best.",
    )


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


def _counts(gains: Gains, problem: Problem, trips: DepotWording) -> Iterator[Part]:
    """Yield what other counts achieve: as bars for a slide, and for the report as the table of Choose k."""
    gains = replace(gains, ks=[j for j in gains.ks if j in gains.trips or j in gains.refusals])
    k, measure = problem.k, trip_name(problem)
    has_next = k + 1 in gains.ks
    rule = ""
    write: Callable[[float], str]
    if gains.bills:
        lead, lines = cheapest(gains, trips), costs_table(gains, trips)
        title, values, write = "Total cost a year", {j: bill.total for j, bill in gains.bills.items()}, phrases.money
    elif isinstance(trips, CoverageWording):
        lead = coverage_counts.one_more(gains, k, trips, problem) * has_next
        lines = coverage_counts.shares_table(gains, trips, problem)
        title = f"Share of the {trips.whom} {trips.within(problem)}"
        values, write = coverage_counts.shares(gains, problem)[0], percent
    else:
        lead, lines = one_more(gains, k, trips, measure) * has_next, gains_table(gains, trips, measure)
        title, values, write = measure.capitalize(), gains.trips, trips.written
        has_fewest = all(j in gains.refusals for j in range(max(1, problem.fixed_count), min(gains.trips)))
        rule = stopping_rule(gains.trips, problem, trips) if has_fewest and k in gains.trips else ""
    if not gains.bills:
        lead = " ".join(filter(None, [lead or f"How many {trips.site.many}.", rule, trips.costs_aside]))
    columns = [name for name in lines[0] if any(line[name] for line in lines)]
    rows: list[list[Cell | str]] = [
        [
            Cell(line[name], "this plan" * (j == k and name == columns[0]), deviation=_MARK * (j == k))
            for name in columns
        ]
        for j, line in zip(gains.ks, lines, strict=True)
    ]
    part = Part(
        f"How many {trips.site.many}", lead, notes=["Each figure is that of the best plan found for its count."]
    )
    yield replace(part.headlined(), grids=[TextTable.of(columns, rows)], on_slides=False)
    best = cheapest_count(gains) if gains.bills else k
    shown = [j for j in sorted(values) if abs(j - k) <= _COUNTS_EACH_SIDE or j == best or (rule and j == min(values))]
    asides = {problem.fixed_count: " (today)", k: " (this plan)"}
    labels = [trips.site.count(j) + asides.get(j, "") for j in shown]
    series = Series(title, [values[j] for j in shown], [write(values[j]) for j in shown])
    yield replace(
        part.headlined(), drawing=Bars(title, labels, [0 if j == k else -1 for j in shown], series), in_report=False
    )


def _losses(findings: Findings, losses: Losses, trips: DepotWording) -> Part:
    """Return what the plan loses without each site, led by the site that would be missed most."""
    problem, site = findings.result.problem, trips.site.one
    cells = [trips.loss(losses, j, problem) for j in range(problem.k)]
    if problem.radius is not None:
        measure, harms, effect = "share covered", 100 * losses.uncovered, "the share covered would fall by"
    elif findings.display.options.has_costs:
        measure, harms, effect = "total cost", losses.money, "the cost a year would rise by"
    elif problem.objective.combine == "max":
        measure, harms, effect = (
            "longest trip",
            losses.longest_trip * findings.display.per_distance,
            "the longest trip would be",
        )
    else:
        measure, harms, effect = (
            "average trip",
            losses.mean_trip * findings.display.per_distance,
            "the average trip would rise by",
        )
    worst = int(harms.argmax())
    if needed := int(np.count_nonzero(~np.isfinite(harms))):
        which = f"any one {site}" if needed == problem.k else f"{needed:,} of the {trips.site.count(problem.k)}"
        title = f"No way was found to do without {which}"
    elif harms[worst] <= 0:
        title = f"Any one {site} could close at no loss"
    else:
        name, amount = findings.names[worst], cells[worst][measure].lstrip("+−")
        subject = f"The {site} {name}" if NEARBY.match(name) else name
        title = f"{subject} matters most: without it, {effect} {amount}"
    part = Part(title, notes=[trips.about_losses(losses)])
    if needed or len(cells[0]) > 1:
        header = [trips.site.titled.one, *(f"If it closes: {name}" for name in cells[0])]
        rows: list[list[Cell | str]] = [
            [first, *own.values()] for first, own in zip(findings.clusters, cells, strict=True)
        ]
        return replace(part, grids=[TextTable.of(header, rows)], on_slides=needed < problem.k)
    order = np.argsort(-harms, kind="stable").tolist()
    series = Series(measure.capitalize(), harms[order].tolist(), [cells[j][measure] for j in order])
    labels = [findings.clusters[j].text for j in order]
    subject = "The" if measure == "longest trip" else "The change in the"
    return replace(part, drawing=Bars(f"{subject} {measure} if that {site} closes", labels, order, series))


def _table(findings: Findings, heading: str) -> TextTable:
    """Return each depot's figures as a table. Below a name that the user gave stands the depot's place."""
    lines = depot_wording_of(findings.display).table(findings.result, findings.names)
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
    notes = []
    if places.load_name and not places.names_sites:
        notes.append(f"A load adds up {phrases.quoted(places.load_name)}.")
    if findings.result.problem.radius is not None:
        notes.append(f"A place that is covered counts once, for its nearest {places.site.one}.")
    if limits and limits.least:
        notes.append(f"No load may be under {phrases.number(limits.least)}.")
    if places.weight_name:
        notes.append(f"Average trips are weighted by {depot_wording_of(places).weight_title}.")
    if places.dataset.distances is not None and not places.unit:
        notes.append("Trips are in the unit of the table of distances.")
    return notes
