"""Clustering with outliers: published costs, proofs, the search's time beside the plain one, and ARI under noise.

Name parts to run only those: `wholesale`, `proofs`, `weights`, `large`, `speed`, `noise`. `--quick` takes a tenth of
the rows in `speed`. Times are CPU seconds.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

import numpy as np
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import adjusted_rand_score

from benchmarks.common import DATA, header, points, row
from explorer_core import cluster, verify
from explorer_core.arrays import Array
from explorer_core.proofs.prover import proving

T = TypeVar("T")
Case = tuple[str, Array, int, dict[str, Any]]

WHOLESALE = DATA.parent / "user-files" / "Wholesale customers data.csv"
LABELLED = DATA.parent / "labelled"
NOISE = 0.05


def cpu(work: Callable[[], T]) -> tuple[T, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def with_noise(X: Array, seed: int = 0) -> Array:
    """Append 5% more rows, drawn evenly from the box around X."""
    extra = np.random.default_rng(seed).uniform(X.min(axis=0), X.max(axis=0), (round(NOISE * len(X)), X.shape[1]))
    return np.vstack([X, extra])


def blobs(n: int, d: int, k: int) -> Array:
    """Return n rows: k overlapping groups, and noise."""
    rng = np.random.default_rng(n + d)
    size = round(n / (1 + NOISE))
    return with_noise(rng.normal(size=(k, d))[rng.integers(k, size=size)] * 6 / d**0.5 + rng.normal(size=(size, d)))


def customers() -> Array | None:
    if not WHOLESALE.exists():
        return None
    X = np.loadtxt(WHOLESALE, delimiter=",", skiprows=1)[:, 2:]
    return (X - X.mean(axis=0)) / X.std(axis=0)


def wholesale() -> None:
    header("Wholesale, k = 5", "target", "worst cost of 5 seeds", "longest (target 2 s)")
    for outliers, target in ((9, 553.452), (22, 385.464)) if (X := customers()) is not None else ():
        runs = [cpu(partial(cluster, X, 5, outliers=outliers, seed=seed)) for seed in range(5)]
        row(
            f"{outliers} aside", target, f"{max(each.cost for each, _ in runs):.4f}", f"{max(t for _, t in runs):.2f} s"
        )


def proven(case: Case, gap: float, seconds: float, **more: Any) -> None:
    """Print the gap that a proof reaches in so many CPU seconds, once its certificate has been checked."""
    name, X, k, options = case
    result = cluster(X, k, outliers=NOISE, **options, **more)
    start = time.process_time()
    for state in proving(result, gap, seconds):
        proof = state
        if (spent := time.process_time() - start) > seconds:
            break
    assert verify(proof.certificate()).lower_bound == proof.lower_bound
    target = f"{gap:.1%} in {seconds:g} s"
    reached = 1 - proof.lower_bound / proof.best.cost
    row(
        name,
        f"{len(X):,} × {X.shape[1]}",
        k,
        target,
        f"{proof.gap:.3%}",
        f"{reached:.3%}",
        f"{spent:.1f} s",
        proof.method,
    )


def proof_header(title: str) -> None:
    header(title, "size", "k", "aim", "gap", "gap of the best found", "time", "method")


def exact_cases() -> Iterator[Case]:
    plane = blobs(2_000, 2, 8)
    if (X := customers()) is not None:
        yield "Wholesale, medoids", X, 5, {"objective": "medoids"}
    if (X := points("u1060")) is not None:
        yield "u1060, means", X, 10, {}
    yield "medoids", blobs(2_000, 6, 8), 8, {"objective": "medoids"}
    yield "median on 300 candidates", plane, 8, {"objective": "median", "candidates": with_noise(plane, 1)[-300:]}
    yield "means", plane, 8, {}
    yield "median", plane, 8, {"objective": "median"}
    yield "center on rows", plane[::4], 5, {"objective": "center", "on_rows": True}
    yield "center", plane[::4], 5, {"objective": "center"}
    yield "center on rows", plane, 8, {"objective": "center", "on_rows": True}
    yield "center", plane, 8, {"objective": "center"}


def free_means_cases() -> Iterator[Case]:
    if (X := customers()) is not None:
        yield "Wholesale, means", X, 5, {}
    yield "means", blobs(500, 10, 6), 6, {}


def proofs() -> None:
    proof_header("5% aside")
    for case in exact_cases():
        proven(case, 1e-3, 10)
    for case in free_means_cases():
        proven(case, 0.02, 20)


def weights() -> None:
    proof_header("5% of lognormal weights aside")
    for cases, gap in ((exact_cases(), 1e-3), (free_means_cases(), 0.02)):
        for case in cases:
            proven(case, gap, 4, sample_weight=np.random.default_rng(0).lognormal(size=len(case[1])))


def large() -> None:
    proof_header("5% aside")
    for objective, d in (("means", 2), ("means", 10), ("medoids", 2), ("center", 2)):
        proven((objective, blobs(100_000, d, 8), 8, {"objective": objective}), 0.01, 20 if d > 2 else 10)


def speed() -> None:
    header("k = 8, 5% aside", "size", "plain", "with outliers", "ratio (target 2)")
    for n, d in ((2_000, 2), (30_000, 10), (100_000 if "--quick" in sys.argv else 1_000_000, 4)):
        X = blobs(n, d, 8)
        for objective in ("means", "median", "medoids", "center"):
            plain, trimmed = (cpu(partial(cluster, X, 8, objective, outliers=share))[1] for share in (0, NOISE))
            row(objective, f"{n:,} × {d}", f"{plain:.2f} s", f"{trimmed:.2f} s", f"{trimmed / plain:.2f}")


def noise() -> None:
    """Noise is a class of its own. Both kinds of k-means are told k, and ours the count of noise too."""
    header("ARI with 5% noise", "k", "outliers", "HDBSCAN", "HDBSCAN, best of 4 sizes", "KMeans")
    scores = []
    for path in sorted(LABELLED.glob("*.csv")):
        cells = np.loadtxt(path, delimiter=",", skiprows=1, dtype=str)
        classes, truth = np.unique(cells[:, -1], return_inverse=True)
        X = cells[:, :-1].astype(float)
        X = with_noise((X - X.mean(axis=0)) / X.std(axis=0) if X.shape[1] > 3 else X)
        score = partial(adjusted_rand_score, np.append(truth, np.full(len(X) - len(truth), -1)))
        by_density = [score(HDBSCAN(size, copy=True).fit_predict(X)) for size in (5, 10, 20, 40)]
        ours = score(cluster(X, len(classes), outliers=len(X) - len(truth)).labels)
        plain = score(KMeans(len(classes), n_init=10, random_state=0).fit_predict(X))
        scores.append((ours, by_density[0], max(by_density), plain))
        row(path.stem, len(classes), *(f"{each:.2f}" for each in scores[-1]))
    if scores:
        row("mean", "", *(f"{each:.2f}" for each in np.mean(scores, axis=0)))


if __name__ == "__main__":
    cluster(blobs(300, 2, 3), 3, "medoids", outliers=1)  # imports are not timed
    parts = (wholesale, proofs, weights, large, speed, noise)
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        part()
