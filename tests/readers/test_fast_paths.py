"""The fast paths for regular text and for decimals give exactly what the general reader gives, or decline."""

import random

import numpy as np
import pyarrow as pa
import pytest

from explorer_core import InputError, limits
from explorer_core.readers import cells, decimal_cells, delimited, regular_text
from explorer_core.readers.grid import Grid
from explorer_core.readers.table import ReadOptions

ODD_NUMBERS = (
    *("", "", "-", "--1", "1-", "1-2", "+1", "-0", "-0.0", "007", "0.125", "01.250", "1.234", "-12.345", "1234.567"),
    *("1,234", "-999,000", "0,500", ".5", "-.5", "5.", "5.000", "1.2.3", "1,2,3", "1.234,5", "1e5", "1.2e3", "1.5E-07"),
    *("inf", "nan", "NA", "0x1F", "1_0", " 1", "1 ", "1/2", "1:2", "12%", "$3.50", "−1", "１２", "9" * 320, "1.0" * 2),
    *("9007199254740993", "9007199254740992.5", "0." + "0" * 330 + "1", ".", ",", "a"),
)
QUOTED = ('"a"', '""', '"a,b;c\td"', '"say ""hi"""', '"1.5"', "é", "\ufeffx", "\0", "", " ", "---", "```", "'a")
IRREGULAR = (
    '"a" b',
    ' "a"',
    '"a" ',
    '5"',
    '"open',
    '"two\nlines"',
    '"two\r\nlines"',
    'a""',
    "a\rb",
    "\n",
    ",;\t",
    "\t",
)


def number(rng, mark):
    whole = f"{rng.choice(['', '-'])}{rng.randrange(10 ** rng.randrange(6))}"
    return (
        whole + mark + "".join(rng.choices("0012345", k=rng.randrange(1, 6))) if mark and rng.random() < 0.8 else whole
    )


def scanned(column):
    found = cells.scan(Grid([pa.chunked_array([column])]))
    return found.values.tobytes(), found.kinds.tolist(), [found.affixes[i] for i in found.affix_ids.ravel()]


@pytest.mark.parametrize("mark", ["", ".", ","])
def test_decimals_are_read_as_the_patterns_read_them(mark, monkeypatch):
    rng = random.Random(0)
    columns = []
    for odd in ODD_NUMBERS:
        texts = [number(rng, mark) for _ in range(400)]
        for position in (0, rng.randrange(400), -1):
            texts[position] = odd
        texts[rng.randrange(400)] = rng.choice(ODD_NUMBERS)
        columns += [pa.array(texts), pa.array([odd, "word"])]
    assert sum(decimal_cells.find(column) is not None for column in columns[::2]) > 0.8 * len(ODD_NUMBERS)
    fast = [scanned(column) for column in columns]
    monkeypatch.setattr(decimal_cells, "find", lambda _: None)
    monkeypatch.setattr(decimal_cells, "may_hold_numbers", lambda _: True)
    for column, found in zip(columns, fast, strict=True):
        assert found == scanned(column), column[0]


def test_decimals_are_found_in_a_slice_of_a_column():
    found = decimal_cells.find(pa.array(["word", "-1.5", "", "2", "1.250", "9"])[1:5])
    assert found.others.tolist() == [1]
    assert found.values[[0, 2, 3]].tolist() == [-1.5, 2, 1.25]
    assert found.may_group.tolist() == [False, False, False, True]


def messy_file(rng, separator):
    width = rng.randrange(1, 5)
    rows = [[rng.choice(QUOTED) if rng.random() < 0.2 else number(rng, ".") for _ in range(width)] for _ in range(12)]
    if rng.random() < 0.4:
        rows[rng.choice([0, -1, rng.randrange(12)])][rng.randrange(width)] = rng.choice(IRREGULAR)
    if rng.random() < 0.2:
        rows.insert(rng.randrange(13), rng.choice([[], ["A title"], [""] * width, ["1"] * (width + 1)]))
    line_end = rng.choice(["\n", "\n", "\r\n", "\r\r\n", "\r"])
    return (line_end.join(map(separator.join, rows)) + rng.choice(["", line_end])).encode()


def outcome(content, separator):
    try:
        grid = delimited.read(content, ReadOptions(separator=separator, encoding="utf-8"))
    except InputError as error:
        return str(error)
    return [column.to_pylist() for column in grid.columns], grid.notes, grid.lines.tolist(), grid.widths.tolist()


@pytest.mark.parametrize("separator", regular_text.SEPARATORS)
def test_regular_text_is_cut_as_the_general_reader_cuts_it(separator, monkeypatch):
    rng = random.Random(1)
    files = [messy_file(rng, separator) for _ in range(150)]
    monkeypatch.setattr(regular_text, "_BLOCK", 40)
    monkeypatch.setattr(regular_text, "_BLOCK_A_COLUMN", 1)
    monkeypatch.setattr(regular_text, "in_threads", map)
    taken = []
    read_columns = regular_text.read_columns
    monkeypatch.setattr(regular_text, "read_columns", lambda *given: taken.append(read_columns(*given)) or taken[-1])
    fast = [outcome(content, separator) for content in files]
    assert 0.25 < np.mean([columns is not None for columns in taken]) < 0.75
    monkeypatch.setattr(regular_text, "read_columns", lambda *_: None)
    for content, found in zip(files, fast, strict=True):
        assert found == outcome(content, separator), content


def test_too_many_columns_are_never_parsed(monkeypatch):
    monkeypatch.setattr(regular_text, "parse", None)
    assert "columns, which is the limit" in outcome(b"1," * limits.MAX_COLUMNS + b"1\n", ",")
