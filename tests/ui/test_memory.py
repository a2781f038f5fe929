import pytest

from explorer_core import InputError
from explorer_core.ui import memory
from tests.apps import checked, control, open_app, upload, words


@pytest.fixture
def _ten_megabytes(monkeypatch):
    monkeypatch.setenv(memory.MEMORY_VARIABLE, "0.01")


@pytest.mark.usefixtures("_ten_megabytes")
def test_points_past_the_cap_are_never_generated_and_fewer_can_be_asked_for():
    app = open_app("data", data="blobs", n=1_000_000)
    assert "needs about 114 MB of the server's memory, and the cap is 10 MB" in words(app, "problem")
    assert not app.session_state["visit"].tables
    checked(app.button(key="memory-close").click().run())
    checked(control(app, "source").set_value("Generate").run())
    assert (words(app, "problem"), control(app, "recipe_n").value) == ("", 400)


@pytest.mark.usefixtures("_ten_megabytes")
def test_a_small_file_of_too_many_cells_is_refused_and_a_smaller_one_can_follow():
    header, rows = "a,b,c,d,e,f,g,h\n", "1,2,3,4,5,6,7,8\n8,7,6,5,4,3,2,1\n2,2,3,3,5,5,7,7\n"
    app = upload(open_app("data"), header + rows * 10_000)
    for button in ("memory-again", "memory-close"):
        assert "the cap is 10 MB" in words(app, "problem")
        assert not app.session_state["visit"].tables
        checked(app.button(key=button).click().run())
    assert "points.csv: 30 rows" in words(upload(app, header + rows * 10))


@pytest.mark.parametrize("text", ["0", "-1", "nan", "4GB"])
def test_a_cap_that_is_no_size_is_refused(text, monkeypatch):
    monkeypatch.setenv(memory.MEMORY_VARIABLE, text)
    with pytest.raises(InputError, match="number of GB above 0"):
        memory.memory_cap()
