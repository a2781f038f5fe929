"""The report's and slides' sections on groups of curves: all of them over time, and then each in turn."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.wording import wording_of
from explorer_core.data.columns import label_column
from explorer_core.data.curve_groups import CurveGroups
from explorer_core.export.story import group_parts, segment_parts
from explorer_core.export.story.findings import Findings
from explorer_core.export.story.parts import Part
from explorer_core.figures.curve_picture import curve_picture


def parts(findings: Findings) -> Iterator[Part]:
    """Yield the story of curves that fall into groups."""
    segments, result = findings.segments, findings.result
    assert segments
    profiles, groups = segments.profiles, CurveGroups.of(findings.data, result.labels, result.k)
    yield from group_parts.findings_first(findings, segments, curve_picture(groups))
    for j in (j for j in group_parts.in_order(findings, segments) if j in groups.drawn):
        traits = groups.traits(j)[: -1 if len(groups.drawn) > 1 else None]  # the last compares it with all the others
        typical = [phrases.label(name, 40) for name in findings.data.row_names(segments.examples.typical[j])]
        points = [f"{group_parts.capitalised(', and is '.join(traits))}.", _told_apart(findings, groups, j)]
        points += [f"Most typical: {'; '.join(typical)}."] if typical and label_column(findings.data.table) else []
        part = group_parts.group(findings, segments, j, points)
        yield replace(part, drawing=curve_picture(groups, j), notes=[groups.caption, *part.notes])
    headline = wording_of(findings.display).description(profiles)[0]
    yield replace(segment_parts.overview(findings, segments, None), lead=headline)
    yield from segment_parts.other_columns(findings, segments)


def _told_apart(findings: Findings, groups: CurveGroups, j: int) -> str:
    """Say when group j lies farthest from the group that is most like it."""
    if (other := group_parts.most_like(groups.means, groups.shares, j)) is None:
        return ""
    step = int(np.abs(groups.means[j] - groups.means[other]).argmax())
    own, theirs = groups.means[[j, other], step]
    figures = f"{groups.amount(own)} against {groups.amount(theirs)}"
    return group_parts.compared(
        findings, other, f"is {'higher' if own > theirs else 'lower'} {groups.when(step)} ({figures})"
    )
