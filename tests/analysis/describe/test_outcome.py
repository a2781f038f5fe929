"""The one sentence about a clustering's fit."""

import numpy as np
import pytest
from sklearn.metrics import r2_score

from explorer_core import cluster
from explorer_core.analysis.describe.segment_wording import explained, outcome

X = np.array([[0.0], [1.0], [5.0], [20.0], [22.0]])


@pytest.mark.parametrize(
    ("objective", "k", "sentence"),
    [
        ("means", 2, "2 groups explain 96% of the variation in the 5 shops."),
        ("means", 1, "1 group explains 0% of the variation in the 5 shops."),
        ("median", 2, "In 2 groups, the 5 shops lie 1.4 km from their site, on average."),
        ("center", 2, "In 2 groups, the farthest of the 5 shops lies 2.5 km from its site."),
    ],
)
def test_each_objective_has_its_own_measure(objective, k, sentence):
    assert outcome(cluster(X, k, objective), "5 shops", " km") == sentence


def test_the_share_explained_is_that_of_the_groups_wherever_their_sites_stand():
    points = np.random.default_rng(0).normal(size=(40, 3))
    result = cluster(points, 4, on_rows=True)
    means = np.array([points[result.labels == j].mean(axis=0) for j in result.labels])
    assert explained(result) == pytest.approx(r2_score(points, means, multioutput="variance_weighted"))
