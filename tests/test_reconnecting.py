"""A server that meets an open tab again, after a restart or a long cut, brings back its work as it was left."""

import os
import re

from playwright.sync_api import expect

from benchmarks.serving import free_port, serve
from tests.browsing import Stage, choose_data, headline, k_field, set_k, upload

BLOBS = "/?data=blobs&n=120&groups=3&separation=8&k=3"
VISIT = "sessionStorage['cluster-explorer tab']"
# Streamlit asks for its earlier session in the socket's third protocol. Without it, it gets a new one, as it does when
# the server has dropped the old one.
CUTTABLE = """window.WebSocket = class extends WebSocket {
    constructor(url, protocols) {
        super(window.isCut ? `${url}/nowhere` : url, protocols.slice(0, 2));
        window.socket = this;
    }
}"""


def cut(tab):
    tab.evaluate("() => { window.isCut = true; window.socket.close() }")
    expect(tab.locator("[data-test-connection-state=CONNECTED]")).to_have_count(0)


def mend(tab, last_visit):
    tab.evaluate("window.isCut = false")
    tab.wait_for_function(f"last => {VISIT} !== last", arg=last_visit)


def seen(tab):
    """What is on the screen, once a round trip has shown that the server has nothing more to apply."""
    stage = Stage(tab)
    stage.answered()
    for _ in range(2):
        before = tab.url
        stage.press("Residuals")
        expect(tab).not_to_have_url(before)
    picture = stage.read("[s.data.run.k, s.data.run.fixed, s.data.run.byHand, s.points.n, s.data.run.costs.at(-1)]")
    return picture, k_field(tab).input_value(), re.sub("&hide=residuals", "", tab.url)


def with_k(tab, k):
    set_k(tab, k)
    Stage(tab).until(f"s.data.run.k === {k}")


def add_a_site(tab, stage):
    tab.mouse.click(*stage.pixel((0, 0)))
    headline(tab).to_contain_text("With your 4 sites")
    with_k(tab, 3)


def drag(tab, stage):
    stage.drag(stage.site(0), stage.pixel((0, 0)))
    stage.answered()
    with_k(tab, 4)


def pin(tab, stage):
    stage.press("Pin")
    tab.mouse.click(*stage.site(2))
    stage.until("s.data.run.fixed === 1")


def paint(tab, stage):
    choose_data(tab, "Sample", "Iris")
    stage.until("s.points.n === 150")
    stage.press("Paint")
    tab.mouse.click(*stage.pixel((1, 1)))
    headline(tab).to_contain_text("151 points of Your drawing")
    choose_data(tab, "Sample", "Wine")
    stage.until("s.points.n === 178")


EDITS = (add_a_site, drag, pin, paint)


def test_no_edit_is_applied_again_after_a_cut_and_one_made_during_it_counts(new_tab):
    tab = new_tab("/_stcore/health")
    tab.add_init_script(CUTTABLE)
    tab.goto(tab.url.removesuffix("/_stcore/health") + BLOBS)
    for edit in EDITS:
        edit(tab, Stage(tab).end())
        left, last_visit = seen(tab), tab.evaluate(VISIT)
        cut(tab)
        mend(tab, last_visit)
        assert seen(tab) == left, edit.__name__

    stage, last_visit = Stage(tab), tab.evaluate(VISIT)
    stage.press("Paint")
    cut(tab)
    tab.mouse.click(*stage.pixel((1, 1)))
    mend(tab, last_visit)
    headline(tab).to_contain_text("179 points of Your drawing")


def test_a_restart_brings_back_each_tabs_last_state_and_not_its_first_address(new_tab, tmp_path):
    (mine := tmp_path / "mine.csv").write_text("x,y\n0,0\n0,1\n9,0\n9,1\n4,20\n")
    options = {"port": free_port(), "env": os.environ | {"CLUSTER_EXPLORER_HOME": str(tmp_path / "home")}}
    with serve(**options) as (url, _):
        left = {}
        for edit in EDITS:
            tab = new_tab(BLOBS, url=url)
            edit(tab, Stage(tab).end())
            left[tab] = seen(tab)
        uploader = new_tab(url=url)
        expect(uploader).to_have_url(re.compile("data=iris"))
        uploader.reload()
        upload(uploader, mine)
        expect(uploader).to_have_url(re.compile("data=file"))
        last_visits = {tab: tab.evaluate(VISIT) for tab in (*left, uploader)}
    with serve(**options):
        for tab, last_visit in last_visits.items():
            mend(tab, last_visit)
        headline(uploader).to_contain_text("mine.csv")
        assert [seen(tab) for tab in left] == list(left.values())


def test_back_from_a_link_returns_to_the_names(new_tab, server):
    tab = new_tab("/your-results?data=wine")
    name = tab.get_by_role("textbox", name="Name of cluster 2")
    name.fill("Rich")
    name.press("Enter")
    expect(tab).to_have_url(re.compile("partial"))
    tab.goto(f"{server}/?data=wine&k=5")
    headline(tab).to_contain_text("5 groups")
    tab.go_back()
    expect(name).to_have_value("Rich")
    expect(tab.get_by_text("Its sender")).to_have_count(0)


def test_a_drawing_outlasts_clear_and_a_reload(new_tab):
    stage = Stage(tab := new_tab(BLOBS)).end()
    stage.press("Paint")
    tab.mouse.click(*stage.pixel((1, 1)))
    headline(tab).to_contain_text("121 points of Your drawing")
    stage.press("Clear")
    for place in ((0, 0), (1, 2), (2, 0), (3, 3)):
        tab.mouse.click(*stage.pixel(place))
    headline(tab).to_contain_text("the 4 points of Your drawing")
    tab.reload()
    tab.get_by_role("button", name="Earlier drawings").click()
    expect(tab.get_by_role("button", name=re.compile("points, k ="))).to_have_text(["121 points, k = 3"])


def test_the_address_gives_the_picture_after_the_presentation_and_with_its_overlays(new_tab, server):
    tab = new_tab("/the-scenes?data=wine&k=4")
    tab.get_by_role("button", name="Present the scenes").click()
    Stage(tab)
    expect(tab).to_have_url(re.compile(r"/presentation\?data=blobs&k=5"))
    tab.keyboard.press("Escape")
    expect(k_field(tab)).to_have_value("4")
    expect(tab).to_have_url(f"{server}/the-scenes?data=wine&k=4&objective=means&seed=0")
    tab.get_by_role("button", name="Present the scenes").click()
    tab.get_by_role("button", name="Explore").click()
    expect(k_field(tab)).to_have_value("5")
    stage = Stage(tab).end()
    expect(tab).to_have_url(re.compile(r"/\?data=blobs&k=5"))
    stage.press("Voronoi")
    stage.press("Residuals")
    expect(tab).to_have_url(re.compile("show=residuals&hide=voronoi"))
    expect(tab.locator(".st-key-scene-banner .notice")).to_contain_text("Points join their nearest site")
    overlays = Stage(new_tab(tab.url.removeprefix(server))).read("s.toolbar.overlays")
    assert overlays == {"Voronoi": False, "Delaunay": True, "Residuals": True, "Circles": False}

    tab.mouse.click(*stage.pixel((0, 0)))
    expect(tab.locator(".st-key-scene-banner .notice")).to_have_text("You have changed the scene.")
    tab.get_by_role("button", name="Back to my work").click()
    headline(tab).to_contain_text(re.compile("^4 groups .* Wine"))
