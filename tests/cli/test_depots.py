"""Weights, places, sites and limits on the command line, and in what it writes."""

import csv
import json
import shlex
from pathlib import Path

import numpy as np
import pytest

from explorer_core.api.snippet import command_line, python_snippet
from explorer_core.cli import main
from explorer_core.problem.size_limits import equal_limits
from explorer_core.runtime.resumable import finish
from explorer_core.solvers.fit import fitting
from explorer_core.workspace.problem_builder import pinning, problem_of
from explorer_core.workspace.project import read_project
from tests.support import shared
from tests.towns import LONG, MATRIX, STORES, TOWNS, written

GLOBE = "--distance haversine --weight people --objective median"
ROADS = "--distances long.csv --weight people --objective median"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    tables = {"towns": TOWNS, "stores": STORES, "long": LONG, "matrix": MATRIX, "old": "town,room\nCelle,200\n"}
    for stem, text in tables.items():
        written(tmp_path, stem, text)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def fit(capsys):
    def run(options, file="towns.csv", k=2):
        assert main(["fit", str(file), "-k", str(k), "--json", *shlex.split(options)]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def column(file, name):
    with Path(file).open(encoding="utf-8-sig") as lines:
        return [row[name] for row in csv.DictReader(lines)]


def test_a_table_of_distances_gives_named_sites_and_loads(fit):
    facts = fit(ROADS)
    assert (facts["site_names"], facts["loads"], facts["cost"]) == (["South", "North"], [400, 350], 1000)


def test_a_site_keeps_to_its_own_capacity_also_when_pinned(fit):
    for pin in ("", "--pin South"):
        facts = fit(f"{GLOBE} --candidates stores.csv --capacity capacity {pin}")
        assert dict(zip(facts["site_names"], facts["loads"], strict=True)) == {"South": 300, "North": 450}


def test_existing_sites_come_first(fit):
    assert fit(f"{GLOBE} --fixed old.csv --pin Bingen", k=3)["site_names"] == ["Celle", "Bingen", "Dorum"]


def test_equal_sizes_are_as_equal_as_the_rows_allow():
    assert equal_limits(np.ones(10), 3) == (3, 4)
    assert equal_limits(np.arange(1.0, 101), 2) == pytest.approx((2525 * 0.98, 2525 * 1.02))
    assert equal_limits(np.array([7.0, 2, 1]), 2) == (3, 7)


@pytest.mark.parametrize(
    "options",
    [
        "--weight people --pin Celle --scale standard",
        f"{GLOBE} --equal-sizes",
        f"{GLOBE} --candidates stores.csv --capacity capacity --pin South",
        f"{GLOBE} --on-rows --fixed old.csv --capacity room",
        f"{ROADS} --pin East --min-size 1 --demand people",
    ],
)
def test_the_project_the_snippet_and_the_command_give_the_same_clustering(fit, options):
    cost = fit(f"{options} --project work.cluster --labels first.csv")["cost"]
    work, data = read_project(Path("work.cluster").read_bytes())
    result = finish(fitting(problem_of(data, work.spec.problem)))
    assert result.cost == cost
    scope = {}
    exec(python_snippet(data, work.spec, "towns.csv"), scope)
    assert scope["result"].cost == cost
    assert main(shlex.split(command_line(data, work.spec, "towns.csv"))[1:]) == 0
    assert Path("labels.csv").read_text() == Path("first.csv").read_text()


def test_pinning_a_site_twice_lets_it_go(fit):
    fit(f"{GLOBE} --fixed old.csv --project work.cluster")
    work, data = read_project(Path("work.cluster").read_bytes())
    settings = work.spec.problem
    result = finish(fitting(problem_of(data, settings)))
    pinned = pinning(data, settings, result, 1)
    assert problem_of(data, pinned).fixed.tolist() == result.sites.tolist()
    assert pinning(data, pinned, result, 1) == pinning(data, settings, result, 0) == settings


@pytest.mark.parametrize(("options", "table"), [(GLOBE, ""), (ROADS, "--distances matrix.csv")])
def test_a_model_measures_as_the_clustering_did(fit, options, table):
    fit(f"{options} --model model.json --labels first.csv")
    assert main(["assign", "model.json", "towns.csv", "--labels", "again.csv", *table.split()]) == 0
    assert Path("again.csv").read_text() == Path("first.csv").read_text()


def test_a_model_keeps_the_borders_that_limits_left(fit, capsys):
    Path("line.csv").write_text("x\n0\n1\n2\n10\n")
    assert fit("--max-size 2 --model model.json", "line.csv")["cost"] == 32.5
    assert main(["assign", "model.json", "line.csv", "--labels", "again.csv"]) == 0
    assert column("again.csv", "cluster") == ["1", "1", "2", "2"]
    assert "not imposed again" in capsys.readouterr().out


def test_sites_and_assignments_export_with_longitude_first(fit):
    facts = fit(f"{GLOBE} --on-rows --miles --sites sites.geojson --labels rows.geojson")
    sites, rows = (json.loads(Path(f"{name}.geojson").read_text())["features"] for name in ("sites", "rows"))
    assert [site["geometry"]["coordinates"] for site in sites] == [[8, 50], [10.1, 52.6]]
    assert [row["properties"]["site"] for row in rows] == ["Alzey", "Alzey", "Celle", "Celle"]
    miles = sum(row["properties"]["distance_miles"] * row["properties"]["weight"] for row in rows)
    assert miles * 1.609344 == pytest.approx(facts["cost"])


def test_exported_sites_can_come_back_as_existing_ones(fit):
    first = fit(f"{GLOBE} --sites sites.csv")
    again = fit(f"{GLOBE} --fixed sites.csv")
    assert (again["cost"], again["site_names"]) == (first["cost"], first["site_names"])


@pytest.mark.parametrize(
    ("options", "sentence"),
    [
        ("-k 2 --kind table --miles", "needs --distance haversine"),
        (f"-k 2 {ROADS} --distance haversine", "no --distance to choose"),
        ("-k auto --objective center --max-size 3", "offered for means and median"),
        ("-k 2 --demand people", "counts only against"),
        ("-k 2 --equal-sizes --max-size 3", "do without other limits"),
        ("-k 2 --objective center --equal-sizes", "offered for means and median"),
        (f"-k 2 {GLOBE} --max-size 300", "you need 3"),
        (f"-k 3 {GLOBE} --max-size 180 --leave-out 1", "too little for “Celle” (line 4)"),
        (f"-k 2 {ROADS} --pin North --pin north", "“north” is given twice"),
        (f"-k 2 {GLOBE} --pin 100,8", "The pin “100,8” has a latitude past 90"),
        (f"-k 2 {GLOBE} --pin Ulm", "no place “Ulm”"),
        (f"-k 2 {GLOBE} --fixed old.csv --capacity room", "only if new ones keep to rows or to candidates"),
        (f"-k 2 {ROADS} --sites sites.geojson", "GeoJSON needs the latitude"),
        (f"-k 2 {ROADS} --sites long.csv", "it is the input"),
    ],
)
def test_what_is_not_offered_is_refused_in_a_sentence(capsys, options, sentence):
    assert main(["fit", "towns.csv", *options.split()]) == 2
    assert sentence in capsys.readouterr().err


@pytest.mark.parametrize(("file", "weight"), [("sf_tracts.csv", "POP2000"), ("sf_road_distances.csv", "demand")])
def test_san_franciscos_stores_are_those_of_spopt(fit, file, weight):
    tracts = shared(f"location/{file}")
    options = f"--weight {weight} --distances {shared('location/sf_road_distances.csv')}"
    facts = fit(f"{options} --objective median", tracts, 4)
    assert facts["rows_used"] == 205
    assert set(facts["site_names"]) == {"Store_2", "Store_11", "Store_12", "Store_15"}
    assert facts["cost"] / sum(facts["loads"]) == pytest.approx(2982.127, abs=1e-3)
    assert fit(f"{options} --objective center", tracts, 4)["cost"] == pytest.approx(7403.06, abs=0.01)
