"""The readers of SPSS (.sav, .zsav) and Stata (.dta) files, whose codes may have labels."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import pandas as pd
import pyarrow as pa

from explorer_core.errors import InputError
from explorer_core.readers.grid import Grid
from explorer_core.readers.reader_process import isolated
from explorer_core.readers.table import ReadOptions, check_size
from explorer_core.readers.typed_columns import grid_of, is_numeric


def read(content: bytes, asked: ReadOptions) -> Grid:
    if not content.startswith(b"$FL"):
        return isolated(_read_stata, content, asked, "The Stata file is damaged and cannot be read.")
    if find_spec("pyreadstat") is None:
        raise InputError("The file is an SPSS data file: pip install pyreadstat to read it, or save it as CSV.")
    return isolated(_read_spss, content, asked, "The SPSS file is damaged and cannot be read.")


def _read_spss(content: bytes, asked: ReadOptions) -> Grid:
    import pyreadstat

    _, about = pyreadstat.read_sav(io.BytesIO(content), metadataonly=True)
    check_size(about.number_rows or 0, about.number_columns or 0)
    frame, about = pyreadstat.read_sav(io.BytesIO(content))  # values that the file declares to be missing are NaN
    ordered = [name for name, measure in about.variable_measure.items() if measure == "ordinal"]
    return _labelled_grid(frame, about.variable_value_labels, ordered)


def _read_stata(content: bytes, asked: ReadOptions) -> Grid:
    with pd.read_stata(io.BytesIO(content), iterator=True, convert_categoricals=False) as reader:
        # pandas has no public way to ask for a file's size or a column's labels, and refuses two codes with one label.
        columns = len(reader.variable_labels())
        check_size(reader._nobs, columns)
        codes = reader.read()
        label_sets = reader.value_labels()
        labels = {name: label_sets.get(key, {}) for name, key in zip(codes, reader._lbllist, strict=True)}
    return _labelled_grid(codes, labels)


def _labelled_grid(frame: Any, labels: Mapping[str, Mapping[Any, str]], ordered: Sequence[str] = ()) -> Grid:
    """Make a Grid from a DataFrame, whose `labels` give, by column, the words that codes stand for.

    A column with a label for each of its values is shown by its labels. It is a category, or a scale if it is among
    the `ordered`. One with labels for only some values, such as the ends of a scale, stays numbers.
    """
    grid = grid_of([str(name) for name in frame], [pa.array(frame[name], from_pandas=True) for name in frame])
    labelled = {j: name for j, name in enumerate(grid.names or ()) if labels.get(name)}
    whole = {j: name for j, name in labelled.items() if frame[name].dropna().isin(list(labels[name])).all()}
    shown = {j: frame[name].map(labels[name]).fillna("").tolist() for j, name in whole.items()}
    coded = {j: name for j, name in labelled.items() if is_numeric(grid.columns[j].type)}
    return replace(
        grid,
        declared={j: "ordinal" if name in ordered and j in coded else "category" for j, name in whole.items()},
        value_labels={j: {float(c): word for c, word in labels[name].items()} for j, name in coded.items()},
        shown={j: pa.chunked_array([words], pa.string()) for j, words in shown.items()},
    )
