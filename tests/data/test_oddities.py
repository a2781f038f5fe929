"""Columns and rows that should not count: told where that is sure, and pointed out with a remedy where not."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from explorer_core import cluster, load
from explorer_core.data.prepare import prepare
from explorer_core.readers.table import Table
from tests.data.files import prepared, read, said
from tests.support import shared

N = 90
SPEND = np.random.default_rng(0).normal(500, 100, N).round(1)


def csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


def different(low, high, n=N):
    return low + np.random.default_rng(low).choice(high - low, n, replace=False)


def remedied(data, kind):
    return prepare(data.table_as_read, replace(data.preparation, **data.oddities[kind].changes))


@pytest.mark.parametrize(
    "name", ["Customer number", "Customer No", "PLZ", "Kundennummer", "Kd.-Nr.", "Numéro client", "Código postal"]
)
def test_an_id_is_told_by_its_name_in_several_languages(name):
    assert prepared(csv(**{name: different(10_000, 99_999), "spend": SPEND})).names == ("spend",)


def test_an_id_is_told_by_its_values_alone_where_measurements_would_tie():
    assert prepared(csv(spend=SPEND, asiakas=different(4_000, 4_200))).names == ("spend",)


def test_a_doubtful_id_is_used_but_flagged():
    data = prepared(csv(asiakas=different(100_000, 999_999), spend=SPEND))
    assert (data.names, list(data.oddities)) == (("asiakas", "spend"), ["ids"])
    assert remedied(data, "ids").names == ("spend",)


@pytest.mark.parametrize(
    "columns",
    [
        {"income": different(20_000, 99_999)},
        {"Number of staff": different(1, 5_000)},
        {"ost": different(400_000, 500_000), "nord": different(5_000_000, 6_000_000)},
    ],
    ids=lambda columns: next(iter(columns)),
)
def test_measurements_that_are_all_different_are_no_ids(columns):
    data = prepared(csv(**columns, spend=SPEND))
    assert (data.names, data.oddities) == ((*columns, "spend"), {})


@pytest.mark.parametrize("firm", ["Total Fuels", "Total", "Sum Ltd", "Energie total"])
def test_a_firm_called_total_is_no_total(firm):
    firms = {"Acorn Oil": 10, "Brook Gas": 14, firm: 200, "Delta Power": 210}
    rows = [f"{name},{2021 + i},{revenue + i}" for name, revenue in firms.items() for i in range(3)]
    data = prepared("\n".join(["firm,year,revenue", *rows]))
    assert (len(data.rows), data.oddities) == (12, {})
    assert cluster(data.X, 2).cost == pytest.approx(182)


@pytest.mark.parametrize("name", ["World", "Welt"])
def test_a_sum_among_the_rows_is_pointed_out(name):
    data = prepared(f"land,a,b\nA,1,2\nB,2,1\nC,1,1\nD,2,2\n{name},40,40\nE,8,9\nF,9,8\nG,9,9\nH,8,8")
    assert f"row 5 (“{name}”). Remedy: leave it out." in said(data)
    assert remedied(data, "sums").left_out.tolist() == [4]


def test_an_average_named_world_is_pointed_out():
    data = prepared("land,life\nA,60\nB,80\nWorld,72\nWorld's End,70\nC,75")
    assert remedied(data, "sums").left_out.tolist() == [2]


@pytest.mark.parametrize(
    ("name", "first", "flagged"), [("opened", 42_150, True), ("last_start", 1.6e9, True), ("salary", 42_150, False)]
)
def test_date_serials_are_pointed_out(name, first, flagged):
    data = prepared(csv(**{name: first + np.array([2109, 0, 1519, 2420, 100, 1301]), "visits": SPEND[:6]}))
    assert list(data.oddities) == (["dates"] if flagged else [])


@pytest.mark.parametrize("code", [-200, 7777, -77.7])
def test_any_repeated_far_value_may_mean_missing(code):
    data = prepared(csv(a=[1, 2, 1, 2, 8, 9, 9, 8, 3, 7, code, code], b=[2, 1, 1, 2, 9, 8, 9, 8, 3, 7, code, code]))
    assert f"{code} in “a” and “b”. Remedy: count as missing." in said(data)
    assert remedied(data, "codes").left_out.tolist() == [10, 11]


def test_a_code_that_is_a_number_in_another_column_counts_as_missing_in_its_own_only():
    data = prepared(csv(pressure=[0, 0, 0, *SPEND[3:]], children=np.arange(N) % 5))
    fixed = remedied(data, "codes")
    assert fixed.left_out.tolist() == [0, 1, 2]
    assert fixed.why_left_out(0) == "No value for “pressure”."


def test_thousands_with_points_in_a_file_with_commas_are_pointed_out():
    text = "district,people\nA,116.500\nB,38.200\nC,950\nD,870\nE,83.900\nF,640"
    assert "“116.500” in “people” was read as 116.5" in read(text).origin.ambiguous
    assert read(text, decimal=",").numbers("people")[:3].tolist() == [116_500, 38_200, 950]
    assert read("x,y\n1,1.234\n2,3\n3,2.345").origin.ambiguous is None


@pytest.mark.parametrize("n", [12, 20, 50, 200])
def test_clean_wide_gaussian_data_raises_no_alarm(n):
    values = np.random.default_rng(n).normal(100, 10, size=(n, 1_000))
    assert prepare(Table.from_frame(pd.DataFrame(values).add_prefix("g"), "wide")).oddities == {}


def test_a_slip_is_still_found_in_wide_data():
    values = np.random.default_rng(0).normal(100, 10, size=(50, 1_000))
    values[7, 300] *= 10
    data = prepare(Table.from_frame(pd.DataFrame(values).add_prefix("g"), "wide"))
    assert (data.inspection.extreme.tolist(), data.oddities["extreme"].urgent) == ([[7, 300]], True)


def test_columns_that_repeat_each_other_are_pointed_out_but_not_those_that_share_clusters():
    noise = np.random.default_rng(2).normal(size=(N, 2)) + 100 * (np.arange(N) % 2)[:, None]
    data = prepared(csv(spend=SPEND, x=noise[:, 0], y=noise[:, 1], logged=-np.log(SPEND)))
    assert data.oddities["repeats"].details == ("“logged” repeats “spend”.",)
    assert remedied(data, "repeats").names == ("spend", "x", "y")


def test_the_happiness_report_has_six_pairs():
    data = load(shared("user-files/world-happiness-report-2021.csv"))
    assert sum(name.startswith("Explained by") for name in data.oddities["repeats"].columns) == 6


@pytest.mark.parametrize(("name", "classes"), [("Class", np.arange(N) % 7), ("v", np.arange(N) // 30)])
def test_a_likely_class_is_pointed_out(name, classes):
    data = prepared(csv(spend=SPEND, **{name: classes}))
    assert (list(data.oddities), remedied(data, "classes").names) == (["classes"], ("spend",))


def test_a_row_left_out_gives_all_its_reasons():
    orders = (("q", ("Never", "Often")),)
    data = prepared(
        "x,y,z,q\n1,2,3,Never\n4,5,6,Often\n7,8,9,Often\noops,,-999,Pass",
        orders=orders,
        leave_out=(3,),
        missing_codes=(-999,),
    )
    assert data.why_left_out(3) == (
        "You left it out. “oops” in “x” is not a usable number. “Pass” in “q” has no place in the order. "
        "No value for “y” and “z”."
    )
