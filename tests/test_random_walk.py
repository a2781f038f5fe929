"""Two seeded walks in a browser. One hurries over whatever controls are on the screen, with every background step
slowed. The other sets up work step by step, and is interrupted after each by a restart, a reload or Back.

For a long walk, set WALK_STEPS and perhaps WALK_SEED. A failure lists the steps that led to it.
test_random_walk_headless.py takes many more steps of the second kind.
"""

import os
import random
import re
from contextlib import ExitStack, suppress

import numpy as np
from playwright.sync_api import Error as BrowserError
from playwright.sync_api import expect

from benchmarks.serving import STAGE, free_port, serve
from explorer_core.problem.objectives import CHOICES, OBJECTIVES, resolve
from explorer_core.ui.scenes import SCENES
from explorer_core.workspace.project import read_project
from tests.browsing import choose_option, go_to, k_field, set_k, upload
from tests.walking import SECOND_TABLES, SEED, TABLES, check_downloads

STEPS = int(os.environ.get("WALK_STEPS", 25))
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


def downloaded(tab, label):
    with tab.expect_download() as download:
        tab.get_by_role("button", name=label).click()
    return download.value.path().read_bytes()


def saved_project(tab):
    tab.get_by_role("button", name="Save and reopen").click()
    work, _ = read_project(downloaded(tab, "Save project"))
    tab.keyboard.press("Escape")
    expect(tab.get_by_role("button", name="Save project")).to_have_count(0)
    return work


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
        return saved_project(self.tab)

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


class InterruptedWalk:
    """Every step changes the Cluster page's headline, and waits for that."""

    def __init__(self, new_tab, folder, servers):
        self.random = random.Random(SEED)
        self.folder = folder
        self.servers = servers
        self.options = {"port": free_port(), "env": os.environ | {"CLUSTER_EXPLORER_HOME": str(folder / "home")}}
        self.url, _ = servers.enter_context(serve(**self.options))
        self.tab = new_tab(url=self.url)
        self.headline = self.tab.locator(".st-key-page-cluster .headline").first
        self.interruptions = []

    def take(self, step, *args):
        print(step.__name__, *args)
        before = self.headline.inner_text()
        step(*args)
        expect(self.headline).not_to_have_text(before)

    def interrupt(self):
        """Check that the headline and the saved project are the same afterwards."""
        if not self.interruptions:
            self.interruptions = self.random.sample([self.restart, self.reload, self.link_and_back], 3)
        interruption = self.interruptions.pop()
        print(interruption.__name__)
        before, work = self.headline.inner_text(), saved_project(self.tab)
        interruption()
        expect(self.headline).to_have_text(before)
        assert saved_project(self.tab) == work
        return work

    def upload(self, name):
        upload(self.tab, self._written(name, TABLES[name]))

    def press(self, label):
        self.tab.get_by_role("button", name=label).click()

    def set_k(self, k):
        set_k(self.tab, k)

    def pin(self, place):
        self._open_fold("Sites")
        self._choose("pins", place)

    def add_table(self, key, name):
        self._open_fold("Distances" if key == "distances" else "Sites")
        self._box(key).locator("input[type=file]").set_input_files(self._written(name, SECOND_TABLES[key][name]))

    def pick_sheet(self, sheet):
        go_to(self.tab, "Data")
        self._choose("read_sheet", sheet)
        expect(self.tab.get_by_test_id("stMain")).to_contain_text(f"Read the sheet “{sheet}”")
        go_to(self.tab, "Cluster")

    def restart(self):
        visit = "sessionStorage['cluster-explorer tab']"
        last = self.tab.evaluate(visit)
        self.servers.close()
        self.servers.enter_context(serve(**self.options))
        self.tab.wait_for_function(f"last => {visit} !== last", arg=last)

    def reload(self):
        self.tab.reload()

    def link_and_back(self):
        self.tab.goto(f"{self.url}/?data=wine&k=2")
        expect(self.headline).to_contain_text("Wine")
        self.tab.go_back()

    def compare_downloads(self, labels):
        go_to(self.tab, "Results")
        self.tab.get_by_role("tab", name="Profiles").click()
        k = int(k_field(self.tab).input_value())
        cards = [self._box(f"card-{j + 1}") for j in range(k)]
        for card in cards:  # a box is empty when it is first drawn
            expect(card.get_by_role("textbox")).not_to_have_value("")
        names = [card.get_by_role("textbox").input_value() for card in cards]
        sizes = [int(card.locator(".subhead").inner_text().split()[0]) for card in cards]
        self.tab.get_by_role("tab", name="Download").click()
        check_downloads({label: downloaded(self.tab, label) for label in labels}, names, sizes)
        go_to(self.tab, "Cluster")
        expect(self._box("legend").locator("li span")).to_have_text(names)

    def _open_fold(self, title):
        self.tab.get_by_text("Sizes, sites and solver", exact=True).wait_for()
        if not self.tab.get_by_test_id("stSidebar").locator("details[open]").count():
            self.tab.get_by_text("Sizes, sites and solver", exact=True).click()
        self.tab.get_by_role("tab", name=title).click()

    def _choose(self, key, label):
        choose_option(self.tab, key, label)
        self.tab.keyboard.press("Escape")

    def _box(self, key):
        return self.tab.locator(f"[class*=st-key-{key}]:visible")

    def _written(self, name, content):
        (self.folder / name).write_bytes(content)
        return self.folder / name


def test_work_outlasts_a_restart_a_reload_and_back_after_each_step(new_tab, tmp_path):
    rows_and_model = ["Labelled file (CSV)", "Labelled file (Excel)", "Model (JSON)"]
    with ExitStack() as servers:
        walk = InterruptedWalk(new_tab, tmp_path, servers)
        walk.take(walk.upload, "towns.csv")
        steps = [(walk.pin, "Cburg"), (walk.add_table, "candidates", "yards.csv"), (walk.set_k, 4)]
        for step in walk.random.sample(steps, len(steps)):
            walk.take(*step)
            spec = walk.interrupt().spec
        assert (len(spec.problem.pins), spec.preparation.candidates.name, spec.k) == (1, "yards.csv", 4)
        walk.compare_downloads([*rows_and_model, "Sites (CSV)", "Sites (GeoJSON)", "Rows (GeoJSON)"])

        walk.take(walk.add_table, "distances", "minutes.csv")
        walk.reload()
        expect(walk.tab.get_by_text("This change drops the existing site “Cburg”")).to_be_visible()
        walk.take(walk.press, "Undo")
        assert saved_project(walk.tab).spec == spec

        walk.take(walk.upload, "shops.xlsx")
        walk.take(walk.set_k, 2)
        walk.pick_sheet("South")
        assert walk.interrupt().spec.k == 3
        walk.pick_sheet("North")
        expect(k_field(walk.tab)).to_have_value("2")
        walk.compare_downloads(rows_and_model)
        walk.tab.close()
