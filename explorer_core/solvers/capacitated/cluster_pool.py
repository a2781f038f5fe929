"""A pool of clusters for set partitioning, for sites on places and rows of unequal demand.

Moving one site at a time cannot rebuild several tightly packed clusters at once. The Lagrangian relaxation with 0/1
knapsacks is within about 1% of the optimum, so the best clusters are nearly the best knapsacks at its multipliers.
Many such clusters are drawn, and k are picked from them and from those of the solutions known.

That set partitioning problem is solved by depth-first search on the reduced costs of its linear programme.
A partition costs the programme's optimum plus its sets' reduced costs, so few sets fit below a known cost. On pools of
clusters this is several times quicker than branch and cut, and it can pause.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from explorer_core.arrays import Array, Ints
from explorer_core.checker.knapsack_bound import best_knapsacks
from explorer_core.problem.solution import Solution
from explorer_core.runtime.resumable import Work
from explorer_core.solvers.capacitated.site_moves import Layout, PlacedSites

Flags = NDArray[np.bool_]

# Tuned on benchmarks/limits.py.
_MOST_ROWS = 250  # with more, the search for a partition seldom finds one
_MOST_PAIRS = 70_000  # locations × rows
_ROWS_PER_SITE = 30  # with more, rows are small beside a capacity, and moving sites does as well
_ROUGH_GRAINS = 128  # in the largest capacity, while the multipliers climb
_FINE_GRAINS = 768  # the same, for clusters that must fit
_STEPS = 250  # of the subgradient method
_PATIENCE = 15  # steps without a better bound, after which they are halved
_MEMORY = 0.7  # of the last direction, added to each subgradient
_DRAWS = 250  # of a knapsack at each promising location
_LEAST_NOISE = 0.3  # in a row's gain, in gaps for each site
_MOST_NOISE = 3.0
_USUAL_GAP = 0.01  # of the relaxation: any more is owed to the known solutions
_POOL = 3_000  # clusters of least reduced cost
_NODES = 80_000  # about two seconds
_NODES_PER_PAUSE = 512
_SHARES = (0.4, 0.6, 0.8, 1.0)  # of the gap, searched in turn: the tree grows steeply with it
_SAVING = 1e-7  # a smaller one may be the programme's rounding


@dataclass(frozen=True, eq=False)
class _Clusters:
    """Each is a location, and the rows (clusters, n) that it serves."""

    locations: Ints
    rows: Flags

    def __getitem__(self, which: Ints | Flags) -> "_Clusters":
        return _Clusters(self.locations[which], self.rows[which])

    @classmethod
    def distinct(cls, parts: list["_Clusters"]) -> "_Clusters":
        joined = cls(np.concatenate([part.locations for part in parts]), np.concatenate([part.rows for part in parts]))
        keys = np.column_stack([joined.locations, np.packbits(joined.rows, axis=1)])
        return joined[np.unique(keys, axis=0, return_index=True)[1]]


def suits(mover: PlacedSites) -> bool:
    n = len(mover.demand)
    is_small = n <= min(_MOST_ROWS, _ROWS_PER_SITE * mover.problem.k) and n * len(mover.locations) <= _MOST_PAIRS
    return is_small and mover.limits.unit is None


def recombined(mover: PlacedSites, known: list[Solution], rng: np.random.Generator) -> Work[tuple[Layout, Ints] | None]:
    """A layout and labels that keep the limits and beat the `known` solutions, which come cheapest first."""
    return _Recombining(mover, known).run(rng)


class _Recombining:
    def __init__(self, mover: PlacedSites, known: list[Solution]) -> None:
        assert mover.table is not None
        self.mover = mover
        self.table = mover.table
        self.k = mover.problem.k
        self.existing = mover.new.start
        self.demand = mover.counted.demand
        self.most = np.minimum(mover.most, self.demand.sum())
        self.usable = np.flatnonzero(mover.most >= mover.counted.least)
        self.known = [_Clusters(mover.layout(each), each.labels == np.arange(self.k)[:, None]) for each in known]
        self.cost = float(self._costs(self.known[0]).sum())

    def run(self, rng: np.random.Generator) -> Work[tuple[Layout, Ints] | None]:
        multipliers = yield from self._multipliers()
        gains, _ = self._knapsacks(multipliers - self.table[self.usable], self.usable, _FINE_GRAINS)
        opened = self._opened(gains)
        gap = self.cost - (multipliers.sum() - gains[opened].sum())
        if not gap > 1e-9 * self.cost:
            return None
        # A cluster takes the place of the one at its fixed site, or else at best of the weakest new one.
        displaced = np.full(len(self.table), gains[opened[-1]])
        displaced[: self.existing] = gains[: self.existing]
        promising = self.usable[gains > displaced[self.usable] - gap]
        drawn = []
        faintest = _LEAST_NOISE * min(gap, _USUAL_GAP * self.cost)
        for noise in np.geomspace(faintest, _MOST_NOISE * gap, min(_DRAWS, 4 * len(multipliers))) / self.k:
            noisy = rng.normal(multipliers - self.table[promising], noise)
            drawn.append(_Clusters(promising, self._knapsacks(noisy, promising, _FINE_GRAINS)[1]))
            yield
        pool = _Clusters.distinct(drawn + self.known)
        loads = pool.rows @ self.demand
        pool = pool[(loads >= self.mover.counted.least) & (loads <= self.mover.most[pool.locations])]
        reduced = self._costs(pool) - pool.rows @ multipliers + displaced[pool.locations]
        best = np.argsort(reduced, kind="stable")[: min(_POOL, (reduced < gap).sum())]
        return (yield from self._partition(_Clusters.distinct([pool[best], self.known[0]])))

    def _multipliers(self) -> Work[Array]:
        """Find Lagrange multipliers (n,) by deflected subgradient steps. Demands are rounded, so they prove nothing."""
        table = self.table[self.usable]
        n = table.shape[1]
        own = (self.table[self.known[0].locations] * self.known[0].rows).sum(axis=0)
        best = multipliers = (own + np.sort(self.table[self.known[0].locations], axis=0)[:2].max(axis=0)) / 2
        best_value = -np.inf
        direction = np.zeros(n)
        step = 1.0
        failures = 0
        for _ in range(min(_STEPS, 5 * n)):
            gains, taken = self._knapsacks(multipliers - table, self.usable, _ROUGH_GRAINS)
            opened = self._opened(gains)
            value = multipliers.sum() - gains[opened].sum()
            failures += 1
            if value > best_value:
                best = multipliers
                best_value = value
                failures = 0
            elif failures % _PATIENCE == 0:
                step /= 2
            uncovered = 1 - taken[opened].sum(axis=0)
            if value >= self.cost or not uncovered.any():
                break
            direction = _MEMORY * direction + uncovered
            length = step * (self.cost - value) / max(direction @ direction, uncovered @ uncovered)
            multipliers = multipliers + length * direction
            yield
        return best

    def _knapsacks(self, gains: Array, locations: Ints, grains: int) -> tuple[Array, Flags]:
        """The best gain and rows at each of these locations, with demands rounded to the nearest grain."""
        grain = self.most.max() / grains
        if grain < 1 and not (self.demand % 1).any():
            grain = 1.0
        room = np.floor(self.most[locations] / grain + 1e-9).astype(np.intp)
        sizes = np.minimum(np.round(self.demand / grain), room.max() + 1).astype(np.intp)
        best, taken = best_knapsacks(gains, sizes, room)
        return best - self.mover.opening_costs[locations], taken

    def _opened(self, gains: Array) -> Ints:
        """The fixed sites, then the best new ones in order, as positions among the usable locations."""
        new = self.existing + np.argsort(-gains[self.existing :], kind="stable")
        return np.concatenate([np.arange(self.existing), new[: self.k - self.existing]])

    def _costs(self, clusters: _Clusters) -> Array:
        transport = (self.table[clusters.locations] * clusters.rows).sum(axis=1)
        return transport + self.mover.opening_costs[clusters.locations]

    def _partition(self, pool: _Clusters) -> Work[tuple[Layout, Ints] | None]:
        """Pick the cheapest k clusters that hold each row and each fixed site once. Of equal sets, one is tried."""
        pool = pool[self._costs(pool).argsort(kind="stable")]
        items = np.column_stack([pool.rows, pool.locations[:, None] == np.arange(self.existing)])
        firsts = np.unique(np.packbits(items, axis=1), axis=0, return_index=True)[1]
        pool = pool[firsts]
        found = yield from partition(items[firsts], self._costs(pool) / self.cost, pool.locations, self.k)
        if found is None:
            return None
        chosen = pool[found[pool.locations[found].argsort()]]
        return chosen.locations, chosen.rows.argmax(axis=0)


def partition(sets: NDArray[np.bool_], costs: Array, owners: Ints, k: int) -> Work[Ints | None]:
    """The cheapest k of the `sets` (s, n) that hold each item once, have different `owners` and cost less than 1.

    None if there are none. The search is limited, and may miss them.
    """
    from scipy import optimize, sparse  # slow to load, and seldom needed

    counted = np.column_stack([sets, np.ones(len(sets))])
    relaxed = optimize.linprog(costs, A_eq=sparse.csr_array(counted.T), b_eq=np.append(np.ones(sets.shape[1]), k))
    if not relaxed.success:
        return None
    reduced = np.maximum(costs - counted @ relaxed.eqlin.marginals, 0)
    order = reduced.argsort(kind="stable")
    search = _PartitionSearch(sets[order], reduced[order], owners[order], k)
    for share in _SHARES:
        search.room = share * (1 - relaxed.fun) - _SAVING
        yield from search.extend([], np.flatnonzero(search.reduced < search.room), 0.0)
        if search.best is not None:
            return order[search.best]
    return None


class _PartitionSearch:
    """A depth-first search, over sets in order of reduced cost, for a partition whose sum is under `room`."""

    def __init__(self, sets: NDArray[np.bool_], reduced: Array, owners: Ints, k: int) -> None:
        self.sets = sets.astype(np.float32)
        self.reduced = reduced
        self.k = k
        self.compatible = (self.sets @ self.sets.T == 0) & (owners[:, None] != owners)
        self.room = 0.0
        self.nodes = 0
        self.best: list[int] | None = None

    def extend(self, chosen: list[int], options: Ints, spent: float) -> Work[None]:
        """Branch on the item that the fewest `options` hold."""
        self.nodes += 1
        if self.nodes % _NODES_PER_PAUSE == 0:
            yield
        held = self.sets[chosen].any(axis=0)
        if len(chosen) == self.k:
            if held.all():
                self.best = chosen
                self.room = spent - _SAVING
            return
        sets = self.sets[options]
        item = np.where(held, np.inf, sets.sum(axis=0)).argmin()
        for option in options[sets[:, item] > 0]:
            total = spent + self.reduced[option]
            if total >= self.room or self.nodes >= _NODES:
                return
            rest = options[self.compatible[option, options]]
            yield from self.extend([*chosen, option], rest[self.reduced[rest] < self.room - total], total)
