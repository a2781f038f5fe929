"""Clusters of texts as topics: their key phrases, their names, and the words for their results."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.segment_wording import Wording
from explorer_core.data.dataset import Dataset
from explorer_core.data.texts.words import IDEOGRAPHS, UNSPACED, clauses_in
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.solution import members
from explorer_core.readers.table import spread_rows
from explorer_core.runtime.threads import SKLEARN_IMPORT

if TYPE_CHECKING:
    from explorer_core.analysis.describe.profiles import Profiles

SAMPLE = 500  # texts read of each topic
_READ = 500  # characters of each
_MOST_PHRASES = 5
_MOST_WORDS = 3  # in a phrase
_LEAST_LIFT = 2  # times as common in its topic as in the others
_LONGER = 0.6  # a phrase is preferred to its part if it covers this share of the part's texts
_EVERYWHERE = 0.05  # a word in this share of most topics' texts is grammar, or the subject of the whole file
_STEM = 4  # letters by which "charge" and "charged" count as one word
_NAMING = 0.1  # the share of its texts from which a second phrase names a topic
_NAME = 32  # characters within which a name takes another phrase


@dataclass(frozen=True)
class KeyPhrase:
    """A phrase, with the share of a topic's texts that have it, and that of the other texts."""

    text: str
    share: float
    elsewhere: float


def key_phrases(data: Dataset, result: Clustering, column: str) -> list[list[KeyPhrase]]:
    """Return for each cluster the phrases that mark it out, the most telling first. Each is in two different texts."""
    with SKLEARN_IMPORT:
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    shares, repeated = [], []
    for rows in members(result.labels, result.k):
        texts = Counter(data.table.text(column, data.rows[rows[spread_rows(len(rows), SAMPLE)]]))
        uses, different = Counter[str](), Counter[str]()
        for text, times in texts.items():
            in_text = set(_phrases_in(text[:_READ]))
            different.update(in_text)
            uses.update(dict.fromkeys(in_text, times))
        size = texts.total()
        shares.append({phrase: n / size for phrase, n in uses.items()})
        repeated.append(sorted(phrase for phrase, n in different.items() if n > 1))
    everywhere = Counter(phrase for own in shares for phrase, share in own.items() if share >= _EVERYWHERE)
    fillers = ENGLISH_STOP_WORDS | {word for word, n in everywhere.items() if n > max(2, 0.75 * result.k)}
    found = []
    for j, own in enumerate(shares):
        others = np.where(np.arange(result.k) == j, 0, result.sizes) / max(1, result.sizes.sum() - result.sizes[j])
        fit = [phrase for phrase in repeated[j] if not any(_is_filler(end, fillers) for end in _ends(phrase))]
        elsewhere = others @ np.array([[each.get(phrase, 0.0) for phrase in fit] for each in shares])
        found.append(_most_telling(list(map(KeyPhrase, fit, map(own.__getitem__, fit), elsewhere.tolist()))))
    return found


def topic_names(topics: Sequence[Sequence[KeyPhrase]]) -> list[str]:
    """Return a different name for each topic, from its first key phrases."""
    names = []
    for own in topics:
        # Of two topics that begin with the same phrase, each goes on with one that the other lacks.
        twins = [other for other in topics if other is not own and other and own and other[0].text == own[0].text]
        taken = {each.text for other in twins for each in other}
        more = [each.text for each in own[1:] if each.text not in taken and (twins or each.share >= _NAMING)]
        texts = [own[0].text, *more[:1]] if own else ["mixed"]
        name = ", ".join(texts if twins or len(", ".join(texts)) <= _NAME else texts[:1])
        names.append(phrases.label(name[0].upper() + name[1:], _NAME + 16))
    return [name if names.count(name) == 1 else f"{name} ({j + 1})" for j, name in enumerate(names)]


class TopicWording(Wording):
    """The words for texts that fall into topics. A topic is called after its key phrases until it is named."""

    def headline(self, result: Clustering) -> str:
        row = self.display.dataset.words.row
        texts = f"{row.count(len(result.labels))} of {self.display.dataset.table.name}"
        if aside := len(result.outlier_rows):
            texts += f" (less {aside:,} set aside)"
        if result.k == 1:
            return f"One topic holds the {texts}."
        sizes = result.sizes
        span = f"{sizes.min():,} to {sizes.max():,} {row.many}" if np.ptp(sizes) else f"{sizes[0]:,} each"
        return f"The {texts} fall into {result.k} topics of {span}."

    def description(self, profiles: "Profiles") -> tuple[str, str]:
        result = (profiles.outliers or profiles).result
        return self.headline(result), self.source(result)

    def source(self, result: Clustering) -> str:
        data = self.display.dataset
        left_out = f" {phrases.count(n, 'row was', 'rows were')} left out." if (n := len(data.left_out)) else ""
        left_out = data.words.reworded(left_out)
        return f"{result.problem.title} on {data.kind.summary(data)[:-1]}, {self.cost_clause(result.cost)}.{left_out}"

    def default_names(self, result: Clustering) -> list[str]:
        data = self.display.dataset
        return topic_names(key_phrases(data, result, data.transform.columns[0]))


def _phrases_in(text: str) -> Iterator[str]:
    """Yield every run of a few words within a clause or, in a script without spaces, of a few letters."""
    for words in map(str.split, clauses_in(text)):
        for i, word in enumerate(words):
            if UNSPACED.search(word):
                sizes = range(2, 7) if IDEOGRAPHS.search(word) else range(4, 13)
                yield from (word[at : at + size] for size in sizes for at in range(len(word) - size + 1))
            else:
                yield from (" ".join(words[i:end]) for end in range(i + 1, min(i + _MOST_WORDS, len(words)) + 1))


def _ends(phrase: str) -> tuple[str, str]:
    return phrase.partition(" ")[0], phrase.rpartition(" ")[2]


def _is_filler(word: str, fillers: frozenset[str]) -> bool:
    """Return whether no phrase should begin or end with this word. Two Latin letters are usually grammar."""
    return (
        word in fillers
        or word.endswith("n't")
        or word.partition("'")[0] in fillers
        or (word.isascii() and len(word) < 3)
    )


def _most_telling(candidates: list[KeyPhrase]) -> list[KeyPhrase]:
    """Return the best few phrases that have no word in common, each as long as most of its texts have it."""
    ranked = [each for each in candidates if each.share >= _LEAST_LIFT * each.elsewhere]
    ranked.sort(key=lambda each: -each.share * np.log((each.share + 0.01) / (each.elsewhere + 0.01)))
    chosen: list[KeyPhrase] = []
    used: set[str] = set()
    for best in ranked:
        if len(chosen) == _MOST_PHRASES:
            break
        if used.isdisjoint(stems := _stems(best.text)):
            longer = (each for each in ranked if each.share >= _LONGER * best.share and best.text in each.text)
            fresh = (each for each in longer if stems <= _stems(each.text) and used.isdisjoint(_stems(each.text)))
            chosen.append(max(fresh, key=lambda each: (len(each.text.split()), len(_stems(each.text)))))
            used |= _stems(chosen[-1].text)
    return chosen


def _stems(phrase: str) -> set[str]:
    if UNSPACED.search(phrase):
        size = 1 if IDEOGRAPHS.search(phrase) else 3
        return {phrase[at : at + size] for at in range(len(phrase) - size + 1)}
    words = phrase.split()
    return {word[:_STEM].removesuffix("s") for word in words if len(word) > 3 or word in (words[0], words[-1])}
