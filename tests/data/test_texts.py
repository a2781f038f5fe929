"""Texts: recognising them, their topics and names, the saved model, and the slides."""

import json
import shlex
from dataclasses import replace
from itertools import permutations

import pandas as pd
import pytest
from pptx import Presentation

from explorer_core import InputError, read_model, solve
from explorer_core.analysis.contingency import adjusted_rand
from explorer_core.cli import main
from explorer_core.data.invented_tickets import tickets
from explorer_core.data.kinds import recognise
from explorer_core.readers.read import read_table
from tests.support import shared

TICKETS = pd.DataFrame(tickets(180))
# For each language: four sentences on each of two subjects, and the subjects.
LANGUAGES = {
    "de": (
        "Mein Paket ist nicht angekommen|Wo bleibt das Paket|Das Paket kam beschädigt|Ein Paket fehlt noch",
        "Mein Passwort geht nicht|Ich habe das Passwort vergessen|Das Passwort ist abgelaufen|Passwort gesperrt",
        ("paket", "passwort"),
    ),
    "hi": (
        "मेरा पार्सल नहीं आया|पार्सल कहाँ है|पार्सल टूटा मिला|एक पार्सल गायब है",
        "मेरा खाता बंद है|खाता नहीं खुलता|खाता लॉक हुआ|नया खाता चाहिए",
        ("पार्सल", "खाता"),
    ),
    "zh": (
        "我的包裹还没有送到|请问包裹现在在哪里|收到的包裹已经破损|还有一个包裹不见了",
        "我的密码不能使用了|昨天忘记了登录密码|系统提示密码已过期|怎样才能修改密码呢",
        ("包裹", "密码"),
    ),
}


def agreement(truth, result):
    return adjusted_rand(pd.factorize(pd.Series(truth))[0], result.clusters.to_numpy(int) - 1)


def set_up(frame):
    return recognise(read_table(frame.to_csv(index=False).encode(), "table.csv"), {"file": None})


@pytest.fixture(scope="module")
def topics():
    return solve(TICKETS, 6)


def test_tickets_fall_into_their_subjects_and_are_named_after_them(topics):
    assert topics.kind == "texts"
    assert agreement(TICKETS["subject"], topics) > 0.95
    subjects = TICKETS.groupby(topics.clusters)["subject"].first()
    names = dict(zip(subjects, map(str.lower, topics.names), strict=True))
    assert all(word in names[subject] for subject, word in [("delivery", "parcel"), ("password", "password")])
    assert all(name in repr(topics) for name in topics.names)
    assert set(topics.to_frame()["cluster_name"]) == set(topics.names)


def test_a_key_phrases_shares_are_those_of_the_texts(topics):
    for j, own in enumerate(topics.description.key_phrases, 1):
        assert own
        for phrase in own:
            has = TICKETS["message"].str.lower().str.contains(rf"\b{phrase.text}\b")
            shares = has[topics.clusters == j].mean(), has[topics.clusters != j].mean()
            assert (phrase.share, phrase.elsewhere) == pytest.approx(shares)


def test_typical_texts_differ():
    twice = pd.concat([TICKETS[:60]] * 2, ignore_index=True)
    assert [twice["message"][rows].nunique() for rows in solve(twice, 3).description.examples.typical] == [3, 3, 3]


def test_the_banks_questions_agree_with_their_intents():
    path = shared("raw/bank_questions.csv")
    assert agreement(pd.read_csv(path)["intent"], solve(path, 12)) >= 0.6


@pytest.mark.parametrize("language", LANGUAGES)
def test_any_script_gets_topics_and_names(language):
    *subjects, words = LANGUAGES[language]
    texts = [", ".join(pair) for own in subjects for pair in permutations(own.split("|"), 2)]
    result = solve(pd.DataFrame({"text": texts}), 2)
    assert agreement([0] * 12 + [1] * 12, result) == 1
    assert [[word for word in words if word in name.lower()] for name in result.names] == [[word] for word in words]


@pytest.mark.parametrize(
    "frame",
    [
        TICKETS.assign(age=range(20, 380, 2)[::-1], spend=TICKETS["hours to solve"] * 3),
        TICKETS.assign(message=[f"Braund, Mr. Owen Harris {chr(65 + i % 26)} the {i}th" for i in range(180)]),
        TICKETS.assign(message=[f"{i} rue de la Paix, 750{i} Paris, France" for i in range(180)]),
        TICKETS.assign(message=TICKETS["message"].where(TICKETS.index % 3 == 0)),
    ],
    ids=["several measurements", "names", "addresses", "an occasional comment"],
)
def test_other_tables_are_not_taken_for_texts(frame):
    assert set_up(TICKETS).changes["text"] == "message"
    assert "text" not in getattr(set_up(frame), "changes", {})


def test_options_win_over_recognising():
    assert solve(TICKETS, 2, kind="table").kind == solve(TICKETS, 2, log=["hours to solve"]).kind == "table"
    assert solve(TICKETS.assign(other=TICKETS["hours to solve"] ** 2), 2, text="message").kind == "texts"


def test_empty_and_unknown_texts_are_left_out_and_named():
    frame = TICKETS.copy()
    frame.loc[[1, 4], "message"] = [None, "12345 ???"]
    result = solve(frame, 3)
    assert result.clusters.index[result.clusters.isna()].tolist() == [1, 4]
    reasons = [result.dataset.why_left_out(row) for row in (1, 4)]
    assert reasons == ["No value for “message”.", "There is no word in common with the other texts."]


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (TICKETS, {"text": "hours to solve"}, "is numbers, not text"),
        (TICKETS, {"text": "body"}, "no column “body”"),
        (TICKETS, {"text": "message", "scale": "standard"}, "do without “Scaling”"),
        (TICKETS, {"text": "message", "distance": "haversine"}, "cannot be sorted into topics"),
        (TICKETS[["hours to solve"]], {"kind": "texts"}, "no column of free text"),
        (pd.DataFrame({"id": [1, 2, 3], "text": ["abc", "def", "ghi"]}), {"text": "text"}, "no words in common"),
    ],
)
def test_bad_input_is_named(frame, options, message):
    with pytest.raises(InputError, match=message):
        solve(frame, 2, **options)


def test_the_model_labels_old_and_new_texts_and_says_what_it_holds(tmp_path, capsys):
    frame = TICKETS.copy()
    frame.loc[0, "message"] += " Yours, Zbigniew, 555-0100"
    frame.to_csv(tmp_path / "old.csv", index=False)
    assert main(shlex.split(f"fit {tmp_path}/old.csv -k 6 --model {tmp_path}/m.json --labels {tmp_path}/l.csv")) == 0
    assert "The model holds words from your texts" in capsys.readouterr().out
    saved = json.loads((tmp_path / "m.json").read_text())
    assert "holds words" in saved["rule"]
    assert "parc" in saved["word_parts"]["parts"]
    assert not {"zbig", "555"} & set(saved["word_parts"]["parts"])

    model, labels = read_model(tmp_path / "m.json"), pd.read_csv(tmp_path / "l.csv")["cluster"]
    assert model.predict(frame).tolist() == labels.tolist()
    new = pd.DataFrame({"Message": ["Couriers lost both parcels", "passwords!", "ЖЖЖ"], "id": [1, 2, 3]})
    cluster_of = labels.groupby(frame["subject"]).first()
    assert model.predict(new).fillna(0).tolist() == [cluster_of["delivery"], cluster_of["password"], 0]

    saved["word_parts"]["parts"].pop()
    (tmp_path / "m.json").write_text(json.dumps(saved))
    with pytest.raises(InputError, match=r"damaged.*word_parts"):
        read_model(tmp_path / "m.json")


def test_a_project_reopens_with_its_topics(topics, tmp_path):
    topics.save(tmp_path / "work.cluster")
    again = solve(tmp_path / "work.cluster")
    assert (again.names, again.clusters.tolist()) == (topics.names, topics.clusters.tolist())


def test_each_topic_has_a_slide_with_its_phrases_and_typical_texts(topics, tmp_path):
    replace(topics, findings=topics.known_findings()).save(tmp_path / "deck.pptx")
    slides = {slide.shapes.title.text: slide for slide in Presentation(tmp_path / "deck.pptx").slides}
    assert next(iter(slides)).startswith("6 topics in")
    sizes = [topics.sizes[topics.names.index(title.partition(": ")[0])] for title in list(slides)[2:-1]]
    assert sizes == sorted(topics.sizes, reverse=True)
    for j, name in enumerate(topics.names):
        (shapes,) = [slide.shapes for title, slide in slides.items() if title.startswith(f"{name}: ")]
        (chart,) = [shape.chart for shape in shapes if shape.has_chart]
        assert set(chart.plots[0].categories) == {phrase.text for phrase in topics.description.key_phrases[j]}
        text = " ".join(shape.text_frame.text for shape in shapes if shape.has_text_frame)
        assert any(message in text for message in TICKETS["message"][topics.clusters == j + 1])


def test_tallies_of_reactions_only_describe_texts():
    likes = [i % 3 + 500 * (i % 11 == 0) for i in range(len(TICKETS))]
    assert set_up(TICKETS.assign(likes=likes, shares=likes[::-1])).changes["text"] == "message"
