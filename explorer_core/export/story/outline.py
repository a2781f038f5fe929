"""`story_of`: the sections of the report and the slides, in order, for any kind of data."""

from explorer_core import phrases
from explorer_core.export.story import curve_parts, depot_parts, method_parts, outlier_parts, segment_parts, topic_parts
from explorer_core.export.story.findings import Findings
from explorer_core.export.story.parts import Story
from explorer_core.limits import MAX_NOTES, MAX_TITLE

# By `Kind.story`: its parts, and the title that it has until the user gives one. Depots have the user's noun.
_STORIES = {
    "segments": (segment_parts.parts, "cluster", "in"),
    "curves": (curve_parts.parts, "cluster", "in"),
    "topics": (topic_parts.parts, "topic", "in"),
    "depots": (depot_parts.parts, "", "for"),
}


def story_of(findings: Findings, title: str = "", notes: str = "") -> Story:
    """Return the user's title and notes, then the clusters, and last the method, the proof and the data."""
    data = findings.data
    parts, noun, preposition = _STORIES[findings.display.story]
    subject = f"{(phrases.Noun.of(noun) if noun else findings.display.site).count(findings.result.k)} {preposition}"
    file = phrases.label(data.table.name)
    paragraphs = [phrases.label(line.strip(), MAX_NOTES) for line in notes[:MAX_NOTES].splitlines()]
    sections = [*parts(findings), method_parts.about_the_data(findings)]
    method = [part.title for part in sections].index("Method and proof")
    sections[method:method] = outlier_parts.parts(findings)
    return Story(
        title=phrases.label(title.strip(), MAX_TITLE) or f"{subject} {file}",
        notes=[paragraph for paragraph in paragraphs if paragraph],
        source=f"From {phrases.count(data.n_used, data.kind.noun)} of {file}",
        parts=sections,
    )
