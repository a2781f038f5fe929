"""Each ability on each page: it works, or the page says what it leaves out."""

import re

import pandas as pd
import pytest

from explorer_core.ui import geometry_lessons as geometry
from explorer_core.ui import objective_lessons as objectives
from explorer_core.workspace.project import read_project, write_project
from tests.apps import checked, control, open_app, settle, upload, visit, words
from tests.ui.cluster.places import file_of, project_of

SHOPS = pd.DataFrame(
    {
        "town": ["Ash", "Birch", "Cedar", "Date", "Elm", "Fir"],
        "lat": [50.0, 50.2, 50.1, 50.5, 53, 53.2],
        "lon": [8.0, 8.1, 8.4, 8.6, 10, 10.3],
        "people": [3, 1, 1, 1, 1, 3],
    }
)
ROADS = pd.DataFrame({"town": SHOPS.town, "North": [1, 2, 3, 4, 9, 9], "Mid": 5, "South": [9, 9, 9, 9, 2, 1]})
MAP = {"objective": "medoids", "distance": "haversine", "weight": "people"}
# The settings, what a lesson says of them, and the sizes of the two clusters.
CASES = {
    "weights": ({"weight": "people"}, "leaves out the weights,", [2, 4]),
    "limits": ({"max_size": 3.0}, "leaves out the limits on size,", [3, 3]),
    "map": (MAP | {"max_size": 5.0, "pins": ((50.0, 8.0),)}, "the existing sites and the limits on size", [3, 3]),
    "table": ({"objective": "median", "distances": file_of(ROADS, "roads.csv")}, "has none", [2, 4]),
}
TABS = ("Profiles", "Rules", "Distributions", "Table", "Compare", "Runs")


def opened(case):
    frame = SHOPS[["town", "people"]] if case == "table" else SHOPS
    return upload(open_app("data"), project_of(frame, k=2, **CASES[case][0]), "work.cluster")


def on_tab(app, name):
    app.session_state["results-tab"] = name
    return checked(app.run())


def choose(app, key, option):
    return checked(app.segmented_control(key=key).set_value(option).run())


@pytest.mark.parametrize("case", CASES)
def test_every_lesson_says_what_it_leaves_out(case):
    app = opened(case)
    said = CASES[case][1]
    for name, lessons in (("geometry", geometry.LESSONS), ("objectives", objectives.LESSONS)):
        visit(app, name)
        for lesson in [title for title in lessons if title != "Many dimensions"]:  # which is not about the data
            assert said in words(choose(app, f"{name}_lesson", lesson), "notice")
            assert not words(app, "problem")
    assert said in words(choose(visit(app, "low_rank"), "low_rank_points", "Your data"), "notice")
    assert said in words(visit(app, "sdp_nmf"), "notice")
    assert not words(app, "problem")


@pytest.mark.parametrize("case", CASES)
def test_results_hold_through_every_tab_and_a_saved_project(case):
    app = visit(opened(case), "results")
    headline = words(app, "headline")
    for name in TABS:
        assert not words(on_tab(app, name), "problem")
    work = app.session_state["visit"].tab_state.current
    again = on_tab(visit(upload(open_app("data"), write_project(work), "again.cluster"), "results"), "Profiles")
    assert words(again, "headline") == headline
    assert sorted(map(int, re.findall(r"^(\d+) \w+ \(", words(again, "subhead"), re.M))) == CASES[case][2]
    assert read_project(write_project(work))[0].spec == work.spec


def test_rules_say_that_their_shares_are_of_the_weight():
    app = on_tab(visit(opened("weights"), "results"), "Rules")
    assert "100% of the people in the right cluster" in words(app, "subhead")
    assert "of which 100% by weight belong here" in words(app)


def test_choose_k_under_limits_gives_advice_or_says_why_not():
    app = opened("limits")
    app.session_state["visit"].scratch["survey up to"] = 4
    settle(visit(app, "choose_k"))
    assert "limits on size" in words(app)


def test_a_model_keeps_the_borders_of_the_limits_and_its_files_outlast_a_change_of_tab():
    app = on_tab(visit(opened("limits"), "results"), "New data")
    control(app, "new_rows").set_value(("new.csv", SHOPS.to_csv(index=False).encode(), "text/csv"))
    assert "shares are as they were" in words(on_tab(app, "New data"))
    assert "limits" in words(app, "caption")
    on_tab(app, "Table")
    assert "Still using new.csv." in words(on_tab(app, "New data"), "caption")
    assert "shares are as they were" in words(app)
