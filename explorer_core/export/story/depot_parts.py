"""The report's and slides' sections on depots: the map, and each one's place, load, capacity and trips."""

from collections.abc import Iterator

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.coverage_wording import only_covered
from explorer_core.analysis.describe.wording import depot_wording_of
from explorer_core.export.story import method_parts
from explorer_core.export.story.findings import Findings
from explorer_core.export.story.parts import Bars, Cell, Part, Series, TextTable
from explorer_core.figures.picture import picture_of
from explorer_core.figures.profile_charts import coverage_chart

_MOST_IN_LEGEND = 10  # depots beside the map: more would run on to a second slide


def parts(findings: Findings) -> Iterator[Part]:
    """Yield the story of a plan of depots."""
    trips = depot_wording_of(findings.display)
    result = findings.result
    picture = picture_of(findings.display, result, findings.neighbours)
    heading, amounts = ("Covers", only_covered(result).loads) if result.problem.radius else ("Load", result.loads)
    loads = list(zip(findings.clusters, map(phrases.number, amounts), strict=True))
    legend = [TextTable.of([trips.site.titled.one, heading], loads)] if result.k <= _MOST_IN_LEGEND else []
    proven = [trips.verdict(findings.proof)] if findings.proof and findings.proof.useful else []
    yield Part("Overview", trips.headline(result), proven, picture, grids=legend, notes=[picture.caption])
    curve = {"": coverage_chart(*trips.coverage(result), trips.unit, trips.whom, height=260)}
    table = _table(findings, trips.site.titled.one)
    yield Part(f"The {trips.site.many}", trips.reach(result), figures=curve, grids=[table], notes=_notes(findings))
    if result.k > 1 and result.problem.radius is None:
        yield Part("The loads", drawing=_loads(findings), notes=_notes(findings))
    yield method_parts.method(findings, _what_was_done(findings))


def loads_of_segments(findings: Findings) -> Part:
    """Return the table of loads for rows that have weights or limits on size, but are not places."""
    return Part("Loads and trips", grids=[_table(findings, "Cluster")], notes=_notes(findings))


def _what_was_done(findings: Findings) -> str:
    data, problem = findings.data, findings.result.problem
    site, measured = findings.display.site, problem.metric.measured
    sentences = [f"{problem.title} on {phrases.count(len(data.rows), 'place')}, with trips measured {measured}."]
    if data.candidates:
        sentences.append(f"The {site.many} were chosen among {phrases.count(len(data.candidates.names), 'candidate')}.")
    if problem.fixed_count:
        sentences.append(f"It keeps {site.count(problem.fixed_count)} of today.")
    if len(data.left_out):
        sentences.append(f"{phrases.count(len(data.left_out), 'row was', 'rows were')} left out.")
    return " ".join(sentences)


def _table(findings: Findings, heading: str) -> TextTable:
    """Return each depot's figures as a table. Below a name that the user gave stands the depot's place."""
    lines = depot_wording_of(findings.display).table(findings.result, findings.names)
    columns = list(lines[0])[2:]
    rows: list[list[Cell | str]] = []
    for j, (line, place) in enumerate(zip(lines, findings.usual_names, strict=True)):
        asides = [place] if findings.display.names_sites and place != findings.names[j] else []
        if j < findings.result.problem.fixed_count:
            asides.append("exists")
        rows.append([Cell(findings.clusters[j].text, ", ".join(asides), j), *(line[column] for column in columns)])
    return TextTable.of([heading, *columns], rows)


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
    notes = [f"A load adds up {phrases.quoted(places.load_name)}." if places.load_name else "A load counts rows."]
    if findings.result.problem.radius is not None:
        notes = ["A place that is covered counts once, for its nearest site."]
    if limits and limits.least:
        notes.append(f"None may be under {phrases.number(limits.least)}.")
    if places.weight_name:
        notes.append(f"Mean trips are weighted by {phrases.quoted(places.weight_name)}.")
    return notes
