"""Proofs for k-means: python -m benchmarks.means_proofs [--quick | ROW…]

Each row is clustered and then proved by `prove`, which the seconds count together. The certificate is verified.
The row is proved again by the SDP alone, since `prove` also has a second method for data of few columns.
A name picks every row that starts with it: iris, gr666-8, digits.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine, make_blobs
from sklearn.preprocessing import scale

from benchmarks.common import header, optima, points, row, timed
from explorer_core import cluster, prove, verify
from explorer_core.arrays import Array
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.solution import relative_gap
from explorer_core.proofs.portfolio import checked
from explorer_core.proofs.sdp import branch_and_cut
from explorer_core.runtime.resumable import last
from explorer_core.runtime.timing import TimeBudget

COLUMN_GENERATION = "963–3,516 s (column generation)"


@dataclass(frozen=True)
class Case:
    """The proof ends at `gap`, or after `seconds`. `dataset` names the rows of optima.csv that no bound may exceed."""

    name: str
    load: Callable[[], Array | None]
    k: int
    seconds: float
    gap: float = 1e-4
    published: str = ""
    dataset: str = ""


def published(name: str, dataset: str, k: int, seconds: float, gap: float = 1e-4, time: str = "") -> Case:
    return Case(f"{name}-{k}", partial(points, dataset), k, seconds, gap, time, dataset)


def far_apart() -> Array:
    return make_blobs(500, centers=1000 * np.eye(5), random_state=0)[0]


def mixed_scales() -> Array:
    return make_blobs(300, 8, centers=4, cluster_std=3, random_state=0)[0] * 10.0 ** np.arange(-3, 5)


CASES = [
    Case("sample-iris", lambda: load_iris().data, 3, 1),
    Case("sample-wine", lambda: scale(load_wine().data), 3, 1),
    Case("far-apart", far_apart, 5, 5),
    Case("outlier", lambda: np.vstack([load_iris().data, [9999] * 4]), 3, 5),
    Case("scales-blobs", mixed_scales, 4, 5),
    Case("scales-wine", lambda: load_wine().data, 3, 5),
    Case("scales-cancer", lambda: load_breast_cancer().data, 2, 5),
    *(published("iris", "iris_fisher", k, 15) for k in range(2, 11)),
    *(published("ruspini", "ruspini", k, 15) for k in range(2, 11)),
    published("glass", "glass_scaled", 6, 30, time="199 s on 16 threads (SOS-SDP)"),
    *(published("gr666", "gr666", k, 30, time=COLUMN_GENERATION) for k in (2, 3)),
    published("gr666", "gr666", 4, 30, time="3,516 s (column generation)"),
    published("pr299", "pr299", 4, 30, time="89 s (column generation)"),
    *(published("gr666", "gr666", k, 300, time=COLUMN_GENERATION) for k in (6, 8, 10)),
    Case("digits-minute", lambda: load_digits().data, 10, 60, 1e-2),
    Case("digits-five-minutes", lambda: load_digits().data, 10, 300, 3e-3),
]


def by_sdp(result: Clustering, case: Case) -> tuple[float, float, int]:
    """The bound, the best cost and the number of leaves."""
    incumbent = Incumbent(result)
    bounds = checked(branch_and_cut.bounds(incumbent, case.gap), incumbent)
    bound = last(TimeBudget(case.seconds).run(bounds))
    return bound.value, incumbent.cost, len(bound.evidence().parts)


def measure(case: Case) -> None:
    if (X := case.load()) is None:
        print(f"{case.name}: the reference data is absent")
        return
    result, searching = timed(lambda: cluster(X, case.k))
    proof, seconds = timed(lambda: prove(result, case.seconds, case.gap))
    certificate = proof.certificate()
    verified, checking = timed(lambda: verify(certificate))
    (bound, cost, leaves), alone = timed(lambda: by_sdp(result, case))
    for known in optima():
        same = (known["dataset"], known["objective"], known["k"]) == (case.dataset, "means", str(case.k))
        if same and max(bound, verified.lower_bound) > float(known["value"]) + float(known["tolerance"]):
            raise SystemExit(f"{case.name}: a bound exceeds the published optimum")
    gap = relative_gap(proof.best.cost, verified.lower_bound)
    row(
        case.name,
        f"{X.shape[0]:,} × {X.shape[1]}",
        case.k,
        f"{case.gap * 100:g}% in {case.seconds} s",
        f"{gap:.4%}",
        f"{searching + seconds:.2f}",
        proof.method,
        f"{len(certificate) / 1e3:,.0f} kB, {checking:.2f} s",
        f"{relative_gap(cost, bound):.4%}, {alone:.2f} s, {leaves}",
        case.published,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=", ".join(case.name for case in CASES))
    parser.add_argument("--quick", action="store_true", help="only the rows that may take up to five seconds")
    options = parser.parse_args()
    if unknown := [name for name in options.rows if not any(case.name.startswith(name) for case in CASES)]:
        parser.error(f"no such row: {', '.join(unknown)}")
    prove(cluster(load_iris().data, 2), 1)  # imports are not part of a proof's time
    proved = ("gap", "seconds", "method", "certificate, check")
    header("data", "size", "k", "asked for", *proved, "SDP alone: gap, time, leaves", "published, to 0.01%")
    for case in CASES:
        if case.name.startswith(tuple(options.rows) or "") and (case.seconds <= 5 or not options.quick):
            measure(case)


if __name__ == "__main__":
    main()
