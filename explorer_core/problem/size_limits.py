"""How much each cluster must, and may, hold."""

from dataclasses import dataclass, field

from explorer_core.arrays import Array


@dataclass(frozen=True, eq=False)
class SizeLimits:
    """Each cluster's load, the sum of its rows' `demand` (n,), lies from `least` to `most`. A row is never split.

    `most` is one number, or one for each fixed site and then each candidate; on a table, one for each column.
    """

    demand: Array = field(repr=False)
    least: float
    most: float | Array
