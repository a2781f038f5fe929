"""Pictures saved from the pages."""

import numpy as np
from PIL import Image

from explorer_core.palette import BOUND
from tests.browsing import Stage

# Notes every text that is drawn on a canvas outside the page, which is how a picture file is put together.
SPY = """() => {
    const { fillText } = CanvasRenderingContext2D.prototype;
    window.written = [];
    CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
        if (!this.canvas.isConnected) window.written.push(text);
        fillText.call(this, text, ...place);
    };
}"""


def saved(tab, click):
    """The picture's pixels, and the words around it."""
    tab.evaluate(SPY)
    with tab.expect_download() as download:
        click()
    return np.asarray(Image.open(download.value.path())), " ".join(tab.evaluate("window.written"))


def test_the_stage_saves_the_result_whichever_frame_is_showing(new_tab):
    stage = Stage(tab := new_tab())
    at_the_end, words = saved(tab, lambda: stage.end().press("Save as PNG"))
    stage.read("s.player.jump(0)")
    at_the_start, _ = saved(tab, lambda: stage.press("Save as PNG"))
    assert np.array_equal(at_the_start, at_the_end)
    assert stage.read("s.player.position") == 0
    assert at_the_end.shape[1] >= 3 * stage.read("s.plot.width")
    assert tab.locator(".headline").inner_text() in words
    assert all(f"Cluster {j}" in words for j in (1, 2, 3))


def test_a_chart_saves_on_its_background_with_its_title(new_tab):
    tab = new_tab("/your-data", color_scheme="dark")
    chart = tab.locator(".st-key-shares .js-plotly-plot")
    chart.hover()
    pixels, words = saved(tab, chart.locator(".modebar-btn").click)
    assert "of the distance between rows" in words
    assert pixels.shape[1] >= 3 * chart.bounding_box()["width"]
    assert (pixels[..., 3] == 255).all()
    assert pixels[0, 0, :3].max() < 50
    assert (pixels[..., :3] == list(bytes.fromhex(BOUND[1:]))).all(axis=2).mean() > 0.01
