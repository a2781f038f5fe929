import numpy as np
import pytest

from explorer_core import phrases


@pytest.mark.parametrize(
    ("phrase", "value", "text"),
    [
        (phrases.number, 78.85144, "78.851"),
        (phrases.number, 2370689.7, "2,370,690"),
        (phrases.number, 1.5e-9, "1.5e-9"),
        (phrases.bound, 78.84999, "78.849"),
        (phrases.gap, 0.01201, "1.3%"),
        (phrases.gap, 0.9375, "94%"),
        (phrases.gap, 0.0, "0.01%"),
        (phrases.share, 0.998, "99.8%"),
        (phrases.share, 1.0, "100%"),
        (phrases.size, 2_345_678, "2.3 MB"),
    ],
)
def test_wording(phrase, value, text):
    assert phrase(value) == text


def test_bounds_are_rounded_down_and_gaps_up():
    for value in 10 ** np.random.default_rng(0).uniform(-15, 15, 500):
        assert value * (1 - 1e-4) <= float(phrases.bound(value).replace(",", "")) <= value
        assert float(phrases.gap(value % 1).rstrip("%")) >= 100 * (value % 1) * (1 - 1e-15)
