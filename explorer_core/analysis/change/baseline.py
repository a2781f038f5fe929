"""`Baseline`: the summaries of its data that a model keeps, to tell later whether new data is like it.

None of them is a single row's value. A cut is the mean of several rows, and the ends of a range are round numbers.
"""

import math
from collections.abc import Sequence
from typing import Annotated

import msgspec
import numpy as np

from explorer_core import limits
from explorer_core.analysis.change.snapshot import Snapshot, total_shares
from explorer_core.arrays import Array, Ints
from explorer_core.data.purchase_log import TENURE
from explorer_core.data.transform import Feature
from explorer_core.problem.solution import cluster_totals

_MOST_CUTS = 10
_FEWEST_IN_MEAN = 5  # rows behind a cut
_ENOUGH_FOR_RANGE = 20  # rows: the range of fewer is widened, as half of all later rows may well lie outside it
_OLDEST = 0.99  # of the customers' tenures, which stands for a log's period: a stray date must not

_Count = Annotated[int, msgspec.Meta(ge=0, le=limits.MAX_ROWS)]


class Distribution(msgspec.Struct, frozen=True, omit_defaults=True):
    """One feature's values in `n` rows: all lie between `low` and `high`.

    `counts` has the rows below each of the `cuts`, and then the rows up to and at each.
    """

    n: _Count
    mean: float
    low: float
    high: float
    cuts: tuple[float, ...]
    counts: tuple[_Count, ...]
    column: str = ""
    level: str | None = None

    @classmethod
    def of(cls, feature: Feature, values: Array) -> "Distribution":
        ordered = known_in_order(values)
        if not len(ordered):
            return cls(0, 0, 0, 0, (), (), feature.column, feature.level)
        cuts = _cuts(ordered) if feature.level is None else [0.5]
        counts = tuple(counts_at(ordered, cuts).tolist())
        mean = float(f"{ordered.mean():.6g}")
        return cls(len(ordered), mean, *_range(ordered), tuple(cuts), counts, feature.column, feature.level)

    @property
    def is_whole(self) -> bool:
        return len(self.counts) == 2 * len(self.cuts) and max(self.counts, default=0) <= self.n


class Baseline(msgspec.Struct, frozen=True, omit_defaults=True):
    """The clusters' `sizes`, the distribution of each of the `features`, and that of the `distances` to the sites.

    `total_shares` are the clusters' shares of the sum of the columns in `total`. `amounts` are the columns of weights
    and demands, which follow the features. `period` is the days that a log of purchases spans.
    """

    sizes: tuple[_Count, ...]
    features: list[Distribution]
    distances: Distribution
    amounts: tuple[str, ...] = ()
    total: tuple[str, ...] = ()
    total_shares: tuple[float, ...] = ()
    period: float | None = None

    @classmethod
    def of(cls, snapshot: Snapshot, k: int, amounts: Sequence[str] = (), total: Sequence[str] = ()) -> "Baseline":
        """Summarise the rows that k sites were fitted to."""
        sizes = cluster_totals(snapshot.labels, k)
        return cls(
            tuple(sizes.tolist()),
            [Distribution.of(feature, values) for feature, values in snapshot.columns(amounts)],
            _distances(snapshot, sizes),
            tuple(amounts),
            tuple(total),
            tuple(total_shares(snapshot, snapshot.labels, k, total)),
            period_of(snapshot),
        )

    def fits(self, k: int) -> bool:
        """Return whether the entries agree with each other, and with a model of k clusters."""
        are_whole = all(each.is_whole for each in (*self.features, self.distances))
        return are_whole and len(self.sizes) == k and len(self.total_shares) in (0, k)


def _distances(snapshot: Snapshot, sizes: Array) -> Distribution:
    """Return the mean distance to the sites, with the cuts that fresh rows would have.

    Those lie farther, since the sites were not fitted to them. So each row is measured to the mean of its cluster's
    other rows, and a row that is itself a site does not count.
    """
    distances = snapshot.distances * np.append(sizes / np.maximum(sizes - 1, 1), 1)[snapshot.labels]
    on_site = np.flatnonzero(distances == 0)
    distances[on_site[np.unique(snapshot.labels[on_site], return_index=True)[1]]] = np.nan
    mean = float(snapshot.distances[np.isfinite(snapshot.distances)].mean())
    return msgspec.structs.replace(Distribution.of(Feature(""), distances), mean=mean)


def period_of(snapshot: Snapshot) -> float | None:
    """Return the days that a log of purchases spans, or None for other data."""
    if snapshot.table.declared.get(TENURE) != "measure":
        return None
    tenures = known_in_order(snapshot.table.numbers(TENURE))
    return float(np.quantile(tenures, _OLDEST, method="higher")) + 1 if len(tenures) else None


def known_in_order(values: Array) -> Array:
    return np.sort(values[np.isfinite(values)])


def counts_at(ordered: Array, cuts: Sequence[float] | Array) -> Ints:
    """Count the sorted values below each cut, and then those up to and at each."""
    return np.r_[ordered.searchsorted(cuts, "left"), ordered.searchsorted(cuts, "right")]


def _cuts(ordered: Array) -> list[float]:
    """Return the means of equal groups of the sorted values. Clipping keeps the mean of equal values exact."""
    count = min(_MOST_CUTS, len(ordered) // _FEWEST_IN_MEAN)
    groups = np.array_split(ordered, count) if count else []
    return sorted({float(np.clip(group.mean(), group[0], group[-1])) for group in groups})


def _range(ordered: Array) -> tuple[float, float]:
    """Return round numbers that lie strictly below and above the sorted values."""
    low, high = float(ordered[0]), float(ordered[-1])
    width = high - low
    margin = width * max(_ENOUGH_FOR_RANGE / len(ordered) - 1, 0)
    return -_round_above(margin - low, width), _round_above(high + margin, width)


def _round_above(value: float, width: float) -> float:
    """Return the next number of one significant digit or, if that is nearer, the next tenth or so of the width."""
    step = 10.0 ** math.floor(math.log10(max(min(abs(value) or math.inf, width / 3 or abs(value) or 1), 1e-300)))
    return max(float(f"{(math.floor(value / step + 1e-9) + 1) * step:.15g}"), value)
