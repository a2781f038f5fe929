"""One server and one browser for all the browser tests."""

import os

import pytest
from playwright.sync_api import expect

from benchmarks.serving import CHROMIUM, SCREEN, chromium, serve
from tests.jobs import stop_every_job

# The tests run side by side, a process to a core. This is read when NumPy is first imported.
os.environ.setdefault("OMP_NUM_THREADS", "1")

PATIENCE = 60_000  # milliseconds: a busy machine makes these tests slow, never red
USUAL_WINDOW = {"viewport": SCREEN, "reduced_motion": "reduce"}  # drawn without a GPU, animation takes a whole core


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="session", autouse=True)
def _data_folder(tmp_path_factory):
    """No test, and no process that one starts, writes to the user's own."""
    os.environ["CLUSTER_EXPLORER_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(autouse=True)
def _no_job_outlasts_its_test():
    yield
    stop_every_job()


@pytest.fixture(scope="session")
def browser():
    if CHROMIUM is None:
        refuse = pytest.fail if os.environ.get("CI") else pytest.skip
        refuse("No browser: put `chromium` on PATH (on Debian, `apt-get install chromium`).")
    expect.set_options(timeout=PATIENCE)
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def server(browser):
    with serve() as (url, _):
        yield url


@pytest.fixture(scope="session")
def call_script(browser, server):
    """`call_script(["cost"], "(squared) => totalOf(squared, MEANS)", [1, 4])` calls a function in the browser, with
    the exports of these modules of web/ in scope.
    """
    from explorer_core.ui.widgets.canvas import modules_folder

    tab = browser.new_page()
    tab.goto(f"{server}/_stcore/health")

    def call(modules, function, *args):
        addresses = [f"/{modules_folder()}/{name}.js" for name in modules]
        return tab.evaluate(
            """async ([addresses, source, args]) => {
                const scope = Object.assign({}, ...(await Promise.all(addresses.map((address) => import(address)))));
                return new Function("scope", `with (scope) return ${source}`)(scope)(...args);
            }""",
            [addresses, function, list(args)],
        )

    yield call
    tab.close()


@pytest.fixture(scope="session")
def window_with(browser):
    """One window for each set of options, so that Streamlit's scripts are fetched and compiled once."""
    windows = {}

    def window(options):
        if repr(options) not in windows:
            windows[repr(options)] = browser.new_context(**(USUAL_WINDOW | options))
            # Or every tab would spend a second on getting Plotly ready: see web/preload.js.
            saving_data = "Object.defineProperty(navigator, 'connection', {value: {saveData: true}})"
            windows[repr(options)].add_init_script(saving_data)
        return windows[repr(options)]

    return window


@pytest.fixture
def new_tab(window_with, server):
    """`new_tab("/choose-k?data=wine", has_touch=True)` is a new visitor. The test fails if a script throws, a
    fault shows or a request leaves the server.
    """
    tabs, faults = [], []

    def open_tab(path="/", url=server, **options):
        tab = window_with(options).new_page()
        tab.set_default_timeout(PATIENCE)
        tab.on("pageerror", lambda error: faults.append(error.stack))
        tab.on("request", lambda sent: sent.url.startswith((url, "data:", "blob:")) or faults.append(sent.url))
        tabs.append(tab)
        tab.goto(url + path)
        return tab

    yield open_tab
    for tab in tabs:
        if not tab.is_closed():
            faults += tab.locator(".fault, [data-testid=stException]").all_inner_texts()
        tab.close()
    assert not faults
