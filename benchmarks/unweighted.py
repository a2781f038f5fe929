"""Problems with no weights, places or limits, here and in an earlier checkout, in seconds of processor time.

python -m benchmarks.unweighted OTHER_CHECKOUT

Each side clusters, and then proves to the gap or for 10 s. The sides take turns, and each figure is the least of three.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

TURNS = 3

# Rows, columns, k, objective, on rows, gap.
PROBLEMS = [
    (300, 2, 5, "means", False, 1e-3),
    (300, 8, 5, "means", False, 1e-3),
    (300, 2, 5, "median", False, 1e-3),
    (1_000, 2, 8, "median", True, 1e-3),
    (1_000, 2, 8, "means", True, 1e-3),
    (1_000, 2, 5, "center", False, 1e-3),
    (1_000, 2, 5, "center", True, 1e-3),
    (100_000, 2, 8, "means", False, 2e-2),
]


def measure(checkout: str) -> None:
    """Print the cost, the gap and the two times for each problem, as JSON."""
    sys.path.insert(0, checkout)
    from sklearn.datasets import make_blobs

    from explorer_core import cluster, prove

    figures = []
    for n, d, k, objective, on_rows, gap in PROBLEMS:
        X = make_blobs(n, d, centers=k, cluster_std=1.5, random_state=0)[0]
        prove(cluster(X[:20], 2, objective, on_rows), gap=0.1)  # imports are not timed
        start = time.process_time()
        result = cluster(X, k, objective, on_rows)
        clustered = time.process_time()
        proof = prove(result, 10, gap)
        figures.append((result.cost, proof.gap, clustered - start, time.process_time() - clustered))
    print(json.dumps(figures))


def compare(other: Path) -> None:
    from benchmarks.common import header, row

    checkouts = (Path(__file__).resolve().parents[1], other.resolve())
    commands = [[sys.executable, __file__, "--measure", str(checkout)] for checkout in checkouts]
    turns = [[json.loads(subprocess.check_output(command)) for command in commands] for _ in range(TURNS)]
    here, there = np.min(turns, axis=0)
    header(
        "rows", "k", "objective", "cost, now ÷ before", "gap", "before", "cluster, s", "before", "prove, s", "before"
    )
    for (n, d, k, objective, on_rows, _), now, before in zip(PROBLEMS, here, there, strict=True):
        times = (f"{side[part]:.2f}" for part in (2, 3) for side in (now, before))
        name = f"{objective} on rows" if on_rows else objective
        row(f"{n:,} × {d}", k, name, f"{now[0] / before[0]:.5f}", f"{now[1]:.2%}", f"{before[1]:.2%}", *times)


if __name__ == "__main__":
    if sys.argv[1] == "--measure":
        measure(sys.argv[2])
    else:
        compare(Path(sys.argv[1]))
