"""The reader of NumPy's .npy files. Nothing is ever unpickled."""

import io
import math
from tokenize import TokenError

import numpy as np
import pyarrow as pa

from explorer_core.errors import InputError
from explorer_core.readers.grid import Grid
from explorer_core.readers.table import ReadOptions, check_bytes, check_size
from explorer_core.readers.typed_columns import grid_of


def read(content: bytes, asked: ReadOptions) -> Grid:
    try:
        _check_header(io.BytesIO(content))
        array = np.load(io.BytesIO(content), allow_pickle=False)
        array = array.astype(array.dtype.newbyteorder("="), copy=False)
        if array.dtype.names:
            return grid_of(array.dtype.names, [_column(array[name]) for name in array.dtype.names])
        return grid_of([""], [_column(array)])
    except InputError:
        raise
    except (ValueError, EOFError, SyntaxError, TokenError, pa.ArrowException):
        raise InputError("The NumPy file is damaged, or its cells are neither numbers nor text.") from None


def _check_header(file: io.BytesIO) -> None:
    """Refuse pickles and sizes past a limit: NumPy sets aside the memory that a header asks for before it reads."""
    first_version = np.lib.format.read_magic(file) == (1, 0)
    read_header = np.lib.format.read_array_header_1_0 if first_version else np.lib.format.read_array_header_2_0
    shape, _, dtype = read_header(file)
    if dtype.hasobject:
        raise InputError("The NumPy file holds pickled objects, which are never opened: save an array of numbers.")
    if len(shape) not in (1, 2):
        raise InputError(f"The NumPy array has {len(shape)} dimensions: save it as rows by columns.")
    check_size(shape[0], math.prod(shape[1:]))
    check_bytes(math.prod(shape) * dtype.itemsize, "unpacks to")


def _column(array: np.ndarray) -> pa.Array:
    """Turn an array into one Arrow column, whose cells are vectors if the array is a matrix."""
    flat = pa.array(array.ravel().astype(np.int8) if array.dtype == bool else array.ravel())
    width = math.prod(array.shape[1:])
    return flat if width <= 1 else pa.FixedSizeListArray.from_arrays(flat, width)
