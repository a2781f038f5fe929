"""Estimates of the time that each operation of the solvers takes, in units of about a nanosecond.

The coefficients are fitted to timings, and a leading constant is the cost of calling NumPy at all. They need only be
roughly right: they turn the budgets of `tuning` into numbers of steps, and space the pauses.
"""

from explorer_core.arrays import Array


def assignment(X: Array, k: int) -> float:
    """Estimate the work of finding the nearest of k sites for the points X (n, d), from differences."""
    return 3e4 + len(X) * (40 + k * (1 + 0.35 * X.shape[1]))


def rough_transport(X: Array, k: int, stages: float) -> float:
    """Estimate the work of sharing splittable points X (n, d) among k sites, with so many stages of Newton's method."""
    return 1e5 + len(X) * (40 + k * (4 + 0.35 * X.shape[1])) + stages * (3e5 + 300 * k * k + len(X) * (20 + 10 * k))


def transport(X: Array, k: int) -> float:
    """Estimate the work of sharing them exactly, from a good guess."""
    return rough_transport(X, k, 0.6) + 1e5 * k + 100 * k**3


def limited_swap_pricing(places: int, n: int, k: int) -> float:
    """Estimate the work of bounding every swap of k sites for so many places, under limits."""
    return places * (1e4 + n * (10 + 0.1 * k))


def limited_ascent(priced: int, kept: int) -> float:
    """Estimate the work of a round of column generation under limits, from the pairs priced and those in the master."""
    return 1e7 + 25 * priced + 200 * kept


def limited_assignment(X: Array, k: int, patience: int) -> float:
    """Estimate the work of assigning whole points within limits, with a tabu search of this `patience`."""
    movable = min(len(X), max(60, 8 * k))
    return transport(X, k) + 2 * patience * (8e4 + 10 * min(movable, 120) ** 2 + 10 * k * movable)


def site_update(points: Array) -> float:
    """Estimate the work of one pass over a cluster's points (m, d)."""
    return 5e4 + 30 * len(points) + 4 * points.size


def lloyd_round(X: Array, k: int) -> float:
    """Estimate the work of an assignment, and a pass over each cluster."""
    return assignment(X, k) + k * site_update(X[: len(X) // k])


def row_trials(distances: int, d: int) -> float:
    """Estimate the work of trying rows as a cluster's site, with this many distances in all."""
    return 1e5 + distances * (8 + 0.2 * d)


def distances_by_differences(n: int, d: int, k: int) -> float:
    """Estimate the work of one pass of a descent in exact arithmetic."""
    return 4e4 + n * (k + 4) * (1.5 + 0.4 * d)


def distances_by_product(n: int, d: int, k: int, itemsize: int) -> float:
    """Estimate the work of one pass of a descent by matrix products, of numbers with `itemsize` bytes."""
    return 4e4 + n * (k + 4) * ((0.8 + 0.05 * d) * itemsize / 4)


def outlier_price(n: int, has_sizes: bool) -> float:
    """Estimate the work of finding the price of outliers among n points, and capping their costs."""
    return 3e4 + 12 * n if has_sizes else 1e4 + 4 * n


def swap_pricing(rows: int, n: int, k: int, itemsize: int) -> float:
    """Estimate the work of pricing each of `rows` in place of each of k sites, from its known costs for n points."""
    return 3e4 + rows * n * (1 + 0.04 * k) * itemsize / 4


def sweep_pricing(swaps: int, n: int) -> float:
    """Estimate the work of pricing so many swaps on n points, once their costs are known."""
    return 0.03 * swaps * n


def swap(n: int, k: int) -> float:
    """Estimate the work of making a swap: finding the two nearest sites of n points again."""
    return 4e4 + n * (20 + 4 * k)


def sparse_swaps(pairs: int, options: int, tried: int, n: int) -> float:
    """Estimate the work of pricing so many `options` from these pairs, and trying some of them on n points."""
    return 2e5 + 12 * pairs + 4 * options + tried * (5e4 + 30 * n)


def ascent(pairs: int, n: int) -> float:
    """Estimate the work of one round of the dual ascent."""
    return 6e6 + 150 * pairs + 5e3 * n


def cover_swap(options: int, witnesses: int, k: int) -> float:
    """Estimate the work of one swap of the k-center local search on rows."""
    return 3e4 + 2 * k * witnesses + options * witnesses * (0.3 + 0.02 * k)


def cover_pull(witnesses: Array, k: int) -> float:
    """Estimate the work of one move of the k-center local search for free sites."""
    return 5e4 + 8 * k * len(witnesses) + 2 * witnesses.size


def exact_cover_step(k: int, improved: bool) -> float:
    """Estimate the work of one step of the exact k-center search. One that `improved` ran Lloyd's loop too."""
    return 1e6 * k if improved else 1e5


def place_cover_step(n: int, k: int, improved: bool) -> float:
    """Estimate the work of one exact k-center step on places. About every third step solves a linear programme."""
    return 1e6 + 2e4 * k + (k * (1e5 + 100 * n) if improved else 0)
