"""Driving the app in a browser tab."""

import json
import re
from contextlib import suppress

from playwright.sync_api import Error as BrowserError
from playwright.sync_api import expect

from benchmarks.serving import STAGE
from explorer_core.figures.stage_data import objective


class Stage:
    """The stage in a tab: its state, and the pixels at which its things are."""

    def __init__(self, tab):
        self.tab, self.node = tab, tab.locator(".stage")
        self.until("s.data && s.plot.width")

    def read(self, expression):
        """A JavaScript expression in `s`, the stage."""
        return self.node.evaluate(f"({{ stage: s }}) => {expression}")

    def until(self, expression):
        self.tab.wait_for_function(f"() => {{ const s = {STAGE}; return s && Boolean({expression}) }}")

    def answered(self):
        """Wait until Python has taken the last edit."""
        self.until("!s.editor.awaited && !s.editor.draft")

    def shows(self, result):
        """Wait for a run with this clustering's k and objective."""
        sent = {"k": result.k, "onRows": result.on_rows, "objective": objective(result.problem)}
        parts = [f"JSON.stringify(s.data.run.{name}) === JSON.stringify({json.dumps(sent[name])})" for name in sent]
        self.until(" && ".join(parts))

    def end(self):
        self.read("s.player.jump(s.player.run.beats)")
        return self

    def press(self, label):
        self.node.get_by_role("button", name=label, exact=True).click()

    def pixel(self, place):
        box = self.node.locator("canvas").bounding_box()
        u, v = self.read(f"s.plot.toScreen({[float(place[0]), float(place[1])]})")
        return box["x"] + u, box["y"] + v

    def site(self, j):
        return self.pixel(self.read(f"s.frame().sites[{j}]"))

    def drag(self, start, end, release=True):
        self.tab.mouse.move(*start)
        self.tab.mouse.down()
        self.tab.mouse.move(*end, steps=5)
        if release:
            self.tab.mouse.up()


def headline(tab):
    return expect(tab.locator(".headline").first)


def start_upload(tab, path):
    tab.get_by_text("Your file", exact=True).click()
    tab.get_by_test_id("stSidebar").locator("input[type=file]").first.set_input_files(path)


def upload(tab, path):
    """Wait, too, until the app has read or refused the file.

    A file that was put into an input just as the page replaced it reaches no uploader, and is given once more.
    """
    sidebar, said = tab.get_by_test_id("stSidebar"), re.compile(re.escape(path.name) + "(: | was not loaded)")
    start_upload(tab, path)
    try:
        expect(sidebar).to_contain_text(said, timeout=20_000)
    except AssertionError:
        if not sidebar.get_by_test_id("stFileChip").count():
            sidebar.locator("input[type=file]").first.set_input_files(path)
        expect(sidebar).to_contain_text(said)


def choose_option(tab, key, label):
    """Choose from a control's list. It is opened again if it closes, as it does when the page moves under it."""
    option = tab.get_by_role("option", name=label, exact=True)
    for _ in range(6):
        if not option.is_visible():
            tab.locator(f"[class*=st-key-{key}]:visible").get_by_role("combobox").click()
        with suppress(BrowserError):
            option.click(timeout=10_000)
            return
    raise AssertionError(f"{label} could not be chosen")


def choose_data(tab, kind, title):
    """`kind` is Sample or Generate."""
    tab.get_by_test_id("stSidebar").get_by_text(kind, exact=True).first.click()
    choose_option(tab, kind.lower(), title)


def k_field(tab):
    """By role, since Streamlit keeps a replaced widget, hidden, until the run ends."""
    return tab.get_by_role("spinbutton", name=" (k)")


def set_k(tab, k):
    field = k_field(tab)
    field.fill(str(k))
    field.press("Enter")


def choose_objective(tab, name):
    tab.locator("[class*=st-key-objective]:visible").get_by_text(name, exact=True).click()


def go_to(tab, title):
    if title in ("Objectives", "Geometry", "Low rank", "Scenes"):
        tab.get_by_test_id("stTopNavSection").get_by_text("Learn").click()
        tab.get_by_test_id("stTopNavPopover").get_by_text(title, exact=True).click()
        return
    tab.get_by_test_id("stTopNavLink").get_by_text(title, exact=True).click()
    expect(tab.locator("[data-testid=stTopNavLink][aria-current=page]")).to_have_text(title)


def open_scene(tab, title):
    go_to(tab, "Scenes")
    tab.get_by_role("button", name=re.compile(f"{re.escape(title)}$")).click()
