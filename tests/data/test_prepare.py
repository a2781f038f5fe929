import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from explorer_core import InputError, cluster
from explorer_core.data.columns import describe
from explorer_core.data.prepare import prepare
from explorer_core.readers.table import Table
from tests.data.files import prepared, read, said

RNG = np.random.default_rng(0)
N = 60
NOISE = RNG.normal(size=(N, 3))


def csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("CustomerID", RNG.permutation(N) * 7, "id"),
        ("ref", [f"{i:04}" for i in RNG.permutation(N)], "id"),
        ("zip", RNG.integers(10_000, 99_999, N), "id"),
        ("order no", 500 + RNG.permutation(N), "id"),
        ("n", range(1, N + 1), "row number"),
        ("day", pd.date_range("2024-01-01", periods=N).astype(str), "date"),
        ("day", pd.date_range("2024-01-01", periods=N).strftime("%d.%m.%Y"), "date"),
        ("day", pd.date_range("2024-01-01", periods=N).strftime("%Y%m%d"), "date"),
        ("year", RNG.integers(2007, 2010, N), "date"),
        ("name", [f"Person {i}" for i in range(N)], "text"),
        ("shop", RNG.choice(["north", "south"], N), "category"),
        ("one", [0.1] * N, "constant"),
        ("rare", [1, 2, 3] + [None] * (N - 3), "sparse"),
        ("none", [None] * N, "empty"),
        ("paid", RNG.permutation(N) * 17, "number"),
        ("humid", RNG.integers(0, 100, N), "number"),
        ("phone calls", RNG.integers(0, 100, N), "number"),
        ("hour", [f"{i % 24:02}" for i in range(N)], "number"),
        ("x", range(N), "number"),
    ],
)
def test_only_measurements_are_used_by_default_and_the_rest_have_a_reason(name, cells, kind):
    data = prepared(csv(**{name: cells, "v": NOISE[:, 0]}))
    column = describe(data.table)[name]
    assert (column.kind, name in data.names) == (kind, kind == "number")
    assert (f"being {column.reason}: “{name}”" in said(data)) == (kind != "number")


@pytest.mark.parametrize(
    ("scale", "peer"), [("standard", StandardScaler), ("robust", RobustScaler), ("range", MinMaxScaler)]
)
def test_scalings_match_scikit_learn_and_can_be_undone(scale, peer):
    values = NOISE * [1, 1e3, 1e-3] + [0, 5e4, 1]
    data = prepared(csv(a=values[:, 0], b=values[:, 1], c=values[:, 2]), scale=scale)
    np.testing.assert_allclose(data.X, peer().fit_transform(values), atol=1e-9)
    np.testing.assert_allclose(data.to_units(data.X), values, atol=1e-9)


@pytest.mark.parametrize(("times", "scale"), [(5, "none"), (5.01, "balanced")])
def test_auto_scales_past_five_times_and_ignores_constants(times, scale):
    data = prepared(csv(a=[-1, 1], b=[-times, times], c=[0.1, 0.1]), scale="auto", columns=("a", "b", "c"))
    assert data.scale == scale
    assert f"Scaling: {scale}" in said(data)
    assert np.ptp(data.X[:, 2]) == 0


def test_a_column_that_is_mostly_one_value_is_still_scaled_robustly():
    assert prepared(csv(a=[0] * 9 + [1e6]), scale="robust").X.max() < 10


def test_shares_are_those_of_the_squared_distances_between_rows():
    data = prepared(csv(a=NOISE[:, 0] + 1.7e9, b=3 * NOISE[:, 1], g=RNG.choice(list("pqr"), N)), categories=("g",))
    squares = ((data.X[:, None] - data.X) ** 2).sum(axis=(0, 1))
    assert list(data.shares.values()) == pytest.approx(np.array([*squares[:2], squares[2:].sum()]) / squares.sum())


def test_only_the_columns_in_use_cost_a_row():
    text = "x,y,note\n0,0,\n1,,a\n0,oops,b\n10,0,c\n10,1,d"
    data = prepared(text)
    assert data.rows.tolist() == [0, 3, 4]
    assert [data.why_left_out(1), data.why_left_out(2)] == [
        "No value for “y”.",
        "“oops” in “y” is not a usable number.",
    ]
    assert "2 rows with no value in “y”, left out: rows 2 and 3." in data.notes
    assert "“oops” (row 3)" in said(data)
    assert len(prepared(text, columns=("x",)).rows) == 5


def test_filling_takes_the_median_or_the_commonest_and_ignores_totals():
    data = prepared("n,x,g\na,1,p\nb,,q\nc,2,\nd,9,q\nTotal,12,", missing="median", categories=("g",))
    assert (data.names, data.X.tolist()) == (("x", "g = p", "g = q"), [[1, 1, 0], [2, 0, 1], [2, 0, 1], [9, 0, 1]])
    assert "rows 2 and 3" in said(data)


def test_a_category_ignores_spaces_and_how_accents_are_stored():
    assert prepared("x,g\n1,é\n2, e\u0301 \n3,b\n4,b", columns=("g",)).names == ("g = b", "g = é")


def test_a_log_takes_zeros_and_negatives_and_says_how():
    data = prepared("a,b\n1,0\n10,-9\n100,99", log=("a", "b"))
    np.testing.assert_allclose(data.X, np.log(10) * np.array([[0, 0], [1, -1], [2, 2]]))
    np.testing.assert_allclose(data.to_units(data.X), data.values)
    assert "log(1 + |x|) since values can be 0 or less: “b”" in said(data)


def test_a_likely_code_is_pointed_out_and_changed_only_when_asked():
    text = csv(age=[*RNG.integers(18, 80, N), -999], pay=[9999, *RNG.integers(100, 900, N)])
    data = prepared(text)
    assert (len(data.rows), data.oddities["codes"].changes["missing_codes"]) == (N, (9999,))
    assert "9999 in “pay”" in said(data)
    data = prepared(text, missing_codes=(-999, 9999))
    assert (data.left_out.tolist(), list(data.oddities)) == ([0, N], ["gaps"])
    assert data.why_left_out(N) == "No value for “age”."


def test_ordinary_numbers_are_not_called_odd():
    text = csv(score=[*RNG.integers(1, 99, N - 1), 99], vote=np.arange(N) % 5 - 1, a=NOISE[:, 0])
    assert prepared(text).oddities == {}


def test_extreme_rows_are_named_farthest_first_and_kept():
    values = NOISE.copy()
    values[7, 0], values[20, 1], values[0, 0] = 12, -40, np.nan
    data = prepared(csv(a=values[:, 0], b=values[:, 1]))
    assert "2 extreme rows may pull a site away, unless set aside: rows 21 and 8. The first has -40 in “b”." in said(
        data
    )


def test_a_long_tail_is_pointed_out_until_it_has_a_log():
    text = csv(pay=np.exp(1.5 * NOISE[:, 0]), a=NOISE[:, 1] + 9)
    assert prepared(text).oddities["tails"].columns == ("pay",)
    assert "tails" not in prepared(text, log=("pay",)).oddities


def test_a_site_on_a_row_has_that_rows_own_numbers():
    data = prepared(csv(a=NOISE[:, 0].round(1), b=NOISE[:, 1].round(1)), scale="standard")
    sites = data.sites_in_units(cluster(data.X, 5, "medoids"))
    assert all(site in data.values.tolist() for site in sites.tolist())


@pytest.mark.parametrize(
    ("text", "choices", "cause"),
    [
        ("a,b\np,q\nr,s", {}, "no numeric column.*“a” is text"),
        ("x,y\n1,\n,2", {}, "Every row lacks"),
        ("x,y\n1,2", {"columns": ("z",)}, "no column “z”; the table has “x” and “y”"),
        ("x,y\n1,2", {"columns": ()}, "No column is chosen"),
        ("x,y\n1,\n2,", {"columns": ("y",)}, "“y” is empty"),
        ("x,n\n1,a\n2,b", {"columns": ("n",)}, "“n” is text, not numbers"),
        (csv(x=NOISE[:, 0]), {"categories": ("x",)}, "60 values"),
        ("x,y\n1,2\n3,5", {"columns": ("x",), "log": ("y",)}, "log needs"),
        ("x\n1\n2", {"missing": "median", "missing_codes": (1, 2)}, "no value to take a median of"),
        ("x\n1\n2", {"missing_codes": (np.nan,)}, "finite"),
        ("x\n1\n2", {"scale": "z"}, "scale must be one of"),
        ("x\n1\n2", {"missing": "zero"}, "drop, median"),
    ],
)
def test_what_cannot_be_prepared_is_named(text, choices, cause):
    with pytest.raises(InputError, match=cause):
        prepared(text, **choices)


def test_a_frame_and_its_file_give_the_same_points():
    frame = pd.DataFrame({"a": [1.5, np.nan, 3, np.inf], "b": [1, 2, 4, 5], "g": ["p", "q", None, "p"]})
    direct, saved = prepare(Table.from_frame(frame, "frame")), prepare(read(frame.to_csv(index=False)))
    assert direct.X.tolist() == saved.X.tolist() == [[1.5, 1], [3, 4]]


def test_a_wide_table():
    values = np.random.default_rng(0).integers(0, 1000, size=(5, 20_000))
    text = ",".join(f"g{j}" for j in range(20_000)) + "\n" + "\n".join(",".join(map(str, r)) for r in values.tolist())
    assert np.array_equal(prepared(text).X, values)


def test_standardised_columns_have_exactly_equal_shares():
    rows = np.random.default_rng(0).lognormal(size=(50, 8))
    text = "a,b,c,d,e,f,g,h\n" + "".join(",".join(f"{x:.4f}" for x in row) + "\n" for row in rows)
    assert list(prepared(text, scale="standard").ranked_shares.items()) == [(name, 0.125) for name in "abcdefgh"]
