import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from explorer_core.analysis.describe import row_list
from explorer_core.analysis.describe.cross_table import comparable, compare
from explorer_core.analysis.describe.typical_rows import examples_of
from explorer_core.analysis.silhouette import silhouettes
from explorer_core.readers.read import read_table
from tests.analysis.support import fitted

PEOPLE = {
    "name": ["Åsa", "Bo (jr.)", "Cy", "Di", "Ed", "Flo"],
    "Cluster": ["a", "a", "b", "", "b", "b"],
    "x": [0, 1, np.nan, 10, 11, 14.5],
}


@pytest.mark.parametrize(("text", "found"), [("åS", [0]), ("(jr.", [1]), (".", [1, 5]), ("4.5", [5]), ("nan", [])])
def test_search_takes_text_literally_and_in_any_case(text, found):
    assert np.flatnonzero(row_list.search(fitted(PEOPLE, 2)[0].table, text)).tolist() == found


def test_search_sees_a_files_cells_as_typed():
    table = read_table(b"id;x\n0001;1,5\n0002;2,25\n0010;3,5\n", "t.csv")
    assert [np.flatnonzero(row_list.search(table, text)).tolist() for text in ("000", "2,25")] == [[0, 1], [1]]


def test_rows_are_filtered_and_ordered_before_they_are_cut(monkeypatch):
    data, result = fitted(PEOPLE, 2)
    monkeypatch.setattr(row_list, "MAX_ROWS", 2)

    def selected(clusters, order=0, found=None):
        shown, matching = row_list.select(data, result, examples_of(result), clusters, found, row_list.ORDERS[order])
        return shown.tolist(), matching

    high = result.labels[-1]
    assert selected([]) == ([0, 1], 6)
    assert selected([row_list.LEFT_OUT]) == ([2], 1)
    assert selected([high], 1) == ([4, 3], 3)
    assert selected([], 2) == ([3, 5], 6)
    assert selected([high], found=row_list.search(data.table, "o")) == ([5], 1)


def test_the_listing_keeps_a_left_out_row_and_a_column_named_like_its_own():
    data, result = fitted(PEOPLE, 2)
    names, silhouette = ["one", "two"], silhouettes(result.X, result.labels)
    frame = row_list.listing(data, result, names, examples_of(result), silhouette, np.array([2, 3]))
    assert frame["Row"].tolist() == [3, 4]
    assert frame["Cluster"].tolist() == ["Left out", names[result.labels[2]]]
    assert frame["Cluster (2)"].tolist() == ["b", ""]
    np.testing.assert_allclose(frame["Silhouette"], [np.nan, silhouette.values[2]])


def test_a_comparison_gives_blank_cells_a_line_and_skips_left_out_rows():
    data, result = fitted(PEOPLE, 2)
    found = compare(data, result, "Cluster")
    assert comparable(data) == ["Cluster", "name"]
    assert found.counts[:, result.labels[[0, -1]]].tolist() == [[2, 0], [0, 2], [0, 1]]
    assert found.sentence == "The clusters are exactly the groups of “Cluster”: the adjusted Rand index is 1.000."
    assert found.notes == ["The index leaves out the 1 row with no value in “Cluster”."]


def test_rare_values_share_a_line_but_count_singly_in_the_index():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 60, 300)
    towns = [f"town {value:.0f}" for value in x]
    data, result = fitted({"x": x, "town": towns}, 4)
    found = compare(data, result, "town")
    assert found.levels[-1] == f"({len(set(towns)) - 20} other values)"
    np.testing.assert_array_equal(found.counts.sum(axis=0), result.sizes)
    assert found.counts[0].sum() == towns.count(found.levels[0])
    assert found.index == pytest.approx(adjusted_rand_score(towns, result.labels))
