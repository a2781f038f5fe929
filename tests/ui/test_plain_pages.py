"""With a user's own file, the pages use the user's words, agree with each other and lead to the slides."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from explorer_core.ui import current
from tests.apps import canvas_data, charts, checked, control, open_app, settle, upload, visit, words
from tests.support import ROOT

JARGON = re.compile(r"\b(rows?|costs?|cheap\w*)\b", re.IGNORECASE)
# Where "row" is an address in the file or part of its layout, and the control that asks what a row is.
ABOUT_THE_FILE = re.compile(
    r"\brows? (\d|%|number)|\d rows(,| and) \d+ columns?|in every row|Rows in the header|^\d+ rows?( \(automatic\))?$"
    r"|^The rows are$|^Row$",
    re.IGNORECASE,
)


def table():
    """Three groups, with a gap, a long tail, an extreme value and a column that never changes."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"id": [f"P{i}" for i in range(36)], "ward": list("AB") * 18, "year": 2020})
    frame["age"] = (np.repeat([20, 45, 70], 12) + rng.normal(0, 2, 36)).round(1)
    frame["pulse"] = (np.repeat([60, 90, 70], 12) + rng.normal(0, 2, 36)).round(1)
    frame["days"] = rng.lognormal(1, 1, 36).round(1)
    frame.loc[3, "pulse"], frame.loc[5, "days"] = np.nan, 400
    return frame


def texts():
    things = ["card was declined at the shop", "parcel has not arrived yet", "password reset link is broken"]
    ends = [
        f"{when}, {plea}" for when in ("today", "again", "since Monday") for plea in ("help", "thanks", "why", "sorry")
    ]
    return pd.DataFrame({"message": [f"Hello, my {thing} {end}" for thing in things for end in ends]})


def shown(app):
    """Every sentence, label, option, heading of a table and text of a chart on the page."""
    yield from words(app).splitlines()
    for node in app._tree:
        proto = getattr(node, "proto", None)
        yield from (getattr(proto, field, "") for field in ("label", "help", "placeholder"))
        yield from (getattr(option, "content", option) for option in getattr(proto, "options", ()))
    for grid in (*app.dataframe, *app.table):
        yield from map(str, grid.value.columns)
    yield from re.findall(r'"(?:text|name|hovertemplate)": "([^"]*)"', json.dumps(charts(app)))


def on_tab(app, title):
    app.session_state["results-tab"] = title
    return checked(app.run())


@pytest.mark.parametrize("make", [table, texts])
def test_no_page_speaks_of_rows_or_costs(make, monkeypatch):
    for limit in ("PROOF_SECONDS", "AGREEMENT_SECONDS"):
        monkeypatch.setattr(current, limit, 1.0)
    content = make().to_csv(index=False).encode()
    app = upload(open_app("results", data="blobs", n=30), content, "ward.csv")
    control(visit(app, "results"), "k").set_value(3).run()
    control(app, "words-rows_are").set_value("patients").run()
    app.session_state["visit"].scratch["survey up to"] = 4
    said = {*shown(settle(visit(app, "choose_k"))), *shown(visit(app, "data"))}

    settle(visit(app, "cluster"), agreement=True)
    app.session_state["proof-fold"] = app.session_state["fold"] = True
    stage = canvas_data(checked(app.run()), "stage")
    said |= {
        *shown(app),
        stage["space"]["sentence"],
        *(stage["run"][key] for key in ("beginning", "ending", "costName")),
    }
    assert "It contains your" in words(app)

    for title in [tab.label for tab in visit(app, "results").main.tabs]:
        said |= {*shown(on_tab(app, title))}
    control(on_tab(app, "New data"), "new_rows").set_value(("later.csv", content, "text/csv"))
    assert on_tab(app, "New data").session_state["visit"].jobs["refit"][1].wait(120)
    said |= {*shown(on_tab(app, "New data"))}
    assert "patients of “later.csv”" in words(app)

    assert [text for text in sorted(map(str, said)) if JARGON.search(ABOUT_THE_FILE.sub("", text))] == []


def test_one_button_leads_from_an_upload_to_the_results_and_one_from_there_to_the_slides():
    def primary(app):
        return [each for each in (*app.main.button, *app.get("download_button")) if each.proto.type == "primary"]

    app = open_app(table="x\n0\n1\n10\n11\n", k=2)
    assert ([link.proto.page for link in app.get("page_link")], primary(app)) == (["your-results"], [])
    (onwards,) = primary(visit(app, "results"))
    assert [button.proto.label for button in primary(checked(onwards.click().run()))] == ["Slides (PowerPoint)"]


def test_choose_k_says_of_the_groups_in_use_what_results_says():
    points = np.random.default_rng(0).normal(size=(40, 6)) + np.repeat([0, 8], 20)[:, None]
    app = open_app("results", pd.DataFrame(points, columns=list("abcdef")).to_csv(index=False), k=4)
    app.session_state["visit"].scratch["survey up to"] = 4
    advice = words(settle(visit(app, "choose_k")), "text")
    assert "There are real groups: the rows thin out between these 2" in advice
    assert "The 4 groups in use blend into each other." in advice
    assert "The clusters blend into each other" in words(on_tab(visit(app, "results"), "Table"))


def test_every_fold_is_the_one_that_stays_as_it_was_left():
    sources = [*(ROOT / "pages").glob("*.py"), *(ROOT / "explorer_core").rglob("*.py")]
    assert [path.name for path in sources if ".expander(" in path.read_text(encoding="utf-8")] == ["page.py"]
