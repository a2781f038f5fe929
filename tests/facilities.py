"""Small problems with opening costs, and their optima by brute force and by an integer programme.

The optima share no code with the product.
"""

from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

VARIANTS = ("plain", "one cost", "weights", "existing", "closable", "table", "means", "outliers")


def drawn(variant, seed, n=24, m=8):
    """The arguments of `cluster`, but for k, with new sites on m candidates or columns."""
    rng = np.random.default_rng(seed)
    X = rng.random((n, 2)) * 10
    candidates = rng.random((m, 2)) * 10
    typical = n / m * rng.choice([0.5, 2, 6])
    stated = {"X": X, "objective": "median", "candidates": candidates, "opening_cost": typical * rng.uniform(0.2, 2, m)}
    if variant == "one cost":
        stated["opening_cost"] = typical
    if variant in ("weights", "existing"):
        stated["sample_weight"] = rng.lognormal(size=n) * (np.arange(n) > 1)
    if variant == "existing":
        stated["fixed"] = np.vstack([candidates[0], rng.random(2) * 10])
    if variant == "closable":  # two existing sites stand in towns that are candidates too
        candidates[:2] = candidates[2:4]
        stated["opening_cost"][:2] = 0, typical / 3
    if variant == "means":
        stated |= {"objective": "means", "opening_cost": 4 * stated["opening_cost"]}
    if variant == "outliers":
        stated["outliers"] = 3
    if variant == "table":
        table = np.where(rng.random((n, m)) < 0.15, np.inf, rng.integers(0, 12, (n, m)))
        table[:, 3] = 11
        stated |= {"X": table, "distance": "precomputed", "fixed": [1], "opening_cost": stated["opening_cost"].round()}
        del stated["candidates"]
    return stated


def as_table(stated):
    """Return the costs (sites, rows) with the fixed sites first, each site's opening cost, and how many are fixed."""
    X = stated["X"]
    fixed = list(stated.get("fixed", []))
    if stated.get("distance") == "precomputed":
        new = [column for column in range(X.shape[1]) if column not in fixed]
        distances = X.T[fixed + new]
        opening = np.broadcast_to(stated["opening_cost"], X.shape[1])[new]
    else:
        candidates = stated.get("candidates", X)
        distances = np.linalg.norm(np.array([*fixed, *candidates])[:, None] - X, axis=2)
        opening = np.broadcast_to(stated["opening_cost"], len(candidates))
    costs = distances ** (2 if stated["objective"] == "means" else 1) * stated.get("sample_weight", 1)
    return costs, np.concatenate([np.zeros(len(fixed)), opening]), len(fixed)


def by_brute_force(stated, k=None):
    """The least total over every choice of k sites, or of any number. There are no limits on size."""
    costs, opening, fixed = as_table(stated)
    kept = costs.shape[1] - stated.get("outliers", 0)
    counts = range(max(fixed, 1), len(costs) + 1) if k is None else [k]
    choices = [[*range(fixed), *new] for c in counts for new in combinations(range(fixed, len(costs)), c - fixed)]
    return min(np.sort(costs[sites].min(axis=0))[:kept].sum() + opening[sites].sum() for sites in choices)


def textbook_model(costs, opening, fixed=0, k=None, demand=None, least=0, most=None):
    """The arguments of `milp`: whether each site opens, and then whether it serves each row."""
    m, n = costs.shape
    each_site = sparse.eye(m)
    rules = [
        LinearConstraint(sparse.hstack([sparse.csr_array((n, m)), sparse.kron(np.ones((1, m)), sparse.eye(n))]), 1, 1),
        LinearConstraint(sparse.hstack([-sparse.kron(each_site, np.ones((n, 1))), sparse.eye(m * n)]), ub=0),
    ]
    if k is not None:
        rules.append(LinearConstraint(np.arange(m + m * n) < m, k, k))
    if most is not None:
        loads = sparse.kron(each_site, demand[None])
        rules.append(LinearConstraint(sparse.hstack([-sparse.diags(np.broadcast_to(most, m) * 1.0), loads]), ub=0))
        rules.append(LinearConstraint(sparse.hstack([-least * each_site, loads]), lb=0))
    routes = np.isfinite(costs).ravel()
    return {
        "c": np.concatenate([opening, np.where(routes, costs.ravel(), 0)]),
        "integrality": np.concatenate([np.ones(m), np.full(m * n, most is not None)]),
        "bounds": Bounds(np.arange(m + m * n) < fixed, np.concatenate([np.ones(m), routes])),
        "constraints": rules,
    }


def by_integer_programme(stated, k=None):
    costs, opening, fixed = as_table(stated)
    demand = stated.get("demand", np.ones(costs.shape[1]))
    model = textbook_model(costs, opening, fixed, k, demand, stated.get("min_size", 0), stated.get("max_size"))
    solved = milp(**model, options={"mip_rel_gap": 1e-9})
    assert solved.success
    return solved.fun


def with_capacities(seed, n, m=6):
    """A problem in which each candidate has its own capacity, and two coincide: a small cheap one and a large one."""
    rng = np.random.default_rng(seed)
    stated = drawn("plain", seed, n, m)
    demand = rng.integers(1, 5, n).astype(float) if seed % 2 else np.ones(n)
    most = (demand.sum() * rng.uniform(0.25, 0.5, m)).round()
    stated["candidates"][0] = stated["candidates"][1]
    most[0] = most[1] // 2
    stated["opening_cost"][0] = stated["opening_cost"][1] / 3
    return stated | {"demand": demand, "max_size": most}
