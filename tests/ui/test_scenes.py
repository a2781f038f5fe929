"""Each scene shows what its sentence claims."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment

from explorer_core import choose_k, cluster, prove, sdp
from explorer_core.data.generators import generate
from explorer_core.data.prepare import prepare
from explorer_core.data.samples import SAMPLES
from explorer_core.runtime.resumable import finish
from explorer_core.solvers.fit import fitting
from explorer_core.ui.scenes import SCENES, scene_of
from explorer_core.workspace.default_specs import built_in
from explorer_core.workspace.problem_builder import problem_of, table_of
from tests.apps import canvas_data, charts, checked, control, open_app, settle, visit, words


@cache
def played(title):
    """The scene's dataset, its clustering, and how many points of each true group (rows) are in each cluster."""
    (now,) = [scene.spec for scene in SCENES if scene.title == title]
    frame = pd.DataFrame(SAMPLES[now.data].load() if now.data in SAMPLES else generate(now.data, now.source.recipe))
    data = prepare(table_of(now.source), now.preparation)
    result = finish(fitting(problem_of(data, now.problem), now.search.seed, now.search.init))
    return data, result, pd.crosstab(frame.iloc[:, -1], result.labels).to_numpy()


def matched(crossed):
    return crossed[linear_sum_assignment(crossed, maximize=True)].sum() / crossed.sum()


def test_the_proof_closes():
    result = played("The proof")[1]
    assert sum(step.kind == "lloyd" for step in result.steps) >= 2
    assert prove(result, seconds=120).optimal


def test_the_bad_start_splits_one_group_and_joins_two():
    data, result, crossed = played("Bad start")
    assert sorted((crossed > 0).sum(axis=0)) == sorted((crossed > 0).sum(axis=1)) == [1, 1, 1, 1, 2]
    assert result.cost > 3 * cluster(data.X, 5).cost


def share_nearer_the_middle_than_the_site(title):
    """In the outlier's cluster, which is the last point's."""
    result = played(title)[1]
    group = result.X[:-1][result.labels[:-1] == result.labels[-1]]
    distances = np.linalg.norm(np.vstack([group, result.sites[result.labels[-1]]]) - group.mean(axis=0), axis=1)
    return (distances[:-1] < distances[-1]).mean()


def test_the_outlier_drags_the_mean_and_not_the_median():
    assert share_nearer_the_middle_than_the_site("Outlier: mean") >= 0.7
    assert share_nearer_the_middle_than_the_site("Outlier: median") <= 0.1


def test_the_wild_row_captures_a_site_until_it_is_set_aside():
    captured = played("Wild row")[1]
    assert captured.sizes[captured.labels[-1]] == 1
    _, result, crossed = played("Wild row: set aside")
    assert result.outlier_rows.tolist() == [len(result.X) - 1]
    assert matched(crossed) > 0.95


def test_scaling_finds_the_cultivars():
    data, _, crossed = played("Unscaled")
    assert data.shares["proline"] > 0.99
    assert matched(crossed) < 0.75
    assert matched(played("Scaled")[2]) > 0.95


def test_the_best_clustering_cuts_both_moons():
    _, result, crossed = played("Moons")
    assert crossed.min() >= 20
    assert prove(result, seconds=120).optimal


def test_no_six_cities_do_better_than_the_depots():
    result = played("Depots")[1]
    assert (result.k, result.on_rows, result.problem.distance) == (6, True, "haversine")
    assert prove(result, seconds=120).optimal


def test_the_sdp_turns_tight():
    blurred, tight = (sdp(played(title)[0].X, 3) for title in ("SDP: blurred", "SDP: tight"))
    assert blurred.lower_bound < 0.95 * played("SDP: blurred")[1].cost
    assert blurred.spectrum[3] > 0.1
    assert tight.tight
    assert np.abs(tight.Z - tight.U @ tight.U.T).max() < 1e-3


def test_the_noise_has_no_groups():
    data, result, _ = played("Noise")
    assert result.sizes.min() > 30
    assert not choose_k(data.X).clear


def test_choosing_data_never_starts_a_scene():
    assert not any(scene_of(built_in(scene.spec.data)) for scene in SCENES)


def click(app, label):
    return checked(next(button for button in app.button if button.label == label).click().run())


def test_one_click_opens_a_scene_on_its_page_and_a_change_leaves_it():
    app = click(open_app("scenes"), "Unscaled")
    assert "proline" in words(app, "notice")
    assert canvas_data(app, "stage")["category"]["name"] == "cultivar"
    checked(control(app, "k").set_value(4).run())
    assert words(app, "notice") == ""


def test_the_users_work_waits_behind_the_scenes():
    app = click(open_app("scenes", data="iris", k=4), "Moons")
    click(click(visit(app, "cluster"), "Next scene"), "Back to my work")
    assert words(app, "headline") == "4 groups explain 92% of the variation in the 150 points of Iris."


@pytest.mark.parametrize("scene", SCENES, ids=lambda scene: scene.title)
def test_the_presentation_begins_with_the_scene_in_use_and_has_no_other_controls(scene):
    if scene.listed:
        app = click(open_app("scenes"), scene.title)
    else:
        app = click(visit(click(open_app("scenes"), SCENES[SCENES.index(scene) - 1].title), "cluster"), "Next scene")
    visit(app, "present")
    assert words(app, "headline") == scene.sentence
    assert canvas_data(app, "clicker") == {"scene": SCENES.index(scene), "count": len(SCENES)}
    assert not app.sidebar.children
    if scene.beside:
        assert len(charts(app)) == 2
    elif scene.page == "cluster":
        assert canvas_data(app, "stage")["mode"] == "presentation"
        assert canvas_data(app, "stage")["cellsAgree"] or scene.title in ("Scaled", "Moons: by connection")
    else:
        assert [chart["data"][0]["type"] for chart in charts(settle(app))] == ["scatter", "heatmap"]
        assert ("is tight" in words(app, "verdict")) == (scene.title == "SDP: tight")


def test_a_scenes_sentence_goes_once_the_cheaper_clustering_is_taken():
    app = settle(visit(click(open_app("scenes"), "Bad start"), "cluster"))
    assert "trapped" in words(app, "notice")
    click(app, "Take the cheaper one")
    assert words(app, "notice").startswith("You have changed the scene")
    assert "trapped" in words(visit(app, "present"), "headline")
    assert canvas_data(app, "stage")["run"]["costs"][-1] > 2_000
