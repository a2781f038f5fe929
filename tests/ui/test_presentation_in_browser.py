"""The presentation and the scenes in Chromium: keys, ways out, and layout."""

import itertools
import random

from playwright.sync_api import expect

from explorer_core.ui.scenes import SCENES
from tests.browsing import Stage, go_to, headline, k_field

SIZES = [(1280, 720), (1920, 1080), (390, 800)]


def on_scene(tab, number):
    headline(tab).to_have_text(SCENES[number % len(SCENES)].sentence)
    expect(tab.locator(".counter")).to_have_text(f"{number % len(SCENES) + 1} of {len(SCENES)}")


def space_pauses(tab):
    stage = Stage(tab)
    stage.read("(s.player.speed = 0.01, s.player.jump(0), s.player.toggle())")
    tab.keyboard.press("Space")
    stage.until("!s.player.playing")


def test_each_key_press_moves_exactly_one_scene(new_tab):
    """The presses fall into all phases of loading a scene and of polling its proof."""
    tab = new_tab("/presentation")
    on_scene(tab, 0)
    pauses = random.Random(0)
    for press in range(1, len(SCENES) + 1):
        tab.wait_for_timeout(pauses.choice([0, 0, 100, 300, 700]))
        tab.keyboard.press("PageDown")
        if press % 3 == 0:
            on_scene(tab, press)
    for key, number in [("ArrowRight", 1), ("ArrowLeft", 0), ("PageUp", -1)]:
        tab.keyboard.press(key)
        on_scene(tab, number)


def test_space_pauses_after_a_click_and_presses_a_button_reached_by_tab(new_tab):
    tab = new_tab("/presentation")
    tab.get_by_role("button", name="Next").click()
    on_scene(tab, 1)
    Stage(tab).until("s.data.run.costs.at(-1) > 2000")
    space_pauses(tab)
    on_scene(tab, 1)

    tab.get_by_role("button", name="Back").focus()
    tab.keyboard.press("Tab")
    tab.keyboard.press("Space")
    on_scene(tab, 2)

    tab.get_by_role("button", name="Explore").click()
    tab.get_by_role("button", name="Next scene").click()
    expect(tab.locator(".st-key-scene-banner .notice")).to_have_text(SCENES[3].sentence)
    Stage(tab).until("s.data.run.objective.power === 1")
    space_pauses(tab)
    expect(tab.locator(".st-key-scene-banner .notice")).to_have_text(SCENES[3].sentence)


def test_back_and_escape_return_to_the_users_own_settings(new_tab):
    tab = new_tab("/?data=iris&k=4")
    go_to(tab, "Scenes")
    for leave in (tab.go_back, lambda: tab.keyboard.press("Escape")):
        tab.get_by_role("button", name="Present the scenes").click()
        on_scene(tab, 0)
        tab.keyboard.press("PageDown")
        on_scene(tab, 1)
        leave()
        expect(k_field(tab)).to_have_value("4")
    go_to(tab, "Cluster")
    headline(tab).to_contain_text("4 groups explain 92% of the variation in the 150 points of Iris")


def laid_out(tab, parts):
    """Wait until, at each size, the parts lie inside the window and apart, and the first fills a good share of it."""
    for width, height in SIZES:
        tab.set_viewport_size({"width": width, "height": height})
        for _ in range(200):  # charts follow the window with a delay
            boxes = [tab.locator(part).first.bounding_box() for part in parts]
            if not (faults := layout_faults(boxes, width, height)):
                break
            tab.wait_for_timeout(100)
        assert not faults, (width, parts, boxes)


def layout_faults(boxes, width, height):
    def overlap(a, b, start, size):
        return min(a[start] + a[size], b[start] + b[size]) - max(a[start], b[start]) > 1

    if None in boxes:  # a part that is being drawn again has no box
        return ["not drawn"]
    faults = [box for box in boxes if box["x"] + box["width"] > width or box["y"] + box["height"] > height]
    faults += [
        pair
        for pair in itertools.combinations(boxes, 2)
        if overlap(*pair, "x", "width") and overlap(*pair, "y", "height")
    ]
    if boxes[0]["width"] * boxes[0]["height"] < 0.25 * width * height:
        faults.append("too small")
    return faults


def test_nothing_overlaps_on_a_projector_a_large_screen_or_a_phone(new_tab):
    tab = new_tab("/presentation")
    frame = [".headline", ".verdict", ".clicker"]
    Stage(tab)
    laid_out(tab, [".stage .plot", ".play", ".words", *frame])
    for _ in SCENES[[scene.title for scene in SCENES].index("SDP: tight") :]:
        tab.keyboard.press("PageUp")
    expect(tab.locator(".verdict").first).to_contain_text("The SDP is tight")
    expect(tab.locator(".hm image")).to_be_visible()
    laid_out(tab, [".st-key-scene-right .main-svg", ".st-key-scene-left .main-svg", *frame])
