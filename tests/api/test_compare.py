"""`compare` and `assign`: who moved, what drifted, files that cannot be right, and keep or redo."""

import io
import itertools
import json
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from pptx import Presentation

from explorer_core import InputError, read_model, solve
from explorer_core.cli import main
from explorer_core.data.samples import SAMPLES
from explorer_core.readers.file import Blob, File
from tests.support import ROOT

NAMES = ["Small", "Middle", "Large"]


def csv(frame):
    """A DataFrame is read in a process of its own, which takes far longer than these tests' work."""
    return File("data.csv", Blob(pd.DataFrame(frame).to_csv(index=False).encode()))


def people(n=120, seed=0):
    rng, group = np.random.default_rng(seed), np.arange(n) % 3
    frame = pd.DataFrame({"id": [f"C{row:03}" for row in range(n)], "age": rng.normal(40, 3, n).round(1)})
    return frame.assign(spend=rng.normal(1000 + 1000 * group, 60).round(2), shop=rng.choice(["north", "south"], n))


MAY = people()
TOWNS = pd.DataFrame({"town": list("ABCDEFGH"), "lat": [50, 50.2, 50.1, 52, 52.3, 52.1, 53, 48.0]})
TOWNS = TOWNS.assign(lon=[8, 8.3, 8.6, 13, 13.2, 13.5, 10, 11.0], demand=[50, 20, 10, 60, 20, 10, 5, 5])
LATER_TOWNS = TOWNS.assign(demand=[5, 20, 70, 10, 20, 10, 5, 90])


@pytest.fixture(scope="module")
def result():
    return solve(csv(MAY), 3, scale="standard", column_weights={"age": 0.01}).rename(NAMES)


@pytest.fixture
def assign(result, tmp_path, monkeypatch, capsys):
    """Run `assign` on a DataFrame, beside May's model and labelled rows. Gives the status, and the JSON or error."""
    monkeypatch.chdir(tmp_path)
    result.save("model.json")
    result.save("may.csv")

    def run(frame, flags="", model="model.json"):
        frame.to_csv("june.csv", index=False)
        status = main(f"assign {model} june.csv --labels out.csv --json {flags}".split())
        said = capsys.readouterr()
        return status, said.err if status else json.loads(said.out)

    return run


def june():
    """One clear move and one wobble from Small to Middle; three rows leave and two join; and the order is another."""
    frame = MAY.copy()
    frame.loc[[0, 3], "spend"] = 2000, 1530
    return pd.concat([frame[:-3], people(2, 1).assign(id=["N1", "N2"])]).sample(frac=1, random_state=0)


def test_every_door_tells_the_same_moves(result, assign):
    status, facts = assign(june(), "--previous may.csv")
    assert status == 0
    assert facts["moves"] == [[37, 2, 0], [0, 39, 0], [0, 0, 39]]
    assert (facts["joined"], facts["left"], facts["sizes"], facts["drift"]) == (2, 3, [38, 42, 39], [])
    result.save("may.cluster")
    assert assign(june(), model="may.cluster")[1] == facts
    assert (
        result.compare(csv(june())).facts()
        == read_model("model.json").compare(csv(june()), previous="may.csv").facts()
        == facts
    )
    assert result.compare(june()).clusters.index.equals(june().index)
    assert "moves" not in assign(june())[1]


def test_a_clear_move_is_told_from_a_wobble_with_the_column_that_made_it(result, assign):
    earlier = result.to_frame()
    earlier.loc[3, "spend"] = 1470
    earlier.to_csv("may.csv", index=False)
    assert assign(june(), "--previous may.csv --movers movers.csv")[0] == 0
    assert pd.read_csv("movers.csv", encoding="utf-8-sig").values.tolist() == [
        ["C000", 1, "Small", 2, "Middle", "clear", f"spend: {MAY.spend[0]:g} → 2000"],
        ["C003", 1, "Small", 2, "Middle", "wobble", "spend: 1470 → 1530"],
    ]


def test_earlier_rows_need_only_their_ids_and_clusters(result, assign):
    expected = assign(june(), "--previous may.csv")[1]["moves"]
    for earlier in (result.to_frame()[["id", "cluster"]].rename(columns={"id": "ID"}), MAY):
        earlier.to_csv("may.csv", index=False)
        assert assign(june(), "--previous may.csv --movers movers.xlsx")[1]["moves"] == expected


def test_ids_match_after_a_spreadsheet_has_dropped_their_zeros():
    earlier = MAY.assign(id=[f"{row:04}" for row in range(1, 121)])
    change = solve(csv(earlier), 3, init="farthest").compare(earlier.assign(id=range(1, 121))[5:])
    assert (change.joined, change.left, np.trace(change.moves)) == (0, 5, 115)


@pytest.mark.parametrize(
    ("frame", "flags", "message"),
    [
        (MAY.assign(id=["C000", *MAY.id[:-1]]), "", "“id” is repeated in “june.csv”: “C000” is in rows 1 and 2"),
        (MAY.drop(columns="id"), "", "No column of IDs was found"),
        (MAY.rename(columns={"id": "customer"}), "--id customer", "“may.csv” has no ID column “customer”"),
        (MAY.rename(columns={"spend": "outlay"}), "", "The model needs “spend”, but the table has only"),
        (MAY[:0], "", "no rows"),
        (pd.DataFrame(), "", "empty"),
    ],
)
def test_a_file_that_cannot_be_matched_gets_a_message_and_nothing_is_written(assign, frame, flags, message):
    status, error = assign(frame, f"--previous may.csv {flags}")
    assert status == 2
    assert message in error
    assert not Path("out.csv").exists()


def test_rows_with_no_id_are_named_and_neither_join_nor_move(result):
    change = result.compare(csv(MAY.assign(id=[None, None, *MAY.id[2:]])))
    assert (change.joined, change.left, np.sum(change.moves), sum(change.sizes)) == (0, 2, 118, 120)
    assert "with no “id”, not matched: rows 1 and 2." in change.notes[-1]


def test_drift_names_the_column_the_new_category_and_the_distance():
    result = solve(csv(people(300)), 3, categories=["shop"], scale="standard", init="farthest")
    later = people(300, 1)
    assert (result.compare(csv(later)).drift, result.compare(csv(later)).farther) == ([], False)
    change = result.compare(csv(later.assign(age=later.age + 4, shop=later.shop.mask(later.index < 3, "web"))))
    assert (change.drift, change.farther, change.facts()["new_values"]) == (["age"], True, {"shop": ["web"]})
    with pytest.raises(InputError, match=r"“shop”.*such as “N” are new"):
        result.predict(csv(later.assign(shop="N")))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"spend": MAY.spend * 100}, "larger by a factor of about 100"),
        ({"spend": MAY.spend / 1000}, "smaller by a factor of about 1,000"),
        ({"spend": -MAY.spend}, "sign"),
        ({"spend": -1}, "Most hold -1"),
        ({"spend": MAY.age, "age": MAY.spend}, "changed places"),
    ],
)
def test_a_file_that_cannot_be_right_is_refused_with_its_likely_cause(assign, changes, cause):
    status, error = assign(MAY.assign(**changes), "--report report.html")
    assert status == 2
    assert all(words in error for words in ("“spend”", cause, "--anyway"))
    assert not Path("out.csv").exists()
    assert not Path("report.html").exists()
    assert "spend" in assign(MAY.assign(**changes), "--anyway")[1]["drift"]
    assert assign(MAY.assign(**changes)[:29])[0] == 0


@pytest.mark.parametrize(("options", "is_refused"), [({"scale": "standard"}, True), ({"scale": "none"}, False)])
def test_an_earlier_model_is_checked_only_in_the_columns_that_it_scaled(assign, options, is_refused):
    solve(csv(MAY), 3, column_weights={"spend": 900}, init="farthest", **options).save("model.json")
    saved = json.loads(Path("model.json").read_text())
    Path("model.json").write_text(
        json.dumps({key: saved[key] for key in saved.keys() - {"baseline", "settings"}} | {"version": 2})
    )
    status, facts = assign(people(seed=1), "--prove 0")
    assert (status, facts["drift"]) == (0, [])
    assert facts["keep_or_redo"]["best_cost"] <= facts["keep_or_redo"]["cost"]
    status, said = assign(MAY.assign(spend=MAY.spend * 100))
    assert status == 2 * is_refused
    assert not is_refused or "factor of about 100" in said


def test_a_project_that_lacks_the_later_options_is_a_model():
    project = min((ROOT / "tests/workspace/stored").glob("*.cluster"), key=lambda path: path.stat().st_size)
    saved = read_model(project)
    assert saved.model.settings.spec.problem == saved.result.spec.problem


def test_a_damaged_baseline_is_refused(assign):
    saved = json.loads(Path("model.json").read_text())
    saved["baseline"]["distances"]["counts"] = [1]
    Path("model.json").write_text(json.dumps(saved))
    assert "“baseline” is missing or wrong" in assign(MAY)[1]


def cost_of(X, labels):
    return sum(((X[labels == j] - X[labels == j].mean(axis=0)) ** 2).sum() for j in set(labels) - {-1})


def test_keep_or_redo_agrees_with_brute_force_on_the_models_scaling():
    rng = np.random.default_rng(0)
    old, new = rng.normal(size=(12, 2)) * [1, 50], rng.normal(size=(9, 2)) * [3, 20]
    result = solve(old, 2, scale="standard")
    X, sites = (new - old.mean(axis=0)) / old.std(axis=0), result.clustering.sites
    best = min(cost_of(X, np.array(labels)) for labels in itertools.product((0, 1), repeat=9))
    change = result.compare(new)
    refit = change.refit(1)
    assert refit.kept.cost == pytest.approx(((X[:, None] - sites) ** 2).sum(axis=2).min(axis=1).sum())
    assert refit.lower_bound <= best == pytest.approx(refit.best.cost)
    assert f"New segments would fit {1 - best / refit.kept.cost:.0%} better" in change.keep_or_redo(1)
    assert change.redo().cost == pytest.approx(best)


def test_segments_that_still_hold_are_said_to(result):
    change = result.compare(csv(people(seed=1)))
    refit = change.refit(0)
    assert refit.moved_share == 0 < refit.kept.cost - refit.best.cost
    assert change.keep_or_redo(0).startswith("The earlier segments still hold")
    proven = replace(refit, proof=SimpleNamespace(lower_bound=refit.kept.cost * 0.9825, failed=False))
    assert "fit the new data within 1.8% of the best possible" in proven.verdict(change.wording, "segments", "rows")[0]


def test_new_segments_keep_the_names_and_numbers_and_move_the_rows_that_were_promised(assign):
    later = MAY.assign(spend=MAY.spend * 1.3)[::-1].rename(columns={"spend": "Spend"})
    promised = assign(later, "--prove 0 --redo new.cluster")[1]["keep_or_redo"]
    redone = solve("new.cluster")
    assert redone.names == NAMES
    assert redone.clusters.tolist() == (np.arange(120) % 3 + 1)[::-1].tolist()
    assert redone.cost == pytest.approx(promised["best_cost"])
    assert np.mean(pd.read_csv("out.csv").cluster != redone.clusters) == pytest.approx(promised["moved"]) != 0
    assert solve("new.cluster", scale="range").dataset.X.max() == 1


def test_the_earlier_sites_keep_the_same_limits(tmp_path):
    solve([0, 1, 2, 10, 11, 12], 2, max_size=3).save(tmp_path / "model.json")
    refit = read_model(tmp_path / "model.json").compare([0, 1, 2, 3, 11, 12]).refit(0)
    assert refit.kept.cost == pytest.approx(2 + 64 + 0 + 1)
    assert refit.best.sizes.tolist() == [3, 3]


def test_the_earlier_sites_set_as_many_rows_aside(tmp_path):
    solve([0, 1, 2, 10, 11, 12, 90], 2, outliers=1, init="farthest").save(tmp_path / "model.json")
    change = read_model(tmp_path / "model.json").compare([0, 1, 5, 10, 11, 14, -70])
    sites = read_model(tmp_path / "model.json").model.sites
    squared = np.sort(((np.array([0, 1, 5, 10, 11, 14, -70]) - sites) ** 2).min(axis=0))
    assert change.refit(0).kept.cost == pytest.approx(squared[:-1].sum())
    assert change.redo().cost == pytest.approx(14 + 26 / 3)


@pytest.mark.parametrize(
    ("options", "cost"),
    [
        ({"k": 2, "objective": "coverage", "radius": 2}, 3),
        ({"objective": "medoids", "opening_cost": 5, "distance_cost": 2}, 2 * 5 + 2 * (4 + 19 + 20 + 21)),
    ],
)
def test_the_earlier_sites_have_the_same_radius_and_opening_costs(options, cost, tmp_path):
    later = [0, 1, 2, 10, 11, 12, 30, 31, 32]
    solve(csv({"x": later[:6]}), **options).save(tmp_path / "model.json")
    change = read_model(tmp_path / "model.json").compare(csv({"x": later}))
    assert change.refit(0).kept.cost == cost
    assert (change.redo().k, change.redo().cost) == ((2, 3) if "radius" in options else (3, 3 * 5 + 2 * 6))
    assert not change.keep_or_redo(0).startswith("This cannot")


def test_nothing_is_said_of_the_fit_by_connection():
    change = solve(csv(MAY), 3, distance="shape", init="farthest").compare(csv(june()))
    assert change.keep_or_redo(0).startswith("This cannot be told. By connection")
    assert (change.joined, change.farther) == (2, False)


def best_pair(trips):
    return min(np.minimum(*pair) @ LATER_TOWNS.demand for pair in itertools.combinations(trips, 2))


def test_todays_depots_stand_beside_the_best_plan_for_new_demand(tmp_path):
    options = {"distance": "haversine", "weight": "demand", "objective": "median", "candidates": csv(TOWNS)}
    result = solve(csv(TOWNS), 2, **options).rename({2: "East"})
    change = result.compare(csv(LATER_TOWNS))
    trips = np.sqrt(result.clustering.problem.squared_to_each(TOWNS[["lat", "lon"]].to_numpy()))
    refit = change.refit(0)
    assert refit.kept.cost == pytest.approx(result.clustering.distances @ LATER_TOWNS.demand)
    assert refit.best.cost == pytest.approx(best_pair(trips)) == change.redo().cost
    assert "with today's depots. The best plan found has" in change.keep_or_redo(0)
    assert change.change.total_shares == ([0.472222, 0.527778], [0.804348, 0.195652])  # 85 of 180, and 185 of 230
    result.save(tmp_path / "model.json")
    assert "does not hold the table of candidates" in read_model(tmp_path / "model.json").compare(
        csv(TOWNS)
    ).keep_or_redo(0)


def test_depots_by_a_table_of_distances():
    places = TOWNS[["lat", "lon"]].to_numpy()
    roads = pd.DataFrame(np.abs(places[:, None] - places).sum(axis=2), TOWNS.town, TOWNS.town).reset_index()
    towns = [frame[["town", "demand"]] for frame in (TOWNS, LATER_TOWNS)]
    result = solve(csv(towns[0]), 2, distances=csv(roads), weight="demand", objective="median", init="farthest")
    change = result.compare(csv(towns[1]), distances=roads[roads.columns[[0, *range(8, 0, -1)]]])
    assert change.refit(0).kept.cost == pytest.approx(result.clustering.distances @ LATER_TOWNS.demand)
    assert (change.redo().cost, np.trace(change.moves)) == (pytest.approx(best_pair(roads[TOWNS.town].to_numpy())), 8)


def sample(kind):
    (title,) = [name for name in SAMPLES if kind in name]
    return pd.DataFrame(SAMPLES[title].load())


@pytest.mark.parametrize("kind", ["purchases", "tickets", "meters", "survey"])
def test_every_kind_of_data_is_compared_and_redone(kind, tmp_path):
    frame = sample(kind)
    result = solve(csv(frame), 3, init="farthest")
    result.save(tmp_path / "model.json")
    result.save(tmp_path / "rows.csv")
    change = read_model(tmp_path / "model.json").compare(csv(frame), previous=tmp_path / "rows.csv")
    assert change.moves == np.diag(result.sizes).tolist()
    assert (change.drift, change.farther, change.joined, change.left) == ([], False, 0, 0)
    assert change.refit(0).kept.cost == pytest.approx(result.cost, rel=1e-4)
    assert change.redo().cost <= result.cost * (1 + 1e-4)


def test_a_log_of_another_period_is_refused():
    log = sample("purchases")
    result = solve(csv(log), 3, init="farthest")
    with pytest.raises(InputError, match=r"This log spans about \d+ days.*not comparable.*anyway=True"):
        result.predict(csv(log[log.date >= log.date.sort_values().iloc[-len(log) // 6]]))
    assert "not comparable" in result.compare(log[log.date >= log.date.sort_values().iloc[len(log) * 2 // 5]]).notes[0]


def test_assign_is_told_the_order_of_dates(assign):
    solve(csv(sample("purchases")), 3, init="farthest").save("model.json")
    log = sample("purchases")[:2].assign(date=["01/02/2025", "01/09/2025"], customer=["A", "B"])
    assert "Day first: add --date-order dmy." in assign(log)[1]
    for order, first in (("dmy", "1 Feb 2025"), ("mdy", "2 Jan 2025")):
        assert f"from {first} to" in " ".join(assign(log, f"--date-order {order}")[1]["notes"])


def test_the_report_and_the_slides_tell_the_change_and_keep_names_as_text(result, assign):
    result.rename({1: "<b>Small</b>"}).save("model.json")
    assert assign(june(), "--previous may.csv --prove 0 --report r.html --slides s.pptx")[0] == 0
    report = Path("r.html").read_text(encoding="utf-8")
    slides = Presentation(io.BytesIO(Path("s.pptx").read_bytes())).slides
    _, verdict, *others, last = (slide.shapes.title.text for slide in slides)
    assert verdict.startswith("The earlier segments still hold")
    assert "labelled both times (2%) changed segment" in others[1]
    assert last.startswith("How this was worked out")
    assert "2 of the 117 rows labelled both times (2%) changed segment." in report
    assert "&lt;b&gt;Small" in report
    assert "<b>Small" not in report
