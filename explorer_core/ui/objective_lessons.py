"""The Objectives page's lessons: an outlier's pull, residuals, the cost landscape, and why the mean is best."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import streamlit as st

from explorer_core import phrases
from explorer_core.figures import stage_data
from explorer_core.lessons import objectives_contrast
from explorer_core.lessons.teaching_sample import PlaneSample
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.problem import Problem
from explorer_core.ui import session
from explorer_core.ui.widgets import live, page
from explorer_core.ui.widgets.lesson import about_plane, flat, lesson

_FEW = 60  # among more points, one outlier's pull is too small to see
_MANY = 200
_INTERIM = "These figures are interim: the search for the best sites is still going on."


def outlier() -> None:
    plane, key, calm = _solutions(_FEW)
    placed = session.shelf("outlier")
    start = objectives_contrast.first_outlier(plane.points)
    where = placed.get(key, start)
    job = live.watch("disturbed", (key, where.tobytes()), lambda: objectives_contrast.adding_outlier(calm, where))
    if where is not start:  # the page opens on Lloyd's answer; after a drag, it has a picture to show meanwhile
        job.wait(live.PATIENCE / 2)
    live.latest(job, "Clustering")

    def moved(at: list[float]) -> None:
        placed.clear()
        placed[key] = np.array(at, dtype=float)

    def draw() -> None:
        if placed.get(key, start) is not where:
            st.rerun()  # a drag reruns only this fragment
        disturbed = live.latest(job)
        effects = [objectives_contrast.effect(*pair) for pair in zip(calm, disturbed, strict=True)]
        with st.container(key="outlier_sentence", gap="xxsmall"):
            page.headline(objectives_contrast.pull_sentence(effects))
            page.text(objectives_contrast.besides_the_pull(effects) if job.finished else _INTERIM)
        solutions = [_described(after) | {"calm": before.sites} for before, after in zip(calm, disturbed, strict=True)]
        corners = np.vstack([plane.points, 1.2 * start])
        data = {"key": key, "points": plane.points, "outlier": where, "solutions": solutions, "corners": corners}
        lesson("outlier", data | {"searching": job.running}, on_edit=moved)

    live.follow(job, draw)
    page.text(objectives_contrast.why_they_differ(calm))
    about_plane(plane, "Drag the outlier. Hollow dots are the sites without it.")


def residuals() -> None:
    plane, _, found = _solutions(_MANY)
    page.headline(objectives_contrast.residuals_sentence(found))
    solutions = [_described(result) | {"distances": result.distances, "cost": result.cost} for result in found]
    lesson("histograms", {"points": plane.points, "solutions": solutions})
    about_plane(
        plane,
        "A residual r is a point's distance to its site; the heavy line is the longest. Squaring r makes k-means mind "
        "the tail more than k-median does; k-center minds nothing else.",
    )


def landscape() -> None:
    plane, key, found = _solutions(_MANY)
    held = f"Hold {phrases.count(found[0].k - 1, 'site')} still and move one" if found[0].k > 1 else "Move the one site"
    page.headline(f"{held}: the stronger the purple, the lower the cost with the site there.")
    data = {"key": key, "points": plane.points, "solutions": [_described(result) for result in found]}
    lesson("landscape", data)
    about_plane(
        plane,
        "Drag any site. Lloyd only walks downhill, so a second hollow can trap it. Under k-center, a site that does "
        "not serve the farthest point has some room to move for free.",
    )


def why_the_mean() -> None:
    plane, key = flat(_MANY)
    least = phrases.number(Problem(plane.points, 1).cost(np.zeros((1, 2))))
    page.headline(
        f"At the mean, Σ r² is {least}. Moving the site by δ adds {len(plane.points)} ‖δ‖², so no place is better."
    )
    lesson("mean", {"key": key, "points": plane.points, "axes": plane.axes})
    about_plane(plane, "k-means does this for each cluster.")
    with page.fold("The algebra", "algebra"):
        st.latex(
            r"\sum_i \|x_i - (m + \delta)\|^2 = \sum_i \|x_i - m\|^2 - 2\,\delta^\top \sum_i (x_i - m) + n\|\delta\|^2"
        )
        page.text("The middle term is 0 when m is the mean. Σ r and max r do not split by coordinate in this way.")


LESSONS = {
    "Who follows an outlier": outlier,
    "Residuals": residuals,
    "Cost landscape": landscape,
    "Why the mean": why_the_mean,
}


def _solutions(most: int) -> tuple[PlaneSample, str, Sequence[Clustering]]:
    plane, key = flat(most)
    k = len(plane.sites)
    found = live.result(
        "contrast",
        key,
        lambda: objectives_contrast.solving_each_objective(plane.points, k, plane.labels),
        "Solving for each objective",
    )
    if found[0].k < k:
        page.notice(f"In this plane the data has only {phrases.count(found[0].k, 'distinct point')}, so k is that.")
    return plane, key, found


def _described(result: Clustering) -> dict[str, Any]:
    return {
        "title": result.problem.title,
        "objective": stage_data.objective(result.problem),
        "onRows": result.on_rows,
        "formula": result.problem.objective.formula,
        "sites": result.sites,
    }
