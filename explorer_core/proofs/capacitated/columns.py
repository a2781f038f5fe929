"""Column generation under limits on size: price all the sites, add the best to the master problem, and ascend."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer_core.arrays import Array
from explorer_core.checker.evidence import Evidence
from explorer_core.checker.knapsack import Knapsacks
from explorer_core.problem.incumbent import Incumbent
from explorer_core.proofs.bound import NO_BOUND, Bound, Bounds
from explorer_core.proofs.capacitated.master import Master, ascend, site_gains
from explorer_core.runtime.pausing import Work, repeating

METHOD = "Lagrangian relaxation with knapsacks"

# Tuned on benchmarks/limits.py.
_WIDEST_GAP = 0.1  # a wider one is smoothed no more than this
_LEAST_GAP = 2e-5  # what steps in float32 can reach
_SMOOTHED = 0.5  # the share of the open gap for which a round is smoothed, at most
_COOLING = 0.6  # of that, after a round that gains next to nothing
_NEXT_TO_NOTHING = 0.03  # of the open gap
_COLD = 0.004  # of the open gap: with so little smoothing, what is left is owed to the relaxation
_TABLE_SIZE = 500_000  # sites × rows in the master problem


@dataclass(frozen=True, eq=False)
class Pricing:
    """The bound at some multipliers, the `arrays` that prove it, and promising `sites` for the master problem."""

    value: float
    arrays: dict[str, NDArray[Any]]
    sites: NDArray[Any]
    costs: Array
    most: Array


class ColumnGeneration(ABC):
    kind: str  # of the evidence
    most_open: float  # how often one site of the master problem may open

    def __init__(self, incumbent: Incumbent, gap: float) -> None:
        self.incumbent = incumbent
        self.gap = max(gap, _LEAST_GAP)
        self.knapsacks = Knapsacks.of(incumbent.problem)
        self.latest = NO_BOUND
        k = incumbent.problem.k
        self.size = max(2 * k + 10, min(30 + 8 * k, _TABLE_SIZE // (2 * len(self.knapsacks.demand))))

    @abstractmethod
    def price(self, master: Master, slack: float) -> Work[Pricing]:
        """The bound may lose `slack` to save work."""

    def record(self, value: float, arrays: dict[str, NDArray[Any]]) -> None:
        if value > self.latest.value:
            self.latest = Bound(value, METHOD, partial(Evidence, self.kind, arrays))

    def rounds(self, master: Master) -> Bounds:
        smoothed = _WIDEST_GAP
        before = -np.inf
        while True:
            cost = self.incumbent.cost
            pricing = yield from repeating(self.latest, self.price(master, smoothed * cost / 3))
            self.record(pricing.value, pricing.arrays)
            yield self.latest
            left = self.incumbent.gap(self.latest.value)
            if 0 <= pricing.value - before < _NEXT_TO_NOTHING * left * cost:
                smoothed *= _COOLING
            elif pricing.value < before:  # the master problem lacked some sites, which it now gets
                smoothed *= _COOLING**0.25
            before = pricing.value
            smoothed = min(smoothed, _SMOOTHED * left)
            if left <= self.gap or smoothed < max(_COLD * left, _LEAST_GAP / 10):
                return
            master = self._pruned(master).adding(pricing.sites, pricing.costs, pricing.most)
            master = ascend(self.knapsacks, master, self.most_open, cost, smoothed)
            yield self.latest

    def _pruned(self, master: Master) -> Master:
        """The sites that are partly open, and after them those of greatest gain."""
        existing = len(self.knapsacks.fixed)
        _, gains = site_gains(self.knapsacks, master.multipliers, master.costs, master.most)
        order = existing + np.lexsort((-gains[existing:], -master.openings[existing:]))
        return master.keeping(np.concatenate([np.arange(existing), order[: self.size]]))
