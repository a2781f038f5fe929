"""No line vanishes: each is a row of data, part of a quoted cell, or skipped for a reason that is shown."""

import csv
import io
import random

import numpy as np
import pytest

from explorer_core import InputError
from explorer_core.readers import delimited
from tests.data.files import prepared, read, said


def orders(n, **notes):
    """Row i, on line i + 2, has the note given as `at{i}`."""
    return "id,note,x\n" + "".join(f"{i},{notes.get(f'at{i}', 'ok')},{i % 7}\n" for i in range(n))


@pytest.mark.parametrize(("first", "second"), [(3, 9), (3, 18_000), (10_000, 18_000), (19_998, 19_999)])
@pytest.mark.parametrize("closing", ['"urgent', '"Bob" Lee', "ok"])
def test_a_stray_quotation_mark_is_refused_with_its_line_wherever_it_is(first, second, closing):
    with pytest.raises(InputError, match=f"line {first + 2:,} is never closed"):
        read(orders(20_000, **{f"at{first}": '"urgent', f"at{second}": closing}))


@pytest.mark.parametrize("first", [3, 10_000])
def test_two_stray_marks_that_make_a_valid_cell(first):
    with pytest.raises(InputError, match=f"line {first + 2:,} is never closed"):
        read(orders(20_000, **{f"at{first}": '"urgent', f"at{first + 50}": 'size 5"'}))
    table = read(orders(20_000, **{f"at{first}": '"', f"at{first + 1}": '"'}))
    assert f"lines that look like rows, from line {first + 2}." in said(table)


@pytest.mark.parametrize("row", [3, 15_000])
def test_text_after_a_closing_mark_is_kept_and_reported(row):
    table = read(orders(20_000, **{f"at{row}": '"Bob" Lee'}))
    assert (table.n_rows, table.text("note", [row])[0]) == (20_000, "Bob Lee")
    assert f"joins its cell: line {row + 2}." in said(table)


def test_each_row_knows_its_line():
    table = read('sep=,\nTitle\n\nname,x\n"two\nlines",1\n\nb,2\nname,x\nc,3\n\nSource: z\n')
    assert table.lines.tolist() == [5, 8, 10]
    assert {reason: lines.tolist() for reason, lines in table.origin.skipped.items()} == {
        "above the table": [2],
        "header": [4],
        "empty": [3, 7, 11],
        "a repeat of the header": [9],
        "below the table": [12],
    }
    assert "look like rows" not in said(table)


def test_the_invariant_is_checked_at_run_time(monkeypatch):
    parse = delimited._parse
    monkeypatch.setattr(delimited, "_parse", lambda *given: [column[1:] for column in parse(*given)])
    with pytest.raises(RuntimeError, match="every line"):
        read("A title\n" + orders(5))


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_every_line_is_accounted_for_as_pythons_own_parser_sees_it(separator, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_CELLS", 1)
    monkeypatch.setattr(delimited, "_BLOCK_ROWS", 7)
    rng = random.Random(0)
    odd = ['"open', 'shut"', '"', '""', '"a""b"', '"a"b', '"two\nlines"', '"a,b;c"', '"x\n\ny"', "a\n", "a,b;c"]
    refused = 0
    for _ in range(100):
        rows = [[str(i), rng.choice(odd) if rng.random() < 0.1 else "ok", f"{i}.5"] for i in range(20)]
        text = "".join(separator.join(row) + "\n" for row in [["id", "note", "x"], *rows])
        try:
            table = read(text, separator=separator, header=1, header_rows=1)
        except InputError as error:
            refused += "never closed" in str(error)
            continue
        reader = csv.reader(io.StringIO(text), delimiter=separator)
        records = {}
        while (start := reader.line_num + 1) <= text.count("\n"):
            records[start] = next(reader)
        accounted = np.concatenate([table.lines, *table.origin.skipped.values()])
        assert sorted(accounted.tolist()) == list(records)
        assert table.text("note").tolist() == [[*records[line], ""][1] for line in table.lines]
        if any(".5\n" in cell for row in records.values() for cell in row):
            assert "look like rows" in said(table)
    assert 0 < refused < 60


@pytest.mark.parametrize("text", ['"a,b"\n"1,2"\n"8,9"\n', '"n;a;b"\n"""x;y"";1;2"\n"z;8;9"\n'])
def test_lines_that_are_each_one_quoted_cell(text):
    data = prepared(text)
    assert (data.names, data.X.tolist()) == (("a", "b"), [[1, 2], [8, 9]])
    assert "Each line is one quoted cell" in said(data)


@pytest.mark.parametrize("header", ['"height"\n', '"Height, m"\n', ""])
def test_one_column_of_quoted_decimal_commas_stays_one(header):
    assert read(header + '"1,7"\n"1,82"\n').values.tolist() == [[1.7], [1.82]]
