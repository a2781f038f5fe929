"""Suggested names for clusters, such as "High spend, low age", from what sets each apart."""

import re
from collections import Counter

from explorer_core.analysis.describe.key_words import key_words, text_column
from explorer_core.analysis.describe.profile_lines import ProfileLine
from explorer_core.analysis.describe.profiles import Profiles
from explorer_core.data.columns import words_of
from explorer_core.runtime.threads import SKLEARN_IMPORT

LONGEST = 60  # characters in a cluster's name
_SHORT = 36  # a name takes a second trait unasked if it stays within this
_LONGEST_PART = 24  # of a column's name or of a value
_EMBEDDING = 32  # from this many columns beside a text, its words say more than any one column
_KEY_WORDS = 3  # kept of a long question


def suggested_names(profiles: Profiles) -> list[str]:
    """Return a different short name for each cluster. One that nothing sets apart is "Average"."""
    names = profiles.data.kind.suggested_names(profiles.data, profiles.result.labels, profiles.result.k)
    names = [_cut(name, LONGEST - 5) for name in names] or _by_traits(profiles)
    return [name if names.count(name) == 1 else f"{name} ({j + 1})" for j, name in enumerate(names)]


def _by_traits(profiles: Profiles) -> list[str]:
    uses = Counter(word for name in profiles.columns for word in set(words_of(name).split()))
    traits = [[_part(line, j, uses) for line in profiles.traits(j)] for j in range(profiles.result.k)]
    is_embedding = len(profiles.data.names) >= _EMBEDDING or profiles.data.table.vectors
    if is_embedding and (column := text_column(profiles.data.table)):
        words = key_words(profiles.data, profiles.result, column)
        traits = [own or ["mixed"] for own in words] if any(words) else traits
    names = []
    for j, own in enumerate(traits):
        others = traits[:j] + traits[j + 1 :]
        length = 2 if len(", ".join(own[:2])) <= _SHORT else 1
        while length < len(own) and any(other[:length] == own[:length] for other in others):
            length += 1
        name = ", ".join(own[:length]) or ("average" if profiles.shares[j] else "empty")
        names.append(_cut(name[0].upper() + name[1:], LONGEST - 5))
    return names


def _part(line: ProfileLine, j: int, uses: Counter[str]) -> str:
    column = _topic(line.name, uses)
    high = line.deviations[j] > 0
    if not line.is_rate:
        return f"{('later' if high else 'earlier') if line.is_year else ('high' if high else 'low')} {column}"
    answer = _gist(line)
    # A value names a cluster outright only if most of its rows have it.
    if (line.means[j] if high else 1 - line.means[j]) * line.coverage[j] <= 0.5:
        return f"{'more' if high else 'less'} often {answer or column}"
    return f"{column}: {answer or ('yes' if high else 'no')}"


def _gist(line: ProfileLine) -> str:
    """Shorten a line's answers: "Yes, somewhat rude or Yes, very rude" becomes "Yes"."""
    openings = {level.partition(",")[0] for level in line.levels}
    if len(line.answer) > _LONGEST_PART and len(openings) == 1:
        return _cut(openings.pop(), _LONGEST_PART)
    mildest = min(line.levels, key=len)  # "Disagree" stands for "Strongly disagree" too
    if line.answer and all(level.casefold().endswith(f" {mildest.casefold()}") for level in {*line.levels} - {mildest}):
        return _cut(mildest, _LONGEST_PART)
    return _cut(line.answer, _LONGEST_PART)


def _topic(name: str, uses: Counter[str]) -> str:
    """Shorten a column's name: drop its unit, and of a long question keep the words that other columns use least."""
    name = re.sub(r"\s*[(\[].*[)\]]$", "", name).replace("_", " ").strip() or name
    if len(name) <= _LONGEST_PART:
        return name
    with SKLEARN_IMPORT:
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    words = [word for word in dict.fromkeys(words_of(name).split()) if word not in ENGLISH_STOP_WORDS]
    kept = sorted(words, key=uses.__getitem__)[:_KEY_WORDS]
    return _cut(" ".join(word for word in words if word in kept) or name, _LONGEST_PART)


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"
