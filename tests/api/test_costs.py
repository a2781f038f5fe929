"""Plans in money through `solve` and `fit`, against brute force: the count, closing, losses and the files."""

import json
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pptx import Presentation

from explorer_core import InputError, solve, verify
from explorer_core.analysis.choose_k.cost_counts import best_between
from explorer_core.analysis.describe.site_losses import losses_of
from explorer_core.analysis.describe.wording import wording_of
from explorer_core.api.snippet import python_snippet
from explorer_core.cli import main
from explorer_core.data.site_costs import Bill
from explorer_core.export.saved_model import Model
from explorer_core.readers.file import Blob, File
from explorer_core.workspace.count_comparison import comparing_counts

RNG = np.random.default_rng(4)
TOWNS = pd.DataFrame(
    {
        "town": [f"Town {letter}" for letter in "ABCDEFGHIJKL"],
        "lat": RNG.uniform(48, 52, 12).round(3),
        "lon": RNG.uniform(7, 13, 12).round(3),
        "population": RNG.integers(100, 900, 12),
    }
)
SITES = TOWNS.iloc[:7, :3].assign(rent=[30e3, 9e3, 25e3, 12e3, 40e3, 15e3, 20e3], capacity=2500)
TODAY = SITES.iloc[[4, 1], :3].assign(upkeep=[90e3, 2e3])
PEOPLE = TOWNS["population"].to_numpy()
RATE = 0.18


def kilometres():
    lat, lon = np.radians(TOWNS[["lat", "lon"]].to_numpy()).T
    cosine = np.sin(lat[:, None]) * np.sin(lat) + np.cos(lat[:, None]) * np.cos(lat) * np.cos(lon[:, None] - lon)
    return 6371.0088 * np.arccos(cosine.clip(-1, 1)) * ~np.eye(12, dtype=bool)


KM = kilometres()
ROADS = pd.DataFrame(KM[:, :7], columns=SITES["town"]).assign(town=TOWNS["town"])[["town", *SITES["town"]]]


def transport(towns):
    return RATE * PEOPLE @ KM[:, list(towns)].min(axis=1)


def cheapest(costs, kept=(), sizes=range(1, 8)):
    """The least total, and its towns, among the sets of towns that have a cost and include those that are kept."""
    sets = (each for size in sizes for each in combinations(costs, size) if set(kept) <= set(each))
    return min((transport(each) + sum(costs[j] for j in each), each) for each in sets)


def as_csv(name, table):
    return File(f"{name}.csv", Blob(table.to_csv(index=False).encode()))


def plan(k="auto", **options):
    options = {
        name: as_csv(name, value) if isinstance(value, pd.DataFrame) else value for name, value in options.items()
    }
    usual = {"distance_cost": RATE, "weight": "population", "progress": False}
    return solve(as_csv("towns", TOWNS), k, **usual | options)


def chosen(result):
    return tuple(sorted(map(list(TOWNS["town"]).index, result.names)))


RENTS = dict(enumerate(SITES["rent"]))
UPKEEP = {4: 90e3, 1: 2e3}
EXISTING = {"fixed": TODAY, "running_cost": "upkeep"}


@pytest.mark.parametrize("tables", [{"candidates": SITES}, {"candidates": SITES, "distances": ROADS}])
@pytest.mark.parametrize(
    ("options", "costs", "kept"),
    [
        ({"opening_cost": 30e3}, dict.fromkeys(range(7), 30e3), ()),
        ({"opening_cost": "rent"}, RENTS, ()),
        ({"opening_cost": "rent", "fixed": TODAY}, RENTS | {4: 0, 1: 0}, (4, 1)),
        ({"opening_cost": "rent", **EXISTING}, RENTS | UPKEEP, (4, 1)),
        ({"opening_cost": "rent", **EXISTING, "closable": True}, RENTS | UPKEEP, ()),
        ({"fixed": SITES, "running_cost": "rent", "closable": True}, RENTS, ()),
        ({"fixed": TODAY, "running_cost": 1e6, "closable": True}, dict.fromkeys(UPKEEP, 1e6), ()),
    ],
)
def test_the_cheapest_count_and_its_total_are_those_of_brute_force(tables, options, costs, kept):
    result = plan(**tables, **options)
    total, towns = cheapest(costs, kept)
    assert (result.cost, chosen(result)) == (pytest.approx(total, rel=1e-5), towns)
    assert result.display.costs.bill(result.clustering).total == pytest.approx(result.cost)
    assert result.clustering.loads.tolist() == np.bincount(result.clustering.labels, PEOPLE).tolist()


@pytest.mark.parametrize("tables", [{}, {"distances": ROADS}])
def test_a_smaller_k_keeps_the_best_of_the_sites_that_exist(tables):
    result = plan(2, pin=list(TOWNS["town"][:4]), closable=True, distance_cost=None, **tables)
    towns = cheapest(dict.fromkeys(range(4), 0), sizes=[2])[1]
    assert chosen(result) == towns
    closed = [name for j, name in enumerate(TOWNS["town"][:4]) if j not in towns]
    assert wording_of(result.display).headline(result.clustering).endswith(f"{closed[0]} and {closed[1]} close.")


def test_a_column_of_the_rows_prices_sites_on_them():
    rents = np.linspace(2e4, 6e4, 12)
    result = solve(as_csv("towns", TOWNS.assign(rent=rents)), opening_cost="rent", distance_cost=RATE)
    assert result.cost == pytest.approx(cheapest(dict(enumerate(rents)))[0], rel=1e-5)


def test_capacities_count_people_and_a_closed_site_has_none_left():
    options = {"candidates": SITES.assign(capacity=1500), "capacity": "capacity", "opening_cost": 1e6}
    result = plan(**options, **EXISTING | {"running_cost": 3e6}, closable=True)
    assert result.clustering.loads.sum() == PEOPLE.sum()
    assert result.clustering.loads.max() <= 1500
    assert result.display.costs.bill(result.clustering).total == pytest.approx(result.cost)


def test_a_distance_cost_is_by_the_mile_if_miles_are_shown():
    in_miles = plan(opening_cost=3e4, candidates=SITES, miles=True, distance_cost=RATE * 1.609344)
    assert in_miles.cost == pytest.approx(cheapest(dict.fromkeys(range(7), 3e4))[0], rel=1e-5)


def test_a_model_keeps_the_borders_of_a_plan_in_money():
    options = {"candidates": SITES, "weight": None, "max_size": 4}
    plain, priced = plan(3, distance_cost=None, **options), plan(3, distance_cost=1000, **options)
    offsets = [Model.of(each.dataset, each.clustering).limits.offsets for each in (plain, priced)]
    assert np.ptp(offsets[1]) == pytest.approx(np.ptp(offsets[0]), rel=0.5)
    assert np.ptp(offsets[0]) > 0


def test_rows_set_aside_are_not_carried():
    result = plan(candidates=SITES, opening_cost=3e4, outliers=2)
    sets = (each for size in range(1, 8) for each in combinations(range(7), size))
    totals = (3e4 * len(each) + np.sort(RATE * PEOPLE * KM[:, each].min(axis=1))[:-2].sum() for each in sets)
    assert result.cost == pytest.approx(min(totals), rel=1e-5)
    assert result.display.costs.bill(result.clustering).total == pytest.approx(result.cost)


def test_only_a_free_count_is_proven_for_every_count():
    for k, claim in (("auto", "No number or choice of sites"), (2, "No choice of 2 sites")):
        result = plan(k, opening_cost=3e4, candidates=SITES)
        proof = result.prove(20)
        assert wording_of(result.display).verdict(proof).startswith(f"{claim} among the candidates does better than")
        assert verify(proof.certificate()).lower_bound == pytest.approx(result.cost, rel=1e-3)


def test_fit_gives_the_total_in_money_and_marks_the_sites(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, table in (("towns", TOWNS), ("sites", SITES), ("today", TODAY)):
        table.to_csv(f"{name}.csv", index=False)
    flags = "--opening-cost rent --running-cost upkeep --distance-cost 0.18 --closable --sites plan.csv --json"
    tables = "--candidates sites.csv --fixed today.csv --project plan.cluster --labels served.csv"
    assert main(["fit", "towns.csv", *flags.split(), *tables.split()]) == 0
    facts, (total, towns) = json.loads(capsys.readouterr().out), cheapest(RENTS | UPKEEP)
    assert facts["cost"] == pytest.approx(total, rel=1e-5) == sum(facts["costs"].values())
    assert facts["closed"] == ["Town E"]
    sites = pd.read_csv("plan.csv").set_index("site")
    assert sites["status"].to_dict() == {TOWNS["town"][j]: "new" for j in towns} | {
        "Town B": "kept",
        "Town E": "closed",
    }
    assert sites[["site_cost", "transport_cost"]].sum().sum() == pytest.approx(facts["cost"])
    served = pd.read_csv("served.csv")
    assert served["site"].tolist() == [TOWNS["town"][towns[j]] for j in KM[:, list(towns)].argmin(axis=1)]
    assert solve("towns.csv", len(towns), fixed="plan.csv").clustering.problem.fixed_count == len(towns)
    again = solve("plan.cluster")
    assert (again.cost, again.clustering.problem.any_k) == (facts["cost"], True)
    scope = {}
    exec(python_snippet(again.dataset, again.spec, "towns.csv"), scope)
    assert (scope["result"].cost, scope["result"].clustering.problem.any_k) == (facts["cost"], True)


def test_a_loss_is_the_extra_transport_less_the_sites_own_cost():
    result = plan(opening_cost="rent", candidates=SITES)
    towns = [list(TOWNS["town"]).index(name) for name in result.names]
    extra = np.array([transport(set(towns) - {j}) - transport(towns) for j in towns])
    losses = losses_of(result.clustering, result.display.costs)
    assert losses.money == pytest.approx(extra - SITES["rent"].to_numpy()[towns], rel=1e-4)
    assert losses.mean_trip == pytest.approx(extra / RATE / PEOPLE.sum(), rel=1e-4)


def test_a_loss_that_the_other_sites_cannot_take_is_no_number():
    result = plan(2, candidates=SITES, max_size=0.7 * PEOPLE.sum())
    losses = losses_of(result.clustering, result.display.costs)
    lines = wording_of(result.display).table(result.clustering, result.names, losses)
    assert {line["If it closes: total cost"] for line in lines} == {"no room elsewhere"}


def test_a_count_is_the_cheapest_just_within_its_range_of_opening_costs():
    result = plan(opening_cost=3e4, candidates=SITES)
    *_, gains = comparing_counts(result.dataset, result.spec, result.clustering, briefly=True)
    low, high = best_between(gains.bills, result.k, by_share=False)
    counts = [
        len(cheapest(dict.fromkeys(range(7), cost))[1]) for cost in (0.99 * low, 1.01 * low, 0.99 * high, 1.01 * high)
    ]
    assert counts[0] > counts[1] == result.k == counts[2] > counts[3]


def test_a_count_above_the_line_between_its_neighbours_is_never_the_cheapest():
    bills = {k: Bill(10.0 * k, 0.0, carried, k) for k, carried in ((1, 100.0), (2, 90.0), (3, 20.0))}
    assert [best_between(bills, k, by_share=False) for k in bills] == [(40, np.inf), None, (0, 40)]


def test_the_slides_have_the_counts_the_losses_and_what_closes(tmp_path):
    result = plan(opening_cost="rent", candidates=SITES, closable=True, **EXISTING)
    *_, gains = comparing_counts(result.dataset, result.spec, result.clustering, briefly=True)
    replace(result, findings=result.known_findings(gains=gains)).save(tmp_path / "plan.pptx")
    slides = {slide.shapes.title.text: slide for slide in Presentation(tmp_path / "plan.pptx").slides}

    def table(title):
        (slide,) = (slide for headline, slide in slides.items() if title in headline)
        (found,) = (shape.table for shape in slide.shapes if shape.has_table)
        return [[cell.text for cell in row.cells] for row in found.rows]

    (counts,) = (slide for headline, slide in slides.items() if "cost least" in headline)
    (plot,) = (shape.chart.plots[0] for shape in counts.shapes if shape.has_chart)
    totals = dict(zip(plot.categories, plot.series[0].values, strict=True))
    assert min(totals, key=totals.get) == f"{result.k} depots (this plan)"
    assert min(totals.values()) == pytest.approx(result.cost)
    assert table("matters most")[0][-1] == "If it closes: total cost"
    assert table("of their depot")[-1][:2] == ["Town E", "closed"]


def test_the_bill_has_room_beside_a_map_of_too_many_sites_for_a_legend(tmp_path):
    result = plan(11, opening_cost=1.0, on_rows=True)
    replace(result, findings=result.known_findings()).save(tmp_path / "plan.pptx")
    overview = Presentation(tmp_path / "plan.pptx").slides[1]
    (bill,) = (shape for shape in overview.shapes if shape.has_text_frame and "plan costs" in shape.text_frame.text)
    assert bill.width.pt > 200


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"opening_cost": -5}, "opening_cost must be a number, 0 or more, not “-5”"),
        ({"distance_cost": -1}, "distance_cost must be a number, 0 or more"),
        ({"distance_cost": 0}, "distance cost must be more than 0"),
        ({"opening_cost": "rnet"}, "neither a plain number nor a column"),
        ({"opening_cost": "rent", "candidates": SITES.replace(25e3, np.nan)}, "“rent”, is missing .* for “Town C”"),
        ({"opening_cost": "rent", "candidates": SITES.replace(25e3, -1)}, "“rent”, is negative for “Town C”"),
        ({"fixed": TODAY.replace(2e3, np.nan), "running_cost": "upkeep"}, "“upkeep”, is missing .* for “Town B”"),
        ({"closable": True}, "Only sites that exist can close"),
        ({"opening_cost": 5, "objective": "center"}, "for the objective median, not center"),
        ({"opening_cost": 5, "equal_sizes": True}, "Equal sizes depend on the number of sites"),
    ],
)
def test_a_cost_that_cannot_be_used_is_named(options, message):
    with pytest.raises(InputError, match=message):
        plan(**{"candidates": SITES} | options)
