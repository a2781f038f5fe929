"""A table as CSV that a spreadsheet opens rightly and runs nothing of."""

import codecs
import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from explorer_core.analysis.silhouette import Silhouettes, written
from explorer_core.data.dataset import Dataset
from explorer_core.problem.clustering import Clustering
from explorer_core.readers.table import Table

_FORMULA = r"^[\s\x00]*[=+\-@＝＋－＠]|^[\t\r]"
_HARMLESS = r"^ *(-+|\+|[-+][\d.,]+([eE][-+]?\d+)?%?) *$"
_BATCH = 2**21  # cells


def csv_pieces(table: Table, added: Mapping[str, np.ndarray]) -> Iterator[bytes]:
    """UTF-8 with commas; or, for a file with decimal commas, with semicolons, as its owner's spreadsheet expects."""
    european = table.origin is not None and table.origin.used.decimal == ","
    separator = ";" if european else ","
    suspects = np.isnan(table.values)
    columns = [_inert(_arrow(cells), suspects[:, j]) for j, cells in enumerate(table.cells)]
    for cells in map(_arrow, added.values()):
        if cells.type == pa.string():
            columns.append(_inert(cells))
        else:
            columns.append(pc.replace_substring(cells.cast(pa.string()), ".", ",") if european else cells)
    titles = _inert(pa.array([*table.titles, *added])).to_pylist()
    # Without the mark, Excel shows accents wrongly. With it, scripts stumble: so it is there only when needed.
    plain = "".join(titles).isascii() and all(map(_is_ascii, columns))
    line = io.StringIO()
    csv.writer(line, delimiter=separator).writerow(titles)
    yield (b"" if plain else codecs.BOM_UTF8) + line.getvalue().removesuffix("\r\n").encode() + b"\n"
    whole, size = pa.table(columns, names=[str(j) for j in range(len(columns))]), max(1, _BATCH // len(columns))
    for start in range(0, table.n_rows, size):
        try:
            yield _lines(whole.slice(start, size), separator, "none")
        except pa.ArrowInvalid:  # some cell needs quotes
            yield _lines(whole.slice(start, size), separator, "needed")


def guarded_cells(table: Table, names: Sequence[str]) -> tuple[int, str]:
    """How many cells, titles and clusters' `names` get an apostrophe, and the first of them."""
    suspects = np.isnan(table.values)
    texts = [(cells, suspects[:, j]) for j, cells in enumerate(table.cells) if suspects[:, j].any()]
    count, example = 0, ""
    for cells, among in [*texts, (pa.array([*table.titles, *names]), True)]:
        cells = _arrow(cells)
        if cells.type == pa.string() and len(risky := cells.filter(_risky(cells, among))):
            count += len(risky)
            example = example or risky[0].as_py()
    return count, example


def _arrow(cells: Any) -> Any:
    if not isinstance(cells, np.ndarray):
        return cells
    return pa.array(cells, pa.string() if cells.dtype == object else None, mask=cells != cells)


def _inert(cells: Any, suspects: Any = True) -> Any:
    """An apostrophe goes before text that a spreadsheet would take for a formula. Numbers are not `suspects`."""
    if cells.type != pa.string() or not np.any(suspects):
        return cells
    return pc.if_else(_risky(cells, suspects), pc.binary_join_element_wise("'", cells, ""), cells)


def _risky(cells: Any, suspects: Any) -> Any:
    formulas = pc.and_not(pc.match_substring_regex(cells, _FORMULA), pc.match_substring_regex(cells, _HARMLESS))
    return pc.and_(formulas, suspects)


def _is_ascii(cells: Any) -> bool:
    return cells.type != pa.string() or pc.all(pc.string_is_ascii(cells)).as_py() is not False


def _lines(rows: Any, separator: str, quoting: str) -> bytes:
    sink = pa.BufferOutputStream()
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter=separator, quoting_style=quoting)
    pyarrow.csv.write_csv(rows, sink, options)
    return sink.getvalue().to_pybytes()


def silhouettes_csv(data: Dataset, result: Clustering, silhouette: Silhouettes) -> str:
    """The table's row and the cluster count from 1. Values from a sample are headed as estimates."""
    at = silhouette.positions
    lines = zip(data.rows[at] + 1, result.labels[at] + 1, map(written, silhouette.values), strict=True)
    header = "row,cluster," + ("silhouette" if silhouette.exact else "estimated_silhouette")
    return "\n".join([header, *(",".join(map(str, line)) for line in lines), ""])
