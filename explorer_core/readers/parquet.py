"""Parquet as a Grid.

On some damaged files Arrow aborts the whole process rather than raise, and a server with it. So the file is opened in
a process of its own, `parquet_columns.py`.
"""

import os
import subprocess
import sys
from pathlib import Path

import pyarrow as pa

from explorer_core.errors import InputError
from explorer_core.readers.grid import Grid
from explorer_core.readers.table import Reading


def read_parquet(content: bytes) -> Grid:
    home = str(Path(__file__).resolve().parents[2])  # under `streamlit run` the package need not be installed
    path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), home]))
    command = [sys.executable, "-P", "-m", "explorer_core.readers.parquet_columns"]
    child = subprocess.run(command, input=content, capture_output=True, env=os.environ | {"PYTHONPATH": path})
    if child.returncode != 0:
        raise InputError("The Parquet file is damaged and cannot be read.")
    table = pa.ipc.open_stream(child.stdout).read_all()
    about = {key.decode(): value.decode() for key, value in (table.schema.metadata or {}).items()}
    if "refusal" in about:
        raise InputError(about["refusal"])
    names = tuple("" if name == "__index_level_0__" else name for name in table.column_names)
    return Grid(table.columns, Reading(), (about["note"],) if "note" in about else (), names=names)
