"""Synthetic data sets with known groups: blobs, moons, rings and noise."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import pdist

from explorer_core.arrays import Array, Ints
from explorer_core.spec import GeneratorOptions

Points = tuple[Array, Ints]
OUTLIER = -1


@dataclass(frozen=True)
class PointGenerator:
    """A named way to draw synthetic points. `k` is None if the number of groups asked for decides it."""

    title: str
    draw: Callable[[GeneratorOptions, np.random.Generator], Points]
    k: int | None = None
    separable: bool = True


def generate(shape: str, recipe: GeneratorOptions) -> dict[str, Any]:
    """Draw points of one of the SHAPES. Return their columns, with `group`, which says where each came from."""
    X, groups = SHAPES[shape].draw(recipe, np.random.default_rng(recipe.seed))
    names = list("xyz"[: X.shape[1]]) if X.shape[1] <= 3 else [f"x{i + 1}" for i in range(X.shape[1])]
    frame = dict(zip(names, X.round(6).T, strict=True))
    if SHAPES[shape].separable:
        frame["group"] = np.array([*"ABCDEFGHIJKLMNOPQRSTUVWXYZ", "outlier"])[groups]
    return frame


def _centres(recipe: GeneratorOptions, rng: np.random.Generator) -> Array:
    """Return the groups' centres: the most even of many random layouts, stretched to the separation asked for."""
    layouts = rng.uniform(-1, 1, (200, recipe.groups, recipe.dimensions))
    if recipe.groups == 1:
        return np.zeros_like(layouts[0])
    layout = max(layouts, key=lambda centres: pdist(centres).min() / pdist(centres).max())
    return (layout - layout.mean(axis=0)) * recipe.separation / pdist(layout).min()


def _blobs(recipe: GeneratorOptions, rng: np.random.Generator) -> Points:
    groups = np.arange(recipe.n) % recipe.groups
    return _centres(recipe, rng)[groups] + rng.normal(size=(recipe.n, recipe.dimensions)), groups


def _unequal(recipe: GeneratorOptions, rng: np.random.Generator) -> Points:
    centres, spreads = _centres(recipe, rng), np.geomspace(1.7, 0.4, recipe.groups)
    groups = rng.choice(recipe.groups, recipe.n, p=spreads**1.5 / (spreads**1.5).sum())
    return centres[groups] + spreads[groups, None] * rng.normal(size=(recipe.n, recipe.dimensions)), groups


def _stretched(recipe: GeneratorOptions, rng: np.random.Generator) -> Points:
    centres, groups = _centres(recipe, rng), np.arange(recipe.n) % recipe.groups
    along = rng.normal(size=recipe.dimensions)
    noise = 0.5 * rng.normal(size=(recipe.n, recipe.dimensions))
    return centres[groups] + noise + 2.2 * rng.normal(size=(recipe.n, 1)) * along / np.linalg.norm(along), groups


def _outliers(recipe: GeneratorOptions, rng: np.random.Generator) -> Points:
    """Draw blobs, and move one point in a hundred far out."""
    X, groups = _blobs(recipe, rng)
    far = rng.normal(size=(max(1, recipe.n // 100), recipe.dimensions))
    reach = 3 * np.linalg.norm(X, axis=1).max() * rng.uniform(0.8, 1.2, (len(far), 1))
    X[-len(far) :], groups[-len(far) :] = far / np.linalg.norm(far, axis=1, keepdims=True) * reach, OUTLIER
    return X, groups


def _moons(recipe: GeneratorOptions, rng: np.random.Generator) -> Points:
    groups, angle = np.arange(recipe.n) % 2, rng.uniform(0, np.pi, recipe.n)
    arc = np.column_stack([np.cos(angle), np.sin(angle)])
    return _blurred(2 * np.where(groups[:, None], [1, 0.5] - arc, arc), recipe, rng), groups


def _rings(recipe: GeneratorOptions, rng: np.random.Generator) -> Points:
    groups, angle = np.arange(recipe.n) % 2, rng.uniform(0, 2 * np.pi, recipe.n)
    return _blurred((1 + groups[:, None]) * np.column_stack([np.cos(angle), np.sin(angle)]), recipe, rng), groups


def _blurred(curves: Array, recipe: GeneratorOptions, rng: np.random.Generator) -> Array:
    """Add Gaussian noise to points (n, 2) on two curves that are a unit apart."""
    X = rng.normal(size=(recipe.n, recipe.dimensions))
    X[:, :2] += recipe.separation * curves[:, : recipe.dimensions]
    return X


def _uniform(recipe: GeneratorOptions, rng: np.random.Generator) -> Points:
    return rng.uniform(0, 10, (recipe.n, recipe.dimensions)), np.zeros(recipe.n, dtype=np.intp)


SHAPES = {
    "blobs": PointGenerator("Blobs", _blobs),
    "unequal": PointGenerator("Unequal blobs", _unequal),
    "stretched": PointGenerator("Stretched blobs", _stretched),
    "outliers": PointGenerator("Blobs with outliers", _outliers),
    "moons": PointGenerator("Moons", _moons, k=2),
    "rings": PointGenerator("Rings", _rings, k=2),
    "uniform": PointGenerator("Uniform noise", _uniform, k=5, separable=False),
}
