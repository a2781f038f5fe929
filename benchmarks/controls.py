"""Each page's controls at 1366×768, and its accessibility: python -m benchmarks.controls [--before CHECKOUT].

It visits every page with the opening sample, a file of customers and a file of places. It counts the controls in view,
runs axe-core (`npm install` brings it) and presses Tab until the focus has gone round. It fails on a serious finding of
axe-core in our own parts, on a control that the keyboard misses, and on a page with more controls than in the other
checkout.
"""

import argparse
import csv
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.common import header, row
from benchmarks.serving import ROOT, SCREEN, chromium, serve, streamlit_run
from explorer_core.data.invented_customers import customers

AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
PAGES = ("Cluster", "Data", "Choose k", "Results", "SDP and NMF")
LESSONS = ("Objectives", "Geometry", "Low rank", "Scenes")
DATA = ("sample", "customers", "places")
CITIES = ROOT / "explorer_core" / "data" / "us_cities.csv"
Files = dict[str, Path | None]  # what to upload, by the data's name; None stays with the opening sample
_MOST_TABS = 200  # presses, more than any page has stops

# Whatever can be clicked or typed in, shadow roots included. A button that shows only under the pointer is not counted,
# and neither is one that is part of another control, as the arrow of a list or the steps of a number are.
_CONTROLS = """() => {
    const kinds = "button, a[href], input, select, textarea, summary, [role=tab], [data-testid=stTopNavSection]";
    const parts = "[data-testid^=stNumberInputStep], [type=file], :is(.stSelectbox, .stMultiSelect) button";
    const below = (root) =>
        [...root.querySelectorAll("*")].flatMap((node) => (node.shadowRoot ? below(node.shadowRoot) : [node]));
    return below(document).filter((node) => {
        if (!node.matches(kinds) || node.matches(parts) || node.closest("[aria-hidden=true]")) return false;
        const seen = node.matches("input") ? (node.closest("label") ?? node.parentElement) : node;
        return seen.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    });
}"""
_NAME = "(node) => node.ariaLabel || node.innerText?.trim() || node.closest('label')?.innerText || node.tagName"
_IN_VIEW = "(node) => node.getBoundingClientRect().top < innerHeight"
_SETTLED = """() => document.querySelector("[data-test-script-state=notRunning] .headline")
    && !document.querySelector("[data-stale=true], [data-testid=stSkeleton], [class*=st-key-working-]")
    && ![...document.querySelectorAll("button")].some((button) => /Stop$/.test(button.innerText.trim()))"""


def controls_in_view(tab: Page) -> list[str]:
    """Return the names of the controls that show without scrolling, but for the one that a slow machine brings."""
    names = tab.evaluate(f"({_CONTROLS})().filter({_IN_VIEW}).map({_NAME})")
    return [name for name in names if not name.endswith("Keep going")]


def serious_findings(tab: Page) -> list[tuple[str, str, bool]]:
    """Return axe-core's serious and critical findings: the rule, the element, and whether its markup is ours."""
    tab.evaluate(AXE.read_text(encoding="utf-8"))
    return tab.evaluate(
        """async () => {
            const { violations } = await axe.run({ elementRef: true, resultTypes: ["violations"] });
            const isOurs = (node) => node.getRootNode() !== document || Boolean(node.closest(".stHtml"));
            return violations.flatMap(({ id, nodes }) => nodes
                .filter(({ impact }) => ["serious", "critical"].includes(impact))
                .map(({ html, element }) => [id, html.slice(0, 200), isOurs(element)]));
        }"""
    )


def missed_by_keyboard(tab: Page) -> list[str]:
    """Return the names of the enabled controls that Tab never reaches. In a group, arrow keys go on from any member."""
    tab.evaluate("window.reached = new Set()")
    note_focus = """() => {
        let node = document.activeElement;
        while (node.shadowRoot?.activeElement) node = node.shadowRoot.activeElement;
        window.first ??= node;
        const isRound = reached.size > 1 && node === first;
        reached.add(node);
        return isRound;
    }"""
    tab.evaluate("window.first = null")
    for _ in range(_MOST_TABS):
        tab.keyboard.press("Tab")
        if tab.evaluate(note_focus):
            break
    is_missed = """(node) => {
        const group = node.closest("[role=radiogroup], [role=tablist], [role=toolbar]") ?? node;
        return !node.disabled && ![...reached].some((stop) => group.contains(stop) || stop === node.parentElement);
    }"""
    return tab.evaluate(f"({_CONTROLS})().filter({is_missed}).map({_NAME})")


def settle(tab: Page) -> None:
    """Wait until the page's jobs have ended, which is when it has looked idle for two seconds on end."""
    tab.evaluate("window.busyAt = performance.now()")
    idle = f"() => {{ if (!({_SETTLED})()) busyAt = performance.now(); return performance.now() - busyAt > 2000 }}"
    tab.wait_for_function(idle, polling=200)


def visits(browser: Browser, checkout: Path, files: Files, titles: list[str]) -> Iterator[tuple[tuple[str, str], Page]]:
    """Yield these pages of this checkout's app, each as (its title, its data), with the tab that shows it."""
    environment = os.environ | {"PYTHONPATH": str(checkout), "PYTHONDONTWRITEBYTECODE": "1"}
    environment.pop("CLUSTER_EXPLORER_HOME", None)
    with serve(streamlit_run(checkout / "app.py"), cwd=checkout, env=environment) as (url, _):
        for data, file in files.items():
            tab = browser.new_page(viewport=SCREEN, reduced_motion="reduce")
            tab.set_default_timeout(300_000)
            tab.goto(url)
            if file:
                tab.get_by_text("Your file", exact=True).click()
                tab.locator("input[type=file]").first.set_input_files(file)
                tab.get_by_text(f"{file.name}: ").first.wait_for()
            if file == CITIES:  # a checkout may offer the map, and not open on it
                settle(tab)
                for offer in tab.locator(".st-key-show_map button:visible").all():
                    offer.click()
            for title in titles:
                _go_to(tab, title)
                yield (title, data), tab
            tab.close()


def _go_to(tab: Page, title: str) -> None:
    if title in LESSONS:
        tab.get_by_test_id("stTopNavSection").click()
        tab.get_by_test_id("stTopNavPopover").get_by_text(title, exact=True).click()
    else:
        tab.get_by_test_id("stTopNavLink").get_by_text(title, exact=True).click()
    tab.locator(f".st-key-page-{title.lower().replace(' and ', ' ').replace(' ', '_')}").wait_for()
    tab.mouse.move(SCREEN["width"] / 1.5, 2)  # off everything that shows buttons under the pointer
    settle(tab)


def write_customers(folder: Path) -> Path:
    columns, path = customers(), folder / "customers.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    return path


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--before", type=Path, help="a checkout of an earlier commit, to compare the counts with")
    parser.add_argument("--data", nargs="+", default=DATA, help=f"any of {', '.join(DATA)}, or files to upload")
    parser.add_argument("--pages", nargs="+", default=PAGES + LESSONS, choices=PAGES + LESSONS, help="by default, all")
    parser.add_argument("--names", action="store_true", help="list the controls, and the findings in Streamlit's parts")
    options, faults = parser.parse_args(), []
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        known: Files = {"sample": None, "customers": write_customers(Path(folder)), "places": CITIES}
        files = {data: known.get(data, Path(data)) for data in options.data}
        earlier = visits(browser, options.before.resolve(), files, options.pages) if options.before else ()
        before = {page: controls_in_view(tab) for page, tab in earlier}
        header("page", "data", "controls before", "controls", "serious, ours", "in Streamlit", "missed by Tab")
        for page, tab in visits(browser, ROOT, files, options.pages):
            names, findings, missed = controls_in_view(tab), serious_findings(tab), missed_by_keyboard(tab)
            ours = [f"{rule} in {markup}" for rule, markup, is_ours in findings if is_ours]
            allowed = len(before.get(page, names))
            row(*page, allowed if before else "", len(names), len(ours), len(findings) - len(ours), len(missed))
            if options.names:
                print(before.get(page, ""), names, *findings, sep="\n")
            more = ["more controls than before"] if len(names) > allowed else []
            faults += [f"{page}: {fault}" for fault in (*more, *ours, *(f"Tab misses {name}" for name in missed))]
    print(*faults, sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
