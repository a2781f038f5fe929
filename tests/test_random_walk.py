"""A seeded walk over whatever controls are on the screen, with every background step slowed.

For a long walk, set WALK_STEPS and perhaps WALK_SEED. A failure lists the steps that led to it.
"""

import os
import random
import re
from contextlib import suppress

import numpy as np
from playwright.sync_api import Error as BrowserError
from playwright.sync_api import expect

from benchmarks.serving import STAGE, serve
from explorer_core.problem.objectives import CHOICES, OBJECTIVES, resolve
from explorer_core.ui.scenes import SCENES
from explorer_core.workspace.project import read_project
from tests.browsing import go_to, k_field, upload

STEPS = int(os.environ.get("WALK_STEPS", 25))
SEED = int(os.environ.get("WALK_SEED", 0))
STEP_DELAY = 0.02  # seconds added to each step of each background job
HASTE = 3_000  # milliseconds for which a step waits for its control, which a new drawing of the page may have removed
PAGES = ("Cluster", "Data", "Choose k", "Results", "SDP and NMF", "Objectives", "Geometry", "Low rank", "Scenes")
CONTROLS = ", ".join(
    f"{within} {control}:visible"
    for within in ("[data-testid=stMain]", "[data-testid=stSidebarUserContent]", "[data-testid=stPopoverBody]")
    for control in ("button:enabled", "summary", "[role=tab]", "[role=combobox]", "label:has(input)", "[role=slider]")
)
# Losing work is what Forget is for. The others open a dialog of the browser's own.
LEFT_ALONE = re.compile("Forget|Upload|Browse|Fullscreen|Copy", re.IGNORECASE)
NAME = "Far north"


class Walk:
    def __init__(self, tab, url):
        self.tab = tab
        self.url = url
        self.random = random.Random(SEED)
        self.taken = []
        self.console_errors = []
        tab.on("console", self._hear)

    def step(self):
        odds = {self.poke: 10, self.turn_page: 4, self.drag: 2, self.back: 1, self.reload: 1}
        (action,) = self.random.choices(list(odds), list(odds.values()))
        self.taken.append(f"{action.__name__} on {self.tab.url.removeprefix(self.url)}")
        self.tab.set_default_timeout(HASTE)
        with suppress(BrowserError):
            action()
        self.tab.set_default_timeout(60_000)
        self.tab.wait_for_timeout(self.random.choice([0, 0, 150, 600]))
        if "/presentation" in self.tab.url:
            self.press_through_scenes()
        assert not self.tab.locator(".fault, [data-testid=stException]").all_inner_texts()
        assert not self.console_errors

    def poke(self):
        controls = self.tab.locator(CONTROLS)
        labels = controls.evaluate_all("nodes => nodes.map((node) => node.ariaLabel || node.innerText)")
        if allowed := [i for i, label in enumerate(labels) if not LEFT_ALONE.search(label)]:
            chosen = self.random.choice(allowed)
            self.taken[-1] += f": {labels[chosen]!r}"
            role = controls.nth(chosen).get_attribute("role")
            controls.nth(chosen).click()
            if role in ("slider", "combobox"):
                for key in [self.random.choice(["ArrowDown", "ArrowUp"])] * self.random.randint(1, 3) + ["Enter"]:
                    self.tab.keyboard.press(key)

    def turn_page(self):
        self.tab.keyboard.press("Escape")
        title = self.random.choice(PAGES)
        self.taken[-1] += f": {title}"
        with suppress(AssertionError):  # a scene that was just entered may turn the page again
            go_to(self.tab, title)

    def drag(self):
        if box := self.tab.locator("canvas:visible").first.bounding_box():
            for press in (self.tab.mouse.down, self.tab.mouse.up):
                across, down = self.random.random(), self.random.random()
                self.tab.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"], steps=3)
                press()

    def back(self):
        self.tab.go_back(wait_until="commit")
        if not self.tab.url.startswith(self.url):
            self.tab.go_forward(wait_until="commit")

    def reload(self):
        self.tab.reload(wait_until="commit", timeout=60_000)
        k_field(self.tab).or_(self.tab.locator(".counter")).first.wait_for(timeout=60_000)

    def press_through_scenes(self):
        counter = self.tab.locator(".counter")
        scene = int(counter.inner_text().split()[0]) - 1
        presses = self.random.randint(1, 3)
        self.taken.append(f"Page Down {presses} times")
        for _ in range(presses):
            self.tab.keyboard.press("PageDown")
            self.tab.wait_for_timeout(self.random.choice([0, 300, 1_000]))
        expect(self.tab.locator(".headline").first).to_have_text(SCENES[(scene + presses) % len(SCENES)].sentence)
        self.tab.keyboard.press("Escape")
        expect(k_field(self.tab)).to_be_visible()

    def check_the_result_is_for_these_settings(self):
        """The Cluster page comes to rest showing what the sidebar asks for, a refusal, or sites placed by hand.

        The stage and the address each follow a moment after the run has ended, in either order.
        """
        self.taken.append("check the result")
        self._go_to_cluster()
        objectives = {choice: OBJECTIVES[resolve(choice)[0]] for choice in CHOICES}
        self.tab.wait_for_function(
            f"""(objectives) => {{
                const atRest = document.querySelector("[data-test-script-state=notRunning] .st-key-page-cluster");
                const stage = {STAGE};
                if (!atRest || atRest.querySelector("[data-stale=true]")) return false;
                if (!stage?.data) return Boolean(atRest.querySelector(".problem, .notice"));
                if (atRest.innerText.includes("Your score")) return true;
                const link = new URLSearchParams(location.search);
                const [power, combine] = objectives[link.get("objective")] ?? [];
                const {{ k, objective }} = stage.data.run;
                return k === Number(link.get("k")) && objective.power === power && objective.combine === combine;
            }}""",
            arg={choice: [objective.power, objective.combine] for choice, objective in objectives.items()},
        )

    def saved_work(self):
        self._go_to_cluster()
        self.tab.get_by_text("Your file", exact=True).click()
        expect(self.tab).to_have_url(re.compile("data=file"))
        self.tab.get_by_role("button", name="Save and reopen").click()
        with self.tab.expect_download() as project:
            self.tab.get_by_role("button", name="Save project").click()
        return read_project(project.value.path().read_bytes())[0]

    def _go_to_cluster(self):
        self.tab.keyboard.press("Escape")
        go_to(self.tab, "Cluster")

    def _hear(self, message):
        # On a page with a path of its own, Streamlit first looks for its server below that path.
        probe = re.search(r"/_stcore/(health|host-config)$", message.location["url"])
        if message.type == "error" and not probe:
            self.console_errors.append(f"{message.text} ({message.location['url']})")


def test_no_page_breaks_and_no_work_is_lost(new_tab, tmp_path):
    mine = tmp_path / "mine.csv"
    points = np.random.default_rng(0).normal(size=(60, 3)) + 6 * np.eye(3)[np.arange(60) % 3]
    np.savetxt(mine, points, "%.3f", ",", header="a,b,c", comments="")
    with serve(env=os.environ | {"CLUSTER_EXPLORER_STEP_DELAY": str(STEP_DELAY)}) as (url, _):
        tab = new_tab("/your-results", url=url, locale="en-IE")  # a window of its own, with no earlier work
        walk = Walk(tab, url)
        upload(tab, mine)
        expect(tab.locator(".headline").first).to_contain_text("60 rows")
        name = tab.get_by_role("textbox", name="Name of cluster 2")
        name.fill(NAME)
        name.press("Enter")
        expect(tab.locator(".st-key-profiles").first).to_contain_text(NAME)
        try:
            for step in range(1, STEPS + 1):
                walk.step()
                if step % 12 == 0:
                    walk.check_the_result_is_for_these_settings()
            work = walk.saved_work()
        finally:
            print(*walk.taken, sep="\n")
        assert work.spec.source.file.blob.content == mine.read_bytes()
        assert any(NAME in naming.names for naming in work.namings)
        tab.close()
