"""Sites on rows under a cost that is a sum: swap one site for one candidate while that pays.

Every swap is priced at once from each point's nearest and second nearest site, as in FasterPAM (Schubert and Rousseeuw,
arXiv 2008.05171).
"""

from collections.abc import Iterator
from math import ceil

import numpy as np

from explorer_core.arrays import Array, Ints

_BLOCK = 2**16  # entries of D priced at once: they stay in the processor's cache
_FEWEST = 12  # candidates in a block


class Service:
    """How k sites serve n points, from `costs` (k, n): each site's cost for each point."""

    def __init__(self, costs: Array) -> None:
        self.costs = costs
        self.first = costs.min(axis=0)
        own = costs.argmin(axis=0), np.arange(costs.shape[1])
        self.membership = np.zeros_like(costs)
        self.membership[own] = 1
        others = costs.copy()
        others[own] = np.inf
        self.second = others.min(axis=0)
        self.cost = float(self.first.sum(dtype=np.float64))

    def changes(self, D: Array) -> Array:
        """What it adds to the cost (m, k) to swap each site for each candidate, whose costs are D (m, n)."""
        kept = np.minimum(D, self.first)
        # A point whose site goes pays for the newcomer or for its second site, whichever is less.
        extra = np.minimum(D, self.second)
        extra -= kept
        kept -= self.first
        return extra @ self.membership.T + (kept @ np.ones_like(self.first))[:, None]

    def swapped(self, site: int, costs: Array) -> "Service":
        """The service after a site gives way to one with these costs (n,), if that is cheaper; else this one."""
        tried = self.costs.copy()
        tried[site] = costs
        return Service(tried) if tried.min(axis=0).sum(dtype=np.float64) < self.cost else self


def swapping(D: Array, chosen: Ints, start: int = 0) -> Iterator[tuple[Ints, float]]:
    """The candidates (k,) and their cost after each block of D, from row `start` until a whole turn finds nothing.

    D (m, n) is each candidate's cost for each point.
    """
    size = block_rows(len(D), D.shape[1], len(chosen))
    blocks = ceil(len(D) / size)
    chosen = np.array(chosen)
    service = Service(D[chosen])
    block = start // size
    idle = 0
    while idle < blocks:
        changes = service.changes(D[block * size : (block + 1) * size])
        row, site = divmod(int(changes.argmin()), len(chosen))
        idle += 1
        if changes[row, site] < 0 and (after := service.swapped(site, D[block * size + row])) is not service:
            service = after
            idle = 0
            chosen = chosen.copy()
            chosen[site] = block * size + row
        block = (block + 1) % blocks
        yield chosen, service.cost


def block_rows(m: int, n: int, k: int) -> int:
    """How many of m candidates to price at once for n points and k sites."""
    return min(m, max(_FEWEST, k // 16, _BLOCK // n))
