"""What the benchmarks share: the reference data, a stopwatch and Markdown tables."""

import csv
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np

from explorer_core.arrays import Array
from explorer_core.problem.incumbent import FalseBound

T = TypeVar("T")
DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "benchmarks"

warnings.simplefilter("error", FalseBound)  # a proof that fails must end the benchmark, not give a row


def points(dataset: str) -> Array | None:
    """A published data set, or None where the reference data is absent."""
    path = DATA / f"{dataset}.csv"
    return np.loadtxt(path, delimiter=",", skiprows=1) if path.exists() else None


def optima() -> list[dict[str, str]]:
    path = DATA / "optima.csv"
    return list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []


def timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def header(*names: str) -> None:
    print()
    row(*names)
    print("|" + "---|" * len(names))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
