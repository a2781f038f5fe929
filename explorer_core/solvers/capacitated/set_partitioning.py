"""The set partitioning problem, by depth-first search on the reduced costs of its linear programme.

A partition costs the programme's optimum plus its sets' reduced costs, so few sets fit below a known cost. On pools of
clusters this is several times quicker than branch and cut, and it can pause.
"""

import numpy as np
from numpy.typing import NDArray

from explorer_core.arrays import Array, Ints
from explorer_core.runtime.resumable import Work

_NODES = 80_000  # about two seconds
_NODES_PER_PAUSE = 512
_SHARES = (0.4, 0.6, 0.8, 1.0)  # of the gap, searched in turn: the tree grows steeply with it
_SAVING = 1e-7  # a smaller one may be the programme's rounding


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
    search = _Search(sets[order], reduced[order], owners[order], k)
    for share in _SHARES:
        search.room = share * (1 - relaxed.fun) - _SAVING
        yield from search.extend([], np.flatnonzero(search.reduced < search.room), 0.0)
        if search.best is not None:
            return order[search.best]
    return None


class _Search:
    """The sets are in order of reduced cost. A better partition has reduced costs that sum to less than `room`."""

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
