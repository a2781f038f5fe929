"""Bin packing, largest row first. It looks only at the limits and the routes, and not at what anything costs."""

import heapq

import numpy as np
from numpy.typing import NDArray

from explorer_core.arrays import Array, Ints
from explorer_core.problem.assignment.task import EPS


def pack_greedily(demand: Array, least: float, most: Array, routes: NDArray[np.bool_] | None = None) -> Ints | None:
    """Return labels (n,) with every load from `least` to `most` (k,), or None if this rule finds none.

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
