"""The sentence on what a file was taken for, its way back, and a recogniser's question."""

from explorer_core.data.kinds import KINDS
from explorer_core.spec import Preparation
from explorer_core.ui.launch import FILE_VARIABLE
from tests.apps import checked, control, open_app, visit, words
from tests.data.test_recognising import CITIES, PLAIN, Asking, with_columns
from tests.towns import written
from tests.ui.data.test_depots import spec


def test_places_open_on_a_map_with_one_way_back():
    app = open_app(table=CITIES)
    assert (spec(app).preparation.distance, spec(app).problem.objective) == ("haversine", "median")
    assert "These are places, weighted by “pop”." in words(visit(app, "data"), "notice")
    checked(control(app, "plain_table").click().run())
    assert (spec(app).preparation, spec(app).problem.objective) == (Preparation(), "means")
    assert "These are places" not in words(app)


def test_the_kind_can_be_chosen():
    app = open_app("data", with_columns(CITIES, "rooms", "age", "income"))
    assert "look like places" in words(app, "notice")
    checked(control(app, "kind").set_value("places").run())
    assert (spec(app).preparation.weight, spec(app).problem.objective) == ("pop", "median")
    checked(control(app, "kind").set_value("table").run())
    assert (spec(app).preparation, spec(app).problem.objective) == (Preparation(), "means")


def test_another_reading_is_recognised_afresh():
    app = open_app("data", CITIES)
    checked(control(app, "read_header").set_value("None").run())
    assert spec(app).preparation == Preparation(("Column 3", "Column 4"), distance="haversine")
    checked(control(app, "read_header").set_value("Row 1").run())
    assert (spec(app).preparation.weight, spec(app).problem.objective) == ("pop", "median")


def test_a_question_is_answered_with_a_button(monkeypatch):
    monkeypatch.setitem(KINDS, Asking.name, Asking())
    app = open_app(table=PLAIN)
    assert "Which counts?" in words(app, "notice")
    assert spec(app).data == "iris"
    checked(control(app, "answer-0").click().run())
    assert spec(app).preparation.weight == "x"
    assert "These are logs." in words(app, "notice")


def test_a_file_on_the_command_line_is_recognised_or_asked_about(monkeypatch, tmp_path):
    monkeypatch.setenv(FILE_VARIABLE, str(written(tmp_path, "towns", CITIES)))
    assert "These are places" in words(open_app("data"), "notice")
    monkeypatch.setitem(KINDS, Asking.name, Asking())
    monkeypatch.setenv(FILE_VARIABLE, str(written(tmp_path, "plain", PLAIN)))
    app = open_app("data")
    assert "Which counts?" in words(app, "notice")
    assert spec(checked(control(app, "answer-1").click().run())).data == "file"
