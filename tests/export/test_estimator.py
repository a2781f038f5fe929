import doctest

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from explorer_core import ClusterExplorer, InputError, cluster
from tests.analysis.support import blobs


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_it_passes_scikit_learns_checks():
    numbering = {"check_sample_weight_equivalence_on_dense_data": "it shuffles the rows, which renumbers the clusters"}
    outcomes = check_estimator(ClusterExplorer(3), expected_failed_checks=numbering)
    assert sum(outcome["status"] == "passed" for outcome in outcomes) > 40


@pytest.mark.parametrize("objective", ["means", "median", "center", "medoids"])
def test_in_a_pipeline_it_gives_what_cluster_gives(objective):
    frame = pd.DataFrame(blobs(3, 45, apart=3) * [1, 100], columns=["a", "b"])
    pipeline = make_pipeline(StandardScaler(), ClusterExplorer(3, objective=objective, random_state=4))
    result = cluster(StandardScaler().fit_transform(frame), 3, objective, seed=4)
    np.testing.assert_array_equal(pipeline.set_output(transform="pandas").fit_predict(frame), result.labels)
    np.testing.assert_array_equal(pipeline.predict(frame), result.labels)
    np.testing.assert_allclose(pipeline.transform(frame).min(axis=1), result.distances, atol=1e-12)
    assert pipeline.score(frame) == pytest.approx(-result.cost)


def test_a_given_start_runs_plain_lloyd_and_the_result_keeps_its_own_points():
    X = np.array([[0.0, 0], [0, 1], [4, 0], [4, 1]])
    estimator = ClusterExplorer(2, init=[[2, 0], [2, 1]]).fit(X)
    X[:] = 0
    assert estimator.cost_ == 16
    assert estimator.result_.X.max() == 4


@pytest.mark.parametrize(("X", "k"), [([[0], [np.nan]], 1), ([[0], [0]], 2), ([[0], [1]], 0)])
def test_bad_input_is_an_input_error(X, k):
    with pytest.raises(InputError):
        ClusterExplorer(k).fit(X)


@pytest.mark.parametrize("distance", ["euclidean", "cosine", "haversine"])
def test_predict_transform_and_score_follow_the_distance_and_the_weights(distance):
    rng = np.random.default_rng(0)
    X = rng.uniform([0, 170], [60, 190], size=(30, 2))
    if distance == "precomputed":
        X = rng.random((30, 5))
        X[0, 0] = np.inf
    weights = rng.integers(3, size=30)
    estimator = ClusterExplorer(3, objective="median", distance=distance).fit(X, sample_weight=weights)
    result = cluster(X, 3, "median", distance=distance, sample_weight=weights)
    np.testing.assert_array_equal(estimator.predict(X), result.labels)
    np.testing.assert_allclose(estimator.transform(X).min(axis=1), result.distances, atol=1e-9)
    assert -estimator.score(X, sample_weight=weights) == pytest.approx(result.cost)
    assert (estimator.inertia_, estimator.n_iter_) == (result.cost, len(result.steps) - 1)


def test_weighted_rows_in_any_order_give_the_sites_of_repeated_ones():
    rng = np.random.default_rng(0)
    X = rng.random((15, 3))
    weights = rng.integers(5, size=15)
    weighted = ClusterExplorer(3).fit(X[::-1], sample_weight=weights[::-1])
    repeated = ClusterExplorer(3).fit(X.repeat(weights, axis=0))
    np.testing.assert_allclose(np.sort(weighted.transform(X)), np.sort(repeated.transform(X)), atol=1e-12)


def test_the_docstrings_example():
    [example] = [test for test in doctest.DocTestFinder().find(ClusterExplorer, globs={}) if test.examples]
    assert doctest.DocTestRunner().run(example) == (0, 4)
