import numpy as np
import pytest

from explorer_core import cluster, prove
from explorer_core.export.report import report_html
from tests.analysis.support import AWKWARD, blobs, fitted, report_text


def test_it_has_the_silhouettes_the_verdict_with_its_caveat_and_what_was_left_out():
    data, result = fitted({"x": [0, np.nan, 1, 10, 11], "unused": [1, 2, 3, 5, 8]}, 2, columns=("x",))
    proof = prove(result)
    text = report_text(report_html(data, result, proof=proof))
    for words in ("Row 1 (0.90476)", "mean silhouette is 0.89975", "at a cost of 1.", proof.verdict, proof.caveat):
        assert words in text
    for words in ("5 rows, of which 1 was left out", "2 No value for “x”.", "Not used: “unused”.", "too few rows"):
        assert words in text
    assert "no clear groups" not in text


def test_it_admits_a_k_that_the_measures_do_not_support():
    X = blobs(3, 48)
    text = report_text(report_html(*fitted({"a": X[:, 0], "b": X[:, 1]}, 2)))
    assert "k = 2 was chosen, but the advice is k = 3." in text


def test_it_admits_that_a_cheaper_clustering_exists():
    data, _ = fitted({"x": [0, 0, 4, 4], "y": [0, 1, 0, 1]}, 2)
    text = report_text(report_html(data, cluster(data.X, 2, init=[[2, 0], [2, 1]])))
    assert "A cheaper clustering into 2 groups was found, at 1" in text


def test_sites_that_are_no_averages_get_their_own_table():
    assert "The sites x 1 Cluster 1 5 " in report_text(report_html(*fitted({"x": [0, 1, 2, 10]}, 1, "center")))


@pytest.mark.parametrize(("columns", "k"), [({"x": [3]}, 1), ({"x": [1, 2, 4], "y": [0, 0, 0]}, 3)])
def test_the_smallest_tables_have_a_report(columns, k):
    assert "Optimal: no clustering" in report_text(report_html(*fitted(columns, k, columns=tuple(columns))))


def test_users_text_is_never_markup():
    data, result = fitted({AWKWARD[0]: [0, 1, 9], AWKWARD[1]: [0, 2, 9], "name": ["</script>", *AWKWARD[1:]]}, 2)
    report = report_html(data, result, AWKWARD[1:])
    assert "<b>x" not in report[report.rindex("<body>") :]
    assert all(text in report_text(report) for text in (*AWKWARD, "</script>"))
