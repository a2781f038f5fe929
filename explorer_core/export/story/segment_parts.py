"""The report's and slides' sections on segments: an overview, each in turn, all side by side, and the rules."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.description import Description
from explorer_core.analysis.describe.profile_lines import QUESTION, ProfileLine
from explorer_core.analysis.describe.profiles import Profiles
from explorer_core.analysis.describe.rules import accuracy_text
from explorer_core.analysis.describe.total_shares import Total
from explorer_core.export.story import depot_parts, method_parts
from explorer_core.export.story.findings import Findings
from explorer_core.export.story.parts import Bars, Cell, Part, Series, TextTable
from explorer_core.figures.picture import picture_of

_ACROSS = 6  # clusters side by side: more would not fit on a page
_OWN_LINES = 5  # of the clustered columns, on a segment's slide
_OTHER_LINES = 2  # and of the others
_LONGEST_ANSWER = 40
_LONGEST_TEXT = 110  # about a line of a slide


def parts(findings: Findings) -> Iterator[Part]:
    """Yield the story of rows that fall into segments."""
    segments = findings.segments
    assert segments
    yield overview(findings, segments)
    if not findings.result.problem.uses_only("outliers"):
        yield depot_parts.loads_of_segments(findings)
    yield from _descriptions(findings, segments)
    yield method_parts.method(findings, segments.profiles.method)
    yield from (replace(part, on_slides=False) for part in method_parts.evidence(findings, segments))


def overview(findings: Findings, segments: Description) -> Part:
    profiles, total = segments.profiles, segments.total
    columns = {
        f"{findings.data.kind.noun.capitalize()}s": [f"{size:,}" for size in profiles.result.sizes],
        f"Share of {profiles.whole}": list(map(phrases.share, profiles.shares)),
    }
    points = [profiles.caution]
    if total and findings.result.k > 1:
        points.insert(0, f"{_called(findings, total.leader)} has {total.sentence(total.leader)}")
    picture = picture_of(findings.display, findings.result, findings.neighbours)
    grid = TextTable.of(["Cluster", *columns], list(zip(findings.clusters, *columns.values(), strict=True)))
    return Part("Overview", profiles.headline, points, picture, grids=[grid], notes=[picture.caption])


def _descriptions(findings: Findings, segments: Description) -> Iterator[Part]:
    profiles, k = segments.profiles, findings.result.k
    if segments.total and k > 1:
        yield _total(findings, segments.total)
    for j in range(k):
        yield _segment(findings, segments, j)
    yield Part(
        "The clusters side by side",
        grids=_side_by_side(findings, segments, profiles.clustered, intervals=False),
        notes=[_how_to_read(segments), *profiles.notes],
        on_slides=k <= _ACROSS,
    )
    yield from other_columns(findings, segments)
    if k > 1:
        yield _rules(findings, segments)


def other_columns(findings: Findings, segments: Description) -> Iterator[Part]:
    """Yield the section on the columns that were not clustered, if there are any."""
    profiles, k = segments.profiles, findings.result.k
    if profiles.others and k > 1:
        differing = [line for line in profiles.others if line.differs]
        lines = differing or profiles.others[:_OWN_LINES]
        chance = "Those that differ by no more than chance are left out." if len(lines) < len(profiles.others) else ""
        yield Part(
            "Columns that were not clustered",
            differing[0].sentence if differing else "The clusters differ on none of them by more than chance.",
            grids=_side_by_side(findings, segments, lines, intervals=True),
            notes=[_how_to_read(segments), profiles.left_off(clustered=False), chance, profiles.interval_note],
            on_slides=k <= _ACROSS,
        )


def _how_to_read(segments: Description) -> str:
    return f"{_averages(segments)} Orange is above all rows, and blue below."


def _total(findings: Findings, total: Total) -> Part:
    def series(name: str, shares: Sequence[float]) -> Series:
        texts = list(map(phrases.share, shares))
        return Series(name, shares, texts, "0.0%" if any("." in text for text in texts) else "0%")

    bars = Bars(
        title=f"Each cluster's share of the total, beside its share of {total.whole} in grey",
        labels=[cell.text for cell in findings.clusters],
        clusters=range(findings.result.k),
        own=series("Share of the total", total.shares.tolist()),
        beside=series(f"Share of {total.whole}", total.row_shares.tolist()),
    )
    added = f"The total adds up {phrases.listed(total.columns, 12)}."
    if total.outliers:
        added += f" The rows set aside have the other {phrases.share(total.outliers[0])}."
    lead = f"{_called(findings, total.leader)} has {total.sentence(total.leader)}"
    return Part("Who makes up the total", lead, drawing=bars, notes=[added])


def _segment(findings: Findings, segments: Description, j: int) -> Part:
    profiles, rules, total = segments.profiles, segments.rules, segments.total
    title = findings.clusters[j].text
    lead = f"{profiles.size(j)}. {profiles.sentence(j)}"
    if not profiles.shares[j]:
        return Part(title, lead, cluster=j)
    points = []
    if total:
        points.append(f"It has {total.sentence(j)}")
    texts = typical_texts(findings, segments, j)
    if texts and findings.data.metric.ignores_length:  # an embedding's single numbers tell a reader nothing
        return Part(title, f"{profiles.size(j)}. Its most typical texts:", [*texts, *points], cluster=j)
    if texts:
        points.append(f"A typical text: {texts[0]}")
    if findings.result.k > 1 and (own := rules.of(j)):
        right = f"{accuracy_text(own[0].precision)} of the {phrases.count(own[0].rows, 'row')} that meet it belong here"
        points.append(f"Its main rule: {own[0].text}. {right}{rules.by_weight}.")
    others = profiles.traits(j, clustered=False)[:_OTHER_LINES]
    lines = [*_most_telling(profiles, j), *others]
    rows: list[list[Cell | str]] = []
    for line in lines:
        cells = profiles.cells(line, segments.medians)
        interval = _interval(segments, line, j) if line in others else ""
        label = Cell(_label(line), aside="not clustered" if line in others else "")
        rows.append([label, _figure(line, cells, j, interval), _figure(line, cells)])
    deviations = [float(line.deviations[j]) for line in lines]
    series = Series("Standard deviations", deviations, [f"{value:+.1f}" for value in deviations], "+0.0;-0.0;0.0")
    labels = [_label(line, _LONGEST_ANSWER) for line in lines]
    return Part(
        title,
        lead,
        points,
        Bars("Standard deviations from the overall mean", labels, [j] * len(lines), series),
        grids=[TextTable.of(["", "This cluster", "Overall"], rows)],
        notes=[_averages(segments), "Below a figure is its 95% interval." if others else ""],
        cluster=j,
    )


def typical_texts(findings: Findings, segments: Description, j: int) -> list[str]:
    if findings.text_column is None:
        return []
    data = findings.data
    texts = data.table.text(findings.text_column, data.rows[segments.examples.typical[j]])
    return [phrases.quoted(text, _LONGEST_TEXT) for text in texts if text.strip()]


def _most_telling(profiles: Profiles, j: int) -> list[ProfileLine]:
    """The cluster's traits, and then whatever else lies farthest from the average, one line a column."""
    ranked = sorted(profiles.clustered, key=lambda line: -abs(line.deviations[j]))
    lines: dict[str, ProfileLine] = {}
    for line in (*profiles.traits(j), *ranked):
        lines.setdefault(line.name, line)
    return list(lines.values())[:_OWN_LINES]


def _side_by_side(
    findings: Findings, segments: Description, lines: Sequence[ProfileLine], intervals: bool
) -> list[TextTable]:
    k = findings.result.k
    texts = [segments.profiles.cells(line, segments.medians) for line in lines]

    def row(line: ProfileLine, cells: list[str], part: list[int]) -> list[Cell | str]:
        asides = {j: _interval(segments, line, j) if intervals else "" for j in part}
        return [_label(line), *(_figure(line, cells, j, asides[j]) for j in part), _figure(line, cells)]

    return [
        TextTable.of(
            ["", *(findings.clusters[j] for j in part), "Overall"],
            [row(line, cells, part) for line, cells in zip(lines, texts, strict=True)],
        )
        for part in (part.tolist() for part in np.array_split(np.arange(k), math.ceil(k / _ACROSS)))
    ]


def _rules(findings: Findings, segments: Description) -> Part:
    rules = segments.rules
    rows: list[list[Cell | str]] = []
    for j in np.flatnonzero(segments.profiles.shares).tolist():
        found = f"{accuracy_text(rules.accuracies[j])} of it found"
        cluster = Cell(findings.clusters[j].text, found, cluster=j)
        lines = [[rule.text, f"{rule.rows:,}", accuracy_text(rule.precision)] for rule in rules.of(j)]
        for i, line in enumerate(lines or [["No rule leads here.", "", ""]]):
            rows.append([findings.clusters[j] if i else cluster, *line])
    grid = TextTable.of(["Cluster", "Rule", "Rows", "Correct"], rows, words=2)
    return Part("The rules", rules.sentence, grids=[grid], notes=rules.notes)


def _figure(line: ProfileLine, cells: list[str], j: int | None = None, interval: str = "") -> Cell:
    """Cluster j's figure, or that of all rows, above its interval and the rows that it was counted over."""
    aside = ", ".join(filter(None, [interval, f"of {line.basis(j)}" if line.basis(j) else ""]))
    return Cell(cells[-1], aside) if j is None else Cell(cells[j], aside, deviation=line.deviations[j])


def _label(line: ProfileLine, longest: int = QUESTION) -> str:
    column = phrases.label(line.name, longest)
    colon = "" if column.endswith(("?", ":")) else ":"
    return f"{column}{colon} {phrases.label(line.answer, _LONGEST_ANSWER)}" if line.answer else column


def _interval(segments: Description, line: ProfileLine, j: int) -> str:
    """Write cluster j's 95% interval for a mean or a rate; "" for a median, which has none."""
    return "" if segments.medians and line.variable.form in ("number", "ordered") else line.interval(j)


def _averages(segments: Description) -> str:
    units = f"{'Medians' if segments.medians else 'Means'} are in the file's units, and percentages are rates."
    return f"{units} {segments.data.kind.glossary}".strip()


def _called(findings: Findings, j: int) -> str:
    name = findings.names[j]
    return name if name == findings.clusters[j].text else f"Cluster {j + 1}, {phrases.quoted(name)},"
