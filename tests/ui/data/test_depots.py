"""The offer of a map, and the controls behind the sidebar's fold."""

import pytest

from explorer_core.ui import memory
from tests.apps import checked, control, open_app, visit, words
from tests.towns import LONG, STORES, TOWNS


def unfolded(app):
    """AppTest does not keep a fold open from one run to the next."""
    app.session_state["fold"] = True
    return checked(app.run())


def enter(app, key, value):
    control(unfolded(app), key).set_value(value)
    return unfolded(app)


def spec(app):
    return app.session_state["visit"].tab_state.current.spec


def on_map():
    return open_app(table=TOWNS, k=2)


def as_plain(table, page="cluster"):
    app = open_app(page, table, k=2)
    return checked(control(app, "plain_table").click().run())


def test_one_click_puts_places_on_the_globe_and_one_takes_them_back():
    assert "look like places" not in words(open_app())
    app = checked(control(as_plain(TOWNS), "show_map").click().run())
    assert (spec(app).preparation.weight, spec(app).problem.objective) == ("people", "median")
    assert "look like places" not in words(app)
    assert "4 places, weighted by “people”" in words(visit(app, "data"), "headline")
    checked(control(app, "no_map").click().run())
    assert "look like places" in words(app)


def test_an_impossible_size_is_explained_and_can_be_put_right():
    app = enter(on_map(), "max_size", 300.0)
    assert "you need 3" in words(app, "problem")
    assert not words(checked(control(app, "enough").click().run()), "problem")
    assert spec(app).k == 3
    enter(app, "k", 2)
    assert not words(checked(control(app, "no_limits").click().run()), "problem")
    assert not words(enter(app, "max_size", 400.0), "problem")
    assert "At most 400 each." in words(app, "caption")


def test_a_table_that_does_not_fit_yet_waits_until_its_columns_are_named():
    doubtful = LONG.replace("\n", ",7\n").replace("minutes,7", "minutes,km")
    app = enter(on_map(), "distances", ("roads.csv", doubtful.encode(), "text/csv"))
    assert "Not applied yet" in words(app, "problem")
    assert spec(app).preparation.distances is None
    enter(app, "distance_columns", ["from", "to", "minutes"])
    assert not words(app, "problem")
    enter(app, "candidates", ("stores.csv", STORES.encode(), "text/csv"))
    assert spec(app).preparation.capacity == "capacity"
    assert "distances to 2 sites from “roads.csv”" in words(visit(app, "data"), "headline")


def test_a_second_table_past_the_cap_on_memory_is_refused_before_it_is_read(monkeypatch):
    monkeypatch.setenv(memory.MEMORY_VARIABLE, "0.01")
    app = enter(on_map(), "candidates", ("stores.csv", STORES.encode() + b"\n" * 3_000_000, "text/csv"))
    assert "stores.csv was not loaded. This table needs about 11 MB" in words(app, "problem")
    assert spec(app).preparation.candidates is None
    enter(app, "candidates", ("stores.csv", STORES.encode(), "text/csv"))
    assert (words(app, "problem"), spec(app).preparation.capacity) == ("", "capacity")


def test_a_table_of_distances_alone_opens_as_a_plan():
    people = {"01": 300, "02": 100, "03": 200, "1,": 150}
    lines = [f"{line},{people[line[:2]]}" for line in LONG.splitlines()[1:]]
    app = open_app(table="\n".join(["from,to,minutes,demand", *lines]), k=2)
    assert "from 4 places in “from” to 3 sites in “to”, weighted by “demand”." in words(app, "notice")
    # (300 × 1 + 100 × 2 + 200 × 1 + 150 × 2) / 750
    assert words(app, "headline") == "2 depots: the average trip is 1.33 minutes, weighted by “demand”."
    app.session_state["results-tab"] = "Profiles"
    assert "not clustered" not in words(visit(app, "results"))
    assert "Rules" not in [tab.label for tab in app.main.tabs]


def test_a_doubtful_table_offers_both_sides_and_they_can_be_swapped():
    app = open_app(table="\n".join(["a,b,minutes", *LONG.splitlines()[1:]]), k=2)
    assert spec(app).preparation.kind == "auto"
    checked(control(app, "use_distances_0").click().run())
    assert spec(app).preparation.distance_columns == ("a", "b", "minutes")
    control(unfolded(app), "swap_sides").click()
    assert spec(unfolded(app)).preparation.distance_columns == ("b", "a", "minutes")


def test_a_log_of_trips_is_no_table_of_distances():
    assert "look like" not in words(open_app(table=LONG + "01,North,7\n"))


@pytest.mark.parametrize(("cell", "fault"), [("", "missing"), ("-5", "negative")])
def test_the_offer_says_why_it_would_not_weight(cell, fault):
    table = TOWNS.replace(",100,", f",{cell},")
    assert f"They all count alike. The weight, “people”, is {fault}" in words(open_app(table=table), "notice")
    notice = words(as_plain(table), "notice")
    assert f"They all count alike. The weight, “people”, is {fault}" in notice
    assert "Bingen" in notice


def test_coordinates_under_swapped_names_are_offered_the_right_way_round():
    table = "town,lat,lon\nA,-122,48\nB,-117,33\nC,-81,41\nD,-71,42\n"
    assert "The names are swapped: “lon” is the latitude" in words(open_app(table=table), "notice")
    app = as_plain(table)
    assert "These look like places. The names are swapped: “lon” is the latitude" in words(app, "notice")
    assert words(checked(control(app, "show_map").click().run()), "headline").startswith("2 depots")
