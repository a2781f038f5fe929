"""The report's and slides' sections on texts: the finding, each topic in turn, and the other columns."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe import topics
from explorer_core.analysis.describe.description import Description
from explorer_core.analysis.describe.profile_lines import MISSING
from explorer_core.analysis.describe.topic_halves import SHORT
from explorer_core.analysis.describe.wording import wording_of
from explorer_core.data.texts.words import words_in
from explorer_core.export.story import group_parts, segment_parts
from explorer_core.export.story.findings import Findings
from explorer_core.export.story.parts import Bars, Cell, Part, Series, TextTable
from explorer_core.figures.picture import picture_of

_MOST_IN_SUMMARY = 24  # topics, which fit on two slides
_ALIKE = 0.25  # the cosine between two topics, below which no reader would see a likeness
_COMMON = 0.15  # of a topic's texts: a rarer phrase does not tell it from another


def parts(findings: Findings) -> Iterator[Part]:
    """Yield the story of texts that fall into topics."""
    segments, result = findings.segments, findings.result
    assert segments
    yield from group_parts.findings_first(findings, segments)
    yield from _summary(findings, segments)
    yield from (_topic(findings, segments, j) for j in group_parts.in_order(findings, segments))
    overview = segment_parts.overview(findings, segments, picture_of(findings.display, result, findings.neighbours))
    yield replace(overview, lead=wording_of(findings.display).headline(result))
    yield from segment_parts.other_columns(findings, segments)


def _summary(findings: Findings, segments: Description) -> Iterator[Part]:
    """Yield one table of the topics, each with two texts that show what its name stands for, if texts are short."""
    k, shares, texts = findings.result.k, segments.profiles.shares, segments.quotations
    if not 1 < k <= _MOST_IN_SUMMARY or sum(len(text) <= SHORT for own in texts for text in own) <= k:
        return
    rows: list[list[Cell | str]] = []
    for j in group_parts.in_order(findings, segments):
        quotations = [phrases.quoted(text, SHORT) for text in texts[j]] or [MISSING] * 2
        rows.append([Cell(findings.captions[j], cluster=j), *quotations, phrases.share(shares[j])])
    grid = TextTable.of(["Topic", "Some write", "Others write", "Share"], rows, words=3)
    yield Part(f"The {findings.group.count(k)}, in their own words", grids=[grid])


def _plain(text: str) -> str:
    """Return a text's words without capitals or punctuation, as key phrases are counted."""
    return " ".join(words_in(text))


def _topic(findings: Findings, segments: Description, j: int) -> Part:
    own = sorted(segments.key_phrases[j], key=lambda phrase: -phrase.share)
    bars = Bars(
        f"{findings.row.titled.many} that use each phrase: in this topic, and in the others in pale grey",
        [phrases.label(phrase.text) for phrase in own],
        [j] * len(own),
        Series.of_shares("This topic", [phrase.share for phrase in own]),
        Series.of_shares("Other topics", [phrase.elsewhere for phrase in own]),
    )
    texts = segment_parts.typical_texts(findings, segments, j)
    points = [f"{opening}: {text}" for opening, text in zip(("Some write", "Others write"), texts, strict=False)]
    for line in segments.profiles.traits(j, clustered=False)[:1]:
        if line.answer and line.means[j] * line.coverage[j] > 0.5:  # such as the label that an agent gave each
            marked = f"{phrases.quoted(line.answer.replace('_', ' '))} under {phrases.quoted(line.title)}"
            points.insert(0, f"{group_parts.figure(line, j)} are filed as {marked}.")
    points.append(_told_apart(findings, segments, j))
    is_sample = findings.result.sizes.max() > topics.SAMPLE
    notes = [f"Phrases are counted in a sample of at most {topics.SAMPLE} a topic."] * bool(is_sample)
    part = group_parts.group(findings, segments, j, points)
    return replace(part, drawing=bars if own else None, notes=[*notes, *part.notes])


def _told_apart(findings: Findings, segments: Description, j: int) -> str:
    """Name the cluster of texts that is most like cluster j, and the key phrases that j has far more often; or ""."""
    data, result = findings.data, findings.result
    are_clear = [not group_parts.is_catch_all(findings, i) for i in range(result.k)]  # a catch-all is near every topic
    # By direction, as the middle of a loose topic lies near the origin, and so near every other.
    lengths = np.linalg.norm(result.solution.sites, axis=1, keepdims=True)
    directions = result.solution.sites / np.where(lengths > 0, lengths, 1)
    other = group_parts.most_like(directions, segments.profiles.shares * are_clear, j)
    if other is None or findings.text_column is None or directions[j] @ directions[other] < _ALIKE:
        return ""
    rows = (data.rows[result.labels == i][: topics.SAMPLE] for i in (j, other))
    own, theirs = ([_plain(text) for text in data.table.text(findings.text_column, each)] for each in rows)

    def share(phrase: str, texts: list[str]) -> float:
        singular = _plain(phrase).removesuffix("s")  # "cards" does not tell a topic from one on a "card"
        return sum(singular in text for text in texts) / max(len(texts), 1)

    candidates = [phrase.text for phrase in segments.key_phrases[j] if phrase.share >= _COMMON]
    telling = [phrase for phrase in candidates if share(phrase, own) > 2 * share(phrase, theirs)][:2]
    return group_parts.compared(findings, other, f"has more on {phrases.listed(telling)}") if telling else ""
