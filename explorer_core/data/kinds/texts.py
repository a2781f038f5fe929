"""The kind for a column of sentences, which are sorted into topics."""

from dataclasses import replace
from typing import TYPE_CHECKING, cast

import numpy as np

from explorer_core import phrases
from explorer_core.data.columns import answer_columns, describe
from explorer_core.data.kinds.set_up import Options, SetUp
from explorer_core.data.kinds.table import Kind
from explorer_core.data.texts.text_transform import TextTransform
from explorer_core.data.texts.words import holds_sentences, text_columns
from explorer_core.errors import InputError
from explorer_core.options import options_of
from explorer_core.phrases import quoted
from explorer_core.problem.metrics import CosineMetric, Metric
from explorer_core.readers.table import Mask, Table, spread_rows
from explorer_core.spec import Preparation

if TYPE_CHECKING:
    from explorer_core.data.dataset import Dataset

_FIRST_KS = 8, 12  # fewer topics are too broad to have names, and more too many for a deck
_TEXTS_A_TOPIC = 100
_FEWEST_TEXTS = 20
_MOST_NUMBERS = 1  # such as a rating; with more, the numbers may be what the user came for
_MOST_TALLIES = 3  # besides, such as likes, shares and replies
_LONG_TAIL = 2  # a tally's mean over its median
_SAMPLE = 2_000  # rows
_MOST_CATEGORIES = 5  # such as a channel and a priority; with more, this may be a survey with a comment
# The options about columns of numbers and about places, none of which texts can honour.
_UNFIT = (
    "log", "categories", "answers", "orders", "column_weights", "pivot", "candidates", "fixed", "distances",
)  # fmt: skip


class _ByContent(CosineMetric):
    setting = ""
    preparation = "Each point is a text."
    measured = space = "by what the texts say"
    caution = "Costs and proofs are about the numbers that stand for the texts."


class Texts(Kind):
    """Texts, compared by the cosine distance between their vectors. The other columns describe the topics."""

    name = "texts"
    noun = "text"
    clusters_columns = False
    on_globe = False
    story = "topics"

    def recognise(self, table: Table, given: Options, asked: bool) -> SetUp | None:
        if asked or given.get("text_model"):
            column = given.get("text") or _likeliest_column(table)
        elif _unfit_options(Preparation(**{name: given[name] for name in given if name in vars(Preparation())})):
            return None
        else:
            if (
                table.n_rows < _FEWEST_TEXTS
                or _has_measurements(table)
                or len(answer_columns(table)) > _MOST_CATEGORIES
            ):
                return None
            if (column := sentence_column(table)) is None:
                return None
        return SetUp({"text": column, "k": first_k(table)}, f"These are texts, sorted into topics by {quoted(column)}.")

    def matches(self, preparation: Preparation) -> bool:
        return bool(preparation.text or preparation.text_model) or preparation.kind == self.name

    def distance(self, preparation: Preparation) -> str:
        return "cosine"

    def metric(self, preparation: Preparation) -> Metric:
        return _ByContent()

    def own_transform(self, table: Table, preparation: Preparation, rows: Mask) -> tuple[TextTransform, Preparation]:
        column = preparation.text or _likeliest_column(table)
        if unfit := _unfit_options(preparation):
            raise InputError(f"Texts are compared by their words alone: do without {phrases.listed(unfit)}.")
        table.position(column)
        if (found := describe(table)[column]).numeric or found.kind in ("empty", "date"):
            raise InputError(f"The column {quoted(column)} is {found.reason}, not text.")
        return TextTransform.fit(table, column, preparation.text_model, rows), replace(preparation, text=column)

    def summary(self, dataset: "Dataset") -> str:
        transform = cast(TextTransform, dataset.transform)
        texts = phrases.count(len(dataset.rows), "text")
        return f"{texts} in {quoted(transform.columns[0])}, compared by {transform.encoder.method}."


def first_k(table: Table) -> int:
    """Return the count of topics that the app opens with, before any advice. Too few leave a large catch-all."""
    return min(max(table.n_rows // _TEXTS_A_TOPIC, _FIRST_KS[0]), _FIRST_KS[1])


def sentence_column(table: Table) -> str | None:
    """Return the column with the longest sentences, if any holds sentences."""
    return next((name for name in text_columns(table) if holds_sentences(table, name)), None)


def _has_measurements(table: Table) -> bool:
    """Return whether the table has more numbers than usually come with texts: a rating, and tallies of reactions."""

    def is_tally(name: str) -> bool:
        counts = table.numbers(name)[spread_rows(table.n_rows, _SAMPLE)]
        counts = counts[~np.isnan(counts)]
        is_count = len(counts) and not (counts % 1).any() and 0 <= counts.min() <= 1
        return bool(is_count and counts.mean() > _LONG_TAIL * np.median(counts))

    numbers = [name for name, column in describe(table).items() if column.kind in ("number", "scale")]
    return len(numbers) > _MOST_NUMBERS + _MOST_TALLIES or len(numbers) - sum(map(is_tally, numbers)) > _MOST_NUMBERS


def _likeliest_column(table: Table) -> str:
    if column := sentence_column(table) or next(iter(text_columns(table)), None):
        return column
    raise InputError("The table has no column of free text: name the one to use, with --text.")


def _unfit_options(preparation: Preparation) -> list[str]:
    """Return the labels of the options that are set, but mean nothing for texts."""
    are_set = {name: getattr(preparation, name) for name in _UNFIT} | {
        "columns": preparation.columns not in (None, (preparation.text,)),
        "scale": preparation.scale not in ("auto", "none"),
        "distance": preparation.distance not in (Preparation.distance, "cosine"),
        "missing": preparation.missing != Preparation.missing,
    }
    return [options_of(Preparation)[name].label for name, is_set in are_set.items() if is_set]
