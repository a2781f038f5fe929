"""The order of the story: the user's own words, then the clusters, and last the method and the proof."""

from dataclasses import replace

from explorer_core import phrases
from explorer_core.analysis.describe.depot_wording import DepotWording
from explorer_core.export.story import depot_parts, method_parts, segment_parts
from explorer_core.export.story.findings import Findings
from explorer_core.export.story.parts import Story
from explorer_core.limits import MAX_NOTES, MAX_TITLE


def story_of(findings: Findings, title: str = "", notes: str = "") -> Story:
    data, result = findings.data, findings.result
    if described := findings.segments:
        parts = [segment_parts.overview(findings, described)]
        if result.problem.extras:
            parts.append(depot_parts.loads_of_segments(findings))
        parts += segment_parts.descriptions(findings, described)
        parts.append(method_parts.method(findings, described.profiles.method))
        appendix = list(method_parts.evidence(findings, described))
        subject = f"{phrases.count(result.k, 'cluster')} in"
    else:
        trips = DepotWording(findings.display)
        parts = [
            *depot_parts.descriptions(findings, trips),
            method_parts.method(findings, depot_parts.what_was_done(findings), trips),
        ]
        appendix = []
        subject = f"{phrases.count(result.k, 'depot')} for"
    appendix.append(method_parts.about_the_data(findings))
    file = phrases.label(data.table.name)
    paragraphs = [phrases.label(line.strip(), MAX_NOTES) for line in notes[:MAX_NOTES].splitlines()]
    return Story(
        title=phrases.label(title.strip(), MAX_TITLE) or f"{subject} {file}",
        notes=[paragraph for paragraph in paragraphs if paragraph],
        source=f"From {phrases.count(len(data.rows), 'row')} of {file}",
        parts=[*parts, *(replace(part, on_slides=False) for part in appendix)],
    )
