"""What the visitor has done by hand on the stage: sites of their own, or a drawing."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from explorer_core.arrays import Array
from explorer_core.errors import InputError
from explorer_core.figures.stage import Space
from explorer_core.ui import demo, fits, session
from explorer_core.workspace.blobs import ArrayBlob

MAX_DRAWN = 10_000


def let_go() -> None:
    session.change(hand=None)


@demo.taking_over()
def take(space: Space, edit: Mapping[str, Any]) -> None:
    """Take one of the stage's snapshots, which hands.js makes. One of a picture that is gone is dropped."""
    if edit.get("back"):
        return _leave_drawing()
    sites = None if edit["sites"] is None else np.array(edit["sites"], dtype=float)
    if edit["points"] is not None:
        if not _draw(np.array(edit["points"], dtype=float).reshape(-1, 2)[:MAX_DRAWN]):
            return None
    elif edit["space"] != space.data["id"]:
        return None
    elif sites is not None:
        sites = space.rotation.back(sites)
    session.change(k=min(edit["k"], session.most_clusters()))
    if sites is None or len(sites) != session.settings().k:
        return let_go()
    session.change(hand=ArrayBlob.of(fits.problem().nearest_allowed(sites)))


def _draw(points: Array) -> bool:
    try:
        session.draw(points)
    except InputError as error:
        session.scratch()["drawing refused"] = str(error)
        return False
    return True


def _leave_drawing() -> None:
    """Back to the data and the sites that it was copied from. One with too few points never left the browser."""
    session.set_desk(session.desk().undoing_drawing())
