import numpy as np
import pytest

from explorer_core import cluster, prove, prove_agreement
from explorer_core.export.report import report_html
from tests.analysis.support import AWKWARD, blobs, fitted, report_text, told


def text_of(*fit, **options):
    return report_text(report_html(told(*fit, **options)))


def test_it_opens_with_the_users_words_and_has_the_segments_before_the_method():
    X = blobs(3, 48)
    data, result = fitted({"a": X[:, 0], "sales": X[:, 1] + 9}, 3)
    agreement = prove_agreement(result, seconds=0)
    words = {"title": "Our shops", "notes": "For Monday.\n\nA draft."}
    text = text_of(data, result, ["North", "South", "West"], agreement=agreement, **words)
    assert text.startswith("Our shops From table.csv For Monday. A draft. 33% of the records account for")
    order = ["North: 33% of the records", "Overview", "The rules", "Method and proof", agreement.verdict]
    places = [text.index(words) for words in order]
    assert places == sorted(places)


def test_it_has_the_silhouettes_the_verdict_with_its_caveat_and_what_was_left_out():
    data, result = fitted({"x": [0, np.nan, 1, 10, 11], "unused": [1, 2, 3, 5, 8]}, 2, columns=("x",))
    proof = prove(result)
    text = text_of(data, result, proof=proof, advise=True)
    for words in ("Row 1 (0.90", "mean silhouette is 0.", "at a cost of 1.", proof.verdict, proof.caveat):
        assert words in text
    for words in ("5 rows, of which 1 was left out", "2 No value for “x”.", "Not used: “unused”.", "too few rows"):
        assert words in text
    assert "no clear groups" not in text


def test_it_admits_a_k_that_the_measures_do_not_support():
    X = blobs(3, 48)
    text = text_of(*fitted({"a": X[:, 0], "b": X[:, 1]}, 2), advise=True)
    assert "k = 2 was chosen, but the advice is k = 3." in text
    assert "k Silhouette Gap statistic Stability 2 (in use)" in text


def test_it_admits_that_a_cheaper_clustering_exists():
    data, _ = fitted({"x": [0, 0, 4, 4], "y": [0, 1, 0, 1]}, 2)
    stuck = cluster(data.X, 2, init=[[2, 0], [2, 1]])
    assert "A cheaper clustering into 2 groups was found, at 1" in text_of(data, stuck, proof=prove(stuck))


def test_sites_that_are_no_averages_get_their_own_table():
    assert "The sites x Cluster 1 5 " in text_of(*fitted({"x": [0, 1, 2, 10]}, 1, "center"))


@pytest.mark.parametrize(("columns", "k"), [({"x": [3]}, 1), ({"x": [1, 2, 4], "y": [0, 0, 0]}, 3)])
def test_the_smallest_tables_have_a_report(columns, k):
    data, result = fitted(columns, k, columns=tuple(columns))
    assert "Optimal: no clustering" in text_of(data, result, proof=prove(result), advise=True)


def test_users_text_is_never_markup():
    data, result = fitted({AWKWARD[0]: [0, 1, 9], AWKWARD[1]: [0, 2, 9], "name": ["</script>", *AWKWARD[1:]]}, 2)
    report = report_html(told(data, result, AWKWARD[1:], title="</title><b>x", notes="<b>x"))
    assert "<b>x" not in report[report.index("<title>") : report.index("<style>")] + report[report.rindex("<body>") :]
    assert all(text in report_text(report) for text in (*AWKWARD, "</script>"))


def test_long_text_is_shortened_wherever_it_stands():
    long = {letter: letter * 2_000 for letter in "abcdef"}
    X = blobs(2, 40)
    kinds = [long["c"], long["d"]] * 20
    table = {long["a"]: X[:, 0], long["b"]: X[:, 1], "kind": kinds, "name": [f"{long['e']}{i}" for i in range(40)]}
    report = report_html(told(*fitted(table, 2, "center", categories=("kind",)), [long["f"], "Other"]))
    body = report[report.rindex("<body>") :]
    assert all(letter * 20 in body and letter * 200 not in body for letter in long)


def test_numbers_after_a_right_to_left_name_stay_in_their_order():
    X = blobs(2, 40)
    text = text_of(*fitted({"גיל": X[:, 0], "b": X[:, 1]}, 2), ["צעירים", "b"])
    for name in ("גיל", "צעירים"):
        assert text.count(name) == text.count(name + "\u200e") > 1
