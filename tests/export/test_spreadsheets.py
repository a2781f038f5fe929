"""The exported files, as a real spreadsheet program opens them."""

import csv
import io
import shutil
import subprocess

import openpyxl
import pytest

from explorer_core import cluster
from explorer_core.export.labelled_rows import LabelledRows
from tests.data.files import prepared

TEXTS = [
    "=1+1",
    "+49 221 1234",
    "-2+3",
    "@cmd",
    "<b>x</b>",
    "<r>x</r>",
    'a "b", c',
    "two\nlines",
    "é, “ü” 日本",
    "'tis",
]
GUARDED = 4  # of the TEXTS, from the first


@pytest.fixture(scope="module")
def labelled():
    lines = io.StringIO()
    rows = [[f"{i:04}", text, f"{-i * i}.25"] for i, text in enumerate(TEXTS)]
    csv.writer(lines).writerows([["id", "note", "x"], *rows])
    data = prepared(lines.getvalue())
    return LabelledRows.of(data, cluster(data.X, 2))


def test_the_csv_says_where_it_has_apostrophes(labelled):
    (note,) = labelled.csv_notes
    assert "apostrophe before 4 cells such as “=1+1”" in note
    assert "Excel" in note
    data = prepared("x,dash\n-1,-\n+2,a")
    assert LabelledRows.of(data, cluster(data.X, 1)).csv_notes == ()


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_libreoffice_finds_the_cells_that_were_written(labelled, tmp_path, ending):
    is_csv = ending == "csv"
    path = tmp_path / f"rows.{ending}"
    path.write_bytes(b"".join(labelled.csv()) if is_csv else labelled.excel())
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    commas_quotes_utf8 = ["--infilter=CSV:44,34,76"] if is_csv else []
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", tmp_path / "out"]
    subprocess.run(["soffice", profile, *commas_quotes_utf8, *convert, path], check=True, capture_output=True)

    header, *rows = openpyxl.load_workbook(tmp_path / "out" / "rows.xlsx").active.iter_rows()
    assert [cell.value for cell in header] == ["id", "note", "x", "cluster", "distance"]
    assert {cell.data_type for row in rows for cell in row} == {"s", "n"}  # and so no formula
    ids, notes, xs, clusters, distances = ([cell.value for cell in column] for column in zip(*rows, strict=True))
    # CSV has no types, so a spreadsheet takes 0001 for 1 unless it is told otherwise.
    assert ids == [i if is_csv else f"{i:04}" for i in range(len(TEXTS))]
    assert notes == [f"'{text}" if is_csv and i < GUARDED else text for i, text in enumerate(TEXTS)]
    assert xs == labelled.table.numbers("x").tolist()
    assert clusters == (labelled.labels + 1).tolist()
    assert distances == pytest.approx(labelled.distances, rel=1e-14)
