"""Driving the app without a browser, through Streamlit's AppTest."""

import html
import json
import re

import numpy as np
from streamlit.testing.v1 import AppTest

from tests.support import ROOT


def open_app(page="cluster", table=None, **link):
    """The app on pages/<page>.py, with a link's settings (data="blobs", k=4, n=200), and a CSV text uploaded."""
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
    app.query_params.update({name: str(value) for name, value in link.items()})
    checked(app.run())  # before its first run AppTest knows no pages, and would run one without app.py
    if table is not None:
        upload(app, table)
        for name in ("k", "objective", "start", "seed"):  # a file starts from the defaults
            if name in link:
                control(app, name).set_value(link[name]).run()
    return checked(app) if page == "cluster" else visit(app, page)


def control(app, key):
    """The widget that `page.control` made under this key."""
    (widget,) = [node for node in app._tree if str(getattr(node, "key", "")).split("@")[0] == key]
    return widget


def visit(app, page):
    return checked(app.switch_page(f"pages/{page}.py").run())


def upload(app, content, name="points.csv"):
    control(app, "source").set_value("Your file").run()
    data = content.encode() if isinstance(content, str) else content
    return checked(app.sidebar.file_uploader[0].set_value((name, data, "text/csv")).run())


def settle(app, agreement=False):
    """Wait for the page's background jobs, and for those that their results start, and show the page again.

    The search for other groupings takes long to run out, so it is stopped unless it is asked for.
    """
    for _ in range(10):
        if not agreement and (searching := app.session_state["visit"].jobs.get("agreement")):
            searching[1].stop()
        jobs = [job for _, job in app.session_state["visit"].jobs.values()]
        for job in jobs:
            assert job.wait(120)
        checked(app.run())
        if all(job in jobs for _, job in app.session_state["visit"].jobs.values()):
            break
    return app


def checked(app):
    assert not app.exception, [*app.exception[0].stack_trace, app.exception[0].value]
    return app


def words(app, kind=""):
    """The page's sentences as one text: all, or those of a kind (headline, text, caption, notice, problem)."""
    bodies = [element.proto.body for element in app.get("html")]
    wanted = [body for body in bodies if re.match(rf'<\w+ class="[^"]*{kind}', body)]
    return "\n".join(html.unescape(re.sub("<[^>]+>", "", body.replace("</li>", "\n"))) for body in wanted)


def charts(app):
    return [json.loads(chart.proto.spec) for chart in app.get("plotly_chart")]


def canvas_data(app, name):
    """What Python handed to the canvas component of this name, arrays and all."""
    (payload,) = [c.proto.bytes for c in app.get("bidi_component") if c.proto.component_name == name]
    start = 8 + int.from_bytes(payload[:8], "little")

    def array(item):
        if "$array" not in item:
            return item
        dtype, size = "<f8" if item["$array"] == "f" else "<i4", int(np.prod(item["shape"]))
        return np.frombuffer(payload, dtype, size, start + item["offset"]).reshape(item["shape"])

    return json.loads(payload[8:start], object_hook=array)["data"]
