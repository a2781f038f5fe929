import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from explorer_core.analysis.contingency import adjusted_rand, cross_table, match_labels


@pytest.mark.parametrize(("n", "p", "q"), [(1, 1, 1), (9, 1, 1), (9, 1, 3), (40, 3, 5), (300_000, 2, 300_000)])
def test_the_adjusted_rand_index_is_scikit_learns(n, p, q):
    rng = np.random.default_rng(n)
    a = rng.integers(p, size=n)
    b = np.where(rng.random(n) < 0.5, a, rng.integers(q, size=n))
    assert adjusted_rand(a, b) == pytest.approx(adjusted_rand_score(a, b), abs=1e-12)


def test_a_cross_table_counts_each_pair_of_labels():
    assert cross_table(np.array([0, 0, 1, 1, 1]), np.array([2, 0, 1, 1, 2])).tolist() == [[1, 0, 1], [0, 2, 1]]


def test_matching_undoes_a_renumbering_despite_a_stray_point():
    reference = np.repeat([0, 1, 2], 4)
    labels = np.array([1, 2, 0])[reference]
    labels[0] = 0
    assert match_labels(reference, labels)[labels].tolist() == [2, *reference[1:]]
