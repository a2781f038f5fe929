"""Finding a table's column of free text."""

import numpy as np

from explorer_core.data.columns import describe
from explorer_core.readers.table import Table, spread_rows

_PROSE = 4  # words a cell, on average, from which a column holds texts rather than names
_SAMPLE = 200  # rows read of a column


def text_column(table: Table) -> str | None:
    """The column with the longest texts, if any holds more than names."""
    rows = spread_rows(table.n_rows, _SAMPLE)
    columns = [column.name for column in describe(table).values() if column.kind == "text"]
    words = {name: np.mean([len(cell.split()) for cell in table.text(name, rows)]) for name in columns}
    return max((name for name in columns if words[name] >= _PROSE), key=words.__getitem__, default=None)
