"""The user's words for rows, columns, the total and the outcome, and the names and descriptions made of them."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from explorer_core import InputError, cluster, load, read_model, solve
from explorer_core.analysis.describe.name_suggestions import LONGEST, portraits, suggested_names
from explorer_core.analysis.describe.profiles import profiles_of
from explorer_core.analysis.describe.short_titles import short_titles
from explorer_core.api.option_parsing import specify
from explorer_core.api.snippet import python_snippet
from explorer_core.data.user_words import Words
from explorer_core.data.word_suggestions import readable
from explorer_core.phrases import Noun
from tests.support import shared

SCALE = ["Never", "Rarely", "Sometimes", "Often", "Always"]


def shop(n=240):
    rng = np.random.default_rng(0)
    rich = np.arange(n) % 3 == 0
    return pd.DataFrame(
        {
            "PatientID": np.arange(n) + 10_000,
            "MntWines": rng.poisson(np.where(rich, 600, 40)),
            "MntFruits": rng.poisson(np.where(rich, 90, 10)),
            "Teenhome": np.where(rich, np.arange(n) == 0, 1 + (np.arange(n) == 1)),
            "Response": (rng.random(n) < np.where(rich, 0.5, 0.05)).astype(int),
        }
    )


@pytest.mark.parametrize(
    ("title", "shown"),
    [
        ("MntWines", "Spend on wines"),
        ("Year_Birth", "Year of birth"),
        ("NumOfProducts", "Products"),
        ("body_mass_g", "body mass (g)"),
        ("CREDIT_LIMIT", "Credit limit"),
        ("Sepal.Length", "Sepal length"),
        ("CustomerID", "Customer ID"),
        ("Pethome", "Pets at home"),
        ("orders_month", "orders a month"),
        ("order_month", "order month"),
        *((title, title) for title in ("pH", "kWh", "PM2.5", "Annual Income (k$)", "_", "x_", "年龄")),
    ],
)
def test_only_titles_that_are_code_are_rewritten(title, shown):
    assert readable(title) == shown


def test_all_four_are_suggested_for_the_marketing_file():
    words = load(shared("user-files/marketing_campaign.csv")).words
    assert (words.row.many, words.total_name, len(words.total), words.outcome) == ("customers", "spend", 6, "Response")


def test_an_id_that_repeats_does_not_say_what_a_row_is():
    frame = shop().assign(PatientID=np.arange(240) // 4 + 10_000)
    assert (load(shop()).words.row.many, load(frame).words.row.many) == ("patients", "rows")


def test_no_two_columns_are_shown_under_one_name():
    frame = shop().assign(**{"Spend on wines": np.arange(240) % 7})
    words = solve(frame, 2, rename={"MntFruits": "Teens at home"}).dataset.words
    assert len({words.title(name) for name in frame}) == frame.shape[1]


def test_sentences_take_the_noun_but_quotations_stay():
    words = Words(Noun.of("employee"))
    assert (
        words.reworded("Rows: a row in “row”, 2 rows, an arrow")
        == "Employees: an employee in “row”, 2 employees, an arrow"
    )


def test_the_words_hold_in_projects_and_models_and_sql_keeps_the_files_names(tmp_path):
    given = {
        "rows_are": "person/people",
        "rename": {"Teenhome": "teenagers"},
        "total_is": "takings",
        "outcome": "Response",
    }
    first = solve(shop(), 2, **given)
    for name in ("a.cluster", "a.json", "a.sql", "a.csv"):
        first.save(tmp_path / name)
    result = solve(tmp_path / "a.cluster")
    description, rich = result.description, result.clusters[3] - 1
    assert "Response" not in result.dataset.names
    assert result.names[rich] == "High takings, no teenagers"
    assert description.total.sentence(rich) == "33% of the people and 87% of the takings."
    assert description.outcome.figure(rich) == f"{shop().Response[::3].mean():.0%}"
    assert not re.search(r"\brows?\b|Mnt|Teenhome", " ".join([*result.rules().rule, *description.rules.notes]))
    assert description.profiles.cells(description.profiles.columns["Teenhome"][0])[1 - rich] == "1.0"
    assert list(pd.read_csv(tmp_path / "a.csv"))[:5] == list(shop())
    assert re.search('"(Mnt[A-Za-z]+|Teenhome)"', (tmp_path / "a.sql").read_text())
    assert json.loads((tmp_path / "a.json").read_text())["words"]["titles"]["Teenhome"] == "teenagers"
    change = read_model(tmp_path / "a.json").compare(shop()).change
    assert (change.row.many, change.words.total_name, change.words.outcome) == ("people", "takings", "Response")


def test_the_outcome_is_clustered_on_only_if_asked_for(tmp_path):
    assert solve(shop(), 2).dataset.names == ("MntWines", "MntFruits", "Teenhome")
    assert solve(shop(), 2, outcome="Teenhome").dataset.names == ("MntWines", "MntFruits", "Response")
    for options in ({"columns": ["MntWines", "Response"]}, {"column_weights": {"Response": 2}}, {"outcome": ""}):
        assert "Response" in solve(shop(), 2, **options).dataset.names
    assert "Response" in load(shop()).names


def test_work_that_clusters_on_the_outcome_does_so_again_as_a_project_and_as_code(tmp_path):
    frame = shop().join(pd.DataFrame(np.random.default_rng(0).normal(size=(240, 60))).add_prefix("x"))
    frame.to_csv(path := tmp_path / "shop.csv", index=False)
    first = solve(path, 2, outcome="")
    first = replace(first, work=first.work.changed(outcome=None))
    first.save(tmp_path / "a.cluster")
    exec(python_snippet(first.dataset, first.spec, str(path)), code := {})
    assert "Response" in first.dataset.names
    assert solve(tmp_path / "a.cluster").dataset.names == code["result"].dataset.names == first.dataset.names


def test_a_flag_renames_a_column_whose_name_holds_its_sign():
    frame = shop().rename(columns={"Teenhome": "age>=13"})
    work, _ = specify(frame, {"rename": ["age>=13=a=b", "MntWines=wine"]}, as_flags=True)
    assert dict(work.view_options.renamed) == {"age>=13": "a=b", "MntWines": "wine"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rename": {"Wine": "x"}}, "no column “Wine”"),
        ({"outcome": "Reply"}, "no column “Reply”"),
        ({"outcome": "note"}, "must be a column of numbers or categories"),
        ({"total": ["note"]}, "cannot be part of a total"),
    ],
)
def test_words_about_unfit_columns_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        solve(shop().assign(note=[f"call {i}" for i in range(240)]), 2, **options)


def test_a_refund_counts_in_the_total():
    frame = shop()
    frame.loc[1, "MntWines"] = -300
    result = solve(frame, 2)
    spend = (frame.MntWines + frame.MntFruits).groupby(result.clusters).sum()
    assert result.description.total.label == "the spend"
    np.testing.assert_allclose(result.description.total.shares, spend / spend.sum())
    assert result.model.baseline.total == ("MntWines", "MntFruits")


def test_long_questions_keep_what_tells_them_apart_and_their_negations():
    asked = {
        "In general, is it rude to bring a baby on a plane?": "rude to bring a baby on a plane",
        "Is it rude to ask someone to switch seats to be closer to friends?": "rude to ask someone… friends",
        "Is it rude to ask someone to switch seats to be closer to family?": "rude to ask someone… family",
        "The people at the ticket office are not helpful": "The people at ticket… not helpful",
        "How satisfied are you with the following? [Price]": "Price",
        "How satisfied are you with the following? [Speed]": "Speed",
    }
    assert short_titles([*asked]) == asked


def test_embeddings_are_named_by_a_category_or_a_typical_name_and_never_by_a_coordinate():
    rng, groups = np.random.default_rng(0), np.arange(90) % 3
    frame = pd.DataFrame(5 * rng.normal(size=(3, 40))[groups] + rng.normal(size=(90, 40))).add_prefix("e")
    frame["genre"] = np.where(groups == 0, "jazz", rng.choice(["pop", "rock", "folk", "soul"], 90))
    result = solve(frame, 3)
    names = np.array(result.names)[result.clusters[:3].to_numpy(int) - 1]
    assert names[0] == "Genre: jazz"
    assert list(names[1:]) == [f"Group {j}" for j in result.clusters[1:3]]
    titled = solve(
        frame.assign(title=[f"Tune {'abc'[i % 3]}{chr(97 + i // 26)}{chr(97 + i % 26)}" for i in range(90)]), 3
    )
    assert [titled.names[j - 1][:11] for j in titled.clusters[1:3]] == ["Like Tune b", "Like Tune c"]


def random_table(seed):
    rng = np.random.default_rng(seed)
    lean = rng.normal(size=(5, 4))[rng.integers(0, 4, 150)][:, rng.integers(0, 4, 6)].T + rng.normal(0, 0.6, (6, 150))
    columns = {
        "size": lean[0],
        "cost": np.exp(2 * lean[1]),
        "pets": rng.poisson(np.exp(lean[2] - 1)),
        "member": np.where(lean[3] > 0.8, "yes", "no"),
        "rides": np.array(SCALE)[np.clip(lean[4] + 2, 0, 4).astype(int)],
        "colour": np.array(["red", "green", "blue", "grey"])[(2 * lean[5]).astype(int) % 4],
    }
    return pd.DataFrame(columns)[rng.permutation([*columns])[: rng.integers(2, 7)]]


def check_claim(claim, own, frame):
    """Read a part of a name as a person would, and test it on the cluster's rows."""
    if found := re.fullmatch(r"(\w+) (\w+) \(average (\S+)\)", claim):
        check_claim(f"{found[1]} {found[2]}", own, frame)
        check_claim(f"{found[2]} about {found[3]}", own, frame)
    elif found := re.fullmatch(r"(high|low|many|few) (\w+) and (\w+)", claim):
        for name in found.groups()[1:]:
            check_claim(f"{found[1]} {name}", own, frame)
    elif found := re.fullmatch(r"(with|mostly no|no) (\w+)", claim):
        assert ((own[found[2]] > 0) == (found[1] == "with")).mean() >= (0.9 if found[1] == "no" else 0.75)
    elif found := re.fullmatch(r"(high|low|many|few) (\w+)", claim):
        word, values, whole = found[1], own[found[2]], frame[found[2]]
        sign = 1 if word in ("high", "many") else -1
        assert sign * (values.mean() - whole.mean()) > 0
        assert (sign * (values - whole.median()) >= 0).mean() > 0.5
    elif found := re.fullmatch(r"(\w+) about (\S+)", claim):
        assert float(found[2].replace(",", "")) == pytest.approx(own[found[1]].mean(), abs=frame[found[1]].std() / 10)
    elif found := re.fullmatch(r"(\w+): (?:([\d.]+)% )?(.+)", claim):
        first, *rest = found[3].split(" or ")
        order = [answer.lower() for answer in SCALE]
        beyond = {"above": 1, "below": -1}.get("".join(rest))
        answers = order[order.index(first) :: beyond] if beyond else [first, *rest]
        rate = own[found[1]].str.lower().isin(answers).mean()
        assert rate == pytest.approx(float(found[2]) / 100, abs=0.0051) if found[2] else rate > 0.5
    else:
        assert claim in ("average", "mixed")


@pytest.mark.parametrize("seed", range(16))
def test_names_are_short_distinct_and_true_and_descriptions_differ(seed):
    frame = random_table(seed)
    words = [name for name in frame if name in ("member", "colour")]
    orders = {"rides": SCALE} if "rides" in frame else {}
    data = load(frame, list(frame), categories=words, orders=orders, scale="standard")
    result = cluster(data.X, data.most_sites(2 + seed % 7), init="k-means++")
    profiles = profiles_of(data, result)
    names = suggested_names(profiles)
    assert len({frozenset(name.lower().split(", ")) for name in names}) == result.k
    assert max(map(len, names)) <= LONGEST
    for j, name in enumerate(names):
        portrait = portraits(profiles, names)[j]
        for claim in filter(None, re.split("[,;] ", f"{name}, {portrait}".lower())):
            check_claim(claim, frame[result.labels == j], frame)
    unfigured = {
        frozenset(re.sub(r" \(.*?\)| in \S+% of rows", "", text) for text in profiles.trait_texts(j))
        for j in range(result.k)
    }
    assert len(unfigured) == result.k
