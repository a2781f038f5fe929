"""The report's and slides' sections on groups of curves: all of them over time, and then each in turn."""

from collections.abc import Iterator
from dataclasses import replace

from explorer_core import phrases
from explorer_core.analysis.describe.wording import wording_of
from explorer_core.data.curve_groups import CurveGroups
from explorer_core.export.story import depot_parts, method_parts, segment_parts
from explorer_core.export.story.findings import Findings
from explorer_core.export.story.parts import Cell, Part, TextTable
from explorer_core.figures.curve_picture import curve_picture


def parts(findings: Findings) -> Iterator[Part]:
    """Yield the story of curves that fall into groups."""
    segments, result = findings.segments, findings.result
    assert segments
    profiles, groups = segments.profiles, CurveGroups.of(findings.data, result.labels, result.k)
    rows: list[list[Cell | str]] = [
        [cluster, groups.label(groups.peak(j)) if groups.shares[j] else "", f"{result.sizes[j]:,}"]
        for j, cluster in enumerate(findings.clusters)
    ]
    headline = wording_of(findings.display).description(profiles)[0]
    grid = TextTable.of(["Cluster", "Highest", "Curves"], rows, words=2)
    yield Part("Overview", headline, [profiles.caution], curve_picture(groups), grids=[grid], notes=[groups.caption])
    if not result.problem.uses_only("outliers"):
        yield depot_parts.loads_of_segments(findings)
    for j in groups.drawn:
        points = [f"{text[0].upper()}{text[1:]}." for text in profiles.trait_texts(j)]
        points += [f"Not clustered on: {text}." for text in profiles.trait_texts(j, clustered=False)[:1]]
        typical = [phrases.label(name, 40) for name in findings.data.row_names(segments.examples.typical[j])]
        points += [f"Most typical: {'; '.join(typical)}."] if typical else []
        picture, title = curve_picture(groups, j), findings.clusters[j].text
        yield Part(title, f"{profiles.size(j)}.", points, picture, notes=[groups.caption], cluster=j)
    yield from segment_parts.other_columns(findings, segments)
    yield method_parts.method(findings, profiles.method)
    yield from (replace(part, on_slides=False) for part in method_parts.evidence(findings, segments))
