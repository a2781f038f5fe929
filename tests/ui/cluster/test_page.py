"""The Cluster page, through AppTest."""

import gc
import tracemalloc

import numpy as np
import pytest

from explorer_core.data.generators import SHAPES
from explorer_core.data.samples import SAMPLES
from explorer_core.ui import current
from tests.apps import canvas_data, checked, control, open_app, settle, upload, visit, words
from tests.jobs import stop_every_job

TRAP = {"data": "blobs", "n": 60, "groups": 5, "separation": 9, "k": 5, "start": "random", "seed": 1}


@pytest.fixture
def _no_hurry(monkeypatch):
    """A proof's seconds are the wall clock's, and a busy machine would use them up."""
    monkeypatch.setattr(current, "PROOF_SECONDS", 600.0)


def button(app, label):
    return next(button for button in app.button if button.label == label)


@pytest.mark.usefixtures("_no_hurry")
def test_it_opens_on_iris_clustered_and_proves_it():
    app = settle(open_app())
    assert words(app, "headline") == "3 groups explain 88% of the variation in the 150 points of Iris."
    assert "k-means on 150 rows, 4 columns, unscaled, at a cost of 78.851." in words(app, "caption")
    assert words(app, "verdict").startswith("Optimal within 0.01%: no clustering into 3 groups can cost less than 78.8")
    assert "does not say that the groups are real" in words(app, "caption")
    stage = canvas_data(app, "stage")
    assert "A PCA view, which keeps 98%" in stage["space"]["sentence"]
    assert "slice" in stage["space"]["cellsSentence"]
    assert stage["run"]["kinds"][0] == "start"
    assert stage["run"]["costs"][-1] == pytest.approx(78.8514, abs=1e-4)
    seconds, costs, bounds = canvas_data(app, "proof_chart")["history"].T
    assert (np.diff(seconds) >= 0).all()
    assert (np.diff(bounds) >= 0).all()
    assert (bounds <= costs).all()


@pytest.mark.parametrize("data", [*SAMPLES, *SHAPES])
def test_every_source_opens_with_its_own_k(data):
    app = open_app(data=data, n=60)
    k = SAMPLES[data].k if data in SAMPLES else SHAPES[data].k or 4
    assert words(app, "headline").startswith(
        (f"{k} groups explain", f"{k} depots", f"The 480 messages of Tickets fall into {k} topics")
    )
    if data == "meters":  # curves are drawn as a line for each group, in place of the stage
        (chart,) = app.get("plotly_chart")
        assert chart.proto.spec.count('"mode":"lines"') == k
    else:
        assert canvas_data(app, "stage")["run"]["k"] == k


@pytest.mark.usefixtures("_no_hurry")
def test_a_cheaper_clustering_is_offered_and_then_reported_on_every_page():
    app = settle(open_app(**TRAP))
    stuck = canvas_data(app, "stage")["run"]["costs"]
    assert "A cheaper clustering" in words(app, "verdict")
    settle(button(app, "Take the cheaper one").click().run())
    costs = canvas_data(visit(visit(app, "data"), "cluster"), "stage")["run"]["costs"]
    assert costs[: len(stuck)].tolist() == stuck.tolist()
    assert costs[-1] < stuck[-1] / 2
    assert words(app, "verdict").startswith("Optimal")


@pytest.mark.usefixtures("_no_hurry")
def test_a_proof_can_be_stopped_and_kept_going():
    app = open_app(data="uniform", n=400, dimensions=20, k=10, start="farthest")  # far from ever being proven
    checked(button(app, "Stop").click().run())
    job = app.session_state["visit"].jobs["proof"][1]
    assert job.wait(60)
    assert not job.running
    checked(button(app, "Keep going").click().run())
    assert job.running
    checked(control(app, "k").set_value(1).run())
    assert job.stopped
    assert "10 groups" not in words(app)


def test_data_k_and_objective_survive_clicks_and_pages():
    app = open_app(table="x\n0\n1\n10\n11\n", k=2)
    assert words(app, "headline") == "2 groups explain 99.0% of the variation in the 4 points of points.csv."
    assert canvas_data(app, "stage")["space"]["single"]
    control(app, "k").set_value(3).run()
    assert "with a spread of 0.5." in words(visit(visit(app, "data"), "cluster"), "caption")
    control(app, "objective").set_value("medoids").run()
    assert "k-medoids on 4 rows" in words(visit(visit(app, "results"), "cluster"), "caption")
    assert "points.csv" in words(upload(app, b"", "empty.csv"), "headline")


@pytest.mark.usefixtures("_no_hurry")
def test_too_large_a_k_gets_a_sentence_and_the_data_stays():
    app = open_app(table="x,y\n0,0\n0,0\n0,0\n5,5\n5,5\n", k=3)
    assert "2 distinct points" in words(app, "problem")
    settle(control(app, "k").set_value(2).run())
    assert words(app, "headline").startswith("2 groups explain 100%")
    assert "Optimal" in words(app, "verdict")


def test_the_view_can_be_two_columns_or_the_sites_plane_and_coloured_by_a_column():
    app = open_app()
    control(app, "look-plane").set_value("columns").run()
    checked(control(app, "look-across").set_value("sepal width (cm)").run())
    space = canvas_data(app, "stage")["space"]
    assert [axis["name"] for axis in space["axes"]] == ["sepal width (cm)", "sepal length (cm)"]
    assert space["xy"][0] == pytest.approx([3.5, 5.1])
    control(app, "look-plane").set_value("sites").run()
    checked(control(app, "look-colour").set_value("species").run())
    stage = canvas_data(app, "stage")
    assert stage["run"]["sites"][-3:, 2:] == pytest.approx(0)
    assert stage["category"]["levels"] == ["setosa", "versicolor", "virginica"]
    checked(control(app, "k").set_value(4).run())
    assert "A PCA view" in canvas_data(app, "stage")["space"]["sentence"]


@pytest.mark.parametrize(("data", "agree"), [("moons", True), ("iris", True), ("digits", False)])
def test_cells_are_drawn_only_where_they_agree_with_the_colours(data, agree):
    assert canvas_data(open_app(data=data, start="farthest"), "stage")["cellsAgree"] == agree


def test_a_mangled_link_opens_the_defaults_and_says_so():
    app = open_app(data="blob$", k="many")
    assert "could not be read (data, k)" in words(app, "notice")
    assert "3 groups explain 88%" in words(app, "headline")


def test_memory_is_level_after_many_changes_of_data_and_k():
    app = open_app(data="blobs", n=1_000, separation=12, start="farthest")

    def held_after(changes):
        for change in changes:
            key, value = ("k", 2 + change % 7) if change % 2 else ("recipe_seed", change)
            checked(control(app, key).set_value(value).run())
        # A proof's own arrays depend on how far it has come. Those of earlier tests would be counted too.
        stop_every_job()
        for slot in ("proof", "agreement"):
            app.session_state["visit"].jobs.pop(slot, None)
        gc.collect()
        arrays = tracemalloc.take_snapshot().filter_traces([tracemalloc.DomainFilter(True, np.lib.tracemalloc_domain)])
        return sum(trace.size for trace in arrays.traces)

    tracemalloc.start()
    try:
        early, late = held_after(range(14)), held_after(range(14, 42))
    finally:
        tracemalloc.stop()
    assert late < early + 200_000  # the 14 tables in between, with their datasets, are over three times that
