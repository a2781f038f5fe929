"""Excerpts, the order and pooling of heatmaps, and the four objectives side by side."""

import numpy as np
import pytest

from explorer_core import cluster
from explorer_core.figures import heatmaps
from explorer_core.geometry.plane_view import view_of
from explorer_core.lessons import block_matrices, objectives_contrast, teaching_sample
from explorer_core.lessons.teaching_sample import clustering_a_sample, numbered_like, plane_sample
from explorer_core.runtime.resumable import finish, last
from tests.problems import clustering_at

LINE = np.array([[0.0], [1], [2], [10], [11], [12]])


def test_a_sample_keeps_a_cluster_of_one_and_the_whole_s_numbers():
    X = np.vstack([np.random.default_rng(0).normal(size=(900, 2)) + np.tile([[0], [20]], (450, 1)), [[900, 0]]])
    whole = clustering_at(X, np.array([[20.0, 20], [900, 0], [0, 0]]), "means", False)
    sample = finish(clustering_a_sample(whole, 30))
    assert (len(sample.rows), sample.rows[-1]) == (30, 900)
    assert sample.result.labels.tolist() == whole.labels[sample.rows].tolist()
    assert "30 of the 901 rows" in sample.notes[0]


def test_flat_points_and_sites_share_an_origin_near_them():
    flat = plane_sample(cluster(LINE + 1.7e9, 2, init=[[1.7e9], [1.7e9 + 9]]), view_of(LINE), 10)
    assert (flat.points[:, 0].tolist(), flat.sites.tolist()) == ([-6, -5, -4, 4, 5, 6], [[-5, 0], [5, 0]])
    assert flat.notes == ()


def test_numbers_follow_the_reference_round_a_cycle():
    result = clustering_at(LINE, np.array([[0.0], [2], [11]]), "means", False)
    assert numbered_like(result, (result.labels + 1) % 3).sites.ravel().tolist() == [11, 0, 2]


def test_doubtful_points_face_their_rival():
    order = block_matrices.block_order(clustering_at(LINE[::-1], np.array([[1.0], [11]]), "means", False))
    assert LINE[::-1][order].tolist() == LINE.tolist()


def test_a_lone_outlier_does_not_set_the_colour_scale():
    X = np.append(np.zeros(49), 100)[:, None]
    assert 1 / 49 <= block_matrices.block_top(cluster(X, 2)) < 2 / 49


def test_a_comparison_gives_the_cost_and_counts_the_points_that_differ():
    labels = np.array([0, 0, 0, 1, 1, 1])
    sentence = block_matrices.compared(LINE, labels, {"A": 1 - labels, "B": np.array([1, 1, 0, 0, 0, 0])})
    assert sentence == "Cost 4. Same as A; 1 point differs from B (ARI 0.32)."


def test_only_the_same_clustering_scores_one():
    labels = np.arange(2000) % 2
    assert "(ARI 0.99)" in block_matrices.compared(labels[:, None] * 1.0, labels, {"A": np.append(1, labels[1:])})


def test_the_film_starts_at_the_first_cut_and_ends_at_the_last_state():
    film = last(block_matrices.solving_with_cuts(cluster(np.random.default_rng(0).random((40, 2)), 4)))
    gaps = [block_matrices.gap_of(state) for state in film[:-1]]
    assert len(film) > 2
    assert film[0].cuts > 0
    assert film[-1].progress == 1
    assert gaps == sorted(set(gaps), reverse=True)


def test_pooling_averages_entries_and_never_crosses_a_cluster_s_edge():
    labels, F = np.repeat([0, 1, 2], [301, 1, 298]), np.random.default_rng(0).random((600, 2))
    rows, owners = heatmaps.pooled(F, labels)
    assert np.bincount(owners).tolist() == [101, 1, 100]
    assert rows[0] @ rows[102] == pytest.approx((F @ F.T)[:3, 302:305].mean())
    assert rows[100:102] == pytest.approx(F[300:302])


def test_each_objective_follows_an_outlier_in_its_own_way():
    points = np.column_stack([[0.0, 1, 2, 3, 4], np.zeros(5)])
    calm = finish(objectives_contrast.solving_each_objective(points, 1, np.zeros(5, dtype=int)))
    means, _, center, _ = disturbed = last(objectives_contrast.adding_outlier(calm, np.array([2.0, 60])))
    assert (means.sites[0, 1], center.sites[0, 1]) == pytest.approx((10, (60**2 - 4) / 120))
    effects = list(map(objectives_contrast.effect, calm, disturbed))
    assert objectives_contrast.pull_sentence(effects).startswith(
        "One outlier pulls a site by 30 under k-center, 10 under k-means"
    )
    assert not objectives_contrast.besides_the_pull(effects)


def test_a_flip_between_tied_clusterings_is_not_called_a_pull():
    square = np.repeat([[0.0, 0], [0, 10], [10, 0], [10, 10]], 10, axis=0)
    calm = clustering_at(square, np.array([[5.0, 0], [5, 10]]), "means", False)
    disturbed = clustering_at(np.vstack([square, [-21, 5]]), np.array([[-1.0, 5], [10, 5]]), "means", False)
    effect = objectives_contrast.effect(calm, disturbed)
    assert (effect.pull, effect.jump) == pytest.approx((1, np.hypot(6, 5)))
    assert "k-means a site jumps by 7.8, but that is a flip" in objectives_contrast.besides_the_pull([effect])


def test_the_search_gives_a_far_outlier_a_site_that_lloyd_would_not():
    points = np.column_stack([np.arange(40.0) % 20 / 10 + 30 * (np.arange(40) // 20), np.zeros(40)])
    calm = finish(objectives_contrast.solving_each_objective(points, 2, np.arange(40) // 20))
    assert all(result.labels.tolist() == [0] * 20 + [1] * 20 for result in calm)
    first, *_, final = objectives_contrast.adding_outlier(calm, np.array([0.0, 200]))
    assert (sorted(first[0].sizes), sorted(final[0].sizes)) == ([20, 21], [1, 40])


def test_a_poor_search_is_mended_from_a_rival_s_sites(monkeypatch):
    corners, search = np.array([[0.0, 0], [0, 1], [4, 0], [4, 1]]), teaching_sample.fitting
    trap = {"k-means": [[2, 0], [2, 1]]}
    monkeypatch.setattr(teaching_sample, "fitting", lambda problem: search(problem, init=trap.get(problem.title)))
    assert finish(objectives_contrast.solving_each_objective(corners, 2, np.array([0, 0, 1, 1])))[0].cost == 1
