"""Lists of names, capacities, and the people whom a plan leaves out."""

import io

import openpyxl
import pytest

from explorer_core import InputError, load
from explorer_core.analysis.describe.depot_wording import DepotWording
from explorer_core.data.place_display import PlaceDisplay
from tests.towns import MATRIX, STORES, TOWNS, written

NAMED = TOWNS.replace("Alzey", "Frankfurt am Main").replace("Bingen", '"Portland, OR"').replace("Dorum", "Bad Ems")
GLOBE = {"distance": "haversine", "weight": "people"}


@pytest.fixture
def loaded(tmp_path):
    def run(text=NAMED, **options):
        files = {
            key: written(tmp_path, key, options[key]) for key in options.keys() & {"candidates", "fixed", "distances"}
        }
        return load(written(tmp_path, "towns", text), **options | files)

    return run


@pytest.mark.parametrize("role", ["fixed", "candidates"])
@pytest.mark.parametrize("heading", ["", "name\n", "Our depots\n"])
@pytest.mark.parametrize(
    "names",
    [("Frankfurt am Main", "Celle"), ("Celle", "Frankfurt am Main"), ("Bad Ems",), ("Portland, OR", "Bad Ems")],
)
def test_a_list_gives_every_name_whole(loaded, role, heading, names):
    data = loaded(**GLOBE, **{role: heading + "\n".join(names) + "\n"})
    assert getattr(data, role).names == names
    assert any("taken as a heading" in note for note in data.notes) == (heading == "Our depots\n")


def test_a_list_of_a_matrixs_sites_keeps_its_first_line(loaded):
    data = loaded(distances=MATRIX.replace("North", "Depot North"), fixed="Depot North\nEast\n")
    assert data.fixed.names == ("Depot North", "East")


def test_a_sheet_with_no_header_keeps_its_first_row(tmp_path):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for name in ("Celle", "Bad Ems"):
        book.active.append([name])
    book.save(content)
    (tmp_path / "old.xlsx").write_bytes(content.getvalue())
    data = load(written(tmp_path, "towns", NAMED), **GLOBE, fixed=tmp_path / "old.xlsx")
    assert data.fixed.names == ("Celle", "Bad Ems")


@pytest.mark.parametrize(
    ("names", "unknown"), [("Cele\nBad Ems\n", "“Cele”"), ("name\nCelle\nBad Homburg\n", "“Bad Homburg”")]
)
def test_a_name_that_is_not_found_is_refused_and_not_lost(loaded, names, unknown):
    with pytest.raises(InputError, match=f"has no {unknown}"):
        loaded(**GLOBE, fixed=names)


def test_existing_sites_may_be_rows_beside_candidates(loaded):
    assert loaded(**GLOBE, candidates=STORES, fixed="Celle\nSouth\n").fixed.names == ("Celle", "South")


def test_an_empty_capacity_is_none_and_an_unused_column_is_named(loaded):
    stores = STORES.replace(",300", ",")
    data = loaded(**GLOBE, fixed=stores, capacity="capacity")
    assert data.fixed.capacities.tolist() == pytest.approx([500, float("nan")], nan_ok=True)
    assert "“fixed.csv” gives no capacity of its own to “South”." in data.notes
    assert any("“capacity” limits no site" in note for note in loaded(**GLOBE, fixed=STORES).notes)


GAP = TOWNS.replace("8,50", ",")
LINES = "from,to,km,people\nA,N,1,30\nA,S,2,30\nB,N,3,10\nB,S,4,10\n"


def test_a_row_that_the_table_of_distances_has_needs_no_coordinates(loaded):
    data = loaded(GAP, **GLOBE, columns=["lat", "lon"], distances=MATRIX)
    assert (data.weights.sum(), data.coordinates) == (750, None)
    assert any("There is no map, as “Alzey”" in note for note in data.notes)
    assert loaded(GAP, **GLOBE, columns=["lat", "lon"], distances=MATRIX, leave_out=[0]).coordinates.shape == (3, 2)


@pytest.mark.parametrize(
    ("text", "options", "sentence"),
    [
        (TOWNS, GLOBE, ""),
        (TOWNS + "Total,,750,,\n", GLOBE, ""),
        (GAP, GLOBE, "This leaves out “Alzey”: 40% of the people."),
        (GAP, {**GLOBE, "leave_out": [3]}, "This leaves out 2 places: 60% of the people."),
        (GAP, {"distance": "haversine"}, "This leaves out “Alzey”: 25% of all."),
        (GAP + "Essen,9,,,\n", GLOBE, "This leaves out 2 places: at least 40% of the people."),
        (TOWNS + "Essen,9,,,\n", GLOBE, "This leaves out “Essen”, whose share of the people is not known."),
        (LINES, {"weight": "people", "distances": LINES, "leave_out": [0]}, ""),
        (
            LINES,
            {"weight": "people", "distances": LINES, "leave_out": [2, 3]},
            "This leaves out “B”: 25% of the people.",
        ),
    ],
)
def test_the_share_that_is_left_out_is_said(loaded, text, options, sentence):
    assert DepotWording(PlaceDisplay(loaded(text, **options))).left_out == sentence
