"""The plain SDP beside CVXPY + SCS at 1e-4: python -m benchmarks.sdp [--quick | ROW…]

A row is named like blobs-300. Both solvers start from the points, and our time includes the certified bound and the
rounding. Ours is the median of five runs; SCS runs once, and CVXPY's time to compile the problem is left out.
"""

import argparse
from statistics import median

import cvxpy as cp
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs, make_moons

from benchmarks.common import header, row, timed
from explorer_core import sdp
from explorer_core.arrays import Array

SIZES = (150, 300, 500)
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=", ".join(ROWS))
    parser.add_argument("--quick", action="store_true", help="only 150 points")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")
    header("data", "n", "k", "our bound", "SCS value", "difference", "ours, s", "SCS, s", "ratio")
    for name in options.rows or [name for name, (_, n) in ROWS.items() if n == 150 or not options.quick]:
        measure(name)


if __name__ == "__main__":
    main()
