"""What can truly be said of a cluster in a few words, such as "big spenders", "no kids at home" or "older"."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.profile_lines import ProfileLine, lines_of
from explorer_core.analysis.describe.profiles import MAX_COLUMNS, Profiles
from explorer_core.analysis.describe.short_titles import LONGEST_TITLE, as_statement, short_titles
from explorer_core.arrays import Array
from explorer_core.data.columns import words_of
from explorer_core.data.variables import Variable
from explorer_core.data.word_suggestions import counted_things
from explorer_core.readers.table import Mask

LONGEST_CLAIM = 55  # characters
SPENDERS = ("top spenders", "big spenders", "low spenders")
AGES = ("older", "younger")
_SHORT = 18  # characters, beyond which a claim is the weaker the longer it is
_LONGEST_ANSWER = 24
_SLIGHT = 0.2  # standard deviations from the overall mean, below which a mean is neither high nor low
_MOST, _NEARLY_ALL = 0.75, 0.9  # of a cluster, for "with children" and for "no children"
_FAR_AHEAD = 1.5  # times the next cluster's total a row, from which the two are not both just "big spenders"
_PLAIN = 0.4  # added to the strength of a claim that anyone can picture
_LARGEST_COUNT = 400  # a median beyond which a plural is more likely money, as "earnings" are
_SENTENCE = re.compile(r"\?$|\b(I|you|we|my|is|are|was|would)\b")
_SIZES = {"length": ("long", "short"), "width": ("wide", "narrow")}
_SELF_EVIDENT = {"gender", "sex", "species", "marital status", "occupation"}  # "Female" needs no "Gender:"


@dataclass(frozen=True, eq=False)
class Claim:
    """A few words about the `line` of some `columns`.

    It `holds` (k,) for some clusters, and suits each by its `strengths` (k,).
    """

    text: str
    line: ProfileLine = field(repr=False)
    columns: frozenset[str]
    holds: Mask
    strengths: Array
    is_total: bool = False


class Claims:
    """`all` that can be claimed of the clusters, in the `clustered` columns or else in the others."""

    def __init__(self, profiles: Profiles, clustered: bool) -> None:
        self.profiles = profiles
        self.topics = topics_of(profiles)
        words = profiles.data.words
        columns = [lines for lines in profiles.columns.values() if lines[0].variable.clustered == clustered]
        columns = [lines for lines in columns if clustered or any(line.differs for line in lines)]
        # Beside the most telling columns, those that mark out a single cluster.
        own = {line.name for j in range(profiles.result.k) for line in profiles.traits(j, clustered)}
        lines = [line for i, each in enumerate(columns) if i < 2 * MAX_COLUMNS or each[0].name in own for line in each]
        parts = [line.variable for line in lines if line.name in words.total and not line.is_rate]
        self.all: list[Claim] = []
        # "High takings" says more than any part of them.
        if len(parts) == len(words.total) > (0 if words.total_name == "spend" else 1) and words.total_name:
            self.all += self._of_total(parts)
        has_total = bool(self.all)
        for line in lines:
            # A name that gave the outcome would leave nothing to find about it.
            bonus = -1.0 if line.name == words.outcome or (has_total and line.name in words.total) else 0.0
            if line.is_rate:
                self.all += self._of_rate(line, bonus)
            else:
                values = profiles.data.values_of(line.variable)
                self.all += self._of_number(line, values, self.topics[line.name], bonus)

    def _of_total(self, parts: list[Variable]) -> Iterator[Claim]:
        data, name = self.profiles.data, self.profiles.data.words.total_name
        values = np.nansum([data.values_of(part) for part in parts], axis=0)
        (total,) = lines_of(Variable("", "number", True), values, self.profiles.result)
        topic = phrases.label(name, LONGEST_TITLE)
        texts = SPENDERS if name == "spend" else (f"highest {topic}", f"high {topic}", f"low {topic}")
        is_high, is_low = self._sides(total, values)
        next_highest = np.sort(total.means[is_high])[-2] if is_high.sum() > 1 else np.inf
        is_top = is_high & (next_highest > 0) & (total.means >= _FAR_AHEAD * next_highest)
        for text, holds in zip(texts, (is_top, is_high & ~is_top, is_low), strict=True):
            yield replace(_claim(text, total, holds, _PLAIN), columns=frozenset(data.words.total), is_total=True)

    def _sides(self, line: ProfileLine, values: Array) -> tuple[Mask, Mask]:
        """Return the clusters that are high, and those that are low, (k,) each.

        Most of the cluster must be on that side of the median, so that a few large values name nothing.
        """
        median = np.nanmedian(values)
        above = values > median if median < np.nanmax(values) else values == median
        below = values < median if median > np.nanmin(values) else values == median
        is_high = (line.deviations >= _SLIGHT) & (self._share(above) > 0.5)
        return is_high, (line.deviations <= -_SLIGHT) & (self._share(below) > 0.5)

    def _of_number(self, line: ProfileLine, values: Array, topic: str, bonus: float) -> Iterator[Claim]:
        known, words = values[~np.isnan(values)], words_of(line.title).split()
        is_high, is_low = self._sides(line, values)
        is_whole_amount = line.is_whole and known.min() >= 0
        things = counted_things(topic) if is_whole_amount and np.median(known) <= _LARGEST_COUNT else ""
        has_none = self._share(values == 0) * bool(things or (is_whole_amount and 1 in known))
        none = ""
        if _SENTENCE.search(line.title) or self.profiles.data.kind.name == "survey":
            high, low = f"{topic}: high", f"{topic}: low"
        elif things and np.quantile(known, 1 - _MOST) == 0 and np.median(known) <= 1:  # some have any, and some none
            high, low, none = f"with {things}", f"mostly no {things}", f"no {things}"
            is_high = (line.deviations >= _SLIGHT) & (self._share(values > 0) >= _MOST)
            is_low, bonus = (line.deviations <= -_SLIGHT) & (has_none >= _MOST), bonus + _PLAIN
        elif line.is_whole and np.ptp(known) == 1:  # such as 1 and 2: codes, more likely than amounts
            high, low = (f"{topic} {line.briefly(value)}" for value in (known.max(), known.min()))
        elif words in (["age"], ["age", "years"]):
            (high, low), bonus = AGES, bonus + _PLAIN
        elif line.is_year and not {"birth", "born"}.isdisjoint(words):
            (low, high), bonus = AGES, bonus + _PLAIN
        elif line.is_year:
            high, low = f"later {topic}", f"earlier {topic}"
        elif since := re.fullmatch(r"(?:days|weeks|months) since (.+)", topic):
            high, low = f"long since {since[1]}", f"recent {since[1]}"
        elif (size := topic.rpartition(" "))[0] and size[2] in _SIZES and " " not in size[0]:
            high, low = (f"{word} {size[0]}" for word in _SIZES[size[2]])
        elif things:
            high, low, none = f"many {things}", f"few {things}", f"no {things}"
        else:
            high, low, none = f"high {topic}", f"low {topic}", f"no {topic}"
        yield _claim(high, line, is_high, bonus)
        if none:
            yield _claim(none, line, is_low & (has_none >= _NEARLY_ALL), bonus + 0.01)
        yield _claim(low, line, is_low, bonus)

    def _of_rate(self, line: ProfileLine, bonus: float) -> Iterator[Claim]:
        """A value names a cluster only if most of its rows have it, counting those that gave no answer."""
        topic, answer = self.topics[line.name], short_answer(line)
        rates = np.nan_to_num(line.means)
        bonus -= 0.5 * (len(answer) > _LONGEST_ANSWER)
        has_it = (line.deviations >= _SLIGHT) & (rates * line.coverage > 0.5)
        if len(text := _answered(line, topic, answer or "yes")) <= LONGEST_CLAIM:
            yield _claim(text, line, has_it, bonus)
        if not answer:
            lacks_it = (line.deviations <= -_SLIGHT) & ((1 - rates) * line.coverage > 0.5)
            yield _claim(_answered(line, topic, "no"), line, lacks_it, bonus)

    def _share(self, rows: Mask) -> Array:
        """Return the share of each cluster's weight that these rows have, (k,)."""
        result = self.profiles.result
        weights = np.bincount(result.labels, result.problem.weights, result.k)
        return np.bincount(result.labels, result.problem.weights * rows, result.k) / np.where(weights, weights, 1)


def _answered(line: ProfileLine, topic: str, answer: str) -> str:
    """Say that a column has this answer: as a person would where a rule can, and else as "topic: answer"."""
    if line.variable.answer:  # one of several that can be ticked
        return f"chose {topic}" if answer == "yes" else f"did not choose {topic}"
    if topic.casefold() in answer.casefold().split() or (topic.casefold() in _SELF_EVIDENT and len(answer) > 3):
        return answer  # "Digit: digit 3" would say it twice
    return as_statement(line.title, topic, answer) or f"{topic}: {answer}"


def _claim(text: str, line: ProfileLine, holds: Mask, bonus: float) -> Claim:
    """Return a claim that is the stronger the more it sets a cluster apart, and the shorter and more whole it is."""
    cost = max(0, len(text) - _SHORT) / 100 + 0.8 * text.count("…")
    return Claim(text, line, frozenset({line.name}), holds, np.minimum(np.abs(line.contrasts), 3) + bonus - cost)


def topics_of(profiles: Profiles) -> dict[str, str]:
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
        elif line.name not in renamed and (topic.istitle() or not any(map(str.istitle, topic.split()[1:]))):
            topic = " ".join(word.lower() if word[1:].islower() else word for word in topic.split())
        topics[line.name] = phrases.contained(topic)
    return topics


def short_answer(line: ProfileLine) -> str:
    """Shorten a line's answers where a part stands for all: "Yes, somewhat rude or Yes, very rude" becomes "yes"."""
    opening = line.levels[0].partition(",")[0]
    if line.answer and line.levels == tuple(each for each in line.variable.levels if each.partition(",")[0] == opening):
        return opening.lower() if opening in ("Yes", "No") else opening
    mildest = min(line.levels, key=len)  # "Disagree" stands for "Strongly disagree" too
    stronger = [level.casefold().endswith(f" {mildest.casefold()}") for level in line.levels if level != mildest]
    return mildest if line.answer and all(stronger) else line.answer
