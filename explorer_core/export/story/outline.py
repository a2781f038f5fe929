"""`story_of`: the sections of the report and the slides, in order, for any kind of data."""

from dataclasses import replace

from explorer_core import phrases
from explorer_core.export.story import curve_parts, depot_parts, method_parts, outlier_parts, segment_parts, topic_parts
from explorer_core.export.story.findings import Findings
from explorer_core.export.story.last_slide import last_slide
from explorer_core.export.story.parts import Story
from explorer_core.limits import MAX_NOTES, MAX_TITLE

# By `Kind.story`: its parts, and the word between the groups and the rows in the title that it has by default.
_STORIES = {
    "segments": (segment_parts.parts, "among"),
    "curves": (curve_parts.parts, "among"),
    "topics": (topic_parts.parts, "in"),
    "depots": (depot_parts.parts, "for"),
}


def story_of(findings: Findings, title: str = "", notes: str = "") -> Story:
    """Return the user's title and notes, the finding, the clusters, and last the method, the proof and the data."""
    data, segments = findings.data, findings.segments
    parts, preposition = _STORIES["topics" if segments and segments.key_phrases else findings.display.story]
    paragraphs = [phrases.label(line.strip(), MAX_NOTES) for line in notes[:MAX_NOTES].splitlines()]
    appendix = [method_parts.method(findings)]
    if segments:
        has_loads = not findings.result.problem.uses_only("outliers")
        loads = [depot_parts.loads_of_segments(findings)] if has_loads else []
        appendix = [*loads, *appendix, *method_parts.evidence(findings, segments)]
    appendix = [replace(part, on_slides=False) for part in (*appendix, method_parts.about_the_data(findings))]
    subject = f"{findings.group.count(findings.result.k)} {preposition} {findings.row.count(data.n_used)}"
    return Story(
        title=phrases.label(title.strip(), MAX_TITLE) or subject,
        notes=[paragraph for paragraph in paragraphs if paragraph],
        source=f"From {phrases.label(data.table.name)}",
        parts=[*parts(findings), *outlier_parts.parts(findings), last_slide(findings), *appendix],
    )
