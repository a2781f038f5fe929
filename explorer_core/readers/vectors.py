"""Spreading a column of vectors, such as embeddings, into one numbered column for each coordinate."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer_core import limits
from explorer_core.arrays import Array
from explorer_core.phrases import quoted, tidy
from explorer_core.readers.grid import HEAD, matches
from explorer_core.readers.table import Table, check_count, check_size, unique_names, usable
from explorer_core.runtime.threads import in_threads

# As JSON, Python and PostgreSQL write a list, or with only spaces between the numbers, as NumPy prints an array.
_NUMBER = r"[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|nan|NaN)"
_VECTOR = rf"^\s*[\[{{]\s*{_NUMBER}(?:(?:\s*,\s*|\s+){_NUMBER})+\s*[\]}}]\s*$"
_AGREEMENT = 0.9  # the share of filled cells that have one length: lists of tags or of orders vary far more
_BATCH = 2**10  # rows parsed at once


def is_vector(cell: str) -> bool:
    return cell.lstrip().startswith(("[", "{")) and bool(matches(pa.array([cell]), _VECTOR)[0])


def masked(line: str) -> str:
    """Replace each vector in a line by one digit, as its commas and spaces say nothing about the file's separator."""
    return re.sub(r"[\[{] *[-+.\d][-+.\deE]*+[, ][-+.,\deE ]++([\]}]|$)", "0", line)


def common_length(lists: Any) -> int | None:
    """Return the length that nearly all these lists have, if it is 2 or more."""
    lengths = pc.list_value_length(lists).drop_null().to_numpy()
    lengths = lengths[lengths > 0]
    if len(lengths) == 0:
        return None
    length = int(np.bincount(lengths).argmax())
    return length if length > 1 and (lengths == length).mean() >= _AGREEMENT else None


def spread(table: Table) -> Table:
    """Return the table with each column of vectors replaced by its coordinates."""
    no_number = np.flatnonzero(np.isnan(table.values[:HEAD]).all(axis=0)).tolist()
    found = {j: matrix for j in no_number if (matrix := _matrix(table, j)) is not None}
    if not found:
        return table
    check_size(table.n_rows, len(table.header) + sum(matrix.shape[1] - 1 for matrix in found.values()))
    header: list[str] = []
    cells: list[Any] = []
    values = []
    blank = []
    spans = {}
    for j, title in enumerate(table.header):
        if j not in found:
            header.append(title if tidy(title) or j == len(header) else table.columns[j])
            cells.append(table.cells[j])
            values.append(table.values[:, j : j + 1])
            blank.append(table.blank[:, j : j + 1])
            continue
        matrix = found[j]
        spans[table.columns[j]] = slice(len(header), len(header) + matrix.shape[1])
        stem = table.columns[j] if tidy(title) else "Vector"
        header += [f"{stem} {number}" for number in range(1, matrix.shape[1] + 1)]
        cells += [pa.chunked_array([pa.array(column, from_pandas=True)]) for column in matrix.T]
        values.append(usable(matrix))
        blank.append(np.isnan(matrix))
    names = unique_names(header)
    vectors = {name: names[span] for name, span in spans.items()}
    notes = [
        f"Each cell of {quoted(name)} is a vector, read as {quoted(columns[0])} to {quoted(columns[-1])}."
        for name, columns in vectors.items()
    ]
    return replace(
        table,
        header=tuple(header),
        cells=tuple(cells),
        values=np.asfortranarray(np.hstack(values)),
        blank=np.asfortranarray(np.hstack(blank)),
        notes=(*table.notes, *notes),
        vectors=vectors,
    )


def _matrix(table: Table, j: int) -> Array | None:
    """Return column j's vectors (n, d), NaN where a row has none of the usual length, or None if it has none."""
    lists = table.cells[j]
    if lists.type == pa.string():
        filled = np.flatnonzero(~table.blank[:, j])
        first = [cell for i in filled[:3] if is_vector(cell := lists[i].as_py())]
        if not first:
            return None
        # The numbers are counted first, as parsing a table that is past the limit takes gigabytes.
        if len(filled) * len(_parsed(pa.array(first))[0]) > limits.MAX_CELLS:
            check_count(
                pc.sum(pc.count_substring(lists, "," if "," in first[0] else ".")).as_py() + len(filled), "cells"
            )
        batches = (lists[i : i + _BATCH].combine_chunks() for i in range(0, len(lists), _BATCH))
        lists = pa.chunked_array(list(in_threads(_parsed, batches)))
        if len(lists) - lists.null_count < _AGREEMENT * len(filled):
            return None
    length = common_length(lists) if pa.types.is_nested(lists.type) else None
    if length is None:
        return None
    check_size(len(lists), length)
    whole = pc.list_value_length(lists).fill_null(0).to_numpy() == length
    matrix = np.full((len(lists), length), np.nan, order="F")
    matrix[whole] = pc.list_flatten(lists.filter(whole)).cast(pa.float64(), safe=False).to_numpy().reshape(-1, length)
    return matrix


def _parsed(texts: Any) -> Any:
    """Parse texts as lists of numbers, with null for one that is no vector."""
    texts = pc.if_else(matches(texts, _VECTOR), texts, None)
    spaced = pc.replace_substring(pc.ascii_trim(texts, "[]{} \t\r\n\f"), ",", " ")
    return pc.ascii_split_whitespace(spaced).cast(pa.list_(pa.float64()))
