"""Labelled rows, saved models, and the code that reproduces a clustering."""

import csv
import datetime
import io
import json
import shlex
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from explorer_core import InputError, cluster, load
from explorer_core.api.snippet import command_line, python_snippet
from explorer_core.cli import main
from explorer_core.data.generators import generate
from explorer_core.data.prepare import prepare
from explorer_core.data.samples import SAMPLES
from explorer_core.export.csv_file import csv_pieces
from explorer_core.export.labelled_rows import LabelledRows
from explorer_core.export.model_labelling import assign_file
from explorer_core.export.saved_model import model_json, read_model
from explorer_core.readers.table import Table
from explorer_core.spec import GeneratorOptions, Spec
from explorer_core.workspace.project import read_project
from tests.data.files import LONG, parquet, prepared, workbook

HOSTILE = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "\t=1", " =1", "<b>x</b>", "![i](x)", "<r>x</r>", "http://a.b", "é, “ü”"]


def labelled_csv(*arguments):
    return b"".join(LabelledRows.of(*arguments).csv())


def labelled_excel(*arguments):
    return LabelledRows.of(*arguments).excel()


def rows_of(content, separator=","):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), delimiter=separator))


def sheet_of(content):
    return list(openpyxl.load_workbook(io.BytesIO(content)).active.iter_rows())


def hostile():
    lines = io.StringIO()
    rows = [[f"{i:04}", text, f"{-i * i}.50"] for i, text in enumerate(HOSTILE)]
    csv.writer(lines).writerows([["id", "=1+1", "x"], *rows])
    data = prepared(lines.getvalue())
    return data, cluster(data.X, 2), rows


def test_csv_keeps_cells_and_makes_formulas_inert():
    data, result, rows = hostile()
    content = labelled_csv(data, result, ["=evil", "good"])
    header, *written = rows_of(content)
    assert content.startswith(b"\xef\xbb\xbf")
    assert header == ["id", "'=1+1", "x", "cluster", "distance", "cluster_name"]
    assert [row[:3] for row in written] == [[a, "'" * (i < 6) + b, c] for i, (a, b, c) in enumerate(rows)]
    assert [int(row[3]) - 1 for row in written] == result.labels.tolist()
    assert [float(row[4]) for row in written] == result.distances.tolist()
    assert {(row[3], row[5]) for row in written} == {("1", "'=evil"), ("2", "good")}


def test_excel_keeps_text_as_text_and_numbers_as_numbers():
    data, result, rows = hostile()
    header, *written = sheet_of(labelled_excel(data, result, ["=evil", "good"]))
    assert [cell.value for cell in header] == ["id", "=1+1", "x", "cluster", "distance", "cluster_name"]
    assert [[cell.value for cell in row[:3]] for row in written] == [[a, b, float(c)] for a, b, c in rows]
    assert [row[3].value - 1 for row in written] == result.labels.tolist()
    assert all(cell.data_type in "sn" and not cell.hyperlink for row in (header, *written) for cell in row)


def test_excel_keeps_dates_and_long_ids_and_refuses_to_cut_text():
    day = datetime.datetime(2024, 1, 5)
    data = prepared(workbook(A=[["id", "on", "x"], ["12345678901234567", day, 1], ["2", day, 5]]), columns=("x",))
    first = sheet_of(labelled_excel(data, cluster(data.X, 1)))[1]
    assert [cell.value for cell in first[:3]] == ["12345678901234567", day, 1]
    data = prepared(f"x,t\n1,{'a' * 40_000}\n2,b")
    with pytest.raises(InputError, match="longer than Excel allows"):
        labelled_excel(data, cluster(data.X, 1))


@pytest.mark.parametrize(
    ("content", "written"),
    [
        ("x;y\n0,5;1\n1,5;1", "x;y;cluster;distance\n0,5;1;1;0,5\n1,5;1;1;0,5\n"),
        ("1,-\n3,NA", "Column 1,Column 2,cluster,distance\n1,-,1,1\n3,NA,1,1\n"),
        (",x,x\na,1,1\nb,3,1", ",x,x,cluster,distance\na,1,1,1,1\nb,3,1,1,1\n"),
        ("distance\n1\n3\nNA", "distance,cluster,distance (2)\n1,1,1\n3,1,1\nNA,,\n"),
        ("x\n-$1\n-$3", "x,cluster,distance\n-$1,1,1\n-$3,1,1\n"),
        (parquet({"x": [1.5, None, 3.5]}), "x,cluster,distance\n1.5,1,1\n,,\n3.5,1,1\n"),
    ],
    ids=["decimal commas", "no header", "odd names", "a name that is taken", "negative money", "Parquet"],
)
def test_csv_follows_its_source_and_can_be_read_again(content, written):
    data = prepared(content)
    exported = labelled_csv(data, cluster(data.X, 1))
    assert exported.decode() == written
    assert prepared(exported).X.tolist() == data.X.tolist()


def test_batches_join_up(monkeypatch):
    data, result, _ = hostile()

    def written():
        cells = [[cell.value for cell in row] for row in sheet_of(labelled_excel(data, result))]
        return cells, rows_of(labelled_csv(data, result))

    whole = written()
    for module in ("csv_file", "excel_file"):
        monkeypatch.setattr(f"explorer_core.export.{module}._BATCH", 12)
    assert written() == whole


def test_a_model_gives_no_cluster_to_a_total():
    text = b"n,x\na,1\nb,2\nc,9\nTotal,12"
    data = prepared(text)
    model = read_model(model_json(data, cluster(data.X, 2)))
    assert assign_file(model, text, "same.csv").labelled.rows.tolist() == [0, 1, 2]


@pytest.fixture
def messy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"-a, 'b\"": rng.normal(size=60), "pay $": rng.lognormal(size=60), "n": rng.normal(size=60)})
    frame["kind"], frame.iloc[3, 0], frame.iloc[5, 2] = rng.choice(["p", "q"], 60), np.nan, -999
    name = "-my 'file'.csv"
    Path(name).write_text("1:2:3:4\n" + frame.to_csv(index=False, sep=":", decimal=","))
    choices = {
        "scale": "robust",
        "log": ["pay $"],
        "categories": ["kind"],
        "missing": "median",
        "missing_codes": [-999],
    }
    return name, load(name, separator=":", decimal=",", header=2, **choices)


def test_a_model_gives_the_same_labels_on_the_original_file(messy):
    name, data = messy
    result = cluster(data.X, 4)
    model = read_model(model_json(data, result, list("abcd")))
    labelled = assign_file(model, Path(name).read_bytes(), name).labelled
    assert b"".join(labelled.csv()) == labelled_csv(data, result, list("abcd"))
    clean = assign_file(model, b'kind,n,PAY$,"-a, \'b"""\np,0.5,1.5,0.5', "clean.csv")
    assert len(clean.labelled.rows) == 1
    assert "Took “PAY$” for the model's “pay $”." in clean.notes


@pytest.mark.parametrize(("objective", "seed"), [("means", 3), ("medoids", 0), ("center", None)])
def test_the_snippet_and_the_command_line_give_the_labels_again(messy, objective, seed):
    name, data = messy
    result = cluster(data.X, 5, objective, seed=seed or 0, init="random" if seed is None else None)
    Path("model.json").write_bytes(model_json(data, result))
    names = {}
    spec = None if seed is None else Spec().changed(k=5, objective=objective, seed=seed)
    exec(python_snippet(data, spec, name), names)
    assert names["clusters"].dropna().tolist() == (result.labels + 1).tolist()
    assert main(shlex.split(command_line(data, spec, name))[1:]) == 0
    assert Path("labels.csv").read_bytes() == labelled_csv(data, result)


@pytest.mark.parametrize("make", [SAMPLES["iris"].load, lambda: generate("blobs", GeneratorOptions(dimensions=1))])
def test_a_sample_saved_as_csv_gives_the_same_points(tmp_path, make):
    data = prepare(Table.from_frame(make(), "sample"))
    path = tmp_path / "sample.csv"
    path.write_bytes(b"".join(csv_pieces(data.table, {})))
    names = {}
    exec(python_snippet(data, Spec(), str(path)), names)
    assert names["result"].dataset.X.tolist() == data.X.tolist()


@pytest.fixture
def survey(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"pay, a=b": rng.lognormal(size=40), "age": rng.integers(18, 70, 40), "bought": [0, 1] * 20})
    frame["Rude, or not?"] = rng.choice(["No, not at all", "Yes, a bit", "Yes, very", "Pass"], 40)
    frame["visits"] = rng.choice(["Never", "Often", "Always"], 40)
    frame.loc[3, "age"] = 0
    frame.to_csv("survey.csv", index=False)
    choices = {
        "answers": True,
        "orders": {"Rude, or not?": ["Yes, very", "Yes, a bit", "No, not at all"]},
        "column_weights": {"pay, a=b": 2.5},
        "column_codes": {"age": [0]},
        "describe_only": ["bought"],
        "leave_out": [0, 7],
    }
    return "survey.csv", load("survey.csv", **choices)


@pytest.fixture
def long(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("long.csv").write_text(LONG)
    return "long.csv", load("long.csv", pivot=["Indicator", "Value"], log=["Income"])


@pytest.mark.parametrize("kind", ["survey", "long"])
def test_the_snippet_the_command_line_the_project_and_the_model_carry_every_choice(request, kind):
    name, data = request.getfixturevalue(kind)
    result = cluster(data.X, 2)
    names = {}
    exec(python_snippet(data, Spec().changed(k=2), name), names)
    assert names["result"].dataset.X.tolist() == data.X.tolist()
    assert main([*shlex.split(command_line(data, Spec().changed(k=2), name))[1:], "--project", "saved.project"]) == 0
    work, *_ = read_project(Path("saved.project").read_bytes())
    assert prepare(data.table_as_read, work.spec.preparation).X.tolist() == data.X.tolist()
    assert Path("labels.csv").read_bytes() == labelled_csv(data, result)
    labelled = assign_file(read_model(model_json(data, result)), Path(name).read_bytes(), name).labelled
    clustered = np.isin(labelled.rows, data.rows)
    assert labelled.distances[clustered].tolist() == result.distances.tolist()
    assert set(labelled.rows[~clustered]) <= set(data.preparation.leave_out)


@pytest.mark.parametrize(
    "rows", [b"Country,Indicator,Value\nE,Income,2000\nE,Life span,60", b"Income,Life span\n2000,60"]
)
def test_a_model_of_a_long_table_labels_long_or_wide_rows(long, rows):
    _, data = long
    result = cluster(data.X, 2)
    labelled = assign_file(read_model(model_json(data, result)), rows, "new.csv").labelled
    assert labelled.distances.tolist() == [result.distances[2]]


@pytest.mark.parametrize("missing", ["drop", "median"])
@pytest.mark.parametrize(
    "rows",
    ["Umsatz;Alter\n2.331;40\n7.153;45", "Umsatz\tAlter\n2.331\t40\n7.153\t45", "Umsatz,Alter\n2331.0,40\n7153.0,45"],
    ids=["as before", "pasted", "with plain decimal points"],
)
def test_a_model_reads_numbers_as_its_own_file_was_read(rows, missing):
    data = prepared("Umsatz;Alter\n524;34\n2.331;40\n7.153;45\n588;37\n7.265;35", missing=missing)
    result = cluster(data.X, 3)
    labelled = assign_file(read_model(model_json(data, result)), rows.encode(), "new.csv").labelled
    assert labelled.table.numbers("Umsatz").tolist() == [2331, 7153]
    assert labelled.labels.tolist() == result.labels[1:3].tolist()


def stored():
    return json.loads(Path(__file__).with_name("model-1.json").read_text())


def test_a_model_of_version_1_still_opens():
    rows = b"shop,age,pay\nnorth,20,1000\nsouth,60,100000\nsouth,-999,100000\neast,25,1000\nnorth,30,0\n"
    assigned = assign_file(read_model(json.dumps(stored()).encode()), rows, "new.csv")
    labelled = assigned.labelled
    assert (labelled.names, labelled.rows.tolist(), labelled.labels.tolist()) == (
        ("Young", "Old"),
        [0, 1, 2, 3],
        [0, 1, 1, 0],
    )
    assert labelled.distances == pytest.approx([0, 0, 2, np.hypot(0.5, 1)], abs=1e-9)
    for part in ("“shop”: “east”", "0 or less on a log scale: row 5", "filled with the column's median: row 3"):
        assert part in " ".join(assigned.notes)


@pytest.mark.parametrize(
    ("change", "rows", "cause"),
    [
        ({}, "age,height\n1,2", "needs “pay” and “shop”, but the table has only “age” and “height”"),
        ({}, "age,pay,shop\n1,-2,north", "No row has a usable value"),
        ({"version": 99}, "", "later release"),
        ({"format": "other"}, "", "not a model"),
        ({"sites": [[1], [2]]}, "", "“sites”"),
        ({"names": ["one"]}, "", "“names”"),
        ({"features": [{"column": "age", "center": 1}]}, "", "its entry “features” is missing or wrong"),
    ],
)
def test_what_cannot_be_assigned_is_named(change, rows, cause):
    with pytest.raises(InputError, match=cause):
        assign_file(read_model(json.dumps(stored() | change).encode()), rows.encode(), "new.csv")


def test_in_excel_the_column_decides_what_is_a_number():
    rows = [
        ["D904A2", "7577E3", "123456", "1e3"],
        ["7577E3", "123456", "7577E3", "2.5"],
        ["123456", "12A456", "99", "n.d."],
        ["4EC972", "654321", "17", "4"],
    ]
    data = prepared("\n".join(map(",".join, [["hex", "mostly digits", "id", "x"], *rows])), columns=("x",))
    written = [[cell.value for cell in row[:4]] for row in sheet_of(labelled_excel(data, cluster(data.X, 1)))[1:]]
    assert written == [[*row[:3], x] for row, x in zip(rows, [1000, 2.5, "n.d.", 4], strict=True)]


def test_a_workbooks_booleans_stay_booleans():
    data = prepared(
        workbook(A=[["id", "member", "left", "x"], [11, True, 1, 1.5], [12, False, None, 5]]), columns=("x",)
    )
    first = sheet_of(labelled_excel(data, cluster(data.X, 1)))[1]
    assert [(cell.value, cell.data_type) for cell in first[:3]] == [(11, "n"), (True, "b"), (1, "n")]
