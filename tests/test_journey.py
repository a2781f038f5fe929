"""The product's main job from end to end, in a browser: upload, play every objective, open the heatmaps."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from explorer_core import cluster, verify
from explorer_core.data.generators import generate
from explorer_core.problem.objectives import CHOICES, resolve, title
from explorer_core.spec import GeneratorOptions
from tests.browsing import Stage, choose_objective, go_to, headline, k_field, open_scene, set_k, upload
from tests.support import SHARED


@pytest.fixture
def penguins(tmp_path):
    """The Palmer penguins or, where they are absent, a file of the same shape: 344 rows, two of them empty."""
    if (real := SHARED / "user-files" / "penguins.csv").exists():
        return real
    frame = pd.DataFrame(generate("blobs", GeneratorOptions(n=344, dimensions=4, groups=3)))
    frame.iloc[[3, 271], :4] = None
    frame.to_csv(tmp_path / "penguins.csv", index=False)
    return tmp_path / "penguins.csv"


def test_from_an_upload_to_the_three_heatmaps(new_tab, penguins):
    tab = new_tab()
    upload(tab, penguins)
    set_k(tab, 2)
    headline(tab).to_contain_text(re.compile("2 groups explain .* the 342 points of penguins.csv"))
    expect(tab.get_by_text("342 of 344 rows").first).to_be_visible()
    set_k(tab, 3)
    stage = Stage(tab)
    stage.press("Tools")
    stage.node.get_by_label("Speed").select_option("4")
    tab.get_by_text("Sizes, sites and solver").click()
    tab.get_by_role("tab", name="Solver").click()
    for choice in CHOICES:
        objective, on_rows = resolve(choice)
        choose_objective(tab, choice)
        caption = tab.get_by_text(f"{title(objective, on_rows)} on 342 of 344 rows")
        expect(caption).to_be_visible()
        expect(tab.locator(".headline")).to_contain_text("3 groups")
        stage.shows(cluster([[0], [1], [2]], 3, choice))
        stage.press("Play")
        stage.until("s.player.played && s.player.ended")
        expect(stage.node.locator(".phase")).to_have_text("Done")
        expect(caption).to_contain_text(f"with a spread of {stage.node.locator('.cost').inner_text().split()[-1]}.")
        for overlay in ("Voronoi", "Delaunay"):
            picture = "(s.plot.paint(), s.plot.canvas.toDataURL())"
            drawn = stage.read(picture)
            stage.press(overlay)
            assert stage.read(picture) != drawn
            stage.press(overlay)
            assert stage.read(picture) == drawn

    go_to(tab, "SDP and NMF")
    for name in ("partition", "sdp", "nmf"):
        expect(tab.locator(f".st-key-heatmap-{name} .heatmaplayer image").first).to_be_visible()
    assert "penguins" not in tab.url


def test_a_link_reopens_the_picture_and_back_goes_back(new_tab):
    tab = new_tab("/?data=moons&n=80")
    set_k(tab, 4)
    choose_objective(tab, "center")
    headline(tab).to_contain_text("In 4 groups, the farthest of the 80 points of Moons")
    sentence = tab.locator(".headline").inner_text()
    go_to(tab, "Data")
    expect(tab).to_have_url(re.compile(r"/your-data\?data=moons&k=4&objective=center"))
    tab.reload()
    expect(k_field(tab)).to_have_value("4")
    tab.go_back()
    headline(tab).to_have_text(sentence)


def test_the_data_can_change_in_the_middle_of_a_proof(new_tab):
    """A running proof polls the server, and no poll may bring back an earlier k."""
    tab = new_tab("/?data=digits&k=9&start=random")
    tab.get_by_role("button", name="Stop").wait_for()
    open_scene(tab, "Outlier: mean")
    tab.get_by_role("button", name="Next scene").click()
    expect(tab.get_by_text("k-median on 24 rows")).to_be_visible()
    expect(tab.locator(".verdict")).to_contain_text("into 2 groups")
    expect(k_field(tab)).to_have_value("2")
    tab.get_by_role("button", name="Certificate").click()
    expect(tab.get_by_text("It contains your 24 rows")).to_be_visible()
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Download the certificate").click()
    checked = verify(download.value.path())
    assert (checked.objective, checked.k, checked.rows) == ("median", 2, 24)
