"""Finding what separates the cells of a text file: a character, or the gutters of aligned text."""

import re
from collections import Counter
from functools import lru_cache
from itertools import groupby, pairwise

import numpy as np

from explorer_core.errors import InputError
from explorer_core.phrases import quoted
from explorer_core.readers.coordinate_names import PLAIN_COORDINATE
from explorer_core.readers.grid import HEAD
from explorer_core.readers.table import SEPARATORS
from explorer_core.readers.vectors import masked

_LONE_NUMBER = re.compile(r"[-+−(]?[$€£¥]? ?(\d+|\d{1,3}([,.\s]\d{3})+)([,.]\d+)?\)?\s?([^\d\s,;|]{1,3})?")
_GUTTER = re.compile(r"[\t|]|[,;](?! )|\w  ")  # what parts cells, and is rare within a sentence
_NUMBER_CELL = re.compile(r"(?:[\t|,;] *|\d +)[-+]?\d[\d.]*(?=[\t|,;]| +\d| *$)")  # "10" in "a,10" or in "5 10"
_FEWEST_TEXTS = 5  # lines, by which to tell prose from a table
_MOST_NUMBERS = 0.2  # of the words of prose
_SAMPLE = 2**15  # characters
_MOST_ALIGNED = 2**26  # characters, padding included


def named(separator: str) -> str:
    """Return the character for a separator given by name or as itself. "" stands for none: the file is one column."""
    character = SEPARATORS.get(separator, "\t" if separator == r"\t" else separator)
    if len(character) > 1 or not character.isascii() or character in ('"', "\r", "\n", "\0"):
        raise InputError(f"The separator must be one character or {', '.join(SEPARATORS)}, not {quoted(separator)}.")
    return character


def choose(lines: list[str]) -> str:
    """Detect the separator in the first lines of a file."""
    lines = [PLAIN_COORDINATE.sub("0", masked(line.rstrip("\r").replace("\0", ""))) for line in lines if line.strip()]
    lines = [line for line in lines if not line.startswith("#")] or lines
    if _is_one_column(lines) or _is_prose(lines):
        return ""
    tabs = {line.count("\t") for line in lines}
    if len(lines) > 1 and len(tabs) == 1 and all(re.search(r"[^\s,;|] ?\t", line) for line in lines):
        return "\t"  # whatever else the cells hold, as Eurostat's hold commas
    # The library takes seconds over a megabyte, so of a wide table it sees the start of a few lines.
    most = max(6, _SAMPLE // max([1, *map(len, lines)]))
    sample = "\n".join(line[: _SAMPLE // 6] for line in lines[:most]).replace("\r", "")
    marks = "," if 2 * sum(map(_has_decimal_commas, sample.split("\n"))) > sample.count("\n") else ""
    return _detected(sample, marks)


# A large file is asked about when it is measured, and again when it is read. Only about _SAMPLE characters are held.
@lru_cache(1)
def _detected(sample: str, ruled_out: str) -> str:
    from clevercsv import Detector

    dialect = Detector().detect(sample, delimiters=sorted(set(SEPARATORS.values()) - {"", ruled_out}))
    return (dialect.delimiter or "") if dialect else ","


def aligned(lines: list[str]) -> list[list[str]] | None:
    """Cut lines at the gutters that run through the table. Return None if cutting at every space does as well."""
    lines = [line.rstrip("\r").expandtabs() for line in lines]
    if not any(map(str.strip, lines)) or any('"' in line for line in lines):
        return None
    table = max((list(run) for filled, run in groupby(lines, lambda line: bool(line.strip())) if filled), key=len)
    width = max(map(len, table))
    if len({len(line.split()) for line in table}) == 1 or width * len(lines) > _MOST_ALIGNED:
        return None
    ink = np.array([line.ljust(width) for line in table]).view(np.uint32).reshape(len(table), width) != ord(" ")
    spans = np.flatnonzero(np.diff(ink.any(axis=0), prepend=False, append=False)).reshape(-1, 2).tolist()
    cuts, has_body = [0], ink[1:, slice(*spans[0])].any()
    for (_, end), (start, stop) in pairwise(spans):
        next_has_body = ink[1:, start:stop].any()
        # One space with no cells below one side of it is inside a name, as in "sepal length".
        if start - end > 1 or (has_body and next_has_body):
            cuts.append(start)
            has_body = False
        has_body |= next_has_body
    if len(cuts) < max(2, min(len(line.split()) for line in table[len(table) // 2 :]) - 2):
        return None
    slices = [slice(*ends) for ends in pairwise([*cuts, None])]
    rows = [[line[part].strip() for part in slices] for line in lines]
    if any(re.fullmatch(r"[-\d.]+ +[-\d.]+( +[-\d.]+)*", cell) for row in rows[1:HEAD] for cell in row):
        return None  # two numbers in one cell: the text is not aligned after all
    # A title runs across the gutters, and stays whole.
    crosses = [any(len(line) > cut and " " not in line[cut - 1 : cut + 1] for cut in cuts[1:]) for line in lines]
    return [[line.strip()] if whole else row for line, row, whole in zip(lines, rows, crosses, strict=True)]


def _has_decimal_commas(line: str) -> bool:
    """Whether a line is like "1,5 2,5": two numbers or more with a comma inside, and something else between them."""
    return sum(bool(re.fullmatch(r"[-+]?\d+,\d+", cell)) for cell in re.split(r"[\s;|]", line)) > 1


def _is_prose(lines: list[str]) -> bool:
    """Whether each line is a text, such as a message, whose spaces and commas part no cells."""
    lines = re.sub(r'"[^"]*(?:"|\Z)', "text", "\n".join(lines)[:_SAMPLE]).split("\n")
    words = " ".join(lines).split()
    if len(lines) < _FEWEST_TEXTS or sum(bool(re.search(r"\d", word)) for word in words) > _MOST_NUMBERS * len(words):
        return False
    if 2 * sum(bool(_GUTTER.search(line)) for line in lines) > len(lines):
        return False
    numbers = [len(_NUMBER_CELL.findall(line)) for line in lines]
    if any(a == b == c > 0 for a, b, c in zip(numbers, numbers[1:], numbers[2:], strict=False)):
        return False  # a small table among many lines of notes
    counts = Counter((mark, n) for line in lines for mark in ",; " if (n := line.count(mark)))
    # Cells come in the same number on most lines. Short texts often have the same number of words too.
    return bool(counts) and all(n <= (0.8 if mark == " " else 0.5) * len(lines) for (mark, _), n in counts.items())


def _is_one_column(lines: list[str]) -> bool:
    """Whether a name with no separator in it stands above lone numbers, as “height” above “1,75”."""
    if not lines or re.search(r"[,;\t|]", lines[0]) or not re.search(r"[^\W\d]{2}|^[^\W\d]", lines[0]):
        return False
    body = [line.strip() for line in lines[1:]]
    if any(re.search(r"[^\W\d].*[,;\t|]|[;\t|]", line) for line in body):
        return False
    if len(lines[0].split()) > 1 and all(re.fullmatch(r"\d{1,3}( \d{3})+", line) for line in body):
        return False
    return 2 * sum(bool(_LONE_NUMBER.fullmatch(line)) for line in body) > len(body)
