"""Suggested names read as a person would say them, for tables, surveys and texts."""

import numpy as np
import pandas as pd
import pytest

from explorer_core import solve
from explorer_core.analysis.describe.short_titles import as_statement, short_titles
from explorer_core.analysis.describe.topics import KeyPhrase, topic_names


def households():
    """Two big and two small spenders, told apart by their children and by their age."""
    rng, group = np.random.default_rng(0), np.arange(200) % 4
    return pd.DataFrame(
        {
            "customer_id": [f"C{i}" for i in range(200)],
            "spend": rng.normal(np.array([900, 900, 100, 100])[group], 20),
            "num_children": np.array([2, 0, 0, 0])[group],
            "age": rng.normal(np.array([45, 45, 70, 22])[group], 2).round(),
            "gender": np.where(group == 2, "Female", rng.choice(["Female", "Male"], 200, p=[0.2, 0.8])),
        }
    )


def test_a_table_is_named_by_its_total_and_its_plainest_traits():
    result = solve(households(), 4)
    order = result.clusters[:4] - 1
    assert [result.names[j] for j in order] == [
        "Big spenders with children",
        "Big spenders, no children",
        "Older low spenders",
        "Younger low spenders",
    ]
    assert result.description.portraits[order[2]] == "Female, no children"


@pytest.mark.parametrize(
    ("title", "answer", "said"),
    [
        ("Do you work from home?", "Often or Always", "often work from home"),
        ("Do you work from home?", "Sometimes or above", "sometimes work from home"),
        ("Do you work from home?", "Never or Rarely", "rarely work from home"),
        ("Do you work from home?", "Usually or below", ""),
        ("Do you work from home?", "Never or Sometimes", ""),
        ("Do you own your home?", "no", "do not own their home"),
        ("In general, is it fair to charge for a bag?", "yes", "find it fair to charge for a bag"),
        ("Would you recommend us?", "no", "would not recommend us"),
        ("Do you not like the new menu?", "no", ""),
        ("I am proud of my team", "Disagree", "disagree that they are proud of their team"),
        ("has garden", "no", "no garden"),
        ("married", "no", "not married"),
        ("speed", "no", ""),
    ],
)
def test_an_answer_becomes_a_statement_only_where_that_is_true(title, answer, said):
    assert as_statement(title, short_titles([title])[title], answer) == said


def test_topics_are_named_by_their_writers_phrases_and_spelling():
    forms = ["my {} is", "what of the {}", "is it the {}", "so a {} then", "the {} again", "and our {}", "a {} too"]
    texts = [
        form.format(subject) for form in forms for subject in ("ATM withdrawal", "roll-top desk", "parking permit")
    ]
    result = solve(pd.DataFrame({"text": texts}), 3, kind="texts")
    assert [result.names[j - 1] for j in result.clusters[:3]] == ["ATM withdrawal", "Roll-top desk", "Parking permit"]


def test_a_topics_name_says_what_went_wrong_if_its_texts_mostly_do():
    def name(share):
        return topic_names([[KeyPhrase("exchange rate", 0.8, 0), KeyPhrase("wrong", share, 0)]])

    assert (name(0.4), name(0.1)) == (["Exchange rate wrong"], ["Exchange rate"])


def test_a_topic_that_no_phrase_holds_together_is_called_other():
    def names(*shares):
        return topic_names(
            [[KeyPhrase(text, share, 0)] for text, share in zip(("rent", "gas", "tax"), shares, strict=True)]
        )

    assert names(0.8, 0.2, 0.7) == ["Rent", "Other", "Tax"]
    assert names(0.25, 0.2, 0.3) == ["Rent", "Gas", "Tax"]
