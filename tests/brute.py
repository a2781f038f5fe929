"""The true optimum of tiny inputs, by trying everything. Shares no code with the product."""

from functools import cache
from itertools import combinations

import numpy as np


def optimum(X, k, objective, on_rows=False):
    """The least cost of k sites. Free sites take a second at about 9 points."""
    X = np.asarray(X, dtype=float).reshape(len(X), -1)
    if on_rows or objective == "medoids":
        D = np.linalg.norm(X[:, None] - X, axis=2)
        r = np.array([D[list(rows)].min(axis=0) for rows in combinations(range(len(X)), k)])
        return float((r.max(axis=1) if objective == "center" else (r ** (1 + (objective == "means"))).sum(1)).min())

    one = {"means": squared_error, "median": median_cost, "center": ball_radius}[objective]
    combine = max if objective == "center" else sum

    @cache
    def best(rows, parts):
        if len(rows) <= parts:
            return 0.0
        if parts == 1:
            return one(X[list(rows)] - X[rows[0]])
        others = (rest for size in range(1, len(rows)) for rest in combinations(rows[1:], size))
        return min(
            combine([best(tuple(i for i in rows if i not in rest), 1), best(rest, parts - 1)]) for rest in others
        )

    return float(best(tuple(range(len(X))), k))


def squared_error(points):
    return ((points - points.mean(axis=0)) ** 2).sum()


def median_cost(points):
    """The best of the rows and of Newton's method on Σ √(r² + ε²), with ε shrinking to nothing."""
    on_a_row = np.linalg.norm(points[:, None] - points, axis=2).sum(axis=1)
    scale = on_a_row.min()
    towards = points - points[on_a_row.argmin()]
    r = np.linalg.norm(towards, axis=1)
    if np.linalg.norm((towards[r > 0] / r[r > 0, None]).sum(axis=0)) <= (r == 0).sum() + 1e-12:
        return scale
    points, site = towards / scale, np.zeros(points.shape[1])
    lengths = 0.5 ** np.arange(30)
    for epsilon in np.repeat([1e-1, 1e-2, 1e-4, 1e-6, 1e-9], 3):
        away = site - points
        r = np.sqrt((away**2).sum(axis=1) + epsilon**2)
        hessian = (1 / r).sum() * (1 + 1e-13) * np.eye(len(site)) - (away.T / r**3) @ away
        tries = site - lengths[:, None] * np.linalg.solve(hessian, (1 / r) @ away)
        site = tries[np.sqrt(((tries[:, None] - points) ** 2).sum(axis=2) + epsilon**2).sum(axis=1).argmin()]
    return scale * min(1.0, np.linalg.norm(points - site, axis=1).sum())


def ball_radius(points):
    """The best centre among those of the spheres through 2 to d + 1 of the points."""
    radius = np.linalg.norm(points - points[0], axis=1).max()
    for size in range(2, min(len(points), points.shape[1] + 1) + 1):
        corners = points[np.array(list(combinations(range(len(points)), size)))]
        edges = corners[:, 1:] - corners[:, :1]
        centres = corners[:, 0] + (np.linalg.pinv(edges) @ (edges**2).sum(axis=2, keepdims=True))[..., 0] / 2
        radius = min(radius, np.linalg.norm(centres[:, None] - points, axis=2).max(axis=1).min())
    return radius
