"""Checks on single arguments of the Python API: points, distances, k and the seed."""

from numbers import Integral, Real
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from explorer_core import limits
from explorer_core.arrays import Array, Ints
from explorer_core.errors import InputError
from explorer_core.phrases import count


def as_points(X: Any, name: str = "X") -> Array:
    """An array, nested list or DataFrame as a finite float64 matrix (n, d). A flat list is one column."""
    points = _as_matrix(X, name)
    if not max(points.max(), -points.min()) <= limits.MAX_MAGNITUDE:  # false for NaN too
        _refuse_first(points, ~(np.abs(points) <= limits.MAX_MAGNITUDE), name)
    return points


def as_distances(X: Any, name: str = "X") -> Array:
    """Convert to a float64 matrix of distances, which are never negative and may be infinite."""
    table = _as_matrix(X, name)
    allowed = (table >= 0) & ((table <= limits.MAX_MAGNITUDE) | np.isinf(table))
    if not allowed.all():
        _refuse_first(table, ~allowed, name)
    return table


def check_k(k: Any) -> int:
    if isinstance(k, bool) or not isinstance(k, Integral) or k < 1:
        raise InputError(f"k must be a whole number of at least 1, not {k!r}.")
    if int(k) > limits.MAX_K:
        raise InputError(f"k can be at most {limits.MAX_K:,}, not {k:,}.")
    return int(k)


def check_outliers(outliers: Any) -> float:
    """Return a count of outliers as an int, or a share of the weight as a float below 1."""
    if isinstance(outliers, Real) and not isinstance(outliers, bool):
        if 0 < (number := float(outliers)) < 1:
            return number
        if number >= 0 and number.is_integer():
            return int(number)
    raise InputError(f"outliers must be a whole number of rows, or a share between 0 and 1, not {outliers!r}.")


def check_seed(seed: Any) -> int:
    if isinstance(seed, bool) or not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError(f"The seed must be a whole number of at least 0, not {seed!r}.")
    return int(seed)


def check_seconds(seconds: Any, purpose: str) -> None:
    if not (isinstance(seconds, Real) and float(seconds) >= 0):
        raise InputError(f"The time for {purpose} must be 0 seconds or more, not {seconds!r}.")


def distinct_rows(X: Array, limit: int) -> Ints:
    """The positions of the first `limit` rows that differ from each other, or of all that there are."""
    found = np.empty(0, dtype=np.intp)
    start, size = 0, 2 * limit
    while start < len(X) and len(found) < limit:
        rows = np.concatenate([found, np.arange(start, min(start + size, len(X)))])
        block = np.ascontiguousarray(X[rows] + 0.0)  # adding 0 turns −0 into 0, so equal rows have equal bytes
        _, first = np.unique(block.view(f"V{block[0].nbytes}"), return_index=True)
        found = rows[np.sort(first)]
        start, size = start + size, max(size, 2**16 // X.shape[1])
    return found[:limit]


def _as_matrix(X: Any, name: str) -> Array:
    _check_size(getattr(X, "shape", ()), name)  # before anything is copied
    points = _as_floats(X, name)
    if points.ndim == 1:
        points = points[:, None]
    if points.ndim != 2:
        raise InputError(f"{name} must be a table with one point a row, but it has {count(points.ndim, 'dimension')}.")
    if points.size == 0:
        raise InputError(f"{name} has no {'columns' if len(points) else 'rows'}.")
    _check_size(points.shape, name)
    return np.ascontiguousarray(points)


def _refuse_first(matrix: Array, faulty: NDArray[np.bool_], name: str) -> NoReturn:
    row, column = np.argwhere(faulty)[0]
    raise InputError(f"{name} has {_fault(matrix[row, column])} in row {row + 1:,}, column {column + 1:,}.")


def _as_floats(X: Any, name: str) -> Array:
    if hasattr(X, "toarray"):
        raise InputError(f"{name} is a sparse matrix: pass {name}.toarray() instead.")
    if hasattr(X, "columns") and hasattr(X, "iloc"):
        for column, dtype in X.dtypes.items():
            if dtype.kind not in "biuf" and not _holds_numbers(X[column]):
                raise InputError(f"The column {column!r} does not hold numbers.")
        X = X.to_numpy(dtype=np.float64, na_value=np.nan)
    if not _holds_numbers(X):
        raise InputError(f"{name} must hold only real numbers, in rows of equal length.")
    return np.ma.filled(np.ma.asarray(X, dtype=np.float64), np.nan).view(np.ndarray)


def _holds_numbers(values: Any) -> bool:
    try:
        array = np.asarray(values)
        return (array.astype(np.float64) if array.dtype == object else array).dtype.kind in "biuf"
    except (TypeError, ValueError, OverflowError):
        return False


def _check_size(shape: tuple[int, ...], name: str) -> None:
    n, d = (*shape, 1, 1)[:2]
    sizes = ((n, limits.MAX_ROWS, "row"), (d, limits.MAX_COLUMNS, "column"), (n * d, limits.MAX_CELLS, "cell"))
    for size, limit, noun in sizes:
        if size > limit:
            raise InputError(f"{name} has {count(size, noun)}, and the limit is {limit:,}.")


def _fault(value: float) -> str:
    if np.isnan(value):
        return "a missing value (NaN)"
    if -limits.MAX_MAGNITUDE <= value < 0:
        return "a negative number"
    return "an infinite value" if np.isinf(value) else f"a number beyond ±{limits.MAX_MAGNITUDE:g}"
