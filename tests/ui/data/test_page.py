"""The Data page, the sidebar's file picker, and the parts that the Results page borrows."""

import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from explorer_core.cli import main
from explorer_core.data.prepare import prepare
from explorer_core.figures.column_shares import shares_figure, shares_sentence
from explorer_core.readers.table import Table
from explorer_core.spec import Preparation
from tests import browsing
from tests.apps import charts, checked, control, open_app, upload, visit, words
from tests.data.files import LONG, prepared, workbook
from tests.support import ROOT

PEOPLE = "id,name,age,pay,shop\n" + "".join(
    f"{i:04},P{i},{'' if i == 3 else 20 + i * 7 % 40},{1000 * (i * 5 % 23)},{'ab'[i % 2]}\n" for i in range(1, 21)
)


def data_of(app):
    return app.session_state["visit"].dataset


def edit_column(app, name, what, value):
    table = data_of(app).table
    app.selectbox(key=f"column-{table.key}").set_value(name).run()
    return checked(control(app, f"{what}-{table.position(name)}").set_value(value).run())


def listing(app, column):
    return next(frame.value for frame in app.dataframe if column in frame.value)


def test_the_page_says_what_counts_and_what_was_left_out():
    app = open_app("data", PEOPLE)
    assert words(app, "headline") == "Both columns count equally in the distance between rows."
    assert "19 of 20 rows and 2 of 5 columns are used" in words(app)
    assert listing(app, "Why").to_numpy().tolist() == [[3, "P3", 4, "No value for “age”."]]
    assert listing(app, "What it is")["What it is"].tolist()[:3] == ["an ID or a code", "text", "numbers"]
    assert listing(app, "id")["id"].iloc[0] == "0001"

    app.segmented_control(key="scale").set_value("none").run()
    assert words(app, "headline").startswith("“pay” makes over 99.9% of the distance")
    assert charts(app)[0]["data"][-1]["text"] == ["over 99.9%", "under 0.1%"]
    app.radio(key="missing").set_value("median").run()
    edit_column(app, "pay", "use", "log")
    edit_column(app, "shop", "use", "category")
    assert (data_of(app).X.shape, data_of(app).X.max() < 60) == ((20, 4), True)
    control(app, "columns").set_value(["age", "shop"]).run()
    assert data_of(visit(visit(app, "cluster"), "data")).names == ("age", "shop = a", "shop = b")


def test_emptying_the_columns_keeps_the_data_until_one_is_chosen():
    app = open_app("data")
    checked(app.multiselect(key="columns").set_value([]).run())
    assert (app.multiselect(key="columns").value, len(data_of(app).names)) == ([], 4)
    app.multiselect(key="columns").set_value(["petal width (cm)"]).run()
    assert "is the only column in use" in words(app, "headline")


def test_an_upload_outlasts_a_change_of_k_a_page_and_a_bad_file():
    app = open_app("data", "x\n0\n1\n10\n11", k=2)

    def cost():
        return [*app.session_state["visit"].shelves["fit"].values()][-1].cost

    visit(app, "cluster")
    assert cost() == 1
    control(app, "k").set_value(3).run()
    assert cost() == 0.5
    for content, cause in [(b"%PDF-1.4", "a PDF"), ("a,b\np,q", "no numeric column")]:
        upload(visit(app, "data"), content, "bad.csv")
        assert words(app, "problem").startswith("bad.csv was not loaded.")
        assert cause in words(app, "problem")
        assert data_of(app).X.tolist() == [[0], [1], [10], [11]]


def test_a_pasted_table_and_one_click_for_a_number_that_reads_two_ways():
    app = open_app("data")
    app.segmented_control(key="source").set_value("Your file").run()
    app.text_area(key="pasted").set_value("x\ty\n1,234\t1\n2,345\t2\n3,456\t-999\n4,567\t4\n")
    checked(app.button(key="use_pasted").click().run())
    assert "“1,234” in “x” was read as 1234" in words(app, "notice")
    checked(app.button(key="other_decimal").click().run())
    assert data_of(app).values.tolist() == [[1.234, 1], [2.345, 2], [4.567, 4]]
    assert "Is that right?" not in words(app, "notice")
    checked(app.button(key="keep_codes").click().run())
    assert data_of(app).values[:, 1].tolist() == [1, 2, -999, 4]


def test_the_encoding_is_asked_for_before_any_garbled_name_is_shown():
    app = open_app("data", "Доход,Расходы\n1,2\n3,5\n8,9\n".encode("cp1251"))
    assert (data_of(app).table.name, "Äîõîä" in words(app)) == ("Iris", False)
    checked(app.selectbox(key="asked_encoding").set_value("cp1251").run())
    assert (data_of(app).names, words(app, "problem")) == (("Доход", "Расходы"), "")


def test_a_files_own_weights_can_be_switched_off():
    app = open_app("data", "@relation r\n@attribute a real\n@data\n0,{3}\n10\n12\n")
    assert data_of(app).weights.tolist() == [3, 1, 1]
    app.session_state["fold"] = True
    checked(app.run())
    app.session_state["fold"] = True
    checked(control(app, "weight_column").set_value("").run())
    assert data_of(app).weights is None


def test_another_sheet_and_another_header():
    app = open_app("data", workbook(A=[["x"], [1], [2]], B=[[7, 8], [1, 2], [3, 5]]))
    checked(app.selectbox(key="read_sheet").set_value("B").run())
    assert data_of(app).values.shape == (3, 2)
    checked(visit(visit(app, "cluster"), "data").selectbox(key="read_header").set_value("Row 1").run())
    assert data_of(app).names == ("7", "8")


def test_a_refused_file_can_be_read_another_way():
    app = open_app("data", "x,y\n1,2,3,4\n5,6,7,9")
    assert (data_of(app).table.name, "Line 2 has 4 cells" in words(app, "problem")) == ("Iris", True)
    checked(app.selectbox(key="rescue_header").set_value("Row 1").run())
    assert (data_of(app).X.shape, words(app, "problem")) == ((2, 4), "")


def test_many_columns_are_chosen_by_leaving_some_out():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(6, 300))).add_prefix("g")
    app = open_app("data", frame.to_csv(index=False))
    assert charts(app)[0]["layout"]["yaxis"]["ticktext"][-1] == "287 more"
    checked(app.multiselect(key="unused").set_value(["g7"]).run())
    assert data_of(app).names == tuple(frame.columns.drop("g7"))
    checked(app.segmented_control(key=f"way-{data_of(app).table.key}").set_value("Only").run())
    checked(app.multiselect(key="columns").set_value(["g7", "g2"]).run())
    assert data_of(app).names == ("g2", "g7")


def test_columns_that_tie_are_not_said_to_have_a_winner():
    data = prepared(
        "a,b,rare\n" + "".join(f"{i * 7 % 30},{i * i},{int(i == 3)}\n" for i in range(30)), scale="balanced"
    )
    assert shares_sentence(data).startswith("2 of 3 columns count most, each with 50%")


def test_one_row():
    assert "All rows are the same" in words(open_app("data", "x,y\n1,2"), "headline")


def downloads(app, tab="Download"):
    app.session_state["results-tab"] = tab
    return checked(app.run())


def new_data(app):
    return downloads(app, "New data")


def test_the_code_on_the_results_page_gives_the_labels_on_the_screen(tmp_path, monkeypatch):
    app = open_app("data", PEOPLE, k=4, objective="median", seed=5)
    app.segmented_control(key="scale").set_value("range").run()
    snippet, line = (code.value for code in downloads(visit(app, "results")).code)
    shown = ([*app.session_state["visit"].shelves["fit"].values()][-1].labels + 1).tolist()
    monkeypatch.chdir(tmp_path)
    Path("points.csv").write_text(PEOPLE)
    names = {}
    exec(snippet, names)
    assert main(shlex.split(line)[1:]) == 0
    assert names["clusters"].dropna().tolist() == pd.read_csv("labels.csv")["cluster"].dropna().tolist() == shown


def test_new_rows_get_the_clustering_on_the_screen_or_a_saved_model():
    app = new_data(open_app("results", PEOPLE))

    def give(key, name, content):
        control(app, key).set_value((name, content, "text/plain"))
        return words(new_data(app))

    assert "needs “pay”" in give("new_rows", "new.csv", b"age\n30")
    assert "Labelled 1 of 2 rows" in give("new_rows", "new.csv", b"pay,age,shop\n900,20,north\n5,,north")
    version_1 = (ROOT / "tests/export/model-1.json").read_bytes()
    assert "1 · Young100%22 · Old0%0" in give("saved_model", "m.json", version_1)
    assert "not a saved model" in give("saved_model", "m.json", b"{")


def test_the_sidebar_and_the_page_import_no_reader():
    script = "import sys, explorer_core.ui.sidebar, explorer_core.ui.data.data_tabs; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True).stdout.split()
    assert "explorer_core.ui.file_source" in modules
    assert not {"explorer_core.readers.read", "pyarrow.csv", "python_calamine", "xlsxwriter"} & set(modules)


def test_users_text_stays_text_in_a_browser(new_tab, tmp_path):
    path = tmp_path / "![i](x).csv"
    path.write_text("<b>x</b>,![i](x),=1+1\n1,20,3\n2,10,5\n4,40,4\n")
    tab = new_tab("/your-data")
    browsing.upload(tab, path)
    for text in ("<b>x</b>", "![i](x)", "=1+1"):
        expect(tab.locator(".st-key-shares .ytick").get_by_text(text, exact=True)).to_be_visible()
    expect(tab.get_by_test_id("stMain").locator("img, b")).to_have_count(0)
    browsing.go_to(tab, "Cluster")
    browsing.go_to(tab, "Data")
    expect(tab.get_by_text("![i](x).csv: 3 of 3 rows")).to_be_visible()


def test_a_column_of_codes_is_pointed_out_above_the_picture_and_one_click_leaves_it_out():
    app = open_app("data", "region,spend\n" + "".join(f"{1 + i % 3},{i * 1.5}\n" for i in range(60)))
    assert "“region” may hold codes" in words(app, "notice")
    assert data_of(checked(app.button(key="remedy_coded").click().run())).names == ("spend",)


def test_many_columns_share_a_budget_of_dots_and_keep_their_ends():
    X = np.random.default_rng(0).normal(size=(1_000, 10))
    data = prepare(Table.from_frame(pd.DataFrame(X, columns=list("abcdefghij")), "wide"), Preparation(scale="none"))
    picture = shares_figure(data)
    strips = picture.data[:-1]
    assert picture.layout.xaxis.title.text == "Scaled values, centred (a sample of 80 and both ends)"
    assert all(80 <= len(strip.x) <= 82 for strip in strips)
    assert np.allclose(sorted(np.ptp(strip.x) for strip in strips), np.sort(np.ptp(X, axis=0)))


def test_an_upload_that_needs_scaling_is_balanced_until_another_is_chosen():
    app = open_app("data", PEOPLE)
    assert (control(app, "scale").value, data_of(app).scale) == ("auto", "balanced")
    control(app, "scale").set_value("standard").run()
    edit_column(app, "pay", "weight", 3.0)
    assert (data_of(app).scale, data_of(app).shares) == ("standard", {"age": 0.25, "pay": 0.75})
    assert data_of(edit_column(app, "pay", "use", "describe")).names == ("age",)


def test_answers_in_words_are_offered_and_their_order_can_be_changed():
    app = open_app("data", "q1,q2\nAgree,Often\nAgree,Never\nDisagree,Never\nDisagree,Often\nAgree,Often")
    checked(app.button(key="use_answers").click().run())
    assert listing(app, "Order")["Order"].tolist() == ["Disagree < Agree", "Never < Often"]
    edit_column(app, "q2", "order", ["Often"])  # on the way to another order
    assert words(app, "problem") == ""
    edit_column(app, "q2", "order", ["Often", "Never"])
    assert data_of(app).values[:, 1].tolist() == [1, 2, 2, 1, 1]


def test_a_row_is_left_out_with_a_click_that_can_be_undone():
    app = open_app("data", "pay\n" + "".join(f"{pay}\n" for pay in [*range(100, 900, 50), 666_666]))
    assert "It has 666,666 in “pay”" in words(app, "notice")
    checked(app.button(key="remedy_extreme").click().run())
    assert listing(app, "Why")["Why"].tolist() == ["You left it out."]
    assert len(data_of(checked(app.button(key="undo_remedy").click().run())).rows) == 17
    assert data_of(checked(control(app, "leave_out").set_value([2]).run())).left_out.tolist() == [2]


def test_a_long_table_is_spread_with_a_click_and_stays_so():
    app = open_app("data", LONG)
    checked(app.button(key="remedy_long").click().run())
    assert (data_of(app).names, data_of(app).scale) == (("Life span", "Income"), "balanced")
    edit_column(visit(visit(app, "cluster"), "data"), "Income", "use", "log")
    assert data_of(app).X.shape == (4, 2)
    assert data_of(checked(app.button(key="no_pivot").click().run())).names == ("Value",)


def test_new_rows_have_reading_controls_and_outlast_another_page():
    app = new_data(open_app("results", PEOPLE))
    book = workbook(Old=[["u", "v"], *[[i * i, i % 5] for i in range(12)]], New=[["age", "pay"], [30, 900]])
    control(app, "new_rows").set_value(("new.xlsx", book, "text/plain"))
    assert "The model needs" in words(new_data(app), "problem")
    control(app, "new_rows_sheet").set_value("New")
    assert "Labelled 1 of 1 row" in words(new_data(app))
    assert "Labelled 1 of 1 row" in words(new_data(visit(visit(app, "data"), "results")))
