"""The report's and slides' sections on texts: an overview, each topic in turn, and the other columns."""

from collections.abc import Iterator
from dataclasses import replace

from explorer_core import phrases
from explorer_core.analysis.describe import topics
from explorer_core.analysis.describe.description import Description
from explorer_core.analysis.describe.wording import wording_of
from explorer_core.export.story import depot_parts, method_parts, segment_parts
from explorer_core.export.story.findings import Findings
from explorer_core.export.story.parts import Bars, Part, Series

_MOST_OTHERS = 2  # traits in the other columns


def parts(findings: Findings) -> Iterator[Part]:
    """Yield the story of texts that fall into topics."""
    segments, result, wording = findings.segments, findings.result, wording_of(findings.display)
    assert segments
    yield replace(segment_parts.overview(findings, segments), lead=wording.headline(result))
    if not result.problem.uses_only("outliers"):
        yield depot_parts.loads_of_segments(findings)
    for j in range(result.k):
        yield _topic(findings, segments, j)
    yield from segment_parts.other_columns(findings, segments)
    yield method_parts.method(findings, wording.source(result))
    yield from (replace(part, on_slides=False) for part in method_parts.evidence(findings, segments))


def _topic(findings: Findings, segments: Description, j: int) -> Part:
    def series(name: str, shares: list[float]) -> Series:
        return Series(name, shares, list(map(phrases.share, shares)), "0%")

    own, profiles = segments.key_phrases[j], segments.profiles
    bars = Bars(
        "Key phrases: the share of its texts that have each, and of the others in grey",
        [phrases.label(phrase.text) for phrase in own],
        [j] * len(own),
        series("This topic", [phrase.share for phrase in own]),
        series("Other topics", [phrase.elsewhere for phrase in own]),
    )
    texts = segment_parts.typical_texts(findings, segments, j)
    others = profiles.trait_texts(j, clustered=False)[:_MOST_OTHERS]
    is_sample = findings.result.sizes.max() > topics.SAMPLE
    return Part(
        findings.clusters[j].text,
        f"{profiles.size(j)}.{' Its most typical texts:' * bool(texts)}",
        texts,
        bars if own else None,
        notes=[
            f"In the other columns: {'; '.join(others)}." if others else "",
            f"Phrases are counted in a sample of at most {topics.SAMPLE} texts a topic." if is_sample else "",
        ],
        cluster=j,
    )
