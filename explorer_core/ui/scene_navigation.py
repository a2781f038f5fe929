"""Entering and leaving scenes, on their own pages or in the presentation."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from explorer_core.phrases import quoted
from explorer_core.ui import session
from explorer_core.ui.scenes import SCENES, Scene, scene_of
from explorer_core.ui.widgets import page
from explorer_core.workspace.problem_builder import title_of
from explorer_core.workspace.workspace import ViewOptions, Workspace


def current() -> Scene | None:
    return scene_of(session.spec())


def enter(scene: Scene) -> None:
    """Show the scene as it was made, whatever was chosen or placed on its data before."""
    session.scratch().pop("taken over", None)
    session.enter_scene(Workspace(scene.spec, ViewOptions(colour=scene.colour)))


def open_scene(scene: Scene) -> None:
    """Show the scene on its own page, with all the controls."""
    session.scratch().pop("presenting", None)
    enter(scene)
    go_to(scene.page)


def go_to(file: str) -> None:
    """Switch to pages/<file>.py on the next run. It is for callbacks, which cannot change the page themselves."""
    session.scratch()["next page"] = file


def presented() -> Scene:
    """Return the presentation's scene. It begins with the one in use, as that was made, or with the first."""
    session.scratch()["presenting"] = True
    scene = current()
    if scene is None or taken_over():
        enter(taken_over() or SCENES[0])
        st.rerun()
    return scene


def arrive_on(file: str) -> None:
    """Go on to a page that was asked for. Any way out of the presentation, the browser's Back too, ends its scene.

    Call it before the address is written, which would else be that of the page and the scene that are left.
    """
    if (wanted := session.scratch().get("next page", file)) != file:
        st.switch_page(f"pages/{wanted}.py")
    session.scratch().pop("next page", None)
    if file != "present" and session.scratch().pop("presenting", False):
        session.leave_scene()


@contextmanager
def taking_over() -> Iterator[None]:
    """Wrap a change made on the stage, after which a scene's sentence does not hold.

    The banner stays, with other words, or the picture would jump under the pointer.
    """
    scene, before = taken_over() or current(), session.tab_state()
    yield
    if before.scene or before.before_scene:
        session.set_tab_state(session.tab_state().playing_on(before))
    session.scratch()["taken over"] = scene, session.spec()


def banner(file: str) -> None:
    """Draw a scene's sentence and buttons on its page, and on any page the way back to work that it put aside."""
    scene, before = taken_over() or current(), session.tab_state().before_scene
    if scene and scene.page != file:
        scene = None
    if not (scene or (before and before.is_own)):
        return
    with st.container(key="scene-banner", horizontal=True, vertical_alignment="center", gap="xsmall"):
        if scene:
            page.notice("You have changed the scene." if taken_over() else scene.sentence)
            st.button("Start again", on_click=enter, args=(scene,))
            st.button("Next scene", on_click=open_scene, args=(SCENES[(SCENES.index(scene) + 1) % len(SCENES)],))
        elif before:
            page.notice(f"Your work on {quoted(title_of(before.spec.source))} is put aside.")
        if before:
            st.button("Back to my work", on_click=session.leave_scene)


def taken_over() -> Scene | None:
    """Return the scene that the user has changed on the stage, if any, until a setting changes."""
    work = session.workspace()
    scene, spec = session.scratch().get("taken over", (None, None))
    if spec is work.spec:
        return scene
    return current() if work.hand or work.adopted_run else None
