"""Input past a limit is refused, also when a small file would unpack to a huge one."""

import json
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest

from explorer_core import InputError, limits
from explorer_core.readers.read import file_bytes
from tests.data.files import open_document, parquet, read, rezipped, workbook
from tests.support import ROOT

SHEET = "xl/worksheets/sheet1.xml"
CAPPED = """
import json, pathlib, resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
resource.setrlimit(resource.RLIMIT_DATA, (3 * 2**30, 3 * 2**30))
from explorer_core import InputError, load
from explorer_core.export.saved_model import read_model
said = {}
for path in pathlib.Path(sys.argv[1]).iterdir():
    try:
        read_model(path.read_bytes()) if "model" in path.name else load(path)
    except InputError as error:
        said[path.name] = str(error)
own = int(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
print(json.dumps([said, own / 1024]))
"""


@pytest.mark.parametrize(
    ("limit", "most", "noun"), [("MAX_ROWS", 3, "rows"), ("MAX_COLUMNS", 2, "columns"), ("MAX_CELLS", 6, "cells")]
)
def test_the_limit_itself_passes_and_one_more_does_not(monkeypatch, limit, most, noun):
    content = "x,y\n1,2\n3,4\n5,6"
    monkeypatch.setattr(limits, limit, most)
    assert read(content).n_rows == 3
    monkeypatch.setattr(limits, limit, most - 1)
    with pytest.raises(InputError, match=f"more than {most - 1} {noun}"):
        read(content)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(InputError, match="more than 1,000 MB"):
        file_bytes(tmp_path / "huge.csv")


def test_an_archive_is_refused_by_its_unpacked_size(monkeypatch):
    book = rezipped(workbook(A=[["x"], [1]]), SHEET, lambda xml: xml + b" " * 2**21)
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    with pytest.raises(InputError, match="unpacks to more than 1 MB"):
        read(book)


def bombs():
    book = workbook(A=[["x"], [1]])
    corner = b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'
    yield "a cell in the far corner", rezipped(book, SHEET, lambda xml: xml.replace(b"</sheetData>", corner))
    cell = '<table:table-cell office:value-type="string" table:number-columns-repeated="1000"><text:p>{}</text:p>'
    row = '<table:table-row table:number-rows-repeated="90000">{}</table:table-cell></table:table-row>'
    yield "repeated cells", open_document(row.format(cell.format("a" * 999)))
    yield "many empty rows", parquet({"x": pa.nulls(limits.MAX_ROWS + 1, pa.int8())})
    long = pa.DictionaryArray.from_arrays(np.zeros(100_000, np.int32), ["a" * 2**20])
    yield "one long text in every row", parquet({"x": long}, store_schema=False, compression="zstd")
    yield "one long line above many short", b"1," * 40_000 + b"\n" + b"1,2\n" * 100_000
    yield "many short lines above one long", b"1,2\n" * 100_000 + b"1," * 40_000
    yield "a line of separators", b"," * 30_000_000
    yield "line ends", b"x\n" + b"\n" * 30_000_000 + b"1"
    yield "a model of empty lists", b"[" + b"[]," * 10_000_000 + b"[]]"


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_small_files_that_would_be_huge_are_refused_under_a_cap_on_memory_and_time(tmp_path):
    for name, content in bombs():
        (tmp_path / name).write_bytes(content)
    run = subprocess.run([sys.executable, "-c", CAPPED, tmp_path], cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    said, megabytes = json.loads(run.stdout)
    assert {name for name, sentence in said.items() if "limit" in sentence} == {p.name for p in tmp_path.iterdir()}, (
        said
    )
    assert megabytes < 600


@pytest.mark.parametrize("separator", [",", ";", " "])
def test_text_past_the_cell_limit_is_refused_before_it_is_held(monkeypatch, tmp_path, separator):
    path = tmp_path / "wide.csv"
    path.write_text((separator.join("12345") + "\n") * 1000)
    monkeypatch.setattr(limits, "MAX_CELLS", 5000)
    assert read(file_bytes(path)).n_rows == 1000
    monkeypatch.setattr(limits, "MAX_CELLS", 4000)
    with pytest.raises(InputError, match="more than 4,000 cells"):
        file_bytes(path)


@pytest.mark.parametrize("above", ["", "a,b,c,d,e\n", "Sales\n\na,b,c,d,e\n"])
@pytest.mark.parametrize("line_end", ["\n", "\r"])
def test_one_row_past_the_cell_limit_is_refused_by_the_count_alone(monkeypatch, tmp_path, above, line_end):
    monkeypatch.setattr(limits, "MAX_CELLS", 5000)
    path = tmp_path / "long.csv"
    path.write_bytes((above + "1,2,3,4,5\n" * 1000).replace("\n", line_end).encode())
    assert read(file_bytes(path)).n_rows == 1000
    path.write_bytes((above + "1,2,3,4,5\n" * 1001).replace("\n", line_end).encode())
    with pytest.raises(InputError, match="more than 5,000 cells"):
        file_bytes(path)
