"""The app's buttons for what `suggested` and `auto` do."""

from explorer_core import solve
from tests.api.test_auto_k import ROWS
from tests.api.test_suggested import customers
from tests.apps import checked, control, open_app, visit, words
from tests.ui.data.test_depots import spec


def test_one_click_takes_all_offers_and_one_undoes_them():
    app = visit(open_app(table=customers().to_csv(index=False), k=3), "data")
    before = spec(app)
    checked(control(app, "take_all").click().run())
    assert spec(app).preparation == solve(customers(), 3, suggested=True).spec.preparation != before.preparation
    assert "Taken: “Leave the repeats out”, “Use a log scale” and “Leave out row 8”." in words(app, "notice")
    checked(control(app, "undo_change").click().run())
    assert spec(app) == before


def test_choose_k_gives_the_count_that_auto_takes():
    app = open_app(table=ROWS.to_csv(index=False), k=5)
    held = app.session_state["visit"]
    held.tab_state = held.tab_state.editing(held.tab_state.current.changed(min_size=7.0, k=1))
    visit(app, "choose_k")
    held.jobs["advised k"][1].wait(60)
    assert f"The advice is k = {solve(ROWS, min_size=7).k}." in words(checked(app.run()), "notice")
    checked(control(app, "take_advised_k").click().run())
    assert spec(app).k == 2
