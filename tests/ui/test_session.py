"""A visitor's work on the pages, through AppTest."""

import numpy as np
import pytest

from explorer_core import cluster, prove
from explorer_core.export.saved_model import model_json
from explorer_core.problem.clustering import Clustering
from explorer_core.readers.file import ArrayBlob
from explorer_core.runtime.jobs import Job
from explorer_core.spec import ProblemOptions, SearchOptions
from explorer_core.workspace.problem_builder import problem_of
from explorer_core.workspace.project import write_project
from explorer_core.workspace.stored_runs import Run
from tests.apps import canvas_data, checked, control, open_app, upload, visit, words
from tests.support import ROOT
from tests.workspace.works import SHOPS, dataset_of, on_file, with_everything


def work_of(app):
    return app.session_state["visit"].tab_state.current


def change(app, **changes):
    held = app.session_state["visit"]
    held.tab_state = held.tab_state.editing(held.tab_state.current.changed(**changes))
    return checked(app.run())


def click(app, label):
    return checked(next(button for button in app.button if button.label == label).click().run())


def run_of(app):
    return canvas_data(app, "stage")["run"]


def test_one_module_alone_touches_the_session():
    sources = [ROOT / "app.py", *(ROOT / "pages").glob("*.py"), *(ROOT / "explorer_core").rglob("*.py")]
    users = [path for path in sources if "session_state" in path.read_text(encoding="utf-8")]
    assert users == [ROOT / "explorer_core" / "ui" / "session.py"]


def test_the_same_sites_with_other_labels_are_another_clustering():
    app = change(open_app(table="x\n0.5\n1.5\n10.5\n11.5\n", k=2), pins=((0.5,), (11.5,)), max_size=2.0)
    best = words(app, "headline")
    problem = problem_of(app.session_state["visit"].dataset, work_of(app).spec.problem)
    crossed = Clustering.of(problem, problem.labelled(problem.fixed, np.array([0, 1, 0, 1]), np.zeros(2)))
    assert words(change(app, adopted=(Run.of(work_of(app).spec, crossed),)), "headline") != best


def test_each_seed_and_each_start_has_its_own_clustering():
    app = open_app(data="uniform", n=60, start="random")
    X = app.session_state["visit"].dataset.X
    for name, value, seed, start in [("seed", 1, 1, "random"), ("start", "farthest", 1, "farthest")]:
        before = run_of(app)["costs"].tolist()
        checked(control(app, name).set_value(value).run())
        expected = [step.cost for step in cluster(X, 5, seed=seed, init=start).steps]
        assert run_of(app)["costs"].tolist() == pytest.approx(expected)
        assert expected != pytest.approx(before)


def test_the_users_run_is_kept_apart_from_the_algorithms():
    app = open_app(data="blobs", n=60, groups=5, separation=9)
    best = run_of(app)["costs"][-1]
    poor = ArrayBlob.of(app.session_state["visit"].dataset.X[[0, 5, 10, 15, 1]])
    click(change(app, hand=poor), "Use my run on all pages")
    assert run_of(app)["costs"][-1] > 1.5 * best
    assert run_of(change(app, hand=poor))["best"] == pytest.approx(best)
    assert run_of(click(app, "Back to the algorithm's run"))["costs"][-1] == pytest.approx(best)


def test_a_stopped_search_is_part_of_the_work(monkeypatch):
    step = Job._step
    with monkeypatch.context() as patch:
        patch.setattr(Job, "_step", lambda job: (step(job), job.stop()))
        app = open_app()
    assert work_of(app).adopted_run.stop_reason == "interrupted"
    assert "stopped early" in words(app, "caption")
    assert run_of(click(app, "Back to the algorithm's run"))["costs"][-1] == pytest.approx(78.8514, abs=1e-4)


def test_names_and_colours_follow_their_clusters_and_the_page_says_which_do_not():
    app = open_app("results", table="x,y\n0,1.5\n1,0\n20,0\n21,1\n90,0\n91,1\n", k=2)
    change(app, columns=("x",), scale="none")
    control(app, "name-1").set_value("West").run()
    control(app, "name-2").set_value("East").run()
    assert "rows as “West”." in words(change(app, k=3), "notice")
    assert [control(app, f"name-{j}").value for j in (1, 2, 3)] == ["Cluster 1", "East", "Cluster 3"]
    stage = canvas_data(visit(app, "cluster"), "stage")
    assert stage["names"][1] == "East"
    assert np.argmax(np.abs(stage["run"]["sites"][-3:, 0])) == 1
    assert canvas_data(change(app, k=2), "stage")["names"] == ["West", "East"]


def test_a_project_opens_by_upload_and_a_damaged_one_leaves_the_work():
    work = with_everything()
    app = upload(open_app(), write_project(work), "shops.cluster")
    assert work_of(app) == work
    assert canvas_data(app, "stage")["names"] == ["Small", "Große"]
    upload(app, write_project(on_file())[:300], "cut.cluster")
    assert "cut.cluster was not loaded. The project is damaged" in words(app, "problem")
    assert work_of(app) == work


@pytest.mark.parametrize("link", [{"data": "cities"}, {"k": 6, "objective": "center", "start": "random", "seed": 4}])
def test_a_file_starts_from_the_defaults_whatever_was_set_before(link):
    app = upload(open_app(**link), SHOPS)
    assert (work_of(app).spec.problem, work_of(app).spec.search) == (ProblemOptions(), SearchOptions())
    upload(change(app, k=4, objective="median"), SHOPS + b"F;3,5;20;2\n", "more.csv")
    assert work_of(app).spec.problem == ProblemOptions()


def test_a_certificate_on_the_uploader_is_checked():
    certificate = prove(cluster([[0.0], [1.0], [9.0]], 2), seconds=120).certificate()
    app = upload(open_app(), certificate, "proof.cert")
    assert "proof.cert is a certificate for 3 rows, and it holds. Optimal" in words(app, "notice")
    assert "certificate" in words(upload(app, certificate[:100], "cut.cert"), "problem")
    assert "Iris" in words(app, "headline")


def test_a_model_on_the_uploader_labels_new_rows_and_outlasts_a_change_of_tab():
    data = dataset_of(on_file())
    app = upload(open_app(), model_json(data, cluster(data.X, 2), ["Small", "Large"]), "model.json")
    assert "model.json is a saved model of 2 clusters" in words(app, "notice")

    def on_tab(name):
        app.session_state["results-tab"] = name
        return checked(app.run())

    visit(app, "results")
    control(on_tab("New data"), "new_rows").set_value(("new.csv", SHOPS, "text/csv"))
    assert "Small50% → 50%17% → 17%222 · Large" in words(on_tab("New data"), "story")
    on_tab("Table")
    assert "Small50% → 50%17% → 17%222 · Large" in words(on_tab("New data"), "story")
    assert "Still using model.json" in words(app)
