"""The story of a change: the sizes, who moved, what drifted, and whether to keep the clusters."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.change.drift import ColumnDrift
from explorer_core.analysis.change.refit import Refit
from explorer_core.analysis.change.transitions import WOBBLE, Transitions
from explorer_core.analysis.describe.segment_wording import Wording
from explorer_core.export.change import Change
from explorer_core.export.story import last_slide
from explorer_core.export.story.parts import Bars, Cell, Part, Series, Story, TextTable
from explorer_core.figures.theme import numbered
from explorer_core.limits import MAX_TITLE
from explorer_core.phrases import quoted
from explorer_core.problem.clustering import Clustering

if TYPE_CHECKING:
    import plotly.graph_objects as go

KEEP_OR_REDO = "Keep or redo?"
_ROW = re.compile(r"\b([Rr])ow(?=s?\b)(?![^“]*”)")  # outside the quotes around the user's own text
_MOST_NOTES = 3  # about the data, on the last slide; the report has all
_MOST_ROWS = 10  # of a table of flows or of columns


def story_of_change(change: Change, keep_or_redo: Part, title: str = "") -> Story:
    """Return the story for a report or slides, under the title of the earlier work if that has one."""
    file = phrases.label(change.later.table.name)
    parts = [*filter(None, [keep_or_redo, sizes(change), who_moved(change, with_chart=True), what_drifted(change)])]
    if change.notes:
        parts.append(Part("About the data", points=change.notes))
    return Story(
        title=phrases.label(
            f"{title.strip()}: what has changed" if title else f"What has changed in {file}", MAX_TITLE
        ),
        notes=[change.fault] if change.fault else [],
        source=_said(f"From {change.row.count(len(change.later.rows))} of ") + file,
        parts=[*(replace(part, on_slides=False) for part in parts), *_slides(change, parts)],
    )


def _slides(change: Change, parts: Sequence[Part]) -> list[Part]:
    """Return the report's parts as slides: the verdict with a summary, each with its headline, and last the notes."""
    verdict, *others = (part for part in parts if part.lead)
    first, details = verdict.headlined(), [part.headlined() for part in others]
    if verdict.grids:  # its plan leaves no room for a summary
        first = replace(first, points=())
    else:
        first = replace(first, points=[part.lead for part in others], drawing=others[0].drawing)
        details = [replace(part, drawing=None) for part in details if part.grids]
    data = f"{change.row.count(len(change.later.rows))} from {phrases.label(change.later.table.name)}."
    facts = {"The data": Cell(_said(data), " ".join(change.notes[:_MOST_NOTES]))}
    facts |= {part.title: Cell(_said(" ".join(part.notes))) for part in others}
    facts["The proof"] = Cell(_said(" ".join(verdict.points)), _said(" ".join(verdict.notes)))
    table = TextTable.of([], [[name, cell] for name, cell in facts.items() if cell.text], words=2)
    return [*map(_for_an_audience, [first, *details, Part(last_slide.TITLE, grids=[table])])]


def _said(text: str) -> str:
    """Call rows that have no better name records, as the other decks do."""
    return _ROW.sub(r"\1ecord", text)


def _for_an_audience(part: Part) -> Part:
    """Return a part for the slides alone, without its small print."""
    grids = [
        replace(grid, header=[replace(cell, text=_said(cell.text)) for cell in grid.header]) for grid in part.grids
    ]
    bars = replace(part.drawing, title=_said(part.drawing.title)) if isinstance(part.drawing, Bars) else part.drawing
    return Part(_said(part.title), _said(part.lead), [*map(_said, part.points)], bars, grids=grids, in_report=False)


def sizes(change: Change) -> Part:
    """Return each cluster's size and share of the total, before and now."""
    before, now = change.sizes
    shares = [[size / max(sum(own), 1) for size in own] for own in (before, now)]
    clusters = _clusters(change.names)
    columns = {"Share": _from_to(*shares)}
    if change.total_shares[1]:
        total = change.words.total_label(change.total)
        total = total if change.words.total_name or len(change.total) == 1 else "the total"
        columns[f"Share of {total}"] = _from_to(*change.total_shares)
    columns |= {"Before": _counts(before), "Now": _counts(now)}
    columns = {title: cells for title, cells in columns.items() if cells}
    table = TextTable.of([change.group.titled.one, *columns], list(zip(clusters, *columns.values(), strict=True)))
    if before:
        j = int(np.argmax(np.abs(np.subtract(shares[0], shares[1]))))
        was, share = phrases.share(shares[0][j]), phrases.share(shares[1][j])
        lead = f"{quoted(change.names[j])} changed most, from {was} to {share} of the {change.row.many}."
        lead = lead if was != share else f"The {change.group.many}' shares are as they were."
    else:
        lead = f"{change.row.count(sum(now))} in {change.group.count(change.k)}."
    series = [
        Series(name, own, list(map(phrases.share, own)), "0%")
        for name, own in zip(("Before", "Now"), shares, strict=True)
    ]
    title = f"Share of the {change.row.many}" + ", beside the earlier one in grey" * bool(before)
    bars = Bars(title, [cell.text for cell in clusters], range(change.k), series[1], series[0] if before else None)
    notes = [f"The total adds up {phrases.listed([*map(change.words.title, change.total)])}."] * (
        len(change.total) > 1 and bool(change.total_shares[1])
    )
    if outliers := int(np.count_nonzero(change.later.labels < 0)):
        notes.append(f"Far from every {change.group.one}, and so in none: {change.row.count(outliers)}.")
    return Part("The sizes", lead, drawing=bars, grids=[table], notes=notes)


def who_moved(change: Change, with_chart: bool = False) -> Part | None:
    """Return the moves between clusters; None without earlier rows."""
    moves = change.transitions
    if moves is None:
        return Part("Who moved", f"Who moved cannot be told. {change.unmatched}") if change.unmatched else None
    counts, row = moves.counts[:-1, :-1], change.row
    moved, both = len(moves.moved), int(counts.sum())
    lead = f"None of the {row.count(both)} labelled both times changed {change.group.one}."
    points = [f"{row.count(moves.joined)} joined, and {moves.left:,} left."]
    if moved:
        share = phrases.share(moved / both)
        lead = f"{moved:,} of the {row.count(both)} labelled both times ({share}) changed {change.group.one}."
        points.insert(
            0, f"{change.clear_moves:,} moved clearly, and {moved - change.clear_moves:,} wobbled on a border."
        )
    if not both:
        lead = f"No {row.one} has a {change.group.one} in both files."
    clusters = _clusters(change.names)
    flows = sorted((-n, i, j) for (i, j), n in np.ndenumerate(counts) if n and i != j)[:_MOST_ROWS]
    rows: list[list[Cell | str]] = [[clusters[i], clusters[j], f"{-n:,}"] for n, i, j in flows]
    notes = [f"Matched by {quoted(moves.id)}."]
    notes += [f"A wobble goes less than {WOBBLE:.0%} of the way from one site to the other."] * bool(moved)
    grids = [TextTable.of(["From", "To", row.titled.many], rows, words=2)] if rows else []
    figures = {"": flows_figure(change, moves)} if with_chart and both else {}
    return Part("Who moved", lead, points, figures=figures, grids=grids, notes=notes)


def flows_figure(change: Change, moves: Transitions) -> "go.Figure":
    from explorer_core.figures.flow_chart import flow_chart

    came = "Joined" if moves.counts[-1].sum() == moves.joined else "Joined or in none"
    went = "Left" if moves.counts[:, -1].sum() == moves.left else "Left or in none"
    return flow_chart(moves, change.names, change.names, "Before", (came, went))


def what_drifted(change: Change) -> Part:
    """Return the columns that have moved, the new categories, and the distances to the sites."""
    drift, columns = change.drift, [*map(change.words.title, change.drifted)]
    lead = f"{phrases.listed(columns, 4)} {'has' if len(columns) == 1 else 'have'} clearly moved."
    points = [
        f"New in {quoted(change.words.title(column))}: {phrases.listed(new)}."
        for column, new in change.later.new_values.items()
    ]
    if drift is None:
        unknown = "This model holds no summaries to test the columns against. Give the earlier rows, or save it again."
        return Part("What drifted", lead if columns else unknown, points)
    if drift.distance_ratio is not None:
        rows, ratio = change.row.titled.many, drift.distance_ratio
        farther = f"{ratio - 1:.0%} farther" if ratio < 2 else f"{phrases.number(ratio, 2)} times as far"
        middle = f"their {change.group.one}" if change.model.site_names else f"the middle of their {change.group.one}"
        points.append(
            f"{rows} lie {farther} from {middle}, on average."
            if drift.farther
            else f"{rows} do not lie clearly farther from {middle}."
        )
    figures = [_drift_row(change, column) for column in drift.columns[:_MOST_ROWS]]
    grids = [TextTable.of(["Column", "Before", "Now"], figures)] if figures else []
    notes = ["Figures are means, or shares of a value."] * bool(figures)
    notes.append("A column counts only if its change is both large and significant.")
    return Part("What drifted", lead if columns else "No column has clearly moved.", points, grids=grids, notes=notes)


def keep_or_redo(change: Change, refit: Refit, wording: Wording) -> Part:
    """Return the earlier sites' fit beside the best that was found. For depots, the two plans stand side by side."""
    lead, backing = refit.verdict(wording, change.group.many, change.row.many)
    scaling = "the model's scaling and " * (change.model.scale != "none")
    notes = [f"Both are measured on the new {change.row.many}, with {scaling}the same settings."]
    grids = [_plans(change, refit, wording)] if wording.display.names_sites and refit.can_improve else []
    return Part(KEEP_OR_REDO, lead, [backing], grids=grids, notes=notes)


def not_compared(reason: object) -> Part:
    """Return the part that says why the earlier sites' fit cannot be compared with the best."""
    return Part(KEEP_OR_REDO, f"This cannot be told. {reason}")


def _plans(change: Change, refit: Refit, wording: Wording) -> TextTable:
    best = refit.best
    loads = Clustering.of(replace(best.problem, k=change.k), refit.kept).loads
    places = wording.default_names(best)
    successors = {old: new for new, old in enumerate(refit.counterparts.tolist())}
    rows: list[list[Cell | str]] = []
    for old, cell in enumerate(_clusters(change.names)):
        new = successors.get(old)
        place, load = ("closes", "") if new is None else (phrases.label(places[new]), phrases.number(best.loads[new]))
        stays = new is not None and np.array_equal(best.solution.sites[new], refit.kept.sites[old])
        rows.append([cell, "stays" if stays else place, phrases.number(loads[old]), load])
    for opened in np.flatnonzero(refit.counterparts < 0).tolist():
        rows.append(["", phrases.label(places[opened]), "", phrases.number(best.loads[opened])])
    return TextTable.of(["Today", "In the best plan", "Load as it stands", "Load in the best plan"], rows, words=2)


def _drift_row(change: Change, column: ColumnDrift) -> list[Cell | str]:
    feature = column.feature
    is_share = feature.level is not None or feature.column in change.later.table.percentages
    figures = (phrases.share(mean) if is_share else phrases.number(mean, 3) for mean in (column.before, column.now))
    name = feature.name.replace(feature.column, change.words.title(feature.column), 1)
    return [phrases.label(name) + " (rank)" * bool(feature.order), *figures]


def _clusters(names: Sequence[str]) -> list[Cell]:
    return [Cell(text, cluster=j) for j, text in enumerate(numbered(list(map(phrases.label, names))))]


def _counts(sizes: Sequence[int]) -> list[str]:
    return [f"{size:,}" for size in sizes]


def _from_to(before: Sequence[float], now: Sequence[float]) -> list[str]:
    earlier = [f"{phrases.share(share)} → " for share in before] or [""] * len(now)
    return [was + phrases.share(share) for was, share in zip(earlier, now, strict=True)]
