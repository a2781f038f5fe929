"""The report's and slides' sections on texts: the finding, each topic in turn, and the other columns."""

from collections.abc import Iterator
from dataclasses import replace

from explorer_core import phrases
from explorer_core.analysis.describe import topics
from explorer_core.analysis.describe.description import Description
from explorer_core.analysis.describe.wording import wording_of
from explorer_core.export.story import group_parts, segment_parts
from explorer_core.export.story.findings import Findings
from explorer_core.export.story.parts import Bars, Part, Series
from explorer_core.figures.picture import picture_of


def parts(findings: Findings) -> Iterator[Part]:
    """Yield the story of texts that fall into topics."""
    segments, result = findings.segments, findings.result
    assert segments
    yield from group_parts.findings_first(findings, segments)
    yield from (_topic(findings, segments, j) for j in range(result.k))
    overview = segment_parts.overview(findings, segments, picture_of(findings.display, result, findings.neighbours))
    yield replace(overview, lead=wording_of(findings.display).headline(result))
    yield from segment_parts.other_columns(findings, segments)


def _topic(findings: Findings, segments: Description, j: int) -> Part:
    own = segments.key_phrases[j]
    bars = Bars(
        f"Its {findings.row.many} with each phrase, beside the other topics in grey",
        [phrases.label(phrase.text) for phrase in own],
        [j] * len(own),
        Series.of_shares("This topic", [phrase.share for phrase in own]),
        Series.of_shares("Other topics", [phrase.elsewhere for phrase in own]),
    )
    texts = segment_parts.quoted_texts(segment_parts.typical_texts(findings, segments, j))
    points = [segment_parts.told_apart_by_words(findings, segments, j), *texts]
    is_sample = findings.result.sizes.max() > topics.SAMPLE
    notes = [f"Phrases are counted in a sample of at most {topics.SAMPLE} a topic."] * bool(is_sample)
    return replace(group_parts.group(findings, segments, j, points), drawing=bars if own else None, notes=notes)
