"""Sums found by their arithmetic, headers of amounts, and numbers that are names."""

import numpy as np
import pytest

from explorer_core import load
from explorer_core.data.columns import default_columns
from tests.data.files import read
from tests.support import shared


def text(rows):
    return "name,a,b,c\n" + "".join(f"r{i}," + ",".join(map(str, row)) + "\n" for i, row in enumerate(rows))


def sections(seed):
    rng = np.random.default_rng(seed)
    return [list(rng.integers(100, 900, (size, 3))) for size in rng.integers(3, 9, rng.integers(2, 6))]


LAYOUTS = {
    "on top": lambda parts, sums: [sum(sums), *sums, *(row for part in parts for row in part)],
    "at the bottom": lambda parts, sums: [*(row for part in parts for row in part), *sums, sum(sums)],
    "above each": lambda parts, sums: [*(r for p, s in zip(parts, sums, strict=True) for r in [s, *p]), sum(sums)],
    "below each": lambda parts, sums: [sum(sums), *(r for p, s in zip(parts, sums, strict=True) for r in [*p, s])],
    "only the whole": lambda parts, sums: [sum(sums), *(row for part in parts for row in part)],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("seed", range(6))
def test_sums_are_found_whatever_they_are_called(layout, seed):
    parts = sections(seed)
    rows = LAYOUTS[layout](parts, [sum(part) for part in parts])
    plain = [i for i, row in enumerate(rows) if any(row is own for part in parts for own in part)]
    assert np.flatnonzero(read(text(rows)).is_data).tolist() == plain
    assert read(text(rows), keep_totals=True).is_data.all()


def test_sums_may_be_rounded_and_stand_beside_a_rate():
    rng = np.random.default_rng(0)
    parts = rng.uniform(1000, 9000, (2, 8, 3))
    rows = np.vstack([parts.sum(axis=(0, 1)), parts.sum(axis=1), *parts]).round()
    rows[:, 2] = rng.uniform(size=len(rows)).round(3)
    assert sorted(read(text(rows)).aside) == [0, 1, 2]


@pytest.mark.parametrize("n", [6, 8, 12, 30, 400])
def test_no_row_is_a_sum_by_chance(n):
    rng = np.random.default_rng(n)
    for _ in range(10):
        sizes = np.sort(rng.lognormal(8, 1.5, n))[::-1, None]
        towns = (sizes * rng.normal([1, 0.5, 0.5], 0.005, (n, 3))).round()
        for rows in (
            towns,
            rng.integers(0, 3, (n, 3)),
            rng.integers(1, 30, (n, 3)),
            np.outer(range(1, n + 1), [1, 2, 3]),
        ):
            assert not read(text(rows)).aside


@pytest.mark.parametrize(
    ("first", "second", "is_header"),
    [
        ("probe,0,10min,2hours,8hours", "A,0.5,1,2,3", True),
        ("5 mg,1 g,50 mg", "1,2,3", True),
        ("A,12 kg,3 m", "B,14 kg,2 m", False),
        ("A,$12,$3", "B,14,2", False),
        ("A,12 kg,3,4", "B,14,2,7", False),
    ],
)
def test_amounts_above_bare_numbers_are_a_header(first, second, is_header):
    table = read("\n".join([first, second, second.replace("2", "9")]))
    assert (table.columns == tuple(first.split(",")), table.n_rows) == (is_header, 3 - is_header)


@pytest.mark.parametrize(
    ("name", "values", "is_id"),
    [
        ("branchnum", lambda rng: rng.integers(1, 3000, 200), True),
        ("Shopper_number", lambda rng: rng.choice(rng.integers(1000, 1400, 20), 200), True),
        ("branches", lambda rng: rng.integers(1, 3000, 200), False),
        ("visits_number", lambda rng: rng.integers(1, 3000, 200), False),
        ("comment_num", lambda rng: rng.lognormal(4, 1, 200).round(), False),
        ("education-num", lambda rng: rng.integers(1, 17, 200), False),
        ("wavenumber", lambda rng: rng.integers(400, 4000, 200), False),
    ],
)
def test_numbers_are_names_if_their_title_and_their_spread_agree(name, values, is_id):
    cells = values(np.random.default_rng(0))
    table = read(f"spend,{name}\n" + "".join(f"{i % 7}.5,{cell:.0f}\n" for i, cell in enumerate(cells)))
    assert default_columns(table) == ("spend", name)[: 2 - is_id]


def test_files_as_they_were_found():
    assert load(shared("as-found/numeric-ids.csv")).names == ("spend", "visits")
    assert load(shared("as-found/subtotals.csv")).rows.tolist() == list(range(3, 15))
    assert load(shared("as-found/unit-header.txt")).table.columns == ("probe", "0", "10min", "2hours", "8hours")
