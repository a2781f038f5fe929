"""Suggested names for clusters, such as "High spend, no children": a few claims, each true of most of the cluster."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.key_words import text_column
from explorer_core.analysis.describe.profile_lines import ProfileLine, lines_of
from explorer_core.analysis.describe.profiles import MAX_COLUMNS, NOTABLE, Profiles
from explorer_core.analysis.describe.short_titles import LONGEST_TITLE, short_titles
from explorer_core.analysis.describe.topics import key_phrases, topic_names
from explorer_core.analysis.describe.typical_rows import examples_of
from explorer_core.arrays import Array
from explorer_core.data.columns import words_of
from explorer_core.data.variables import Variable
from explorer_core.readers.table import Mask

LONGEST = 60  # characters in a cluster's name
_ROOM = LONGEST - 5  # which leaves room for a number in brackets
_SHORT = 36  # a name takes a second claim unasked if it stays within this
_LONG = 48  # or within this, to rule out other clusters
_LONGEST_ANSWER = 24
_SLIGHT = 0.2  # standard deviations from the overall mean, below which a mean is neither high nor low
_NEARLY_ALL = 0.9  # of a cluster, for "no children"
_EMBEDDING = 32  # from this many numbered columns, no single one says anything
_SENTENCE = re.compile(r"\?$|\b(I|you|we|my|is|are|was|would)\b")


@dataclass(frozen=True, eq=False)
class Claim:
    """A part of a name, about the `line` of some `columns`.

    It `holds` (k,) for some clusters, and suits each by its `strengths` (k,).
    """

    text: str
    line: ProfileLine = field(repr=False)
    columns: frozenset[str]
    holds: Mask
    strengths: Array


def suggested_names(profiles: Profiles) -> list[str]:
    """Return a different short name for each cluster. One that nothing sets apart is "Average"."""
    data, result = profiles.data, profiles.result
    names = data.kind.suggested_names(data, result.labels, result.k)
    is_embedding = _is_embedding(profiles)
    if not names and (is_embedding or len(data.names) >= _EMBEDDING) and (column := text_column(data.table)):
        topics = key_phrases(data, result, column)
        names = topic_names(topics) if any(topics) else []
    if not names:
        names = _names(profiles, _Claims(profiles, clustered=not is_embedding).all, is_embedding)
    names = [phrases.label(name, _ROOM) for name in names]
    return [name if names.count(name) == 1 else f"{name} ({j + 1})" for j, name in enumerate(names)]


def _is_embedding(profiles: Profiles) -> bool:
    """Return whether the clustered columns are a vector's numbers, such as "e0" to "e383"."""
    data = profiles.data
    stems = Counter(re.sub(r"[\W\d_]+", "", name) for name in data.names)
    numbered = max(stems.values(), default=0)
    are_many = numbered >= _EMBEDDING or (numbered > 1 and data.metric.ignores_length)
    in_vectors = any(parts[0] in data.features for parts in data.table.vectors.values())
    return in_vectors or (are_many and numbered >= _NEARLY_ALL * len(data.names))


def _names(profiles: Profiles, claims: Sequence[Claim], is_embedding: bool) -> list[str]:
    k = profiles.result.k
    chosen = [_chosen(claims, j, profiles.shares > 0) for j in range(k)]
    for j, twins in enumerate(_twins(chosen, profiles)):
        if twins and (own := [claim for claim in claims if claim.holds[j] and not claim.holds[twins].any()]):
            best = max(own, key=lambda claim: claim.strengths[j])
            kept = [claim for claim in chosen[j][:1] if _go_together(claim, best, _ROOM)]
            chosen[j] = [*kept, best]
    names = []
    typical = examples_of(profiles.result).typical if is_embedding and k > 1 else None
    for j, twins in enumerate(_twins(chosen, profiles)):
        parts = [claim.text for claim in chosen[j]] or ["mixed" if profiles.traits(j) else "average"]
        if not profiles.shares[j]:
            parts = ["empty"]
        elif typical and (twins or not chosen[j]):  # what the other columns cannot name is called after a typical row
            parts = [f"like {re.sub('^Row', 'row', profiles.data.row_names(typical[j][:1])[0])}"]
        elif twins and (line := profiles.parting([j, *twins])):
            figure = _figure(line, j, _topics(profiles)[line.name])
            kept_parts = [claim.text for claim in chosen[j] if claim.line.name != line.name][:1]
            parts = [*(part for part in kept_parts if len(f"{part}, {figure}") <= _ROOM), figure]
        name = ", ".join(parts)
        names.append(name[0].upper() + name[1:])
    return names


def _chosen(claims: Sequence[Claim], j: int, filled: Mask) -> list[Claim]:
    """Choose cluster j's strongest claim, and a second: one that rules out other clusters that the first fits."""
    rivals = filled & (np.arange(len(filled)) != j)
    own = [claim for claim in claims if claim.holds[j]]
    if not (notable := [claim for claim in own if abs(claim.line.contrasts[j]) >= NOTABLE]):
        return []
    first = max(notable, key=lambda claim: claim.strengths[j] - 0.3 * claim.holds[rivals].sum() / len(filled))
    rivals &= first.holds
    if telling := [claim for claim in own if _go_together(first, claim, _LONG) and not claim.holds[rivals].all()]:
        return [first, max(telling, key=lambda claim: claim.strengths[j] + 2 * (~claim.holds[rivals]).mean())]
    fitting = [claim for claim in notable if _go_together(first, claim, _SHORT)]
    return [first, *sorted(fitting, key=lambda claim: -claim.strengths[j])[:1]]


def _go_together(first: Claim, second: Claim, room: int) -> bool:
    return first.columns.isdisjoint(second.columns) and len(f"{first.text}, {second.text}") <= room


def _twins(chosen: Sequence[Sequence[Claim]], profiles: Profiles) -> list[list[int]]:
    """Return, for each cluster, the others that have the same claims in any order."""
    texts = [{claim.text for claim in own} for own in chosen]
    filled = np.flatnonzero(profiles.shares).tolist()
    return [[i for i in filled if i != j and texts[i] == own] for j, own in enumerate(texts)]


def _figure(line: ProfileLine, j: int, topic: str) -> str:
    figure = line.written(line.means[j])
    return f"{topic}: {figure} {_answer(line) or 'yes'}" if line.is_rate else f"{topic} about {figure}"


class _Claims:
    """`all` that can be claimed of the clusters, in the `clustered` columns or else in the others."""

    def __init__(self, profiles: Profiles, clustered: bool) -> None:
        self.profiles = profiles
        self.topics = _topics(profiles)
        words = profiles.data.words
        columns = [lines for lines in profiles.columns.values() if lines[0].variable.clustered == clustered]
        columns = [lines for lines in columns if clustered or any(line.differs for line in lines)]
        # Beside the most telling columns, those that mark out a single cluster.
        own = {line.name for j in range(profiles.result.k) for line in profiles.traits(j, clustered)}
        lines = [line for i, each in enumerate(columns) if i < 2 * MAX_COLUMNS or each[0].name in own for line in each]
        parts = [line.variable for line in lines if line.name in words.total and not line.is_rate]
        self.all: list[Claim] = []
        if len(parts) == len(words.total) > 1 and words.total_name:  # "high spend" says more than any part of it
            values = np.nansum([profiles.data.values_of(part) for part in parts], axis=0)
            (total,) = lines_of(Variable("", "number", True), values, profiles.result)
            self.all += self._of_number(total, values, phrases.label(words.total_name, LONGEST_TITLE), bonus=0.3)
            self.all = [replace(claim, columns=frozenset(words.total)) for claim in self.all]
        has_total = bool(self.all)
        for line in lines:
            # A name that gave the outcome would leave nothing to find about it.
            bonus = -1.0 if line.name == words.outcome or (has_total and line.name in words.total) else 0.0
            if line.is_rate:
                self.all += self._of_rate(line, bonus)
            else:
                values = profiles.data.values_of(line.variable)
                self.all += self._of_number(line, values, self.topics[line.name], bonus)

    def _of_number(self, line: ProfileLine, values: Array, topic: str, bonus: float) -> Iterator[Claim]:
        """A mean is high only if most of the cluster is above the median, so that a few large values name nothing."""
        known = values[~np.isnan(values)]
        median, words = np.median(known), words_of(line.title).split()
        above = values > median if median < known.max() else values == median
        below = values < median if median > known.min() else values == median
        is_none = (self._share(values == 0) >= _NEARLY_ALL) & (
            known.min() == 0 and line.is_whole and 1 in known
        )  # a count
        if _SENTENCE.search(line.title) or self.profiles.data.kind.name == "survey":
            high, low, none = f"{topic}: high", f"{topic}: low", f"{topic}: 0"
        elif line.is_whole and np.ptp(known) == 1:  # such as 1 and 2: codes, more likely than amounts
            high, low = (f"{topic} {line.briefly(value)}" for value in (known.max(), known.min()))
            none = low
        elif words == ["age"]:
            high, low, none = "older", "younger", "aged 0"
        elif line.is_year:
            is_birth = not {"birth", "born"}.isdisjoint(words)
            high, low, none = ("younger", "older", "") if is_birth else (f"later {topic}", f"earlier {topic}", "")
        else:
            high, low, none = f"high {topic}", f"low {topic}", f"no {topic}"
        is_low = (line.deviations <= -_SLIGHT) & (self._share(below) > 0.5)
        yield _claim(high, line, (line.deviations >= _SLIGHT) & (self._share(above) > 0.5), bonus)
        yield _claim(none, line, is_low & is_none, bonus + 0.01)
        yield _claim(low, line, is_low, bonus)

    def _of_rate(self, line: ProfileLine, bonus: float) -> Iterator[Claim]:
        """A value names a cluster only if most of its rows have it, counting those that gave no answer."""
        topic, answer = self.topics[line.name], _answer(line)
        rates = np.nan_to_num(line.means)
        bonus -= 0.5 * (len(answer) > _LONGEST_ANSWER)
        has_it = (line.deviations >= _SLIGHT) & (rates * line.coverage > 0.5)
        # "Digit: digit 3" would say it twice.
        text = answer if topic.casefold() in answer.casefold().split() else f"{topic}: {answer or 'yes'}"
        if len(text) <= _ROOM:
            yield _claim(text, line, has_it, bonus)
        if not answer:
            lacks_it = (line.deviations <= -_SLIGHT) & ((1 - rates) * line.coverage > 0.5)
            yield _claim(f"{topic}: no", line, lacks_it, bonus)

    def _share(self, rows: Mask) -> Array:
        """Return the share of each cluster's weight that these rows have, (k,)."""
        result = self.profiles.result
        weights = np.bincount(result.labels, result.problem.weights, result.k)
        return np.bincount(result.labels, result.problem.weights * rows, result.k) / np.where(weights, weights, 1)


def _claim(text: str, line: ProfileLine, holds: Mask, bonus: float) -> Claim:
    """Return a claim that is the stronger the more it sets a cluster apart, and the shorter and more whole it is."""
    cost = max(0, len(text) - _SHORT // 2) / 100 + 0.15 * text.count("…")
    return Claim(text, line, frozenset({line.name}), holds, np.minimum(np.abs(line.contrasts), 3) + bonus - cost)


def _topics(profiles: Profiles) -> dict[str, str]:
    """Return each column's short title as it stands within a name, by the column's name."""
    lines = [each[0] for each in profiles.columns.values()]
    short = short_titles([line.title for line in lines])
    ticked = Counter(line.variable.answer.level for line in lines if line.variable.answer)
    renamed = dict(profiles.data.given_words.renamed)
    topics = {}
    for line in lines:
        topic, answer = short[line.title], line.variable.answer
        if answer and ticked[answer.level] == 1:
            topic = phrases.label(str(answer.level), LONGEST_TITLE)
        elif line.name not in renamed and (topic.istitle() or topic == topic.capitalize()):
            topic = " ".join(word.lower() if word[1:].islower() else word for word in topic.split())
        topics[line.name] = topic
    return topics


def _answer(line: ProfileLine) -> str:
    """Shorten a line's answers where a part stands for all: "Yes, somewhat rude or Yes, very rude" becomes "Yes"."""
    opening = line.levels[0].partition(",")[0]
    if line.answer and [level for level in line.variable.levels if level.partition(",")[0] == opening] == [
        *line.levels
    ]:
        return opening.lower() if opening in ("Yes", "No") else opening
    mildest = min(line.levels, key=len)  # "Disagree" stands for "Strongly disagree" too
    stronger = [level.casefold().endswith(f" {mildest.casefold()}") for level in line.levels if level != mildest]
    return mildest if line.answer and all(stronger) else line.answer
