"""An answer to a problem, and how far its cost may be from the best."""

from dataclasses import dataclass, field

from explorer_core.arrays import Array, Ints


@dataclass(frozen=True, eq=False)
class Solution:
    """Sites (k, d), each row's label from 0 and its squared distance to that label's site (n,), and their cost.

    The labels are stored. Read them here, and do not work them out again from the sites.
    """

    sites: Array = field(repr=False)
    labels: Ints = field(repr=False)
    squared: Array = field(repr=False)
    cost: float


def relative_gap(cost: float, lower_bound: float) -> float:
    """The share of `cost` that the best possible clustering might save."""
    return max(0.0, (cost - lower_bound) / cost) if cost > 0 else 0.0
