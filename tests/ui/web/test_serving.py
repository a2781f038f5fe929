"""The modules reach the browser wherever the app is served, and never from another release."""

import shutil

from benchmarks.serving import SCREEN, serve, streamlit_run
from explorer_core.ui.streamlit_internals import chart_and_table_scripts
from explorer_core.ui.widgets import canvas
from tests.browsing import Stage, go_to
from tests.conftest import PATIENCE


def test_the_stage_loads_under_a_base_path(new_tab):
    *command, port_option = streamlit_run()
    with serve([*command, "--server.baseUrlPath=tools/clusters", port_option], base="/tools/clusters") as (url, _):
        tab = new_tab("/your-data", url=url)  # which fails on any request outside that path
        go_to(tab, "Cluster")
        assert Stage(tab).read("s.points.n") == 150


def test_plotly_is_made_ready_on_the_home_page_and_not_fetched_again(browser, server):
    with browser.new_context(viewport=SCREEN, reduced_motion="reduce") as window:
        tab, asked = window.new_page(), []
        tab.set_default_timeout(PATIENCE)
        tab.on("request", lambda sent: asked.append(sent.url))
        # The link's speed is given, as that of a busy machine varies.
        fast = "[{transferSize: 1e6, responseStart: 0, responseEnd: 1}]"
        tab.add_init_script(f"performance.getEntriesByType = (type) => (type === 'resource' ? {fast} : [])")
        tab.goto(server)
        tab.wait_for_selector("#js-plotly-tester", state="attached")  # which Plotly adds as it draws its first chart
        assert not tab.locator(".js-plotly-plot").count()
        go_to(tab, "Data")
        tab.wait_for_selector(".js-plotly-plot .main-svg")
    plotly, table = chart_and_table_scripts()
    assert asked.count(f"{server}/{plotly}") == asked.count(f"{server}/{table}") == 1
    assert all(address.startswith((server, "data:", "blob:")) for address in asked)


def test_a_changed_module_is_served_from_a_new_address(tmp_path, monkeypatch):
    monkeypatch.setattr(canvas, "WEB", shutil.copytree(canvas.WEB, tmp_path / "web"))
    before = canvas.modules_folder.__wrapped__()
    (canvas.WEB / "stage" / "run.js").write_text("// the next release")
    assert canvas.modules_folder.__wrapped__() != before
