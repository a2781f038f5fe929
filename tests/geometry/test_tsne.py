import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.spatial.distance import pdist, squareform
from sklearn.manifold import TSNE, trustworthiness

from explorer_core.data.samples import SAMPLES
from explorer_core.geometry.neighbour_view import viewing
from explorer_core.geometry.tsne import PERPLEXITY, affinities, gradient
from explorer_core.runtime.resumable import finish


def test_every_point_of_a_ring_has_the_stated_perplexity():
    angles = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    row = 200 * finish(affinities(np.column_stack([np.cos(angles), np.sin(angles)])))[0]
    assert row.sum() == pytest.approx(1, abs=1e-4)
    assert np.exp(-row[row > 0] @ np.log(row[row > 0])) == pytest.approx(PERPLEXITY, rel=0.01)


def test_the_gradient_is_that_of_the_divergence():
    rng = np.random.default_rng(0)
    P, xy = finish(affinities(rng.normal(size=(70, 5)))), rng.normal(size=(70, 2))

    def divergence(flat):
        kernel = 1 / (1 + pdist(flat.reshape(-1, 2), "sqeuclidean"))
        return -2 * squareform(P) @ np.log(kernel / (2 * kernel.sum()))

    assert 4 * gradient(P, xy, 1).ravel() == pytest.approx(approx_fprime(xy.ravel(), divergence), abs=1e-5)


def test_neighbours_are_kept_as_well_as_by_scikit_learn():
    X = np.column_stack([column[:300] for column in SAMPLES["digits"].load().values()][:-1])
    theirs = TSNE(max_iter=400, random_state=0).fit_transform(X)
    assert trustworthiness(X, finish(viewing(X)).xy) > trustworthiness(X, theirs) - 0.005
