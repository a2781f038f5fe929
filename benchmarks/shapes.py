"""Clustering by connection beside k-means and scikit-learn's spectral clustering, and the offer of it.

`--quick` takes fewer sets of noise and a tenth of the rows.
"""

import sys
import time
import warnings
from collections.abc import Iterable, Iterator

import numpy as np
from sklearn.cluster import SpectralClustering
from sklearn.datasets import make_circles, make_moons

from benchmarks.common import DATA, header, row
from explorer_core import choose_k, cluster, load
from explorer_core.analysis.contingency import adjusted_rand
from explorer_core.analysis.curved_groups import counting_cut_groups
from explorer_core.arrays import Array, Ints
from explorer_core.data.generators import SHAPES
from explorer_core.runtime.resumable import finish
from explorer_core.spec import GeneratorOptions

QUICK = "--quick" in sys.argv
LABELLED = DATA.parent / "labelled"
USER_FILES = DATA.parent / "user-files"
TABLES = (
    "Mall_Customers.csv", "Wholesale customers data.csv", "marketing_campaign.csv", "penguins.csv", "faithful.csv",
    "iris.data", "seeds_dataset.txt", "winequality-red.csv", "world-happiness-report-2021.csv", "USArrests.csv",
)  # fmt: skip
FIRST_SEED = 100
PUBLISHED = ("atom", "jain", "lsun", "spiral", "aggregation", "hepta", "tetra", "twodiamonds", "r15")


def labelled(name: str) -> tuple[Array, Ints]:
    cells = np.loadtxt(LABELLED / f"{name}.csv", delimiter=",", skiprows=1, dtype=str)
    return cells[:, :-1].astype(float), np.unique(cells[:, -1], return_inverse=True)[1]


def spirals(points_per_arm: int) -> tuple[Array, Ints]:
    """Three arms of 1.2 turns, with points at even angles."""
    arms = np.arange(3).repeat(points_per_arm)
    radii = np.tile(np.linspace(1, 1 + 2.4 * np.pi, points_per_arm), 3)
    angles = radii + 2 * np.pi * arms / 3
    return radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]), arms


def grouped() -> Iterator[tuple[str, Array, Ints]]:
    for name in PUBLISHED if LABELLED.exists() else ():
        yield name, *labelled(name)
    for points_per_arm in (100, 60, 45):
        yield f"three spirals of {points_per_arm}", *spirals(points_per_arm)
    for noise in (0.06, 0.1, 0.13):
        X, sides = make_moons(500, noise=noise, random_state=100)
        yield f"moons, noise {noise}", X, sides
    X, rings = make_circles(500, noise=0.06, factor=0.5, random_state=100)
    yield "circles, noise 0.06", X, rings
    yield from awkward()


def awkward() -> Iterator[tuple[str, Array, Ints]]:
    """A stray has the class -1, and is not scored."""
    rng = np.random.default_rng(100)
    X, arms = spirals(70)
    yield "three spirals of 70, jittered", X + rng.normal(0, 0.08, X.shape), arms
    X, sides = make_moons(400, noise=0.06, random_state=101)
    copies = rng.integers(1, 30, len(X))
    yield "moons, each row up to 29 times", X.repeat(copies, axis=0), sides.repeat(copies)
    strays = rng.uniform(-6, 7, (12, 2))
    yield "moons and 12 strays", np.vstack([X, strays]), np.append(sides, np.full(len(strays), -1))
    pieces = np.arange(400) % 4
    corners = np.array([[0, 0], [0, 15], [60, 0], [60, 15]])
    yield "four pieces in two pairs", corners[pieces] + rng.normal(size=(400, 2)), pieces // 2


def peer(X: Array, k: int) -> Ints:
    with warnings.catch_warnings(action="ignore"):  # that the graph is in pieces
        return SpectralClustering(k, affinity="nearest_neighbors", random_state=0).fit_predict(X)


def accuracy() -> None:
    header("set", "k", "k-means", "SpectralClustering", "by connection", "neighbours", "advised k", "offers")
    for name, X, classes in grouped():
        k = int(classes.max()) + 1
        means = cluster(X, k)
        result = cluster(X, k, distance="shape")
        scored = classes >= 0
        found = (means.labels, peer(X, k), result.labels)
        scores = [f"{adjusted_rand(labels[scored], classes[scored]):.2f}" for labels in found]
        neighbours = getattr(result.problem.embedding, "neighbours", "")
        row(name, k, *scores, neighbours, choose_k(X, distance="shape").k, offered(X, k) or "nothing")


def offered(X: Array, k: int) -> int | None:
    return finish(counting_cut_groups(cluster(X, k, init="k-means++")))


def offers() -> None:
    """Each set is judged at another k, from 1 to 15, as the sidebar may hold any."""
    header("set", "sets", "right count", "wrong count", "no offer")

    def score(name: str, sets: Iterable[Array], right: int = 0) -> None:
        counts = [offered(X, 1 + i % 15) for i, X in enumerate(sets)]
        row(name, len(counts), counts.count(right), sum(n not in (right, None) for n in counts), counts.count(None))

    seeds = range(FIRST_SEED, FIRST_SEED + (10 if QUICK else 40))
    for noise in (0.04, 0.06, 0.08, 0.1):
        moons = (make_moons((200, 300, 500, 1_000)[i % 4], noise=noise, random_state=i)[0] for i in seeds)
        score(f"moons, noise {noise}", moons, 2)
    score("circles, noise 0.05", (make_circles(400, noise=0.05, factor=0.5, random_state=i)[0] for i in seeds), 2)
    rng = np.random.default_rng(FIRST_SEED)
    recipes = [GeneratorOptions((100, 300, 1_000)[i % 3], (2, 2, 3, 10)[i % 4], 2 + i % 7, 3.0 + i % 5) for i in seeds]
    for shape in ("uniform", "blobs", "outliers"):
        score(shape, (SHAPES[shape].draw(recipe, rng)[0] for recipe in recipes))
    if USER_FILES.exists():
        score("users' tables", (load(USER_FILES / name).X for name in TABLES))


def speed() -> None:
    header("rows", "by connection, CPU s", "adjusted Rand", "SpectralClustering, CPU s", "adjusted Rand")
    X, classes = make_moons(10_000 if QUICK else 100_000, noise=0.07, random_state=100)
    cells = []
    for labelling in (lambda: cluster(X, 2, distance="shape").labels, lambda: peer(X, 2)):
        start = time.process_time()
        labels = labelling()
        cells += [f"{time.process_time() - start:.1f}", f"{adjusted_rand(labels, classes):.2f}"]
    row(f"{len(X):,}", *cells)


if __name__ == "__main__":
    accuracy()
    offers()
    speed()
