"""Tiny problems with limits on size, and their true optima by trying every labelling."""

from functools import cache
from itertools import combinations, product

import numpy as np
from scipy.optimize import minimize

from explorer_core import InputError
from explorer_core.problem.validate_problem import make_problem

PLACINGS = ("free", "free globe", "rows", "rows globe", "candidates", "candidates globe", "table")
CASES = [(placing, seed) for placing in PLACINGS for seed in range(8)]


@cache
def case(placing, seed):
    """Arguments of `cluster` that pass its checks, and their optimum, which is infinite if nothing keeps the limits."""
    rng = np.random.default_rng([PLACINGS.index(placing), seed])
    while True:
        arguments = _arguments(placing, seed, rng)
        try:
            make_problem(**arguments)
        except InputError:
            continue
        return arguments, _optimum(placing, **arguments)


@cache
def lopsided_case(placing, seed):
    """Like `case`, for 6 to 8 rows whose weights differ up to a millionfold. The limits can always be kept, as the
    greatest size is the largest load of some labels: with an even seed, that of the heaviest row alone."""
    rng = np.random.default_rng([PLACINGS.index(placing), seed, 1])
    n = 6 + seed % 3
    k = int(rng.integers(2, 4))
    X = rng.uniform((45, 0), (55, 20), (n + 4, 2))
    weights = 10 ** rng.uniform(0, (2, 4, 6)[seed // 3 % 3], n)
    loads = np.bincount(1 + np.arange(n - 1) % (k - 1), weights[1:])
    weights[0] = max(loads.max(), weights[0]) if seed % 2 == 0 else loads.max() * rng.random()
    arguments = {"X": X[:n], "k": k, "objective": ("means", "median")[seed // 2 % 2], "on_rows": "rows" in placing}
    arguments |= {"distance": "haversine" if "globe" in placing else "euclidean", "fixed": None}
    if "candidates" in placing:
        arguments["candidates"] = X[n:]
    if placing == "table":
        arguments |= {"X": rng.random((n, 4)), "distance": "precomputed"}
    arguments |= {"sample_weight": weights, "demand": weights, "min_size": 0}
    arguments["max_size"] = max(weights[0], loads.max()) * (1 if seed % 2 == 0 else 1.05)
    optimum = _optimum(placing, **arguments | {"max_size": arguments["max_size"] * (1 + 1e-14)})
    return arguments, optimum


def _arguments(placing, seed, rng):
    n = 6
    k = int(rng.integers(2, 4))
    fixed = int(rng.random() < 0.4)

    def places(count):
        if "globe" in placing:
            return np.column_stack([rng.uniform(50, 89, count), rng.uniform(150, 230, count)])
        return rng.integers(5, size=(count, 2)) + 0.0 if seed == 7 else rng.normal(size=(count, 2))

    arguments = {"X": places(n), "k": k, "objective": ("means", "median")[seed % 2], "on_rows": "rows" in placing}
    arguments["distance"] = "haversine" if "globe" in placing else "euclidean"
    arguments["fixed"] = places(1) if fixed else None
    if "candidates" in placing:
        arguments["candidates"] = places(4)
    if placing == "table":
        table = np.where(rng.random((n, 4)) < 0.1, np.inf, rng.random((n, 4)))
        arguments |= {"X": table, "distance": "precomputed", "fixed": [2] if fixed else None}
    weights = rng.integers(4, size=n) * rng.uniform(1, 1.5, n) if seed & 2 else np.ones(n)
    demand = rng.integers(4, size=n) + 0.0 if seed & 4 else weights
    most = np.ceil(demand.sum() / k) + rng.integers(2)
    if placing == "table" or "candidates" in placing:
        most = most + rng.integers(-1, 2, 4 + fixed * (placing != "table")) if rng.random() < 0.6 else most
    least = demand.sum() // k - 1 if rng.random() < 0.5 else 0
    sizes = {"min_size": max(least, 0), "max_size": most}
    return arguments | sizes | {"sample_weight": weights if seed & 2 else None, "demand": demand}


def _optimum(placing, X, k, objective, distance, fixed, sample_weight, demand, min_size, max_size, **others):
    n = len(X)
    weights = np.ones(n) if sample_weight is None else sample_weight
    f = 0 if fixed is None else 1

    def terms(site):
        r = X[:, site] if placing == "table" else _distances(X, site, distance)
        costs = weights * np.where(weights > 0, r, 0) ** (2 if objective == "means" else 1)
        return np.where(np.isinf(r) & (demand > 0), np.inf, costs)

    @cache
    def free_cost(rows):
        rows = list(rows)
        if not weights[rows].any():
            return 0.0
        start = np.average(X[rows], axis=0, weights=weights[rows])
        if objective == "means" and distance == "euclidean":
            return terms(start)[rows].sum()
        options = {"xatol": 1e-3, "fatol": np.inf}
        found = minimize(lambda site: terms(site)[rows].sum(), start, method="Nelder-Mead", options=options)
        return min(found.fun, *(terms(site)[rows].sum() for site in X[rows]))

    labellings = np.array(list(product(range(k), repeat=n)))
    members = labellings[:, None] == np.arange(k)[:, None]
    loads = members @ demand
    full = (loads >= min_size).all(axis=1)
    if "free" in placing:
        costs = [
            (terms(fixed[0])[clusters[0]].sum() if f else 0)
            + sum(free_cost(tuple(np.flatnonzero(c))) for c in clusters[f:])
            for clusters in members[full & (loads <= max_size).all(axis=1)]
        ]
        return min(costs, default=np.inf)
    if placing == "table":
        spots = [*(fixed or []), *(column for column in range(4) if [column] != fixed)]
        most = np.broadcast_to(max_size, 4)[spots]
    else:
        spots = [*([] if fixed is None else fixed), *others.get("candidates", X[weights > 0])]
        most = np.broadcast_to(max_size, len(spots))
    table = np.array([terms(spot) for spot in spots])
    best = np.inf
    for new in combinations(range(f, len(spots)), k - f):
        chosen = [*range(f), *new]
        kept = labellings[full & (loads <= most[chosen]).all(axis=1)]
        best = min(best, table[chosen][kept, np.arange(n)].sum(axis=1).min(initial=np.inf))
    return best


def _distances(X, site, distance):
    if distance == "euclidean":
        return np.linalg.norm(X - site, axis=1)
    (latitudes, longitudes), (latitude, longitude) = np.radians(X).T, np.radians(site)
    across = np.cos(latitudes) * np.cos(latitude) * np.sin((longitudes - longitude) / 2) ** 2
    return 2 * 6371.0088 * np.arcsin(np.sqrt(np.clip(np.sin((latitudes - latitude) / 2) ** 2 + across, 0, 1)))
