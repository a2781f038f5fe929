"""Texts in the app."""

import pandas as pd

from explorer_core.data.invented_tickets import tickets
from tests.apps import checked, open_app, settle, visit, words

TICKETS = pd.DataFrame(tickets(60))


def test_tickets_open_as_named_topics_on_every_page():
    app = settle(open_app(table=TICKETS.to_csv(index=False), k=6))
    assert "sorted into topics by “message”" in words(app, "notice")
    assert words(app, "headline").startswith("The 60 messages of points.csv fall into 6 topics")
    assert "60 texts in “message”, compared by" in words(visit(app, "data"), "headline")

    titles = [tab.label for tab in visit(app, "results").main.tabs]
    assert titles[0] == "Topics"
    assert "Rules" not in titles
    assert words(app, "text").count("Key phrases:") == 6
    assert {"Unlock my login", "Card was charged twice"} <= {box.value for box in app.text_input}
    assert not any(" is a " in box.value for box in app.text_input)
    for title in titles[1:]:
        app.session_state["results-tab"] = title
        assert not words(checked(app.run()), "problem")
    assert "The model holds words from your texts: every part of a word" in words(app)


def test_a_table_of_numbers_with_sentences_gets_an_offer_and_a_way_back():
    app = open_app("data", TICKETS.assign(spend=TICKETS["hours to solve"] ** 2).to_csv(index=False))
    assert "60 texts" in words(checked(app.button("use_texts").click().run()), "headline")
    assert "holds sentences" in words(checked(app.button("plain_table").click().run()), "text")
