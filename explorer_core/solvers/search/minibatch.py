"""A search for many rows with no clear groups: steps from small random batches shake the sites, and the batches grow.

Such data has countless resting places that differ by less than a sample's noise, so a sample cannot rank them.
"""

import numpy as np

from explorer_core.arrays import Array
from explorer_core.runtime.pausing import Work
from explorer_core.solvers.search.descent import Cloud

_BATCH = 60  # rows a site in the first batch
_COOLING = 10  # how many times larger the last batch is
_STRIDE = 1.5  # longer steps than Lloyd's cross flat ground sooner
_FEW = 3  # a site with about this many rows in a batch moves only half as far


def anneal(cloud: Cloud, sites: Array, budget: float, rng: np.random.Generator) -> Work[Array]:
    """The sites after `budget` work. Shuffles the cloud, whose rows must have no weights."""
    yield from cloud.shuffle(rng)
    n, k, start = len(cloud.Y), len(sites), cloud.spent
    while (done := (cloud.spent - start) / budget) < 1:
        size = min(int(max(2_000, _BATCH * k) * _COOLING**done), n // 2)
        first = int(rng.integers(n - size))
        _, step, mass = yield from cloud.step(sites, 1e-5, range(first, first + size))
        sites = sites + (_STRIDE * mass / (mass + _FEW * mass.sum() / size))[:, None] * step
    return sites
