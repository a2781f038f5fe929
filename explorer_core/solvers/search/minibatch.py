"""Mini-batch descent, for many rows with no clear groups: small random batches shake the sites, and the batches grow.

Such data has countless resting places that differ by less than a sample's noise, so a sample cannot rank them.
"""

import numpy as np

from explorer_core.arrays import Array
from explorer_core.runtime.resumable import Work
from explorer_core.solvers.search.descent import evaluate_sites
from explorer_core.solvers.search.point_set import PointSet

_BATCH = 60  # rows a site in the first batch
_SMALLEST_BATCH = 2_000  # under this, the calls cost more than the arithmetic
_GROWTH = 10  # how many times larger the last batch is
_STRIDE = 1.5  # longer steps than Lloyd's cross flat ground sooner
_FEW = 3  # a site with about this many rows in a batch moves only half as far
_TOLERANCE = 1e-5  # a batch's own noise is greater


def minibatch_descent(point_set: PointSet, sites: Array, budget: float, rng: np.random.Generator) -> Work[Array]:
    """The sites after `budget` work. Shuffles the point set."""
    yield from point_set.shuffle(rng)
    n = len(point_set.Y)
    first_size = max(_SMALLEST_BATCH, _BATCH * len(sites))
    spent_before = point_set.spent
    while (progress := (point_set.spent - spent_before) / budget) < 1:
        size = min(int(first_size * _GROWTH**progress), n // 2)
        first = int(rng.integers(n - size))
        _, shift, mass = yield from evaluate_sites(point_set, sites, _TOLERANCE, range(first, first + size))
        strides = _STRIDE * mass / (mass + _FEW * mass.sum() / size)
        sites = point_set.allowed(sites + strides[:, None] * shift)
    return sites
