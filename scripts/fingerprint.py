"""Print a digest of the results for fixed seeds, to show that a refactoring changes none of them.

Run it in both checkouts on one machine and compare the output. Another processor or BLAS rounds differently.
"""

import hashlib
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist

from explorer_core import cluster, nmf, sdp

# Rows, columns and k. Between them they reach the exhaustive search, the wide case and each use of a sample.
SHAPES = ((9, 2, 3), (300, 2, 5), (30, 90, 3), (24_000, 3, 3))
OBJECTIVES = ("means", "median", "center")


def blobs(rows: int, columns: int) -> NDArray[np.float64]:
    rng = np.random.default_rng(rows)
    centres = 2.5 * rng.normal(size=(6, columns))
    return centres[rng.integers(len(centres), size=rows)] + rng.normal(size=(rows, columns))


def digest(*arrays: ArrayLike) -> str:
    content = b"".join(np.ascontiguousarray(array).tobytes() for array in arrays)
    return hashlib.sha256(content).hexdigest()[:12]


def variations() -> Iterator[tuple[str, NDArray[np.float64], dict[str, Any]]]:
    """Yield a name, rows and options of `cluster` for each distance, alone and with each option that it allows."""
    X = blobs(40, 2)
    places = X[::4] + 0.5
    weights = 1.0 + np.arange(len(X)) % 3
    options: dict[str, dict[str, Any]] = {
        "plain": {},
        "on_rows": {"on_rows": True},
        "weights": {"sample_weight": weights},
        "candidates": {"candidates": places},
        "existing": {"fixed": places[:1]},
        "limits": {"max_size": 14},
    }
    for distance, name in product(("euclidean", "haversine"), options):
        yield f"{distance} {name}", X, {"distance": distance, **options[name]}
    for name in ("plain", "weights", "limits"):
        yield f"precomputed {name}", cdist(X, places), {"distance": "precomputed", **options[name]}
    yield "precomputed existing", cdist(X, places), {"distance": "precomputed", "fixed": [2]}
    yield "cosine candidates", X, {"distance": "cosine", "candidates": places}
    for distance in ("cosine", "shape"):
        yield f"{distance} weights", X, {"distance": distance, "sample_weight": weights}


def lines() -> Iterator[str]:
    for (rows, columns, k), objective, on_rows, init in product(SHAPES, OBJECTIVES, (False, True), (None, "k-means++")):
        result = cluster(blobs(rows, columns), k, objective, on_rows, seed=3, init=init)
        steps = digest(result.labels, *(step.sites for step in result.steps))
        yield f"{rows}x{columns} {objective} on_rows={on_rows} init={init}: {result.cost!r} {steps} {len(result.notes)}"
    X = blobs(120, 3)
    relaxed = sdp(X, 4)
    yield f"sdp: {relaxed.lower_bound:.7g} {digest(relaxed.labels)}"
    yield f"nmf: {digest(nmf(X, 4).U)}"
    for (name, X, options), objective in product(variations(), OBJECTIVES):
        if objective != "center" or "max_size" not in options:
            result = cluster(X, 3, objective, seed=3, **options)
            yield f"{name} {objective}: {result.cost!r} {digest(result.labels, *(step.sites for step in result.steps))}"


if __name__ == "__main__":
    for line in lines():
        print(line)
