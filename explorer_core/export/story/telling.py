"""The order of the story: the user's own words, then the clusters, and last the method and the proof."""

from dataclasses import replace

from explorer_core import phrases
from explorer_core.analysis.describe.depots import Trips
from explorer_core.export.story import depots, method, segments
from explorer_core.export.story.findings import Findings
from explorer_core.export.story.parts import Story
from explorer_core.limits import MAX_NOTES, MAX_TITLE


def story_of(findings: Findings, title: str = "", notes: str = "") -> Story:
    data, result = findings.data, findings.result
    if described := findings.segments:
        parts = [segments.overview(findings, described)]
        if result.problem.extras:
            parts.append(depots.loads_of_segments(findings))
        parts += segments.descriptions(findings, described)
        parts.append(method.method(findings, described.profiles.method))
        appendix = list(method.evidence(findings, described))
        subject = f"{phrases.count(result.k, 'cluster')} in"
    else:
        trips = Trips(findings.gazetteer)
        parts = [*depots.descriptions(findings, trips), method.method(findings, depots.what_was_done(findings), trips)]
        appendix = []
        subject = f"{phrases.count(result.k, 'depot')} for"
    appendix.append(method.about_the_data(findings))
    file = phrases.label(data.table.name)
    paragraphs = [phrases.label(line.strip(), MAX_NOTES) for line in notes[:MAX_NOTES].splitlines()]
    return Story(
        title=phrases.label(title.strip(), MAX_TITLE) or f"{subject} {file}",
        notes=[paragraph for paragraph in paragraphs if paragraph],
        source=f"From {phrases.count(len(data.rows), 'row')} of {file}",
        parts=[*parts, *(replace(part, on_slides=False) for part in appendix)],
    )
