"""SPSS's .sav and .zsav files as a Grid. Values that the file declares to be missing are missing."""

import io
from importlib.util import find_spec

from explorer_core.errors import InputError
from explorer_core.readers.grid import Grid
from explorer_core.readers.reader_process import isolated
from explorer_core.readers.table import ReadOptions, check_size
from explorer_core.readers.typed_columns import labelled_grid


def read(content: bytes, asked: ReadOptions) -> Grid:
    if find_spec("pyreadstat") is None:
        raise InputError("The file is an SPSS data file: pip install pyreadstat to read it, or save it as CSV.")
    return isolated(_read, content, asked, "The SPSS file is damaged and cannot be read.")


def _read(content: bytes, asked: ReadOptions) -> Grid:
    import pyreadstat

    _, about = pyreadstat.read_sav(io.BytesIO(content), metadataonly=True)
    check_size(about.number_rows or 0, about.number_columns or 0)
    frame, about = pyreadstat.read_sav(io.BytesIO(content))
    ordered = [name for name, measure in about.variable_measure.items() if measure == "ordinal"]
    return labelled_grid(frame, about.variable_value_labels, ordered)
