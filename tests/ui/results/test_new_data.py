"""The New data tab: a refusal, who moved, the button for new segments, and that all of it is kept."""

from explorer_core import solve
from explorer_core.api.exports import content
from explorer_core.workspace.project import read_project, write_project
from tests.api.test_compare import MAY, NAMES
from tests.apps import checked, control, open_app, upload, visit, words


def test_a_project_is_compared_with_new_rows_and_one_button_makes_new_segments():
    result = solve(MAY, 3, columns=["spend"], init="farthest").rename(NAMES)
    app = visit(upload(open_app("results"), content(result, "project"), "may.cluster"), "results")

    def shown():
        app.session_state["results-tab"] = "New data"
        return checked(app.run())

    def give(frame):
        control(shown(), "new_rows").set_value(("june.csv", frame.to_csv(index=False).encode(), "text/csv"))
        return shown()

    def work():
        return app.session_state["visit"].tab_state.current

    def fold():
        (found,) = [each.proto for each in app.expander if each.label == "The files to compare"]
        return found.id, found.expanded

    shown()
    as_left = fold()
    assert "factor of about 100" in words(give(MAY.assign(spend=MAY.spend * 100)), "problem")
    assert all("Labelled file" not in each.proto.label for each in app.get("download_button"))
    app.button(key="anyway").click()
    assert "Labelled 120 of 120 rows" in words(shown())

    give(MAY.assign(spend=MAY.spend * 0.7))
    assert fold() == as_left == (as_left[0], True)
    earlier = work()
    assert not earlier.new_data.anyway
    assert read_project(write_project(earlier))[0] == earlier
    assert app.session_state["visit"].jobs["refit"][1].wait(120)
    assert "rows labelled both times" in words(shown())
    assert "New segments would fit" in words(app, "verdict")
    app.button(key="redo").click()
    shown()
    assert (work().spec.source.file.name, work().namings[0].names) == ("june.csv", tuple(NAMES))
    assert work().namings[0].labels.array.tolist() == [0, 1, 2] * 40
    app.button(key="undo-redo").click()
    shown()
    assert work() == earlier
