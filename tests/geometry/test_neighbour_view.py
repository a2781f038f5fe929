import numpy as np
from scipy.spatial import KDTree

from explorer_core.data.samples import SAMPLES
from explorer_core.geometry.neighbour_view import viewing
from explorer_core.geometry.view_coordinates import site_places
from explorer_core.runtime.resumable import finish


def test_neighbours_in_the_view_share_a_digit():
    *pixels, digit = (column[:400] for column in SAMPLES["digits"].load().values())
    xy = finish(viewing(np.column_stack(pixels))).xy
    assert np.mean(digit[KDTree(xy).query(xy, 2)[1][:, 1]] == digit) > 0.95


def test_copies_and_huge_numbers_get_a_view_and_always_the_same():
    X = 1e100 * np.repeat(np.eye(3), 12, axis=0)
    first, second = (finish(viewing(X)).xy for _ in range(2))
    assert np.isfinite(first).all()
    assert np.array_equal(first, second)


def test_a_site_is_drawn_on_its_own_row_or_in_the_middle_of_its_cluster():
    points = np.array([[0.0], [1], [2], [10], [11], [12]])
    xy = np.column_stack([[5, 7, 6, 20, 21, 22], np.zeros(6)])
    assert site_places(points, xy, np.array([[0.9], [12], [99]]))[:, 0].tolist() == [6, 22, 22]
