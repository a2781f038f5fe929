"""A change is not lost when a rerun cuts its callback short."""

import msgspec
import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from explorer_core.ui import session
from explorer_core.ui.autosave import Autosaver
from explorer_core.workspace.folders import MemoryFolder
from explorer_core.workspace.store import Store
from explorer_core.workspace.tab_state import TabState
from tests.apps import checked, control, open_app, words


def cut_short_once(monkeypatch, name):
    real = getattr(session, name)

    def overtaken(*_, **__):
        monkeypatch.setattr(session, name, real)
        st.rerun()

    monkeypatch.setattr(session, name, overtaken)


@pytest.mark.parametrize("where", ["widget_value", "change"])
def test_a_setting_is_still_taken(monkeypatch, where):
    app = open_app("data")
    cut_short_once(monkeypatch, where)
    checked(control(app, "k").set_value(5).run())
    assert app.session_state["visit"].tab_state.current.spec.k == control(app, "k").value == 5


def test_an_upload_is_still_read(monkeypatch):
    app = open_app("data")
    control(app, "source").set_value("Your file").run()
    cut_short_once(monkeypatch, "widget_value")
    checked(control(app, "upload").set_value(("mine.csv", b"x\n0\n1\n5\n", "text/csv")).run())
    assert "mine.csv: 3 rows" in words(app, "caption")


def box_of_numbers():
    import streamlit as st

    from explorer_core.ui.widgets import page

    labels = st.session_state.setdefault("labels", {1: "one", 2: "two", 3: "two"})
    chosen = st.session_state.setdefault("chosen", [[1]])
    page.control(
        st.multiselect, "Box", labels, key="box", value=chosen[-1], on_change=chosen.append, format_func=labels.get
    )


def test_options_with_one_label_are_told_apart():
    app = checked(AppTest.from_function(box_of_numbers, default_timeout=120).run())
    assert control(app, "box").options == ["one", "two", "two (2)"]
    assert control(app, "box").set_value([3]).run().session_state["chosen"] == [[1], [3]]


def test_a_label_is_never_reported_as_a_value():
    app = checked(AppTest.from_function(box_of_numbers, default_timeout=120).run())
    checked(control(app, "box").set_value([1, "a label of an earlier run"]).run())
    assert (app.session_state["chosen"], control(app, "box").value) == ([[1]], [1])


def test_a_new_label_for_the_value_brings_a_fresh_widget():
    app = checked(AppTest.from_function(box_of_numbers, default_timeout=120).run())
    app.session_state["labels"] = {1: "uno"}
    assert control(checked(app.run()), "box").key == "box@1"


@pytest.mark.parametrize("wrong", [{"pins": ("Kassel",)}, {"max_size": float("inf")}, {"k": "3"}])
def test_work_that_would_not_be_read_back_is_neither_stored_nor_taken(monkeypatch, wrong):
    folder = MemoryFolder()
    visit = session.Visit(autosaver=Autosaver(Store(folder, 10**9, 60), "owner", "tab"))
    monkeypatch.setattr(session, "visit", lambda: visit)
    with pytest.raises(msgspec.ValidationError):
        session.change(**wrong)
    assert (visit.tab_state, folder.entries()) == (TabState(), [])
