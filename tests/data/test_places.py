"""From files to weights, places, sites and distances."""

import numpy as np
import pytest

from explorer_core import InputError, load
from explorer_core.data import preparation_edits
from explorer_core.data.place_display import PlaceDisplay
from tests.towns import LONG, MATRIX, ROADS, STORES, TOWNS, written


@pytest.fixture
def loaded(tmp_path):
    def run(text=TOWNS, **options):
        tables = {
            key: written(tmp_path, key, options[key]) for key in ("candidates", "fixed", "distances") if key in options
        }
        return load(written(tmp_path, "towns", text), **options | tables)

    return run


def test_a_weight_is_never_a_feature_and_coordinates_are_never_scaled(loaded):
    assert (
        loaded(weight="people").names
        == loaded(columns=["people", "lon", "lat"], weight="people").names
        == ("lon", "lat")
    )
    data = loaded(weight="people", distance="haversine")
    assert data.names == ("lat", "lon")
    assert data.X[0].tolist() == [50, 8]
    assert data.weights.tolist() == [300, 100, 200, 150]


@pytest.mark.parametrize("scale", ["auto", "balanced", "standard", "robust", "range"])
def test_a_whole_weight_prepares_rows_as_that_many_copies_do(loaded, scale):
    rng = np.random.default_rng(0)
    weights = rng.integers(0, 5, 30)
    lines = [f"{a:.3f},{'' if i % 7 == 3 else round(90 * b)}" for i, (a, b) in enumerate(rng.exponential(size=(30, 2)))]
    weighted = "a,b,w\n" + "".join(f"{line},{w}\n" for line, w in zip(lines, weights, strict=True))
    copies = "a,b\n" + "".join(f"{line}\n" * w for line, w in zip(lines, weights, strict=True))
    options = {"scale": scale, "missing": "median"}
    assert loaded(weighted, weight="w", **options).X.repeat(weights, axis=0) == pytest.approx(
        loaded(copies, **options).X
    )


def test_sites_are_prepared_as_the_rows_are(loaded):
    data = loaded(columns=["people", "lat"], log=["people"], scale="standard", candidates="LAT,name,People\n50,A,300\n")
    assert data.candidates.names == ("A",)
    assert data.candidates.points.tolist() == data.X[:1].tolist()


def test_existing_sites_may_be_named_rows_or_candidates(loaded):
    assert loaded(distance="haversine", fixed="depot\ncelle\n").fixed.points.tolist() == [[52.6, 10.1]]
    data = loaded(distance="haversine", candidates=STORES, fixed="depot\nSouth\n")
    assert data.fixed.points.tolist() == [[50.1, 8.1]]


TRANSPOSED = "store,01,02,03,1\nNorth,9,8,1,2\nSouth,1,2,9,\nEast,5,5,5,5\n"


@pytest.mark.parametrize("table", [MATRIX, LONG, TRANSPOSED, MATRIX.replace(",", ";"), MATRIX.replace(",,", ",inf,")])
def test_every_layout_of_distances_gives_the_same_table(loaded, table):
    data = loaded(distances=table)
    assert data.key_column == "zip"
    assert data.candidates.names == ("North", "South", "East")
    assert data.distances.tolist() == ROADS


def test_a_matrix_may_have_numbers_for_all_its_names(loaded):
    data = loaded("id,demand\n2,5\n1,7\n3,1\n", weight="demand", distances="0,1,2,3\n1,0,4,6\n2,4,0,5\n3,6,5,0\n")
    assert data.distances.tolist() == [[4, 0, 5], [0, 4, 6], [6, 5, 0]]
    assert data.X.shape == (3, 0)


def test_candidates_choose_among_a_tables_sites_and_put_them_on_the_map(loaded):
    assert not PlaceDisplay(loaded(distances=LONG)).has_map
    data = loaded(distances=LONG, candidates=STORES, capacity="capacity")
    assert data.candidates.names == ("North", "South")
    assert data.candidates.capacities.tolist() == [500, 300]
    assert PlaceDisplay(data).site_coordinates(np.array([[1]])).tolist() == [[50.1, 8.1]]
    assert PlaceDisplay(data).unit == "minutes"


GLOBE = {"distance": "haversine"}


@pytest.mark.parametrize(
    ("text", "options", "sentence"),
    [
        (TOWNS.replace(",100,", ",-100,"), {"weight": "people"}, r"“people”, is negative for “Bingen” \(line 3\)"),
        (TOWNS.replace(",100,", ",,"), {"weight": "people"}, r"missing or not a number for “Bingen” \(line 3\)"),
        (TOWNS, {"weight": "town"}, "holds no numbers"),
        (TOWNS.replace(",52.6", ",526"), GLOBE, r"past 90 for “Celle” \(line 4\). It must be in degrees"),
        (TOWNS.replace(",52.6", ",-122"), GLOBE, "It looks swapped with “lon”"),
        (TOWNS, {**GLOBE, "columns": ["lon", "lat"]}, "look swapped: the latitude comes first"),
        (TOWNS, {**GLOBE, "candidates": "lat,lon\n8,50\n10,52\n"}, "“candidates.csv”: .* look swapped"),
        (TOWNS, {**GLOBE, "fixed": "name,lat,lon\nA,50,8\nB,,9\n"}, r"no usable value in “lat” for “B” \(line 3\)"),
        (TOWNS, {**GLOBE, "fixed": "name\nCelle\nUlm\n"}, r"“towns.csv” has no “Ulm” \(line 3\)"),
        (TOWNS, {**GLOBE, "scale": "standard", "log": ["lat"]}, "do without scaling and a log scale"),
        (TOWNS, {**GLOBE, "weight": "lat"}, "is a coordinate"),
        (TOWNS, {"key": "zip"}, "belong to a table of distances"),
        (TOWNS, {**GLOBE, "candidates": STORES, "capacity": "room"}, "has a column “room”"),
        (TOWNS, {"distances": MATRIX.replace("02,", "2,"), "key": "zip"}, r"“02” \(line 3\). It has “2”: .*zeros"),
        (TOWNS, {"distances": MATRIX.replace("8,2,5", ",,")}, r"no route to any site from “02” \(line 3\)"),
        (
            TOWNS,
            {"distances": MATRIX.replace("8,2,5", "8,-2,5")},
            r"“South” holds a negative distance: “-2” \(line 3\)",
        ),
        (TOWNS, {"distances": MATRIX.replace("8,2,5", "8,far,5")}, r"“South” holds “far” \(line 3\)"),
        (TOWNS, {"distances": LONG + "01,North,4\n"}, "different distances to “North” for “01”"),
        (TOWNS, {"distances": LONG, "fixed": "name\nWest\n"}, r"“distances.csv” has no “West” \(line 2\)"),
    ],
)
def test_what_is_wrong_is_said_in_the_files_terms(loaded, text, options, sentence):
    with pytest.raises(InputError, match=sentence):
        loaded(text, **options)


def test_what_the_reader_says_of_a_second_table_is_passed_on(loaded):
    data = loaded(**GLOBE, candidates="Stores in 2024\n\n" + STORES)
    assert data.candidates.names == ("North", "South")
    assert any(note.startswith("“candidates.csv”: ") for note in data.all_notes)


def test_only_places_are_offered_a_map_and_a_density_is_no_weight(loaded):
    offered = preparation_edits.on_map(loaded()).changes
    assert (offered["columns"], offered["weight"]) == (("lat", "lon"), "people")
    assert preparation_edits.on_map(loaded(TOWNS.replace("people", "population density"))).changes["weight"] is None
    assert preparation_edits.on_map(loaded(TOWNS.replace("lat", "flat"))) is None
    assert preparation_edits.on_map(loaded(**GLOBE)) is None
