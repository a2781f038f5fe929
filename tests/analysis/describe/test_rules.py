import csv
import io
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from explorer_core import cluster, load
from explorer_core.analysis.describe import rules
from explorer_core.analysis.describe.profiles import profiles_of
from explorer_core.analysis.describe.rules import accuracy_text, rules_of
from explorer_core.analysis.describe.sql_rules import rules_sql
from tests.analysis.support import fitted
from tests.support import shared


def run(sql, frame):
    """Each row's cluster from 0, or -1, by SQLite."""
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("t", database, index=False)
        return np.array([(row[0] or 0) - 1 for row in database.execute(f"SELECT {sql} FROM t")])


def check_against_sqlite(data, frame, k, size):
    result = cluster(data.X, k, init="k-means++")
    found = rules_of(profiles_of(data, result), size)
    labels = run(rules_sql(found), frame)[data.rows]
    np.testing.assert_array_equal(labels, found.labels)
    assert found.accuracy == pytest.approx(np.mean(labels == result.labels))
    np.testing.assert_allclose(found.accuracies, [np.mean(labels[result.labels == j] == j) for j in range(k)])
    assert sum(rule.rows for rule in found.rules) == len(labels)
    assert len(found.rules) <= size
    return found


@pytest.mark.parametrize(
    ("name", "separator", "choices"),
    [("marketing_campaign.csv", ";", {"log": ["MntWines"]}), ("flying-etiquette.csv", ",", {"answers": True})],
)
def test_the_sql_has_the_stated_accuracy_on_real_files(name, separator, choices):
    data = load(shared(f"user-files/{name}"), scale="balanced", missing="median", **choices)
    frame = pd.read_csv(shared(f"user-files/{name}"), sep=separator, encoding_errors="replace")
    assert check_against_sqlite(data, frame, 4, 12).accuracy > 0.75


@pytest.mark.parametrize("seed", range(8))
def test_the_sql_takes_awkward_names_values_and_missing_cells(seed, tmp_path):
    rng = np.random.default_rng(seed)
    columns = {
        'a "b"; DROP TABLE t; --': rng.choice(["it's", " it's ", "x') OR 1=1 --", "שלום", ""], 150),
        "select": rng.choice(["Disagree", "Neutral", "Agree", ""], 150),
        "far  away": rng.choice([*(1.7e9 + np.arange(9) / 4).astype(str), "", "-99"], 150),
        "bought": rng.choice(["0", "1", ""], 150),
        "member": rng.choice(["yes", "no", ""], 150),
        "full": rng.normal(size=150).round(3),
    }
    text = io.StringIO()
    csv.writer(text).writerows([list(columns), *zip(*columns.values(), strict=True)])
    (path := tmp_path / "t.csv").write_text(text.getvalue(), encoding="utf-8")
    data = load(path, answers=True, scale="standard", missing="median", missing_codes=[-99])
    frame = pd.read_csv(path)
    found = check_against_sqlite(data, frame, 6, 25)
    assert any("or missing" in rule.text for rule in found.rules)
    assert run(rules_sql(found), frame.iloc[:1].map(lambda _: None))[0] in range(6)


def test_thresholds_are_round_and_read_as_their_column_does():
    def texts(table):
        return [rule.text for rule in rules_of(profiles_of(*fitted(table, 2))).rules]

    assert texts({"spend": [11.5, 40, 212.3, 687.1, 702, 955]}) == ["“spend” is at most 500", "“spend” is over 500"]
    assert texts({"born": [1951, 1953, 1988, 1999]})[0] == "“born” is at most 1960"
    assert texts({"kids": [0, 0, 0, 2, 2, 3]}) == ["“kids” is 0", "“kids” is over 0"]


def test_rounding_does_not_lose_a_small_cluster():
    x = np.append(np.linspace(0, 3, 2_000), [3.3e3, 3.4e3])
    assert rules_of(profiles_of(*fitted({"x": x}, 2))).accuracies.tolist() == [1, 1]


def test_a_sample_is_admitted_and_the_accuracy_is_that_of_all_rows(monkeypatch):
    monkeypatch.setattr(rules, "_SAMPLE", 30)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)), columns=["a", "b"])
    data, result = fitted(frame, 3)
    found = rules_of(profiles_of(data, result))
    assert "sample of 30 rows" in found.notes[-1]
    assert found.accuracy == pytest.approx(np.mean(run(rules_sql(found), frame) == result.labels))


def test_one_cluster_has_one_rule():
    found = rules_of(profiles_of(*fitted({"x": [1.5, 2, 3]}, 1)))
    assert [rule.text for rule in found.rules] == ["Every row"]
    assert run(rules_sql(found), pd.DataFrame({"x": [7]})).tolist() == [0]


def test_nearly_all_is_not_written_as_all():
    assert [accuracy_text(share) for share in (0.9999, 1, 0.9)] == ["over 99.9%", "100%", "90%"]
