import numpy as np
import pyarrow as pa
import pytest

from explorer_core.readers.cells import scan
from explorer_core.readers.grid import Grid
from explorer_core.readers.table import ReadOptions
from tests.data.files import prepared, read, said

nan = np.nan


def column(*cells, separator="\t", **settings):
    text = f"x{separator}y\n" + "".join(f'"{cell}"{separator}{i}\n' for i, cell in enumerate(cells))
    return read(text, header=1, **settings)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,234.5", "1,234,567", "12"], [1234.5, 1234567, 12]),
        (["1.234,5", "1.234.567", "1.234"], [1234.5, 1234567, 1234]),
        (["1 234,5", "1\u00a0234", "1\u202f234\u202f567"], [1234.5, 1234, 1234567]),
        (["1'234.5", "1’234"], [1234.5, 1234]),
        (["1,23,456.5", "12,34,567"], [123456.5, 1234567]),
        (["1,005", "2.5"], [1005, 2.5]),
        (["0,435", "1,286"], [0.435, 1.286]),
        (["1234,567", "1,286"], [1234.567, 1.286]),
        (["$1,200.50", "-$3", "$-4", "($5.25)", "$ (6)", "7"], [1200.5, -3, -4, -5.25, -6, 7]),
        (["1.200,50 €", "-3 €"], [1200.5, -3]),
        (["CHF 12", "CHF 3.5"], [12, 3.5]),
        (["12.5%", "-3 %", "0"], [0.125, -0.03, 0]),
        (["(61.25)", "61.25-", "−61.25", "+61.25", " -61.25 "], [-61.25, -61.25, -61.25, 61.25, -61.25]),
        (["1e3", "1.5E-2", "-.5", "5."], [1000, 0.015, -0.5, 5]),
        (["1,5E+03", "2,25"], [1500, 2.25]),
        (["１２．５", "3"], [12.5, 3]),
        (["12 kg", "3.5kg", "4"], [12, 3.5, 4]),
        (["12 kg"] * 9 + ["500 g"], [12] * 9 + [nan]),
        (["$1"] * 9 + ["€2"], [1] * 9 + [nan]),
        (["25%", "50%", "0.3"], [0.25, 0.5, nan]),
        (["1", "2", "5k"], [1, 2, nan]),
        (["12A", "12B", "3A"], [nan] * 3),
        (["1.5", "2.5", "3,5"], [1.5, 2.5, nan]),
        (["1", "inf", "1e999", "-1e200"], [1, nan, nan, nan]),
        (["1.2.3", "1,23,4", "--1", "(1", "1 2", "10²", "2024-01-05", "1/2", "0x10", "1_000", "12:30"], [nan] * 11),
    ],
)
def test_numbers_as_people_write_them(cells, numbers):
    np.testing.assert_array_equal(column(*cells).numbers("x"), numbers)


def test_every_float_comes_back_exactly():
    values = np.random.default_rng(0).normal(size=500) * 10.0 ** np.arange(-50, 50, 0.2)
    assert column(*map(repr, values.tolist())).numbers("x").tolist() == values.tolist()
    assert column(*(repr(x).replace(".", ",") for x in values.tolist())).numbers("x").tolist() == values.tolist()


@pytest.mark.parametrize("mark", ".,")
def test_the_quick_way_and_the_way_by_shapes_agree(mark):
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=900) * 10.0 ** rng.integers(-1, 5, 900)
    styles = rng.choice([".0f", ".1f", ".3f", "+.3f", ".3e", ".0e", "g"], 900)
    typed = [format(x, style).replace(".", mark) for x, style in zip(numbers, styles, strict=True)] + ["NA", "", "7"]
    quick, shaped = (scan(Grid([pa.chunked_array([[pad + c for c in typed]])], ReadOptions())) for pad in ("", " "))
    np.testing.assert_array_equal(quick.values, shaped.values)
    np.testing.assert_array_equal(quick.kinds, shaped.kinds)


def test_words_for_missing_are_no_stray_text():
    table = column("1", "", "NA", "n/a", "?", " NaN ", "-", "#DIV/0!", "NULL", "oops")
    assert table.blank[:, 0].tolist() == [False, *[True] * 8, False]


@pytest.mark.parametrize(
    ("cells", "separator", "assumed", "other", "otherwise"),
    [
        (["1,234", "5,678"], ",", 1234, ",", 1.234),
        (["1,234", "5,678"], "\t", 1234, ",", 1.234),
        (["1,234", "5,678"], ";", 1.234, ".", 1234),
        (["1.234", "5.678"], ";", 1.234, ",", 1234),
        (["1.234", "5.678", "870", "214"], ";", 1234, ".", 1.234),
        (["1,234", "5,678", "870", "214"], ";", 1234, ",", 1.234),
        (["1.234", "5.678", "2", "4"], ";", 1.234, ",", 1234),
    ],
)
def test_a_number_that_reads_two_ways_is_named_and_can_be_changed(cells, separator, assumed, other, otherwise):
    table = column(*cells, separator=separator)
    assert table.values[0, 0] == assumed
    assert f"“{cells[0]}” in “x” was read as {assumed}, assuming" in table.origin.ambiguous
    assert table.origin.ambiguous in table.notes
    assert table.origin.used.decimal != other
    assert column(*cells, separator=separator, decimal=other).values[0, 0] == otherwise


@pytest.mark.parametrize("text", ["x,y\n1.234,5.678", "x\ty\n1.234\t0.5", "x;y\n1,234;1\n2,5;2"])
def test_no_doubt_is_raised_where_there_is_none(text):
    table = read(text)
    assert (table.values[0, 0], table.origin.ambiguous) == (1.234, None)


def test_the_number_format_in_effect_can_be_given_back():
    used = read("x;y;z\n1,5;2.5;0,5\n3,25;4.75;0,5").origin.used
    assert (used.decimal, used.other_decimal) == (",", ("y",))
    again = read("x;y\n1.234;1.234", decimal=used.decimal, other_decimal=used.other_decimal)
    assert again.values.tolist() == [[1234, 1.234]]


@pytest.mark.parametrize(
    ("cells", "numbers", "note"),
    [
        (
            ["10 ", "90 b", "92 p", "7.5 bep", ": ", ": c"],
            [10, 90, 92, 7.5, nan, nan],
            "3 cells of “x”, such as “90 b”",
        ),
        (["92 p", "93 e"], [92, 93], "flag"),
        (["12.3E", "45r", "6"], [12.3, 45, 6], "flag"),
        (["1350*", "2", "3**", "4†", "5 (p)"], [1350, 2, 3, 4, 5], "4 cells"),
        (["45,000[1]", "7", "8.5 [a][12]", "9[note 2]"], [45000, 7, 8.5, 9], "“45,000[1]”"),
        (["12%*", "13%"], [0.12, 0.13], "“12%*”"),
        (["<0.01", "0.4", "< 0.02", ">100", "≤4"], [0.005, 0.4, 0.01, 100, 2], "half of it in 3 cells"),
        (["<0,5", "1,25"], [0.25, 1.25], "half"),
    ],
)
def test_a_marked_number_is_read_and_said_once(cells, numbers, note):
    table = column(*cells)
    np.testing.assert_array_equal(table.numbers("x"), numbers)
    assert said(table).count(note) == 1


@pytest.mark.parametrize(
    "cells", [["<18", "18-25", ">65", "<18"], ["3*", "4*", "5*"], ["<=50K", ">50K"], ["3 d", "2 h", "5 s"]]
)
def test_bands_stars_and_mixed_units_are_no_marked_numbers(cells):
    assert np.isnan(column(*cells).numbers("x")).all()


def test_agencies_words_for_missing():
    assert column("1", ":", "..", "...", "…", ":z", "[x]").blank[:, 0].tolist() == [False, *[True] * 6]


def test_columns_may_differ_in_their_mark_and_text_has_no_say():
    assert read("x;y\n1,5;2.5\n3,25;4.75").values.tolist() == [[1.5, 2.5], [3.25, 4.75]]
    assert read("x\tv\n1.234\t1,5\n2.345\tnew\n3.456\told").values[0, 0] == 1.234


ROWS = "a,1,10\nb,2,20\nc,4,45\n"


@pytest.mark.parametrize(
    ("body", "totals"),
    [
        (ROWS + "Total,7,75", [3]),
        (ROWS + "GRAND TOTAL:,7,", [3]),
        (ROWS + "Summe,7,75\nAverage,2.33,25", [3, 4]),
        ("Total,7,75\n" + ROWS, [0]),
        (ROWS + "North total,7,75\nd,5,1\ne,6,2\nSouth total,11,3\nTotal,18,78", [3, 6, 7]),
        (ROWS * 2 + ",14,150", [6]),
        (ROWS + "Total,3,31", []),
        (ROWS + "All Saints,7,31", []),
        (ROWS + "d,7,75", []),
        (ROWS * 2 + "d,14,151", []),
    ],
)
def test_totals_are_left_out_only_if_they_add_up(body, totals):
    data = prepared("name,x,y\n" + body)
    assert data.left_out.tolist() == totals
    assert ("total" in said(data)) == bool(totals)


def test_a_total_in_the_id_column_and_keeping_it():
    text = "id,x,y\n1,1,10\n2,2,20\n3,4,45\nTotal,7,75"
    data = prepared(text)
    assert (data.names, data.why_left_out(3)) == (("x", "y"), "It is a total of other rows.")
    assert not read(text, keep_totals=True).aside
