"""The rules' SQL gives, in real databases, the clusters whose accuracy is stated."""

import sqlite3

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import sqlglot

from explorer_core import cluster, load
from explorer_core.analysis.describe.profiles import profiles_of
from explorer_core.analysis.describe.rules import rules_of
from explorer_core.analysis.describe.sql_rules import rules_sql
from explorer_core.cli import main
from explorer_core.export.labelled_rows import LabelledRows
from explorer_core.export.model_labelling import assign_file
from explorer_core.export.saved_model import model_json, read_model
from tests import databases

N = 160
NAME, VALUE = 'a "b" `c` [d] \\ e\'; --', "x') OR 1=1 \\ שלום"


@pytest.fixture(scope="module")
def in_postgres():
    with databases.postgres() as run:
        yield run


@pytest.fixture(params=["sqlite", "sqlite as text", "duckdb", "postgres", "ansi in postgres"])
def check(request):
    """`check(path, **choices)` runs the rules on the file, and gives them."""
    dialect = {"sqlite as text": "sqlite", "duckdb": "ansi", "ansi in postgres": "ansi"}.get(
        request.param, request.param
    )

    def check(path, k=4, rows=None, **choices):
        if "postgres" in request.param:
            run = request.getfixturevalue("in_postgres")
        elif request.param == "sqlite as text" and (rows or path).suffix == ".csv":
            run = databases.in_sqlite_as_text
        else:
            run = databases.in_duckdb if request.param == "duckdb" else databases.in_sqlite
        data = load(path, **{"scale": "standard"} | choices)
        result = cluster(data.X, k, init="k-means++", distance=data.distance)
        rules = rules_of(profiles_of(data, result), 20)
        clusters = np.array(run(rules_sql(rules, dialect), rows or path))
        assert clusters[data.rows].tolist() == (rules.labels + 1).tolist()
        assert np.mean(clusters[data.rows] == result.labels + 1) == pytest.approx(rules.accuracy)
        assert clusters[data.left_out].tolist() == [None] * len(data.left_out)
        return rules

    return check


def written(path, **columns):
    """Each column is drawn from its choices."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.choice(choices, N) for name, choices in columns.items()})
    frame.to_parquet(path) if path.suffix == ".parquet" else frame.to_csv(path, index=False)
    return path


def awkward(tmp_path):
    columns = {
        NAME: ["it's", " it's ", VALUE, "other"] * 3 + [""],
        "select": ["Disagree", "Neutral", "Agree"] * 5 + ["", "Don't know"],
        " far  away ": [*(1.7e9 + np.arange(19) / 4).astype(str), "", "-99"],
        "bought": ["0", "1"] * 7 + [""],
        "member": ["Yes", "No"] * 7 + [""],
        "size": [*map(str, range(5, 25)), "NA"],
    }
    return written(tmp_path / "t.csv", **columns)


@pytest.mark.parametrize("missing", ["drop", "median"])
def test_awkward_names_values_and_gaps(check, tmp_path, missing):
    rules = check(awkward(tmp_path), 7, answers=True, missing=missing, missing_codes=[-99])
    assert bool(len(rules.data.left_out)) == (missing == "drop")
    assert len({condition.variable for rule in rules.rules for condition in rule.conditions}) >= 4


@pytest.mark.parametrize(
    ("name", "values"),
    [("t.parquet", [True, False]), ("t.csv", ["True", "False"]), ("t.csv", ["TRUE", "FALSE", "TRUE", ""])],
)
def test_booleans(check, tmp_path, name, values):
    assert check(written(tmp_path / name, a=values, b=values, c=["never empty"]), categories=["a", "b"]).accuracy == 1


def test_float32_on_a_threshold(check, tmp_path):
    tenths = (np.arange(1, 9) / 10).astype(np.float32)
    rules = check(written(tmp_path / "t.parquet", a=tenths, b=tenths), 8)
    assert any("at most 0.3" in rule.text or "at most 0.2" in rule.text for rule in rules.rules)


def test_numbers_with_units(check, tmp_path):
    prices = [f"${price:,}" for price in range(500, 3000, 130)]
    check(
        written(
            tmp_path / "t.csv",
            price=prices,
            load=[f"{x / 4} kg" for x in range(30)],
            margin=[f"{x / 10}%" for x in range(110, 125)],
        )
    )


@pytest.mark.parametrize("missing", ["drop", "median"])
def test_numbers_as_categories(check, tmp_path, missing):
    check(
        written(tmp_path / "t.csv", zone=["1", "2", "30", ""], x=np.arange(9.5)), categories=["zone"], missing=missing
    )


def test_a_row_of_zeros_has_no_cluster_by_cosine(check, tmp_path):
    rules = check(written(tmp_path / "t.csv", a=[-2, 0, 1.5], b=[0, -1, 3.5]), distance="cosine", scale="none")
    assert len(rules.data.left_out)


def test_a_renamed_column_never_gives_a_cluster_in_sqlite(tmp_path):
    data = load(written(tmp_path / "t.csv", age=range(18, 80)))
    rules = rules_of(profiles_of(data, cluster(data.X, 2)))
    renamed = written(tmp_path / "renamed.csv", years=range(18, 80))
    with pytest.raises(sqlite3.OperationalError, match="no such column: age"):
        databases.in_sqlite(rules_sql(rules, "sqlite"), renamed)
    assert databases.in_sqlite(rules_sql(rules), renamed) == [None] * N


@pytest.mark.parametrize("dialect", ["mysql", "bigquery", "spark", "sqlserver"])
def test_an_independent_parser_finds_the_names_and_values_in_the_other_dialects(tmp_path, dialect):
    path = written(tmp_path / "t.csv", **{NAME: [VALUE, VALUE, "z"], "age": range(18, 80)})
    data = load(path, categories=[NAME], scale="standard")
    sql = rules_sql(rules_of(profiles_of(data, cluster(data.X, 4)), 12), dialect)
    tree = sqlglot.parse_one(f"SELECT {sql} FROM t", read=dialect.replace("sqlserver", "tsql"))
    assert {column.name for column in tree.find_all(sqlglot.exp.Column)} == {NAME, "age"}
    texts = {node.name for node in tree.find_all(sqlglot.exp.Literal, sqlglot.exp.National)}
    assert VALUE in texts


def spss_survey(tmp_path):
    rng = np.random.default_rng(0)
    labels = {1: "Awful", 2: "So-so", 3: "Middling", 4: "Nice", 5: "Superb", 8: "Don't know"}
    frame = pd.DataFrame({name: rng.choice([1.0, 2, 3, 4, 5] * 3 + [8], N) for name in ("food", "staff", "room")})
    about = {"variable_value_labels": dict.fromkeys(frame, labels), "variable_measure": dict.fromkeys(frame, "ordinal")}
    pyreadstat.write_sav(frame, tmp_path / "t.sav", **about)
    return tmp_path / "t.sav"


def spss_survey_with_labelled_ends(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: rng.choice([1.0, 2, 3, 4, 5] * 3 + [8], N) for name in ("food", "staff", "room")})
    labels = {name: {1: "Awful", 5: "Superb", 8: "Don't know"} for name in frame}
    pyreadstat.write_sav(frame, tmp_path / "t.sav", variable_value_labels=labels)
    return tmp_path / "t.sav"


def percentages(tmp_path):
    return written(tmp_path / "t.csv", margin=[f"{x / 10}%" for x in range(110, 125)] + [""], staff=range(3, 30))


@pytest.mark.parametrize("make", [spss_survey, spss_survey_with_labelled_ends, percentages])
def test_the_sql_and_the_model_work_on_the_labelled_rows(check, tmp_path, make):
    path, rows = make(tmp_path), tmp_path / "labelled.csv"
    data = load(path, scale="standard")
    result = cluster(data.X, 4, init="k-means++")
    rows.write_bytes(b"".join(LabelledRows.of(data, result).csv()))
    assert len(data.left_out)
    check(path, rows=rows)
    again = assign_file(read_model(model_json(data, result)), rows.read_bytes(), rows.name).labelled
    assert (again.rows.tolist(), again.labels.tolist()) == (data.rows.tolist(), result.labels.tolist())


def test_an_empty_cell_that_means_no(check, tmp_path):
    path = written(tmp_path / "t.csv", complained=["Yes", ""], member=["TRUE", ""], x=np.arange(9.5))
    assert len(check(path, answers=True).data.left_out) == 0


def test_the_command_line_writes_the_dialect(tmp_path, capsys):
    fit = ["fit", str(written(tmp_path / "t.csv", age=range(18, 80))), "-k", "2", "--dialect", "sqlserver"]
    assert main([*fit, "--rules", str(tmp_path / "rules.sql")]) == 0
    assert "WHEN [age] IS NULL THEN NULL" in (tmp_path / "rules.sql").read_text()
    assert main(fit) == 2
    assert "add --rules" in capsys.readouterr().err
