"""Coverage: the US cities beside spopt's MCLP, and 50,000 places with 1,000 candidates. Each certificate is verified.

python -m benchmarks.coverage [cities] [large]

The peer comes with `uv sync --group bench`. Times are CPU seconds, with those of the peer's solver process.
"""

import os
import sys
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any, TypeVar

import numpy as np
import psutil

from benchmarks.common import header, row
from explorer_core import cluster, phrases, prove, verify
from explorer_core.arrays import Array
from explorer_core.data.samples import SAMPLES
from explorer_core.problem import globe
from explorer_core.problem.coverage import covered_share
from explorer_core.problem.solution import relative_gap
from explorer_core.proofs.proof import Proof

T = TypeVar("T")


def cpu_timed(work: Callable[[], T]) -> tuple[T, float]:
    start = sum(os.times()[:4])
    return work(), sum(os.times()[:4]) - start


def us_cities() -> tuple[Array, Array]:
    cities = SAMPLES["cities"].load()
    return np.column_stack([cities["latitude"], cities["longitude"]]), np.asarray(cities["population"], dtype=float)


def proven(X: Array, k: int, radius: float, gap: float, **options: Any) -> Proof:
    return prove(cluster(X, k, "coverage", radius=radius, distance="haversine", **options), 300, gap)


def figures(proof: Proof) -> tuple[str, str, str]:
    """Return the share reached, the gap in the uncovered weight, and the seconds that the check took."""
    checked, seconds = cpu_timed(partial(verify, proof.certificate()))
    share = covered_share(proof.best.problem, proof.best.cost)
    return f"{share:.3%}", phrases.gap(relative_gap(proof.best.cost, checked.lower_bound)), f"{seconds:.2f}"


def by_spopt(X: Array, weights: Array, k: int, radius: float) -> float:
    """Return the share that spopt's MCLP reaches with CBC, the solver that it comes with."""
    import pulp
    from spopt.locate import MCLP

    distances = globe.arcs_between(globe.to_vectors(X), globe.to_vectors(X))
    model = MCLP.from_cost_matrix(distances, weights, radius, k).solve(pulp.PULP_CBC_CMD(msg=False), results=False)
    return float(model.problem.objective.value() / weights.sum())


def cities() -> None:
    X, weights = us_cities()
    if has_peer := find_spec("spopt") is not None:
        by_spopt(X[:20], weights[:20], 2, 100)  # its imports are not timed
    proven(X[:200], 5, 300, 1e-3)  # nor are ours
    header("radius, km", "k", "reached", "gap", "check, s", "seconds", "spopt reaches", "spopt, s", "times as fast")
    for radius in (100, 250, 500):
        for k in (8, 10):
            proof, seconds = cpu_timed(partial(proven, X, k, radius, 1e-3, sample_weight=weights))
            peer: tuple[str, ...] = ("–",) * 3
            if has_peer:
                share, theirs = cpu_timed(partial(by_spopt, X, weights, k, radius))
                peer = f"{share:.3%}", f"{theirs:.1f}", f"{theirs / seconds:.0f}"
            row(radius, k, *figures(proof), f"{seconds:.2f}", *peer)


def peak_megabytes() -> float:
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset / 1e6
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def large() -> None:
    """Scatter places round the cities, with weights as uneven as towns', and take 1,000 of them as candidates."""
    X, _ = us_cities()
    rng = np.random.default_rng(0)
    places = X[rng.integers(len(X), size=50_000)] + rng.normal(size=(50_000, 2))
    options = {"sample_weight": np.ceil(100 * rng.lognormal(size=50_000)), "candidates": places[:1_000]}
    header("radius, km", "k", "reached", "gap", "check, s", "seconds", "the process's peak, MB")
    for radius, k in ((100, 50), (250, 20), (500, 10)):
        proof, seconds = cpu_timed(partial(proven, places, k, radius, 1e-2, **options))
        row(radius, k, *figures(proof), f"{seconds:.1f}", f"{peak_megabytes():,.0f}")


if __name__ == "__main__":
    for table in (large, cities):  # in this order, so that the peak is not the peer's
        if table.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            table()
