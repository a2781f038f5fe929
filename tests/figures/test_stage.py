"""The plane that the stage shows, and the coordinates that it measures in."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

from explorer_core.data.prepare import prepare
from explorer_core.figures import stage_data
from explorer_core.geometry.plane_view import view_of, view_through
from explorer_core.geometry.view_coordinates import rotation_for
from explorer_core.problem.euclidean import nearest
from explorer_core.readers.table import Table
from explorer_core.solvers.fit import cluster
from explorer_core.spec import Preparation


def cloud(n, d):
    return np.random.default_rng(n + d).normal(size=(n, d)) * np.linspace(3, 1, d)


def dataset_of(columns, **choices):
    return prepare(Table.from_frame(columns, "test"), Preparation(**choices))


@pytest.mark.parametrize(("n", "d"), [(60, 5), (12, 40)])
def test_the_principal_view_is_scikit_learns(n, d):
    X = cloud(n, d)
    view, pca = view_of(X), PCA(2).fit(X)
    assert np.abs(view.project(X)) == pytest.approx(np.abs(pca.transform(X)))
    assert f"{pca.explained_variance_ratio_.sum():.0%}" in view.sentence


@pytest.mark.parametrize("columns", [None, (3, 1)])
def test_the_slice_agrees_with_the_full_diagram_on_the_plane(columns):
    X, places = cloud(50, 5), 3 * cloud(300, 2)
    view, sites = view_of(X, columns=columns), X[:6]
    scores = cdist(places, view.project(sites), "sqeuclidean") + view.offsets(sites)
    assert np.array_equal(scores.argmin(axis=1), nearest(view.lift(places), sites)[0])


@pytest.mark.parametrize("k", [1, 2, 3])
def test_the_plane_through_the_sites_shows_every_point_in_its_own_cell(k):
    X = cloud(80, 6)
    view = view_through(X, X[:k])
    assert np.array_equal(nearest(view.project(X), view.project(X[:k]))[0], nearest(X, X[:k])[0])


@pytest.mark.parametrize(("n", "d"), [(9, 1), (9, 2), (30, 3), (30, 8), (8, 10), (8, 200)])
def test_a_rotation_starts_with_the_view_and_keeps_distances(n, d):
    X, sites = cloud(n, d) + 1e3, cloud(4, d) + 1e3
    rotation = rotation_for(view := view_of(X), X)
    turned = rotation.to_stage(X)
    assert turned.shape[1] <= max(2, min(d, n + 3))
    assert turned[:, :2] == pytest.approx(view.project(X))
    assert cdist(turned, rotation.to_stage(sites)) == pytest.approx(cdist(X, sites))
    assert rotation.from_stage(turned) == pytest.approx(X)


def test_ticks_and_hovers_are_in_the_users_units():
    data = dataset_of({"a": [10.0, 20, 60], "b": [1.0, 100, 10_000]}, scale="standard", log=("b",))
    shown = stage_data.space(data, view_of(data.X, data.names)).data
    across, up = shown["axes"]
    assert across["units"] == pytest.approx([10, 60])
    assert (up["name"], up["units"][32]) == ("b (log scale)", pytest.approx(100))
    assert shown["about"]["values"].tolist() == [[10, 1], [20, 100], [60, 10_000]]


def test_too_many_points_are_sampled_and_it_says_so(monkeypatch):
    monkeypatch.setattr(stage_data, "MAX_POINTS", 50)
    data = dataset_of(dict(zip("xy", cloud(200, 2).T, strict=True)))
    shown = stage_data.space(data, view_of(data.X))
    assert (len(shown.data["flat"]), shown.data["weight"]) == (50, 4)
    assert "A sample of 50 of the 200 points" in shown.data["sentence"]


def test_rare_and_missing_levels_share_the_grey():
    kinds = [*"abcdefghij" * 2, "z", ""]
    data = dataset_of({"x": np.arange(22.0) ** 2, "kind": kinds})
    category = stage_data.category(data, "kind", np.arange(22))
    assert [category["levels"][code] for code in category["codes"]] == [*kinds[:20], *["other or missing"] * 2]


@pytest.mark.parametrize(
    ("reason", "words"),
    [
        ("converged", "come to rest"),
        ("interrupted", "The search was stopped"),
        ("small gains", "gained almost nothing"),
        ("round limit", "limit on rounds"),
        ("placed", "without Lloyd's steps"),
    ],
)
def test_a_run_ends_with_the_reason_why_it_ended(reason, words):
    dataset = dataset_of(dict(zip("xy", cloud(30, 2).T, strict=True)))
    result = replace(cluster(dataset.X, 3, init="random"), stop_reason=reason)
    run = stage_data.run(result, stage_data.space(dataset, view_of(dataset.X)))
    assert words in run["ending"]
    assert run["stopped"] == (reason == "interrupted")
