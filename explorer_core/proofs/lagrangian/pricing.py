"""The pricing problem: the least reduced cost of any free site, by spatial branch and bound over boxes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from explorer_core.arrays import Array
from explorer_core.checker.aggregates import Aggregates
from explorer_core.checker.box_bound import central_sites, halves, reduced_cost_bounds
from explorer_core.checker.lagrangian_bound import Path
from explorer_core.runtime.resumable import Work

_MAX_DEPTH = 200  # past this a box is too small for float64 to halve
_KEPT = 6_000  # promising sites
_BOXES_PER_CUT = 6  # held in reserve: a cut makes two boxes, and must leave some for the levels below


@dataclass(frozen=True, eq=False)
class Priced:
    """No site's reduced cost is below `floor`, as the tree `splits` shows. `sites` (m, q) have about `reduced` (m,).

    It is `complete` unless it ran out of boxes.
    """

    floor: float
    splits: NDArray[np.bool_]
    sites: Array
    reduced: Array
    complete: bool


def price(
    coreset: Aggregates, power: float, multipliers: Array, path: Path, known: float, slack: float, most_boxes: int
) -> Work[Priced]:
    """Cut boxes until none might hold a reduced cost `slack` below the least met, or below the one `known`."""
    reduced_costs = partial(reduced_cost_bounds, coreset, power, multipliers, path=path)
    return search_boxes(coreset, reduced_costs, known, slack, most_boxes)


def search_boxes(
    coreset: Aggregates,
    reduced_costs: Callable[[Array], Iterator[tuple[Array, Array]]],
    known: float,
    slack: float,
    most_boxes: int,
) -> Work[Priced]:
    """`price`, for any function that bounds reduced costs as `reduced_cost_bounds` does. It gets each level in turn."""
    boxes = coreset.boxes
    boxes_left = most_boxes
    floor = np.inf
    complete = True
    splits: list[NDArray[np.bool_]] = []
    sites = boxes[:0, 0]
    reduced = np.empty(0)
    while len(boxes):
        parts = []
        for part in reduced_costs(boxes):
            parts.append(part)
            yield
        lowest, at_centres = (np.concatenate(column) for column in zip(*parts, strict=True))
        known = min(known, at_centres.min())
        sites = np.concatenate([sites, central_sites(coreset, boxes)])
        reduced = np.concatenate([reduced, at_centres])
        if len(reduced) > _KEPT:
            kept = np.argpartition(reduced, _KEPT)[:_KEPT]
            sites = sites[kept]
            reduced = reduced[kept]
        # Once a box is left whole, nothing is gained by cutting those with a higher bound.
        cut = lowest < min(known - slack, floor)
        boxes_left -= len(boxes)
        most_cuts = max(boxes_left, 0) // _BOXES_PER_CUT if len(splits) < _MAX_DEPTH else 0
        if cut.sum() > most_cuts:
            cut &= lowest < np.sort(lowest)[most_cuts]
            complete = False
        floor = min(floor, lowest[~cut].min(initial=np.inf))
        splits.append(cut)
        boxes = halves(boxes[cut])
    return Priced(float(floor), np.concatenate(splits), sites, reduced, complete)
