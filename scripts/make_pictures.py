"""Writes the manual's pictures to docs/images, from the real app: python -m scripts.make_pictures [WALK ...]

Each walk follows the steps of one page of the manual. With none named, all are taken.
"""

import io
import re
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from playwright.sync_api import Locator, Page, expect

from benchmarks.serving import ROOT, SCREEN, STAGE, chromium, serve
from scripts.film import film

IMAGES = ROOT / "docs" / "images"
PATIENCE = 120_000  # milliseconds for any one condition: a proof on a busy machine
# Streamlit has finished its run, no job is at work, and every chart is drawn.
AT_REST = """() => document.querySelector("[data-testid=stApp]")?.dataset.testScriptState === "notRunning"
    && !document.querySelector("[data-stale=true], [data-testid=stSkeleton], [data-testid=stProgress]")
    && !document.body.innerText.includes("Looking for")
    && ![...document.querySelectorAll("button")].some((button) => button.innerText.endsWith("Stop"))
    && [...document.querySelectorAll("[data-testid=stPlotlyChart]")].every((chart) => chart.querySelector("svg"))"""
SAME_EXPOSURES = 3  # in a row, after which nothing is taken to be gliding or fading any more
MOST_EXPOSURES = 200

# Invented. A segment's customers, and its means of age, income, visits, basket, share online, and yes to an offer.
SEGMENTS = (
    (260, 27, 32_000, 9, 24, 72, 0.12),
    (220, 42, 61_000, 5, 96, 38, 0.31),
    (130, 48, 104_000, 3, 150, 66, 0.08),
    (190, 67, 38_000, 11, 36, 16, 0.19),
)
SPREADS = (5, 9_000, 1.6, 13, 9)


def customers() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    table = np.array(SEGMENTS)
    means = rng.permutation(np.repeat(table[:, 1:], table[:, 0].astype(int), axis=0))
    numbers = np.abs(rng.normal(means[:, :-1], SPREADS)).round().astype(int)
    frame = pd.DataFrame(numbers, columns=["Age", "Income", "Visits", "Basket", "Online %"])
    frame["Spending"] = frame["Visits"] * frame["Basket"]
    frame["Took the offer"] = np.where(rng.random(len(frame)) < means[:, -1], "yes", "no")
    frame.insert(0, "Customer ID", [f"{row + 1:04}" for row in frame.index])
    return frame


def button(tab: Page, name: str) -> Locator:
    return tab.get_by_role("button", name=name).first


def go_to(tab: Page, title: str) -> None:
    tab.get_by_test_id("stTopNavLink").get_by_text(title, exact=True).click()
    expect(tab.locator("[data-testid=stTopNavLink][aria-current=page]")).to_have_text(title)


def upload(tab: Page, name: str, frame: pd.DataFrame) -> None:
    tab.get_by_text("Your file", exact=True).click()
    sidebar = tab.get_by_test_id("stSidebar")
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(Path(folder) / name, index=False)
        sidebar.locator("input[type=file]").first.set_input_files(Path(folder) / name)
        expect(sidebar).to_contain_text(f"{name}: ")


def shoot(tab: Page, name: str, shows: str | Locator) -> None:
    """Once the page `shows` this text or element, and has come to rest."""
    (tab.get_by_text(re.compile(shows)) if isinstance(shows, str) else shows).first.wait_for()
    tab.mouse.move(0, 0)
    tab.evaluate("document.activeElement.blur()")
    exposures: list[bytes] = []
    while len(exposures) < SAME_EXPOSURES or len(set(exposures[-SAME_EXPOSURES:])) > 1:
        if len(exposures) == MOST_EXPOSURES:
            raise RuntimeError(f"The page for {name} does not come to rest.")
        tab.wait_for_function(AT_REST)
        tab.evaluate(f"() => {{ const s = {STAGE}; if (s?.data) s.player.jump(s.player.run.beats) }}")
        exposures.append(tab.screenshot(animations="disabled"))
    expect(tab.locator(".fault, [data-testid=stException]")).to_have_count(0)
    Image.open(io.BytesIO(exposures[-1])).save(IMAGES / f"{name}.webp", lossless=True)


def segments(tab: Page) -> None:
    tab.goto("/")
    upload(tab, "customers.csv", customers())
    go_to(tab, "Data")
    shoot(tab, "segments-data", "Columns in use")
    go_to(tab, "Choose k")
    button(tab, "Use k = 4").click()
    shoot(tab, "segments-choose-k", "k = 4 is in use")
    go_to(tab, "Results")
    for j, name in enumerate(("Regulars", "Young and online", "Families", "Affluent"), 1):
        field = tab.get_by_role("textbox", name=f"Name of cluster {j}")
        field.fill(name)
        field.press("Enter")
        tab.get_by_text(f"{j} · {name}").first.wait_for()
    shoot(tab, "segments-results", "Medians")
    go_to(tab, "Cluster")
    shoot(tab, "segments-cluster", "Proof and rivals")


def depots(tab: Page) -> None:
    tab.goto("/?data=cities&k=6&objective=median")
    shoot(tab, "depots-map", button(tab, "Certificate and rivals"))
    go_to(tab, "Choose k")
    shoot(tab, "depots-choose-k", "How many depots")
    go_to(tab, "Cluster")
    tab.get_by_text("Sizes, sites and solver").click()
    tab.get_by_text("Equal sizes", exact=True).click()
    shoot(tab, "depots-sizes", "within the limits")
    go_to(tab, "Results")
    shoot(tab, "depots-results", tab.get_by_role("tab", name="Depots"))


def wide(tab: Page) -> None:
    tab.goto("/?data=moons&n=400&separation=10&k=2")
    shoot(tab, "wide-moons", button(tab, "Cluster by connection"))
    button(tab, "Cluster by connection").click()
    shoot(tab, "wide-shape", "about the unfolded space")
    tab.goto("/?data=digits&k=10")
    shoot(tab, "wide-digits", "t-SNE")


def teaching(tab: Page) -> None:
    tab.goto("/the-scenes")
    button(tab, "Present the scenes").click()
    button(tab, "Next").click()
    shoot(tab, "teaching-presentation", "A cheaper clustering")
    tab.goto("/low-rank?data=blobs&n=24&groups=3&k=3&separation=6")
    tab.get_by_text("Your data", exact=True).click()
    tab.get_by_text("24 points").first.wait_for()
    tab.get_by_text("(5) U", exact=True).click()
    shoot(tab, "teaching-low-rank", "24 × 24")
    tab.goto("/sdp-and-nmf?data=iris&k=3")
    shoot(tab, "teaching-sdp", "Add the cuts")


def proofs(tab: Page) -> None:
    tab.goto("/?data=uniform&n=300&k=3&seed=1")
    button(tab, "Show the other grouping").wait_for()
    tab.wait_for_function(AT_REST)
    button(tab, "Show the other grouping").click()
    shoot(tab, "proofs-rival", "Back to ours")


def tour(tab: Page) -> None:
    film(tab, IMAGES / "tour.gif")


WALKS = {walk.__name__: walk for walk in (segments, depots, wide, teaching, proofs, tour)}

if __name__ == "__main__":
    expect.set_options(timeout=PATIENCE)
    with serve() as (url, _), chromium() as browser:
        for name in sys.argv[1:] or WALKS:
            with browser.new_context(base_url=url, viewport=SCREEN, color_scheme="light") as window:
                window.set_default_timeout(PATIENCE)
                WALKS[name](window.new_page())
            print(name, flush=True)
