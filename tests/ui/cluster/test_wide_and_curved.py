"""Embeddings, wide rows and curved groups, as a user meets them in the app."""

import numpy as np
import pytest

from explorer_core.analysis.contingency import adjusted_rand
from explorer_core.problem.euclidean import nearest
from tests.apps import canvas_data, charts, checked, control, open_app, settle, visit, words
from tests.wide import embeddings_csv, moons_csv

PAGES = ["data", "choose_k", "results", "sdp_nmf", "objectives", "geometry", "low_rank"]


def shown_labels(app):
    """As the browser works them out from what it is sent."""
    stage = canvas_data(app, "stage")
    flat = stage["space"]["flat"]
    return nearest(flat, stage["run"]["sites"][-stage["run"]["k"] :, -flat.shape[1] :])[0]


def buttons(app):
    return {button.label: button for button in app.button}


def test_two_moons_are_one_click_from_the_right_answer_and_unfold():
    text, moon = moons_csv()
    app = settle(open_app(table=text, k=3))
    assert "cut through groups" in words(app, "notice")
    assert words(app, "refuted")
    assert adjusted_rand(shown_labels(app), moon) < 0.5
    own_picture = canvas_data(app, "stage")["space"]["flat"]

    settle(checked(buttons(app)["Cluster by connection"].click().run()))
    stage = canvas_data(app, "stage")
    assert adjusted_rand(shown_labels(app), moon) == 1
    assert np.array_equal(stage["space"]["xy"], own_picture)
    assert not stage["cellsAgree"]
    app.session_state["proof-fold"] = True
    assert "about the unfolded space" in words(checked(app.run()), "verdict")

    checked(control(app, "unfolded").set_value(True).run())
    xy = canvas_data(app, "stage")["space"]["xy"]
    assert adjusted_rand(shown_labels(app), moon) == 1
    assert xy[moon == 0].std(axis=0).max() < 0.1 * np.ptp(xy)

    settle(visit(app, "sdp_nmf"))
    blurred, _, blocks = (chart for chart in charts(app) if chart["data"][0]["type"] == "heatmap")
    assert "100% of it lies in 2 blocks" in words(app, "headline")
    assert blurred != blocks


@pytest.mark.parametrize("data", ["blobs", "uniform"])
def test_round_groups_and_noise_get_no_offer(data):
    assert "Cluster by connection" not in buttons(settle(open_app(data=data, n=150, k=2)))


def test_embeddings_are_offered_cosine_and_open_on_their_neighbours():
    text, topic = embeddings_csv()
    app = open_app(table=text, k=8)
    settle(checked(buttons(app)["Use cosine distance"].click().run()))
    space = canvas_data(app, "stage")["space"]
    assert "Use cosine distance" not in buttons(app)
    assert adjusted_rand(shown_labels(app), topic) == 1
    assert space["warped"]
    assert "not to scale" in space["sentence"]
    assert not canvas_data(app, "stage")["cellsAgree"]

    checked(control(app, "look-plane").set_value("principal").run())
    assert not canvas_data(app, "stage")["space"]["warped"]
    assert adjusted_rand(shown_labels(app), topic) == 1


@pytest.mark.parametrize("distance", ["cosine", "shape"])
def test_every_page_opens_from_a_link(distance):
    app = open_app(data="moons", n=60, k=2, distance=distance)
    assert app.session_state["visit"].dataset.distance == distance
    for page in PAGES:
        assert not words(visit(app, page), "problem")
        assert words(app, "headline")
