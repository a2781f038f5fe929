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
    ],
)
def test_wording(phrase, value, text):
    assert phrase(value) == text


def test_bounds_are_rounded_down_and_gaps_up():
    for value in 10 ** np.random.default_rng(0).uniform(-15, 15, 500):
        assert value * (1 - 1e-4) <= float(phrases.bound(value).replace(",", "")) <= value
        assert float(phrases.gap(value % 1).rstrip("%")) >= 100 * (value % 1) * (1 - 1e-15)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("plain 2", "plain 2"),
        ("a\0b\nc\u202ed", "a b c d"),
        ("x" * 2000, "x" * 59 + "…"),
        ("גיל", "גיל\u200e"),
        ("دخل (2)", "دخل (2)\u200e"),
        ("گروه\u200cها", "گروه\u200cها\u200e"),
        ("גיל age", "גיל age"),
    ],
)
def test_a_label_is_one_short_line_that_leaves_the_numbers_after_it_alone(text, expected):
    assert phrases.label(text) == phrases.label(expected) == expected
