"""`Survey`: a row for each respondent, whose answers are clustered while their demographics only describe."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from explorer_core import phrases
from explorer_core.data.answer_order import says, yes_and_no
from explorer_core.data.columns import MAX_LEVELS, describe, known_order, words_of
from explorer_core.data.kinds.set_up import Options, SetUp
from explorer_core.data.kinds.table import Kind
from explorer_core.data.missing_codes import SURE
from explorer_core.data.several_answers import holds_several
from explorer_core.errors import InputError
from explorer_core.phrases import listed, tidy
from explorer_core.readers.table import Table, spread_rows

_SAMPLE = 500  # rows
_MOST_COLUMNS = 1_000  # a wider table is not looked at
_FEWEST_QUESTIONS = 3  # in words, to leave no doubt
_FEWEST_RATINGS = 5  # in bare numbers, which other tables have too
_SHORT_TITLE = 4  # words: a longer title is a statement or a question
_RATING_TOPS = (4, 5, 6, 7)  # scales to 10 are too like scores and counts, unless a question heads them
_CODES = ({0, 1}, {1, 2}, {0, 1, 2}, {1, 2, 3}, {-1, 0, 1}, {*range(-2, 3)}, {*range(-3, 4)})
_FEWEST_PERSONAL = 3  # columns, beside which a single opinion makes a poll
_QUESTION = re.compile(r"[?？؟¿]")
_QUESTION_NUMBER = re.compile(r"(q|question|frage|pregunta|pergunta|item) ?\d", re.IGNORECASE)
_RANGE = re.compile(r"\d\D+\d")  # "18-29" is a band of a measurement, and no opinion


@dataclass(frozen=True)
class _Column:
    """What a sample of rows tells of a column. `scale` has its ordered answers, or its least and greatest rating."""

    name: str
    is_numeric: bool
    scale: tuple[str, ...] | tuple[float, float]
    is_question: bool
    is_choice: bool  # yes or no, or under a title such as "Q7" or a statement
    is_personal: bool
    has_several: bool


class Survey(Kind):
    """Answers to questions. Ordered ones become ranks, and those who skipped a few are placed by the rest."""

    name = "survey"
    noun = "respondent"

    def recognise(self, table: Table, given: Options, asked: bool) -> SetUp | None:
        if not asked and (len(table.columns) > _MOST_COLUMNS or given.get("pivot")):
            return None
        columns = _usable_columns(table)
        scales = Counter(column.scale for column in columns if column.scale)
        # "Education", on the same scale of satisfaction as other columns, is something that was rated.
        # Bare numbers on that scale may be a level of education, unless the title says more.
        rated = [c for c in columns if scales[c.scale] > 2 and (not c.is_numeric or len(words_of(c.name).split()) > 2)]
        others = [c for c in columns if not c.is_personal or c in rated]
        answers = [c for c in others if c.scale or c.has_several or (c.is_choice and not c.is_numeric)]
        if not _is_clearly_survey(answers, others):
            if coded := _coded_answers(table, columns):
                answers = [c for c in others if c in coded or (c in answers and (c.is_choice or not c.is_numeric))]
            elif not (asked or _is_poll(answers, others, columns)):
                return None
        names = tuple(given.get("columns") or (column.name for column in answers or others))
        if not names:
            raise InputError("A survey needs columns of answers, such as ratings or choices, and the table has none.")
        asked_for = {*given.get("categories", ()), *dict(given.get("orders", ()))}
        several = tuple(c.name for c in columns if c.has_several and c.name in names and c.name not in asked_for)
        clustered = {*names, *asked_for}.difference(given.get("describe_only", ()))
        sentence = f"This is a survey: the answers to {phrases.count(len(clustered), 'question')} are clustered"
        if described := [column.name for column in columns if column.name not in clustered]:
            sentence += f", and {listed(described, 3)} only describe{'s' * (len(described) == 1)} the groups"
        changes = {"kind": self.name, "columns": names, "answers": True, "several": several, "missing": "nearest"}
        return SetUp(changes, f"{sentence}.")


def _is_clearly_survey(answers: list[_Column], columns: list[_Column]) -> bool:
    """Return whether enough columns are surely answers, and they outnumber the measurements."""
    worded = sum(c.is_question or (bool(c.scale) and not c.is_numeric) for c in answers)
    ratings = Counter(c.scale[-1] for c in answers if c.is_numeric and not c.is_question)
    battery = max(ratings.values(), default=0)
    measurements = sum(column.is_numeric for column in columns) - sum(column.is_numeric for column in answers)
    is_enough = worded >= _FEWEST_QUESTIONS or worded + battery >= _FEWEST_RATINGS
    is_form = any(column.has_several and column.is_question for column in answers)
    return (is_enough or is_form) and worded + battery > 2 * measurements


def _is_poll(answers: list[_Column], others: list[_Column], columns: list[_Column]) -> bool:
    """Return whether the table has just opinions in words and who gave them, with too few numbers to cluster."""
    are_opinions = answers == others and any(column.scale and not column.is_numeric for column in answers)
    return are_opinions and len(columns) - len(others) >= _FEWEST_PERSONAL and sum(c.is_numeric for c in columns) <= 1


def _coded_answers(table: Table, columns: list[_Column]) -> list[_Column]:
    """Return the many columns that share a few codes, such as 0 and 1, if they are answers and not a table's flags.

    Answers come with demographics and few measurements. They are skipped one by one, or run from against to for.
    """
    numeric = [column for column in columns if column.is_numeric and not column.is_personal]
    if len(numeric) < _FEWEST_RATINGS or not any(column.is_personal for column in columns):
        return []
    rows = np.flatnonzero(table.is_data)
    rows = rows[spread_rows(len(rows), _SAMPLE)]
    values = {column: table.numbers(column.name)[rows] for column in numeric}
    levels = {column: set(own[~np.isnan(own)].tolist()) for column, own in values.items()}
    coded = max(([column for column in numeric if levels[column] == codes] for codes in _CODES), key=len)
    measured = [column for column in numeric if column not in coded and not column.scale]
    fractional = sum(any(level % 1 for level in levels[column]) for column in measured)  # one may be a weight
    if len(coded) < _FEWEST_RATINGS or len(coded) <= 2 * len(measured) or fractional > 1:
        return []
    patterns_of_gaps = {np.isnan(values[column]).tobytes() for column in coded}
    return coded if min(levels[coded[0]]) < 0 or 2 * len(patterns_of_gaps) > len(coded) else []


def _usable_columns(table: Table) -> list[_Column]:
    """Describe the numbers, categories and lists of answers that most rows have."""
    rows = np.flatnonzero(table.is_data)
    rows = rows[spread_rows(len(rows), _SAMPLE)]
    found = []
    for name, column in describe(table).items():
        filled = rows[~table.blank[rows, table.position(name)]]
        is_usable = column.kind in ("number", "scale", "category", "text") and 2 * len(filled) >= len(rows)
        if not (is_usable or column.kind == "tick"):
            continue
        words, is_question = words_of(name), bool(_QUESTION.search(name))
        is_short = len(words.split()) <= _SHORT_TITLE
        is_choice = is_question or not is_short or bool(_QUESTION_NUMBER.match(words)) or column.kind == "tick"
        is_personal = (is_short and says("demographics", words)) or says("personal", words)
        if column.numeric:
            ends = _rating_ends(table.numbers(name)[filled], is_choice)
            found.append(_Column(name, True, ends, is_question, is_choice, is_personal, False))
            continue
        levels = set(map(tidy, set(table.text(name, filled))))
        has_several = holds_several(levels)
        if column.kind == "text" and not has_several:
            continue
        is_ordered = not has_several and len(levels) <= MAX_LEVELS and sum(map(bool, map(_RANGE.search, levels))) < 2
        order = known_order(table, name, levels) if is_ordered else ()
        is_personal |= len(levels) <= _SHORT_TITLE and sum(says("genders", level) for level in levels) == 2
        is_choice |= bool(yes_and_no(levels))
        found.append(_Column(name, False, order, is_question, is_choice, is_personal, has_several))
    return found


def _rating_ends(numbers: np.ndarray, is_asked: bool) -> tuple[float, float] | tuple[()]:
    """Return the least and the greatest number if these look like ratings, such as 1 to 5; else ()."""
    values, counts = np.unique(numbers[~np.isin(numbers, SURE) & ~np.isnan(numbers)], return_counts=True)
    if len(values) < 2 or (values % 1).any() or values[0] < 0:
        return ()
    # Counts of rare things are small whole numbers too, but mostly 0.
    is_rating = values[-1] in _RATING_TOPS and not (values[0] == 0 and 2 * counts[0] > counts.sum())
    return (values[0], values[-1]) if is_rating or (is_asked and values[-1] <= 10) else ()
