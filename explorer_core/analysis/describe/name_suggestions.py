"""Suggested names for clusters, such as "Big spenders with teens at home", and a line on who is in each."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.claims import AGES, LONGEST_CLAIM, SPENDERS, Claim, Claims, short_answer, topics_of
from explorer_core.analysis.describe.profile_lines import ProfileLine
from explorer_core.analysis.describe.profiles import NOTABLE, Profiles
from explorer_core.analysis.describe.typical_rows import examples_of
from explorer_core.data.columns import describe, label_column
from explorer_core.data.dataset import Dataset
from explorer_core.data.word_suggestions import noun_in
from explorer_core.readers.table import Mask

OTHER = "Other"  # the name of a catch-all
LONGEST = 60  # characters in a cluster's name
_ROOM = LONGEST_CLAIM  # which leaves room for a number in brackets
_SHORT = 36  # a name takes a second claim unasked if it stays within this
_LONG = 48  # or within this, to rule out other clusters
_PORTRAIT, _MOST_IN_PORTRAIT = 100, 4  # characters, and claims
_AWKWARD = re.compile("…| or (below|above)$")  # a claim that a portrait does without
_TELLING = 0.4  # standard deviations from the other rows, for a claim in a portrait
_NEARLY_ALL = 0.9
_EMBEDDING = 32  # from this many numbered columns, no single one says anything


def suggested_names(profiles: Profiles) -> list[str]:
    """Return a different short name for each cluster. One that nothing sets apart is "Average"."""
    data, result = profiles.data, profiles.result
    names = data.kind.suggested_names(data, result.labels, result.k) or _names(profiles)
    names = [phrases.label(name, _ROOM) for name in names]
    return [name if names.count(name) == 1 else f"{name} ({j + 1})" for j, name in enumerate(names)]


def portraits(profiles: Profiles, names: Sequence[str]) -> list[str]:
    """Say for each cluster what most of it has in common beyond its name, as in "older (average 61)"; or ""."""
    claims = Claims(profiles, clustered=False).all
    if not is_embedding(profiles.data):
        claims += Claims(profiles, clustered=True).all
    parts_of_total = {name for claim in claims if claim.is_total for name in claim.columns}
    skipped = {profiles.data.words.outcome, *parts_of_total}
    claims = [claim for claim in claims if claim.line.name not in skipped and not _AWKWARD.search(claim.text)]
    found = []
    for j, name in enumerate(names):
        own = [claim for claim in claims if claim.holds[j] and abs(claim.line.contrasts[j]) >= _TELLING]
        said = {claim.line.name for claim in own if _is_in(claim, name)}
        texts: list[str] = []
        averages = {claim.text: _average(claim, j) for claim in own}
        for claim in sorted(own, key=lambda claim: -claim.strengths[j]):
            longer = _merged([*texts, claim.text])
            if claim.line.name not in said and len(longer) <= _MOST_IN_PORTRAIT and len(", ".join(longer)) <= _PORTRAIT:
                said.add(claim.line.name)
                texts.append(claim.text)
        texts = [text + averages.get(text, "") for text in _merged(sorted(texts, key=lambda text: text not in AGES))]
        found.append(("; " if re.search(":|, ", "".join(texts)) else ", ").join(texts))
    return found


def _average(claim: Claim, j: int) -> str:
    """Return the figure that an audience asks for when it hears "older" or "high income", in brackets; or ""."""
    line = claim.line
    if line.is_rate or claim.is_total or not claim.text.startswith((*AGES, "high ", "low ")):
        return ""
    return f" ({'born around' if line.is_year else 'average'} {line.written(line.means[j])})"


def _merged(texts: Sequence[str]) -> list[str]:
    """Say once what claims share at both ends: "few web orders" and "few shop orders" are "few web and shop orders"."""
    middles: dict[tuple[str, str], list[str]] = {}
    for text in texts:
        found = re.fullmatch(r"((?:high|low|many|few) )(\w+)( \w+)", text)
        middles.setdefault((found[1], found[3]) if found else (text, ""), []).append(found[2] if found else "")
    return [f"{first}{phrases.joined(own)}{last}" for (first, last), own in middles.items()]


def _is_in(claim: Claim, name: str) -> bool:
    return set(claim.text.casefold().split()) <= set(name.casefold().replace(",", "").split())


def is_embedding(data: Dataset) -> bool:
    """Return whether the clustered columns are a vector's numbers, such as "e0" to "e383"."""
    stems = Counter(re.sub(r"[\W\d_]+", "", name) for name in data.names)
    numbered = max((n for stem, n in stems.items() if not noun_in([stem.lower()])), default=0)  # "gene 7" is a thing
    are_many = numbered >= _EMBEDDING or (numbered > 1 and data.metric.ignores_length)
    in_vectors = any(parts[0] in data.features for parts in data.table.vectors.values())
    return data.kind.name == "table" and (in_vectors or (are_many and numbered >= _NEARLY_ALL * len(data.names)))


def has_row_names(data: Dataset) -> bool:
    """Return whether the rows have names in words, where an ID or a row's number would tell a reader nothing."""
    column = label_column(data.table)
    return column is not None and describe(data.table)[column].kind == "text"


def _names(profiles: Profiles) -> list[str]:
    k, are_vectors = profiles.result.k, is_embedding(profiles.data)
    claims = Claims(profiles, clustered=not are_vectors).all
    chosen = [_chosen(claims, j, profiles.shares > 0) for j in range(k)]
    for j, twins in enumerate(_twins(chosen, profiles)):
        if twins and (own := [claim for claim in claims if claim.holds[j] and not claim.holds[twins].any()]):
            best = max(own, key=lambda claim: claim.strengths[j])
            kept = [claim for claim in chosen[j][:1] if _go_together(claim, best, _ROOM)]
            chosen[j] = [*kept, best]
    names = []
    typical = examples_of(profiles.result).typical if are_vectors and has_row_names(profiles.data) and k > 1 else None
    for j, twins in enumerate(_twins(chosen, profiles)):
        parts = [_together(chosen[j]) or ("mixed" if profiles.traits(j) else "average")]
        if not profiles.shares[j]:
            parts = ["empty"]
        elif are_vectors and (twins or not chosen[j]):  # the other columns cannot name it
            example = profiles.data.row_names(typical[j][:1]) if typical else []
            parts = [f"like {example[0]}" if example else f"group {j + 1}"]
        elif twins and (line := profiles.parting([j, *twins])):
            figure = _figure(line, j, topics_of(profiles)[line.name])
            kept_parts = [claim.text for claim in chosen[j] if claim.line.name != line.name][:1]
            parts = [*(part for part in kept_parts if len(f"{part}, {figure}") <= _ROOM), figure]
        name = ", ".join(parts)
        names.append(name[0].upper() + name[1:])
    return names


def _together(claims: Sequence[Claim]) -> str:
    """Join up to two claims as a person would: "younger low spenders", "high income and savings"."""
    texts = _merged(sorted((claim.text for claim in claims), key=lambda text: (text not in AGES, text not in SPENDERS)))
    if len(texts) < 2:
        return "".join(texts)
    first, second = texts
    if second in SPENDERS or (first in (*SPENDERS, *AGES) and second.startswith("with ")):
        return f"{first} {second}"
    for opening in ("high ", "low ", "many ", "few ", "long ", "short ", "chose ", "did not choose "):
        if first.startswith(opening) and second.startswith(opening) and not re.search(":| since ", first + second):
            return f"{first} {'or' if 'not' in opening else 'and'} {second.removeprefix(opening)}"
    return f"{first}, {second}"


def _chosen(claims: Sequence[Claim], j: int, filled: Mask) -> list[Claim]:
    """Choose cluster j's total or strongest claim, and a second that rules out other clusters which the first fits."""
    rivals = filled & (np.arange(len(filled)) != j)
    own = [claim for claim in claims if claim.holds[j]]
    notable = [claim for claim in own if abs(claim.line.contrasts[j]) >= NOTABLE]
    if not (leading := [claim for claim in own if claim.is_total] or notable):
        return []
    first = max(leading, key=lambda claim: claim.strengths[j] - 0.3 * claim.holds[rivals].sum() / len(filled))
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
    return f"{topic}: {figure} {short_answer(line) or 'yes'}" if line.is_rate else f"{topic} about {figure}"
