"""What holds for the deck of every kind of data."""

import re
import zipfile
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from explorer_core import prove, read_model, solve
from explorer_core.analysis.choose_k.advice import Advice
from explorer_core.analysis.describe.topic_halves import split_topic
from explorer_core.api.result import Result
from explorer_core.data.invented_tickets import tickets
from explorer_core.export.story import group_parts, last_slide
from explorer_core.export.story.outline import story_of
from explorer_core.export.story.parts import Part
from explorer_core.workspace.count_comparison import comparing_counts
from tests.analysis.describe.test_names import households
from tests.analysis.support import blobs
from tests.export.slide_reader import schema_faults, slides_in, slides_of
from tests.ui.test_outliers import KINDS, towns

JARGON = re.compile(r"\b(rows?(?! \d)|silhouettes?|standard deviations?|k-\w+|k =|variance|prove[ns]?|proof)\b", re.I)


def customers():
    """Three groups, of which the one that spends most responds most."""
    X, group = blobs(3, 90, 3), np.arange(90) % 3
    columns = {"customer_id": [f"C{i}" for i in range(90)], "spend": 50 + 10 * X[:, 0], "visits": X[:, 1] + 5}
    return pd.DataFrame(columns | {"age": 40 + X[:, 2], "response": (np.arange(90) // 3 < 3 + 12 * group).astype(int)})


CASES = KINDS | {
    "outcome": (customers, {"describe_only": ["response"]}),
    "outliers": (customers, {"outliers": 3}),
    "places set aside": (towns, {"outliers": 2}),
    "money": (towns, {"opening_cost": 1e5}),
    "coverage": (towns, {"objective": "coverage", "radius": 80}),
}


def with_findings(result, counts):
    gains = None
    if counts:
        *_, gains = comparing_counts(result.dataset, result.spec, result.clustering, briefly=True)
    return replace(result, findings=result.known_findings(proof=prove(result.clustering, 0), gains=gains))


def check_words(slides, money=False):
    *before, last = slides
    assert last.title == last_slide.TITLE
    for slide in before:
        assert not JARGON.search(slide.text), slide.text
        assert money or not re.search(r"\b(costs?|cheap\w*)\b", slide.text, re.I), slide.text
        assert "(continued)" not in slide.title
    assert not re.search("silhouette|k =", last.text)


@pytest.mark.parametrize("case", CASES)
def test_no_jargon_comes_before_the_one_last_slide_and_each_group_has_one_chart(case, tmp_path):
    make, options = CASES[case]
    make().to_csv(path := tmp_path / "data.csv", index=False)
    result = with_findings(solve(path, 3, init="k-means++", **options), counts=case in ("distances", "coverage"))
    result.save(deck := tmp_path / "deck.pptx")
    slides = slides_in(deck.read_bytes())
    check_words(slides, money=case == "money")
    assert slides[1].charts or slides[1].pictures
    if not result.display.names_sites:
        for name in result.names:
            (own,) = (slide for slide in slides if slide.title.startswith((f"{name}: ", f"“{name}”: ")))
            assert len(own.charts + own.pictures) == 1
            assert "It is most like “" in own.text or result.description.key_phrases
        assert set(re.findall(r"(\d+) (?:groups|topics)", " ".join(slide.text for slide in slides))) == {"3"}
    if case in ("outliers", "curves", "coverage"):  # between them they have every kind of shape
        assert schema_faults(deck) == []


def test_the_deck_of_a_change_leads_with_its_verdict_and_ends_with_the_method(tmp_path):
    earlier = customers().rename(columns={"customer_id": "id"})
    change = solve(earlier, 3, init="k-means++").compare(earlier.assign(spend=earlier.spend + 30), id="id")
    change.keep_or_redo(0)
    change.save(deck := tmp_path / "deck.pptx")
    slides = slides_in(deck.read_bytes())
    check_words(slides)
    assert change.keep_or_redo(0).startswith(slides[1].title.replace("records", "rows"))


def test_the_deck_of_a_change_calls_unnamed_groups_as_the_first_deck_did(tmp_path):
    result = solve(customers(), 3, init="k-means++").rename({1: "Mine"})
    result.save(tmp_path / "model.json")
    change = read_model(tmp_path / "model.json").compare(customers())
    change.keep_or_redo(0)
    change.save(deck := tmp_path / "deck.pptx")
    slides = slides_in(deck.read_bytes())
    assert list(slides[1].chart.plots[0].categories) == [f"{j} · {name}" for j, name in enumerate(result.names, 1)]
    assert not any("Cluster" in slide.text for slide in slides)


def test_one_slide_sums_up_the_groups_which_then_come_in_its_order():
    frame = households()
    result = solve(frame, 4)
    slides = slides_of(story_of(result.known_findings()))
    spend = (frame.spend.groupby(result.clusters).sum() / frame.spend.sum()).sort_values(ascending=False)
    assert slides[2].rows[0] == ["Group", "Who they are", "Share of the customers", "Share of the spend"]
    assert [row[3] for row in slides[2].rows[1:]] == [f"{share:.0%}" for share in spend]
    assert [slide.title.partition(":")[0] for slide in slides[3:7]] == [result.names[j - 1] for j in spend.index]
    assert "Who they are: Female, no children." in " ".join(slide.text for slide in slides[3:7])


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({}, "Another 2 were left out for having no value for “visits”."),
        ({"leave_out": [2, 9]}, "Another 3 were left out: 2 by choice and 1 for having no value for “visits”."),
    ],
)
def test_the_last_slide_says_why_some_were_left_out(options, reason):
    frame = customers()
    frame.loc[[1, 2], "visits"] = np.nan
    assert reason in slides_of(story_of(solve(frame, 3, **options).known_findings()))[-1].text


def mixed_messages():
    """60 on a card that was kept and 20 on where it is accepted, which make one topic, and 40 on rent."""
    towns = [first + last for first in ("Ash", "Elm", "Oak", "Yew", "Fir") for last in ("by", "ford", "ham", "ton")]
    kept = [f"the machine {verb} my bank card in {town}" for verb in ("kept", "took", "has") for town in towns]
    accepted = [f"which shops accept my bank card in {town}" for town in towns]
    rent = [f"your rent {word} rose twice, {town}" for word in ("price", "level") for town in towns]
    return pd.DataFrame({"message": kept + accepted + rent})


def test_a_split_by_hand_is_owned_up_to_and_only_alike_topics_are_compared():
    result = solve(mixed_messages(), 2, kind="texts")
    finer = split_topic(result.clustering, int(result.clustering.sizes.argmin()))
    findings = Result(result.work.changed(k=3), result.dataset, finer).known_findings(proof=prove(finer, 5))
    _, _, _, cards, rent, other_rent, last = slides_of(story_of(findings))
    assert ["most like" in slide.text for slide in (cards, rent, other_rent)] == [False, True, True]
    assert findings.proof.improved
    assert "split by hand" in last.text
    assert "It is proven that no split into 3 topics fits more than" in last.text


def test_the_last_slide_says_how_many_a_rival_places_differently():
    rival = SimpleNamespace(status="refuted", rival_agreement=0.77)
    findings = replace(solve(customers(), 3).known_findings(), agreement=rival)
    assert "places 23% of the customers differently" in last_slide.last_slide(findings).grids[0].rows[2][1].text


def test_a_lead_of_one_row_makes_no_group_the_largest_even_if_it_rounds_up():
    sizes = (178, 177, 145)  # 35.6%, 35.4% and 29%
    result = solve(pd.DataFrame({"height": np.repeat([0.0, 10, 20], sizes) + np.arange(500) % 7 / 9}), 3)
    slides = slides_of(story_of(result.known_findings()))
    assert slides[1].title.endswith("with about 36% each")
    assert not any("largest" in slide.title for slide in slides)


def test_a_topic_that_joins_two_subjects_is_quoted_from_both():
    result = solve(mixed_messages(), 2, kind="texts")
    summary, cards = slides_of(story_of(result.known_findings()))[2:4]
    assert cards.sentences[0] == "80 messages (67%)"
    assert re.search("Some write: “the machine .*Others write: “which shops", cards.text, re.DOTALL)
    short = slides_of(story_of(result.known_findings()).without_groups())
    assert [slide.title for slide in short[2:]] == [summary.title, last_slide.TITLE]
    assert [cell[:12] for cell in summary.rows[1][1:]] == ["“the machine", "“which shops", "67%"]


@pytest.mark.parametrize(
    ("notes", "title"),
    [("Whom to call:\nThe first.\nThe second.", "Whom to call"), ("The first.\nThe second.", "Notes")],
)
def test_notes_of_several_lines_get_a_slide_between_the_findings_and_the_method(notes, title):
    cover, *_, own, _ = slides_of(story_of(solve(customers(), 3).known_findings(), notes=notes))
    assert (own.title, own.sentences) == (title, ["The first.", "The second."])
    assert "The first." not in cover.text


def test_a_name_of_the_users_is_not_said_again_as_a_trait():
    result = solve(households(), 4)
    j = result.names.index("Older low spenders")
    findings = result.rename({j + 1: "Older low spenders, rural"}).known_findings()
    assert group_parts.portraits(findings, findings.segments)[j] == "Female, no children"


def test_a_year_has_no_bar_and_a_portrait_gives_its_figure():
    frame = households()
    frame = frame.assign(year_of_birth=2026 - frame.pop("age"), income=frame.spend * 50 + np.arange(len(frame)))
    slides = slides_of(story_of(solve(frame, 4).rename({1: "A", 2: "B", 3: "C", 4: "D"}).known_findings()))
    labels = {label for slide in slides[3:7] for label in slide.chart.plots[0].categories}
    assert "Income" in labels
    assert not any("birth" in label.lower() for label in labels)
    assert f"low income (average {frame.income[2::4].mean():,.0f})" in slides[2].text


def test_a_catch_all_comes_last_and_is_no_topics_neighbour():
    result = solve(pd.DataFrame(tickets()), 4)
    largest = int(np.argmax(result.sizes)) + 1
    *_, last = topics = slides_of(story_of(result.rename({largest: "Other"}).known_findings()))[2:-1]
    assert last.title.startswith("Other: ")
    assert not any("most like “Other”" in slide.text for slide in topics)


def test_embeddings_get_no_slide_about_their_coordinates():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(5 * rng.normal(size=(3, 40))[np.arange(90) % 3] + rng.normal(size=(90, 40))).add_prefix("dim")
    slides = slides_of(story_of(solve(frame, 3).known_findings()))
    assert slides[1].pictures
    assert not any("dim" in slide.text or slide.charts for slide in slides)


def test_the_finding_is_led_by_the_outcome():
    result = solve(customers(), 3, columns=["spend", "visits"])
    rates = customers().response.groupby(result.clusters).mean()
    high, low = (result.names[j - 1] for j in (rates.idxmax(), rates.idxmin()))
    finding = slides_of(story_of(result.known_findings()))[1]
    assert finding.title == f"Response: 90% in “{high}”, against 10% in “{low}”"
    assert finding.chart.series[0].values == pytest.approx(sorted(rates, reverse=True))


def test_a_long_tail_does_not_hide_what_tells_two_small_spenders_apart():
    spend = np.repeat([20.0, 80, 5_000], 20) * np.tile(np.linspace(0.9, 1.1, 20), 3)
    result = solve(pd.DataFrame({"spend": spend}), 3, log=["spend"]).rename(["A", "B", "C"])
    text = " ".join(slide.text for slide in slides_of(story_of(result.known_findings())))
    assert re.search(r"most like “.”, but has lower spend \(20(\.0)? against 80(\.0)?\)", text)


def test_advice_on_another_k_does_not_speak_for_these_groups():
    result = solve(np.random.default_rng(0).normal(size=(120, 8)), 4, init="k-means++")
    findings = result.known_findings()
    survey = result.with_proof(prove(result.clustering, 0)).investigate(0).survey
    advice = Advice(2, True, {2: "These groups stand apart best."}, "There are real groups.")
    story = story_of(replace(findings, survey=replace(survey, advice=advice)))
    assert "They blend into each other" in slides_of(story)[-1].text
    assert "real groups" not in repr(story)


def test_slices_of_one_even_spread_are_not_said_to_stand_apart():
    result = solve(np.linspace(0, 1, 120)[:, None], 2, init="k-means++")
    assert result.description.silhouettes.mean > 0.6
    assert "They blend into each other" in slides_of(story_of(result.investigate(0)))[-1].text


@pytest.mark.parametrize(
    ("lead", "title"),
    [
        ("Left: St. Louis. Others too.", "Left: St. Louis"),
        ("“One. Two” is 2.5 km away. Far.", "“One. Two” is 2.5 km away"),
        ("long " * 40, "Topic"),
    ],
)
def test_a_headline_is_the_first_whole_sentence(lead, title):
    assert Part("Topic", lead).headlined().title == title


def test_the_validator_finds_a_fault(tmp_path):
    result = solve(customers(), 2, init="k-means++")
    replace(result, findings=result.known_findings()).save(tmp_path / "good.pptx")
    with zipfile.ZipFile(tmp_path / "good.pptx") as good, zipfile.ZipFile(tmp_path / "bad.pptx", "w") as bad:
        for name in good.namelist():
            bad.writestr(name, good.read(name).replace(b'wrap="square"', b'wrap="round"'))
    assert any("round" in fault for fault in schema_faults(tmp_path / "bad.pptx"))


@pytest.mark.parametrize(
    ("sizes", "ending"),
    [((301, 300, 100), "led by “A” and “B”, with 43% each"), ((340, 300, 100), "the largest is “A”, with 46%")],
)
def test_a_group_is_the_largest_only_if_its_share_shows_that(sizes, ending):
    result = solve(pd.DataFrame({"x": np.repeat([0.0, 10, 20], sizes)}), 3).rename(["A", "B", "C"])
    titles = [part.title for part in story_of(result.known_findings()).parts]
    assert titles[0].endswith(ending)
    assert titles[1].startswith("A: the largest") == ("largest" in ending)


def test_a_group_that_spends_far_more_than_other_big_spenders_is_the_top():
    spend = np.repeat([900.0, 500, 10], (20, 20, 60)) + np.arange(100) % 5
    result = solve(pd.DataFrame({"customer_id": range(100), "spend": spend}), 3)
    assert result.known_findings().spoken_names == ["Top spenders", "Big spenders", "Low spenders"]


@pytest.mark.parametrize(("advised", "words"), [(3, "best supports 3."), (2, "The count of 3 is a choice")])
def test_the_last_slide_says_whether_the_data_supports_the_count(advised, words):
    findings = solve(customers(), 3).known_findings()
    survey = SimpleNamespace(advice=Advice(advised, True, {}, ""))
    assert words in last_slide.last_slide(replace(findings, survey=survey)).grids[0].rows[2][1].aside
