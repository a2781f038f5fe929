"""The sidebar's choice of objective, with the radius that coverage needs."""

from contextlib import suppress

import numpy as np
import streamlit as st

from explorer_core.data.dataset import Dataset
from explorer_core.errors import InputError
from explorer_core.figures.theme import round_step
from explorer_core.problem.objectives import ALL_CHOICES, CHOICES, COVERAGE, OBJECTIVES
from explorer_core.problem.problem import Problem
from explorer_core.ui import current, session
from explorer_core.ui.widgets import page
from explorer_core.workspace.workspace import OPTIONS

_PARTS = 6  # the first radius is a round number near this part of the distance within which most rows lie


def objective_controls() -> None:
    now, preparation = session.spec().problem, session.spec().preparation
    is_coverage = now.objective == COVERAGE.name
    dataset = None
    with suppress(InputError):  # the page says what is wrong
        dataset = session.dataset()
    page.control(
        st.segmented_control,
        OPTIONS["objective"].label,
        ALL_CHOICES if is_coverage or (dataset and dataset.kind.story == "depots") else CHOICES,
        key="objective",
        value=now.objective,
        on_change=_choose,
        required=True,
        width="stretch",
    )
    objective, on_rows = OBJECTIVES[now.resolved[0]], now.resolved[1]
    where = "Each site is one of the rows." if on_rows or is_coverage else f"Each site is {objective.site}."
    if preparation.candidates or preparation.has_distances:
        where = "Each site is one of the candidates."
    elif isinstance(now.opening_cost, str):
        where = "Each new site is one of the rows."
    if dataset and (costs := current.display().costs).may_close:
        where = "Each site exists already" + (", or is one of the places on offer." if costs.may_replace else ".")
    if is_coverage and dataset:
        _radius(now.radius)
    aim = "Bring the most within the radius" if is_coverage else f"Minimise {objective.meaning}, {objective.formula}"
    where = dataset.words.reworded(where) if dataset else where
    page.caption(f"{'Minimise the cost a year' if now.minimises_money else aim}. {where}")


def _choose(objective: str) -> None:
    radius = session.spec().problem.radius
    if objective == COVERAGE.name and not radius:
        radius = _first_radius(session.dataset(), current.display().per_distance)
    session.change(objective=objective, radius=radius)


def _radius(radius: float | None) -> None:
    display = current.display()
    shown = None if radius is None else float(f"{radius * display.per_distance:.10g}")
    page.control(
        st.number_input,
        f"Radius ({page.label(display.unit)})" if display.unit else "Radius",
        key="radius",
        value=shown,
        on_change=lambda new: session.change(radius=new and new / display.per_distance),
        min_value=0.0,
        step=float(round_step(shown or 1, 10)),
        format="%g",
    )


def _first_radius(dataset: Dataset, per_distance: float) -> float:
    """Return a radius, round in the user's unit, within which a few sites bring a good part of the rows."""
    X = dataset.X if dataset.distances is None else dataset.distances
    problem = Problem(X, 1, distance=dataset.distance)
    distances = np.sqrt(problem.squared_to(problem.metric.site_at(X[0]))) * per_distance
    distances = distances[np.isfinite(distances) & (distances > 0)]
    return round_step(np.quantile(distances, 0.8) if len(distances) else 1, _PARTS) / per_distance
