"""Cluster Explorer: page set-up, sidebar and navigation."""

from typing import Any

import streamlit as st
from starlette.middleware import Middleware

from explorer_core.errors import InputError
from explorer_core.ui import address, housekeeping, memory, recent_work, scene_navigation, sidebar
from explorer_core.ui.allowed_hosts import HostGuard
from explorer_core.ui.data import depot_controls, draft, text_controls
from explorer_core.ui.streamlit_internals.polling import LeanPolling
from explorer_core.ui.widgets import live, page
from explorer_core.ui.widgets.canvas import WEB, canvas, modules_route

# File, title and address. An address unlike the file's name keeps Streamlit from running a page without this frame.
PAGES = (
    ("cluster", "Cluster", "home"),
    ("data", "Data", "your-data"),
    ("choose_k", "Choose k", "choose-k"),
    ("results", "Results", "your-results"),
    ("sdp_nmf", "SDP and NMF", "sdp-and-nmf"),
)
LEARN = (
    ("objectives", "Objectives", "the-objectives"),
    ("geometry", "Geometry", "the-geometry"),
    ("low_rank", "Low rank", "low-rank"),
    ("scenes", "Scenes", "the-scenes"),
)


def navigate() -> tuple[str, Any]:
    """Draw the menu. Gives the page that is asked for, after its file's name."""
    pages = {file: st.Page(f"pages/{file}.py", title=title, url_path=path) for file, title, path in PAGES + LEARN}
    pages["present"] = st.Page("pages/present.py", title="Presentation", url_path="presentation", visibility="hidden")
    learn = [pages[file] for file, _, _ in LEARN]
    others = [other for other in pages.values() if other not in learn]
    current = st.navigation({"": others, "Learn": learn}, position="top")
    return next(file for file, other in pages.items() if other.title == current.title), current


def main() -> None:
    st.set_page_config("Cluster Explorer", str(WEB / "icon.svg"), layout="wide", initial_sidebar_state=280)
    st.html(WEB / "app.css")
    st.html(WEB / "streamlit.css")
    file, current = navigate()
    with live.page_run():
        scene_navigation.arrive_on(file)
        with st.container(key="unseen"):
            arrival = address.arrive(current.title)
            canvas("camera", {}, key="camera")
        recent_work.drop_forgotten()
        memory.admit()
        if file != "present":
            with st.sidebar:
                with st.container():  # its length varies, and the controls below must keep their places
                    sidebar.data_controls(is_home=file == "cluster")
                sidebar.problem_controls()
                recent_work.fold()
            with st.container():  # always there, so that the page below keeps its place and its state
                scene_navigation.banner(file)
                draft.fault()
                recent_work.notices()
                if arrival:
                    page.notice(arrival)
        memory.admit()  # again, as the sidebar may have read the table
        live.show_progress_here()
        try:
            with st.container(key=f"page-{file}"):
                current.run()
        except InputError as error:
            page.problem(error)
            text_controls.offer_download(error, "kept_text_model")
            depot_controls.ways_out(error)


# An app object, so that a link straight to a page runs `main` too.
app = st.App(
    main,
    routes=[modules_route()],
    middleware=[Middleware(HostGuard), Middleware(LeanPolling)],
    lifespan=housekeeping.lifespan,
    on_script_error=page.fault,
)

if __name__ == "__main__":
    main()
