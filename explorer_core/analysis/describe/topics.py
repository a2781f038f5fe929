"""Clusters of texts as topics: their key phrases, their names, and the words for their results."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.name_suggestions import OTHER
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
_MOST_WORDS = 4  # in a phrase
_LEAST_LIFT = 2  # times as common in its topic as in the others
_LONGER = 0.6  # a phrase is preferred to its part if it covers this share of the part's texts
_EVERYWHERE = 0.05  # a word in this share of most topics' texts is grammar, or the subject of the whole file
_STEM = 4  # letters by which "charge" and "charged" count as one word
_NAMING = 0.1  # the share of a topic's texts that a phrase must be in to name it
_EQUAL = 0.6  # of the first phrase's share, from which a second belongs in the name
_CATCH_ALL = 1 / 3  # a topic with no phrase in this share of its texts may only hold what fits nowhere else
_NAME = 32  # characters within which a name takes another phrase
# Corrections to scikit-learn's stop words, which have nouns among them and lack the small talk of messages.
_MEANINGFUL = {"amount", "bill", "call", "detail", "empty", "fire", "full", "interest", "name", "system", "top"}
_SMALL_TALK = {"did", "does", "got", "just", "like", "need", "think", "want", "know", "tell", "help", "thanks", "hello"}
_UNFINISHED = re.compile(r" (is|are|was|were) (a|an|the) \w+$")  # "parcel is a week" lacks its "late"
_FATE = re.compile("[a-z]{4,}ed|wrong|missing|late|lost|broken|stolen")  # what became of the thing written about
_PARTICLES = ("up", "in", "out", "off", "back")


@dataclass(frozen=True)
class KeyPhrase:
    """A phrase as its writers spell it, with the share of a topic's texts that have it, and that of the other texts.

    `in_context` is the most common longer phrase around it, if that is common enough to name the topic.
    """

    text: str
    share: float
    elsewhere: float
    in_context: str = ""


def key_phrases(data: Dataset, result: Clustering, column: str) -> list[list[KeyPhrase]]:
    """Return for each cluster the phrases that mark it out, the most telling first. Each is in two different texts."""
    with SKLEARN_IMPORT:
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    shares, repeated, samples = [], [], []
    for rows in members(result.labels, result.k):
        texts = Counter(data.table.text(column, data.rows[rows[spread_rows(len(rows), SAMPLE)]]))
        uses, different = Counter[str](), Counter[str]()
        for text, times in texts.items():
            in_text = set(_phrases_in(text[:_READ]))
            different.update(in_text)
            uses.update(dict.fromkeys(in_text, times))
        size = texts.total()
        samples.append("\n".join(text[:_READ] for text in texts))
        shares.append({phrase: n / size for phrase, n in uses.items()})
        repeated.append(sorted(phrase for phrase, n in different.items() if n > 1))
    everywhere = Counter(phrase for own in shares for phrase, share in own.items() if share >= _EVERYWHERE)
    common = {word for word, n in everywhere.items() if n > max(2, 0.75 * result.k)}
    fillers = ENGLISH_STOP_WORDS - _MEANINGFUL | _SMALL_TALK | common
    found = []
    for j, own in enumerate(shares):
        others = np.where(np.arange(result.k) == j, 0, result.sizes) / max(1, result.sizes.sum() - result.sizes[j])
        fit = [phrase for phrase in repeated[j] if _can_stand_alone(phrase, own, fillers)]
        elsewhere = others @ np.array([[each.get(phrase, 0.0) for phrase in fit] for each in shares])
        chosen = _most_telling(list(map(KeyPhrase, fit, map(own.__getitem__, fit), elsewhere.tolist())))
        found.append([_as_written(each, samples[j]) for each in chosen])
    return found


def topic_names(topics: Sequence[Sequence[KeyPhrase]]) -> list[str]:
    """Return a different name for each topic, from its first key phrases. A catch-all is called "Other"."""
    firsts = [_stems(own[0].text) if own else set() for own in topics]
    plain = [_topic_name(own, firsts) for own in topics]
    reach = [max((each.share for each in own), default=0.0) for own in topics]
    names = []
    for j, name in enumerate(plain):
        twins = [own for i, own in enumerate(topics) if i != j and _stems(plain[i]) == _stems(name)]
        is_loose = reach[j] < (_CATCH_ALL if reach[j] == min(reach) else _NAMING)
        if is_loose and reach[j] < np.median(reach) / 2:
            name = OTHER
        elif twins:  # each goes on with a phrase that the other lacks
            taken = _stems(name).union(*(_stems(each.text) for own in twins for each in own))
            least = 0 if plain.count(name) > 1 else 2 * _NAMING  # "card" and "cards" can do without a rare one
            more = [each.text for each in topics[j] if taken.isdisjoint(_stems(each.text)) and each.share >= least]
            name = _and(name, *more[:1])
        names.append(name)
    names = [
        phrases.label(name if name[:2][1:].isupper() else name[0].upper() + name[1:], _NAME + 16) for name in names
    ]
    return [name if names.count(name) == 1 else f"{name} ({j + 1})" for j, name in enumerate(names)]


def _topic_name(own: Sequence[KeyPhrase], firsts: Sequence[set[str]]) -> str:
    """Name a topic by a phrase that people wrote, or by two. `firsts` are the stems of each topic's first phrase."""
    if not own:
        return "mixed"
    first, *rest = own
    if first.in_context:
        return first.in_context
    rest = [each for each in rest if _stems(each.text) not in firsts and len(f"{first.text} and {each.text}") <= _NAME]
    # Most texts with the second also have the first, if these shares add up to about all: "payment declined".
    fates = [each.text for each in rest if _FATE.fullmatch(each.text) and first.share + each.share >= 1]
    equals = [each.text for each in rest if each.share >= max(_EQUAL * first.share, _NAMING)]
    return f"{first.text} {fates[0]}" if fates else _and(first.text, *equals[: " " not in first.text])


def _and(*texts: str) -> str:
    return (" and " if "".join(texts).isascii() else ", ").join(texts)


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


def _can_stand_alone(phrase: str, shares: dict[str, float], fillers: frozenset[str]) -> bool:
    """Return whether a phrase begins and ends with a word that means something, or ends as "log in" does."""
    words = phrase.split()
    if len(words) > 1 and words[-1] in _PARTICLES and shares[" ".join(words[-2:])] >= 0.9 * shares[words[-2]]:
        words.pop()
    return not (_is_filler(words[0], fillers) or _is_filler(words[-1], fillers) or _UNFINISHED.search(phrase))


def _as_written(phrase: KeyPhrase, texts: str) -> KeyPhrase:
    """Return a phrase with the capitals and hyphens that it mostly has within these texts' sentences: "ATM"."""

    def spelled(words: str) -> str:
        pattern = "[ -]".join(map(re.escape, words.split()))
        forms = Counter(re.findall(rf"(?<=[\w,] ){pattern}\b", texts, re.IGNORECASE) if words else ())
        return max(forms, key=forms.__getitem__, default=words)

    return replace(phrase, text=spelled(phrase.text), in_context=spelled(phrase.in_context))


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
    return [replace(each, in_context=_in_context(each, ranked)) for each in chosen]


def _in_context(phrase: KeyPhrase, candidates: Sequence[KeyPhrase]) -> str:
    """Return the commonest phrase that adds a word to this one, as "open an account" does to "account"; or ""."""
    least = max(_NAMING, phrase.share / 6)
    longer = [each for each in candidates if each.share >= least and f" {phrase.text} " in f" {each.text} "]
    longer = [each for each in longer if _stems(each.text) > _stems(phrase.text) and len(each.text) <= _NAME]
    return max(longer, key=lambda each: (each.share, len(each.text))).text if longer else ""


def _stems(phrase: str) -> set[str]:
    if UNSPACED.search(phrase):
        size = 1 if IDEOGRAPHS.search(phrase) else 3
        return {phrase[at : at + size] for at in range(len(phrase) - size + 1)}
    words = phrase.lower().replace("-", " ").split()
    return {word[:_STEM].removesuffix("s") for word in words if len(word) > 3 or word in (words[0], words[-1])}
