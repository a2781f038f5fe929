"""Surveys: what is recognised, several answers in a cell, and rows with gaps in every output."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pptx import Presentation
from sklearn.impute import KNNImputer

from explorer_core import InputError, load, read_model, solve
from explorer_core.analysis.describe.sql_rules import rules_sql
from explorer_core.cli import main
from explorer_core.data.invented_survey import survey
from explorer_core.data.partial_rows import filled_from_nearest
from explorer_core.data.several_answers import answers_in, holds_several
from tests import databases
from tests.support import shared

QUESTIONS = list(survey())[1:-2]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("survey") / "survey.csv"
    pd.DataFrame(survey()).to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def result(path):
    return solve(path, 3)


def skipped(frame):
    return frame[QUESTIONS].isin(["", "Don't know"]).sum(axis=1)


def test_answers_are_clustered_and_demographics_describe(result):
    assert (result.kind, list(result.dataset.transform.columns)) == ("survey", QUESTIONS)
    assert {line.name for line in result.description.profiles.others} == {"Age", "Gender"}


def test_whoever_answered_half_is_placed_by_their_answers(result):
    gaps, data = skipped(pd.DataFrame(survey())), result.dataset
    assert result.clusters.notna().tolist() == (gaps <= 4).tolist()
    assert data.rows.tolist() == np.flatnonzero(gaps == 0).tolist()
    for row, point in zip(data.partial.rows, data.partial.X, strict=True):
        has = ~np.isnan(point)
        distances = np.linalg.norm(result.clustering.sites[:, has] - point[has], axis=1)
        assert result.clusters[row] == distances.argmin() + 1
    assert result.sizes == result.profiles()["size"].tolist() == result.clusters.value_counts().sort_index().tolist()
    assert "fewer than half" in data.why_left_out(data.left_out[0])


def test_the_command_the_model_and_the_project_give_the_same_rows(result, path, tmp_path, capsys):
    main(["fit", str(path), "-k", "3", "--json"])
    facts = json.loads(capsys.readouterr().out)
    assert (facts["sizes"], facts["rows_used"]) == (result.sizes, sum(result.sizes))
    for name in ("model.json", "work.cluster"):
        result.save(tmp_path / name)
    assert read_model(tmp_path / "model.json").predict(path).equals(result.clusters)
    assert solve(tmp_path / "work.cluster").clusters.equals(result.clusters)


@pytest.mark.parametrize(("dialect", "run"), [("sqlite", databases.in_sqlite), ("ansi", databases.in_duckdb)])
@pytest.mark.parametrize("options", [{}, {"missing": "drop"}, {"kind": "survey", "columns": QUESTIONS[1:3]}])
def test_the_sql_places_the_same_rows(path, dialect, run, options):
    result = solve(path, 3, **options)
    rules = result.description.rules
    clusters = np.array(run(rules_sql(rules, dialect), path))
    assert [cluster is None for cluster in clusters] == result.clusters.isna().tolist()
    assert clusters[rules.data.rows].tolist() == (rules.labels + 1).tolist()


def test_the_slides_count_everyone_and_say_what_the_proof_is_about(result, tmp_path):
    result.with_proof(result.prove(0.2)).save(tmp_path / "slides.pptx")
    text = " ".join(" ".join(slide._element.itertext()) for slide in Presentation(tmp_path / "slides.pptx").slides)
    assert f"{sum(result.sizes)} respondents fall into 3 groups" in text
    assert f"The {sum(result.sizes) - len(result.dataset.rows)} with gaps were placed afterwards, and the proof" in text


def test_gaps_are_filled_when_few_rows_are_complete_and_such_rows_are_not_typical():
    frame = pd.DataFrame(survey())
    frame[QUESTIONS] = frame[QUESTIONS].mask(np.random.default_rng(1).random((len(frame), 8)) < 0.15, "")
    result = solve(frame, 3)
    assert result.clusters.notna().tolist() == (skipped(frame) <= 4).tolist()
    assert any("filled from the nearest rows, as too few are complete" in note for note in result.notes)
    typical = result.dataset.rows[np.concatenate(result.description.examples.typical)]
    assert skipped(frame)[typical].tolist() == [0] * 9


def test_filling_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    values = np.vstack([rng.random((60, 6)), np.zeros(6), np.ones(6)])
    values[np.arange(40), rng.integers(6, size=40)] = np.nan
    assert filled_from_nearest(values) == pytest.approx(KNNImputer().fit_transform(values))


def test_a_limit_on_size_is_not_broken_by_placed_rows(path):
    with pytest.raises(InputError, match="could break a limit on size"):
        solve(path, 3, max_size=160)


def test_other_tables_get_an_offer_and_weights_count():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3)), columns=list("abc")).assign(w=2.0)
    frame.loc[:4, "a"] = np.nan
    assert load(frame).oddities["gaps"].changes == {"missing": "nearest"}
    assert sum(solve(frame, 2).sizes) == 35
    placed = solve(frame, 2, missing="nearest", weight="w")
    assert placed.description.profiles.result.loads.sum() == 2 * sum(placed.sizes) == 80
    assert sum(solve(frame, 2, missing="nearest", distance="cosine").sizes) == 40


def test_ratings_in_numbers_are_a_survey_but_not_beside_many_measurements():
    rng = np.random.default_rng(0)
    ratings = pd.DataFrame(rng.integers(1, 6, (60, 6)), columns=list("abcdef")).assign(age=rng.integers(18, 80, 60))
    assert solve(ratings, 2).dataset.names == tuple("abcdef")
    assert solve(ratings, 2, kind="table").dataset.names == (*"abcdef", "age")
    assert solve(ratings.join(pd.DataFrame(rng.random((60, 4)), columns=list("pqrs"))), 2).kind == "table"


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["Bus", "Car", "Bus, Car"], True),
        (["A|B", "B|C", "A|C", "A|B|C", "C|A"], True),
        (["No, not rude", "Yes, somewhat", "Yes, very"], False),
        (["Paris, TX", "Paris, KY", "Athens, TX", "Athens, KY", "Rome, TX", "Rome, KY"], False),
    ],
)
def test_lists_of_answers_are_told_from_answers_with_commas(cells, expected):
    assert holds_several(cells) == expected


def test_a_comma_in_brackets_parts_nothing():
    assert answers_in("Rail (train, tram), Car", ",") == ["Rail (train, tram)", "Car"]


def test_likert_in_spanish():
    data = solve(shared("as-found/likert.csv"), 2).dataset
    assert (data.values[0].tolist(), [len(f.order) for f in data.transform.features]) == ([1, 3, 3], [5, 5, 5])


def test_several_answers_in_a_cell():
    result = solve(shared("as-found/multi-select.csv"), 2)
    sums = dict(zip((f.level for f in result.dataset.transform.features), result.dataset.values.sum(0), strict=True))
    assert sums == {"Bus": 16, "Bike": 18, "Train": 13, "Car": 16}


def test_flying_etiquette():
    result = solve(shared("user-files/flying-etiquette.csv"), 3)
    frame, used = result.to_frame(), list(result.dataset.transform.columns)
    assert len(used) == 19
    assert not {"Gender", "Age", "Household Income", "Education", "How tall are you?"} & {*used}
    answered = frame[used].notna().mean(axis=1)
    assert frame["cluster"].notna().tolist() == (answered >= 0.5).tolist()
    assert (answered[result.dataset.rows[np.concatenate(result.description.examples.typical)]] == 1).all()


def test_a_two_valued_category_describes_the_groups_and_does_not_decide_them():
    columns = ["Genre", "Age", "Annual Income (k$)", "Spending Score (1-100)"]
    result = solve(shared("user-files/Mall_Customers.csv"), columns=columns)
    assert 4 <= result.k <= 7
    assert (result.to_frame().groupby("cluster")["Genre"].nunique() == 2).all()


def test_a_project_of_version_1_keeps_its_unordered_answers():
    project = Path(__file__).parents[1] / "workspace" / "stored" / "v1-spanish.cluster"
    result = solve(project)
    assert (result.kind, result.dataset.X.shape, result.sizes) == ("table", (12, 6), [6, 6])


def coded(levels, gaps):
    rng = np.random.default_rng(0)
    answers = pd.DataFrame(rng.choice(levels, (80, 6)), columns=list("abcdef")).mask(rng.random((80, 6)) < gaps)
    return answers.assign(age=rng.integers(18, 80, 80), party=rng.integers(0, 8, 80))


@pytest.mark.parametrize("frame", [coded([-1, 0, 1], 0), coded([0, 1], 0.05)])
def test_answers_in_a_few_codes_are_a_survey(frame):
    dataset = solve(frame, 2).dataset
    assert (dataset.kind.name, dataset.names) == ("survey", tuple("abcdef"))


@pytest.mark.parametrize(
    "frame",
    [
        coded([0, 1], 0),
        coded([0, 1], 0.05).drop(columns="age"),
        coded([0, 1], 0.05).assign(albumin=np.linspace(2, 5, 80), bilirubin=np.linspace(0, 3, 80) ** 2),
    ],
    ids=["flags", "no demographics", "symptoms"],
)
def test_other_codes_are_no_survey(frame):
    assert solve(frame, 2).kind == "table"


def test_one_opinion_is_a_poll_unless_there_are_numbers_to_cluster():
    rng = np.random.default_rng(0)
    opinions = {"aid": ["TooLittle", "About_Right", "Too Much"], "sex": ["F", "M"], "country": ["Peru", "Mali"]}
    frame = pd.DataFrame({name: rng.choice(own, 60) for name, own in opinions.items()})
    frame["age"] = rng.integers(18, 80, 60)
    assert [feature.order for feature in solve(frame, 2).dataset.transform.features] == [tuple(opinions["aid"])]
    assert solve(frame.assign(income=rng.normal(40, 9, 60)), 2).kind == "table"
