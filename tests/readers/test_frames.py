"""DataFrames, arrays and lists in place of a file."""

import datetime
import decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from explorer_core import InputError, limits
from explorer_core.data.prepare import prepare
from explorer_core.readers.frames import as_file
from tests.support import shared

ROWS = [[1.5, 2], [3, 4.25], [5, 7]]
COLUMNS = {"x": [1.5, 3, 5], "y": [2.0, 4.25, 7]}
R = {"null_values": "NA"}


def table(data):
    return as_file(data).read()


@pytest.mark.parametrize(
    ("name", "in_pandas", "in_polars"),
    [
        ("Mall_Customers.csv", {}, {}),
        ("USArrests.csv", {}, {}),
        ("USArrests.csv", {"index_col": 0}, {}),
        ("Wholesale customers data.csv", {}, {}),
        ("faithful.csv", {}, {}),
        ("iris.data", {"header": None}, {"has_header": False}),
        ("marketing_campaign.csv", {"sep": ";"}, {"separator": ";"}),
        ("penguins.csv", {}, {}),
        ("penguins.csv", {"dtype_backend": "numpy_nullable"}, R),
        ("seeds_dataset.txt", {"header": None, "sep": r"\s+"}, None),
        ("us-cities-top-1k.csv", {}, {}),
        ("winequality-red.csv", {"sep": ";"}, {"separator": ";"}),
        ("world-happiness-report-2021.csv", {}, {}),
    ],
)
def test_a_frame_gives_the_points_that_its_file_does(name, in_pandas, in_polars):
    path = shared(f"user-files/{name}")
    expected = prepare(table(path))
    frames = [pd.read_csv(path, **in_pandas)]
    if in_polars is not None:
        frames.append(pl.read_csv(path, infer_schema_length=None, **in_polars))
    for frame in frames:
        np.testing.assert_allclose(prepare(table(frame)).X, expected.X, atol=1e-12)


@pytest.mark.parametrize(
    "data",
    [ROWS, np.array(ROWS), pd.DataFrame(COLUMNS, index=[7, 7, 1]), pl.LazyFrame(COLUMNS), pa.table(COLUMNS)],
    ids=lambda data: type(data).__name__,
)
def test_every_container_gives_its_rows_in_order(data):
    assert table(data).values.tolist() == ROWS


@pytest.mark.parametrize("series", [pd.Series([3, 1], name="x"), pl.Series("x", [3, 1]), [{"x": 3}, {"x": 1}]])
def test_a_series_is_one_column(series):
    assert table(series).numbers("x").tolist() == [3, 1]


def test_a_file_stays_itself_and_equal_frames_give_equal_files():
    file = as_file(pd.DataFrame(COLUMNS))
    assert as_file(file) is file
    assert as_file(pd.DataFrame(COLUMNS)) == file


def test_empty_rows_keep_their_places():
    read = table(pd.DataFrame({"x": [None, 1, None, 2, None], "note": [None, "a", None, "b", None]}))
    assert read.blank.all(axis=1).tolist() == [True, False, True, False, True]


def test_pandas_types():
    frame = pd.DataFrame(
        {
            "mixed": [1, "two", None],
            "category": pd.Categorical(["a", None, "b"]),
            "nullable": pd.array([1, None, 3], "Int64"),
            "date": pd.to_datetime(["2024-01-31", None, "2024-03-01"]).date,
            "flag": pd.array([True, None, False], "boolean"),
            "bin": pd.cut([1, 2, 9], [0, 5, 10]),
            "month": pd.period_range("2024-01", periods=3, freq="M"),
            "wait": pd.to_timedelta([90, None, 0.5], "s"),
            "huge": [2**70, 1, 2],
            "price": [decimal.Decimal("1.25"), None, decimal.Decimal(2)],
            "nothing": None,
            "sparse": pd.arrays.SparseArray([0, 1.5, np.nan]),
            "date or not": [datetime.date(2024, 1, 31), 5, None],
        }
    )
    read = table(frame)
    assert {name: read.text(name).tolist() for name in read.columns} == {
        "mixed": ["1", "two", ""],
        "category": ["a", "", "b"],
        "nullable": ["1", "", "3"],
        "date": ["2024-01-31", "", "2024-03-01"],
        "flag": ["true", "", "false"],
        "bin": ["(0, 5]", "(0, 5]", "(5, 10]"],
        "month": ["2024-01", "2024-02", "2024-03"],
        "wait": ["90", "", "0.5"],
        "huge": [str(2**70), "1", "2"],
        "price": ["1.25", "", "2.00"],
        "nothing": ["", "", ""],
        "sparse": ["0", "1.5", ""],
        "date or not": ["2024-01-31", "5", ""],
    }


def test_polars_types():
    frame = pl.DataFrame(
        [
            pl.Series("category", ["a", None], pl.Categorical),
            pl.Series("level", ["low", "high"], pl.Enum(["low", "high"])),
            pl.Series("mixed", [1, "two"], pl.Object),
            pl.Series("huge", [2**70, 1], pl.Int128),
            pl.Series("date", [datetime.date(2024, 1, 31), None]),
            pl.Series("wait", [datetime.timedelta(minutes=2), None]),
        ]
    )
    read = table(frame)
    cells = [["a", ""], ["low", "high"], ["1", "two"], [str(2**70), "1"], ["2024-01-31", ""], ["120", ""]]
    assert [read.text(name).tolist() for name in frame.columns] == cells


@pytest.mark.parametrize(
    ("index", "columns", "names"),
    [
        (["a", "b", "c"], ["x", "x"], ("index", "x", "x (2)")),
        (["a", "b", "c"], ["index", 5], ("index (2)", "index", "5")),
        (pd.Index(["a", "b", "c"], name="x"), ["x", "y"], ("x", "y")),
        (pd.MultiIndex.from_arrays([[*"aab"], [1, 2, 1]], names=["shop", "n"]), [0, 1], ("shop", "0", "1")),
        (pd.Index([5, 6, 7], dtype=object), ["x", "y"], ("x", "y")),
        (pd.CategoricalIndex([5, 6, 7]), ["x", "y"], ("x", "y")),
        (None, pd.MultiIndex.from_tuples([("spend", "sum"), ("age", "")]), ("spend sum", "age")),
    ],
)
def test_names_of_rows_and_columns(index, columns, names):
    read = table(pd.DataFrame(ROWS, index, columns))
    assert read.columns == names
    assert read.values[:, -2:].tolist() == ROWS


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (None, "not NoneType"),
        (b"x,y", "not bytes"),
        ([[1, 2], [3]], "differ in length"),
        ([np.zeros(2), np.zeros(3)], "differ in length"),
        (np.eye(2) * 1j, "complex"),
        (pa.table({"s": pa.array([{}], pa.struct([]))}), "type that cannot be read"),
        (np.zeros((2, 2, 2)), "two dimensions"),
        (np.array(1.0), "two dimensions"),
        ([], "no rows"),
        (pl.DataFrame(COLUMNS).head(0), "no rows"),
        (pd.DataFrame(index=[1]), "no columns"),
        (np.zeros((1, limits.MAX_COLUMNS + 1)), "limit"),
    ],
)
def test_anything_else_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        as_file(data)
