"""The modules reach the browser wherever the app is served, and never from another release."""

import shutil

from benchmarks.serving import serve, streamlit_run
from explorer_core.ui.widgets import canvas
from tests.browsing import Stage, go_to


def test_the_stage_loads_under_a_base_path(new_tab):
    *command, port_option = streamlit_run()
    with serve([*command, "--server.baseUrlPath=tools/clusters", port_option], base="/tools/clusters") as (url, _):
        tab = new_tab("/your-data", url=url)  # which fails on any request outside that path
        go_to(tab, "Cluster")
        assert Stage(tab).read("s.points.n") == 150


def test_a_changed_module_is_served_from_a_new_address(tmp_path, monkeypatch):
    monkeypatch.setattr(canvas, "WEB", shutil.copytree(canvas.WEB, tmp_path / "web"))
    before = canvas.modules_folder.__wrapped__()
    (canvas.WEB / "stage" / "run.js").write_text("// the next release")
    assert canvas.modules_folder.__wrapped__() != before
