import numpy as np
import pytest
from scipy.spatial import ConvexHull, Delaunay

from explorer_core import InputError, voronoi
from explorer_core.geometry.voronoi_diagram import power_diagram
from explorer_core.problem.euclidean import nearest

BOX = (-1, -1, 5, 5)


def area(cell):
    x, y = (cell - cell[:1]).T
    return (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def spans(diagram):
    return [(cell[:, 0].min(), cell[:, 0].max()) for cell in diagram.cells]


def sides(triangles):
    return sorted({tuple(sorted((t[a], t[a - 1]))) for t in np.asarray(triangles).tolist() for a in range(3)})


def test_one_site_owns_the_box():
    diagram = voronoi([[100, 100]], BOX)
    assert (area(diagram.cells[0]), diagram.edges) == (36, [])


def test_two_sites_share_one_border():
    diagram = voronoi([[0, 0], [2, 0]], BOX)
    assert (spans(diagram), diagram.edges) == ([(-1, 1), (1, 5)], [(0, 1)])


def test_collinear_sites_make_strips():
    diagram = voronoi([[0, 0], [2, 0], [4, 0]], BOX)
    assert (spans(diagram), diagram.edges, diagram.triangles) == ([(-1, 1), (1, 3), (3, 5)], [(0, 1), (1, 2)], [])


@pytest.mark.parametrize("shift", [0, 1.7e9])
def test_sites_in_line_but_for_rounding_make_a_chain(shift):
    sites = np.arange(30)[:, None] * [0.1, 0.7] + shift
    assert voronoi(sites, BOX).edges == [(i, i + 1) for i in range(29)]


@pytest.mark.parametrize(("shift", "scale"), [(0, 1), (1.7e9, 1), (0, 1e-9), (0, 1e90)])
def test_five_sites_make_five_cells_and_four_triangles_anywhere(shift, scale):
    sites = np.array([[0, 0], [4, 0], [0, 4], [4, 4], [2, 2]]) * scale + [shift, 0]
    diagram = voronoi(sites, (shift, 0, shift + 4 * scale, 4 * scale))
    assert [area(cell) / scale**2 for cell in diagram.cells] == pytest.approx([2, 2, 2, 2, 8])
    assert diagram.triangles == [(0, 1, 4), (0, 2, 4), (1, 3, 4), (2, 3, 4)]
    assert len(diagram.edges) == 8


def test_cells_that_meet_only_at_a_corner_are_not_joined():
    angles = np.arange(20) * np.pi / 10
    diagram = voronoi(np.column_stack([np.cos(angles), np.sin(angles)]), BOX)
    assert diagram.edges == sorted([(0, 19)] + [(i, i + 1) for i in range(19)])


def test_the_first_of_coincident_sites_gets_the_cell():
    diagram = voronoi([[0, 0], [2, 0], [0, 0]], BOX)
    assert ([area(cell) for cell in diagram.cells], diagram.edges) == ([12, 24, 0], [(0, 1)])
    assert [len(cell) for cell in voronoi([[1, 1], [1, 1]], BOX).cells] == [4, 0]


def test_a_far_site_has_no_cell_in_the_box_but_keeps_its_edges():
    diagram = voronoi([[0, 0], [1, 2], [0, 4], [1e12, 2]], BOX)
    assert diagram.cells[3].shape == (0, 2)
    assert diagram.edges == [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)]


@pytest.mark.parametrize("k", [3, 4, 9, 40, 300])
def test_random_sites_agree_with_qhull_and_tile_the_box(k):
    sites = np.random.default_rng(k).normal(2, 3, (k, 2))
    diagram, triangles = voronoi(sites, BOX), Delaunay(sites).simplices
    assert diagram.edges == sides(triangles)
    assert diagram.triangles == sorted(map(tuple, np.sort(triangles).tolist()))
    assert sum(map(area, diagram.cells)) == pytest.approx(36)


@pytest.mark.parametrize("seed", range(8))
def test_a_slice_shows_the_nearest_site_in_space(seed):
    sites = np.random.default_rng(seed).normal([2, 2, 0, 0], 2, (25, 4))
    diagram = power_diagram(sites[:, :2], BOX, (sites[:, 2:] ** 2).sum(axis=1))
    assert sum(map(area, diagram.cells)) == pytest.approx(36)
    for j, cell in enumerate(diagram.cells):
        if len(cell):
            inside = 0.999 * cell + 0.001 * cell.mean(axis=0)
            assert set(nearest(np.pad(inside, ((0, 0), (0, 2))), sites)[0]) == {j}
    hull = ConvexHull(np.column_stack([sites[:, :2], (sites**2).sum(axis=1)]))
    assert diagram.edges == sides(hull.simplices[hull.equations[:, 2] < 0])


@pytest.mark.parametrize("offset", [1.0, 5.0])
def test_a_site_far_from_the_plane_is_squeezed_out(offset):
    diagram = power_diagram(np.array([[0.0, 0], [1, 0], [2, 0]]), BOX, np.array([0, offset, 0]))
    assert ([area(cell) for cell in diagram.cells], diagram.edges) == ([12, 0, 24], [(0, 2)])


@pytest.mark.parametrize(
    ("sites", "box", "cause"),
    [
        ([], BOX, "two coordinates"),
        ([[1, 2, 3]], BOX, "two coordinates"),
        (np.zeros((1001, 2)), BOX, "1,000"),
        ([[0, np.nan]], BOX, "finite"),
        ([[0, "a"]], BOX, "numbers"),
        ([[0, 0]], (0, 0, 0, 1), "x0 < x1"),
        ([[0, 0]], (0, 1), "x0 < x1"),
    ],
)
def test_bad_input_names_its_cause(sites, box, cause):
    with pytest.raises(InputError, match=cause):
        voronoi(sites, box)
