"""The most that any free site can save at given prices, by cutting the box around the points into smaller ones."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from explorer_core.arrays import Array
from explorer_core.checker.aggregates import Aggregates
from explorer_core.checker.boxes import halves, reduced_cost_bounds
from explorer_core.checker.lagrangian import Path
from explorer_core.runtime.pausing import Work

_MAX_DEPTH = 200
_KEPT = 6_000  # promising sites


@dataclass(frozen=True, eq=False)
class Searched:
    """No site saves more than `ceiling`, as the tree `splits` shows. `sites` (m, q) save about `saved` (m,).

    It is `complete` unless it ran out of boxes.
    """

    ceiling: float
    splits: NDArray[np.bool_]
    sites: Array
    saved: Array
    complete: bool


def search(
    cells: Aggregates, power: float, prices: Array, path: Path, known: float, slack: float, most: int
) -> Work[Searched]:
    """Cut boxes, `most` in all, until none might save `slack` more than the best site met or the `known` saving."""
    boxes, ceiling, complete = cells.box[None], 0.0, True
    splits: list[NDArray[np.bool_]] = []
    sites, saved = boxes[:0, 0], np.empty(0)
    while len(boxes):
        parts = []
        for part in reduced_cost_bounds(cells, power, prices, boxes, path):
            parts.append(part)
            yield
        highest, central = (-np.concatenate(column) for column in zip(*parts, strict=True))
        known = max(known, central.max())
        sites, saved = np.concatenate([sites, boxes.mean(axis=1)]), np.concatenate([saved, central])
        if len(saved) > _KEPT:
            kept = np.argpartition(-saved, _KEPT)[:_KEPT]
            sites, saved = sites[kept], saved[kept]
        # Once a box is left whole, nothing is gained by cutting lower ones.
        cut = highest > max(known + slack, ceiling)
        most -= len(boxes)
        room = max(most, 0) // 6 if len(splits) < _MAX_DEPTH else 0
        if cut.sum() > room:
            cut &= highest > np.sort(highest)[-room - 1]
            complete = False
        ceiling = max(ceiling, highest[~cut].max(initial=0))
        splits.append(cut)
        boxes = halves(boxes[cut])
    return Searched(float(ceiling), np.concatenate(splits), sites, saved, complete)
