"""The global search against published optima, and beside KMeans restarted for as long as the search took.

    python -m benchmarks.optima [means] [center] [median] [--quick] [--seeds N]

`--quick` keeps to the proven values. With several seeds, a row shows its worst result and its longest time.
"""

import argparse
import time

import numpy as np
from sklearn.cluster import KMeans

from benchmarks.common import header, optima, points, row, timed
from explorer_core import cluster
from explorer_core.arrays import Array
from explorer_core.problem.objectives import OBJECTIVES, title
from explorer_core.problem.problem import Problem


def restarted(X: Array, k: int, seconds: float) -> float:
    """The least cost of KMeans's runs within the time. The run under way at its end counts too."""
    best, end, seed = np.inf, time.perf_counter() + seconds, 0
    while seed == 0 or time.perf_counter() < end:
        fitted = KMeans(k, n_init=1, tol=0, random_state=seed).fit(X)
        best, seed = min(best, Problem(X, k).cost(fitted.cluster_centers_)), seed + 1
    return best


def excess(found: float, case: dict[str, str]) -> str:
    value = float(case["value"])
    return "reached" if found <= value + float(case["tolerance"]) else f"{found / value - 1:+.3%}"


def table(objective: str, cases: list[dict[str, str]], seeds: int) -> None:
    peer = ["KMeans, same time"] if objective == "means" else []
    header(title(objective, cases[0]["on_rows"] == "True"), "k", "published", "status", "ours", "time", *peer)
    proven = []
    for case in cases:
        X, k, on_rows = points(case["dataset"]), int(case["k"]), case["on_rows"] == "True"
        assert X is not None
        runs = [timed(lambda: cluster(X, k, objective, on_rows, seed).cost) for seed in range(seeds)]  # noqa: B023
        worst, seconds = np.max(runs, axis=0)
        verdicts = [excess(worst, case), *(excess(restarted(X, k, seconds), case) for _ in peer)]
        row(case["dataset"], k, case["value"], case["status"], verdicts[0], f"{seconds:.2f} s", *verdicts[1:])
        if case["status"] == "proven":
            proven.append([verdict == "reached" for verdict in verdicts])
    if proven:
        ours, *theirs = np.sum(proven, axis=0)
        print(f"\nProven optima reached: {ours} of {len(proven)}", *(f"(KMeans: {count})" for count in theirs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", help=", ".join(OBJECTIVES))
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()
    if unknown := set(options.names) - set(OBJECTIVES):
        parser.error(f"there is no objective named {', '.join(unknown)}")
    cases = [case for case in optima() if case["status"] == "proven" or not options.quick]
    if not cases:
        print("The reference data is absent.")
    for objective in options.names or OBJECTIVES:
        if chosen := [case for case in cases if case["objective"] == objective]:
            table(objective, chosen, options.seeds)


if __name__ == "__main__":
    main()
