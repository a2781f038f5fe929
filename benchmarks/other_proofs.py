"""Proofs by Lagrangian relaxation and witnesses: the time to a gap, and every published value as a check on soundness.

python -m benchmarks.other_proofs [--quick] [center] [medoids] [free] [means] [weak] [published] [limits]
"""

import sys
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.datasets import load_digits, load_iris, load_wine

from benchmarks.common import header, optima, points, row, timed
from explorer_core import cluster, phrases, prove, verify
from explorer_core.arrays import Array
from explorer_core.problem.objectives import title
from explorer_core.problem.solution import relative_gap

# Seconds to 0.01%, on other hardware: SOS-SDP (arXiv 2104.11542) and column generation (INFORMSJoC/2024.0938).
PUBLISHED_TIMES = {
    ("pr299", "means", 4): "89 (column generation)",
    ("gr666", "means", 4): "3,516 (column generation)",
    **{("gr666", "means", k): "963–3,516 over all k (column generation)" for k in (2, 6, 8, 10)},
}


def blobs(n: int, d: int, k: int = 5) -> Array:
    """Overlapping: the centres lie about four standard deviations apart, in any dimension."""
    rng = np.random.default_rng(0)
    return rng.normal(size=(n, d)) + (rng.normal(size=(k, d)) * 3 / np.sqrt(d))[rng.integers(k, size=n)]


def data(name: str) -> Array | None:
    made: dict[str, Callable[[], Array]] = {
        "Iris": lambda: load_iris().data,
        "Wine, z-scored": lambda: ((X := load_wine().data) - X.mean(axis=0)) / X.std(axis=0),
        "digits": lambda: load_digits().data,
        "blobs": partial(blobs, 1_000, 2),
        "uniform": lambda: np.random.default_rng(0).random((1_000, 2)),
    }
    return made[name]() if name in made else points(name)


def table(cases: list[tuple[str, int]], objective: str, on_rows: bool, gap: float, seconds: float) -> None:
    values = {(v["dataset"], v["objective"], v["on_rows"] == "True", int(v["k"])): v["value"] for v in optima()}
    header(
        *(title(objective, on_rows), "k", "cost", "published cost", "gap", "seconds", "asked for"),
        *("published seconds", "method", "certificate, kB", "check, s"),
    )
    for name, k in cases:
        if (X := data(name)) is None:
            continue
        result, searching = timed(partial(cluster, X, k, objective, on_rows))
        proof, proving = timed(partial(prove, result, seconds, gap))
        took = searching + proving
        certificate = proof.certificate()
        reached = relative_gap(proof.best.cost, proof.lower_bound)
        row(
            *(f"{name} ({len(X):,} × {X.shape[1]})", k, phrases.number(proof.best.cost, 7)),
            values.get((name, objective, on_rows, k), "–"),
            *("0" if reached < 1e-8 else phrases.gap(reached), f"{took:.2f}", f"{gap * 100:g}% in {seconds:g} s"),
            *(PUBLISHED_TIMES.get((name, objective, k), "–"), proof.method, f"{len(certificate) / 1e3:.0f}"),
            f"{timed(partial(verify, certificate))[1]:.2f}",
        )


def center(quick: bool) -> None:
    table([(name, k) for name in ("pr226", "pr299") for k in (5, 10, 20)][:: 5 if quick else 1], "center", True, 0, 3)


def medoids(quick: bool) -> None:
    table([("Iris", 3), ("Wine, z-scored", 3), ("digits", 10)], "median", True, 1e-4, 3)
    table([("fl1400", k) for k in (10, 20, 30)][: 1 if quick else 3], "median", True, 1e-3, 60)


def free(quick: bool) -> None:
    cases = [(name, k) for name in ("blobs", "uniform") for k in ((3,) if quick else (3, 5, 8))]
    for objective in ("median", "center"):
        table(cases, objective, False, 1e-3, 20)


def means(quick: bool) -> None:
    table([("pr299", 4), *(("gr666", k) for k in (2, 4, 6, 8, 10))][: 1 if quick else 6], "means", False, 1e-4, 10)


def weak(quick: bool) -> None:
    seconds = 1 if quick else 5
    table([("Iris", 3), ("Wine, z-scored", 3), ("digits", 10), ("uniform", 50)], "median", False, 1e-4, seconds)
    table([("Wine, z-scored", 8), ("digits", 10), ("uniform", 30)], "center", False, 1e-4, seconds)


def published(quick: bool) -> None:
    header("published values", "bounds above one", "proven within 0.1% in a second", "median gap", "largest gap")
    gaps, above = [], []
    for value in optima()[:: 10 if quick else 1]:
        result = cluster(points(value["dataset"]), int(value["k"]), value["objective"], value["on_rows"] == "True")
        bound = verify(prove(result, 1, 1e-3).certificate()).lower_bound
        gaps.append(relative_gap(min(result.cost, float(value["value"])), bound))
        above += [value] if bound > float(value["value"]) + float(value["tolerance"]) else []
    if gaps:
        row(len(gaps), len(above), sum(gap <= 1e-3 for gap in gaps), *map(phrases.gap, (np.median(gaps), max(gaps))))
    if above:
        sys.exit(f"A bound is above a published value: {above}")


def limits(quick: bool) -> None:
    """How late `prove` returns, on problems that it cannot finish."""
    header("rows × columns", "problem", "limit, s", "returned after, s", "gap")
    for n, d in [(2_000, 10), (200, 20_000), (200_000, 10)][: 1 if quick else 3]:
        for objective in ("means", "median", "center"):
            result = cluster(blobs(n, d), 12, objective, init="k-means++")
            for seconds in (0.5, 2):
                proof, took = timed(partial(prove, result, seconds, 0))
                row(f"{n:,} × {d:,}", title(objective, False), seconds, f"{took:.2f}", phrases.gap(proof.gap))


if __name__ == "__main__":
    for part in (center, medoids, free, means, weak, published, limits):
        if part.__name__ in sys.argv or not set(sys.argv[1:]) - {"--quick"}:
            part("--quick" in sys.argv)
