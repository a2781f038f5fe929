"""Small problems whose sites keep to places, and their optima by brute force. Shares no code with the product."""

from itertools import combinations

import numpy as np

FORMS = ("table", "candidates", "rows", "globe candidates", "globe rows")
OBJECTIVES = ("means", "median", "center")


def tiny(form, objective, seed):
    """The arguments of `cluster`. By the seed, they have weights (some 0), fixed sites, ties and missing routes."""
    rng = np.random.default_rng([seed, FORMS.index(form)])
    n = int(rng.integers(8, 25))
    m = int(rng.integers(7, 13))
    k = int(rng.integers(1, 6))
    existing = int(rng.integers(1, k + 1)) if seed % 3 == 1 else 0
    arguments = {"k": k, "objective": objective}
    if seed % 2:
        arguments["sample_weight"] = np.append(rng.choice([0, 0.01, 1, 2.5, 40], n - 7), rng.integers(1, 9, 7))
    if form == "table":
        X = rng.random((n, m)) * 20
        X = X.round() if seed % 4 < 2 else X
        if seed % 5 < 2:
            hidden = rng.permutation(m)[:k]
            missing = rng.random((n, m)) < 0.6
            missing[np.arange(n), rng.choice(hidden, n)] = False
            X[missing] = np.inf
        else:
            hidden = rng.permutation(m)
        return arguments | {"X": X, "distance": "precomputed", "fixed": hidden[:existing]}

    def places(count):
        if form.startswith("globe"):  # about a pole, or across the 180th meridian
            latitudes = rng.uniform(*[(70, 90), (-60, 60)][seed // 2 % 2], count)
            return np.column_stack([latitudes, (rng.uniform(100, 300, count) + 180) % 360 - 180])
        return rng.random((count, 2)) * 10 if seed % 4 < 2 else rng.integers(9, size=(count, 2)).astype(float)

    arguments |= {"X": places(n), "fixed": places(existing)}
    arguments["distance"] = "haversine" if form.startswith("globe") else "euclidean"
    return arguments | ({"on_rows": True} if form.endswith("rows") else {"candidates": places(m)})


def distances(arguments, sites):
    """From each of these sites to each row."""
    X = arguments["X"]
    if arguments["distance"] == "precomputed":
        return X.T[np.ravel(sites).astype(int)]
    if arguments["distance"] == "euclidean":
        return np.linalg.norm(sites[:, None] - X, axis=2)
    a = np.radians(sites)[:, None]
    b = np.radians(X)
    halves = np.sin((a - b) / 2) ** 2
    return 2 * 6371.0088 * np.arcsin(np.sqrt(halves[..., 0] + np.cos(a[..., 0]) * np.cos(b[:, 0]) * halves[..., 1]))


def cost(arguments, nearest):
    """Of rows at these distances (…, n) from their sites."""
    weights = arguments.get("sample_weight", np.ones(nearest.shape[-1]))
    r = nearest[..., weights > 0]
    if arguments["objective"] == "center":
        return r.max(axis=-1)
    return r ** (2 if arguments["objective"] == "means" else 1) @ weights[weights > 0]


def optimum(arguments):
    X = arguments["X"]
    if arguments["distance"] == "precomputed":
        places = np.arange(X.shape[1])
    else:
        places = arguments.get("candidates", X[arguments.get("sample_weight", np.ones(len(X))) > 0])
    fixed = arguments["fixed"]
    caps = distances(arguments, fixed).min(axis=0, initial=np.inf)
    choices = np.array(list(combinations(range(len(places)), arguments["k"] - len(fixed))), dtype=int)
    nearest = distances(arguments, places)[choices].min(axis=1, initial=np.inf)
    return float(cost(arguments, np.minimum(nearest, caps)).min())
