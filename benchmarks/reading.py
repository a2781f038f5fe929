"""Reading beside pandas, and a whole run's memory: `python -m benchmarks.reading [--quick] [PART]...`.

The parts are read, recognise, vectors and run.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from benchmarks.common import header, row, timed
from explorer_core import load
from explorer_core.data.columns import describe
from explorer_core.data.kinds import recognise
from explorer_core.readers.file import Blob, File
from explorer_core.readers.read import file_bytes, read_table


def blobs(n: int, d: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    return 100 + 20 * (rng.normal(size=(n, d)) + 2 * rng.normal(size=(10, d))[rng.integers(10, size=n)])


def write(path: Path, columns: list[Any], separator: str = ",") -> Path:
    options = pyarrow.csv.WriteOptions(delimiter=separator, quoting_style="none")
    pyarrow.csv.write_csv(pa.table(columns, names=[f"c{j}" for j in range(len(columns))]), path, options)
    return path


def files(path: Path, n: int) -> Iterator[tuple[str, dict[str, str]]]:
    """Writes each kind of file to `path`, and gives its description and what pandas must be told."""
    values = blobs(n, 10).T
    write(path, list(values))
    yield f"{n:,} × 10, 17 digits", {}
    write(path, list(values.round(2)))
    yield f"{n:,} × 10, 2 decimals", {}
    write(path, list(values.round().astype(int)))
    yield f"{n:,} × 10, whole numbers", {}
    write(path, [pc.replace_substring(pa.array(v).cast("string"), ".", ",") for v in values.round(2)], ";")
    yield f"{n:,} × 10, decimal commas", {"sep": ";", "decimal": ","}
    gaps = [pa.array(v, mask=np.arange(n) % 97 == j) for j, v in enumerate(values[:8].round(4))]
    write(path, [pa.array([f"C{i:07}" for i in range(n)]), pa.array(["north", "south"] * (n // 2)), *gaps])
    yield f"{n:,} × 10, with IDs, a category and gaps", {}
    write(path, list(blobs(200, n // 50).T.round(4)))
    yield f"200 × {n // 50:,}", {}


def best(work: Callable[[], object]) -> np.ndarray:
    """Seconds on the clock and of processor time: the reader uses up to four threads, and pandas one."""
    times = []
    for _ in range(3):
        start = time.process_time()
        times.append((timed(work)[1], time.process_time() - start))
    return np.min(times, axis=0)


def reading(folder: Path, n: int) -> None:
    path = folder / "table.csv"
    header("file", "MB", "`load` (s)", "pandas.read_csv (s)", "ratio", "ratio of processor time")
    for about, told in files(path, n):
        ours = best(partial(load, path))
        theirs = best(partial(pd.read_csv, path, **told))
        figures = (ours[0], theirs[0], *(ours / theirs))
        row(about, f"{path.stat().st_size / 1e6:.0f}", *(f"{figure:.2f}" for figure in figures))


def recognising(folder: Path, n: int) -> None:
    """The recognisers alone. The columns' types are worked out first, since preparing any table needs them."""
    rng = np.random.default_rng(0)
    numbers = {f"c{j}": column for j, column in enumerate(blobs(n, 10).T.round(2))}
    words = {"name": np.char.add("C", np.arange(n).astype(str)), "region": rng.choice(["north", "south"], n)}
    places = {"pop": rng.integers(9_000, size=n), "lat": rng.uniform(30, 50, n), "lon": rng.uniform(-120, -70, n)}
    header(f"{n:,} rows of", "taken for", "recognising (s of processor time)", "over reading's")
    for about, columns in {
        "10 numbers": numbers,
        "words and numbers": words | numbers,
        "towns": words | places,
    }.items():
        path = folder / "table.csv"
        pyarrow.csv.write_csv(pa.table(columns), path)
        start = time.process_time()
        table = (file := File(path.name, Blob(file_bytes(path)))).read()
        read = time.process_time() - start
        describe(table)
        start = time.process_time()
        set_up = recognise(table, {"file": file})
        spent = time.process_time() - start
        row(about, set_up.sentence if set_up else "a plain table", f"{spent:.3f}", f"{spent / read:.3f}")


def vectors(folder: Path, n: int) -> None:
    matrix = blobs(n // 50, 384).astype(np.float32)
    frame = pd.DataFrame({"vector": matrix.astype(float).round(6).tolist()})
    np.save(folder / "vectors.npy", matrix)
    frame.to_parquet(folder / "vectors.parquet")
    frame.to_csv(folder / "vectors.csv")
    frame.to_json(folder / "vectors.json", orient="records")
    header(f"{len(matrix):,} vectors of 384 in", "seconds")
    for path in sorted(folder.glob("vectors.*")):
        row(path.suffix, f"{timed(partial(read_table, file_bytes(path), path.name))[1]:.2f}")


def whole_run(folder: Path, n: int) -> None:
    header("`fit -k 10 --labels out.csv` on", "seconds", "peak memory (MB)")
    for shape in ((n // 10, 10), (n, 10), (200, n // 50)):
        path = write(folder / "table.csv", list(blobs(*shape).T))
        command = [sys.executable, "-m", "explorer_core", "fit", str(path), "-k", "10", "--labels", f"{folder}/out.csv"]
        peak, seconds = timed(partial(peak_memory, command))
        row(f"{shape[0]:,} × {shape[1]:,}, 17 digits", f"{seconds:.1f}", f"{peak / 1e6:,.0f}")


def peak_memory(command: list[str]) -> int:
    """In bytes. A child starts with its parent's peak, so the command is the child of a small go-between."""
    between = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    unit = 1 if sys.platform == "darwin" else 1024
    return unit * int(subprocess.check_output([sys.executable, "-c", between, *command]))


def main(words: list[str]) -> None:
    parts = {"read": reading, "recognise": recognising, "vectors": vectors, "run": whole_run}
    with tempfile.TemporaryDirectory() as folder:
        for name in [word for word in words if word in parts] or parts:
            parts[name](Path(folder), 100_000 if "--quick" in words else 1_000_000)


if __name__ == "__main__":
    main(sys.argv[1:])
