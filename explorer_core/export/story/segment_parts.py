"""The report's and slides' sections on segments: the finding, each in turn, all side by side, and the rules."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.claims import short_answer, topics_of
from explorer_core.analysis.describe.description import Description
from explorer_core.analysis.describe.name_suggestions import has_row_names, is_embedding
from explorer_core.analysis.describe.profile_lines import QUESTION, ProfileLine
from explorer_core.analysis.describe.profiles import Profiles
from explorer_core.analysis.describe.rules import accuracy_text
from explorer_core.arrays import Array
from explorer_core.data.word_suggestions import counted_things
from explorer_core.export.story import group_parts
from explorer_core.export.story.findings import Findings
from explorer_core.export.story.parts import Bars, Cell, Part, Series, TextTable
from explorer_core.figures.picture import Picture, picture_of

_ACROSS = 6  # clusters side by side: more would not fit on a page
_OWN_LINES = 5  # in a segment's chart
_SHORT_LABEL = 45  # characters: of longer labels, such as a survey's questions, a slide has room for fewer
_CLEAR = 0.3  # standard deviations between two segments, from which a difference is worth a word
_MOST_TIMES = 12  # the overall figure: beside a longer bar, the others could not be read
_LONGEST_ANSWER = 60
_LONGEST_TEXT = 150


def parts(findings: Findings) -> Iterator[Part]:
    """Yield the story of rows that fall into segments."""
    segments, k = findings.segments, findings.result.k
    assert segments
    profiles, picture = segments.profiles, picture_of(findings.display, findings.result, findings.neighbours)
    is_plain = len(findings.data.names) == 2  # any other picture is a projection, which takes explaining
    dots = f"Each dot is one {findings.row.one}, and each numbered disc the middle of a group."
    dots += " A grey cross is set aside." * bool(profiles.outliers)
    dots += " Not all are drawn." * (len(picture.dots) < len(findings.result.labels))
    are_vectors = is_embedding(findings.data)
    shown = replace(picture, caption=dots)
    if are_vectors:  # its axes mean nothing to an audience
        shown = replace(shown, caption=f"{dots} Those that are alike lie close together.", letterings=[])
    yield from group_parts.findings_first(findings, segments, shown if is_plain or are_vectors else None)
    yield from group_parts.summary(findings, segments)
    for j in group_parts.in_order(findings, segments):
        yield _of_vectors(findings, segments, j, shown) if are_vectors else _segment(findings, segments, j)
    if 1 < k <= _ACROSS and not are_vectors:
        yield _at_a_glance(findings, segments)
    yield overview(findings, segments, None if is_plain else picture)
    yield Part(
        "The clusters side by side",
        grids=_side_by_side(findings, segments, profiles.clustered, intervals=False),
        notes=[_how_to_read(segments), *profiles.notes],
        on_slides=False,
    )
    yield from other_columns(findings, segments)
    if k > 1:
        yield _rules(findings, segments)


def overview(findings: Findings, segments: Description, picture: Picture | None) -> Part:
    """Return the report's table of sizes, below a picture if there is one."""
    profiles = segments.profiles
    columns = {
        profiles.row.titled.many: [f"{size:,}" for size in profiles.result.sizes],
        f"Share of {profiles.whole}": list(map(phrases.share, profiles.shares)),
    }
    grid = TextTable.of(["Cluster", *columns], list(zip(findings.clusters, *columns.values(), strict=True)))
    notes = [picture.caption] if picture else []
    return Part("Overview", profiles.headline, [profiles.caution], picture, grids=[grid], notes=notes, on_slides=False)


def other_columns(findings: Findings, segments: Description) -> Iterator[Part]:
    """Yield the section on the columns that were not clustered, if there are any."""
    profiles, k = segments.profiles, findings.result.k
    if profiles.others and k > 1:
        differing = [line for line in profiles.others if line.differs]
        lines = differing or profiles.others[:_OWN_LINES]
        chance = "Those that differ by no more than chance are left out." if len(lines) < len(profiles.others) else ""
        yield Part(
            "Columns that were not clustered",
            differing[0].sentence if differing else "The clusters differ on none of them by more than chance.",
            grids=_side_by_side(findings, segments, lines, intervals=True),
            notes=[_how_to_read(segments), profiles.left_off(clustered=False), chance, profiles.interval_note],
            on_slides=False,
        )


def _how_to_read(segments: Description) -> str:
    return f"{_averages(segments)} Orange is above the overall figure, and blue below."


def _segment(findings: Findings, segments: Description, j: int) -> Part:
    profiles = segments.profiles
    if not profiles.shares[j]:
        return group_parts.group(findings, segments, j, [])
    texts = typical_texts(findings, segments, j)
    points = [_told_apart(findings, segments, j), *(f"A typical text: {text}" for text in texts[:1])]
    lines = _fitting([*_most_telling(profiles, j)[: _OWN_LINES - 1], *_other_traits(segments, j)])
    lines = lines if lines and not lines[-1].variable.clustered else _fitting(_most_telling(profiles, j))
    part = group_parts.group(findings, segments, j, points)
    if not lines:
        return part
    scales = "" if all(line.is_rate for line in lines) else "Compare each bar only with the grey one below it."
    notes = [_about_figures(segments, lines), scales, *part.notes]
    return replace(part, drawing=_paired_bars(findings, segments, lines, j), notes=notes)


def _of_vectors(findings: Findings, segments: Description, j: int, picture: Picture) -> Part:
    """Return the part on a group of embeddings, whose single numbers tell a reader nothing. Other columns may."""
    data, profiles = findings.data, segments.profiles
    names = data.row_names(segments.examples.typical[j]) if has_row_names(data) else []
    points = [f"Most typical: {phrases.listed(names)}."] * bool(names)
    if (other := group_parts.most_like(findings.result.solution.sites, profiles.shares, j)) is not None:
        points.append(group_parts.compared(findings, other, ""))
    part = group_parts.group(findings, segments, j, points)
    if lines := _fitting(_for_bars(profiles.traits(j, clustered=False))):
        bars = _paired_bars(findings, segments, lines, j)
        return replace(part, drawing=bars, notes=[_about_figures(segments, lines), *part.notes])
    return replace(part, drawing=picture, on_slides=bool(names))


def _other_traits(segments: Description, j: int) -> list[ProfileLine]:
    """Return cluster j's strongest trait among the columns that were not clustered, other than the outcome."""
    traits = _for_bars(segments.profiles.traits(j, clustered=False))
    return [line for line in traits if line.name != segments.data.words.outcome][:1]


def _for_bars(lines: Sequence[ProfileLine]) -> list[ProfileLine]:
    """Leave out years. They have no zero to count from, so the length of a bar would mislead."""
    return [line for line in lines if not line.is_year]


def _fitting(lines: Sequence[ProfileLine], most: int = _OWN_LINES) -> Sequence[ProfileLine]:
    """Return the first lines, as many as a slide has room for."""
    return lines[: most - 1 if any(len(line.label) > _SHORT_LABEL for line in lines[:most]) else most]


def _values(segments: Description, line: ProfileLine) -> Array:
    """Return a line's figure for each cluster and then for all, (k + 1,): its rate, mean or, if asked, median."""
    if segments.medians and not line.is_rate:
        return segments.profiles.quantiles(line.variable, [0.5])[:, 0]
    return np.append(line.means, line.overall)


def _about_figures(segments: Description, lines: Sequence[ProfileLine]) -> str:
    sentences = [
        f"Figures are {'medians' if segments.medians else 'averages'}." * (not all(line.is_rate for line in lines)),
        "Blanks are not counted." * any(line.basis() for line in lines),
    ]
    return " ".join(filter(None, sentences))


def _paired_bars(findings: Findings, segments: Description, lines: Sequence[ProfileLine], j: int) -> Bars:
    """Return cluster j's figures beside the overall ones. Unless all are rates, each pair has its own scale.

    Where it can be, that scale is the overall figure, so that a longer bar is more times the average.
    """
    pairs = np.array([_values(segments, line)[[j, -1]] for line in lines])
    own = [group_parts.figure(line, j, value) for line, value in zip(lines, pairs[:, 0], strict=True)]
    overall = [line.written(value) for line, value in zip(lines, pairs[:, 1], strict=True)]
    lengths = np.nan_to_num(pairs)
    if not all(line.is_rate for line in lines):
        own_lengths, overall_lengths = lengths.T
        are_alike = ((own_lengths >= 0) & (own_lengths < _MOST_TIMES * overall_lengths)).all()
        units = overall_lengths if are_alike else np.abs(lengths).max(axis=1)
        lengths = lengths / np.where(units > 0, units, 1)[:, None]
    return Bars(
        f"This group, beside all {findings.row.many} in grey",
        [group_parts.capitalised(_label(line)) for line in lines],
        [j] * len(lines),
        Series("This group", lengths[:, 0].tolist(), own),
        Series("Overall", lengths[:, 1].tolist(), overall),
    )


def _told_apart(findings: Findings, segments: Description, j: int) -> str:
    """Say in which one or two columns cluster j differs most from the cluster that is most like it."""
    profiles = segments.profiles
    columns = [lines for lines in profiles.columns.values() if lines[0].variable.clustered]
    centres = [line.deviations / math.sqrt(len(lines)) for lines in columns for line in lines]
    if not centres or (other := group_parts.most_like(np.array(centres).T, profiles.shares, j)) is None:
        return ""

    def lead(line: ProfileLine) -> float:
        """Cluster j's lead in the two clusters' own standard deviations. An answer counts if j has more of it."""
        # The spread of all rows would hide 20 against 80 in a column whose tail reaches thousands.
        spread = max(np.sqrt(np.nan_to_num(line.variances[[j, other]]).mean()), line.spread / 100) or 1
        ahead = np.nan_to_num(line.means[j] - line.means[other]) / spread
        return float(ahead if line.answer else abs(ahead))

    ranked = sorted((max(lines, key=lead) for lines in columns), key=lambda line: -lead(line))
    differences = []
    for line in _fitting([line for line in ranked if lead(line) >= _CLEAR], 2):
        own, theirs = _values(segments, line)[[j, other]]
        words = ("fewer", "more") if line.is_whole and counted_things(line.title) else ("lower", "higher")
        words = ("an earlier", "a later") if line.is_year else words
        figures = f"{group_parts.figure(line, j, own)} against {group_parts.figure(line, other, theirs)}"
        if line.is_rate and line.title.endswith("?"):
            asked = f"answer {phrases.quoted(_answer(line))} to {phrases.quoted(line.title, QUESTION)}"
            return group_parts.compared(
                findings, other, f"has {'more' if own > theirs else 'fewer'} who {asked} ({figures})"
            )
        if line.written(own) != line.written(theirs):
            verb = "differs on" if line.is_rate else f"has {words[int(own > theirs)]}"
            topic = topics_of(profiles)[line.name]
            is_words = len(topic) > 3 and topic.replace(" ", "").isalpha()
            is_sayable = is_words and not line.is_rate and topic.casefold() == line.title.casefold()
            differences.append(f"{verb} {topic if is_sayable else f'“{_label(line)}”'} ({figures})")
    return group_parts.compared(findings, other, " and ".join(differences).replace(") and has ", ") and "))


def _at_a_glance(findings: Findings, segments: Description) -> Part:
    """Return one slide with the clusters side by side, in the few columns that differ most."""
    profiles, k, outcome = segments.profiles, findings.result.k, segments.outcome
    by_column = {outcome.line.name: outcome.line} if outcome else {}
    for line in profiles.clustered:
        by_column.setdefault(line.name, line)
    lines = _fitting(list(by_column.values()), _OWN_LINES + 1)
    order = group_parts.in_order(findings, segments)
    rows: list[list[Cell | str]] = [[f"Share of {findings.whole}", *map(phrases.share, profiles.shares[order]), ""]]
    for line in lines:
        *own, overall = _values(segments, line)
        cells = [Cell(group_parts.figure(line, j, own[j]), deviation=line.deviations[j]) for j in order]
        rows.append([group_parts.capitalised(_label(line)), *cells, line.written(overall)])
    header = [findings.captions[j] for j in order]  # without their colours, as the tints have another meaning
    leading = list(dict.fromkeys(line.title for line in profiles.clustered))[:2]
    is_sayable = leading and max(map(len, leading)) <= _SHORT_LABEL and not findings.data.table.vectors
    title = f"The groups differ most in {phrases.listed(leading)}" if is_sayable else f"The {k} groups side by side"
    notes = ["Orange is above the overall figure, and blue below.", _about_figures(segments, lines)]
    return Part(title, grids=[TextTable.of(["", *header, "Overall"], rows)], notes=notes, in_report=False)


def typical_texts(findings: Findings, segments: Description, j: int) -> list[str]:
    if findings.text_column is None:
        return []
    whole_first = sorted(segments.typical_texts(findings.text_column, j), key=lambda text: len(text) > _LONGEST_TEXT)
    return [phrases.quoted(text, _LONGEST_TEXT) for text in whole_first]


def _most_telling(profiles: Profiles, j: int) -> list[ProfileLine]:
    """The cluster's traits, and then whatever else lies farthest from the average, one line a column."""
    ranked = sorted(profiles.clustered, key=lambda line: -abs(line.deviations[j]))
    lines: dict[str, ProfileLine] = {}
    for line in _for_bars([*profiles.traits(j), *ranked]):
        lines.setdefault(line.name, line)
    return list(lines.values())[:_OWN_LINES]


def _side_by_side(
    findings: Findings, segments: Description, lines: Sequence[ProfileLine], intervals: bool
) -> list[TextTable]:
    k = findings.result.k
    texts = [segments.profiles.cells(line, segments.medians) for line in lines]

    def row(line: ProfileLine, cells: list[str], part: list[int]) -> list[Cell | str]:
        asides = {j: _interval(segments, line, j) if intervals else "" for j in part}
        return [_label(line), *(_figure(line, cells, j, asides[j]) for j in part), _figure(line, cells)]

    return [
        TextTable.of(
            ["", *(findings.clusters[j] for j in part), "Overall"],
            [row(line, cells, part) for line, cells in zip(lines, texts, strict=True)],
        )
        for part in (part.tolist() for part in np.array_split(np.arange(k), math.ceil(k / _ACROSS)))
    ]


def _rules(findings: Findings, segments: Description) -> Part:
    rules = segments.rules
    rows: list[list[Cell | str]] = []
    for j in np.flatnonzero(segments.profiles.shares).tolist():
        found = f"{accuracy_text(rules.accuracies[j])} of it found"
        cluster = Cell(findings.clusters[j].text, found, cluster=j)
        lines = [[rule.text, f"{rule.rows:,}", accuracy_text(rule.precision)] for rule in rules.of(j)]
        for i, line in enumerate(lines or [["No rule leads here.", "", ""]]):
            rows.append([findings.clusters[j] if i else cluster, *line])
    grid = TextTable.of(["Cluster", "Rule", segments.profiles.row.titled.many, "Correct"], rows, words=2)
    return Part("The rules", rules.sentence, grids=[grid], notes=rules.notes, on_slides=False)


def _figure(line: ProfileLine, cells: list[str], j: int | None = None, interval: str = "") -> Cell:
    """Cluster j's figure, or that of all rows, above its interval and the rows that it was counted over."""
    aside = ", ".join(filter(None, [interval, f"of {line.basis(j)}" if line.basis(j) else ""]))
    return Cell(cells[-1], aside) if j is None else Cell(cells[j], aside, deviation=line.deviations[j])


def _label(line: ProfileLine) -> str:
    column = phrases.label(line.title, QUESTION)
    is_question = column.endswith(("?", ":"))
    answer = _answer(line) if line.answer or (is_question and line.is_rate) else ""
    return f"{column}{'' if is_question else ':'} {answer}" if answer else column


def _answer(line: ProfileLine) -> str:
    is_yes_or_no = line.answer and short_answer(line) in ("yes", "no")
    return short_answer(line).capitalize() if is_yes_or_no else phrases.label(line.answer, _LONGEST_ANSWER) or "Yes"


def _interval(segments: Description, line: ProfileLine, j: int) -> str:
    """Write cluster j's 95% interval for a mean or a rate; "" for a median, which has none."""
    return "" if segments.medians and line.variable.form in ("number", "ordered") else line.interval(j)


def _averages(segments: Description) -> str:
    return f"{'Medians' if segments.medians else 'Means'} are in the file's units, and percentages are rates."
