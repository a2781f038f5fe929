import numpy as np
import pytest

from explorer_core.geometry.pca import approximate_axes, leading_axes


@pytest.mark.parametrize("find", [leading_axes, approximate_axes])
@pytest.mark.parametrize("shape", [(200, 5), (200, 40), (20, 300)])
def test_the_axes_are_the_leading_singular_vectors(find, shape):
    X = np.random.default_rng(0).normal(size=shape) * 0.6 ** np.arange(shape[1])
    X -= X.mean(axis=0)
    leading = np.linalg.svd(X)[2][:3]
    assert np.abs(leading @ find(X, 3)) == pytest.approx(np.eye(3), abs=1e-6)


@pytest.mark.parametrize("X", [np.zeros((1, 4)), np.zeros((9, 4)), np.outer([-1.0, 1], [1, 2, 3, 4])])
def test_flat_points_still_get_orthonormal_axes(X):
    axes = leading_axes(X, 3)
    assert axes.T @ axes == pytest.approx(np.eye(3))
