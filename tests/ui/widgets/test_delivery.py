"""A change whose run is overtaken by another click."""

import pytest
from streamlit.runtime.scriptrunner import StopException
from streamlit.testing.v1 import AppTest

from explorer_core.ui.widgets.delivery import Delivery
from tests.apps import checked


def overtaken_page():
    import streamlit as st
    from streamlit.runtime.scriptrunner import StopException

    from explorer_core.ui import session
    from explorer_core.ui.widgets import page

    def change(k):
        session.scratch()["calls"] = session.scratch().get("calls", 0) + 1
        if session.scratch()["calls"] == 1:
            raise StopException
        session.change(k=k)

    page.control(st.number_input, "k", key="k", value=session.settings().k, on_change=change)
    st.text(f"k = {session.settings().k} after {session.scratch().get('calls')} calls")


def test_the_next_run_makes_up_for_a_callback_that_was_cut_short():
    app = checked(AppTest.from_function(overtaken_page, default_timeout=120).run())
    tree = app._tree
    app.number_input[0].set_value(5)
    states = tree.get_widget_states()
    for _ in range(3):  # the browser sends every widget's value with each later click
        app._run(states)
    assert checked(app).text[0].value == "k = 5 after 2 calls"


@pytest.mark.parametrize(("interruption", "calls"), [(StopException, 2), (ZeroDivisionError, 1)])
def test_an_overtaken_change_is_tried_again_and_a_faulty_one_is_not(interruption, calls):
    delivery, made = Delivery(), []

    def act():
        made.append(1)
        raise interruption

    with pytest.raises(interruption):
        delivery.take(7, act)
    delivery.take(7, lambda: made.append(1))
    delivery.take(7, act)
    assert len(made) == calls
