import numpy as np
import pytest
from scipy.spatial.distance import cdist

from explorer_core.analysis.describe.profiles import profiles_of
from explorer_core.analysis.describe.typical_rows import examples_of
from tests.analysis.support import blobs, fitted
from tests.problems import clustering_at

SHOPS = {"spend": [10, 12, 50, 52, 90, 92], "size": [1, 3, 3, 1, 1, 3]}


def test_sentences_name_only_what_sets_a_cluster_apart_in_the_users_units():
    data, result = fitted(SHOPS, 3)
    profiles = profiles_of(data, result)
    low, middle, high = result.labels[::2]
    assert profiles.sentence(low) == "Low “spend” (11 against 51 overall)."
    assert profiles.sentence(middle) == "Close to the overall average in every column."
    assert profiles.sentence(high) == "High “spend” (91 against 51 overall)."
    assert profiles.headline == "6 rows fall into 3 clusters of 2 each, which differ most in “spend”."
    assert profiles.size(low) == "2 rows (33%)"


@pytest.mark.parametrize("scale", ["standard", "robust", "range"])
def test_averages_and_quantiles_are_in_the_users_units_whatever_the_scaling(scale):
    X = blobs(3) * [1_000, 0.01] + [5, 7]
    data, result = fitted({"a": X[:, 0], "b": X[:, 1]}, 3, scale=scale)
    profiles, parts = profiles_of(data, result), [X[result.labels == j] for j in range(3)]
    line = profiles.numbers["b"]
    np.testing.assert_allclose(line.means, [part[:, 1].mean() for part in parts])
    np.testing.assert_allclose(line.deviations, (line.means - X[:, 1].mean()) / X[:, 1].std())
    medians = profiles.quantiles(line.variable, [0.5])[:, 0]
    np.testing.assert_allclose(medians, [np.median(part[:, 1]) for part in [*parts, X]])


def test_the_mean_is_that_of_the_rows_wherever_the_site_stands():
    assert profiles_of(*fitted({"x": [0, 1, 2, 10]}, 1, "center")).numbers["x"].means[0] == 3.25


def test_a_cluster_of_nearly_all_rows_is_still_told_from_the_rest():
    data, result = fitted({"x": [0] * 99 + [100]}, 2)
    profiles = profiles_of(data, result)
    assert profiles.sentence(result.labels[0]) == "Slightly low “x” (0 against 1 overall)."
    assert profiles.sentence(result.labels[-1]) == "Very high “x” (100 against 1 overall)."


def test_far_from_the_origin_the_digits_that_differ_are_written():
    data, result = fitted({"x": 1.7e9 + np.array([0, 1, 10, 11])}, 2)
    assert "1,700,000,000.5 against 1,700,000,005.5" in profiles_of(data, result).sentence(result.labels[0])


def test_a_category_is_described_once_by_its_share():
    data, result = fitted({"plan": ["free", "paid"] * 5}, 2, columns=("plan",))
    assert (
        profiles_of(data, result).sentence(result.labels[1])
        == "“plan” is “paid” in 100% of rows (against 50% overall)."
    )


def test_a_log_column_has_arithmetic_means():
    line = profiles_of(*fitted({"x": [2, 100, 1e6, 1e8]}, 2, log=("x",))).numbers["x"]
    assert [line.written(value) for value in sorted(line.means)] == ["51", "50,500,000"]


def test_a_wide_table_shows_its_most_telling_columns():
    X = np.random.default_rng(0).normal(size=(40, 60))
    X[::2, 55] += 30
    profiles = profiles_of(*fitted({f"c{i}": column for i, column in enumerate(X.T)}, 2))
    assert len(profiles.clustered) == 20
    assert profiles.clustered[0].name == "c55"


def test_a_site_with_no_row_is_described_as_such():
    data, _ = fitted(SHOPS, 1)
    result = clustering_at(data.X, np.array([[10.0, 2], [1e6, 2], [90, 2]]), "means", False)
    assert profiles_of(data, result).sentence(1) == "This site has no rows."
    assert len(examples_of(result).typical[1]) == 0


def test_typical_rows_are_nearest_the_site_and_doubtful_ones_nearest_a_border():
    X = blobs(4, apart=3)
    _, result = fitted({"a": X[:, 0], "b": X[:, 1]}, 4)
    examples, D = examples_of(result), cdist(X, result.sites)
    first, second = np.sort(D, axis=1).T[:2]
    np.testing.assert_array_equal(examples.rivals, D.argsort(axis=1)[:, 1])
    for j in range(4):
        rows = np.flatnonzero(result.labels == j)
        np.testing.assert_array_equal(examples.typical[j], rows[first[rows].argsort()[:3]])
        np.testing.assert_array_equal(examples.doubtful[j], rows[(second / first)[rows].argsort()[:3]])


def test_no_row_is_both_typical_and_doubtful():
    examples = examples_of(fitted({"x": [0, 1, 10, 11]}, 2)[1])
    assert sorted(np.concatenate([*examples.typical, *examples.doubtful])) == [0, 1, 2, 3]


def test_clusters_that_follow_a_code_or_hold_one_row_come_with_a_caution():
    X = blobs(2, 90)
    assert profiles_of(*fitted({"x": X[:, 0], "y": X[:, 1]}, 2)).caution == ""
    assert "follow “region”" in profiles_of(*fitted({"region": [1, 2] * 45, "x": np.sort(X[:, 0]) / 100}, 2)).caution
    assert profiles_of(*fitted({"x": [*X[:, 0], 1e4]}, 2)).caution.startswith("1 cluster holds a single row")
    assert profiles_of(*fitted(SHOPS, 6)).caution == ""


def test_the_method_counts_the_columns_on_a_log_scale():
    assert "on 2 columns (1 on a log scale) with" in profiles_of(*fitted(SHOPS, 2, log=("spend",))).method("")
