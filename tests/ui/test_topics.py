"""Texts in the app."""

import re

import pandas as pd

from explorer_core.data.invented_tickets import tickets
from tests.apps import checked, control, open_app, settle, visit, words
from tests.export.test_decks import mixed_messages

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


def test_the_chosen_topic_splits_in_two_and_a_lower_k_joins_it_again():
    app = settle(open_app("results", mixed_messages().to_csv(index=False), k=2))

    def sizes():
        return [int(size) for size in re.findall(r"(\d+) messages \(", words(app))]

    before = sizes()
    rent = before.index(40) + 1  # a search for three would split the other
    checked(control(app, f"name-{3 - rent}").set_value("Cards").run())
    settle(app.button(f"split-{rent}").click().run())
    assert sorted(sizes()) == [20, 20, 80]
    assert control(app, f"name-{sizes().index(80) + 1}").value == "Cards"
    app.session_state["results-tab"] = "Download"
    assert not {"story-better", "story-count"} & {button.key for button in settle(app.run()).button}
    app.session_state["results-tab"] = "Topics"
    settle(control(app, "k").set_value(2).run())
    assert sizes() == before


def test_a_table_of_numbers_with_sentences_gets_an_offer_and_a_way_back():
    app = open_app("data", TICKETS.assign(spend=TICKETS["hours to solve"] ** 2).to_csv(index=False))
    assert "60 texts" in words(checked(app.button("use_texts").click().run()), "headline")
    assert "holds sentences" in words(checked(app.button("plain_table").click().run()), "text")
