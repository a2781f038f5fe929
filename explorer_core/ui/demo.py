"""Entering a scene, from the sidebar or the presentation."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from explorer_core.ui import session
from explorer_core.ui.scenes import SCENES, Scene, scene_of
from explorer_core.ui.widgets import page
from explorer_core.workspace.workspace import Looks, Workspace


def current() -> Scene | None:
    return scene_of(session.settings())


def enter(scene: Scene) -> None:
    """Show the scene as it was made, whatever was chosen or placed on its data before."""
    session.scratch().pop("taken over", None)
    session.enter_scene(Workspace(scene.settings, Looks(colour=scene.colour)))


def advance(steps: int) -> None:
    """Counted from the scene in force, not the one last drawn, so that quick presses add up."""
    enter(SCENES[(SCENES.index(current() or SCENES[0]) + steps) % len(SCENES)])


@contextmanager
def taking_over() -> Iterator[None]:
    """Around a change made on the stage, after which a scene's sentence no longer holds. Its banner stays, with other
    words, or the picture would jump under the hand."""
    scene = taken_over() or current()
    yield
    session.scratch()["taken over"] = scene, session.settings()


def controls() -> None:
    """One click a scene, and the way to the presentation."""
    by_title, scene = {scene.title: scene for scene in SCENES}, current()

    def chosen(title: str | None) -> None:
        if wanted := by_title.get(title or "", scene):  # a click on the lit scene starts it again
            enter(wanted)
            session.scratch()["scene page"] = wanted.page

    with st.container(key="demos"):
        page.control(st.pills, "Scenes", by_title, key="scenes", value=scene and scene.title, on_change=chosen)
        st.page_link("pages/present.py", label="Present the scenes", icon=":material/slideshow:")


def announce(file: str) -> None:
    """Go to a scene's page if one was just chosen; on that page, say what to watch."""
    if (wanted := session.scratch().pop("scene page", file)) != file:
        st.switch_page(f"pages/{wanted}.py")
    if (scene := taken_over() or current()) and scene.page == file:
        again = f"You have changed the scene. Click “{scene.title}” in the sidebar to start it again."
        page.notice(again if taken_over() else scene.sentence)


def taken_over() -> Scene | None:
    """The scene that was changed on the stage, until a setting changes."""
    work = session.workspace()
    scene, settings = session.scratch().get("taken over", (None, None))
    if settings is work.settings:
        return scene
    return current() if work.hand or work.adopted_run else None
