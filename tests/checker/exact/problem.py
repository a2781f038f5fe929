"""Points as lists of long numbers, their costs, and the optimum by trying everything."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations

import mpmath

mp = mpmath.mp.clone()
mp.dps = 100


@dataclass(frozen=True)
class Problem:
    points: list
    k: int
    objective: str
    on_rows: bool

    @property
    def power(self):
        return {"means": 2, "median": 1, "center": 1}[self.objective]

    def term(self, point, site):
        """What one point costs at one site."""
        return squared(point, site) if self.power == 2 else distance(point, site)

    def combined(self, terms):
        return max(terms) if self.objective == "center" else sum(terms)

    def cost(self, sites):
        return self.combined(min(self.term(point, site) for site in sites) for point in self.points)


def numbers(nested):
    """Floats, in lists or not, as long numbers of exactly the same value."""
    return [numbers(item) for item in nested] if isinstance(nested, list) else mp.mpf(nested)


def minus(a, b):
    return [x - y for x, y in zip(a, b, strict=True)]


def squared(a, b):
    difference = minus(a, b)
    return mp.fdot(difference, difference)


def distance(a, b):
    return mp.sqrt(squared(a, b))


def mean(points):
    return [sum(column) / len(points) for column in zip(*points, strict=True)]


def optimum(problem):
    """The least cost of k sites. A free median has no closed form, so it takes one column, where it is a row."""
    points = problem.points
    if problem.on_rows or (problem.objective == "median" and len(points[0]) == 1):
        return optimum_among(problem, points)
    one_cluster = cache({"means": _scatter, "center": _ball_radius}[problem.objective])

    @cache
    def best(members, k):
        if len(members) <= k:
            return 0
        if k == 1:
            return one_cluster(members)
        costs = []
        for size in range(1, len(members)):
            for others in combinations(members[1:], size):
                first = tuple(point for point in members if point not in others)
                costs.append(problem.combined([best(first, 1), best(others, k - 1)]))
        return min(costs)

    # A point that occurs twice is told apart by its row number.
    return best(tuple(enumerate(map(tuple, points))), problem.k)


def optimum_among(problem, candidates):
    table = [[problem.term(point, site) for point in problem.points] for site in candidates]
    return min(problem.combined(map(min, zip(*chosen, strict=True))) for chosen in combinations(table, problem.k))


def _scatter(members):
    points = [point for _, point in members]
    centre = mean(points)
    return sum(squared(point, centre) for point in points)


@cache
def _ball_radius(members):
    """The smallest ball is that of at most d + 1 of the points, and it is the sphere through some of those."""
    points = [point for _, point in members]
    if len(points) > len(points[0]) + 1:
        return max(_ball_radius(fewer) for fewer in combinations(members, len(points) - 1))
    centres = [_circumcentre(few) for size in range(1, len(points) + 1) for few in combinations(points, size)]
    return min(max(distance(point, centre) for point in points) for centre in centres)


@cache
def _circumcentre(points):
    """Where the points are equally far, within their flat. If there is no such place, any other is harmless."""
    first, *others = points
    if not others:
        return first
    edges = mp.matrix([minus(point, first) for point in others])
    gram = edges * edges.T
    if mp.det(gram) == 0:
        return first
    shares = mp.lu_solve(gram, [gram[i, i] / 2 for i in range(gram.rows)])
    return list(mp.matrix(first) + edges.T * shares)
