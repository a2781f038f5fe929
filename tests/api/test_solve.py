import json
import sqlite3
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

from explorer_core import InputError, load, read_model, solve, verify
from explorer_core.api.option_parsing import KEYWORDS
from explorer_core.cli import main
from tests.apps import open_app
from tests.support import shared


@pytest.fixture
def shops(tmp_path, monkeypatch):
    """Three clear groups of 10, 20 and 30 shops, on an index of their own. The fifth lacks its sales."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    group = np.repeat([0, 1, 2], [10, 20, 30])
    frame = pd.DataFrame(
        {
            "code": [f"{n:04}" for n in range(60)],
            "sales": (1000 * (1 + 4 * group) + rng.normal(0, 100, 60)).round(2),
            "staff": 2 + 5 * group + rng.integers(0, 2, 60),
            "<b>kind": pd.Categorical(np.array(["kiosk", "store", "market"])[group]),
            "opened": pd.date_range("2020-01-01", periods=60),
        },
        index=np.arange(60)[::-1] * 3,
    )
    frame.iloc[4, 1] = np.nan
    frame.to_csv("shops.csv", index=False)
    return frame


def fit(capsys, *flags):
    assert main(["fit", *map(str, flags), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_app_the_command_and_python_agree_with_no_options(capsys):
    path = shared("user-files/marketing_campaign.csv")
    result, facts = solve(path, 4), fit(capsys, path, "-k", 4)
    assert result.sizes == [577, 546, 564, 529]
    assert {
        key: getattr(result, key) for key in ("kind", "k", "sizes", "cost", "notes", "names")
    }.items() <= facts.items()
    assert fit(capsys, path, "-k", 4, "--scale", "standard", "--outcome", "")["sizes"] == [444, 1017, 588, 167]


def test_the_app_gives_what_solve_gives(shops):
    app = open_app(table=Path("shops.csv").read_text(), k=4)
    *_, shown = app.session_state["visit"].shelves["fit"].values()
    assert shown.labels.tolist() == solve("shops.csv", 4).clustering.labels.tolist()


def test_a_file_pandas_and_polars_give_the_same_clusters(shops):
    expected = [1] * 4 + [pd.NA] + [1] * 5 + [2] * 20 + [3] * 30
    for data in ("shops.csv", shops, pl.from_pandas(shops), pl.from_pandas(shops).lazy()):
        result = solve(data)
        assert (result.kind, result.k, result.sizes) == ("table", 3, [9, 20, 30])
        assert result.clusters.tolist() == expected
    assert np.array_equal(load(shops).X, load("shops.csv").X)


def test_rows_come_back_on_their_index_with_their_types(shops):
    original = shops.copy()
    result = solve(shops, 3)
    shops["sales"] *= 100
    assert result.clusters.index.equals(original.index)
    labelled = result.to_frame()
    pd.testing.assert_frame_equal(labelled[original.columns], original)
    assert list(labelled.columns[5:]) == ["cluster", "distance"]
    pd.testing.assert_series_equal(labelled["cluster"], result.clusters)


def test_polars_rows_come_back_as_polars(shops):
    frame = pl.from_pandas(shops)
    labelled = solve(frame, 3).rename("abc"[j] for j in range(3)).to_frame()
    assert labelled.select(frame.columns).equals(frame)
    assert labelled.select("cluster", "cluster_name").rows()[3:5] == [(1, "a"), (None, None)]


def test_a_file_keeps_its_codes_as_text_and_its_numbers_as_numbers(shops):
    labelled = solve("shops.csv", 3).to_frame()
    assert labelled["code"].tolist() == shops["code"].tolist()
    assert labelled["staff"].dtype == np.int64
    np.testing.assert_array_equal(labelled["sales"], shops["sales"])


def test_an_own_column_called_cluster_and_an_empty_row_are_kept(shops):
    shops["cluster"] = "mine"
    shops.iloc[7] = None
    labelled = solve(shops, 3).to_frame()
    assert labelled["cluster"].iloc[0] == "mine"
    assert np.flatnonzero(labelled["cluster (2)"].isna()).tolist() == [4, 7]


def test_profiles_and_rules_are_true_of_the_clusters(shops):
    result = solve(shops, 3)
    profiles, rules = result.profiles(), result.rules()
    means = shops.groupby(result.clusters)[["sales", "staff"]].mean()
    np.testing.assert_allclose(profiles[["sales", "staff"]], means)
    assert (profiles.index.tolist(), profiles["size"].tolist()) == ([1, 2, 3], [9, 20, 30])
    assert profiles["name"].tolist() == result.names
    assert sorted(zip(rules["cluster"], rules["rows"], rules["precision"], strict=True)) == [
        (1, 9, 1),
        (2, 20, 1),
        (3, 30, 1),
    ]


def test_names_are_suggested_until_given_and_reach_every_file(shops):
    first = solve(shops, 3)
    named = first.rename({2: "Stores"})
    assert len(set(first.names)) == 3
    assert named.names == [first.names[0], "Stores", first.names[2]]
    assert "Stores" in named.plot().to_json()
    for name in ("rows.csv", "model.json", "work.cluster"):
        named.save(name)
    assert "Stores" in Path("rows.csv").read_text()
    assert read_model("model.json").names[1] == solve("work.cluster").names[1] == "Stores"
    for wrong in (["a"], {0: "a"}, "abc"):
        with pytest.raises(InputError):
            first.rename(wrong)


def test_every_export_is_chosen_by_its_ending(shops):
    result = solve("shops.csv", 3, title="Our shops", dialect="sqlite")
    for name in ("a.xlsx", "a.html", "a.pptx", "a.sql", "a.cert"):
        result.save(name)
    result.save("sites.csv", "sites")
    assert pd.read_excel("a.xlsx", engine="openpyxl")["cluster"].astype("Int64").tolist() == result.clusters.tolist()
    assert "Our shops" in Path("a.html").read_text()
    assert b"Our shops" in zipfile.ZipFile("a.pptx").read("ppt/slides/slide1.xml")
    assert verify("a.cert").cost == pytest.approx(result.cost)
    assert len(pd.read_csv("sites.csv")) == 3
    with sqlite3.connect(":memory:") as database:
        pd.read_csv("shops.csv").to_sql("t", database)
        found = [row[0] for row in database.execute(f"SELECT {Path('a.sql').read_text()} FROM t")]
    assert pd.array(found, "Int64").tolist() == result.clusters.tolist()
    for name, cause in (("a.pdf", "one of"), ("a.geojson", "map|coordinates|latitude"), ("no/a.csv", "folder")):
        with pytest.raises(InputError, match=cause):
            result.save(name)


def test_new_rows_are_labelled_on_their_index(shops):
    result = solve(shops, 3)
    result.save("model.json")
    new = shops.iloc[[50, 4, 0], ::-1]
    for predicted in (result.predict(new), read_model("model.json").predict(new)):
        pd.testing.assert_series_equal(predicted, result.clusters.iloc[[50, 4, 0]])
    assert result.predict("shops.csv").tolist() == result.clusters.tolist()


def test_places_take_second_tables_and_pins_as_frames_and_names():
    towns = pd.DataFrame(
        {"town": list("ABCD"), "lat": [50, 50.1, 54, 54.1], "lon": [8, 8, 10, 10], "people": [1, 9, 1, 2]}
    )
    sites = pd.DataFrame({"name": ["South", "North", "Far"], "lat": [50, 54, 40], "lon": [8, 10, 0]})
    options = {"distance": "haversine", "weight": "people", "objective": "median", "candidates": sites}
    assert solve(towns, 2, **options).names == ["South", "North"]
    plan = solve(towns, 2, pin=["Far"], miles=True, **options)
    assert (plan.kind, plan.names, plan.sizes) == ("places", ["Far", "South"], [0, 4])
    assert "distance_miles" in plan.to_frame()


def test_it_prints_a_summary_and_shows_the_users_text_as_text(shops):
    result = solve(shops, 3)
    assert str(result).startswith("k-means, k = 3, on 59 of 60 rows")
    assert "<table" in result._repr_html_()
    assert "&lt;b&gt;kind" in result._repr_html_()
    assert "<b>kind" not in result._repr_html_()


def test_a_time_limit_gives_a_clustering_that_its_project_keeps(shops):
    X = np.random.default_rng(1).normal(size=(500, 4))
    said = []
    stopped = solve(X, 9, seconds=0, progress=said.append)
    assert stopped.clustering.stop_reason == "interrupted"
    assert stopped.cost > solve(X, 9).cost
    assert any("Clustering 500 rows" in line for line in said)
    stopped.save("work.cluster")
    assert solve("work.cluster").clusters.equals(stopped.clusters)
    assert solve("work.cluster", 2).k == 2


@pytest.mark.parametrize(
    ("k", "options", "cause"),
    [
        (3, {"colums": ["sales"]}, "Did you mean columns"),
        (3, {"scale": "z"}, "scale must be one of"),
        (3, {"max_size": "many"}, "max_size must be a number, 0 or more"),
        (3, {"answers": "no"}, "True or False"),
        (3, {"orders": ["staff"]}, "dict"),
        (3, {"miles": True}, "needs distance haversine"),
        ("auto", {"max_size": 0.5}, "greatest size"),
        ("many", {}, "k"),
        (2.5, {}, "k"),
    ],
)
def test_a_bad_option_is_named(shops, k, options, cause):
    with pytest.raises(InputError, match=cause):
        solve(shops, k, **options)


def test_every_keyword_is_a_flag_and_is_in_the_help(capsys):
    with pytest.raises(SystemExit):
        main(["fit", "--help"])
    flags = capsys.readouterr().out.split()
    for keyword, declared in KEYWORDS.items():
        assert declared.flag in flags
        assert f"\n{keyword}" in solve.__doc__
    with pytest.raises(InputError, match="no option “objective”"):
        load([[1], [2]], objective="median")


def test_explore_opens_the_result_in_the_app(shops, new_tab):
    from playwright.sync_api import expect

    url = solve(shops, 3).rename(["Kiosks", "Stores", "Markets"]).explore(browser=False, wait=False)
    expect(new_tab(url=url).locator(".st-key-legend")).to_contain_text("Markets")
