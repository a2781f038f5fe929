"""Archives, JSON, and what statistics packages and NumPy save."""

import bz2
import gzip
import io
import json
import lzma
import pickle
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from explorer_core import InputError, limits
from tests.data.files import parquet, prepared, read, said, workbook

POINTS = [[1.5, 2], [2, 1], [8, 9.25], [9, 8]]
FRAME = pd.DataFrame(POINTS, columns=["x", "y"])
CSV = FRAME.to_csv(index=False).encode()
RECORDS = FRAME.to_dict("records")
ARFF = "% 1 field, 2 fields\n\n@RELATION plots\n@attribute x numeric\n@ATTRIBUTE 'y' REAL\n@data\n"


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def written(write, **options):
    content = io.BytesIO()
    write(content, **options)
    return content.getvalue()


def npy(array):
    return written(np.save, arr=array)


SAME = {
    "gzip": lambda: gzip.compress(CSV),
    "bzip2": lambda: bz2.compress(CSV),
    "xz": lambda: lzma.compress(CSV),
    "a Mac's zip": lambda: zipped({"d/": "", "d/t.csv": CSV, "__MACOSX/d/._t.csv": "\0", "d/.DS_Store": "\0"}),
    "the World Bank's zip": lambda: zipped({"Metadata_Country_API.csv": "a,b", "API_GDP.csv": CSV}),
    "a zipped workbook": lambda: zipped({"t.xlsx": workbook(A=[["x", "y"], *POINTS])}),
    "records": lambda: json.dumps(RECORDS, indent=2),
    "records in UTF-16": lambda: json.dumps(RECORDS).encode("utf-16"),
    "records in a code fence": lambda: f"```json\n// points\n{json.dumps(RECORDS)}\n```\n",
    "gzipped JSON Lines": lambda: gzip.compress(FRAME.to_json(orient="records", lines=True).encode()),
    "wrapped records": lambda: json.dumps({"n": 4, "result": {"fields": [{"id": "x"}], "records": RECORDS}}),
    "records after a page count": lambda: json.dumps([{"page": 1}, RECORDS]),
    "numbers as strings": lambda: FRAME.astype(str).to_json(orient="records"),
    "rows": lambda: json.dumps([["x", "y"], *POINTS]),
    "columns": lambda: json.dumps(FRAME.to_dict("list")),
    "pandas' JSON": FRAME.to_json,
    "pandas' JSON by index": lambda: FRAME.to_json(orient="index"),
    "pandas' split JSON": lambda: FRAME.to_json(orient="split"),
    "pandas' table JSON": lambda: FRAME.to_json(orient="table", index=False),
    "ARFF": lambda: ARFF + "1.5, 2\n% 7,7\n2,1 % a remark\n8,9.25,{1}\n\n9 8\n",
    "Stata": lambda: written(FRAME.to_stata, write_index=False),
    "NumPy's records": lambda: npy(FRAME.to_records(index=False)),
    "TSPLIB": lambda: "NAME : h\nTYPE: TSP\nNODE_COORD_SECTION\n1 1.5e+00 2\n2 2 1\n3 8 9.25\n4 9 8\nEOF\n",
}


@pytest.mark.parametrize("kind", SAME)
def test_each_format_gives_the_same_table(kind):
    data = prepared(SAME[kind]())
    assert (data.names, data.X.tolist()) == (("x", "y"), POINTS)


def test_json_with_nested_and_absent_fields():
    table = read('[{"id": 4611686018427387905, "at": {"lat": 1.234}, "tags": ["a"]}, {"id": 2, "ok": true}]')
    assert table.columns == ("id", "at.lat", "tags", "ok")
    assert (table.text("id")[0], table.numbers("at.lat")[0], table.blank[1, 1]) == (str(2**62 + 1), 1.234, True)


def test_arff_keeps_declared_categories_strings_and_sparse_rows():
    head = "@relation r\n@attribute 'leaf size' real\n@attribute bed {1, 2,'n/a'}\n@attribute who string\n@data\n"
    table = read(head + "1.234,2,'O\\'Neil, Zoë'\n?,?,b\n{2 c}\n{0 7, 1 'n/a'}\n")
    assert (table.columns, table.declared) == (("leaf size", "bed", "who"), {"bed": "category"})
    np.testing.assert_array_equal(table.values[:, :2].T, [[1.234, np.nan, 0, 7], [np.nan] * 4])
    assert table.text("bed").tolist() == ["2", "?", "1", "n/a"]
    assert (table.blank[:, 1].tolist(), table.text("who")[0]) == ([False, True, False, False], "O'Neil, Zoë")
    assert table.lines.tolist() == [6, 7, 8, 9]


def test_stata_has_its_value_labels():
    frame = pd.DataFrame({"sex": [1, 2, 1], "trust": [1, 4, 7], "day": pd.to_datetime(["2024-01-05"] * 3)})
    labels = {"sex": {1: "man", 2: "woman"}, "trust": {1: "none", 7: "full"}}
    table = read(written(frame.to_stata, write_index=False, value_labels=labels, version=118))
    assert (table.text("sex").tolist(), table.numbers("trust").tolist()) == (["man", "woman", "man"], [1, 4, 7])
    assert table.text("day")[0].startswith("2024-01-05")


def test_spss_has_its_value_labels_and_missing_values(tmp_path):
    pyreadstat = pytest.importorskip("pyreadstat")
    pyreadstat.write_sav(
        pd.DataFrame({"sex": [1.0, 2, 1, 2], "agree": [1.0, 2, 2, 1], "age": [30.0, 99, 41, 52]}),
        tmp_path / "survey.sav",
        variable_value_labels={"sex": {1: "man", 2: "woman"}, "agree": {1: "no", 2: "yes"}, "age": {99: "refused"}},
        variable_measure={"sex": "nominal", "agree": "ordinal"},
        missing_ranges={"age": [99]},
    )
    data = prepared((tmp_path / "survey.sav").read_bytes())
    assert (data.names, data.X.tolist()) == (("agree", "age"), [[1, 30], [2, 41], [1, 52]])
    assert [data.table.text(name)[1] for name in ("sex", "agree")] == ["woman", "yes"]


VECTORS = np.array([[0.5, -1.25, 2], [1e-5, 3, 4], [5, 6, 7.5]])
NAMED = {"name": ["a", "b", "c"]}
WITH_VECTORS = {
    "Parquet": lambda: parquet(NAMED | {"e": VECTORS.tolist()}),
    "Parquet of one size": lambda: parquet(NAMED | {"e": pa.FixedSizeListArray.from_arrays(VECTORS.ravel(), 3)}),
    "JSON": lambda: pd.DataFrame(NAMED | {"e": VECTORS.tolist()}).to_json(orient="records"),
    "lists in CSV": lambda: pd.DataFrame(NAMED | {"e": VECTORS.tolist()}).to_csv(index=False),
    "lists in TSV": lambda: pd.DataFrame(NAMED | {"e": VECTORS.tolist()}).to_csv(index=False, sep="\t"),
    "NumPy's print in CSV": lambda: pd.DataFrame(NAMED | {"e": list(VECTORS)}).to_csv(index=False),
    "alone and without quotes": lambda: "e\n" + "".join(f"{row}\n" for row in VECTORS.tolist()),
}


@pytest.mark.parametrize("kind", WITH_VECTORS)
def test_a_column_of_vectors_becomes_numbered_columns(kind):
    data = prepared(WITH_VECTORS[kind]())
    assert (data.names, data.X.tolist()) == (("e 1", "e 2", "e 3"), VECTORS.tolist())
    assert data.table.vectors == {"e": data.names}
    assert data.table.resolve(["e"]) == data.names


def test_long_vectors_do_not_hide_the_separator():
    vectors = np.random.default_rng(0).normal(size=(12, 1536))
    for cells in (vectors.tolist(), [str(row).replace(", ", ",") for row in vectors.tolist()]):
        table = read(pd.DataFrame({"text": [f"a b c {i}" for i in range(12)], "e": cells}).to_csv(index=False))
        np.testing.assert_array_equal(table.values[:, 1:], vectors)


def test_a_broken_vector_is_missing_and_uneven_lists_stay_text():
    table = read("n,e\n" + 'a,"[1, 2]"\n' * 20 + 'b,"[1, 2, 3]"\nc,\n')
    assert table.blank[:, 1].tolist() == [False] * 20 + [True] * 2
    assert read('n,e\n1,"[1, 2]"\n2,"[1, 2, 3]"\n').columns == ("n", "e")


@pytest.mark.parametrize("array", [VECTORS, np.asfortranarray(VECTORS), VECTORS.astype(">f4"), VECTORS.astype("f2")])
def test_a_numpy_matrix_is_one_vector_a_row(array):
    for content in (npy(array), json.dumps(array.tolist()), written(np.savez_compressed, X=array)):
        table = read(content)
        assert table.values.tolist() == array.tolist()
        assert list(table.vectors.values()) == [table.columns]


def test_a_sheet_of_years_or_contents_is_not_the_data():
    years = [["Dimension", "Label"], *(["Time", str(year)] for year in range(2012, 2024))]
    contents = [[i, f"Table {i}"] for i in range(1, 13)]
    table = read(workbook(Structure=years, Contents=contents, Data=[["x", "y"], *POINTS]))
    assert "sheet “Data”" in said(table)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: zipped({"a.csv": CSV, "b.csv": CSV}), "holds “a.csv” and “b.csv”"),
        (lambda: gzip.compress(gzip.compress(CSV)), "another archive"),
        (lambda: gzip.compress(CSV)[:-9], "damaged"),
        (lambda: gzip.compress(bytes(257) + b"ustar\0"), "tar archive"),
        (lambda: npy(np.array([{}, {}])), "pickled objects"),
        (lambda: npy(np.zeros((2, 2, 2))), "3 dimensions"),
        (lambda: npy(VECTORS)[:-5], "damaged"),
        (lambda: npy(VECTORS).replace(b"(3, 3), }      ", b"(999999999, 3)}"), "limit"),
        (lambda: pickle.dumps(POINTS), "pickle"),
        (lambda: written(FRAME.to_feather), "Feather"),
        (lambda: b"HEADER RECORD*******LIBRARY", "SAS"),
        (lambda: gzip.compress(b"X\n\0\0\0\3\0"), "R data file"),
        (lambda: b"1 1:0.5 2:0.25 7:1\n", "LIBSVM"),
        (lambda: b"<stata_dta><header>", "Stata file is damaged"),
        (lambda: b'{"a": 1}', "holds no table"),
        (lambda: b"[]", "holds no table"),
        (lambda: b"[" * 100_000, "nested too deeply"),
        (lambda: ARFF + "1,2\n3\n", "Line 8 has 1 values"),
        (lambda: ARFF + "{5 1}\n", "Line 7 is not a sparse row"),
        (
            lambda: workbook(A=[["x", "y"]], B=[]),
            "no rows of data. The sheet read was “A”; the workbook has “A” and “B”",
        ),
    ],
)
def test_a_refusal_names_the_format_or_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content())


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lambda content: zipped({"t.csv": content})])
@pytest.mark.parametrize("start", [b"x\n", b'[{"x": "'])
def test_the_limit_on_unpacking_holds(monkeypatch, pack, start):
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    with pytest.raises(InputError, match="unpacks to more than 1 MB"):
        read(pack(start + b"1" * 2**21))
