"""Apply the edits made in the browser's animated picture: dragged sites, a pinned site, or drawn points."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from explorer_core.arrays import Array
from explorer_core.errors import InputError
from explorer_core.figures.stage_data import Space
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.problem import Problem
from explorer_core.readers.file import ArrayBlob
from explorer_core.ui import current, scene_navigation, session
from explorer_core.workspace.problem_builder import pinning
from explorer_core.workspace.workspace import OVERLAYS

MAX_DRAWN = 10_000


def let_go() -> None:
    session.change(hand=None)


def switched_overlays() -> dict[str, bool]:
    """Return the overlays that the user has switched on or off, by the names on their buttons."""
    view_options = session.workspace().view_options
    return {name.capitalize(): name in view_options.show for name in (*view_options.show, *view_options.hide)}


def take(space: Space, edit: Mapping[str, Any]) -> None:
    """Take one of the stage's snapshots, which editing.js makes. Taking it a second time changes nothing."""
    if "sites" in edit or "back" in edit:
        _take_or_refuse(space, edit)
    if (switched := edit.get("overlays", {})) != switched_overlays():
        show, hide = (tuple(name for name in OVERLAYS if switched.get(name.capitalize()) is on) for on in (True, False))
        session.change(show=show, hide=hide)


@scene_navigation.taking_over()
def _take_or_refuse(space: Space, edit: Mapping[str, Any]) -> None:
    """Apply a snapshot; if it makes the problem invalid, undo it and keep the reason to show."""
    before = session.tab_state()
    try:
        _take(space, edit)
    except InputError as error:
        session.set_tab_state(before)
        session.scratch()["edit refused"] = str(error)


def _take(space: Space, edit: Mapping[str, Any]) -> None:
    """Apply a snapshot, unless it is of a picture that has been replaced."""
    if edit.get("back"):
        return _leave_drawing()
    sites = None if edit["sites"] is None else np.array(edit["sites"], dtype=float)
    if edit.get("points") is not None:
        session.draw(np.array(edit["points"], dtype=float).reshape(-1, 2)[:MAX_DRAWN])
    elif edit["space"] != space.data["id"]:
        return None
    elif sites is not None:
        sites = space.coordinates.from_stage(sites)
    if "pin" in edit and sites is not None:
        return None if _is_pinned(sites[edit["pin"]]) == edit.get("pinned") else _pin(sites, edit["pin"])
    # By connection, another k is another space, in which these sites have no place.
    leaves_space = not session.dataset().metric.keeps_columns and edit["k"] != session.spec().k
    session.change(k=min(edit["k"], session.most_clusters()))
    if sites is None or leaves_space or len(sites) != session.spec().k:
        return let_go()
    problem = current.problem()
    sites = _allowed(problem, sites)
    if problem.limits is not None or problem.metric.may_lack_routes:
        _check_served(problem, sites)
    session.change(hand=ArrayBlob.of(sites))


def _allowed(problem: Problem, sites: Array) -> Array:
    """Return the nearest sites that the problem allows. The fixed ones are exact, free of the picture's rounding."""
    return problem.nearest_allowed(problem.with_fixed_sites(sites[problem.fixed_count :]))


def _check_served(problem: Problem, sites: Array) -> None:
    if np.isinf(problem.cost(sites)):
        raise InputError("With those sites, some rows would have no route to any. The sites are back where they were.")


def _is_pinned(site: Array) -> bool:
    fixed = current.problem().fixed
    rounding = 1e-9 * np.abs(session.dataset().X).max(initial=0)
    return fixed is not None and any(np.allclose(site, other, rtol=1e-9, atol=rounding) for other in fixed)


def _pin(sites: Array, j: int) -> None:
    dataset = session.dataset()
    if j < len(dataset.fixed or ()):
        raise InputError("This site is in your table of existing sites. Take it out there to set it free.")
    problem = current.problem().without_limits()
    if len(sites) == problem.k:
        placed = Clustering.at(problem, _allowed(problem, sites))
        session.change(problem=pinning(dataset, session.spec().problem, placed, j))
        current.problem()  # which refuses a pin that the limits cannot take


def _leave_drawing() -> None:
    """Go back to the data and the sites from which the drawing was copied."""
    session.set_tab_state(session.tab_state().undoing_drawing())
