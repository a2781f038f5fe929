"""Rows set aside: the option, the offer, and every page and export on such a result, for each kind of data."""

import csv
import io
import json

import numpy as np
import pandas as pd
import pytest

from explorer_core import InputError, cluster, prove_agreement, read_model, solve
from explorer_core.analysis.describe.total_shares import outlier_sentence
from explorer_core.analysis.uniqueness.rivals import rival_of
from explorer_core.api import exports
from explorer_core.api.snippet import command_line
from explorer_core.cli import main
from explorer_core.data.samples import SAMPLES
from explorer_core.export.story.outline import story_of
from explorer_core.runtime.resumable import finish
from explorer_core.ui.links import from_link, to_link
from explorer_core.workspace.offers import offering_outliers
from tests.apps import canvas_data, checked, control, open_app, settle, visit, words
from tests.support import shared

WILD = [60, 61]


def shops(wild=True):
    """Three groups of 20 shops, and two more that are far from all: one by its sales, one by its staff."""
    rng = np.random.default_rng(0)
    X = np.repeat([[20, 20], [30, 20], [25, 29]], 20, axis=0) + rng.normal(size=(60, 2))
    X = np.vstack([X, [[130, 21], [24, 110]]]) if wild else X
    names = {"shop": [f"s{i}" for i in range(len(X))], "type": np.resize(["mall", "street"], len(X))}
    return pd.DataFrame(names | {"sales": X[:, 0].round(1), "staff": X[:, 1].round(1)})


def towns():
    """Towns of a mainland, and three small, scattered islands far to the west."""
    rng = np.random.default_rng(0)
    places = np.vstack([rng.uniform([37, -9], [42, -7], (45, 2)), [[37.7, -25.7], [38.6, -27.2], [39.4, -31.2]]])
    people = np.r_[rng.integers(5_000, 50_000, 45), 20_000, 15_000, 10_000]
    columns = {"latitude": places[:, 0], "longitude": places[:, 1], "population": people}
    return pd.DataFrame({"town": [f"t{i}" for i in range(48)]} | columns)


def matrix():
    X = shops()[["sales", "staff"]].to_numpy()[::3]
    names = [f"p{i}" for i in range(len(X))]
    return pd.DataFrame(np.linalg.norm(X[:, None] - X, axis=2).round(2), columns=names).assign(place=names)[
        ["place", *names]
    ]


def sample(name, rows):
    return lambda: pd.DataFrame(SAMPLES[name].load()).head(rows)


KINDS = {
    "table": (shops, {}),
    "shape": (
        lambda: pd.DataFrame(np.random.default_rng(0).uniform(size=(80, 2)), columns=["a", "b"]),
        {"distance": "shape"},
    ),
    "cosine": (shops, {"distance": "cosine", "objective": "center"}),
    "places": (towns, {}),
    "distances": (matrix, {}),
    "purchases": (sample("purchases", 400), {"kind": "purchases"}),
    "texts": (sample("tickets", 60), {"kind": "texts"}),
    "curves": (sample("meters", 40), {"kind": "curves"}),
    "survey": (sample("survey", 90), {"kind": "survey"}),
}


@pytest.fixture(scope="module")
def result():
    return solve(shops(), 3, outliers=2, scale="none")


@pytest.mark.parametrize("kind", KINDS)
def test_every_export_keeps_outliers_out_of_the_clusters(kind, tmp_path):
    make, options = KINDS[kind]
    make().to_csv(path := tmp_path / "data.csv", index=False)
    solved = solve(path, 3, outliers=2, init="k-means++", **options)
    assert sum(solved.sizes) + 2 == solved.dataset.n_used
    assert solved.profiles()["size"].tolist() == solved.sizes
    assert solved.profiles()["share"].sum() + solved.description.profiles.outliers.share == pytest.approx(1)
    assert "set aside" in repr(solved)
    assert "set aside" in solved._repr_html_()
    assert solved.plot().data
    rows = list(csv.DictReader(io.StringIO(exports.content(solved, "labels", ".csv").decode("utf-8-sig"))))
    aside = [row for row in rows if row["outlier"] == "yes"]
    assert aside
    assert all(row["cluster"] == "" and row["nearest_cluster"] in "123" and row["unusual"] for row in aside)
    assert all(row["cluster"] and not row["unusual"] for row in rows if row["outlier"] == "no")

    story = story_of(solved.known_findings())
    assert [len(part.grids[0].rows) for part in story.parts if part.title == "Set aside"] == [2]
    told = type(solved)(solved.work, solved.dataset, solved.clustering, findings=solved.known_findings())
    assert b"set aside" in exports.content(told, "report", ".html")
    if kind in ("table", "places"):
        assert exports.content(told, "slides", ".pptx")
    if solved.display.has_map:
        features = json.loads(exports.content(solved, "labels", ".geojson"))["features"]
        assert [each["properties"]["cluster"] is None for each in features] == solved.clusters.isna().tolist()
    assert exports.content(solved, "sites", ".csv")
    if kind != "texts":
        assert b"CASE" in exports.content(solved, "rules", ".sql")
    solved.save(tmp_path / "model.json")
    if kind not in ("places", "survey"):  # by weight, or with gaps, the farthest need not be those set aside
        assert read_model(tmp_path / "model.json").predict(path).equals(solved.clusters)


@pytest.mark.parametrize("kind", KINDS)
def test_every_page_shows_such_a_result(kind):
    make, options = KINDS[kind]
    app = open_app(table=make().to_csv(index=False))
    visitor = app.session_state["visit"]
    changes = {name: value for name, value in options.items() if name != "kind"}
    work = visitor.tab_state.current.changed(k=3, outliers=2.0, start="k-means++", **changes)
    visitor.tab_state = visitor.tab_state.editing(work)
    assert "set aside" in words(checked(app.run()), "headline")
    assert "set aside" in words(visit(app, "results"), "subhead")
    more_tabs = ("Rules", "Distributions", "Compare", "Runs") if kind in ("table", "places") else ()
    for tab in ("Table", "Download", *more_tabs):
        app.session_state["results-tab"] = tab
        assert not words(checked(app.run()), "problem")
    others = {"table": ("choose_k", "sdp_nmf", "low_rank", "geometry", "objectives"), "shape": ("sdp_nmf",)}
    for page in others.get(kind, ("choose_k",) * (kind == "places")):
        assert not words(visit(app, page), "problem")


def test_the_clusters_are_described_as_if_the_outliers_were_not_there(result):
    plain = solve(shops(wild=False), 3, scale="none")
    order = [plain.clusters[result.clusters.tolist()[:60].index(j)] for j in (1, 2, 3)]
    assert np.allclose(result.profiles()[["sales", "staff"]], plain.profiles().loc[order, ["sales", "staff"]])
    assert result._repr_html_().split(" of the variation")[0] == plain._repr_html_().split(" of the variation")[0]
    assert result.description.silhouettes.mean == pytest.approx(plain.description.silhouettes.mean)
    assert result.description.rules.accuracy == 1


def test_each_is_listed_with_its_reason_and_its_share_of_the_total(result):
    frame = result.to_frame()
    assert frame["unusual"][60].startswith("High “sales” (130 against 30")
    assert frame["unusual"][61].startswith("High “staff” (110 against 29")
    assert frame["nearest_cluster"][WILD].tolist() == [frame["cluster"][20], frame["cluster"][40]]
    total = result.description.total
    assert total.outliers == pytest.approx((154 / frame["sales"].sum(), 2 / 62))
    assert total.shares.sum() + total.outliers[0] == pytest.approx(1)


def test_a_model_marks_new_rows_beyond_the_same_distance(result):
    assert result.predict(pd.DataFrame({"sales": [20, 60], "staff": [20, 60]})).isna().tolist() == [False, True]


def test_a_comparison_with_the_same_rows_finds_no_change(result):
    change = result.compare(shops().iloc[::-1], id="shop")
    assert (change.sizes, change.drift) == (result.sizes, [])
    assert np.array_equal(change.moves, np.diag(result.sizes))


def test_a_rival_that_sets_the_same_rows_aside_does_not_move_them(result):
    clustering = result.clustering
    assert rival_of(clustering, clustering.solution.reordered(np.array([2, 0, 1]))).agreement == 1


def test_rivals_are_searched_for_among_clusterings_with_outliers():
    found = cluster(np.random.default_rng(0).uniform(size=(60, 2)), 3, outliers=4)
    rival = prove_agreement(found, 120, within=0.2).most_different
    assert len(rival.clustering.outlier_rows) == 4
    assert rival.clustering.cost <= 1.2 * found.cost
    assert rival.agreement == pytest.approx(np.mean(rival.clustering.labels == found.labels))


def test_the_option_passes_through_flags_projects_snippets_and_links(tmp_path, capsys):
    shops().to_csv(path := tmp_path / "shops.csv", index=False)
    assert main(["fit", str(path), "--outliers", "3.5%", "--json", "--project", str(tmp_path / "a.cluster")]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["k"], facts["outliers"], facts["rows_used"], facts["sizes"]) == (3, 2, 62, [20, 20, 20])
    again = solve(tmp_path / "a.cluster")
    assert again.clustering.outlier_rows.tolist() == WILD
    assert "--outliers 3.5%" in command_line(again.dataset, again.spec, "shops.csv")
    work = from_link({"data": "iris", "outliers": "3.5%"})[0]
    assert (work.spec.problem.outliers, to_link(work)["outliers"]) == (0.035, "3.5%")


@pytest.mark.parametrize("bad", [-1, 1.5, "100%", "many", "nan", "inf%", True])
def test_a_bad_number_is_refused(bad):
    with pytest.raises(InputError, match="whole number of rows, or a share"):
        solve(shops(), 3, outliers=bad)


def offer_for(solved):
    return finish(offering_outliers(solved.display, solved.clustering))


def test_the_offer_is_for_far_rows_and_not_for_a_small_group():
    assert offer_for(solve(shops(), 3, scale="none")).changes == {"outliers": 2}
    assert offer_for(solve(shops(wild=False), 3)) is None
    group = pd.concat([shops(wild=False), shops().head(5).assign(sales=lambda rows: rows["sales"] + 100)])
    assert offer_for(solve(group, 4, scale="none")) is None


def test_suggested_sets_the_islands_aside_by_their_weight():
    solved = solve(towns(), 3, suggested=True, objective="medoids")
    assert solved.clustering.outlier_rows.tolist() == [45, 46, 47]
    assert any("3 far places" in note and "average trip falls" in note for note in solved.notes)
    assert solve(towns(), 3, suggested=True, outliers=0, init="k-means++").clusters.notna().all()


def test_the_offer_frees_the_wholesale_customers_smallest_segments():
    plain = solve(shared("user-files/Wholesale customers data.csv"), 5)
    trimmed = solve(shared("user-files/Wholesale customers data.csv"), 5, **offer_for(plain).changes)
    assert min(plain.sizes) == 1
    assert min(trimmed.sizes) > 10
    rows = trimmed.to_frame()
    share = rows["Delicassen"][rows["outlier"] == "yes"].sum() / rows["Delicassen"].sum()
    assert outlier_sentence(trimmed.description.profiles, None) == f"They make up {share:.0%} of “Delicassen”."


def test_the_offer_frees_the_depot_on_the_azores():
    plain = solve(shared("location/portugal.csv"), 5, objective="medoids")
    trimmed = solve(shared("location/portugal.csv"), 5, objective="medoids", **offer_for(plain).changes)
    assert plain.clustering.sites[:, 1].min() < -20 < trimmed.clustering.sites[:, 1].min()


def test_the_app_offers_takes_and_undoes():
    app = settle(open_app(data="outliers", n=45, groups=3, separation=5, draw=3, k=3))
    checked(app.button(key="set_aside").click().run())
    run = canvas_data(app, "stage")["run"]
    assert run["outliers"]["known"][str(len(run["kinds"]) - 1)].tolist() == [44]
    checked(app.button(key="undo_change").click().run())
    assert canvas_data(app, "stage")["run"]["outliers"] is None
    for typed, refused in (("44", "Too many outliers"), ("5%", "")):
        app.session_state["fold"] = True
        box = control(app.run(), "outliers").set_value(typed)
        app.session_state["fold"] = True
        assert words(checked(box.run()), "problem")[:17] == refused
    assert "less 2 set aside" in words(app, "headline")
