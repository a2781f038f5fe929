"""A survey in the app: its sizes, its gaps, and its button for a plain table."""

import pandas as pd

from explorer_core.data.invented_survey import survey
from tests.apps import checked, control, open_app, visit, words


def test_the_sample_counts_those_who_skipped_a_question_until_they_are_left_out():
    app = open_app("results", data="survey")
    assert "483 respondents fall into 3 clusters" in words(app, "headline")
    checked(control(visit(app, "data"), "missing").set_value("drop").run())
    assert "398 of 500 respondents" in words(app)


def test_a_survey_of_words_alone_says_why_it_is_no_plain_table():
    app = open_app("data", table=pd.DataFrame(survey()).to_csv(index=False))
    assert "This is a survey" in words(app, "notice")
    checked(control(app, "plain_table").click().run())
    assert "no numeric column" in words(app, "notice")
