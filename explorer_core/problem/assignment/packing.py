"""The generalised assignment problem: rows of unequal demand, none of them split.

The transportation plan is rounded; among many sites, the largest rows first. It is then repaired and improved by a tabu
search of shifts and swaps among the rows near a border, which may break the limits at a penalty that rises while it
does. Whether any assignment keeps the limits is a bin packing question, so where the search finds none an integer
programme is tried, with a limit on its work.
"""

import heapq

import numpy as np
from numpy.typing import NDArray

from explorer_core.arrays import Array, Ints
from explorer_core.problem.assignment.offsets import PowerCells, cells
from explorer_core.problem.assignment.task import EPS, TOLERANCE, Task
from explorer_core.problem.assignment.transport import near_plan, transport
from explorer_core.runtime.resumable import Work

_DIVING_FROM = 12  # sites: among fewer, the tabu search soon finds the room for an excess
_HALVINGS = 12  # of the largest row that is not fixed, at most
_ABSORBING = 6  # times that row: the demand for each site that must stay free, to make up for the rounding of the rest
_RESERVE = 0.25  # times that row: the room that a site keeps in the last share-out
_ROWS_PER_SITE = 8  # that the search may move at first
_FEWEST_ROWS = 60
_SWAPPING_ROWS = 120  # the most that are tried in pairs at one move
_TENURE = 7  # moves for which a row may not go back
_RISE = 1.25  # of a broken limit's penalty, at each move
_FALL = 0.8  # of all penalties, at each move that keeps the limits
_REPAIR_MOVES = 30  # for each site, before the search gives up on the limits
_MOVES_PER_PAUSE = 32
_PROGRAMME_SIZE = 4_000  # variables: with more, the first node alone can take many seconds
_PROGRAMME_NODES = 300


def pack(task: Task, plan: PowerCells, patience: int, known: Ints | None = None) -> Work[Ints | None]:
    """Find labels (n,) within the limits, and no dearer than the `known` ones; None if the search finds none.

    It ends after `patience` moves that find nothing cheaper.
    """
    n = len(task.demand)
    size = max(_FEWEST_ROWS, _ROWS_PER_SITE * task.k)
    start, offsets = plan.labels, plan.offsets
    by_margin: Ints = np.argsort(plan.margins, kind="stable")
    if task.k >= _DIVING_FROM and n > size:
        start, offsets = yield from _dive(task, plan)
        by_margin = _in_turns(start, cells(task, offsets).margins * np.sqrt(task.demand))
    for count in (size, 8 * size):
        rows = by_margin[:count]
        if count > size:  # rows far from any border may be the only ones of the right size
            rows = np.union1d(rows, np.argsort(task.demand, kind="stable")[np.linspace(0, n - 1, size).astype(int)])
        found = yield from _tabu_search(task.part(rows, start), start[rows], offsets, patience)
        if found is not None:
            labels = start.copy()
            labels[rows] = found
            if task.allows(labels) and (known is None or task.cost(labels) < task.cost(known)):
                return labels
        if known is not None or count >= n:
            break
    return known


def _dive(task: Task, plan: PowerCells) -> Work[tuple[Ints, Array]]:
    """Return labels that nearly keep the limits, and offsets: fix the largest rows, share out the rest, and repeat.

    Rounding a plan at once can leave a large excess many full sites away from any room, which local moves cannot mend.
    """
    sizes = task.demand.max() / 2.0 ** np.arange(1, _HALVINGS)
    can_absorb = [task.demand[task.demand <= size].sum() >= _ABSORBING * task.k * size for size in sizes]
    last = sizes[can_absorb].min(initial=np.inf)
    if last == np.inf:  # the rows are much alike
        plan = yield from transport(task, plan.offsets)
    labels = plan.labels.copy()
    offsets = plan.offsets
    for largest in sizes[sizes >= last]:
        is_last = largest == last
        rows = np.flatnonzero(task.demand <= largest)
        part = task.part(rows, labels)
        least, most = np.maximum(part.least, 0), np.maximum(part.most, 0)
        total = part.demand.sum()
        if least.sum() > total:
            break
        if is_last:  # leave room for the rows that are still split
            spare = np.minimum(_RESERVE * largest, (most - least) / 2)
            most = most - np.minimum(spare, (most.sum() - total) / task.k / 2)
            least = least + np.minimum(spare, (total - least.sum()) / task.k / 2) * (least > 0)
        part = Task(part.costs, part.demand, least, most)
        found = yield from (transport if is_last else near_plan)(part, offsets)
        labels[rows] = found.labels
        offsets = found.offsets
    return labels, offsets


def _in_turns(labels: Ints, keys: Array) -> Ints:
    """Order the rows so that the clusters take turns, each with its row of least key."""
    order = np.lexsort((keys, labels))
    ranks = np.arange(len(order)) - labels[order].searchsorted(labels[order])
    return order[np.argsort(ranks, kind="stable")]


def pack_by_programme(task: Task, plan: PowerCells, known: Ints | None = None) -> tuple[Ints | None, bool]:
    """Find labels by an integer programme, and say whether the answer (the best, or none) is certain."""
    from scipy import optimize, sparse  # slow to load, and seldom needed

    k, n = task.costs.shape
    reduced = task.costs + plan.offsets[:, None] * task.demand
    reduced -= reduced.min(axis=0)
    room = np.inf if known is None else (task.cost(known) - plan.value) * (1 + 1e-9)
    useful = (reduced <= max(room, 0)) & (task.demand <= task.most[:, None] * (1 + TOLERANCE))
    rows = np.flatnonzero((useful.sum(axis=0) != 1) | ~useful[plan.labels, np.arange(n)])
    sites, columns = np.nonzero(useful[:, rows])
    if not 0 < len(sites) <= _PROGRAMME_SIZE:
        return known, False
    part = task.part(rows, plan.labels)
    unit = part.demand.mean()
    variables = np.arange(len(sites))
    once = sparse.csr_array((np.ones(len(sites)), (columns, variables)), shape=(len(rows), len(sites)))
    loads = sparse.csr_array((part.demand[columns] / unit, (sites, variables)), shape=(k, len(sites)))
    costs = part.costs[sites, columns] - part.costs.min(axis=0)[columns]
    answer = optimize.milp(
        costs / (costs.mean() or 1),
        integrality=1,
        bounds=optimize.Bounds(0, 1),
        constraints=[
            optimize.LinearConstraint(once, 1, 1),
            optimize.LinearConstraint(loads, part.least / unit, part.most / unit),
        ],
        options={"node_limit": _PROGRAMME_NODES, "mip_rel_gap": 1e-9},
    )
    if answer.x is None:
        return known, answer.status == 2  # infeasible
    labels = plan.labels.copy()
    chosen = answer.x > 0.5
    labels[rows[columns[chosen]]] = sites[chosen]
    if not task.allows(labels):  # the solver's tolerance is wider than ours
        return known, False
    return (labels if known is None or task.cost(labels) < task.cost(known) else known), answer.status == 0


def _tabu_search(task: Task, labels: Ints, offsets: Array, patience: int) -> Work[Ints | None]:
    k, n = task.costs.shape
    labels = labels.copy()
    rows = np.arange(n)
    slack = TOLERANCE * task.demand.sum() / k
    typical = np.ptp(task.costs, axis=0).sum() / task.demand.sum() or 1.0
    penalties = np.abs(offsets) + np.abs(offsets).mean() + typical / 100
    barred_until = np.zeros((k, n), dtype=np.intp)
    best = None
    best_cost = np.inf
    patience = min(patience, n * n // 8)  # a handful of rows have few ways to lie
    last_move = min(_REPAIR_MOVES * k, n * n) + patience
    move = 0
    while True:
        loads = task.loads(labels)
        broken = _breach(loads, task.least, task.most) > slack
        if broken.any():
            penalties[broken] = np.minimum(penalties[broken] * _RISE, typical * 1e9)
        else:
            penalties *= _FALL
            if (cost := task.cost(labels)) < best_cost * (1 - TOLERANCE):
                best = labels.copy()
                best_cost = cost
                last_move = move + patience
        if move >= last_move:
            return best
        move += 1
        changes = task.costs - task.costs[labels, rows]
        changes[barred_until > move] = np.inf
        changes[labels, rows] = np.inf
        for row, site in _best_move(task, labels, changes, loads, penalties):
            barred_until[labels[row], row] = move + _TENURE + move % 3
            labels[row] = site
        if move % _MOVES_PER_PAUSE == 0:
            yield


def _best_move(task: Task, labels: Ints, changes: Array, loads: Array, penalties: Array) -> list[tuple[int, int]]:
    """Choose one row or two, each with a new site. `changes` (k, n) is what a row's cost would rise by at each site."""
    fines = penalties * _breach(loads, task.least, task.most)

    def extra_fine(sites: Ints, added: Array) -> Array:
        return penalties[sites] * _breach(loads[sites] + added, task.least[sites], task.most[sites]) - fines[sites]

    shifts = changes + extra_fine(np.arange(task.k)[:, None], task.demand) + extra_fine(labels, -task.demand)
    site, row = divmod(int(shifts.argmin()), len(labels))
    rows = np.arange(len(labels))
    if len(rows) > _SWAPPING_ROWS:
        rows = np.argpartition(shifts.min(axis=0), _SWAPPING_ROWS)[:_SWAPPING_ROWS]
    homes = labels[rows]
    demand = task.demand[rows]
    halves = changes[:, rows][homes] + extra_fine(homes[:, None], demand - demand[:, None])  # [a, b]: b replaces a
    swaps = halves + halves.T
    first, second = divmod(int(swaps.argmin()), len(rows))
    if swaps[first, second] < shifts[site, row]:
        return [(rows[first], homes[second]), (rows[second], homes[first])]
    return [(row, site)] if shifts[site, row] < np.inf else []


def _breach(loads: Array, least: Array, most: Array) -> Array:
    return np.maximum(np.maximum(loads - most, least - loads), 0)


def pack_greedily(demand: Array, least: float, most: Array, routes: NDArray[np.bool_] | None = None) -> Ints | None:
    """Bin-pack the rows, largest first, with loads from `least` to `most` (k,). None if this rule finds no labels.

    Each row goes to the emptiest site that it fits, or else to the first. `routes` (k, n) says where a row may go.
    """
    order = np.argsort(-demand, kind="stable")
    if routes is not None:
        order = order[np.argsort(routes.sum(axis=0)[order], kind="stable")]  # rows with little choice go first
    rounding = len(demand) * EPS
    room = most * (1 + rounding)
    for place in (_to_emptiest, _to_first):
        labels = np.empty(len(demand), dtype=np.intp)
        placed = place(demand[order].tolist(), room, None if routes is None else routes.T[order])
        if placed is not None:
            labels[order] = placed
            loads = np.bincount(labels, demand, len(most))
            if ((loads >= least * (1 - rounding)) & (loads <= room)).all():
                return labels
    return None


def _to_emptiest(demand: list[float], room: Array, routes: NDArray[np.bool_] | None) -> list[int] | None:
    """Even out the loads, which suits a least size."""
    limit = room.tolist()
    heap = [(0.0, site) for site in range(len(room))]
    labels = []
    for row, amount in enumerate(demand):
        passed = []
        while heap and (heap[0][0] + amount > limit[heap[0][1]] or not (routes is None or routes[row, heap[0][1]])):
            passed.append(heapq.heappop(heap))
        if not heap:
            return None
        load, site = heap[0]
        heapq.heapreplace(heap, (load + amount, site))
        labels.append(site)
        for entry in passed:
            heapq.heappush(heap, entry)
    return labels


def _to_first(demand: list[float], room: Array, routes: NDArray[np.bool_] | None) -> list[int] | None:
    """Fill one site after another, which suits a tight greatest size."""
    left = room.copy()
    labels = []
    for row, amount in enumerate(demand):
        fits = left >= amount if routes is None else (left >= amount) & routes[row]
        site = int(fits.argmax())
        if not fits[site]:
            return None
        left[site] -= amount
        labels.append(site)
    return labels
