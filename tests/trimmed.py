"""Tiny problems with outliers and every other ability, and their optima by trying everything."""

from functools import cache
from itertools import combinations

import numpy as np

from tests.brute import ball_radius


def random_case(seed, objective, sites, distance="euclidean", n=8):
    """Return the arguments of `cluster`. The seed decides the weights, the outliers and any fixed site."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 2)) * rng.choice([1, 1, 6], size=(n, 1))
    places = 2 * rng.normal(size=(6, 2))
    case = {"X": X, "k": 2, "objective": objective, "distance": distance, "outliers": [1, 2, 0.3][seed % 3]}
    if seed % 2:
        case["sample_weight"] = rng.integers(2, 7, n) * (np.arange(n) != seed % 11)
    if seed % 4 >= 2:
        case |= {"k": 3, "fixed": [5] if distance == "precomputed" else places[5:]}
    if distance == "precomputed":
        case["X"] = np.linalg.norm(X[:, None] - places, axis=2) * rng.uniform(1, 2, (n, 6))
    elif sites == "candidates":
        case["candidates"] = places[:5]
    case["on_rows"] = sites == "rows"
    return case


def allowed_sets(weights, outliers):
    """Every set of rows that may be set aside, as a mask a row."""
    masks = ((np.arange(2 ** len(weights))[:, None] >> np.arange(len(weights))) & 1).astype(bool)
    return masks[masks.sum(axis=1) <= outliers if outliers >= 1 else masks @ weights <= outliers * weights.sum() + 1e-9]


def distances(first, second, distance):
    if distance == "haversine":
        (a, b), (c, d) = np.radians(first).T[:, :, None], np.radians(second).T[:, None]
        return (
            2
            * 6371.0088
            * np.arcsin(np.sqrt(np.sin((a - c) / 2) ** 2 + np.cos(a) * np.cos(c) * np.sin((b - d) / 2) ** 2))
        )
    if distance == "cosine":
        first, second = (each / np.linalg.norm(each, axis=1, keepdims=True) for each in (first, second))
    return np.linalg.norm(first[:, None] - second, axis=2)


def cost_of(r, weights, objective):
    """The cost of rows at the distances r (…, n)."""
    r = np.where(weights > 0, r, 0)
    return r.max(axis=-1) if objective == "center" else r ** (1 + (objective == "means")) @ weights


def optimum(case):
    """The least cost. Free sites must be Euclidean."""
    X, objective, distance = np.asarray(case["X"]), case["objective"], case.get("distance", "euclidean")
    weights = np.asarray(case.get("sample_weight", np.ones(len(X))), dtype=float)
    fixed = case.get("fixed", [])
    new = case["k"] - len(fixed)
    aside = allowed_sets(weights, case["outliers"])
    caps = np.full(len(X), np.inf)
    if len(fixed):
        caps = (X[:, fixed] if distance == "precomputed" else distances(X, fixed, distance)).min(axis=1)
    if distance == "precomputed":
        table = X
    elif case.get("on_rows") or "candidates" in case:
        table = distances(X, case.get("candidates", X[weights > 0]), distance)
    else:
        return _free_optimum(X, weights, caps, new, objective, aside)
    served = (table[:, list(each)].min(axis=1, initial=np.inf) for each in combinations(range(table.shape[1]), new))
    return min(cost_of(np.where(aside, 0, np.minimum(r, caps)), weights, objective).min() for r in served)


def _free_optimum(X, weights, caps, new, objective, aside):
    combine = max if objective == "center" else sum

    @cache
    def one_site(rows):
        points, w = X[list(rows)], weights[list(rows)]
        if len(rows) < 2:
            return 0.0
        if objective == "center":
            return ball_radius(points)
        site = w @ points / w.sum()
        for _ in range(60 * (objective == "median")):
            pull = w / np.maximum(np.linalg.norm(points - site, axis=1), 1e-12)
            site = pull @ points / pull.sum()
        return cost_of(distances(np.vstack([site, points]), points, "euclidean"), w, objective).min()

    @cache
    def best(rows, parts):
        if not rows:
            return 0.0
        if not parts:
            return cost_of(caps[list(rows)], weights[list(rows)], objective)
        groups = (group for size in range(len(rows) + 1) for group in combinations(rows, size))
        return min(
            combine([one_site(group), best(tuple(i for i in rows if i not in group), parts - 1)]) for group in groups
        )

    return min(best(tuple(np.flatnonzero(~mask & (weights > 0)).tolist()), new) for mask in aside)
