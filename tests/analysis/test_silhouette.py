import numpy as np
import pytest
from sklearn.metrics import silhouette_samples

from explorer_core.analysis.silhouette import silhouettes
from explorer_core.export.csv_file import silhouettes_csv
from tests.analysis.support import blobs, fitted


@pytest.mark.parametrize("origin", [0, 1.7e9])
def test_a_far_origin_changes_nothing(origin):
    found = silhouettes(origin + np.array([[0.0], [1], [10], [11]]), np.array([0, 0, 1, 1]))
    assert found.values[0] == pytest.approx(0.90476, abs=5e-6)
    assert found.mean == pytest.approx(0.89975, abs=5e-6)


@pytest.mark.parametrize("seed", range(4))
def test_values_are_scikit_learns_with_a_lone_point_and_an_empty_cluster(seed):
    rng = np.random.default_rng(seed)
    X, labels = rng.normal(size=(300, 3)), np.append(rng.integers(3, size=299), 4)
    found = silhouettes(X, labels)
    assert found.exact
    np.testing.assert_allclose(found.values, silhouette_samples(X, labels), atol=1e-9)
    assert found.mean == pytest.approx(found.values.mean())


def test_one_cluster_has_none():
    assert silhouettes(blobs(2), np.zeros(120, dtype=int)) is None


def test_a_sample_keeps_a_tiny_cluster_without_overweighting_it_and_says_that_it_is_an_estimate():
    X, labels = blobs(2, 6_000, apart=3), np.arange(6_000) % 2
    X[:3], labels[:3] = 1_000, 2
    found = silhouettes(X, labels)
    assert {0, 1, 2} <= set(found.positions)
    assert found.mean == pytest.approx(silhouette_samples(X, labels).mean(), abs=0.015)
    assert found.mean < found.values.mean()
    assert "an estimate from 2,002 rows" in found.sentence()


def test_the_export_numbers_the_tables_rows_past_one_that_was_left_out():
    data, result = fitted({"x": [0, np.nan, 1, 10, 11]}, 2)
    header, *lines = silhouettes_csv(data, result, silhouettes(result.X, result.labels)).split()
    assert header == "row,cluster,silhouette"
    assert lines[:2] == [f"1,{result.labels[0] + 1},0.90476", f"3,{result.labels[0] + 1},0.89474"]
