"""What the stories of segments, curves and topics share: the finding, each group's headline, and its neighbour."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.description import Description
from explorer_core.analysis.describe.name_suggestions import OTHER, is_embedding
from explorer_core.analysis.describe.outcome import Outcome
from explorer_core.analysis.describe.profile_lines import MISSING, ProfileLine
from explorer_core.analysis.describe.total_shares import Total
from explorer_core.arrays import Array
from explorer_core.data.word_suggestions import is_person
from explorer_core.export.story.findings import Findings
from explorer_core.export.story.parts import Bars, Cell, Part, Series, TextTable
from explorer_core.figures.picture import Picture
from explorer_core.figures.theme import numbered

_MOST_IN_SUMMARY = 8  # groups, which fit on one slide
_MOST_LEADERS = 3  # of equal size, which a title can name
_LEVEL = 0.02  # of a group's size: a lead that only rounding makes visible
_MOSTLY_KNOWN = 0.95  # a figure that rests on less of its group says how many it counts


def findings_first(findings: Findings, segments: Description, picture: Picture | None = None) -> Iterator[Part]:
    """Yield the outcome by group, the shares of the total, and the sizes, as far as there are any, in that order.

    The sizes stand beside a `picture`. Without one they are left out if the shares of the total show them.
    """
    total = segments.total if findings.result.k > 1 else None
    parts = [_outcome(findings, segments, segments.outcome)] if segments.outcome else []
    parts += [_total(findings, segments, total)] if total else []
    parts += [_sizes(findings, segments, picture)] if picture or not total else []
    yield replace(parts[0], lead=f"{_division(findings, segments)}.") if segments.outcome or total else parts[0]
    yield from parts[1:]


def in_order(findings: Findings, segments: Description) -> list[int]:
    """Return the groups in the order of their slides: by their share of the total or else by size, a catch-all last."""
    shares = segments.total.shares if segments.total else segments.profiles.shares
    return sorted(range(len(shares)), key=lambda j: (is_catch_all(findings, j), -shares[j]))


def is_catch_all(findings: Findings, j: int) -> bool:
    return findings.group.one == "topic" and findings.spoken_names[j] in (OTHER, f"{OTHER} ({j + 1})")


def portraits(findings: Findings, segments: Description) -> list[str]:
    """Return what most of each group has in common. It includes the suggested name where the user gave another."""
    if findings.display.story == "curves":
        return [""] * findings.result.k
    found = []
    for name, suggested, portrait in zip(
        findings.spoken_names, segments.suggested_names, segments.portraits, strict=True
    ):
        unsaid = ", ".join(part for part in suggested.split(", ") if part.casefold() not in name.casefold())
        is_replaced = portrait and unsaid and not is_embedding(findings.data)
        found.append(f"{unsaid[0].lower()}{unsaid[1:]}; {portrait}" if is_replaced else portrait)
    return found


def summary(findings: Findings, segments: Description) -> Iterator[Part]:
    """Yield one table of the groups, with who is in each and what it counts for, if there is that much to say."""
    k, total, outcome, who = findings.result.k, segments.total, segments.outcome, portraits(findings, segments)
    if not 1 < k <= _MOST_IN_SUMMARY or 2 * sum(map(bool, who)) <= k:
        return
    columns = {
        _who(findings): [capitalised(portrait) or MISSING for portrait in who],
        f"Share of {findings.whole}": list(map(phrases.share, segments.profiles.shares)),
    }
    if total:
        columns[f"Share of {total.label}"] = list(map(phrases.share, total.shares))
    if outcome:
        columns[capitalised(outcome.label)] = [figure(outcome.line, j) for j in range(k)]
    names = findings.captions
    rows: list[list[Cell | str]] = [
        [Cell(names[j], cluster=j), *(cells[j] for cells in columns.values())] for j in in_order(findings, segments)
    ]
    yield Part(
        f"The {findings.group.count(k)} at a glance",
        grids=[TextTable.of([findings.group.titled.one, *columns], rows, words=2)],
        notes=[f"Each trait holds for most of its group, and sets it apart from the other {findings.row.many}."],
    )


def group(findings: Findings, segments: Description, j: int, points: Sequence[str]) -> Part:
    """Return group j's part without a drawing: its headline, its size, its outcome, who it is, and these `points`."""
    profiles, total, outcome = segments.profiles, segments.total, segments.outcome
    shares, noun = profiles.shares, findings.group.one
    share = f"{phrases.share(shares[j])} of {findings.whole}"
    if np.count_nonzero(shares) == 1:
        claim = share
    elif is_catch_all(findings, j):
        claim = f"{share} have no one subject in common"
    elif total:
        claim = _accounts(findings, total, j)
    elif _level_with(shares, j) != [j]:
        claim = share
    elif shares[j] == shares.max():
        claim = f"the largest {noun}, with {share}"
    elif shares[j] == shares.min():
        claim = f"the smallest {noun}, with {share}"
    else:
        claim = share
    if portrait := not segments.key_phrases and shares[j] and portraits(findings, segments)[j]:
        points = [f"{_who(findings)}: {portrait}.", *points]
    if outcome and shares[j]:
        ranks = {outcome.lowest: ", the lowest", outcome.highest: ", the highest"} if outcome.line.differs else {}
        figures = f"{figure(outcome.line, j)}{ranks.get(j, '')} ({outcome.figure()} overall)"
        points = [f"{capitalised(outcome.label)}: {figures}.", *points]
    size = int(profiles.result.sizes[j])
    counted = profiles.size(j).replace(profiles.row.count(size), findings.row.count(size))
    number = f"This is {noun} {j + 1} in the labelled file."
    name = findings.spoken_names[j]
    return Part(f"{phrases.quoted(name) if ':' in name else name}: {claim}", counted, points, notes=[number], cluster=j)


def most_like(centres: Array, shares: Array, j: int) -> int | None:
    """Return the group whose centre, of `centres` (k, d), is nearest to group j's; None if no other has a share."""
    others = [i for i in np.flatnonzero(shares).tolist() if i != j]
    return min(others, key=lambda i: np.nansum((centres[i] - centres[j]) ** 2), default=None)


def compared(findings: Findings, other: int, difference: str) -> str:
    """Say what tells a group from the `other` one that is most like it. `difference` completes "but …", or is ""."""
    name = phrases.quoted(findings.spoken_names[other])
    opening = f"Beside {name}, it" if findings.result.k == 2 else f"It is most like {name}, but"
    return f"{opening} {difference}." if difference else f"It is most like {name}." * (findings.result.k > 2)


def figure(line: ProfileLine, j: int, value: float | None = None) -> str:
    """Write group j's mean or rate, or another `value` of it, and how many it counts if many cells are blank."""
    is_partial = line.rows[j] and line.coverage[j] < _MOSTLY_KNOWN
    return line.written(line.means[j] if value is None else value) + f" of {line.rows[j]:,} known" * bool(is_partial)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _level_with(shares: Array, j: int) -> list[int]:
    """Return the groups whose share is written as j's is or all but equals it, j too. None can be called the larger."""
    are_close = np.isclose(shares, shares[j], rtol=_LEVEL, atol=0)
    return [i for i, share in enumerate(shares) if are_close[i] or phrases.share(share) == phrases.share(shares[j])]


def _who(findings: Findings) -> str:
    are_people = is_person(findings.row) and findings.data.kind.name != "survey"  # whose traits are opinions
    return "Who they are" if are_people else "What marks them out"


def _accounts(findings: Findings, total: Total, j: int) -> str:
    own, of_total = phrases.share(total.row_shares[j]), phrases.share(total.shares[j])
    return f"{own} of {findings.whole} account for {of_total} of {total.label}"


def _division(findings: Findings, segments: Description) -> str:
    count, groups = len(segments.profiles.result.labels), findings.group.count(findings.result.k)
    rows = f"{count:,} of " * bool(segments.profiles.outliers) + findings.row.count(findings.data.n_used)
    return f"{rows} {'falls' if count == 1 else 'fall'} into {groups}"


def _outcome(findings: Findings, segments: Description, outcome: Outcome) -> Part:
    line, total, j = outcome.line, segments.total, outcome.highest
    order = [i for i in np.argsort(-line.means, kind="stable").tolist() if line.rows[i]]
    series = Series(outcome.label, line.means[order].tolist(), [figure(line, i) for i in order])
    title = f"{capitalised(outcome.label)}{'' if line.is_rate else ' on average'}, by {findings.group.one}"
    # The label can be a noun or a phrase such as "Took the offer", so it is no part of these sentences' grammar.
    points = [f"The {'rate' if line.is_rate else 'average'} across all {findings.row.many} is {outcome.figure()}."]
    if line.differs:
        shares = segments.profiles.shares
        cases = np.nan_to_num(shares * line.coverage * line.means)
        marked = f"those marked {phrases.quoted(outcome.label)}"
        has = [f"{phrases.share(cases[j] / cases.sum())} of {marked}"] if line.is_rate else []
        has += [f"{phrases.share(total.shares[j])} of {total.label}"] if total else []
        points.append(
            f"Look first at {phrases.quoted(findings.spoken_names[j])}: it is {phrases.share(shares[j])} of "
            f"{findings.whole}{f', and accounts for {phrases.joined(has)}' if has else ''}."
        )
    headline = outcome.sentence(findings.spoken_names).removesuffix(".")
    blanks = "Blanks are not counted." * bool(line.basis())
    return Part(headline, "", points, _bars(findings, title, order, series), notes=[blanks])


def _total(findings: Findings, segments: Description, total: Total) -> Part:
    def has(j: int) -> str:
        return f"{_accounts(findings, total, j)}: {phrases.quoted(findings.spoken_names[j])}"

    order = np.argsort(-total.shares, kind="stable").tolist()
    title = f"Share of {total.label}, beside the share of {findings.whole} in grey"
    own = Series.of_shares("Share of the total", total.shares[order])
    bars = _bars(findings, title, order, own, Series.of_shares(f"Share of {findings.whole}", total.row_shares[order]))
    last = int(np.argmin(total.shares - total.row_shares))
    points = [f"At the other end, {has(last)}."] * (last != total.leader)
    if total.outliers:
        points.append(f"Those set aside have {phrases.share(total.outliers[0])} of {total.label}.")
    titles = list(map(findings.data.words.title, total.columns))
    notes = [f"The total adds up {phrases.listed(titles, 12)}."] * (len(titles) > 1)
    return Part(has(total.leader), "", points, bars, notes=notes)


def _sizes(findings: Findings, segments: Description, picture: Picture | None) -> Part:
    shares, title = segments.profiles.shares, _division(findings, segments)
    order = sorted(range(len(shares)), key=lambda j: (is_catch_all(findings, j), -shares[j]))
    leaders = [j for j in order if j in _level_with(shares, order[0]) and not is_catch_all(findings, j)]
    if 0 < len(leaders) <= min(_MOST_LEADERS, len(order) - 1):
        names, share = [findings.spoken_names[j] for j in leaders], phrases.share(shares[order[0]])
        rank = "the largest" if shares[order[0]] == shares.max() else "the largest clear one"
        about = "about " * any(phrases.share(shares[j]) != share for j in leaders)
        tie = f", led by {phrases.listed(names)}, with {about}{share} each"
        title += tie if len(leaders) > 1 else f", and {rank} is {phrases.quoted(names[0])}, with {share}"
    if picture:
        lines = [[Cell(numbered(findings.spoken_names)[j], cluster=j), Cell(phrases.share(shares[j]))] for j in order]
        legend = TextTable.of([findings.group.titled.one, "Share"], lines)
        return Part(title, drawing=picture, grids=[legend], notes=[picture.caption])
    series = Series.of_shares(f"Share of {findings.whole}", shares[order])
    return Part(title, drawing=_bars(findings, series.name, order, series))


def _bars(findings: Findings, title: str, order: list[int], own: Series, beside: Series | None = None) -> Bars:
    return Bars(title, [findings.captions[j] for j in order], order, own, beside)
