"""The stage's play controls and hands-on tools, with the browser's arithmetic checked against Python's."""

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.datasets import load_iris

from explorer_core import cluster, phrases
from explorer_core.geometry.plane_view import view_of
from explorer_core.problem.euclidean import nearest
from explorer_core.problem.objectives import resolve
from tests.browsing import Stage, choose_data, choose_objective, headline, k_field, open_scene, set_k, upload
from tests.problems import cost

IRIS = load_iris().data
BLOBS = "/?data=blobs&n=120&groups=3&separation=8"


def plane_points(stage):
    return np.reshape(stage.read("[...s.points.xy]"), (-1, 2))


def test_it_opens_playing_and_plays_steps_and_scrubs_without_python(new_tab):
    tab = new_tab("/?data=iris&start=random&seed=3", reduced_motion="no-preference")
    stage, run = Stage(tab), cluster(IRIS, 3, seed=3, init="random")
    stage.until("s.player.position > 0")
    stage.read("s.player.jump(0)")
    tab.get_by_role("button", name="Certificate").wait_for()
    expect(tab.get_by_role("button", name="Stop")).to_be_hidden()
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
    expect(stage.node.locator(".moment")).to_have_text("At this step")
    assert stage.read("[...s.frame().labels]") == nearest(IRIS, run.steps[1].sites)[0].tolist()
    stage.press("Step back")
    stage.until("s.player.position === 3")

    stage.node.get_by_label("Position in the run").click()
    assert stage.read("s.player.position") == pytest.approx(len(run.steps), rel=0.1)
    stage.node.get_by_label("Speed").select_option("4")
    stage.press("Play")
    expect(stage.node.locator(".phase")).to_have_text("Done")
    expect(stage.node.locator(".moment")).to_be_empty()
    assert stage.read("[...s.frame().labels]") == run.labels.tolist()
    assert stage.read("s.frame().trails") == []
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
    assert not stage.read("s.editor.history.length")
    with tab.expect_download() as download:
        stage.press("Save as PNG")
    assert download.value.path().read_bytes().startswith(b"\x89PNG")


def test_a_dragged_site_costs_what_python_says_under_every_objective(new_tab):
    stage, view = Stage(tab := new_tab()), view_of(IRIS)
    for choice in ("means", "median", "center", "medoids"):
        objective, on_rows = resolve(choice)
        choose_objective(tab, choice)
        result = cluster(IRIS, 3, choice)
        stage.shows(result)
        sites = result.sites.copy()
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
    headline(tab).to_contain_text("3 groups explain")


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
    stage.until("s.editor.history.length === 3 && !s.editor.draft")
    assert stage.site(0) == pytest.approx((x + 80, y + 40), abs=1.5)
    tab.touchscreen.tap(*stage.site(2))
    headline(tab).to_contain_text("With your 2 sites")


def test_painting_changes_a_copy_and_never_the_file(new_tab, tmp_path):
    (path := tmp_path / "mine.csv").write_text("a,b\n0,0\n1,0\n0,1\n9,9\n10,9\n9,10\n5,0\n")
    upload(tab := new_tab(), path)
    headline(tab).to_contain_text("the 7 points of mine.csv")
    stage = Stage(tab)
    stage.until("s.points.n === 7")

    stage.press("Tools")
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
    expect(tab.get_by_text(f"at a cost of {phrases.number(cluster(plane_points(stage), 3).cost)}.")).to_be_visible()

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

    open_scene(tab, "Moons")
    stage.until("s.points.n === 300")
    for label in ("Paint", "Clear", "Undo"):
        stage.press(label)
    stage.answered()
    assert stage.read("s.points.n") == 300


def test_undo_reaches_back_through_a_drawing_to_earlier_drags(new_tab):
    stage = Stage(tab := new_tab("/?data=iris")).end()
    stage.drag(stage.site(0), stage.pixel((-2, 1)))
    stage.answered()
    after_one = stage.read("s.frame().sites")
    stage.drag(stage.site(1), stage.pixel((0, 1)))
    stage.answered()
    stage.press("Paint")
    tab.mouse.click(*stage.pixel((1, 1)))
    headline(tab).to_contain_text("151 points of Your drawing")
    stage.read("(s.editor.undo(), s.editor.undo())")  # the second comes before Iris is back
    stage.answered()
    headline(tab).to_contain_text("With your 3 sites, the 150 points of Iris")
    assert np.array(stage.read("s.frame().sites")) == pytest.approx(np.array(after_one))
    stage.press("Undo")
    headline(tab).to_contain_text("3 groups explain 88%")


def test_painting_on_other_data_keeps_the_earlier_drawing(new_tab):
    stage = Stage(tab := new_tab(BLOBS)).end()
    stage.press("Paint")
    tab.mouse.click(*stage.pixel((1, 1)))
    headline(tab).to_contain_text("121 points of Your drawing")
    choose_data(tab, "Sample", "Iris")
    stage.until("s.points.n === 150")
    stage.press("Paint")
    tab.mouse.click(*stage.pixel((1, 1)))
    headline(tab).to_contain_text("151 points of Your drawing")
    tab.get_by_role("button", name="Earlier drawings").click()
    tab.get_by_role("button", name="121 points").click()
    headline(tab).to_contain_text("121 points of Your drawing")


def test_the_best_found_stays_the_algorithms_after_a_worse_run_is_adopted(new_tab):
    tab = new_tab("/?data=blobs&n=120&groups=3&separation=8&k=3")
    stage = Stage(tab).end()
    best, sites = stage.read("[s.data.run.best, s.frame().sites]")
    for j, place in [(1, np.add(sites[0], 1)), (2, np.mean(sites[1:], axis=0))]:
        stage.drag(stage.site(j), stage.pixel(place))
        stage.answered()
    trapped = stage.read("s.player.run.costs.at(-1)")
    assert trapped > 1.5 * best
    tab.get_by_role("button", name="Use my run on all pages").click()
    stage.until("!s.data.run.byHand")
    x, y = stage.end().site(2)
    stage.drag((x, y), (x + 8, y))
    stage.answered()
    excess = phrases.number(100 * (stage.read("s.frame().cost") / best - 1), 2)
    assert stage.read("s.data.run.best") == best
    expect(stage.node.locator(".words")).to_contain_text(f"{excess}% above the best found")
    tab.get_by_role("button", name="Back to the algorithm's run").last.click()
    stage.until(f"s.player.run.costs.at(-1) === {best}")


def test_a_users_file_opens_finished_with_its_whole_legend_and_a_click_changes_nothing(new_tab, tmp_path):
    path = tmp_path / "mine.csv"
    np.savetxt(path, np.random.default_rng(0).normal(size=(90, 6)), delimiter=",", header="a,b,c,d,e,f", comments="")
    upload(tab := new_tab(), path)
    set_k(tab, 9)
    stage = Stage(tab)
    stage.until("s.data.run.k === 9")
    assert stage.read("[s.player.ended, s.player.played]") == [True, False]
    assert not any(stage.read("s.toolbar.overlays").values())
    expect(tab.get_by_text("Cluster 9", exact=True)).to_be_in_viewport(ratio=1)
    expect(stage.node.get_by_role("button", name="Paint")).to_be_hidden()
    tab.mouse.click(*stage.pixel((0, 0)))
    assert not stage.read("s.editor.history.length")
    stage.press("Play")
    stage.until("s.player.playing")


def test_on_a_phone_the_narration_and_the_axes_names_are_whole(new_tab):
    stage = Stage(new_tab(viewport={"width": 320, "height": 700})).end()
    words = stage.node.locator(".words")
    expect(words).to_contain_text("Click to add or remove one.")
    assert words.evaluate("(node) => node.scrollWidth <= node.clientWidth && node.scrollHeight <= node.clientHeight")
    ends = stage.read("""{
        const { ctx, ratio } = s.plot;
        const ends = [];
        ctx.fillText = (text) => {
            const { a, e } = ctx.getTransform();
            ends.push((e + (a * ctx.measureText(text).width) / 2) / ratio);
        };
        s.plot.axisNames(["a long name ".repeat(6), ""]);
        return ends;
    }""")
    assert 0.9 < ends[0] / stage.read("s.plot.width") <= 1


def test_the_stage_fits_a_projector_and_with_reduced_motion_opens_at_the_result(new_tab):
    stage = Stage(new_tab())
    assert stage.read("[s.player.position === s.player.run.beats, s.player.playing]") == [True, False]
    box = stage.node.bounding_box()
    assert box["y"] + box["height"] <= 768
    assert box["height"] > 560  # under the offer of earlier work, too
