"""Print a digest of the results for fixed seeds, to show that a refactoring changes none of them.

Run it in both checkouts on one machine and compare the output. Another processor or BLAS rounds differently.
"""

import hashlib
from collections.abc import Iterator
from itertools import product

import numpy as np
from numpy.typing import ArrayLike, NDArray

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


def lines() -> Iterator[str]:
    for (rows, columns, k), objective, on_rows, init in product(SHAPES, OBJECTIVES, (False, True), (None, "k-means++")):
        result = cluster(blobs(rows, columns), k, objective, on_rows, seed=3, init=init)
        steps = digest(result.labels, *(step.sites for step in result.steps))
        yield f"{rows}x{columns} {objective} on_rows={on_rows} init={init}: {result.cost!r} {steps} {len(result.notes)}"
    X = blobs(120, 3)
    relaxed = sdp(X, 4)
    yield f"sdp: {relaxed.lower_bound:.7g} {digest(relaxed.labels)}"
    yield f"nmf: {digest(nmf(X, 4).U)}"


if __name__ == "__main__":
    for line in lines():
        print(line)
