"""Headers of several rows: which rows belong to one, and the names that they give together.

One row is the main one. The others, with groups, years, units or questions, are joined to it only where its name
would be empty, repeated or wrong.
"""

import re
from collections import Counter

import numpy as np

from explorer_core.readers.cells import EMPTY, TEXT, WHOLE
from explorer_core.readers.preamble import Top

MOST_ROWS = 4  # on either side of the main row
_BRACKETED = re.compile(r"[(\[].*[)\]]")
_UNIT = re.compile(r"[(\[].*[)\]]|\S{0,7}")
_FILLER = re.compile(r'(Open-Ended )?Response|\{"ImportId".*')  # of SurveyMonkey and Qualtrics
# Left of a row of years, these say what the years are, and the column's own name is in the row below.
_TIME_AXIS = re.compile(r"time([ _]period)?|years?", re.IGNORECASE)
_FEWEST_WORDS = 3  # of a lone description, as against a stray "no answer"


def rows_below(top: Top, main: int) -> list[int]:
    """The positions below the main row that are still header. The last row is always left for data."""
    found: list[int] = []
    names = top.cells_of(main)
    for i in range(main + 1, min(main + 1 + MOST_ROWS, len(top.rows) - 1)):
        cells = top.cells_of(i)
        if cells == names:
            break  # a repeat
        if top.numbers[i]:
            belongs = _numbers_head_columns(top, i, names)
        else:
            belongs = holds_units(top, i) or _describes(top, i, main) or _fills_gaps(top, i, names, bool(found))
            belongs |= bool(top.numbers[main] and not top.texts[i]) and _names_rows(names, cells)
        if not belongs:
            break
        found.append(i)
        names = [name or cell for name, cell in zip(names, cells, strict=True)]
    return found


def rows_above(top: Top, main: int) -> list[int]:
    """The positions just above the main row that name groups of its columns, if its own names need them."""
    in_use = np.flatnonzero((top.kinds[main:] != EMPTY).any(axis=0))
    names = top.cells_of(main)
    if not np.array(_lacking(names))[in_use].any():
        return []
    found: list[int] = []
    widths = top.grid.widths
    for i in range(main - 1, max(main - 1 - MOST_ROWS, -1), -1):
        is_title = not (top.kinds[i, in_use[0] + 1 :] != EMPTY).any()
        is_narrower = widths is not None and widths[top.rows[i]] < widths[top.rows[main]]
        if top.after_gap[i + 1] or is_title or is_narrower or top.is_remark(i):
            break
        found.insert(0, i)
    return found


def holds_units(top: Top, i: int) -> bool:
    """Such as "(cm)" everywhere, or "kg" below the numbers and nothing below the names."""
    if (top.kinds[i] >= WHOLE).any() or not top.texts[i]:
        return False
    cells = top.cells_of(i)
    bracketed = all(cell[0] in "([" for cell in cells if cell)
    bare = len(cells) > 1 and (top.kinds[i, ~top.numeric] != TEXT).all()
    return bool(bracketed or bare) and all(map(_UNIT.fullmatch, cells))


def join(rows: list[list[str]], main: int) -> list[str]:
    """One name for each column, from the header's rows of cells."""
    if len(rows) == 1:
        return rows[0]
    typed = rows[main]
    below = rows[main + 1] if main + 1 < len(rows) else []
    if below and _names_rows(typed, below):
        return [cell if cell.strip() else name for name, cell in zip(typed, below, strict=True)]
    lacking = _lacking([cell.strip() for cell in typed])
    rows = [["" if _FILLER.fullmatch(cell.strip()) else cell.strip() for cell in row] for row in rows]
    spread = _spread(rows)
    names = []
    for j, name in enumerate(typed):
        heads_a_group = j + 1 < len(typed) and not rows[main][j + 1] and bool(spread[main][j + 1])
        says_nothing = main > 0 and name == "Value"
        parts = dict.fromkeys(row[j] for row in spread if row[j])
        names.append(" ".join(parts) if parts and (lacking[j] or heads_a_group or says_nothing) else name)
    return names


def _names_rows(names: list[str], below: list[str]) -> bool:
    """As in Eurostat's and the OECD's sheets: "TIME, 2021, 2022" above "GEO" and no other cell below the years."""
    years = [j for j, name in enumerate(names) if name.strip()[:4].isdigit()]
    if not years or any(below[j].strip() for j in years):
        return False
    return bool(below[0].strip() and _TIME_AXIS.fullmatch(names[0].strip()))


def _lacking(names: list[str]) -> list[bool]:
    """Whether each name is empty, repeated, or only a unit or a filler."""
    uses = Counter(names)
    return [not name or uses[name] > 1 or bool(_BRACKETED.fullmatch(name) or _FILLER.fullmatch(name)) for name in names]


def _spread(rows: list[list[str]]) -> list[list[str]]:
    """A merged cell is stored in its first column. It covers the next ones for as long as they have a cell below."""
    spread = [list(row) for row in rows]
    for j in range(1, len(rows[0])):
        for level, row in enumerate(rows):
            if row[j]:
                break  # a new group starts, and the rows below belong to it
            if any(lower[j - 1] and lower[j] for lower in rows[level + 1 :]):
                spread[level][j] = spread[level][j - 1]
    return spread


def _numbers_head_columns(top: Top, i: int, names: list[str]) -> bool:
    """Years below merged cells or beside an empty corner, or a series such as 1, 2, 1, 2 where both hold."""
    columns = np.flatnonzero(top.kinds[i] >= WHOLE)
    lacking = np.array(_lacking(names))[columns[columns > 0]]
    if top.holds_years(i):
        return bool(lacking.any()) or (_corner_is_empty(top, i) and len(columns) > 1)
    series_repeats = len(set(top.values[i, columns].tolist())) <= len(columns) / 2
    return _corner_is_empty(top, i) and 2 * lacking.sum() >= len(columns) and series_repeats


def _describes(top: Top, i: int, main: int) -> bool:
    """Questions or descriptions: words where the rows below have numbers, and not such as "unknown" in each."""
    cells = top.cells_of(i)
    words = [cells[j] for j in np.flatnonzero(top.numeric & (top.kinds[i] == TEXT))]
    if 2 * len(words) <= (top.numeric & (top.kinds[i] != EMPTY)).sum() or not _is_new(top, i):
        return False
    return len(set(words)) > 1 or len(words[0].split()) >= _FEWEST_WORDS or bool(top.numbers[main])


def _fills_gaps(top: Top, i: int, names: list[str], below_another: bool) -> bool:
    """Words below merged cells or a survey's questions, or the name of the row names on a row of its own."""
    cells = top.cells_of(i)
    filled = [j for j, cell in enumerate(cells) if cell]
    if any(_FILLER.fullmatch(cell) for cell in cells) and _is_new(top, i):
        return True
    if below_another and not any(names[j] for j in filled):
        return True
    lacking = _lacking(names)
    fills = len(filled) > 1 and any(lacking[j] for j in filled if j > 0)
    mostly_words = 2 * top.texts[i] > top.numeric.sum()
    return fills and bool(mostly_words or _corner_is_empty(top, i)) and _is_new(top, i)


def _corner_is_empty(top: Top, i: int) -> bool:
    """The row has nothing in the first column, where most rows of data have their name or ID."""
    first = int(np.argmax((top.kinds[i:] != EMPTY).any(axis=0)))
    return bool(top.kinds[i, first] == EMPTY and (top.kinds[i + 1 :, first] != EMPTY).mean() > 0.5)


def _is_new(top: Top, i: int) -> bool:
    """Answers come again further down their columns, and headings do not. Only a tick box repeats its heading."""
    cells = top.grid.row(top.rows[i])
    if any(_FILLER.fullmatch(cell) for cell in cells):
        return True
    columns = np.flatnonzero(top.kinds[i] == TEXT)[: len(top.rows)].tolist()
    later = slice(int(top.rows[i]) + 1, int(top.rows[-1]) + 1)
    repeated = 0
    for j in columns:
        below = set(top.grid.columns[j][later].to_pylist()) - {""}
        repeated += cells[j] in below and len(below) > 1
    return 2 * repeated < len(columns)
