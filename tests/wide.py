"""Small files of embeddings and of curved groups, each with its rows' true groups."""

import numpy as np


def moons_csv(n=200, seed=0):
    rng = np.random.default_rng(seed)
    moon = np.arange(n) % 2
    angle = rng.uniform(0, np.pi, n)
    xy = np.column_stack([np.cos(angle), np.sin(angle)])
    xy[moon == 1] = [1, 0.5] - xy[moon == 1]
    xy += rng.normal(0, 0.04, xy.shape)
    return "x,y\n" + "".join(f"{x:.4f},{y:.4f}\n" for x, y in xy), moon


def embeddings_csv(n=160, seed=0):
    """Eight directions, at lengths so unequal that straight-line distance misses them."""
    topic = np.arange(n) % 8
    rng = np.random.default_rng(seed)
    vectors = (np.eye(32)[topic] + rng.normal(0, 0.08, (n, 32))) * rng.uniform(0.05, 5, (n, 1))
    lines = [f'Text number {i} of many,{i % 7}.5,"{vector.round(5).tolist()}"\n' for i, vector in enumerate(vectors)]
    return "text,price,vector\n" + "".join(lines), topic
