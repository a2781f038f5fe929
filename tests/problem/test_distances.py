import numpy as np
import pytest
from scipy.spatial.distance import cdist

from explorer_core.problem.euclidean import nearest


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (0.1, 0), (1, 1.7e9), (0.1, 1e13), (1e-161, 0), (1e90, 0)])
@pytest.mark.parametrize("far", [0, 1e12])
def test_wide_rows_get_exactly_what_differences_give_even_on_ties(scale, offset, far):
    X = np.random.default_rng(0).integers(3, size=(1_500, 40)).astype(float)
    X[::2] += far
    X = X * scale + offset
    sites = X[[0, 1, 2, 3, 4, 5, 6, 1]]
    labels, squared = nearest(X, sites)
    expected = cdist(X, sites, "sqeuclidean")
    assert np.array_equal(labels, expected.argmin(axis=1))
    assert np.array_equal(squared, expected.min(axis=1))
