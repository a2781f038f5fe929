"""The lessons in Chromium: their scripts against Python, and dragging by mouse, touch and keyboard."""

import re
from dataclasses import asdict

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.optimize import minimize

from explorer_core import cluster, voronoi
from explorer_core.figures import stage_data
from explorer_core.lessons.point_location import box_around, most_comparisons, slabs
from explorer_core.problem.euclidean import nearest
from explorer_core.problem.objectives import CHOICES

POINTS = np.random.default_rng(0).normal(size=(60, 2))


@pytest.fixture
def run(call_script):
    """`run("duals", "(a, b) => …", a, b)` calls a function where that lesson's exports are in scope."""
    return lambda name, function, *args: call_script(["diagram", f"lessons/{name}"], function, *args)


def test_the_browser_s_lloyd_ends_where_python_s_does(run):
    for choice in CHOICES:
        result = cluster(POINTS, 3, choice, init=POINTS[:3])
        solve = "(X, start, how) => { const S = lloyd(X, start, how); return [S, costOf(X, S, how.objective)]; }"
        how = {"objective": stage_data.objective(result.problem), "onRows": result.on_rows}
        sites, cost = run("solve", solve, POINTS.tolist(), POINTS[:3].tolist(), how)
        assert (np.array(sites), cost) == (pytest.approx(result.sites, abs=1e-3), pytest.approx(result.cost))


@pytest.mark.parametrize("power", [1.5, 3, 4])
def test_the_browser_finds_the_best_site_for_any_power(run, power):
    skewed = np.exp(POINTS)
    best = minimize(lambda site: (np.linalg.norm(skewed - site, axis=1) ** power).sum(), skewed.mean(axis=0))
    how = {"objective": {"power": power, "combine": "sum"}, "onRows": False}
    assert run("solve", "lloyd", skewed.tolist(), [[0, 0]], how) == [pytest.approx(best.x, abs=1e-4)]


def test_every_search_finds_the_nearest_site_in_few_comparisons(run):
    each = (
        "(queries, sites, slabs) => queries.map((q) => locate(q, sites, slabs)).map((r) => [r.site, r.probes.length])"
    )
    for sites in (POINTS, POINTS * [1, 0], POINTS[:1], np.unique(POINTS.round(), axis=0)):
        box = box_around(sites)
        found, queries = slabs(voronoi(sites, box).cells), np.random.default_rng(0).uniform(box[:2], box[2:], (300, 2))
        answers, comparisons = np.transpose(run("locate", each, queries.tolist(), sites.tolist(), asdict(found)))
        assert answers.tolist() == nearest(queries, sites)[0].tolist()
        assert comparisons.max() <= most_comparisons(found) <= comparisons.max() + 1
    space = np.random.default_rng(1).normal(size=(40, 6))
    each = "(queries, sites, offsets) => queries.map((q) => scan(q, sites, offsets).site)"
    answers = run("locate", each, POINTS.tolist(), space[:, :2].tolist(), (space[:, 2:] ** 2).sum(axis=1).tolist())
    assert answers == nearest(np.pad(POINTS, ((0, 0), (0, 4))), space)[0].tolist()


def test_the_browser_s_corners_are_python_s_triangles(run):
    corners = "(sites) => cornersOf(sites, delaunayEdges(sites)).map((corner) => corner.sites)"
    triangles = voronoi(POINTS, (0, 0, 1, 1)).triangles
    assert sorted(tuple(sorted(rim)) for rim in run("duals", corners, POINTS.tolist())) == triangles
    assert [len(rim) for rim in run("duals", corners, [[0, 0], [1, 0], [1, 1], [0, 1]])] == [4]


def spot(tab, across, down, panel=0):
    expect(tab.locator(".readout").nth(panel)).not_to_be_empty()
    box = tab.locator(".plot").nth(panel).bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def place(tab, at):
    """The pixel of a place in the first picture."""
    u, v = tab.locator(".plot").first.evaluate("(node, at) => node.plot.toScreen(at)", at)
    return np.add(spot(tab, 0, 0), [u, v]).tolist()


def touch_drag(tab, start, end):
    session = tab.context.new_cdp_session(tab)
    for kind, points in (("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])):
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for x, y in points]})


def numbers(locator):
    return [float(found.replace(",", "")) for found in re.findall(r"\d[\d,]*(?:\.\d+)?", locator.inner_text())]


def open_lesson(tab, name, shows):
    tab.get_by_text(name, exact=True).click()
    expect(tab.locator(".readout").first).to_contain_text(shows)
    expect(tab.locator(".lesson")).to_have_count(1)  # the last lesson stays, hidden, until the run ends
    expect(tab.locator(".readout").last).not_to_be_empty()
    return tab.locator(".readout")


def test_the_objectives_answer_the_hand(new_tab):
    tab = new_tab("/the-objectives?data=blobs&n=40&k=1")
    means, start = tab.locator(".readout").first, spot(tab, 0.1, 0.95)
    before = means.inner_text()
    tab.mouse.move(*start)
    tab.mouse.down()
    tab.mouse.move(*spot(tab, 0.3, 0.6), steps=2)
    expect(means).not_to_have_text(before)
    tab.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    followed, table = means.inner_text().split()[-1], numbers(tab.locator("tbody"))
    tab.mouse.up()
    expect(tab.locator(".headline").first).to_contain_text(f" {followed} under k-means")
    assert numbers(tab.locator("tbody")) == pytest.approx(table, rel=1e-3)

    readouts = open_lesson(tab, "Cost landscape", "the best found")
    tab.locator(".plot canvas").first.press("Shift+ArrowLeft")
    for panel in range(3):
        expect(readouts.nth(panel)).to_contain_text("more than at the start")

    readouts = open_lesson(tab, "Why the mean", "at the mean")
    before = readouts.first.inner_text()
    tab.mouse.click(*spot(tab, 0.2, 0.8))
    expect(readouts.first).not_to_have_text(before)
    summed, *_, by_formula = numbers(readouts.first)
    assert summed == by_formula == numbers(readouts.last)[-1]


def test_the_geometry_answers_a_finger(new_tab):
    tab = new_tab("/the-geometry?data=blobs&n=100", has_touch=True)
    start, search = spot(tab, 0.6, 0.6), tab.locator(".readout").first
    before = search.inner_text()
    touch_drag(tab, start, spot(tab, 0.3, 0.2))
    expect(search).not_to_have_text(before)
    expect(search).to_contain_text(re.compile(r"Site \d+ is nearest: (\d|1[01]) comparisons"))

    readouts = open_lesson(tab, "Voronoi and Delaunay", "No site lies inside")
    edges, corners, *_ = numbers(readouts.last)
    assert edges - corners == 32 - 1
    before = readouts.first.inner_text()
    tab.mouse.move(*spot(tab, 0.35, 0.8))
    expect(readouts.first).not_to_have_text(before)

    pca = open_lesson(tab, "Regression and PCA", "Your line").nth(1)
    for end in [(0.97, 0.6), (0.15, 0.4)]:  # sideways: up or down would scroll the page
        before = pca.inner_text()
        touch_drag(tab, spot(tab, 0.7, 0.7, panel=1), spot(tab, *end, panel=1))
        expect(pca).not_to_have_text(before)
        mine, best = numbers(pca)
        assert mine >= best
    expect(tab.locator(".headline")).to_contain_text(f"{pca.inner_text().split()[-1]} at right angles")


def test_entries_and_points_light_each_other_and_a_point_changes_cluster(new_tab):
    tab = new_tab("/low-rank")
    tab.get_by_text("(5) U", exact=True).click()
    readouts, values = tab.locator(".readout"), tab.locator(".chip b")
    expect(readouts).to_have_count(4)
    tab.mouse.move(*spot(tab, 0.85, 0.25, panel=1))
    expect(readouts).to_have_text(["x₁ and x₃", "Entry (1, 3) = 26 x₁ and x₃", "3 × 2", "Entry (1, 3) = 0 x₁ and x₃"])
    tab.mouse.move(*place(tab, [2, 4]))
    expect(readouts.last).to_have_text("Entry (2, 2) = 0.5 x₂ and x₂")
    tab.mouse.down()
    tab.mouse.move(*place(tab, [6, 2]), steps=2)
    tab.mouse.up()
    expect(values).to_have_text(["10"] * 6)
    tab.mouse.click(*place(tab, [1, 1]))
    expect(readouts.first).to_have_text("A cluster must keep one point")
    for key in ("ArrowLeft", "Enter"):
        tab.locator(".plot canvas").first.press(key)
    expect(values.last).to_have_text("13")
    tab.get_by_text("Put 2 points back").click()
    expect(values).to_have_text(["5"] * 6)


def test_the_cuts_close_the_gap_of_iris_while_one_watches(new_tab):
    tab = new_tab("/sdp-and-nmf")
    expect(tab.locator(".headline").first).to_contain_text("not tight")
    expect(tab.locator(".hm image")).to_have_count(3)
    tab.get_by_text("Add the cuts", exact=True).click()
    expect(tab.locator(".headline")).to_contain_text(re.compile(r"cuts.* less than 78\.8[45].* rounds to"))
    tab.get_by_text("Kernel", exact=True).click()
    expect(tab.get_by_text("is fitted to a Gaussian kernel")).to_be_visible()
