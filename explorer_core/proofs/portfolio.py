"""Several methods of proof in one: one after another, or side by side."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

from explorer_core.problem.clustering import Clustering
from explorer_core.proofs.bound import Bound, Bounds


@dataclass
class Tally:
    """What the methods so far have reached, and the seconds that they took."""

    best: Clustering
    value: float = 0.0
    seconds: float = 0.0

    def run(self, method: Iterator[Bound], seconds: float = math.inf) -> Bounds:
        """The method's bounds, until it ends or has had this long. It can go on from there later."""
        end, start = self.seconds + seconds, time.monotonic()
        for bound in method:
            self.seconds += time.monotonic() - start
            self.value = max(self.value, bound.value)
            if bound.best is not None and bound.best.on_rows != self.best.on_rows:
                bound = replace(bound, best=None)  # free sites give a bound for sites on rows, but no clustering
            if bound.best is not None and bound.best.cost < self.best.cost:
                self.best = bound.best
            yield bound
            if self.seconds >= end:
                return
            start = time.monotonic()


def side_by_side(*methods: tuple[Bounds, float]) -> Bounds:
    """Take turns between methods until all have ended, each with its share of the time."""
    shares, used = dict(methods), {method: 0.0 for method, _ in methods}
    try:
        while used:
            method, start = min(used, key=used.__getitem__), time.monotonic()
            if (bound := next(method, None)) is None:
                del used[method]
            else:
                used[method] += (time.monotonic() - start) / shares[method]
                yield bound
    finally:
        for method in shares:
            method.close()
