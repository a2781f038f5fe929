"""The plain SDP beside CVXPY + SCS at 1e-4: python -m benchmarks.sdp [--quick | ROW…]

A row is named like blobs-300. Both solvers start from the points, and our time includes the certified bound and the
rounding. Ours is the median of five runs; SCS runs once, and CVXPY's time to compile the problem is left out.
Rows of 5,000 points are too large for SCS: they time one run of ours, to a bound within 1% of its last and to its end.
"""

import argparse
import time
from statistics import median

import cvxpy as cp
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs, make_moons

from benchmarks.common import header, row, timed
from explorer_core import sdp
from explorer_core.arrays import Array
from explorer_core.relaxations.sdp.peng_wei import relaxing

LARGE = 5_000
SIZES = (150, 300, 500, LARGE)
KINDS = {
    "blobs": (5, lambda n: make_blobs(n, centers=5, cluster_std=1.5, random_state=1)[0]),
    "moons": (4, lambda n: make_moons(n, noise=0.06, random_state=1)[0]),
}
ROWS = {f"{kind}-{n}": (kind, n) for n in SIZES for kind in KINDS}


def scs(X: Array, k: int) -> tuple[float, float]:
    """The relaxation's value and SCS's seconds."""
    Z = cp.Variable((len(X), len(X)), PSD=True)
    cost = cp.sum(cp.multiply(cdist(X, X, "sqeuclidean") / 2, Z))
    problem = cp.Problem(cp.Minimize(cost), [Z >= 0, cp.sum(Z, axis=1) == 1, cp.trace(Z) == k])
    value, seconds = timed(lambda: problem.solve(solver=cp.SCS, eps_abs=1e-4, eps_rel=1e-4))
    return value, seconds - (problem.compilation_time or 0)


def measure(name: str) -> None:
    kind, n = ROWS[name]
    k, X = KINDS[kind][0], KINDS[kind][1](n)
    runs = [timed(lambda: sdp(X, k)) for _ in range(5)]
    bound, ours = runs[0][0].lower_bound, median(seconds for _, seconds in runs)
    value, theirs = scs(X, k)
    differ, ratio = abs(bound / value - 1), theirs / ours
    row(
        kind,
        n,
        k,
        f"{bound:.6g}",
        f"{value:.6g}",
        f"{differ:.3%}",
        f"{ours:.3f}",
        f"{theirs:.1f}",
        f"{ratio:.0f}×",
    )


def measure_large(name: str) -> None:
    kind, n = ROWS[name]
    k, X = KINDS[kind][0], KINDS[kind][1](n)
    start = time.perf_counter()
    bounds = [(state.lower_bound, time.perf_counter() - start) for state in relaxing(X, k)]
    last, end = bounds[-1]
    near = next(seconds for bound, seconds in bounds if bound >= 0.99 * last)
    row(kind, n, k, f"{last:.6g}", f"{near:.1f}", f"{end:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=", ".join(ROWS))
    parser.add_argument("--quick", action="store_true", help="only 150 points")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")
    names = options.rows or [name for name, (_, n) in ROWS.items() if n == 150 or not options.quick]
    if small := [name for name in names if ROWS[name][1] < LARGE]:
        header("data", "n", "k", "our bound", "SCS value", "difference", "ours, s", "SCS, s", "ratio")
        for name in small:
            measure(name)
    if large := [name for name in names if name not in small]:
        header("data", "n", "k", "our bound", "to 1%, s", "to the end, s")
        for name in large:
            measure_large(name)


if __name__ == "__main__":
    main()
