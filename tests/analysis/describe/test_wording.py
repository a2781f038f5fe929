"""One writer words a verdict, as a cost or as a trip."""

import numpy as np
import pytest

from explorer_core.analysis.describe.wording import wording_of
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.problem.validate_problem import make_problem
from explorer_core.problem.verdict import FAILED, verdict
from tests.data.files import prepared

PLACES = "name,lat,lon\nA,50,8\nB,51,9\nC,52,10\nD,53,11\n"
NO_TWO = "No 2 places can do better than"


def terms(objective, unit="", **options):
    wording = wording_of(PlaceDisplay(prepared(PLACES, **options), unit))
    return wording.terms(make_problem(np.arange(8.0).reshape(4, 2), 2, objective))


@pytest.mark.parametrize(
    ("bound", "cheapest", "sentence"),
    [
        (400, 400, f"{NO_TWO} 100 km."),
        (300, 400, f"{NO_TWO} 75 km. The gap is at most 25%."),
        (4, 400, "There is no useful bound yet."),
        (200, 300, f"Better places were found, at 75 km. {NO_TWO} 50 km. The gap is at most 50%."),
        (4, 300, "Better places were found, at 75 km. There is no useful bound yet."),
        (350, 300, FAILED),
    ],
)
def test_places_are_told_trips(bound, cheapest, sentence):
    assert verdict(terms("median", distance="haversine"), 400, bound, cheapest) == sentence


def test_the_gap_is_that_of_the_figures_shown():
    assert verdict(terms("means", distance="haversine"), 400, 100, 400) == (
        "No 2 places can bring the root mean square trip below 5 km. These have 10 km. The gap is at most 50%."
    )


def test_a_bound_in_miles_is_rounded_down():
    in_miles = terms("center", "miles", distance="haversine")
    assert (in_miles.cost(50), in_miles.floor(50)) == ("31.1 miles", "31 miles")


def test_the_same_rows_as_a_table_are_told_their_spread():
    assert verdict(terms("median"), 400, 300, 400) == (
        "No clustering into 2 groups can fit more than 25% better: none can have a spread below 300."
    )
