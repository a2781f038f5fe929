"""Each kind of data brings its metric, unit, story and summary."""

import pytest

from explorer_core import load
from explorer_core.data.place_display import PlaceDisplay
from tests.towns import LONG, STORES, TOWNS, written


@pytest.fixture
def towns(tmp_path):
    def run(**options):
        files = {key: written(tmp_path, key, options[key]) for key in options.keys() & {"candidates", "distances"}}
        return load(written(tmp_path, "towns", TOWNS), **options | files)

    return run


@pytest.mark.parametrize(
    ("options", "kind", "metric", "unit", "story"),
    [
        ({}, "table", "euclidean", "", "segments"),
        ({"distance": "cosine"}, "table", "cosine", "", "segments"),
        ({"candidates": "town\nAlzey\nCelle\n"}, "table", "euclidean", "", "depots"),
        ({"distance": "haversine", "candidates": STORES}, "places", "haversine", "km", "depots"),
        ({"distances": LONG}, "distances", "precomputed", "minutes", "depots"),
        ({"distance": "haversine", "distances": LONG}, "distances", "precomputed", "minutes", "depots"),
    ],
)
def test_the_options_decide_the_kind(towns, options, kind, metric, unit, story):
    dataset = towns(**options)
    display = PlaceDisplay(dataset)
    assert (dataset.kind.name, dataset.metric.name, display.unit, display.story) == (kind, metric, unit, story)


def test_only_the_globe_converts_to_miles(towns):
    assert PlaceDisplay(towns(distance="haversine"), "miles").length(1.609344) == "1 miles"
    assert PlaceDisplay(towns(distances=LONG), "miles").length(5) == "5 miles"
    assert PlaceDisplay(towns(), "miles").length(5) == "5"


def test_a_kind_says_how_the_file_was_understood(towns):
    dataset = towns(distances=LONG, weight="people")
    assert (
        dataset.kind.summary(dataset)
        == "4 places, weighted by “people”, with distances to 3 sites from “distances.csv”."
    )
