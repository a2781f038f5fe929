"""Every page, for places on a map and in a table of distances."""

import numpy as np
import pandas as pd

from tests.apps import canvas_data, control, open_app, settle, upload, visit, words
from tests.ui.cluster.places import file_of, project_of

TOWNS = pd.DataFrame(
    {
        "town": ["Ash", "Birch", "Cedar", "Date", "Elm", "Fir"],
        "latitude": [0.0, 0, 0, 0, 0, 0],
        "longitude": [179.0, -179, -178, -177, -160, -159],
        "population": [3, 1, 1, 1, 1, 3],
    }
)
ROADS = pd.DataFrame({"town": TOWNS.town, "North": [1, 2, 3, 4, 9, 9], "Mid": 5, "South": [9, 9, 9, 9, 2, 1]})
MAP = {"k": 2, "objective": "medoids", "distance": "haversine", "weight": "population"}
CASES = {
    "map": (TOWNS, MAP),
    "limits": (TOWNS, MAP | {"max_size": 5.0, "pins": ((0.0, 179.0),)}),
    "table": (TOWNS[["town", "population"]], {"k": 2, "objective": "median", "distances": file_of(ROADS, "roads.csv")}),
}


def opened(case):
    frame, changes = CASES[case]
    return settle(upload(open_app(), project_of(frame, **changes), "work.cluster"))


def test_the_headline_and_the_verdict_are_in_km_a_person():
    app = opened("map")
    # 2 + 3 + 4 degrees to Ash, and 1 to Fir, among 10 people.
    assert words(app, "headline") == "2 depots: 111 km a person on average."
    assert words(app, "verdict").startswith("No 2 of these places can do better than 111 km.")
    assert canvas_data(app, "stage")["names"] == ["Ash", "Fir"]
    assert "cost" not in words(app)
    assert control(app, "k").label == "Depots (k)"
    lines = visit(app, "results").dataframe[0].value
    assert not {"Rules", "Distributions", "Compare"} & {tab.label for tab in app.main.tabs}
    assert lines["Longest trip"].tolist() == ["445 km", "111 km"]
    assert lines["Average trip"].tolist() == ["167 km", "28 km"]


def test_your_words_rename_the_sites_and_switch_to_miles():
    app = visit(opened("map"), "results")
    control(app, "words-sites_are").set_value("stores").run()
    settle(control(app, "words-unit").set_value("miles").run())
    assert words(app, "headline") == "2 stores at Ash and Fir: 69.1 miles a person on average."


def test_the_stage_gets_the_stored_labels_under_limits():
    app = opened("limits")
    run = canvas_data(app, "stage")["run"]
    labels = np.zeros(6, dtype=int)
    for _, row, label in run["moves"]:
        labels[row] = label
    assert (labels.tolist(), run["fixed"]) == ([0, 0, 0, 1, 1, 1], 1)
    assert "with today's 1" in words(app, "headline")
    assert "within the limits" in words(app, "verdict")


def test_choose_k_says_what_one_more_buys_and_which_k_cannot_serve():
    app = settle(visit(opened("limits"), "choose_k"))
    assert words(app, "headline").startswith("One more depot shortens the average trip by")
    assert app.dataframe[0].value["Average trip"][0] == "cannot serve"
    assert "can bring everyone within 500 km" in words(app, "text")


def test_the_next_step_for_places_is_their_count_until_it_is_set_or_seen():
    def links(app):
        return [link.proto.label for link in app.get("page_link")]

    frame = pd.DataFrame({"town": list("ABCDE"), "lon": [0, 1, 5, 9, 20], "lat": 0.0})
    assert links(upload(open_app(), project_of(frame, k=2, distance="haversine"), "a.cluster")) == [
        "Next: see the results"
    ]
    app = upload(open_app(), project_of(frame, k=3, distance="haversine"), "a.cluster")
    assert links(app) == ["Next: how many depots?"]
    assert links(settle(visit(app, "choose_k"))) == links(visit(app, "cluster")) == ["Next: see the results"]


def test_a_free_site_is_named_after_the_city_and_not_its_suburb():
    # The mean lies at 0.08°, on the suburb's side of the city, and the mean trip is about 3°.
    places = {"town": ["West", "City", "Suburb", "East"], "lon": [-8, 0, 0.1, 8.4], "people": [10, 30, 1, 10]}
    near = pd.DataFrame(places | {"lat": 0.0})
    far = near.assign(lon=[-8, -0.9, 0.1, 11.1])  # the same mean, 109 km from the city
    for frame, weight, name in (
        (near, "people", "near City"),
        (near, None, "near Suburb"),
        (far, "people", "near Suburb"),
    ):
        app = upload(open_app(), project_of(frame, k=1, distance="haversine", weight=weight), "work.cluster")
        assert canvas_data(app, "stage")["names"] == [name]


def test_the_first_distance_on_offer_is_one_that_the_candidates_can_keep():
    assert "can bring everyone within" in words(settle(visit(opened("table"), "choose_k")), "text")
