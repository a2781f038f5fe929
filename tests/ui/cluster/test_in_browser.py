"""The stage's play controls and hands-on tools, with the browser's arithmetic checked against Python's."""

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.datasets import load_iris

from explorer_core import cluster, phrases
from explorer_core.geometry.projection import view_of
from explorer_core.problem.distances import nearest
from explorer_core.problem.objectives import resolve
from tests.browsing import Stage, choose_objective, headline, k_field, upload
from tests.problems import cost

IRIS = load_iris().data
BLOBS = "/?data=blobs&n=120&groups=3&separation=8"


def plane_points(stage):
    return np.reshape(stage.read("[...s.points.xy]"), (-1, 2))


def test_it_opens_playing_and_plays_steps_and_scrubs_without_python(new_tab):
    tab = new_tab("/?data=iris&start=random&seed=3")
    stage, run = Stage(tab), cluster(IRIS, 3, seed=3, init="random")
    stage.until("s.player.position > 0")
    stage.read("s.player.jump(0)")
    tab.get_by_role("button", name="Certificate").wait_for()
    tab.evaluate("() => { window.sent = 0; WebSocket.prototype.send = () => { window.sent++ } }")

    for _ in range(3):
        stage.press("Step forward")
    stage.until("s.player.position === 3")
    expect(stage.node.locator(".phase")).to_have_text("Move 1")
    assert stage.read("[...s.frame().labels]") == nearest(IRIS, run.steps[0].sites)[0].tolist()
    assert run.steps[1].cost <= stage.read("s.frame().cost") < run.steps[0].cost
    tab.keyboard.press("ArrowRight")
    stage.until("s.player.position === 4")
    expect(stage.node.locator(".cost")).to_have_text(f"Cost {phrases.number(run.steps[1].cost)}")
    assert stage.read("[...s.frame().labels]") == nearest(IRIS, run.steps[1].sites)[0].tolist()
    stage.press("Step back")
    stage.until("s.player.position === 3")

    stage.node.get_by_label("Position in the run").click()
    assert stage.read("s.player.position") == pytest.approx(len(run.steps), rel=0.1)
    stage.node.get_by_label("Speed").select_option("4")
    stage.press("Play")
    expect(stage.node.locator(".phase")).to_have_text("Done")
    assert stage.read("[...s.frame().labels]") == run.labels.tolist()
    assert tab.evaluate("sent") == 0


def test_hover_zoom_pan_and_png(new_tab):
    stage = Stage(tab := new_tab()).end()
    tab.mouse.move(*stage.pixel(plane_points(stage)[118]))
    tip = stage.node.locator(".tip")
    expect(tip).to_contain_text("Row 119")
    expect(tip).to_contain_text("petal length (cm): 6.9")

    scale, corner = stage.read("s.plot.scale"), stage.pixel((0, 2))
    tab.mouse.wheel(0, -100)
    stage.until(f"s.plot.scale > {scale}")
    stage.press("Fit all points")
    stage.drag(corner, (corner[0] + 50, corner[1] + 20))
    assert stage.pixel((0, 2)) == pytest.approx((corner[0] + 50, corner[1] + 20), abs=1)
    assert not stage.read("s.hands.history.length")
    with tab.expect_download() as download:
        stage.press("Save as PNG")
    assert download.value.path().read_bytes().startswith(b"\x89PNG")


def test_a_dragged_site_costs_what_python_says_under_every_objective(new_tab):
    stage, view = Stage(tab := new_tab()), view_of(IRIS)
    for choice in ("means", "median", "center", "medoids"):
        objective, on_rows = resolve(choice)
        choose_objective(tab, choice)
        stage.until(f"s.data.run.objective.name === '{objective}' && s.data.run.onRows === {str(on_rows).lower()}")
        sites = cluster(IRIS, 3, choice).sites.copy()
        stage.end().drag(stage.site(1), stage.pixel((0.4, 0.9)), release=False)
        place = np.array(stage.read("s.frame().sites[1].slice(0, 2)"))
        if on_rows:
            sites[1] = IRIS[nearest(place[None], view.project(IRIS))[0][0]]
        else:
            assert place == pytest.approx([0.4, 0.9], abs=0.03)
            sites[1] = view.lift(place) + view.away(sites[1])
        assert stage.read("s.frame().cost") == pytest.approx(cost(IRIS, sites, objective), rel=1e-9)
        assert stage.read("[...s.frame().labels]") == nearest(IRIS, sites)[0].tolist()

        tab.mouse.up()
        headline(tab).to_contain_text(f"cost {phrases.number(cost(IRIS, sites, objective))}.")
        stage.answered()
        assert stage.read("[s.player.position, s.player.playing]") == [2, False]
        lloyd = cluster(IRIS, 3, choice, init=sites)
        assert stage.read("s.player.run.costs.at(-1)") == pytest.approx(lloyd.cost, rel=1e-6)
        expect(tab.locator(".verdict")).to_contain_text("Your score")


def test_no_fast_click_is_lost_and_undo_takes_each_back(new_tab):
    stage = Stage(tab := new_tab(BLOBS)).end()
    box = stage.node.locator("canvas").bounding_box()
    for i in range(8):
        tab.mouse.click(box["x"] + 90 + 60 * i, box["y"] + 60)
    tab.mouse.click(box["x"] + 90, box["y"] + 60)
    headline(tab).to_contain_text("With your 10 sites")
    expect(k_field(tab)).to_have_value("10")
    for _ in range(9):
        tab.keyboard.press("Control+z")
    headline(tab).to_contain_text("into 3 clusters")


def test_sites_answer_to_the_keyboard_and_to_touch(new_tab):
    stage = Stage(tab := new_tab(BLOBS, has_touch=True)).end()
    x, y = stage.site(0)
    for key in ("s", "ArrowRight", "ArrowRight"):
        tab.keyboard.press(key)
    stage.answered()
    assert stage.site(0) == pytest.approx((x + 24, y), abs=0.5)

    touch = tab.context.new_cdp_session(tab)
    for kind, at in (("touchStart", (x + 24, y)), ("touchMove", (x + 50, y + 20)), ("touchMove", (x + 80, y + 40))):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": at[0], "y": at[1]}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    stage.until("s.hands.history.length === 3 && !s.hands.draft")
    assert stage.site(0) == pytest.approx((x + 80, y + 40), abs=1.5)
    tab.touchscreen.tap(*stage.site(2))
    headline(tab).to_contain_text("With your 2 sites")


def test_painting_changes_a_copy_and_never_the_file(new_tab, tmp_path):
    (path := tmp_path / "mine.csv").write_text("a,b\n0,0\n1,0\n0,1\n9,9\n10,9\n9,10\n5,0\n")
    upload(tab := new_tab(), path)
    headline(tab).to_contain_text("the 7 points of mine.csv")
    stage = Stage(tab)
    stage.until("s.points.n === 7")

    stage.press("Paint")
    tab.mouse.click(*stage.pixel((2, 8)))
    tab.mouse.click(*stage.pixel((3, 8)))
    headline(tab).to_contain_text("the 9 points of Your drawing")
    stage.press("Move")
    stage.drag(stage.pixel((5, 0)), stage.pixel((7, 3)))
    stage.press("Erase")
    tab.mouse.click(*stage.pixel((0, 1)))
    headline(tab).to_contain_text("the 8 points of Your drawing")
    stage.answered()
    expected = [[0, 0], [1, 0], [9, 9], [10, 9], [9, 10], [7, 3], [2, 8], [3, 8]]
    assert plane_points(stage) == pytest.approx(np.array(expected), abs=0.05)
    headline(tab).to_contain_text(phrases.number(cluster(plane_points(stage), 3).cost))

    for _ in range(4):
        stage.press("Undo")
    headline(tab).to_contain_text("the 7 points of mine.csv")


def test_undoing_a_drawing_returns_to_the_data_and_the_sites_that_it_came_from(new_tab):
    stage = Stage(tab := new_tab(BLOBS)).end()
    stage.drag(stage.site(0), stage.pixel((0, 0)))
    stage.answered()
    stage.press("Paint")
    tab.mouse.click(*stage.pixel((1, 1)))
    headline(tab).to_contain_text("121 points of Your drawing")
    stage.press("Undo")
    headline(tab).to_contain_text("With your 3 sites, the 120 points of Blobs")

    tab.get_by_text("Moons", exact=True).click()
    stage.until("s.points.n === 300")
    for label in ("Paint", "Clear", "Undo"):
        stage.press(label)
    stage.answered()
    assert stage.read("s.points.n") == 300


def test_reduced_motion_opens_at_the_result(new_tab):
    stage = Stage(new_tab(reduced_motion="reduce"))
    assert stage.read("[s.player.position === s.player.run.beats, s.player.playing]") == [True, False]


def test_the_stage_and_its_controls_fit_a_projector(new_tab):
    box = Stage(new_tab()).node.bounding_box()
    assert box["y"] + box["height"] <= 768
    assert box["height"] > 600
