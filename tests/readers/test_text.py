"""Text files as people save them give the same table as a clean one."""

import csv

import numpy as np
import pandas as pd
import pytest

from explorer_core import InputError
from explorer_core.readers import delimited, separators
from tests.data.files import prepared, read, said

CLEAN = "name,x,y\nAnn,1.5,2000\nBob Lee,-3.25,40\nCy,5,6\n"
POINTS = [[1.5, 2000], [-3.25, 40], [5, 6]]
HEADER, BODY = CLEAN.split("\n", 1)
FRAME = pd.DataFrame(POINTS, columns=["x", "y"], index=["Ann", "Bob Lee", "Cy"])

SAME = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas and tabs": CLEAN.replace(",", "\t").replace(".", ","),
    "decimal commas and spaces": "x y\n1,5 2000\n-3,25 40\n5 6\n",
    "decimal commas in quotes": 'x,y\n"1,5",2000\n"-3,25",40\n5,6\n',
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.strip(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "big-endian UTF-16": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "spaces before quotes": 'x, name, y\n1.5, "Ann, B", 2000\n-3.25, "Bob", 40\n5, "Cy", 6\n',
    "quotes everywhere": "\n".join(",".join(f'"{c}"' for c in line.split(",")) for line in CLEAN.split("\n")[:-1]),
    "line break in a cell": CLEAN.replace("Bob Lee", '"Bob\nLee"'),
    "inches": CLEAN.replace("Bob Lee", 'Bob 5" Lee'),
    "text after a closing quote": CLEAN.replace("Bob Lee", '"Bob" Lee'),
    "semicolons inside text": "name,x,y\na;b,1.5,2000\nc;d,-3.25,40\ne;f,5,6\n",
    "commas inside text": "name;x;y\nA, B, C;1.5;2000\nD, E, F;-3.25;40\nG, H, I;5;6\n",
    "Excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Sales, 2024\n\n" + CLEAN,
    "title without a gap": "Sales\n" + CLEAN,
    "padded title": "Sales,,\n,,\n" + CLEAN,
    "title above semicolons": "Sales, north, 2024\n" + CLEAN.replace(",", ";").replace(".", ","),
    "export details": "Exported by,Ann\nRows,3\n\n" + CLEAN,
    "details above two columns": "Made by:,Ann\nRows:,3\nx,y\n1.5,2000\n-3.25,40\n5,6\n",
    "comments": "# made by a, b, c\n# on Monday\n" + CLEAN,
    "group names": ",Measures,\n" + CLEAN,
    "units": f"{HEADER}\n,cm,kg\n{BODY}",
    "units in brackets": "x,y\n(cm),(kg)\n1.5,2000\n-3.25,40\n5,6\n",
    "empty rows": f"\n\n{HEADER}\n\n" + BODY.replace("\n", "\n,,\n  \n"),
    "empty columns": "".join(f",{line.replace(',', ',,')},\n" for line in CLEAN.splitlines()),
    "a last separator below the header only": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "footnote": CLEAN + "\nCounted in May\n",
    "source": CLEAN + "Source: the census\n",
    "repeated header": CLEAN.replace("Cy", f"{HEADER}\nCy"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "Markdown": "| x | y |\n|---|--:|\n| 1.5 | 2000 |\n| -3.25 | 40 |\n| 5 | 6 |\n",
    "psql": "   x   |  y\n-------+------\n   1.5 | 2000\n -3.25 |   40\n     5 |    6\n(3 rows)\n",
    "doubled tabs": "x\ty\n1.5\t\t2000\n-3.25\t40\n5\t\t\t6\n",
    "aligned": "  x      y\n  1.5    2000\n -3.25   40\n  5      6\n",
    "aligned names": "name      x      y\nAnn       1.5    2000\nBob Lee   -3.25  40\nCy        5      6\n",
    "pandas' to_string": FRAME.to_string(),
    "pandas' index": FRAME.reset_index(drop=True).to_csv(),
    "R's write.table": '"x" "y"\n"1" 1.5 2000\n"2" -3.25 40\n"3" 5 6\n',
    "R's write.table with tabs": "x\ty\nAnn\t1.5\t2000\nBob\t-3.25\t40\nCy\t5\t6\n",
    "NumPy's savetxt": "# x y\n1.5e+00 2.0e+03\n-3.25e+00 4.0e+01\n5.0e+00 6.0e+00\n",
}


@pytest.mark.parametrize("variant", SAME)
def test_a_variant_gives_the_clean_table(variant):
    data = prepared(SAME[variant])
    assert (data.names, data.X.tolist(), data.table.n_rows) == (("x", "y"), POINTS, 3)


@pytest.mark.parametrize(
    ("text", "names", "points"),
    [
        ("x;y\n0,435;1,286\n2,5;4", "x y", [[0.435, 1.286], [2.5, 4]]),
        ("0,435;1,286\n2,5;4", None, [[0.435, 1.286], [2.5, 4]]),
        ("Sales, north\n\n0,5\t-1,0\n-2,0\t1,5", None, [[0.5, -1], [-2, 1.5]]),
        ("23,6 149,9\n-27,4 318,9", None, [[23.6, 149.9], [-27.4, 318.9]]),
        ("shop,x\nShop 1,5\nShop 2,7", "x", [[5], [7]]),
        ("height\n170\n182", "height", [[170], [182]]),
        ("height\n1,70\n1,82\n2", "height", [[1.7], [1.82], [2]]),
        ("Size_of_it\n1 200\n3 400", "Size_of_it", [[1200], [3400]]),
        ("My data\n\nheight\n170\n182", "height", [[170], [182]]),
        ("170\n182", None, [[170], [182]]),
        ("7", None, [[7]]),
        ("1,2\n3,4", None, [[1, 2], [3, 4]]),
        ("0,1,2\n3,4,5\n6,7,9", None, [[0, 1, 2], [3, 4, 5], [6, 7, 9]]),
        ("Title\n1.5,2\n3.5,4\n5,7.5", None, [[1.5, 2], [3.5, 4], [5, 7.5]]),
        ("1,2,a\n3,4,b", None, [[1, 2], [3, 4]]),
        ("NA,NA\n1,2\n3,4", None, [[1, 2], [3, 4]]),
        ("Na,K\n1,2\n3,4", "Na K", [[1, 2], [3, 4]]),
        ("x,Na\n1,2\n3,4", "x Na", [[1, 2], [3, 4]]),
        ("land,2019,2020\nA,5,6\nB,7,9", "2019 2020", [[5, 6], [7, 9]]),
        ("A,2019,2020\nB,2001,2005", None, [[2019, 2020], [2001, 2005]]),
        ("id,400,410,420\n1,5,6,2\n2,7,9,1", "400 410 420", [[5, 6, 2], [7, 9, 1]]),
        (",0,1\n0,5,6\n1,7,9", "0 1", [[5, 6], [7, 9]]),
        ("0,1\n" + "0.5,1.5\n2.5,3.0\n" * 3, "0 1", [[0.5, 1.5], [2.5, 3]] * 3),
        ("x\ty\tz\n1\t\t3\n4\t5\t6\n7\t8\t9", "x y z", [[4, 5, 6], [7, 8, 9]]),
        ("x   y   z\n1       3\n4   5   6\n7   8   9", "x y z", [[4, 5, 6], [7, 8, 9]]),
    ],
)
def test_the_header_is_found_or_not_invented(text, names, points):
    data = prepared(text)
    assert data.X.tolist() == points
    assert list(data.names) == (names.split() if names else [n for n in data.names if n.startswith("Column ")])


def test_a_name_with_a_space_is_one_column():
    assert read("annual income\n10\n20").columns == ("annual income",)
    table = read(pd.DataFrame({"sepal length": [5.1, 4.9], "sepal width": [3.5, 3.0]}).to_string(index=False))
    assert (table.columns, table.values.tolist()) == (("sepal length", "sepal width"), [[5.1, 3.5], [4.9, 3]])


MESSAGES = [
    "My card was kept by the machine, and the branch is shut.",
    "Where is my transfer?",
    "I asked for 200 and got 100; please check",
    "The rate was wrong, the fee too, and nobody answers",
    "How do I open an account for my son",
    "#1 in the queue for an hour",
    "Update: it came at last",
]


@pytest.mark.parametrize("header", ["message", "What went wrong, in your own words?", None])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL, None])
def test_a_list_of_texts_is_one_column_and_loses_none(header, quoting):
    lines = [header] * bool(header) + MESSAGES
    text = "\n".join(lines) if quoting is None else pd.Series(lines).to_csv(index=False, header=False, quoting=quoting)
    table = read(text)
    assert table.columns == (header or "Column 1",)
    assert list(table.text(table.columns[0], np.arange(table.n_rows))) == MESSAGES


@pytest.mark.parametrize("separator", [",", ";", "\t", "|", " "])
def test_texts_beside_another_column_of_words_stay_two_columns(separator):
    frame = pd.DataFrame({"agent": list("ABCDEFG"), "message": [f"{text}\nThanks a lot" for text in MESSAGES]})
    table = read(frame.to_csv(index=False, sep=separator))
    assert (table.columns, table.n_rows) == (("agent", "message"), len(MESSAGES))


@pytest.mark.parametrize("separator", [",", ";", "\t", ", ", " "])
def test_a_small_table_among_more_lines_of_prose_is_a_table(separator):
    notes = ["Note: " + " ".join(["these figures may be revised"] * n) for n in (1, 2, 3, 4, 5, 6)]
    rows = ["town x y", "Ash 1 20", "Elm 3 40", "Oak 5 60"]
    assert not separators._is_prose(["Sales by town", *(row.replace(" ", separator) for row in rows), *notes])


def test_repeated_and_empty_names_are_told_apart():
    assert read('x,x,,x (2),"a\nb"\n1,2,3,4,5').columns == ("x", "x (3)", "Column 3", "x (2)", "a b")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_accents_survive(encoding):
    table = read("Año,Größe €\n1,2\n3,4".encode(encoding))
    assert table.columns == ("Año", "Größe €")
    assert ("read as" in said(table)) == (not encoding.startswith("utf-8"))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("text", ["É,v\nÉ,749\n1,649\n", "a\tv\n£\t470\n£\t594\n", "€,x\n°1,2\n"])
def test_a_short_file_with_odd_letters_is_not_taken_for_another_encoding(text, encoding):
    assert read(text.encode(encoding)).origin.used.encoding == encoding


def test_each_setting_overrides_the_guess():
    assert read("x,y\n1,2".encode("utf-16-le"), encoding="utf-16-le").columns == ("x", "y")
    assert read("рост,вес\n1,2".encode("cp1251"), encoding="cp1251").columns == ("рост", "вес")
    assert read("a:b\n1:2", separator=":").values.tolist() == [[1, 2]]
    assert read("1,5\n2,25", separator="none").values.tolist() == [[1.5], [2.25]]
    assert read("1,2\n3,4\n5,6", header=2).columns == ("3", "4")
    assert read("x,y\n3,4", header=0).n_rows == 2


def test_whatever_was_skipped_is_said():
    notes = said(read("Sales\n\nx,y\ncm,kg\n1,2\n\n3,4\nx,y\n5,7\n\nThe end"))
    for part in ("1 line above the table, from “Sales”", "units", "1 empty row", "1 repeat", "“The end”"):
        assert part in notes


def test_a_line_with_a_stray_separator_is_left_out_not_shifted():
    data = prepared("x,y\n1,2\n3,400,5\n6,7\n8,9", missing="median")
    assert data.X.tolist() == [[1, 2], [6, 7], [8, 9]]
    assert "row 2" in said(data)
    assert "more or fewer cells" in data.why_left_out(1)


def test_a_short_line_between_spaces_is_left_out_not_shifted():
    assert prepared("a b c\n1 20 3\n400 6\n7 8000 9\n10 1 2", columns=("b",)).X.tolist() == [[20], [8000], [1]]


def test_a_late_decimal_is_not_rounded():
    table = read("a,b,c\n" + "1,2,3\n4,5,6\n" * 15_000 + "1.5,2.5,3.25\n")
    assert (table.n_rows, table.values[-1].tolist()) == (30_001, [1.5, 2.5, 3.25])


def test_doubled_tabs_count_as_one_in_every_block():
    table = read("x\ty\n" + "1\t\t2\n" * 15_000)
    assert (table.values.shape, np.isnan(table.values).any()) == ((15_000, 2), False)


def test_doubled_tabs_inside_quotes_stay():
    assert read('x\ty\tz\n"a\t\tb"\t1\t\nc\t2\t3\n').text("x")[0] == "a\t\tb"


def test_a_late_cell_settles_the_decimal_mark():
    assert read("a\tb\n" + "1,250\t2\n" * 15_000 + "1,5\t2\n").values[0, 0] == 1.25


@pytest.mark.parametrize("separator", [",", "\t", " "])
def test_blocks_join_up_whatever_they_hold(monkeypatch, separator):
    monkeypatch.setattr(delimited, "_BLOCK_CELLS", 700)
    rng = np.random.default_rng(0)
    values = rng.normal(size=(2_500, 2))
    names = rng.choice(["plain", f"a{separator}b", "two\nlines", 'say "é"'], 2_500, p=[0.7, 0.1, 0.1, 0.1])
    frame = pd.DataFrame({"x": values[:, 0], "name": names, "y": values[:, 1]})
    table = read(frame.to_csv(index=False, sep=separator, lineterminator="\r\n") + "\r\n")
    assert table.values[:, [0, 2]].tolist() == values.tolist()
    assert table.text("name").tolist() == names.tolist()


@pytest.mark.parametrize(
    ("content", "settings", "cause"),
    [
        (b"", {}, "empty"),
        (b"\xef\xbb\xbf \r\n", {}, "empty"),
        (b",,\n,,\n", {}, "empty"),
        (b"x,y\n", {}, "no rows"),
        (b"%PDF-1.7\n1 0 obj\n", {}, "PDF"),
        (b"\x89PNG\r\n\x1a\n", {}, "picture"),
        (b"\x1f\x8b\x08\x00", {}, "compressed"),
        (CLEAN.encode("utf-16-le"), {}, "UTF-16 with no byte-order mark"),
        (b'[{"x": 1, "y": 2}', {}, "JSON is damaged"),
        (b"<!DOCTYPE html><p>1,2</p>", {}, "web page"),
        (bytes(range(1, 128)) * 9, {}, "not text"),
        (b'x,y\n1,2\n"3,4\n5,6\n', {}, "line 3 is never closed"),
        (b'n,y\na,2\n"b,4\nc,6\n"d",7\n', {}, "line 3 is never closed"),
        (b"x,y\n1,5,2,5\n3,5,4,5\n", {}, "Line 2 has 4 cells but the header has 2"),
        (b"x\n\xe9\n", {"encoding": "utf-8"}, "not utf-8"),
        (b"x\n1\n", {"encoding": "klingon"}, "no text encoding"),
        (b"x\n1\n", {"encoding": "zip"}, "no text encoding"),
        (b"x\n1\n", {"separator": "ab"}, "one character"),
        (b"x\n1\n", {"decimal": ";"}, "point or a comma"),
        (b"x\n1\n", {"header": 9}, "cannot be row 9"),
        (b"x\n1\n", {"first_row": 9}, "cannot start in row 9"),
        (b"x\n1\n2\n", {"header": 2, "first_row": 2}, "not below the header"),
        (b"x\n1\n", {"header_rows": 0}, "cannot have 0 rows"),
        (b"x\n1\n", {"sheet": "Data"}, "not a workbook"),
    ],
)
def test_a_bad_file_gets_a_sentence_that_names_the_cause(content, settings, cause):
    with pytest.raises(InputError, match=cause):
        read(content, **settings)


def test_a_carriage_return_in_a_bare_cell_ends_no_row():
    table = read(CLEAN.replace("Bob Lee", "Bob\r\rLee"))
    assert (list(table.text("name")), table.numbers("y").tolist()) == (["Ann", "Bob Lee", "Cy"], [2000, 40, 6])
    assert read(CLEAN.replace("2000\n", "2000\r")).numbers("y").tolist() == [2000, 40, 6]


def test_paragraphs_with_commas_are_not_taken_for_swallowed_rows():
    speech = "\n".join("Well" + ", and so" * (2 + i % 4) for i in range(30))
    frame = pd.DataFrame({"party": list("abab"), "year": range(2000, 2004), "speech": speech})
    assert list(read(frame.to_csv(index=False)).text("speech")) == [speech] * 4
