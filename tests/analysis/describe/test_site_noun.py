"""The user's word for the sites."""

import pandas as pd
import pytest

from explorer_core import read_model, solve
from explorer_core.phrases import Noun


@pytest.mark.parametrize(
    ("one", "many"),
    [
        ("clinic", "clinics"),
        ("pharmacy", "pharmacies"),
        ("branch", "branches"),
        ("warehouse", "warehouses"),
        ("campus", "campuses"),
        ("bay", "bays"),
        ("ATM", "ATMs"),
        ("point of sale", "points of sale"),
    ],
)
def test_either_form_of_a_regular_noun_gives_both(one, many):
    assert Noun.of(one) == Noun.of(many) == Noun(one, many)


def test_an_irregular_noun_is_given_in_both_forms():
    assert [Noun.of("Filiale / Filialen").count(n) for n in (1, 2)] == ["1 Filiale", "2 Filialen"]


def test_the_report_the_project_and_the_model_use_the_word(tmp_path):
    towns = pd.DataFrame({"name": list("ABCDE"), "lat": [50, 50.1, 51, 52, 52.1], "lon": [8, 8.1, 9, 10, 10.2]})
    solve(towns, 2, kind="places", pin=["A"], sites_are="pharmacies").save(tmp_path / "plan.cluster")
    result = solve(tmp_path / "plan.cluster")
    story = result.story
    assert story.title.startswith("2 pharmacies for")
    assert "pharmacy" in repr(story)
    assert "depot" not in repr(story).lower()
    result.save(tmp_path / "model.json")
    assert "its nearest pharmacy" in read_model(tmp_path / "model.json").model.rule
