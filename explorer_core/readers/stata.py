"""Stata's .dta files as a Grid."""

import io

import pandas as pd

from explorer_core.readers.grid import Grid
from explorer_core.readers.reader_process import isolated
from explorer_core.readers.table import ReadOptions, check_size
from explorer_core.readers.typed_columns import labelled_grid


def read(content: bytes, asked: ReadOptions) -> Grid:
    return isolated(_read, content, asked, "The Stata file is damaged and cannot be read.")


def _read(content: bytes, asked: ReadOptions) -> Grid:
    with pd.read_stata(io.BytesIO(content), iterator=True, convert_categoricals=False) as reader:
        # pandas has no public way to ask for a file's size or a column's labels, and refuses two codes with one label.
        columns = len(reader.variable_labels())
        check_size(reader._nobs, columns)
        codes = reader.read()
        label_sets = reader.value_labels()
        labels = {name: label_sets.get(key, {}) for name, key in zip(codes, reader._lbllist, strict=True)}
    return labelled_grid(codes, labels)
