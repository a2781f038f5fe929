"""Each refusal that gives advice, and that advice followed."""

import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from explorer_core import InputError, load
from tests.data.files import parquet, read, workbook
from tests.readers.test_packages import npy, zipped

ROWS = [[1.5, 2], [2, 1], [8, 9]]
CSV = b"x,y\n1.5,2\n2,1\n8,9\n"
BOOK = workbook(Cover=[["x", "y"]], Data=[["x", "y"], *ROWS])
COMMAS = b"x,y\n1,5,2\n2,0,1\n8,0,9\n1,5,2\n"


def with_password(content):
    """Only the flag, by which a password is noticed."""
    at = content.index(b"PK\x01\x02") + 8
    return content[:at] + bytes([content[at] | 1]) + content[at + 1 :]


def member(content, name):
    return zipfile.ZipFile(io.BytesIO(content)).read(name)


TWO = zipped({"a.csv": CSV, "b.csv": CSV})
# What is refused and how it was read; the advice; and the file and settings that follow it.
ADVICE = [
    (CSV.decode().encode("utf-16-le"), {}, "choose the encoding utf-16-le", None, {"encoding": "utf-16-le"}),
    (CSV.decode().encode("utf-16-be"), {}, "or utf-16-be", None, {"encoding": "utf-16-be"}),
    (CSV.decode().replace("x", "Größe").encode("utf-16-le"), {}, "utf-16-le", None, {"encoding": "utf-16-le"}),
    (CSV.replace(b"x", b"\xe9"), {"encoding": "utf-8"}, "choose another encoding", None, {"encoding": "cp1252"}),
    (CSV, {"encoding": "klingon"}, "try utf-8", None, {"encoding": "utf-8"}),
    (CSV.replace(b"2,1", b'"2,1'), {}, "line 3 .* close or remove it", CSV.replace(b"2,1", b'"2",1'), {}),
    (COMMAS, {}, "put quotes round cells", b'x,y\n"1,5",2\n"2,0",1\n"8,0",9\n', {}),
    (CSV, {"header": 9}, "the file has 4 rows", None, {"header": 1}),
    (b"x,m:y\n1,5:2,0\n2,0:1,0\n8,0:9,0\n1,5:2,0\n", {}, "choose the separator", None, {"separator": ":"}),
    (b"x,y\n1.5,2,a\n2,1,b\n8,9,c\n1.5,2,d\n", {}, "the header row", None, {"header": 1}),
    (CSV, {"separator": "ab"}, "one character or comma", None, {"separator": "comma"}),
    (BOOK, {"sheet": "Cover"}, "the workbook has “Cover” and “Data”", None, {"sheet": "Data"}),
    (BOOK, {"sheet": "data"}, "the workbook has “Cover” and “Data”", None, {"sheet": "Data"}),
    (TWO, {}, "unpack it and give one table", member(TWO, "a.csv"), {}),
    (with_password(zipped({"a.csv": CSV})), {}, "password: unpack it", CSV, {}),
    (gzip.compress(gzip.compress(CSV)), {}, "unpack it", gzip.compress(CSV), {}),
    (npy(np.array(ROWS, dtype=object)), {}, "save an array of numbers", npy(np.array(ROWS)), {}),
    (npy(np.array([ROWS])), {}, "save it as rows by columns", npy(np.array(ROWS)), {}),
    (b"%PDF-1.7", {}, "as CSV", CSV, {}),
    (b"%PDF-1.7", {}, "Excel", BOOK, {}),
    (b"%PDF-1.7", {}, "or Parquet", parquet(dict(zip("xy", np.transpose(ROWS), strict=True))), {}),
]  # fmt: skip


@pytest.mark.parametrize(("content", "asked", "advice", "mended", "settings"), ADVICE, ids=[case[2] for case in ADVICE])
def test_following_the_advice_gives_the_table(content, asked, advice, mended, settings):
    with pytest.raises(InputError, match=advice):
        read(content, **asked)
    table = read(mended or content, **settings)
    assert (table.values[:3, :2].tolist(), table.aside) == (ROWS, {})


def test_tsplibs_distances_work_as_a_table_of_distances(tmp_path):
    head = "NAME: e\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: UPPER_ROW\nEDGE_WEIGHT_SECTION\n3 9\n7\n"
    for content in (head, head + "DISPLAY_DATA_SECTION\n1 0 0\n2 3 0\n3 9 1\nEOF\n"):
        with pytest.raises(InputError, match="names across the top and down the side"):
            read(content)
    distances = [[0, 3, 9], [3, 0, 7], [9, 7, 0]]
    for names in (["a", "b", "c"], [1, 2, 3]):
        pd.DataFrame(distances, names, names).to_csv(tmp_path / "d.csv")
        assert load(tmp_path / "d.csv", distances=tmp_path / "d.csv").distances.tolist() == distances
