"""A change is not lost when a rerun cuts its callback short."""

import pytest
import streamlit as st

from explorer_core.ui import session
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
    assert app.session_state["visit"].desk.current.settings.k == control(app, "k").value == 5


def test_an_upload_is_still_read(monkeypatch):
    app = open_app("data")
    control(app, "source").set_value("Your file").run()
    cut_short_once(monkeypatch, "widget_value")
    checked(control(app, "upload").set_value(("mine.csv", b"x\n0\n1\n5\n", "text/csv")).run())
    assert "mine.csv: 3 rows" in words(app, "caption")
