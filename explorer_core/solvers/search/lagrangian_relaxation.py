"""The Lagrangian relaxation of the p-median problem, on a table of costs. It guides the search, and gives the proof.

A row matters to a place only if it costs less there than its multiplier, so with many sites the table is used as
sparse pairs. Each round prices every place, and raises the multipliers over the most promising ones.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from explorer_core.arrays import Array, Ints
from explorer_core.checker import lagrangian_bound
from explorer_core.checker.lagrangian_bound import Path
from explorer_core.problem.cost_table import CostTable, Pairs
from explorer_core.runtime.resumable import Meter, Work
from explorer_core.solvers import dual_ascent, work_units
from explorer_core.solvers.dual_ascent import Master, Outliers
from explorer_core.solvers.search import opening_moves
from explorer_core.solvers.search.swaps import Service, descend

MOST_PAIRS = 8_000_000  # held at once: 128 MB
_CLUSTERS_IN_REACH = 4  # a place has about so many clusters' rows within their reach
_SPARSE_FROM = 12  # sites: with fewer, the pairs are too much of the table to be quicker than all of it
_KEPT_SLACK = 1.15  # times the reach that is needed, so that the kept pairs outlast a few rounds
_MASTER_PAIRS = 2_000_000  # kept between rounds, and a round may add as many: one evaluation takes about 15 ms


def pairs_per_place(n: int, k: int) -> float:
    """Estimate how many of n rows matter to one place, when there are k sites."""
    return n if k < _SPARSE_FROM else n * _CLUSTERS_IN_REACH / k


def pairs_are_kept(n: int, m: int, k: int) -> bool:
    """Whether the useful pairs of all m places are kept between rounds."""
    return k >= _SPARSE_FROM and m * pairs_per_place(n, k) <= MOST_PAIRS


class LagrangianRelaxation:
    """The p-median relaxation's rounds. Its master problems hold place numbers, and costs only by `with_costs`.

    `sketch` (m, a) tells which places are neighbours, if anything does.
    """

    def __init__(self, table: CostTable, sketch: Array | None) -> None:
        self.table = table
        self.sketch = sketch
        self.meter = Meter()
        per_place = pairs_per_place(table.n, table.problem.k)
        self._size = dual_ascent.sites_kept(table.k, affordable=int(_MASTER_PAIRS / per_place))
        self._keeping = pairs_are_kept(table.n, table.m, table.problem.k)
        self._kept: Pairs | None = None  # of all the places
        self._kept_reach = np.zeros(table.n)

    def start(self, chosen: Ints) -> Master:
        """Return the first master problem, with sites at the `chosen` places."""
        table = self.table
        caps = None if table.problem.fixed is None else table.caps
        gains = None if table.problem.opening_cost is None else table.choice.costs[chosen]
        outliers = None if table.outliers is None else Outliers(table.outliers, table.weights)
        master = dual_ascent.first_master(chosen, table.costs(chosen), table.weights, caps, gains, outliers)
        return master.without_costs()

    def reduced_costs(self, master: Master, places: Ints, path: Path = ()) -> Work[Array]:
        if not self._keeping:
            self.meter.spend(len(places) * self.table.n * self.table.work_per_look)
            return (yield from lagrangian_bound.reduced_costs(self.table, places, master.multipliers, path))
        pairs = yield from self.pairs(places, master.multipliers, path)
        reduced = pairs.sums((pairs.costs - master.multipliers[pairs.rows]) * self.table.weights[pairs.rows])
        return reduced + lagrangian_bound.opening_costs(self.table, places)

    def ascend(
        self, master: Master, places: Ints, reduced: Array, cost: float, gap: float, path: Path = ()
    ) -> Work[Master]:
        """Run one round among these places, from their `reduced` costs. `cost` and `gap` are as for the dual ascent."""
        weights = self.table.weights
        master = self._with_columns(master, places, reduced)
        bold = [branch.row for branch in path if branch.near]
        pairs = None
        if self.table.problem.k < _SPARSE_FROM:
            costs = yield from self._costs(master.sites)
            master = replace(master, costs=lagrangian_bound.restricted(costs, path))
        else:
            reach = dual_ascent.reach(master.multipliers, weights, cost, gap)
            reach[bold] = np.inf
            pairs = yield from self.pairs(master.sites, reach, path)
        self.meter.spend(work_units.ascent(master.costs.size // 3 if pairs is None else len(pairs.rows), self.table.n))
        choice = None if self.table.problem.opening_cost is None else self.table.choice.among(master.sites)
        master = yield from dual_ascent.ascend(master, weights, self.table.k, cost, gap, pairs, bold, choice)
        return self.capped(master.without_costs(), path)

    def capped(self, master: Master, path: Path) -> Master:
        """Give the master problem the fixed sites' caps on this path, and lower its multipliers to them."""
        if master.caps is None:
            return master
        caps = lagrangian_bound.caps_on(self.table, path)
        return replace(master, caps=caps, multipliers=np.minimum(master.multipliers, caps))

    def with_costs(self, master: Master, path: Path = ()) -> Master:
        """The places that are partly open, with their costs."""
        master = master.keeping(np.flatnonzero(master.openings))
        return replace(master, costs=lagrangian_bound.restricted(self.table.costs(master.sites), path))

    def rounded(self, master: Master, cost: float) -> Work[tuple[Ints, float]]:
        """Round the openings to k places, improve those by swaps, and return them with their cost."""
        chosen = yield from self._most_open(master)
        pairs = yield from self.pairs(master.sites, self.swap_reach(chosen, master.multipliers))
        return (yield from self.descend(pairs, chosen, 2 * cost))

    def descend(self, pairs: Pairs, chosen: Ints, ceiling: float) -> Work[tuple[Ints, float]]:
        """Run the local search from the `chosen` places: swaps and, with opening costs, additions and drops too."""
        moves = descend if self.table.problem.opening_cost is None else opening_moves.descend
        return moves(self.table, pairs, chosen, ceiling, self.meter)

    def swap_reach(self, chosen: Ints, multipliers: Array) -> Array:
        """The costs (n,) that matter to a swap: up to each row's second site, unless that is beyond the kept pairs."""
        second = Service(self.table.costs(chosen), self.table.caps).second if len(chosen) else self.table.caps
        reach = np.maximum(second, multipliers)
        return reach if self._kept is None else np.minimum(reach, self._kept_reach)

    def pairs(self, places: Ints, reach: Array, path: Path = ()) -> Work[Pairs]:
        """The pairs of these places that cost less than `reach` (n,) and that the path allows."""
        reach = reach.copy()
        for branch in path:
            if branch.near:
                reach[branch.row] = min(reach[branch.row], np.nextafter(branch.reach, np.inf))
        reach = np.minimum(reach, self.table.caps)
        if not self._keeping:
            return (yield from self.table.pairs(places, reach, self.meter))
        if self._kept is None or (reach > self._kept_reach).any():
            self._kept = None  # two at once might not fit
            self._kept_reach = np.maximum(self._kept_reach, _KEPT_SLACK * reach)
            self._kept = yield from self.table.pairs(np.arange(self.table.m), self._kept_reach, self.meter)
            # Where all places are about equally far, the pairs are more than was thought.
            self._keeping = len(self._kept.rows) <= 2 * MOST_PAIRS
        if self.meter.spend(10 * len(self._kept.rows)):
            yield
        return self._kept.below(reach).keeping(places)

    def _most_open(self, master: Master) -> Work[Ints]:
        """Pick k places greedily. An opening counts for less as those taken serve its rows, which spreads them."""
        count = int(np.clip(master.openings.sum().round(), self.table.choice.least, self.table.choice.most))
        master = master.keeping(master.most_open(max(self.table.k, int(np.count_nonzero(master.openings)))))
        pairs = yield from self.pairs(master.sites, master.multipliers)
        gains = (master.multipliers[pairs.rows] - pairs.costs) * self.table.weights[pairs.rows]
        offered = csr_array((gains, pairs.rows, pairs.starts), shape=(len(master.sites), self.table.n))
        unserved = np.ones(self.table.n)
        whole = offered @ unserved
        chosen: list[int] = []
        for _ in range(min(count, len(whole))):
            unserved_share = np.divide(offered @ unserved, whole, out=np.zeros_like(whole), where=whole > 0)
            left = master.openings * unserved_share
            left[chosen] = -1
            chosen.append(int(left.argmax()))
            unserved[pairs.rows[pairs.starts[chosen[-1]] : pairs.starts[chosen[-1] + 1]]] = 0
        self.meter.spend(2 * len(chosen) * len(gains))
        return np.resize(master.sites[chosen], count)

    def _costs(self, places: Ints) -> Work[Array]:
        costs = np.empty((len(places), self.table.n))
        for part, block in self.table.blocks(places):
            costs[part] = block
            if self.meter.spend(block.size * self.table.work_per_look):
                yield
        return costs

    def _with_columns(self, master: Master, places: Ints, reduced: Array) -> Master:
        """The best of the master problem's places that are still allowed, and as many new ones."""
        openings = np.zeros(self.table.m)
        openings[master.sites] = master.openings
        known = np.isin(places, master.sites)
        old = places[known][np.lexsort((reduced[known], -openings[places[known]]))[: self._size]]
        new = places[~known]
        if self.sketch is None:
            new = new[reduced[~known].argsort()[: self._size]]
        else:
            new = new[dual_ascent.diverse_columns(self.sketch[new], reduced[~known], self._size)]
        sites = np.concatenate([old, new])
        return replace(master, sites=sites, openings=openings[sites]).without_costs()
