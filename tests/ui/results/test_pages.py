import json
from dataclasses import replace

import numpy as np
import pytest

from explorer_core.workspace.project import read_project, write_project
from tests.analysis.support import AWKWARD, awkward_csv
from tests.apps import charts, checked, control, open_app, settle, visit, words

TABS = ("Profiles", "Rules", "Distributions", "Table", "Compare", "Runs", "New data", "Download")
FOUR = "x\n0\n1\n10\n11\n"


def tab(app, name):
    app.session_state["results-tab"] = name
    return checked(app.run())


def first_line(app):
    """Of the clustered columns' profile."""
    return [chart["data"][0] for chart in charts(app) if chart["data"][0]["type"] == "heatmap"][-1]["text"][0]


def choose_k(up_to, **link):
    app = open_app("results", **link)
    app.session_state["visit"].scratch["survey up to"] = up_to
    return settle(visit(app, "choose_k"))


def test_choose_k_fills_in_and_one_click_takes_a_k():
    app = choose_k(4, data="blobs", groups=3, separation=9, n=45, k=2)
    assert words(app, "headline").startswith("Work with 3 groups")
    assert "There are real groups" in words(app, "text")
    assert len(charts(app)) == 4
    numbers = app.table[0].value
    assert (numbers[1:] != "").all(axis=None)
    costs, bounds = (numbers[name].str.replace(",", "").astype(float) for name in ("Cost", "Proven bound"))
    assert (bounds <= costs).all()
    shown = app.table[0].value["Cost"].tolist()

    checked(app.button(key="take-4").click().run())
    assert control(app, "k").value == 4
    checked(next(button for button in app.button if button.label == "Use k = 3").click().run())
    assert f"at a cost of {shown[2]}." in words(visit(app, "results"))


def test_choose_k_never_shows_the_advice_for_other_data():
    app = choose_k(4, data="blobs", groups=2, separation=9, n=40)
    control(app, "generate").set_value("uniform").run()
    assert "real groups" not in words(checked(app), "text")


def test_choose_k_warns_of_code_columns_and_still_offers_a_k_without_them():
    rng = np.random.default_rng(0)
    rows = (f"{i % 2 + 1},{x:.3f},{y:.3f}" for i, (x, y) in enumerate(rng.uniform(size=(40, 2))))
    app = choose_k(4, table="\n".join(["Channel,x,y", *rows]), k=5)
    assert "“Channel” may hold codes" in words(app, "notice")
    settle(app.button(key="remedy_coded").click().run())
    assert "no clear groups" in words(app, "text")
    assert any(button.label.startswith("Use k = ") for button in app.button)


def test_the_first_points_silhouette_is_the_same_in_the_plot_and_the_table():
    app = tab(open_app("results", FOUR, k=2), "Table")
    assert "the mean silhouette is 0.90." in words(app)
    plotted = {row: y for trace in charts(app)[0]["data"] for row, y in zip(trace["text"], trace["y"], strict=True)}
    assert plotted["Row 1"] == pytest.approx(0.90476, abs=5e-6)
    assert app.dataframe[0].value["Silhouette"][0] == plotted["Row 1"]


def test_iris_has_its_known_sizes_sites_and_index():
    app = open_app("results")
    assert words(app, "headline").startswith("150 rows fall into 3 clusters of 38 to 62")
    assert "50 rows (33%)\nLow “petal length (cm)” (1.46 against 3.76 overall)" in words(app)
    assert "Not clustered on: “species” is “setosa” in 100% of rows" in words(app)
    assert first_line(app) == ["1.46", "4.39", "5.74", "3.76"]
    control(app, "medians").set_value(True).run()
    assert first_line(app)[::3] == ["1.5", "4.35"]
    np.testing.assert_allclose(app.dataframe[0].value["Cluster 1"], [5.006, 3.428, 1.462, 0.246])
    assert "largely match “species”: the adjusted Rand index is 0.730." in words(tab(app, "Compare"))
    tab(app, "Table").text_input(key="search").set_value("VIRGIN")
    tab(app, "Table").multiselect[0].set_value([2])
    assert len(tab(app, "Table").dataframe[0].value) == 36


def test_names_reach_every_tab_stay_text_and_belong_to_one_clustering():
    app = open_app("results", awkward_csv(), k=3)
    for j, name in enumerate(AWKWARD, 1):
        control(app, f"name-{j}").set_value(name).run()
    assert "“<b>x</b>”" in words(app)
    for name in ("Profiles", "Distributions", "Table", "Compare"):
        drawn = json.dumps(charts(tab(app, name)), ensure_ascii=False)
        assert "2 · &lt;b&gt;x&lt;/b&gt;" in drawn
        assert "<b>x" not in drawn
        assert not any("<b>x" in element.proto.body for element in app.get("html"))
    assert set(tab(app, "Table").dataframe[0].value["Cluster"]) == set(AWKWARD)
    control(app, "k").set_value(2)
    assert control(tab(app, "Profiles"), "name-2").value == "Cluster 2"
    assert control(control(app, "k").set_value(3).run(), "name-2").value == AWKWARD[1]


def test_one_click_takes_the_suggested_names_but_keeps_the_users_own():
    app = open_app("results", FOUR, k=2)
    control(app, "name-1").set_value("Mine").run()
    checked(app.button(key="use-names").click().run())
    assert [control(app, f"name-{j}").value for j in (1, 2)] == ["Mine", "High x"]
    assert "use-names" not in [button.key for button in app.button]


def test_the_size_of_the_rules_changes_their_accuracy():
    app = tab(open_app("results"), "Rules")
    control(app, "rule-count").set_value(2)
    assert "2 rules put 75% of the rows in the right cluster." in words(tab(app, "Rules"))
    assert "No rule finds this cluster." in words(app)
    assert app.code[0].value.count("\n  THEN") == 2
    control(app, "dialect").set_value("mysql").run()
    assert "`petal width (cm)`" in app.code[0].value


def test_a_kept_run_is_compared_with_a_later_one_and_is_part_of_the_project():
    app = tab(open_app("results", "name,x\nAl,0\nBo,1\nCy,10\nDi,11\nEd,16\n", k=2), "Runs")
    app.button(key="keep-run").click()
    assert "No row changed cluster" in words(tab(app, "Runs"))
    control(app, "k").set_value(3)
    assert "1 of 5 rows (20%) changed cluster.\nChanged since then: k from 2 to 3." in words(tab(app, "Runs"))
    assert app.dataframe[0].value["Row"].tolist() == ["Ed"]
    work = app.session_state["visit"].tab_state.current
    assert read_project(write_project(work))[0].kept_runs == work.kept_runs
    app.button(key="remove-run").click()
    assert "Keep this run, then" in words(tab(app, "Runs"))


def test_a_run_of_other_rows_is_not_compared():
    app = tab(open_app("results", data="blobs", n=30), "Runs")
    app.button(key="keep-run").click()
    tab_state = tab(app, "Runs").session_state["visit"].tab_state
    source = tab_state.current.spec.source
    other = replace(source, recipe=replace(source.recipe, separation=source.recipe.separation + 1))
    app.session_state["visit"].tab_state = tab_state.editing(tab_state.current.changed(source=other))
    assert "was made from other data" in words(tab(app, "Runs"), "notice")


def wide():
    X = np.random.default_rng(0).normal(size=(12, 300)).round(3)
    return "\n".join(",".join(map(str, line)) for line in [[f"c{i}" for i in range(300)], *X])


@pytest.mark.parametrize(
    ("table", "k", "headline"),
    [("x,y\n3,4\n", 1, "One cluster holds"), (FOUR, 4, "4 rows fall into 4"), (wide(), 2, "12 rows fall into 2")],
    ids=["one row", "k = n", "wide"],
)
def test_every_tab_and_choose_k_take_the_extremes(table, k, headline):
    app = open_app("results", table, k=k)
    for name in TABS:
        assert words(tab(app, name), "headline").startswith(headline)
        assert not words(app, "problem")
    app.session_state["visit"].scratch["survey up to"] = 4
    assert words(settle(visit(app, "choose_k")), "headline").startswith(("There are", "Work with 2"))
