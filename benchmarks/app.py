"""The app in a real browser: python -m benchmarks.app [PART]...

The parts are frames, launch, clicks, first_chart, sdp_page, visitors, growth and leaving.
"""

import json
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import Browser, Page

from benchmarks.common import header, row
from benchmarks.serving import ROOT, SCREEN, STAGE, chromium, serve, streamlit_run
from explorer_core.data.samples import SAMPLES

PAGES = ("Data", "Choose k", "Results", "Objectives", "Geometry", "Low rank", "SDP and NMF", "Cluster")

_BARE = (
    "import plotly.graph_objects as go, streamlit as st\n"
    "st.plotly_chart(go.Figure(go.Scatter(x=[1, 2, 3], y=[3, 1, 2])))"
)
_PICTURE = """[...document.querySelectorAll('[data-testid=stMain] [data-stale=false] *')].some((node) =>
    node.matches('.js-plotly-plot .main-svg, img') || node.shadowRoot?.querySelector('.plot')?.plot.theme)"""
_HEADLINE = "document.querySelector('[data-stale=false] .headline')?.textContent"
_FRAME_RATE = """(each) => new Promise((done) => {
    const start = performance.now(); let frames = 0;
    const frame = () => {
        const seconds = (performance.now() - start) / 1000;
        if (seconds > 4) return done(frames / seconds);
        each(frames++); requestAnimationFrame(frame);
    };
    requestAnimationFrame(frame);
})"""


def frames(browser: Browser) -> None:
    header("points × columns", "idle page, frames a second", "playing", "dragging a site")
    with serve() as (url, _):
        links = {
            f"{n:,} × {d}": f"data=blobs&n={n}&dimensions={d}&groups=8&k=8&separation=3"
            for n, d in ((10_000, 2), (100_000, 2), (100_000, 10))
        }
        for name, link in (links | {"the map of US cities": "data=cities"}).items():
            tab = _open(browser, f"{url}/?{link}")
            tab.get_by_role("button", name="Certificate").wait_for()
            idle = _rate(tab, "s.player.jump(0)", "")
            playing = _rate(tab, "s.player.toggle()", "s.player.playing || s.player.toggle()")
            dragging = _rate(tab, "const carry = s.editor.grab(0)", "carry([Math.cos(i / 20), Math.sin(i / 20)])")
            row(name, f"{idle:.0f}", f"{playing:.0f}", f"{dragging:.0f}")
            tab.close()


def launch(browser: Browser) -> None:
    def seconds(command: list[str]) -> float:
        start = time.perf_counter()
        with serve(command) as (url, _):
            tab = _open(browser, url)
            took = time.perf_counter() - start
            tab.close()
        return took

    with tempfile.TemporaryDirectory() as folder:
        (bare := Path(folder) / "bare.py").write_text(_BARE)
        shutil.copytree(ROOT / ".streamlit", Path(folder) / ".streamlit")
        ours = [sys.executable, "-m", "explorer_core", "app", "--no-browser", "--port"]
        theirs, own = map(median, zip(*((seconds(streamlit_run(bare)), seconds(ours)) for _ in range(5)), strict=True))
    header("launch to first picture", "a bare Streamlit app with one chart", "ratio")
    row(f"{own:.2f} s", f"{theirs:.2f} s", f"{own / theirs:.2f}")


def clicks(browser: Browser) -> None:
    """Once the opening run has played, each page is opened for the first time in a new browser window."""
    header("seconds to the first picture", "k + 1", *PAGES)
    with serve() as (url, _):
        for name, sample in SAMPLES.items():
            if name == "cities":  # the Data page of places has no picture
                continue
            tab = _open(browser, f"{url}/?data={name}")
            tab.keyboard.press("End")
            tab.wait_for_timeout(4_000)
            row(sample.title, f"{_change_k(tab, 'Up'):.2f}", *(f"{_visit(tab, page, 1.5):.2f}" for page in PAGES))
            tab.close()


def first_chart(browser: Browser) -> None:
    """The Data page in a new window, after the opening run. A browser that saves data preloads nothing."""
    header("Plotly is", "the home page's first picture (s)", "Data (s)", "Data again (s)", "ratio")
    with serve() as (url, _):
        for saves_data in (False, True) * 3:
            tab = browser.new_page(viewport=SCREEN)
            tab.set_default_timeout(300_000)
            connection = json.dumps({"value": {"saveData": saves_data}})
            tab.add_init_script(f"Object.defineProperty(navigator, 'connection', {connection})")
            tab.goto(url)
            home = tab.wait_for_function(f"{_PICTURE} && performance.now() / 1000").json_value()
            tab.wait_for_function(f"{STAGE}?.player.ended")
            if not saves_data:
                tab.wait_for_selector("#js-plotly-tester", state="attached")  # Plotly has drawn its unseen chart
            tab.wait_for_timeout(1_000)
            first, _, again = (_visit(tab, page, 1, 120) for page in ("Data", "Cluster", "Data"))
            figures = (f"{figure:.2f}" for figure in (home, first, again, first / again))
            row("not preloaded" if saves_data else "preloaded", *figures)
            tab.close()


def sdp_page(browser: Browser) -> None:
    """The SDP of 5,000 points on its page: when the headline's bound is first within 1% of the solver's last."""
    header("separation", "the first bound (s)", "within 1% of the last (s)")
    read_bound = f"({_HEADLINE} ?? '').match(/less than ([0-9,.]*[0-9])/)?.[1].replaceAll(',', '')"
    with serve() as (url, _):
        for separation in (3, 5):
            start = time.perf_counter()
            tab = _open(browser, f"{url}/sdp-and-nmf?data=blobs&n=5000&groups=5&k=5&separation={separation}")
            seen = []
            while not re.match("The SDP (?!was stopped)", tab.evaluate(_HEADLINE) or ""):
                if (more := tab.get_by_role("button", name="Keep going")).count():
                    more.click()
                tab.wait_for_timeout(500)
                seen.append((time.perf_counter() - start, float(tab.evaluate(read_bound) or 0)))
            first = next(seconds for seconds, bound in seen if bound)
            last = max(bound for _, bound in seen)  # there is none while the page is redrawn
            near = next(seconds for seconds, bound in seen if bound >= 0.99 * last)
            row(separation, f"{first:.0f}", f"{near:.0f}")
            tab.close()


def visitors(browser: Browser) -> None:
    header("another visitor's proof", "a change of k alone", "beside the proof", "ratio")
    with serve() as (url, _):
        tab = _open(browser, f"{url}/?data=blobs&k=3", reduced_motion="reduce")

        def click_time() -> float:
            return median(_change_k(tab, way, rest=0.5) for way in ("Up", "Down") * 6)

        proofs = {"digits, k = 10": "data=digits", "blocks of 100,000 × 10": "data=blobs&n=100000&dimensions=10"}
        for title, query in proofs.items():
            alone = click_time()
            other = _open(browser, f"{url}/?{query}", reduced_motion="reduce")
            other.get_by_role("button", name="Keep going").click()
            beside = click_time()
            other.get_by_role("button", name="Stop").click()
            other.close()
            row(title, f"{alone:.2f} s", f"{beside:.2f} s", f"{beside / alone:.2f}")


def growth(browser: Browser) -> None:
    """One visit to every page, at 100,000 and a million rows of ten columns. Memory is the server's peak so far."""
    measured = []
    for n in (100_000, 1_000_000):
        with serve() as (url, pid):
            _open(browser, url).close()
            base, start = _peak(pid), time.perf_counter()
            tab = _open(browser, f"{url}/?data=blobs&n={n}&dimensions=10", reduced_motion="reduce")
            tab.wait_for_function(f"{STAGE}?.data")
            first = time.perf_counter() - start, _peak(pid) - base
            measured.append([first, *((_visit(tab, page, 3, 120), _peak(pid) - base) for page in PAGES[:-1])])
            tab.close()
    header("page", "100,000 rows", "1,000,000 rows", "time ratio", "memory added", "memory ratio")
    for page, (t, m), (time10, memory10) in zip(("Cluster", *PAGES[:-1]), *measured, strict=True):
        row(
            page,
            f"{t:.1f} s",
            f"{time10:.1f} s",
            f"{time10 / t:.1f}",
            f"{m:.0f} → {memory10:.0f} MB",
            f"{memory10 / m:.1f}",
        )


def leaving(browser: Browser) -> None:
    """The server's memory before four tabs come, with a table of 500,000 × 10 each, and 90 s after they close."""
    with serve() as (url, pid):
        with _open(browser, url) as first:  # so that the proofs' libraries are loaded
            first.get_by_role("button", name="Certificate").wait_for()
        memory = [psutil.Process(pid).memory_info().rss]
        links = [f"{url}/?data=blobs&n=500000&dimensions=10&draw={draw}&start=farthest" for draw in range(4)]
        tabs = [_open(browser, link, reduced_motion="reduce") for link in links]
        memory.append(psutil.Process(pid).memory_info().rss)
        for tab in tabs:
            tab.close()
        time.sleep(90)
        memory.append(psutil.Process(pid).memory_info().rss)
    header("before", "with four tabs", "90 s after")
    row(*(f"{size / 1e6:.0f} MB" for size in memory))


def _open(browser: Browser, url: str, **options: str) -> Page:
    tab = browser.new_page(viewport=SCREEN, **options)  # type: ignore[arg-type]
    tab.set_default_timeout(300_000)
    tab.goto(url)
    tab.wait_for_function(_PICTURE)
    return tab


def _rate(tab: Page, before: str, each: str) -> float:
    return tab.evaluate(f"() => {{ const s = {STAGE}; {before}; return ({_FRAME_RATE})((i) => {{ {each} }}) }}")


def _timed(tab: Page, act: str, done: str, rest: float, patience: float = 15) -> float:
    """Seconds, by the page's own clock, from an action to the first frame at which `done` is true."""
    seconds = tab.evaluate(f"""() => new Promise((resolve, reject) => {{
        setTimeout(() => reject(new Error("No picture came.")), {1000 * patience});
        const start = performance.now(), before = {_HEADLINE};
        {act};
        const look = () => ({done}) ? resolve((performance.now() - start) / 1000) : requestAnimationFrame(look);
        requestAnimationFrame(look);
    }})""")
    tab.wait_for_timeout(1000 * rest)
    return seconds


def _change_k(tab: Page, way: str, rest: float = 1.5) -> float:
    button = f"[class*=st-key-k] [data-testid=stNumberInputStep{way}]"
    tab.locator(button).wait_for()
    tab.wait_for_function(f"{STAGE}?.data")
    act = f"const k = {STAGE}.data.run.k; document.querySelector('{button}').click()"
    return _timed(tab, act, f"({STAGE}?.data.run.k ?? k) !== k", rest)


def _visit(tab: Page, page: str, rest: float, patience: float = 15) -> float:
    menu = "stTopNavLink"
    if not tab.get_by_test_id(menu).get_by_text(page, exact=True).count():
        tab.get_by_test_id("stTopNavSection").get_by_text("Learn").click()
        menu = "stTopNavPopover"
    link = tab.get_by_test_id(menu).get_by_text(page, exact=True)
    link.evaluate("(link) => { window.pageLink = link }")
    act = "window.pageLink.click()"
    return _timed(tab, act, f"({_HEADLINE} ?? before) !== before && {_PICTURE}", rest, patience)


def _peak(pid: int) -> float:
    """In MB. Only Linux keeps the peak; elsewhere this is the memory now."""
    if (status := Path(f"/proc/{pid}/status")).exists():
        return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1e3
    return psutil.Process(pid).memory_info().rss / 1e6


if __name__ == "__main__":
    parts: dict[str, Callable[[Browser], None]] = {
        f.__name__: f for f in (frames, launch, clicks, first_chart, sdp_page, visitors, growth, leaving)
    }
    with chromium() as running:
        for part in sys.argv[1:] or parts:
            parts[part](running)
