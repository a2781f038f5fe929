"""Waiting for background work."""

import pytest
from streamlit.testing.v1 import AppTest

from explorer_core.runtime import jobs
from explorer_core.ui.widgets import live
from tests.apps import checked, open_app, words


@pytest.fixture(autouse=True)
def _every_wait_shows_progress(monkeypatch):
    monkeypatch.setattr(live, "PATIENCE", 0)


@pytest.mark.parametrize("page", ["objectives", "sdp_nmf"])
def test_a_page_with_several_waits_opens(page, monkeypatch):
    monkeypatch.setattr(jobs, "STEP_DELAY", 0.001)
    app = open_app(page, data="blobs", n=30, k=2, objective="center")
    assert words(app, "headline")


def waiting_page():
    import streamlit as st

    from explorer_core.ui import session
    from explorer_core.ui.widgets import live

    def work(value):
        yield value
        return 10 * value

    with live.page_run():
        live.show_progress_here()
        job = live.watch("first", session.spec().k, lambda: work(session.spec().k))
        total = sum(live.result("sum", n, lambda n=n: work(n), "Adding") for n in (1, 2, 3))
        st.text(f"{live.latest(job)} {total}")


def test_any_number_of_waits_give_the_results_of_their_own_inputs():
    app = checked(AppTest.from_function(waiting_page, default_timeout=120).run())
    assert app.text[0].value == "3 60"
    visit = app.session_state["visit"]
    visit.tab_state = visit.tab_state.editing(visit.tab_state.current.changed(k=5))
    assert checked(app.run()).text[0].value == "5 60"


def test_a_job_stopped_before_its_first_state_ends_the_page_and_can_go_on():
    app = checked(AppTest.from_function(waiting_page, default_timeout=120).run())
    stopped = jobs.Job(iter([7]))
    stopped.stop()
    app.session_state["visit"].jobs["first"] = 3, stopped
    assert words(checked(app.run())) == "Stopped before there was anything to show."
    assert checked(app.button[0].click().run()).text[0].value == "7 60"


def hurried_page():
    import streamlit as st

    from explorer_core.ui.widgets import live

    with live.page_run():
        job = live.watch("quick", 0, lambda: iter([1]))
        job.wait()  # it ends between the page's look at it and `follow`
        st.text(live.follow(job, lambda: None))


def test_a_job_that_ends_while_the_page_is_drawn_is_still_followed():
    app = checked(AppTest.from_function(hurried_page, default_timeout=120).run())
    assert app.text[0].value == "False"
    assert checked(app.run()).text[0].value == "True"
