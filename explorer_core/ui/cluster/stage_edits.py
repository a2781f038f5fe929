"""Apply the edits made in the browser's animated picture: dragged sites, a pinned site, drawn points, a lasso."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from explorer_core.arrays import Array
from explorer_core.errors import InputError
from explorer_core.figures.stage_data import Space
from explorer_core.geometry.polygons import points_within
from explorer_core.geometry.view_coordinates import Warp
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
    if edit.keys() & {"sites", "back", "lasso", "leftOut"}:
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
    if "lasso" in edit:
        return _lasso(space, np.array(edit["lasso"], dtype=float)) if edit["space"] == space.data["id"] else None
    if "leftOut" in edit:
        return _leave_out(edit["leftOut"]) if edit["table"] == session.dataset().table.key else None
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
    if problem.limits is not None or problem.metric.may_lack_routes or problem.opening_cost is not None:
        _check_served(problem, sites)
    session.change(hand=ArrayBlob.of(sites))


def _lasso(space: Space, outline: Array) -> None:
    """Leave out the rows within an outline in the picture, and those too that a sample of the points does not show."""
    dataset, shown = session.dataset(), space.data
    if not shown["sampled"]:
        points = space.rows[points_within(outline, shown["flat"] if shown["xy"] is None else shown["xy"])]
    elif isinstance(space.coordinates, Warp) or shown["byTable"] or shown["single"] or shown["glides"]:
        raise InputError("This picture has places for only some of the points. Use a rule on the Data page instead.")
    else:
        points = points_within(outline, space.coordinates.to_stage(dataset.drawn)[:, :2])
    rows = dataset.rows[points]
    if dataset.rows_are_routes:  # or a place's next line would stand for it
        rows = np.flatnonzero(
            np.isin(dataset.names_of_rows(np.arange(dataset.table.n_rows)), dataset.names_of_rows(rows))
        )
    _leave_out([*dataset.preparation.leave_out, *rows.tolist()])


def _leave_out(rows: list[int]) -> None:
    session.set_choices(replace(session.spec().preparation, leave_out=tuple(dict.fromkeys(rows))))
    session.change(k=session.dataset().most_sites(session.spec().k))
    current.problem()  # which refuses too few rows for the limits


def _allowed(problem: Problem, sites: Array) -> Array:
    """Return the nearest sites that the problem allows. The fixed ones are exact, free of the picture's rounding."""
    return problem.nearest_allowed(problem.with_fixed_sites(sites[problem.fixed_count :]))


def _check_served(problem: Problem, sites: Array) -> None:
    if np.isinf(problem.cost(sites)):
        raise InputError(
            "With those sites, some places would have no route to any. The sites are back where they were."
        )


def _is_pinned(site: Array) -> bool:
    fixed = current.problem().fixed
    rounding = 1e-9 * np.abs(session.dataset().X).max(initial=0)
    return fixed is not None and any(np.allclose(site, other, rtol=1e-9, atol=rounding) for other in fixed)


def _pin(sites: Array, j: int) -> None:
    dataset = session.dataset()
    if j < len(dataset.fixed or ()):
        raise InputError("This site is in your table of existing sites. Take it out there to set it free.")
    problem = current.problem().without_limits()
    if len(sites) == problem.k or problem.any_k:
        placed = Clustering.at(problem, _allowed(problem, sites))
        session.change(problem=pinning(dataset, session.spec().problem, placed, j))
        current.problem()  # which refuses a pin that the limits cannot take


def _leave_drawing() -> None:
    """Go back to the data and the sites from which the drawing was copied."""
    session.set_tab_state(session.tab_state().undoing_drawing())
