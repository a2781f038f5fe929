"""The pictures on a phone: a swipe scrolls the page, unless the finger holds something."""

import pytest

from tests.browsing import Stage, headline

PHONE = {"viewport": {"width": 390, "height": 600}, "has_touch": True, "is_mobile": True}
SCROLLED = "document.querySelector('[data-testid=stMain]').scrollTop"


def swipe(tab, start, right, down):
    device = tab.context.new_cdp_session(tab)
    for step in range(9):
        point = {"x": start[0] + right * step / 8, "y": start[1] + down * step / 8}
        device.send("Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": [point]})
    device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_a_finger_drags_a_site_pans_sideways_and_scrolls_upwards(new_tab):
    stage = Stage(tab := new_tab("/?data=blobs&n=60&groups=3&k=3", **PHONE)).end()
    stage.node.locator("canvas").scroll_into_view_if_needed()
    top, (x, y) = tab.evaluate(SCROLLED), stage.site(0)
    swipe(tab, (x, y), 0, -48)
    headline(tab).to_contain_text("With your 3 sites")
    stage.answered()
    assert stage.read("s.editor.history.length") == 1
    assert tab.evaluate(SCROLLED) == top

    def margin():
        return stage.pixel(stage.read("s.plot.toWorld([12, s.plot.height / 2])"))

    before = stage.read("s.plot.x")
    swipe(tab, margin(), 48, 0)
    stage.until(f"s.plot.x < {before}")
    view = stage.read("[s.plot.x, s.plot.y]")
    swipe(tab, margin(), 4, -96)
    tab.wait_for_function(f"{SCROLLED} > {top + 30}")
    assert stage.read("[s.plot.x, s.plot.y]") == pytest.approx(view)
    assert stage.read("s.editor.history.length") == 1

    for key in ("s", "Backspace"):
        tab.keyboard.press(key)
    headline(tab).to_contain_text("With your 2 sites")


def test_a_swipe_on_a_lesson_scrolls_and_moves_nothing(new_tab):
    tab = new_tab("/the-geometry?data=blobs&n=60", **PHONE)
    readout, canvas = tab.locator(".readout").first, tab.locator(".plot canvas").first
    canvas.scroll_into_view_if_needed()
    top, box, before = tab.evaluate(SCROLLED), canvas.bounding_box(), readout.inner_text()
    swipe(tab, (box["x"] + 12, box["y"] + box["height"] / 2), 0, 96 if top else -96)
    tab.wait_for_function(f"{SCROLLED} !== {top}")
    assert readout.inner_text() == before
