"""How often Choose k is right on generated data, and how Choose k and Results grow with the rows.

Parts: groups, noise, public, speed. `--quick` takes a quarter of the data sets and a tenth of the rows.
"""

import sys
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.stats import zscore
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

from benchmarks.common import DATA, header, row, timed
from explorer_core.analysis.choose_k.advice import UP_TO
from explorer_core.analysis.choose_k.k_scan import choose_k, scanning_k
from explorer_core.analysis.describe import row_list
from explorer_core.analysis.describe.cross_table import compare
from explorer_core.analysis.describe.profiles import profiles_of
from explorer_core.analysis.describe.rules import rules_of
from explorer_core.analysis.describe.typical_rows import examples_of
from explorer_core.analysis.silhouette import silhouettes
from explorer_core.arrays import Array
from explorer_core.data.dataset import Dataset
from explorer_core.data.generators import SHAPES, generate
from explorer_core.data.prepare import prepare
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.problem import Problem
from explorer_core.readers.table import Table
from explorer_core.solvers.fit import cluster
from explorer_core.spec import GeneratorOptions, Preparation

QUICK = "--quick" in sys.argv
FIRST_SEED = 100  # the test for real groups was set on seeds 0 to 5
ROWS = (100, 300, 1_000)
GROUPED = (("blobs", 6), ("blobs", 4), ("blobs", 3), ("unequal", 6), ("stretched", 6), ("outliers", 6))
LABELLED = DATA.parent / "labelled"
COMPACT = ("engytime", "hepta", "r15", "s-set1", "tetra", "thy", "twodiamonds", "wine")
MIXED_UNITS = ("thy", "wine")
KINDS = ("uniform", "uniform, stretched", "Gaussian", "Gaussian, stretched", "log-normal", "uniform ratings, 1 to 5")


def grouped(shape: str, separation: float, seed: int) -> Iterator[tuple[Array, int]]:
    rng = np.random.default_rng(seed)
    for i in range(6 if QUICK else 24):
        recipe = GeneratorOptions(ROWS[i % 3], (2, 3, 10, 50)[i % 4], int(rng.integers(2, 9)), separation)
        yield SHAPES[shape].draw(recipe, rng)[0], recipe.groups


def ungrouped(kind: str, seed: int) -> Iterator[Array]:
    rng = np.random.default_rng(seed)
    for i in range(4 if QUICK else 15):
        size = ROWS[i % 3], (1, 2, 5, 50, 500)[i % 5]
        X = rng.uniform(size=size) if "uniform" in kind else rng.normal(size=size)
        if "stretched" in kind:
            X = X * np.geomspace(10, 1, size[1]) @ np.linalg.qr(rng.normal(size=(size[1], size[1])))[0]
        yield np.exp(X / 2) if kind == "log-normal" else np.ceil(5 * X) if "ratings" in kind else X


def labelled(name: str) -> tuple[Array, int]:
    """A public set and its published k."""
    table = np.loadtxt(LABELLED / f"{name}.csv", delimiter=",", skiprows=1)
    X = table[:, :-1]
    return zscore(X) if name in MIXED_UNITS else X, len(np.unique(table[:, -1]))


def highest_silhouette(X: Array, up_to: int = UP_TO) -> int:
    """The usual practice. It cannot say that there are no groups."""
    return max(
        range(2, up_to + 1), key=lambda k: silhouette_score(X, KMeans(k, n_init=3, random_state=0).fit_predict(X))
    )


def groups() -> None:
    header("2 to 8 groups", "separation", "sets", "right", "top silhouette is right", "on offer", "clear groups")
    for seed, (shape, separation) in enumerate(GROUPED, FIRST_SEED):
        sets = [(k, choose_k(X), highest_silhouette(X)) for X, k in grouped(shape, separation, seed)]
        hits = [(advice.k == k, peer == k, k in advice.reasons, bool(advice.clear)) for k, advice, peer in sets]
        row(SHAPES[shape].title, f"{separation}σ", len(sets), *np.sum(hits, axis=0))


def noise() -> None:
    header("no groups", "sets", "“no clear groups”")
    for seed, kind in enumerate(KINDS, FIRST_SEED):
        clear = [choose_k(X).clear for X in ungrouped(kind, seed)]
        row(kind, len(clear), clear.count(False))


def public() -> None:
    header("set", "published k", "advised", "alternatives", "top silhouette up to 20")
    for name in COMPACT if LABELLED.exists() else ():
        X, k = labelled(name)
        advice = choose_k(X)
        row(name, k, advice.k, ", ".join(map(str, advice.alternatives)), highest_silhouette(X, 20))


def results_page(data: Dataset, result: Clustering) -> None:
    """What all its tabs work out."""
    profiles, examples = profiles_of(data, result), examples_of(result)
    for line in list(profiles.numbers.values())[:4]:
        profiles.quantiles(line.variable, [0.05, 0.25, 0.5, 0.75, 0.95])
    rules_of(profiles)
    shown, _ = row_list.select(data, result, examples, [0], None, row_list.ORDERS[2])
    row_list.listing(data, result, list("ABCD"), examples, silhouettes(result.X, result.labels), shown)
    compare(data, result, "group")


def measured(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds, and from a second run the peak of allocated MB: tracing slows the work."""
    seconds = timed(work)[1]
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 2**20


def works(n: int) -> dict[str, Callable[[], object]]:
    data = prepare(Table.from_frame(generate("blobs", GeneratorOptions(n, 10, 4)), "blobs"), Preparation(scale="none"))
    return {
        "Choose k, to the advice": partial(choose_k, data.X),
        "Choose k, to every cost": lambda: next(survey for survey in scanning_k(Problem(data.X, 1)) if survey.measured),
        "Results, every tab": partial(results_page, data, cluster(data.X, 4)),
        "Results, a search of all cells": partial(row_list.search, data.table, "1.234"),
        "peer: `KMeans(4, n_init=10)`": partial(KMeans(4, n_init=10, random_state=0).fit, data.X),
    }


def speed() -> None:
    n = 10_000 if QUICK else 100_000
    small, large = ({name: measured(work) for name, work in works(size).items()} for size in (n, 10 * n))
    header("4 blobs, 10 columns", f"{n:,} rows", f"{10 * n:,} rows", "time ratio", "memory ratio")
    for name in small:
        cells = (f"{seconds:.2f} s, {peak:.0f} MB" for seconds, peak in (small[name], large[name]))
        row(name, *cells, *(f"{b / a:.1f}" for a, b in zip(small[name], large[name], strict=True)))


if __name__ == "__main__":
    parts = {"groups": groups, "noise": noise, "public": public, "speed": speed}
    for part in [name for name in sys.argv[1:] if name != "--quick"] or parts:
        parts[part]()
