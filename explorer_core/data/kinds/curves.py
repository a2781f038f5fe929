"""Curves: one measure over hours, days, months or years, in a row for each thing or in a long table."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.data.columns import default_columns, describe
from explorer_core.data.curve_groups import CurveGroups, timeline_of
from explorer_core.data.kinds.set_up import Options, SetUp
from explorer_core.data.kinds.table import Kind, alters_columns
from explorer_core.data.pivot import pivoted, pivoted_with_owners, series_pivot
from explorer_core.data.timeline import Timeline, find_timeline
from explorer_core.errors import InputError
from explorer_core.problem.metrics import CosineMetric, Metric
from explorer_core.readers.table import Table, spread_rows
from explorer_core.spec import Preparation

if TYPE_CHECKING:
    from explorer_core.data.dataset import Dataset

BY_FORM, BY_SIZE = "cosine", "euclidean"
_FEWEST_STEPS = 6
_MOST_OTHERS = 0.25  # measurements for each step, beside which the curve is still what the table is about
_SAMPLE = 1000  # rows
_JUMP = 4  # times, from one step's typical size to the next: one measure seldom does that
_MOST_WITH_GAPS = 0.1  # of the curves: with more, gaps are filled rather than the curves left out
_FEWEST_UNNAMED = 24  # steps, if only their values show that they are steps
_SMOOTH = 0.2  # the mean squared step over the variance, which is 2 for unrelated columns: a correlation of 0.9
_NUMBERED = re.compile(r"(?i)(?:column|att|[a-z])?[_. ]?(\d+(?:\.\d+)?)")  # as are V1, x_001 and 850.5
_OF_OTHER_KINDS = ("per", "date", "amount", "text")
_HOURS = ([*range(24)], [*range(1, 25)])


class _ByForm(CosineMetric):
    setting = "Grouped by form"
    meaning = "By form, a curve and its double are alike."
    measured = space = "by form"
    caution = "Size does not count: costs and proofs are about the curves scaled to one size."
    preparation = "Each curve was scaled to one size."


class Curves(Kind):
    """Rows that are one measure over time, unscaled. Cosine distance groups them by form, and Euclidean by size."""

    name = "curves"
    picture = "curves"
    story = "curves"
    noun = "curve"
    derived_from = ("kind", "series")

    def recognise(self, table: Table, given: Options, asked: bool) -> SetUp | None:
        series = tuple(given.get("series", ()))
        asked = asked or bool(series)
        if not asked and (alters_columns({**given, "missing": "drop"}) or any(map(given.get, _OF_OTHER_KINDS))):
            return None
        table = pivoted(table, given.get("pivot", ()))
        timeline = None if series else _timeline(table, given, asked)
        if timeline is None and not given.get("columns") and (series := series or series_pivot(table, _FEWEST_STEPS)):
            series = table.resolve(series)
            table = pivoted(table, series)
            timeline = _timeline(table, given, asked, series[0])
        if timeline is None and asked:
            columns = table.resolve(given["columns"]) if given.get("columns") else default_columns(table)
            timeline = Timeline(columns, columns)
            if len(columns) < 3:
                raise InputError(
                    "Curves need three columns of numbers or more, or --series TIME,VALUE for a long table."
                )
        if timeline is None:
            return None
        size_counts = timeline.unit == "year" or not (timeline.unit or asked)
        distance = given.get("distance") or (BY_SIZE if size_counts else BY_FORM)
        changes = {
            "kind": self.name,
            "series": series,
            "columns": timeline.titles,
            "scale": "none",
            "distance": distance,
        }
        if np.isnan(_sample(table, timeline.titles)).any(axis=1).mean() > _MOST_WITH_GAPS:
            changes["missing"] = "nearest"
        of = f" of {phrases.quoted(series[1])}" if series else ""
        return SetUp(changes, f"These are curves{of} {_span(timeline)}{grouped_by(distance)}.")

    def matches(self, preparation: Preparation) -> bool:
        return preparation.kind == self.name and not preparation.are_places

    def metric(self, preparation: Preparation) -> Metric:
        return _ByForm() if preparation.distance == BY_FORM else super().metric(preparation)

    def derive(self, table: Table, preparation: Preparation) -> Table:
        return pivoted_with_owners(table, preparation.series) if preparation.series else replace(table)

    def suggested_names(self, dataset: "Dataset", labels: Ints, k: int) -> list[str]:
        return CurveGroups.of(dataset, labels, k).names()

    def summary(self, dataset: "Dataset") -> str:
        return (
            f"{phrases.count(len(dataset.rows), 'curve')} {_span(timeline_of(dataset))}{grouped_by(dataset.distance)}."
        )


def grouped_by(distance: str) -> str:
    """Return words such as ", grouped by form", or "" for a distance that is neither by form nor by size."""
    return {BY_FORM: ", grouped by form", BY_SIZE: ", grouped by size and form"}.get(distance, "")


def _span(timeline: Timeline) -> str:
    return f"from {phrases.label(timeline.labels[0])} to {phrases.label(timeline.labels[-1])}"


def _timeline(table: Table, given: Options, asked: bool, heading: str = "") -> Timeline | None:
    """Return the columns that are one measure over time, if they are most of the table's measurements."""
    aside = {given.get("weight"), given.get("demand"), *given.get("describe_only", ())}
    is_filled = 2 * table.blank[spread_rows(table.n_rows, _SAMPLE)].mean(axis=0) <= 1
    numeric = [name for name, column in describe(table).items() if column.numeric and is_filled[table.position(name)]]
    columns = table.resolve(given["columns"]) if given.get("columns") else tuple(n for n in numeric if n not in aside)
    timeline = find_timeline(columns, heading) or _numbered_hours(table, columns)
    if timeline is None or len(timeline.titles) < _FEWEST_STEPS:
        return None if given.get("columns") else _smooth_run(table, columns)
    if asked:
        return timeline
    others = set(default_columns(table)) - {*timeline.titles, *aside}
    if not heading and len(others) > _MOST_OTHERS * len(timeline.titles):  # a long table has only traits besides
        return None
    values = _sample(table, timeline.titles)
    if (np.isnan(values).mean(axis=1) > 0.5).mean() > 0.5:  # most rows have too little to fill their gaps from
        return None
    sizes = np.nansum(np.abs(values), axis=0)
    jumps = np.maximum(sizes[1:], sizes[:-1]) > _JUMP * np.minimum(sizes[1:], sizes[:-1])
    return timeline if jumps.mean() < 0.5 else None


def _numbered_hours(table: Table, columns: tuple[str, ...]) -> Timeline | None:
    """Return 24 columns numbered as hours are, such as h0 to h23, if the values run smoothly from one to the next."""
    numbered = {name: match for name in columns if (match := re.fullmatch(r"(?i)h?[_ ]?(\d\d?)h?", name))}
    if [int(match[1]) for match in numbered.values()] not in _HOURS:
        return None
    values = np.nan_to_num(_sample(table, tuple(numbered)))
    # From one unrelated column to the next, the mean squared step is twice the variance.
    is_smooth = (np.diff(values) ** 2).mean() < values.var(axis=1).mean()
    return Timeline(tuple(numbered), tuple(numbered), "hour", repeats=True) if is_smooth else None


def _smooth_run(table: Table, columns: tuple[str, ...]) -> Timeline | None:
    """Return many columns that have no names, or only rising numbers, if each is much like the one before it."""
    numbered = {name: float(match[1]) for name in columns if (match := _NUMBERED.fullmatch(name))}
    if (
        len(numbered) < max(_FEWEST_UNNAMED, len(columns) / (1 + _MOST_OTHERS))
        or min(np.diff([*numbered.values()])) <= 0
    ):
        return None
    if abs(len(numbered) - table.n_rows) <= 1:  # a matrix of distances can be smooth too
        return None
    values = _sample(table, tuple(numbered))
    values = values[~np.isnan(values).any(axis=1)]
    # A class or an ID may stand at either end, in whole numbers.
    is_whole = np.count_nonzero(values % 1, axis=0) == 0
    steps = np.arange(len(numbered))
    steps = steps if is_whole[1:-1].any() else steps[~is_whole]
    if len(values) < 3:
        return None
    deviations = values[:, steps] - values[:, steps].mean(axis=0)
    titles = tuple(np.array([*numbered], dtype=object)[steps])
    is_smooth = (np.diff(deviations) ** 2).mean() < _SMOOTH * deviations.var(axis=1).mean()
    return Timeline(titles, titles) if is_smooth else None


def _sample(table: Table, columns: tuple[str, ...]) -> Array:
    rows = np.flatnonzero(table.is_data)
    rows = rows[spread_rows(len(rows), _SAMPLE)]
    return table.values[np.ix_(rows, np.array([table.position(name) for name in columns]))]
