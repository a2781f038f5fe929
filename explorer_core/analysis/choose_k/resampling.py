"""Measures of each k from repeated clustering: the gap statistic, stability, density valleys and silhouette.

They ask what is in the data, so they use k-means whatever the objective.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist, pdist, squareform

from explorer_core.analysis.choose_k.density_valleys import separate_groups
from explorer_core.analysis.contingency import adjusted_rand
from explorer_core.analysis.silhouette import mean_silhouette
from explorer_core.arrays import Array, Ints
from explorer_core.geometry.pca import leading_axes
from explorer_core.geometry.plane_view import sample_rows
from explorer_core.phrases import count
from explorer_core.problem.euclidean import nearest
from explorer_core.problem.problem import Problem
from explorer_core.solvers.lloyd import polish
from explorer_core.solvers.seeding import kmeans_plus_plus

MAX_POINTS = 1_000
MAX_AXES = 10  # groups differ along the leading axes; many more would bury them in noise
FEWEST_POINTS = 16
_TRIES = 6  # rows tried for each new site


@dataclass(frozen=True)
class Resampled:
    """What resampling says of one k.

    `gap` is Tibshirani, Walther and Hastie's statistic: the mean log cost of uniform noise less the log cost of the
    data. `stability` is the mean adjusted Rand index between the clustering of all points and those of random halves.
    `groups` is how many the valleys part. `silhouette` is the mean of these points, and 0 for k = 1.
    """

    gap: float
    gap_error: float
    stability: float
    groups: int
    silhouette: float


Measures = Mapping[int, Resampled]  # for k = 1, 2, 3 … without a hole


def probe(problem: Problem, rng: np.random.Generator) -> tuple[Array, list[str]]:
    """The points to resample, on their principal axes and of unit size, and how they differ from the problem's."""
    X = problem.flat_rows
    if problem.sample_weight is None:
        points = X[sample_rows(len(X), MAX_POINTS)]
        differences = [f"a sample of {len(points):,} of the {len(X):,} rows"] if len(points) < len(X) else []
    else:
        points = X[_drawn_by_weight(problem.sample_weight, rng)]
        differences = [f"{len(points):,} draws from the rows by their weights"]
    points = _principal_coordinates(_dithered(points - points[0], rng))
    if count_aside := _outliers_among(problem, len(points)):
        # Which rows are outliers depends on k. Those with the farthest neighbours are the likeliest for any k.
        neighbour = min(max(5, count_aside), len(points) // 10 + 1)
        loneliness = np.partition(cdist(points, points), neighbour)[:, neighbour]
        points = _principal_coordinates(points[np.sort(loneliness.argsort(kind="stable")[:-count_aside])])
        differences.append(f"setting aside the {count_aside:,} that lie farthest from others")
    if (isolated := _isolated(points)).any():
        differences.append(f"leaving out {count(int(isolated.sum()), 'row')} far from all others")
        points = _principal_coordinates(points[~isolated])
    if points.shape[1] > MAX_AXES:
        differences.append(f"on the first {MAX_AXES} principal components")
    points = points[:, :MAX_AXES]
    # Repeated rows are moved a hair apart, so that every half has enough distinct points for every k.
    return points + rng.normal(scale=1e-7, size=points.shape), differences


def _outliers_among(problem: Problem, size: int) -> int:
    """Return how many of `size` points that stand for the rows are outliers. Enough stay to be resampled."""
    share = problem.outliers if problem.outliers < 1 else problem.outliers / np.count_nonzero(problem.weights)
    return max(0, min(math.ceil(share * size - 1e-9), size - FEWEST_POINTS))


def resampling(points: Array, rng: np.random.Generator) -> Iterator[Resampled]:
    """The measures of a `probe` for k = 1, 2, 3 … up to a quarter of its points."""
    # Few points make each clustering quick and each measure noisy, so they get more halves and more references.
    halvings = 6 if len(points) <= 250 else 4
    references = int(np.clip(2_400 // len(points), 5, 16))
    splits = [np.array_split(points[rng.permutation(len(points))], 2) for _ in range(halvings)]
    seen = [half for split in splits for half in split]
    unseen = [half for split in splits for half in reversed(split)]
    noise = [_noise_like(points, rng) for _ in range(references)]
    half_sites = [half.mean(axis=0, keepdims=True) for half in seen]
    noise_sites = [box.mean(axis=0, keepdims=True) for box in noise]
    sites = [points.mean(axis=0, keepdims=True)]
    yield Resampled(gap=0.0, gap_error=0.0, stability=1.0, groups=1, silhouette=0.0)
    for _ in range(2, len(points) // 4 + 1):
        half_sites = _one_more(seen, half_sites, rng, restart=True)
        noise_sites = _one_more(noise, noise_sites, rng, restart=False)
        sites = _one_more([points], sites, rng, restart=False)
        sites = [_cheapest(points, [*sites, _polished(points, _cheapest(points, half_sites))])]
        labels = nearest(points, sites[0])[0]
        expected = np.log([_cost(*pair) for pair in zip(noise, noise_sites, strict=True)])
        yield Resampled(
            # The floor keeps the statistic finite where every cluster is one repeated point.
            gap=float(expected.mean() - np.log(max(_cost(points, sites[0]), 1e-6 * np.exp(expected.mean())))),
            gap_error=float(expected.std(ddof=1) * np.sqrt(1 + 1 / references)),
            stability=float(np.mean([adjusted_rand(labels, nearest(points, half)[0]) for half in half_sites])),
            groups=int(np.quantile(list(map(separate_groups, unseen, half_sites)), 0.5, method="lower")),
            silhouette=mean_silhouette(points, labels),
        )


def _drawn_by_weight(weights: Array, rng: np.random.Generator) -> Ints:
    """A systematic sample of Kish's effective size. More draws would repeat rows, and repeats look like groups."""
    shares = weights / weights.sum()
    size = int(np.clip(round(1 / (shares @ shares)), FEWEST_POINTS, MAX_POINTS))
    order = rng.permutation(np.flatnonzero(weights))
    return order[shares[order].cumsum()[:-1].searchsorted((np.arange(size) + rng.uniform()) / size)]


def _one_more(parts: list[Array], sites: list[Array], rng: np.random.Generator, restart: bool) -> list[Array]:
    """Add a site to each part's clustering. No half starts from the whole's sites, which would fake stability."""
    found = []
    for points, before in zip(parts, sites, strict=True):
        starts = [before, points[rng.integers(len(points), size=1)]] if restart else [before]
        problem = Problem(points, len(before) + 1)
        tries = [polish(problem, kmeans_plus_plus(problem, start, rng, _TRIES)) for start in starts]
        found.append(_cheapest(points, tries))
    return found


def _cheapest(points: Array, tries: list[Array]) -> Array:
    return min(tries, key=lambda sites: _cost(points, sites))


def _cost(points: Array, sites: Array) -> float:
    return Problem(points, len(sites)).cost(sites)


def _polished(points: Array, sites: Array) -> Array:
    return polish(Problem(points, len(sites)), sites)


def _noise_like(points: Array, rng: np.random.Generator) -> Array:
    """A uniform box with exactly the variances of the principal coordinates, so that the gap is 0 at k = 1."""
    box = rng.uniform(size=points.shape)
    left, _, right = np.linalg.svd(box - box.mean(axis=0), full_matrices=False)
    return left @ right * np.linalg.norm(points, axis=0)


def _dithered(points: Array, rng: np.random.Generator) -> Array:
    """Spread each value over its column's smallest step, as the gaps between ratings are not valleys."""
    steps = np.diff(np.sort(points, axis=0), axis=0)
    smallest = np.min(steps, axis=0, where=steps > 0, initial=np.inf)
    return points + rng.uniform(-0.5, 0.5, points.shape) * np.where((steps > 0).sum(axis=0) >= 3, smallest, 0)


def _principal_coordinates(points: Array) -> Array:
    centred = points - points.mean(axis=0)
    centred /= np.abs(centred).max() or 1
    coordinates = centred @ leading_axes(centred, min(centred.shape))
    spreads = np.linalg.norm(coordinates, axis=0)
    return coordinates[:, : max(1, np.count_nonzero(spreads > 1e-7 * spreads[0]))]


def _isolated(points: Array) -> np.ndarray:
    """Mark the points whose few nearest neighbours are very far: one would outweigh the spread of all the rest."""
    rank = min(len(points) - 1, max(3, len(points) // 100))
    reach = np.partition(squareform(pdist(points[:, :MAX_AXES])), rank, axis=1)[:, rank]
    usual = np.quantile(reach, 0.9)
    return (reach > 4 * usual) & (usual > 1e-9)
