"""Large data, each row beside its peer in the same run.

    python -m benchmarks.large [means] [others] [medoids] [shapes] [everyday] [--quick] [--long] [--embeddings FILE]

`--quick` takes a tenth of the rows. `--long` adds the rows on which KMeans takes minutes.
`--embeddings` adds a row to `everyday` for a .npy file of sentence embeddings, one a row.
"""

import argparse
import time
import tracemalloc
from collections.abc import Callable
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import pairwise_distances

from benchmarks.common import header, row, timed
from explorer_core import cluster
from explorer_core.arrays import Array
from explorer_core.problem.objectives import title
from explorer_core.problem.problem import Problem


@cache
def data(kind: str, n: int, d: int, groups: int) -> Array:
    """Uniform noise, or blobs of unit spread whose centres are about 4.5 apart, so that they overlap."""
    rng = np.random.default_rng(0)
    if kind == "uniform":
        return rng.random((n, d))
    centres = rng.normal(size=(groups, d)) * np.sqrt(10 / d)
    return centres[rng.integers(groups, size=n)] + rng.normal(size=(n, d))


@cache
def kmeans(kind: str, n: int, d: int, k: int) -> tuple[float, float]:
    """The cost and the time of KMeans(n_init=10)."""
    X = data(kind, n, d, k)
    fitted, seconds = timed(lambda: KMeans(k, n_init=10, random_state=0).fit(X))
    return Problem(X, k).cost(fitted.cluster_centers_), seconds


def versus(X: Array, k: int, peer: tuple[float, float]) -> tuple[str, ...]:
    result, seconds = timed(lambda: cluster(X, k))
    return f"{result.cost / peer[0] - 1:+.4%}", f"{seconds:.1f} s", f"{peer[1]:.1f} s", f"{seconds / peer[1]:.2f}"


_CASES = (("blobs", 10), ("uniform", 10), ("blobs", 50), ("uniform", 50))  # the quickest first


def means(n: int, long: bool) -> None:
    header(f"k-means, {n:,} × 10", "k", "cost over KMeans(n_init=10)", "time", "KMeans's time", "time ratio")
    for kind, k in _CASES if long else _CASES[:3]:
        row(kind, k, *versus(data(kind, n, 10, k), k, kmeans(kind, n, 10, k)))


def others(n: int, long: bool) -> None:
    header(f"{n:,} × 10", "k", "problem", "cost", "time", "time over KMeans(n_init=10)")
    for kind, k in _CASES[:3] if long else _CASES[:2]:
        for objective, on_rows in [("median", False), ("median", True), ("center", False), ("center", True)]:
            result, seconds = timed(lambda: cluster(data(kind, n, 10, k), k, objective, on_rows))  # noqa: B023
            ratio = seconds / kmeans(kind, n, 10, k)[1]
            row(kind, k, title(objective, on_rows), f"{result.cost:.7g}", f"{seconds:.1f} s", f"{ratio:.2f}")


def medoids(n: int, long: bool) -> None:
    if not find_spec("kmedoids"):
        print("\nThe medoids table needs the kmedoids package: uv sync --group bench")
        return
    n = max(n // 100, 3_000)
    header(f"k-medoids, {n:,} rows", "columns", "k", "cost over FasterPAM", "time", "time ratio", "memory", "its ratio")
    for kind, d, k in [("blobs", 2, 10), ("blobs", 10, 10), ("uniform", 10, 10), ("blobs", 10, 50), ("uniform", 2, 50)]:
        row(kind, d, k, *_against_fasterpam(data(kind, n, d, k), k))


def _against_fasterpam(X: Array, k: int) -> tuple[str, ...]:
    from kmedoids import fasterpam

    peer, peer_seconds = timed(lambda: fasterpam(pairwise_distances(X), k, random_state=0))
    result, seconds = timed(lambda: cluster(X, k, "medoids"))
    memory, matrix = _peak(lambda: cluster(X, k, "medoids")), 8 * len(X) ** 2  # the peer needs at least its matrix
    excess = result.cost / result.problem.cost(X[peer.medoids]) - 1
    times = f"{seconds:.2f} s", f"{seconds / peer_seconds:.2f}"
    return f"{excess:+.3%}", *times, f"{memory / 1e6:.0f} MB", f"{memory / matrix:.2f}"


def _peak(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def shapes(n: int, long: bool) -> None:
    header("k-means on blobs", "k", "cost over KMeans(n_init=10)", "time", "KMeans's time", "time ratio")
    for rows, d, k in [(200, 20_000, 5), (n // 50, 10, 1_000), (n // 10, 10, 10)]:
        row(f"{rows:,} × {d:,}", f"{k:,}", *versus(data("blobs", rows, d, k), k, kmeans("blobs", rows, d, k)))


def everyday(quick: bool, embeddings: Path | None) -> None:
    """Sizes at which KMeans is quick too. The two take turns, seed by seed, and are timed by the CPU that they use."""
    header("k-means on", "k", "seeds", "cost over KMeans(n_init=10)", "at worst", "CPU time", "KMeans's", "time ratio")
    for rows, d, k, spread in [(10_000, 10, 8, 1), (2_000, 10, 8, 1), (10_000, 10, 8, 5), (2_000, 10, 8, 5)]:
        _by_turns(f"blobs of spread {spread}", _blobs(rows, d, k, spread), k, seeds=5)
    _by_turns("digits", load_digits().data, 10, seeds=5)
    for rows, d, k in [(20_000, 384, 20), (5_000, 768, 30)]:
        _by_turns("blobs of spread 20", _blobs(rows, d, k, 20), k, seeds=1 if quick else 3)
    if embeddings:
        _by_turns(embeddings.name, np.load(embeddings).astype(float), 20, seeds=1 if quick else 3)


def _blobs(rows: int, d: int, k: int, spread: float) -> Array:
    return make_blobs(rows, d, centers=k, cluster_std=spread, random_state=1)[0]


def _by_turns(name: str, X: Array, k: int, seeds: int) -> None:
    excesses = []
    times = []
    for seed in range(seeds):
        start = time.process_time()
        peer = KMeans(k, n_init=10, random_state=seed).fit(X)
        between = time.process_time()
        result = cluster(X, k, seed=seed)
        times.append((time.process_time() - between, between - start))
        excesses.append(result.cost / result.problem.cost(peer.cluster_centers_) - 1)
    ours, theirs = np.median(times, axis=0)
    costs = f"{np.median(excesses):+.5%}", f"{max(excesses):+.5%}"
    shape = f"{len(X):,} × {X.shape[1]:,}"
    row(f"{name}, {shape}", k, seeds, *costs, f"{ours:.3f} s", f"{theirs:.3f} s", f"{ours / theirs:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", help="the parts to run; by default all")
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--long", action="store_true")
    parser.add_argument("--embeddings", type=Path, metavar="FILE")
    options = parser.parse_args()
    n = 100_000 if options.quick else 1_000_000
    parts = {part.__name__: partial(part, n, options.long) for part in (means, others, medoids, shapes)}
    parts["everyday"] = partial(everyday, options.quick, options.embeddings)
    if unknown := set(options.names) - set(parts):
        parser.error(f"there is no part named {', '.join(unknown)}")
    for name in options.names or parts:
        parts[name]()


if __name__ == "__main__":
    main()
