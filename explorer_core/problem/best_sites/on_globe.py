"""A cluster's site on the globe, under any objective, by solving it again and again on a flat map.

The map is the azimuthal equidistant one around the site so far. It keeps each distance from that site and stretches
all others, so the best site on the map costs no more on the globe than the one before (majorisation-minimisation).
"""

from typing import TYPE_CHECKING

import numpy as np

from explorer_core.arrays import Array
from explorer_core.problem import globe
from explorer_core.runtime.resumable import Work

if TYPE_CHECKING:
    from explorer_core.problem.problem import Problem

_MAPS = 60  # a country needs about 4, and a hemisphere dozens
_ARRIVED = 1e-9  # a step this share of the cluster's reach is the last
_ROUNDING = 1e-15  # radians: the doubt in a unit vector
_WIDE = 1.0  # radians of reach: well short of a hemisphere, beyond which there can be many resting places
_TRIED = 200  # places all over the globe, as other starts for a wide cluster
_RESTARTS = 3  # the best of those are followed
_EVALUATION_ROWS = 2_000  # about so many rank them


def best_site(cluster: "Problem") -> Work[Array]:
    """The best site (2,), in degrees, for one cluster. For a cluster wider than a hemisphere, a good one."""
    vectors = cluster.flat_rows
    site = yield from _descend(cluster, vectors[0])
    if (vectors @ site).min() < np.cos(_WIDE):
        found = [site]
        sample = cluster.subset(slice(None, None, 1 + len(vectors) // _EVALUATION_ROWS))
        for start in _cheapest_first(sample, _spread_evenly(_TRIED))[:_RESTARTS]:
            site = yield from _descend(cluster, start)
            found.append(site)
        site = _cheapest_first(cluster, np.array(found))[0]
    rows = np.flatnonzero((vectors == site).all(axis=1))  # the way back to degrees would round a site off its row
    return cluster.X[rows[0]] if len(rows) else globe.to_degrees(site[None])[0]


def _descend(cluster: "Problem", site: Array) -> Work[Array]:
    """The unit vector (3,) at which the steps from this one come to rest."""
    vectors = cluster.flat_rows
    for _ in range(_MAPS):
        axes = np.linalg.svd(site[None])[2][1:]  # two directions across the globe at the site
        points = _to_map(vectors, site, axes)
        step = yield from cluster.objective.placing(points, cluster.sample_weight)
        rows = np.flatnonzero((points == step).all(axis=1))
        site = vectors[rows[0]] if len(rows) else _from_map(step, site, axes)
        if np.abs(step).max() <= _ARRIVED * np.abs(points).max() + _ROUNDING:
            break
        yield
    return site


def _cheapest_first(cluster: "Problem", sites: Array) -> Array:
    costs = [cluster.total(arcs**2) for arcs in globe.arcs_between(sites, cluster.flat_rows)]
    return sites[np.argsort(costs, kind="stable")]


def _to_map(vectors: Array, centre: Array, axes: Array) -> Array:
    """Places (m, 2) on the map, in radians. The antipode lies in every direction, and is put along the first."""
    across = (vectors - centre) @ axes.T
    sines = np.hypot(*across.T)
    angles = np.arctan2(sines, vectors @ centre)
    across[sines == 0, 0] = 1
    return across * (angles / np.where(sines == 0, 1, sines))[:, None]


def _from_map(point: Array, centre: Array, axes: Array) -> Array:
    angle = np.hypot(*point)
    return np.cos(angle) * centre + np.sinc(angle / np.pi) * (point @ axes)


def _spread_evenly(count: int) -> Array:
    """Unit vectors (count, 3) on a Fibonacci spiral."""
    heights = (2 * np.arange(count) + 1) / count - 1
    turns = np.pi * (3 - np.sqrt(5)) * np.arange(count)
    across = np.sqrt(1 - heights**2)
    return np.column_stack([across * np.cos(turns), across * np.sin(turns), heights])
