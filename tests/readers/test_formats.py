"""Workbooks, Parquet, and the reference files."""

import datetime
import decimal
import io
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from explorer_core import InputError, cluster, load
from explorer_core.data.prepare import prepare
from tests.data.files import open_document, parquet, prepared, read, said, workbook
from tests.support import shared

ROWS = [["x", "y"], [1.5, 2], [3, 4.25]]


@pytest.mark.parametrize(
    ("name", "read_rows", "used_rows", "columns", "peer"),
    [
        ("Mall_Customers.csv", 200, 200, [2, 3, 4], {}),
        ("penguins.csv", 344, 342, [2, 3, 4, 5], {}),
        ("winequality-red.csv", 1599, 1599, range(12), {"sep": ";"}),
        ("faithful.csv", 272, 272, [1, 2], {}),
        ("USArrests.csv", 50, 50, [1, 2, 3, 4], {}),
        ("iris.data", 150, 150, range(4), {"header": None}),
        ("seeds_dataset.txt", 210, 210, range(8), {"header": None, "sep": r"\s+"}),
        ("Wholesale customers data.csv", 440, 440, range(8), {}),
    ],
)
def test_the_reference_files_read_as_pandas_reads_them_when_told_how(name, read_rows, used_rows, columns, peer):
    path = shared(f"user-files/{name}")
    data = load(path)
    assert (data.table.n_rows, len(data.rows)) == (read_rows, used_rows)
    expected = pd.read_csv(path, **peer).iloc[:, list(columns)].dropna()
    np.testing.assert_allclose(data.values, expected, rtol=1e-14)


def test_wholesale_has_its_codes_and_tails_pointed_out():
    odd = load(shared("user-files/Wholesale customers data.csv")).oddities
    assert odd["coded"].columns == ("Channel", "Region")
    assert odd["tails"].columns == ("Fresh", "Milk", "Grocery", "Frozen", "Detergents_Paper", "Delicassen")


def test_a_workbook_follows_the_same_rules_as_text():
    day = datetime.datetime(2024, 1, 5)
    rows = [[], [None, "Sales"], [], [None, "id", "day", "x", "y", "ok"]]
    rows += [[None, "001", day, 1.234, "1.234,5", True], [None, "002", day.replace(hour=9), 2.345, "2,5", False]]
    table = read(workbook(Data=[*rows, [None, "Total", None, 3.579, 1237]]))
    data = prepare(table)
    assert (data.names, data.values.tolist()) == (("x", "y"), [[1.234, 1234.5], [2.345, 2.5]])
    assert [table.text(name)[:2].tolist() for name in ("id", "day", "ok")] == [
        ["001", "002"],
        ["2024-01-05", "2024-01-05 09:00:00"],
        ["TRUE", "FALSE"],
    ]
    assert (table.origin.used.header, table.origin.ambiguous) == (4, None)


def test_the_first_visible_sheet_with_a_table_is_read_and_any_can_be_chosen():
    book = workbook(Old=ROWS * 9, Empty=[], Notes=[["Made in"], [2024]], Data=ROWS, More=[["z"], [7]], hidden=["Old"])
    table = read(book)
    assert table.values.tolist() == ROWS[1:]
    assert "sheet “Data”, one of 5" in said(table)
    assert read(book, sheet="More").values.tolist() == [[7]]
    with pytest.raises(InputError, match="no sheet “data”; the workbook has “Old”, “Empty”"):
        read(book, sheet="data")
    with pytest.raises(InputError, match="“Empty” is empty"):
        read(book, sheet="Empty")


def test_open_document_with_the_padding_that_libreoffice_writes():
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    number = '<table:table-cell office:value-type="float" office:value="{}"/>'
    padding = '<table:table-cell table:number-columns-repeated="1022"/>'
    rows = ["".join((text if isinstance(cell, str) else number).format(cell) for cell in row) for row in ROWS]
    xml = "".join(f"<table:table-row>{row}{padding}</table:table-row>" for row in rows)
    xml += f'<table:table-row table:number-rows-repeated="1048573">{padding}</table:table-row>'
    table = read(open_document(xml))
    assert (table.columns, table.values.tolist()) == (("x", "y"), ROWS[1:])


def test_what_only_looks_like_a_workbook_is_named():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("word/document.xml", "<p/>")
    cases = [(archive.getvalue(), "a Word document"), (workbook(A=ROWS)[:-40], "damaged"), (workbook(A=[]), "empty")]
    for content, cause in [*cases, (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged")]:
        with pytest.raises(InputError, match=cause):
            read(content)


def test_parquet_keeps_its_names_types_and_long_ids():
    content = parquet(
        {
            "id": [2**62 + 1, 2**62 + 2, 2**62 + 3],
            "2020": [1.234, None, 3.0],
            "small": pa.array([1, 2, 4], pa.float32()),
            "price": [decimal.Decimal("1.50"), decimal.Decimal("2.25"), decimal.Decimal("3.00")],
            "typed": ["1,5", "2,5", "4"],
            "kind": pa.array(["a", None, "a"]).dictionary_encode(),
            "when": [datetime.datetime(2024, 1, day) for day in (1, 2, 3)],
            "list": [[1], [2], [3]],
        }
    )
    data = prepared(content)
    assert data.names == ("2020", "small", "price", "typed")
    np.testing.assert_array_equal(data.X, [[1.234, 1, 1.5, 1.5], [3, 4, 3, 4]])
    assert data.table.text("id")[0] == str(2**62 + 1)
    assert data.table.text("kind").tolist() == ["a", "", "a"]
    assert data.table.text("when")[0] == "2024-01-01 00:00:00"
    assert "neither numbers nor text: “list”" in said(data)


def test_parquet_without_rows_or_cut_off():
    with pytest.raises(InputError, match="no rows"):
        read(parquet({"x": pa.array([], pa.float64())}))
    with pytest.raises(InputError, match="damaged"):
        read(parquet({"x": [1.0, 2.0]})[:-9])


@pytest.mark.parametrize(
    ("name", "rows", "names", "cost"),
    [
        ("years-under-merged-header.xlsx", 6, "Sales 2022|Sales 2023|Visits 2022|Visits 2023", 16 / 3),
        ("subheads-under-merged-header.xlsx", 6, "Spring Sales|Spring Visits|Autumn Sales|Autumn Visits", 16 / 3),
        ("survey-two-header-rows.csv", 8, "Green tea|Black coffee|Hot cocoa|Lemonade", 7.5),
        ("description-row.csv", 8, "Q1|Q2", 4),
        ("flagged-values.tsv", 7, "2020|2021|2022", 21),
        ("data-on-third-sheet.xlsx", 12, "young|old", 6),
        ("all-in-one-cell.csv", 8, "a|b", 4),
        ("comments.arff", 8, "width|depth", 4),
        ("table.csv.gz", 8, "x|y", 4),
        ("records.json", 8, "x|y", 4),
        ("table.dta", 8, "x|y", 4),
        ("holes.tsp", 10, "x|y", 40_000),
    ],
)
def test_the_awkward_files_have_their_known_costs(name, rows, names, cost):
    data = load(shared(f"awkward/{name}"), scale="none", missing="median")
    assert (len(data.X), "|".join(data.names)) == (rows, names)
    assert cluster(data.X, 2).cost == pytest.approx(cost)
