"""Small problems of coverage, and their optima by brute force and by an integer programme."""

from itertools import combinations

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import haversine_distances

VARIANTS = ("rows", "weights", "candidates", "fixed", "globe", "table")


def case(variant, seed, n, k=3, reach=0.22):
    """Return `cluster`'s arguments, and the distances (n, f + m) to the fixed sites and the places, found apart."""
    rng = np.random.default_rng(seed)
    X = rng.random((n, 2))
    options = {"X": X, "k": k, "objective": "coverage", "radius": reach}
    if variant == "rows":
        return options, cdist(X, X)
    weights = rng.lognormal(size=n) * (rng.random(n) > 0.1)
    options["sample_weight"] = weights if seed % 2 else np.ceil(10 * weights)
    if variant == "weights":
        return options, cdist(X, X[weights > 0])
    sites = rng.random((n // 2, 2))
    if variant == "candidates":
        return options | {"candidates": sites}, cdist(X, sites)
    options["k"] += 1
    if variant == "fixed":
        return options | {"fixed": sites[:1]}, cdist(X, np.vstack([sites[:1], X[weights > 0]]))
    if variant == "globe":  # across the 180th meridian
        X, sites = (20 * places + [40, 170] for places in (X, sites))
        options |= {
            "X": X,
            "distance": "haversine",
            "radius": 1800 * reach,
            "fixed": sites[:1],
            "candidates": sites[1:],
        }
        return options, 6371.0088 * haversine_distances(np.radians(X), np.radians(sites))
    table = np.ceil(100 * cdist(X, sites))  # whole numbers, so that some equal the radius
    return options | {"X": table, "distance": "precomputed", "radius": round(100 * reach), "fixed": [0]}, table


def tangled(seed, n, m, k):
    """Return the same for a table with no geometry, whose relaxation leaves a gap that only branching closes."""
    rng = np.random.default_rng(seed)
    table = rng.integers(1, 11, (n, m)).astype(float)
    options = {"X": table, "k": k, "objective": "coverage", "distance": "precomputed", "radius": 2}
    return options | {"sample_weight": 1 + rng.random(n)}, table


def _parts(options, distances):
    return options.get("sample_weight", np.ones(len(distances))), len(options.get("fixed", ()))


def by_brute_force(options, distances):
    """Return the least weight uncovered, and the least sum of trips among the plans that have it."""
    weights, fixed = _parts(options, distances)
    plans = combinations(range(fixed, distances.shape[1]), options["k"] - fixed)
    trips = (distances[:, [*range(fixed), *plan]].min(axis=1) for plan in plans)
    return min((round(weights @ (trip > options["radius"]), 9), weights @ trip) for trip in trips)


def by_integer_programme(options, distances):
    """Return the least weight uncovered, by Church and ReVelle's model."""
    weights, fixed = _parts(options, distances)
    n, m = distances.shape
    is_site = np.arange(m + n) < m
    covered = LinearConstraint(np.hstack([distances <= options["radius"], -np.eye(n)]), lb=0)
    constraints = [covered, LinearConstraint(is_site, ub=options["k"])]
    bounds = Bounds(np.arange(m + n) < fixed, 1)
    gains = np.concatenate([np.zeros(m), weights])
    solved = milp(-gains, integrality=is_site, bounds=bounds, constraints=constraints, options={"mip_rel_gap": 0})
    return weights.sum() + solved.fun
