"""The Geometry page's lessons: point location, Voronoi and Delaunay, many dimensions, and regression against PCA."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import streamlit as st

from explorer_core import phrases
from explorer_core.arrays import Array
from explorer_core.figures import dimensionality_charts
from explorer_core.geometry.plane_view import View, sample_rows, view_of
from explorer_core.geometry.voronoi_diagram import voronoi
from explorer_core.lessons import dimensionality, linear_fits
from explorer_core.lessons.point_location import box_around, more_sites, most_comparisons, slabs
from explorer_core.lessons.teaching_sample import PlaneSample, numbered_like, solving
from explorer_core.problem.problem import Problem
from explorer_core.ui import session
from explorer_core.ui.widgets import live, page
from explorer_core.ui.widgets.lesson import (
    about_plane,
    clustering,
    flat,
    lesson,
    means_sample,
    plain,
    switch,
    usual_view,
)

_POINTS = 400
_MOST_SITES = 128
_SPACES = {"plane": "In the plane", "line": "On a line", "scan": "In every column"}


def post_office() -> None:
    plane, key = flat(_POINTS)
    headline = st.empty()
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        mode = switch("Where to search", _SPACES, "space", format_func=_SPACES.get)
        count = _how_many()
    data = session.remember("post office", (key, mode, count), lambda: _search(plane, mode, count), most=4)
    k = len(data["sites"])
    d = len(plain().names)
    with headline:
        page.headline(_scanned(k, d) if mode == "scan" else _searched(mode, k, data["most"]))
    lesson("post_office", data | {"key": f"{key} {mode}", "mode": mode})
    if mode == "scan":
        more = f"{usual_view().sentence} The query lies in this plane." if d > 2 else "Try data with more columns."
        page.caption(f"{_origin(k, count)} {more}")
    else:
        about_plane(plane, _origin(k, count))


def duals() -> None:
    plane, key = flat(_POINTS)
    page.headline(
        "Join two sites when their cells share a border: each Voronoi corner becomes a triangle, with an empty circle."
    )
    count = _how_many()
    sites = more_sites(plane.sites, plane.points, count)
    lesson("duals", {"key": f"{key} {count}", "sites": sites, "axes": plane.axes})
    about_plane(plane, _origin(len(sites), count))


def many_dimensions() -> None:
    job = live.watch("curse", None, dimensionality.measuring)
    job.wait(live.PATIENCE / 2)
    live.latest(job, "Measuring")

    def draw() -> None:
        measures = live.latest(job)
        page.headline(_dimensions_headline(measures))
        charts = {
            f"The diagram of {dimensionality.DIAGRAM_SITES} sites": dimensionality_charts.diagram_sizes,
            f"A k-d tree of {dimensionality.TREE_SITES:,} sites": dimensionality_charts.tree_work,
            "The tree's speed": dimensionality_charts.tree_speeds,
        }
        for column, (name, chart) in zip(st.columns(3), charts.items(), strict=True):
            with column:
                st.markdown(f"**{name}**")
                page.chart(chart(measures), chart.__name__)
        live.stop_or_continue(job, "curse")

    live.follow(job, draw)
    page.caption(
        f"The curse of dimensionality, measured just now, for at most about {dimensionality.SECONDS} s, "
        "on sites spread evenly in a cube. A diagram can have on the order of k^⌈d/2⌉ "
        "corners, so it is built only while it stays small. Your data has "
        f"{phrases.count(session.dataset().X.shape[1], 'column')}; where columns are related, a tree lasts longer."
    )


def three_residuals() -> None:
    plane, key = flat(_POINTS, _widest_columns())
    A = plane.points
    means = live.result("plane means", key, lambda: solving(Problem(A, len(plane.sites))), "Clustering the plane")
    along_y, square_on = linear_fits.regression(A), linear_fits.principal(A)
    page.headline(
        f"Three kinds of residual, one Σ r²: at best {phrases.number(along_y.cost)} along y, "
        f"{phrases.number(square_on.cost)} at right angles to a line, and {phrases.number(means.cost)} to "
        f"{phrases.count(means.k, 'site')}."
    )
    sites = numbered_like(means, plane.labels).sites
    data = {
        "key": key,
        "points": A,
        "sites": sites,
        "axes": plane.axes,
        "regression": asdict(along_y),
        "pca": asdict(square_on),
    }
    lesson("residuals", data)
    about_plane(
        plane,
        "Turn the line and try to beat the dashed one. A holds the centred points; A₁ is the nearest rank-1 matrix.",
    )
    details = page.fold("The same in every column: why PCA bounds k-means", "pca_bound")
    if details.open:
        with details:
            _pca_bounds_means()


LESSONS = {
    "Post office": post_office,
    "Voronoi and Delaunay": duals,
    "Many dimensions": many_dimensions,
    "Regression and PCA": three_residuals,
}


def _widest_columns() -> View:
    """Return the plane of the two widest columns. On principal components, regression and PCA would be one line."""
    data = plain()
    if data.X.shape[1] <= 2:
        return usual_view()
    across, up = np.argsort(data.X[sample_rows(len(data.X), _POINTS)].var(axis=0))[-2:].tolist()
    view = session.remember("widest", session.dataset().key, lambda: view_of(data.X, data.names, (across, up)))
    return replace(view, sentence=f"The two widest of {data.X.shape[1]:,} columns.")


def _how_many() -> int:
    with st.container(horizontal=True, vertical_alignment="center", width=340):
        st.markdown("Sites", width="content")
        return st.slider(
            "Sites", 1, _MOST_SITES, 32, key="sites", persist_state="session", label_visibility="collapsed"
        )


def _scanned(k: int, d: int) -> str:
    return (
        f"A scan measures all {phrases.count(k, 'site')} in {phrases.count(d, 'column')}. "
        "In many dimensions no known exact search does much better."
    )


def _searched(mode: str, k: int, most: int) -> str:
    """Write the headline on a search of at `most` so many comparisons, against the k − 1 of a scan."""
    search = "On a line, binary search" if mode == "line" else "In the plane, the Voronoi diagram"
    found = f"{search} finds the nearest of {phrases.count(k, 'site')} in at most {phrases.count(most, 'comparison')}."
    if most < k - 1:
        return found
    return f"{found} With so few sites a scan {'wins' if most > k - 1 else 'does as well'}: it takes {k - 1}."


def _origin(found: int, wanted: int) -> str:
    short = f", of which there are only enough for {found}" if found < wanted else ""
    return f"The sites are the clustering's own, then well-spread points of the data{short}."


def _search(plane: PlaneSample, mode: str, count: int) -> dict[str, Any]:
    """Return the data that post_office.js draws: sites, points and, unless it scans, the diagram's slabs."""
    if mode == "scan":
        view, result = usual_view(), clustering()
        whole = more_sites(result.sites, result.X[plane.rows], count)
        sites: Array = view.project(whole) - plane.mean
        box = box_around(np.vstack([sites, plane.points]))
        offsets = view.offsets(whole) if whole.shape[1] > 2 else np.zeros(len(whole))
        return {"sites": sites, "offsets": offsets, "points": plane.points, "box": box, "axes": plane.axes}
    kept = np.array([1.0, mode == "plane"])
    points = plane.points * kept
    sites = more_sites(plane.sites * kept, points, count)
    box = box_around(np.vstack([sites, points]))
    cells = voronoi(sites, box).cells
    found, axes = slabs(cells), plane.axes if mode == "plane" else (plane.axes[0], "")
    search = {"cells": cells, "slabs": asdict(found), "most": most_comparisons(found)}
    return {"sites": sites, "points": points, "box": box, "axes": axes} | search


def _dimensions_headline(measures: Sequence[dimensionality.Measure]) -> str:
    first, last, built = measures[0], measures[-1], [measure for measure in measures if measure.vertices][-1]
    if first is last:
        return f"In the plane, the diagram of {dimensionality.DIAGRAM_SITES} sites has {first.vertices} corners."
    return (
        f"The Voronoi diagram grows from {first.vertices} corners in the plane to {built.vertices:,} in {built.d} "
        f"dimensions. A k-d tree looks at {first.looked_at:.1%} of its sites in the plane, and at "
        f"{last.looked_at:.0%} in {last.d} dimensions."
    )


def _pca_bounds_means() -> None:
    excerpt = means_sample(_POINTS)
    means, rank = excerpt.result, excerpt.result.k - 1
    dropped, summed = linear_fits.truncation(means.X - means.X.mean(axis=0), rank)
    st.latex(r"\|A - A_q\|^2 = \sum_{j > q} \sigma_j^2 = \sum_i r_i^2")
    page.text(
        f"For rank q = {rank}, the dropped singular values give {phrases.number(dropped)} and the points' residuals "
        f"{phrases.number(summed)}. The means of {phrases.count(means.k, 'cluster')} lie in a subspace of that "
        "dimension, PCA's is the best such subspace, and a point is no nearer to its site than to a subspace that "
        f"holds the site. So k-means cannot cost less: it costs "
        f"{phrases.number(means.cost)}. {' '.join(excerpt.notes)}"
    )
