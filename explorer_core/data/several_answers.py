"""Cells that hold several answers, such as "Bus;Bike", as a form's "Select all that apply" writes them."""

import re
from collections import Counter
from collections.abc import Iterable

from explorer_core.data.columns import MAX_LEVELS

SEPARATORS = (";", "|", ",")  # the comma comes last, as it also occurs within an answer


def separator_of(cells: Iterable[str]) -> str:
    """Return the character that parts the answers in these cells."""
    text = "".join(cells)
    return next((separator for separator in SEPARATORS if separator in text), SEPARATORS[0])


def answers_in(cell: str, separator: str) -> list[str]:
    """Split a cell into its answers. A separator within brackets, as in "Rail (train, tram)", parts nothing."""
    parts = re.findall(rf"(?:\([^()]*\)|[^{re.escape(separator)}])+", cell)
    return [answer for part in parts if (answer := part.strip())]


def all_answers(cells: Iterable[str], separator: str) -> tuple[str, ...]:
    """Return the different answers in these cells, sorted."""
    return tuple(sorted({answer for cell in cells for answer in answers_in(cell, separator)}))


def holds_several(cells: Iterable[str]) -> bool:
    """Return whether the cells are combinations of a few answers, and not values such as "Yes, often" or "Paris, TX".

    Combinations outnumber their answers, and some answers occur alone as well as with others.
    """
    distinct = set(cells) - {""}
    separator = separator_of(distinct)
    combinations = [answers_in(cell, separator) for cell in distinct]
    uses = Counter(answer for answers in combinations for answer in answers)
    also_alone = [answer for answer in uses if answer in distinct and uses[answer] > 1]
    firsts = {answers[0] for answers in combinations if len(answers) > 1}
    laters = {answer for answers in combinations for answer in answers[1:]}
    return len(uses) < min(len(distinct), MAX_LEVELS + 1) and (len(also_alone) > 1 or len(firsts & laters) > 1)
