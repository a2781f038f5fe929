"""The optimum for a few rows with weights, fixed sites or on the globe, by trying every site that could be best.

It shares no code with the product. Points have two columns, or any number for a sum of costs.
"""

from itertools import combinations, product

import numpy as np

RADIUS = 6371.0088


def vectors(degrees):
    up, around = np.radians(degrees).T
    return np.column_stack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)])


def unit(points):
    return points / np.maximum(np.linalg.norm(points, axis=-1, keepdims=True), 1e-300)


def distances(sites, points, on_globe):
    chords = np.linalg.norm(sites[:, None] - points, axis=2)
    return 2 * RADIUS * np.arctan2(chords, np.linalg.norm(sites[:, None] + points, axis=2)) if on_globe else chords


def optimum(problem):
    """The cost of real sites, so never below the optimum; and above it only by what the iteration leaves."""
    on_globe = problem.distance == "haversine"
    embed = vectors if on_globe else np.asarray
    counted = problem.weights > 0
    points, weights = embed(problem.X[counted]), problem.weights[counted]
    is_sum, power = problem.objective.combine == "sum", problem.objective.power
    sites = _balanced(points, weights, power, on_globe) if is_sum else _circumcentres(points, on_globe)
    table = distances(np.vstack([points, sites]), points, on_globe)
    r = np.full((1, len(points)), np.inf)
    if problem.fixed is not None:
        r = distances(embed(problem.fixed), points, on_globe).min(axis=0, keepdims=True)
    for _ in range(problem.k - problem.fixed_count):
        r = np.minimum(r[:, None], table).reshape(-1, len(points))
    return float((r**power @ weights).min() if is_sum else r.max(axis=1).min())


def _balanced(points, weights, power, on_globe):
    """For each set of rows, where their pulls cancel: Weiszfeld's iteration."""
    shares = np.array(list(product((0, 1), repeat=len(points)))[1:]) * weights
    shares /= shares.max(axis=1, keepdims=True)
    sites = shares @ points / shares.sum(axis=1, keepdims=True)
    for _ in range(300):
        sites = unit(sites) if on_globe else sites
        r = np.maximum(distances(sites, points, on_globe), 1e-12)
        pulls = shares * r ** (power - 1) / (np.sin(r / RADIUS) + 1e-16 if on_globe else r)
        step = pulls @ points / pulls.sum(axis=1, keepdims=True) - sites
        sites = sites + step - (sites * (step * sites).sum(axis=1, keepdims=True) if on_globe else 0)
    return unit(sites) if on_globe else sites


def _circumcentres(points, on_globe):
    middles = np.array([(a + b) / 2 for a, b in combinations(points, 2)])
    a, b, c = np.array(list(combinations(points, 3))).transpose(1, 0, 2)
    if on_globe:
        normals = np.cross(b - a, c - a)
        return unit(np.vstack([middles, normals, -normals]))
    edges = np.stack([b - a, c - a], axis=1)
    return np.vstack([middles, a + (np.linalg.pinv(edges) @ (edges**2).sum(axis=2, keepdims=True))[..., 0] / 2])
