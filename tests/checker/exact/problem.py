"""Points as lists of long numbers, their costs, and the optimum by trying everything."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations

import mpmath

mp = mpmath.mp.clone()
mp.dps = 100

RADIUS = mp.mpf(6371.0088)


@dataclass(frozen=True)
class Limits:
    demand: list
    least: object
    most: object  # a number, or a list


@dataclass(frozen=True)
class Problem:
    points: list
    k: int
    objective: str
    on_rows: bool
    sample_weight: list | None = None
    distance: str = "euclidean"
    candidates: list | None = None
    fixed: list | tuple = ()
    limits: Limits | None = None
    radius: object = None
    opening_cost: object = None  # a number, or a list
    any_k: bool = False
    outliers: object = 0

    @property
    def power(self):
        return {"means": 2, "median": 1, "center": 1, "coverage": 1}[self.objective]

    @property
    def weights(self):
        return self.sample_weight or [1] * len(self.points)

    @property
    def new_sites(self):
        return self.k - len(self.fixed)

    @property
    def new_counts(self):
        """The numbers of new sites that a bound is about. More free sites than rows are of no use."""
        if not self.any_k:
            return [self.new_sites]
        return range(0 if self.fixed else 1, len(self.places or self.points) + 1)

    @property
    def opening_costs(self):
        """One for each place; one alone for free sites."""
        if isinstance(self.opening_cost, list):
            return self.opening_cost
        return [self.opening_cost or 0] * len(self.places or [None])

    @property
    def places(self):
        """Where a new site may stand; None for anywhere."""
        if self.distance == "precomputed":
            return [[column] for column in range(len(self.points[0]))]
        return self.counted().points if self.on_rows else self.candidates

    def term(self, point, site):
        """What one unit of weight costs at one site."""
        if self.objective == "coverage":
            return int(replace(self, objective="median").term(point, site) > self.radius * (1 + mp.mpf("1e-9")))
        if self.distance == "precomputed":
            return point[int(site[0])] ** self.power
        if self.distance == "haversine":
            return (RADIUS * angle(on_sphere(point), on_sphere(site))) ** self.power
        return squared(point, site) if self.power == 2 else distance(point, site)

    def cap(self, point):
        """Its term at the nearest fixed site."""
        return min((self.term(point, site) for site in self.fixed), default=mp.inf)

    def combined(self, terms):
        return max(terms) if self.objective == "center" else sum(terms)

    def total(self, terms):
        """The cost, from every row's term."""
        counted = [(term, weight) for term, weight in zip(terms, self.weights, strict=True) if weight]
        return self.combined(term if self.objective == "center" else term * weight for term, weight in counted)

    @property
    def budget(self):
        """Each row's size as an outlier, and the most that outliers' sizes add up to."""
        counted = [weight for weight in self.weights if weight]
        if self.outliers >= 1:
            return [1] * len(self.points), self.outliers
        share = self.outliers * (1 + mp.mpf(10) ** -12)
        if len(set(counted)) == 1:
            return [1] * len(self.points), mp.floor(share * len(counted))
        return self.weights, share * sum(counted)

    def kept_total(self, terms, refunds=None):
        """The least `total` once outliers, or parts of them, are taken out. A row saves its term or its refund."""
        sizes, left = self.budget
        rows = [row for row, weight in enumerate(self.weights) if weight]
        if self.objective == "center":
            return min(top for top in [0, *terms] if sum(sizes[row] for row in rows if terms[row] > top) <= left)
        refunds = refunds or terms
        kept = list(terms)
        fitting = [row for row in rows if sizes[row] <= left]
        for row in sorted(fitting, key=lambda row: -refunds[row] * self.weights[row] / sizes[row]):
            part = min(1, left / mp.mpf(sizes[row]))
            left -= part * sizes[row]
            if part > 0:
                kept[row] = 0 if part == 1 and refunds[row] == terms[row] else terms[row] - part * refunds[row]
        return self.total(kept)

    def cost(self, sites, labels=None):
        if labels:
            own = zip(self.points, labels, strict=True)
            return self.total(0 if label < 0 else self.term(point, sites[label]) for point, label in own)
        return self.total(min(self.term(point, site) for site in sites) for point in self.points)

    def subset(self, rows):
        weights = self.sample_weight and [self.sample_weight[row] for row in rows]
        return replace(self, points=[self.points[row] for row in rows], sample_weight=weights, limits=None)

    def counted(self):
        return self.subset([row for row, weight in enumerate(self.weights) if weight])

    def with_free_sites(self):
        assert self.distance != "precomputed"
        return replace(self, on_rows=False, candidates=None, opening_cost=self.opening_cost and min(self.opening_costs))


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


def mean(points, weights=None):
    weights = weights or [1] * len(points)
    return [mp.fdot(column, weights) / sum(weights) for column in zip(*points, strict=True)]


def on_sphere(place):
    """A latitude and a longitude as a vector, in km."""
    up, around = (degrees / 180 for degrees in place)
    return [RADIUS * x for x in (mp.cospi(up) * mp.cospi(around), mp.cospi(up) * mp.sinpi(around), mp.sinpi(up))]


def angle(a, b):
    """Between two vectors of one length."""
    return 2 * mp.atan2(distance(a, b), distance(a, [-x for x in b]))


def optimum(problem):
    """The least cost of k sites. A free median has no closed form, so it takes one column, where it is a row."""
    points = problem.points
    assert problem == Problem(points, problem.k, problem.objective, problem.on_rows)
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
    caps = [problem.cap(point) for point in problem.points]
    choices = combinations(table, problem.new_sites)
    return min(problem.total(map(min, zip(caps, *chosen, strict=True))) for chosen in choices)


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
