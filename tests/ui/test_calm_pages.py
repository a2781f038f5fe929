"""What the first screen offers, what the pages leave out, and that axe-core passes them."""

import os

import pytest

from benchmarks.controls import AXE, serious_findings
from tests.apps import charts, checked, open_app, settle, visit, words
from tests.browsing import Stage


@pytest.mark.parametrize(
    ("sample", "said"), [("customers", "4 groups"), ("cities", "8 depots"), ("tickets", "6 topics")]
)
def test_each_job_is_one_click_from_the_first_screen(sample, said):
    app = checked(open_app().button(key=f"job-{sample}").click().run())
    assert said in words(app, "headline")


def test_a_files_verdict_is_one_sentence_and_the_rest_is_one_click_away():
    app = settle(open_app(table="town,lat,lon\nA,50,1\nB,50,2\nC,51,9\nD,52,9\n", k=2))
    brief = words(app, "verdict")
    assert brief.startswith("No 2 ")
    assert ". " not in brief
    assert "proof_chart" not in [canvas.proto.component_name for canvas in app.get("bidi_component")]
    app.session_state["proof-fold"] = True
    assert "It contains your 4 places" in words(checked(app.run()))
    assert "proof_chart" in [canvas.proto.component_name for canvas in app.get("bidi_component")]


def test_results_has_no_tab_for_which_the_table_has_no_columns():
    app = open_app(table="x\n0.5\n1.5\n10.2\n11.7\n", k=2)
    assert "Compare" not in [tab.label for tab in visit(app, "results").main.tabs]


def test_choose_k_has_no_empty_chart_by_connection():
    (chart,) = charts(settle(open_app("choose_k", data="moons", n=40, distance="shape")))
    assert any(chart["data"][0]["y"])


def test_a_fold_that_was_opened_is_open_after_a_visit_to_another_page():
    def sites(app):
        return next(fold for fold in app.expander if fold.label == "The sites, in your units").proto

    app = open_app("results", "x\n0\n1\n10\n11\n", k=2)
    assert not sites(app).expanded
    states = app._tree.get_widget_states()  # AppTest cannot click an expander, so this is what a browser would send
    states.widgets.add(id=sites(app).id, bool_value=True)
    checked(app._run(states))
    assert sites(visit(visit(app, "data"), "results")).expanded


def test_axe_finds_nothing_serious_on_the_home_page_and_no_site_lies_under_its_buttons(new_tab):
    if not AXE.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No axe-core: run `npm install`.")
    stage = Stage(tab := new_tab("/?data=blobs&n=30&k=2"))
    stage.until("s.words.textContent")  # it has been drawn
    highest = stage.read("(s.plot.fit([0, 0, 1, 10]), s.plot.toScreen([1, 10])[1])")
    assert highest - 15 >= stage.read("s.corner.offsetTop + s.corner.offsetHeight")  # a site's radius is 15 pixels
    assert [finding for finding in serious_findings(tab) if finding[2]] == []
