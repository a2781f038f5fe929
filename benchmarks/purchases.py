"""Summarising a log of purchases, beside a pandas groupby: `python -m benchmarks.purchases [--quick]`."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import header, row
from explorer_core.api.option_parsing import specify
from explorer_core.readers.read import read_table


def write_log(path: str) -> float:
    """Write as many lines as the file is named, with ten to a customer and two to an order, and timed to the second."""
    n, rng = int(Path(path).stem), np.random.default_rng(0)
    orders = np.sort(rng.integers(n // 2, size=n))
    customers = (n // 10 * rng.random(n // 2) ** 2).astype(int)[orders]
    times = np.datetime64("2023-01-01") + np.sort(rng.integers(730 * 86_400, size=n // 2)).astype("m8[s]")[orders]
    frame = pd.DataFrame({"order": orders, "customer": customers, "date": times, "amount": rng.lognormal(3, 1, n)})
    frame.assign(order="A" + frame.order.astype(str), customer="C" + frame.customer.astype(str)).to_csv(
        path, index=False, float_format="%.2f"
    )
    return 0


def reading(path: str) -> float:
    return read_table(Path(path).read_bytes(), path).n_rows


def ours(path: str) -> float:
    """Read, recognise, summarise and scale."""
    summary = specify(path, {})[1].table
    return float(sum(summary.numbers(name).sum() for name in ("recency", "frequency", "spend")))


def with_pandas(path: str) -> float:
    log = pd.read_csv(path, parse_dates=["date"])
    log["date"] = log.date.dt.normalize()
    own = log.groupby("customer").agg(last=("date", "max"), frequency=("order", "nunique"), spend=("amount", "sum"))
    return float((log.date.max() - own["last"]).dt.days.sum() + own.frequency.sum() + own.spend.sum())


def measure(work: str, path: str) -> None:
    """Print a checksum, the processor's seconds and the MB by which the peak of memory rose."""
    memory, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    checksum = globals()[work](path)
    seconds, memory = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - memory
    print(checksum, seconds, memory / (1e6 if sys.platform == "darwin" else 1e3))


def in_own_process(work: str, path: Path) -> list[float]:
    script = "import sys; from benchmarks.purchases import measure; measure(*sys.argv[1:])"
    return list(map(float, subprocess.check_output([sys.executable, "-c", script, work, path]).split()))


def main(words: list[str]) -> None:
    header(
        "lines",
        "file (MB)",
        "our reading (s)",
        "ours in all (s)",
        "pandas (s)",
        "ratio",
        "ours (MB)",
        "pandas (MB)",
        "ratio",
    )
    with tempfile.TemporaryDirectory() as folder:
        for n in (100_000,) if "--quick" in words else (250_000, 1_000_000):
            in_own_process("write_log", path := Path(folder, f"{n}.csv"))
            (checksum, seconds, memory), theirs = in_own_process("ours", path), in_own_process("with_pandas", path)
            np.testing.assert_allclose(checksum, theirs[0], rtol=1e-10)
            times = (
                f"{figure:.1f}"
                for figure in (in_own_process("reading", path)[1], seconds, theirs[1], seconds / theirs[1])
            )
            sizes = f"{memory:.0f}", f"{theirs[2]:.0f}", f"{memory / max(theirs[2], 1):.1f}"
            row(f"{n:,}", f"{path.stat().st_size / 1e6:.0f}", *times, *sizes)


if __name__ == "__main__":
    main(sys.argv[1:])
