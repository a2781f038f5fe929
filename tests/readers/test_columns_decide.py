"""Cells whose meaning depends on their column, or on what the file declares."""

import io
import sqlite3

import numpy as np
import pandas as pd
import pytest

from explorer_core import InputError, cluster, load
from explorer_core.analysis.describe.profiles import profiles_of
from explorer_core.cli import main
from explorer_core.data.columns import describe
from explorer_core.export.model_labelling import assign_file
from explorer_core.export.saved_model import model_json, read_model
from tests.data.files import prepared, read, said, workbook

A = [1, 2, 3, 2, 1, 3, 11, 12, 13, 12, 11, 13]
B = [5, 7, 6, 5, 6, 8, 21, 24, 22, 23, 22, 25]


def csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


def relabelled(data, content):
    """The labels of a clustering of `data`, and what its model makes of this file."""
    result = cluster(data.X, 2, seed=0)
    model = read_model(model_json(data, result))
    return result.labels.tolist(), assign_file(model, content.encode(), "new").labelled


def fitted(tmp_path, content, *options):
    """The labelled rows that `fit` writes."""
    (tmp_path / "in").write_bytes(content.encode() if isinstance(content, str) else content)
    outputs = ["--labels", str(tmp_path / "out.csv"), "--model", str(tmp_path / "model.json")]
    assert main(["fit", str(tmp_path / "in"), "-k", "2", *outputs, *options]) == 0
    return pd.read_csv(tmp_path / "out.csv")


def sql_labels(tmp_path, content, *options):
    """Each labelled row's cluster by the SQL rules, beside its own."""
    rows = fitted(tmp_path, content, "--rules", str(tmp_path / "rules.sql"), *options)
    with sqlite3.connect(":memory:") as base:
        rows.to_sql("t", base)
        return base.execute(f"SELECT {(tmp_path / 'rules.sql').read_text()}, cluster FROM t").fetchall()


@pytest.mark.parametrize("yes", ["Yes", "x", "TRUE", "1", "complained"])
def test_yes_or_blank_is_a_yes_or_no(yes):
    data = prepared(csv(a=A, complained=[yes, "", ""] * 4))
    assert data.names == ("a",)
    variable = data.variables[1]
    assert (variable.form, data.values_of(variable).tolist()) == ("yes/no", [1, 0, 0] * 4)


def test_a_lone_value_that_is_no_yes_stays_constant():
    assert describe(read(csv(a=A, country=["UK", "UK", ""] * 4)))["country"].kind == "constant"


def test_blanks_are_clustered_as_no_also_by_a_model_that_sees_no_yes():
    data = prepared(csv(a=[1, 2] * 6, complained=["Yes"] * 6 + [""] * 6), categories=("complained",), scale="standard")
    labels, new = relabelled(data, "a,complained\n1,\n2,\n")
    assert (len(data.rows), new.labels.tolist()) == (12, [labels[-1]] * 2)


@pytest.mark.parametrize(
    ("others", "number", "is_value"),
    [
        (["EMEA", "APAC"], 1, True),
        (["NO", "DE"], 1, True),
        (["EMEA", "APAC"], "NA", False),
        (["YES", "NO"], 1, False),
        (["MALE", "FEMALE"], 1, False),
        (["Red", "Blue"], 1, False),
    ],
)
def test_na_is_a_value_among_codes(others, number, is_value):
    content = csv(a=[*A[:-1], number], region=["NA", *others] * 4)
    assert read(content).blank[:, 1].sum() == (0 if is_value else 4)
    assert [read(content, na=na).blank[:, 1].sum() for na in ("value", "missing")] == [0, 4]


def test_a_model_knows_whether_na_is_a_value():
    data = prepared(csv(a=A, region=["NA", "EMEA", "APAC"] * 4), categories=("region",))
    labels, new = relabelled(data, "a,region\n1,NA\n")
    assert (len(data.rows), new.labels.tolist()) == (12, labels[:1])
    data = prepared(csv(a=A, region=["EMEA", "APAC"] * 6), categories=("region",))
    assert relabelled(data, "a,region\n1,NA\n1,EMEA\n")[1].rows.tolist() == [1]


def test_a_percentage_is_one_value_in_a_workbook_and_in_text():
    fractions = [float(f"0.{b:02}3") for b in B]
    text = csv(a=[1, 2] * 6, margin=[f"{b}.3%" for b in B])
    book = workbook(A=[["a", "margin"], *zip([1, 2] * 6, fractions, strict=True)])
    assert read(text).numbers("margin").tolist() == read(book).numbers("margin").tolist() == fractions
    labels, new = relabelled(prepared(book, columns=("margin",)), text)
    assert new.labels.tolist() == labels
    data = prepared(text, columns=("margin",))
    line = profiles_of(data, cluster(data.X, 2, seed=0)).numbers["margin"]
    assert line.written(0.123).rstrip("%0") == "12.3"
    assert read(text, percent="points").values[0, 1] == 5.3


SHORT = csv(id=range(1, 13), age=[30 + a for a in A], income=[1000 * b for b in B], note=["call", "", ""] * 4)


def test_a_line_that_lacks_a_cell_is_left_out_and_named():
    content = SHORT.replace("\n8,42,", "\n8,")
    data = prepared(content)
    assert (data.left_out.tolist(), "fewer cells than the table has columns: row 8" in said(data)) == ([7], True)
    assert read(content, keep_short=True).aside == {}


def test_a_file_that_leaves_off_empty_last_cells_keeps_its_lines_unless_one_has_slipped():
    assert read(SHORT.replace(",\n", "\n")).aside == {}
    ragged = SHORT.replace(",call\n", ",\n", 1).replace(",\n", "\n").replace("\n8,42,", "\n8,")
    assert list(read(ragged).aside) == [7]


def test_minus_999_is_missing_unless_it_is_said_not_to_be(tmp_path):
    content = csv(a=A, b=[*B[:-2], -9999, -999], c=[-999, *B[1:]])
    data = prepared(content, columns=("a", "b"))
    assert (data.left_out.tolist(), data.why_left_out(11)) == ([10, 11], "No value for “b”.")
    assert np.isnan(data.values_of(data.variables[2])[0])
    assert "-999 counts as missing in: “b”" in said(data)
    assert relabelled(data, content)[1].rows.tolist() == list(range(10))
    assert fitted(tmp_path, content).cluster.count() == 9
    assert fitted(tmp_path, content, "--keep-codes").cluster.count() == 12
    assert len(load(tmp_path / "in", keep_codes=True).X) == 12


@pytest.mark.parametrize("values", [[-999, -400, 20, 700], [-99, -80, -78, -75], [999, 10, 20, 30], [-99, 0, 400, 900]])
def test_nines_that_may_be_measurements_stay(values):
    assert len(prepared(csv(a=values)).rows) == 4


def test_stata_keeps_its_words_when_two_codes_share_a_label():
    frame, file = pd.DataFrame({"a": A, "job": [1, 2, 3] * 4, "sex": [1, 2] * 6}), io.BytesIO()
    labels = {"job": {1: "Cook", 2: "Other", 3: "Other"}, "sex": {1: "man", 2: "woman"}}
    frame.to_stata(file, write_index=False, value_labels=labels)
    data = prepared(file.getvalue())
    assert data.names == ("a",)
    assert [data.table.text(name)[:3].tolist() for name in labels] == [
        ["Cook", "Other", "Other"],
        ["man", "woman", "man"],
    ]


@pytest.mark.parametrize("labelled", [[1, 2, 3, 4, 5, 8], [1, 5, 8]], ids=["every point", "the ends"])
def test_dont_know_is_missing_and_the_model_and_the_sql_work_on_the_labelled_rows(tmp_path, labelled):
    pyreadstat = pytest.importorskip("pyreadstat")
    words = {1: "Awful", 2: "Meh", 3: "Not sure", 4: "Fine", 5: "Superb", 8: "Don't know"}
    answers = [1.0, 2, 8, 1, 1, 5, 4, 5, 4, 5] * 6
    pyreadstat.write_sav(
        pd.DataFrame({"q": answers}),
        tmp_path / "survey.sav",
        variable_value_labels={"q": {code: words[code] for code in labelled}},
        variable_measure={"q": "ordinal"},
    )
    content = (tmp_path / "survey.sav").read_bytes()
    data = prepared(content)
    assert data.X[:, 0].tolist() == [answer for answer in answers if answer != 8]
    pairs = sql_labels(tmp_path, content)
    assert all(by_rule == own for by_rule, own in pairs)
    new = assign_file(read_model((tmp_path / "model.json").read_bytes()), (tmp_path / "out.csv").read_bytes(), "new")
    assert (new.labelled.labels + 1).tolist() == [own for _, own in pairs if own]
    assert prepared(content, keep_codes=True).X[:, 0].tolist() == answers


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        ([f"{b}%" for b in B], []),
        ([*B[:-1], -999], []),
        (["Yes"] * 6 + [""] * 6, ["--columns", "b"]),
        (["NA"] * 6 + ["EMEA", "APAC"] * 3, ["--columns", "b"]),
    ],
)
def test_the_sql_reads_cells_as_the_clustering_did(tmp_path, cells, options):
    fitted(tmp_path, csv(name="n", b=cells * 5), "--rules", str(tmp_path / "rules.sql"), *options)
    rows = pd.read_csv(tmp_path / "out.csv", keep_default_na=False, na_values=[""])
    with sqlite3.connect(":memory:") as base:
        rows.to_sql("t", base)
        pairs = base.execute(f"SELECT {(tmp_path / 'rules.sql').read_text()}, cluster FROM t").fetchall()
    assert [by_rule for by_rule, _ in pairs] == [own for _, own in pairs]


@pytest.mark.parametrize("orient", ["columns", "index"])
@pytest.mark.parametrize("shape", [(5, 8), (8, 5), (5, 5)])
@pytest.mark.parametrize("named", [False, True])
def test_pandas_json_keeps_its_rows_whatever_its_shape(orient, shape, named):
    frame = pd.DataFrame(np.random.default_rng(0).integers(9, size=shape)).add_prefix("c")
    if named:
        frame = frame.set_axis([f"shop {i}" for i in frame.index]).assign(kind="small")
    table = read(frame.to_json(orient=orient))
    assert (table.n_rows, table.columns[1:]) == (shape[0], tuple(frame))


def test_tsplib_of_type_geo_is_in_degrees_and_minutes():
    data = prepared("NAME: g\nEDGE_WEIGHT_TYPE: GEO\nNODE_COORD_SECTION\n1 38.24 20.42\n2 -33.30 -0.45\nEOF\n")
    assert (data.names, data.X.tolist()) == (("latitude", "longitude"), [[38.4, 20.7], [-33.5, -0.75]])


def test_arff_has_weights_and_dates():
    content = "@relation r\n@attribute a real\n@attribute built date 'yyyy'\n@data\n0,1990,{3}\n10,2004\n"
    data = prepared(content)
    assert (data.names, data.weights.tolist(), describe(data.table)["built"].kind) == (("a",), [3, 1], "date")
    assert prepared(content, describe_only=("weight",)).weights is None
    assert prepared(content.replace("0,1990,{3}", "{1 1990},{0.5}")).weights.tolist() == [0.5, 1]


def test_points_that_may_group_thousands_raise_a_question():
    content = "district,people,density,schools\nAlder,35.844,8.784,15\nBirch,44.085,12.242,30\n"
    assert "“35.844” in “people”" in read(content).origin.ambiguous
    assert read(content, decimal=",").values[0, 1:].tolist() == [35844, 8784, 15]
    assert read(content.replace("8.784", "0.784")).origin.ambiguous is None
    assert read("lat,lon\n35.844,8.784\n44.085,12.242\n").origin.ambiguous is None


OTHER_SCRIPTS = {
    "cp1251": "Доход,Расходы",
    "cp1253": "Πόλη,Έσοδα",
    "cp1255": "עיר,הכנסה",
    "cp1256": "المدينة,الدخل",
    "cp1250": "Wrocław,Białystok",
    "cp932": "年齢,売上",
    "gb18030": "城市,收入",
    "cp949": "도시,소득",
    "big5": "城市,收入",
}


@pytest.mark.parametrize("encoding", OTHER_SCRIPTS)
def test_another_script_is_asked_about_and_either_answer_works(encoding):
    text = f"{OTHER_SCRIPTS[encoding]}\n1,2\n3,5\n"
    with pytest.raises(InputError, match=r"Choose its encoding.*or save it as UTF-8"):
        read(text.encode(encoding))
    assert (
        read(text.encode(encoding), encoding=encoding).columns
        == read(text).columns
        == tuple(text.split()[0].split(","))
    )


@pytest.mark.parametrize(
    "name",
    ["£", "Price (£)", "Größe", "Hämeenlinna Jyväskylä", "Þórður Ásgeirsson", "São João", "€€€", "m³/h", "été", "“Öl”",
     "Åmål – Växjö", "°C ±½", "µg/m³", "«Süß»", "Töölö", "ações", "“à”"],
)  # fmt: skip
def test_western_text_needs_no_question(name):
    assert read(f"{name},b\n1,2\n3,5\n".encode("cp1252")).columns == (name, "b")


def test_utf_8_with_one_bad_byte_is_not_shown_garbled_and_the_line_is_named():
    content = "Größe,Année\n1,2\n3,5\n".encode() + b"\xff,7\n"
    with pytest.raises(InputError, match="Choose its encoding"):
        read(content)
    with pytest.raises(InputError, match="line 4"):
        read(content, encoding="utf-8")
