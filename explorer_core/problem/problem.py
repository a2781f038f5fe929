"""`Problem`: the validated rows, k, objective and constraints. It computes all costs and assignments."""

from copy import deepcopy
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer_core.arrays import Array, Ints
from explorer_core.errors import InputError
from explorer_core.problem.assignment.assigner import USUAL, Effort, assign_within
from explorer_core.problem.assignment.task import EPS
from explorer_core.problem.coverage import is_beyond
from explorer_core.problem.embeddings.cosine import Cosine
from explorer_core.problem.embeddings.shape import Shape
from explorer_core.problem.metrics import METRICS, Metric
from explorer_core.problem.objectives import MEANS, Objective, title
from explorer_core.problem.opening_costs import SiteChoice
from explorer_core.problem.size_limits import SizeLimits, places_taken
from explorer_core.problem.solution import Solution
from explorer_core.problem.trimming import OUTLIER, OutlierBudget
from explorer_core.runtime.resumable import Work, finish

_BASICS = ("X", "k", "objective", "on_rows", "embedding", "distance_cost")
_PAUSE = 2**26  # distances × columns between pauses
TRACE_WEIGHT = 1e-13  # of the mean weight, for a row of weight 0: it prefers a near site, and moves no row that counts


@dataclass(frozen=True, eq=False)
class Problem:
    """Place k sites among the rows X (n, d) at the least cost. Input from outside comes in through `make_problem`.

    Rows, candidates and sites are all in the terms of the `metric`, whose name is `distance`.

    A row counts as `sample_weight` (n,) rows. A new site stands on a row if `on_rows`, on one of `candidates` (m, d) if
    there are any, and else anywhere. The `fixed` sites (f, d) exist already: they are the first f of the k sites.

    Up to `outliers` rows, or below 1 that share of the weight, are set aside: they have the label −1 and cost nothing.

    With a `radius`, which goes with the objective coverage, a row costs its weight if it is farther from its site.

    Each new site adds its `opening_cost`: one number, or one for each of `places` (m,). With `any_k`, clusterings of
    every count are answers, and `k` is only the count of the one in hand. Where costs are money, the weights have been
    multiplied by the `distance_cost`. It is kept only so that loads can be told without it.

    With an `embedding`, X and the sites are in the space that it put the user's rows in, and the distance there is
    Euclidean. No solver or bound needs to know of it.
    """

    X: Array = field(repr=False)
    k: int
    objective: Objective = field(default=MEANS, repr=False)
    on_rows: bool = False
    sample_weight: Array | None = field(default=None, repr=False)
    distance: str = "euclidean"
    candidates: Array | None = field(default=None, repr=False)
    fixed: Array | None = field(default=None, repr=False)
    limits: SizeLimits | None = None
    embedding: Cosine | Shape | None = field(default=None, repr=False)
    outliers: float = 0
    opening_cost: float | Array | None = field(default=None, repr=False)
    any_k: bool = False
    distance_cost: float = 1.0
    radius: float | None = None

    @property
    def stated_distance(self) -> str:
        """The `distance` that the user asked for."""
        return self.distance if self.embedding is None else self.embedding.name

    @property
    def metric(self) -> Metric:
        return METRICS[self.stated_distance]

    @property
    def title(self) -> str:
        return title(self.objective.name, self.on_rows)

    @cached_property
    def weights(self) -> Array:
        """Each row's weight (n,), which is 1 if none were given."""
        return np.ones(len(self.X)) if self.sample_weight is None else self.sample_weight

    @cached_property
    def total_weight(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def largest_weight(self) -> float:
        return float(self.weights.max())

    @cached_property
    def counts_every_row(self) -> bool:
        return bool(self.weights.all())

    @property
    def counted_rows(self) -> Ints | slice:
        """The rows that weigh anything. The others get a label, and are otherwise as if they were not there."""
        return slice(None) if self.sample_weight is None else np.flatnonzero(self.sample_weight)

    @cached_property
    def needs_route(self) -> NDArray[np.bool_]:
        """Whether each row (n,) must have a route to its site: it weighs something, or adds to that site's load."""
        return self.weights > 0 if self.limits is None else (self.weights > 0) | (self.limits.demand > 0)

    @cached_property
    def outlier_budget(self) -> OutlierBudget:
        return OutlierBudget.of(self.outliers, self.weights)

    @property
    def fixed_count(self) -> int:
        return 0 if self.fixed is None else len(self.fixed)

    @property
    def has_new_sites(self) -> bool:
        """Whether any site is, or might be, placed besides the fixed ones."""
        return self.any_k or self.k > self.fixed_count

    @property
    def opening_costs_vary(self) -> bool:
        """Whether each place has an opening cost of its own."""
        return isinstance(self.opening_cost, np.ndarray)

    @property
    def least_opening_cost(self) -> float:
        return 0.0 if self.opening_cost is None else float(np.min(self.opening_cost))

    @cached_property
    def new_site_counts(self) -> tuple[int, int]:
        """The fewest and the most new sites of a best clustering. With `any_k`, as far as counting tells."""
        if not self.any_k:
            return self.k - self.fixed_count, self.k - self.fixed_count
        least = 0 if self.fixed_count else 1
        most = len(self.places) if self.is_discrete else len(self.X)
        if self.limits is not None:
            fixed, offered = self.site_capacities
            offered = offered if self.is_discrete else np.resize(offered, most)
            needed, filled = self.limits.site_counts(fixed, offered)
            least, most = max(least, needed), min(most, filled)
        return least, most

    @cached_property
    def site_choice(self) -> SiteChoice:
        """How many of the `places` get a new site, and what each costs to open."""
        costs = np.array(np.broadcast_to(0.0 if self.opening_cost is None else self.opening_cost, len(self.places)))
        if (
            self.opening_costs_vary
        ):  # a fixed site's column gains nothing, so at this cost it is never the better choice
            costs[self.site_capacities[1] < 0] = costs.max()
        return SiteChoice(costs, *self.new_site_counts)

    def opening_costs_of(self, sites: Array, labels: Ints | None = None) -> Array:
        """What each of these sites costs to open, (k,). `labels` matter only where candidates coincide."""
        costs = np.zeros(len(sites))
        if self.opening_costs_vary:
            costs[self.fixed_count :] = self.site_choice.costs[self.places_of(sites, labels)]
        else:
            costs[self.fixed_count :] = self.least_opening_cost
        return costs

    def _with_openings(self, solution: Solution) -> Solution:
        """Add the sites' opening costs to a solution whose cost is that of its rows alone."""
        if self.opening_cost is None:
            return solution
        return replace(
            solution, cost=solution.cost + float(self.opening_costs_of(solution.sites, solution.labels).sum())
        )

    @property
    def is_discrete(self) -> bool:
        """Whether new sites keep to `places`."""
        return self.on_rows or self.candidates is not None or not self.metric.has_coordinates

    @cached_property
    def places(self) -> Array:
        """Where a new site may stand, (m, d), if the problem is discrete."""
        return self.metric.places(self)

    @cached_property
    def among_places(self) -> "Problem":
        """A problem whose rows are the `places`, by which to measure distances to them."""
        return Problem(self.places, 1, distance=self.distance)

    @cached_property
    def flat_rows(self) -> Array:
        """The rows in the metric's flat coordinates."""
        return self.metric.to_flat(self.X)

    @property
    def extras(self) -> tuple[str, ...]:
        """The fields beyond X, k, the objective, `on_rows` and the embedding that differ from their defaults."""
        defaults: dict[str, Any] = {each.name: each.default for each in fields(self) if each.name not in _BASICS}
        return tuple(name for name, default in defaults.items() if not _is_same(getattr(self, name), default))

    def uses_only(self, *extras: str) -> bool:
        """Whether a method that honours just these `extras` solves this problem. A new field is refused until named."""
        return set(self.extras) <= set(extras)

    def terms(self, squared: Array) -> Array:
        """What each row costs at these squared distances (…, n) from its site."""
        terms = self.objective.terms(squared) if self.radius is None else 1.0 * is_beyond(squared, self.radius)
        if self.sample_weight is None:
            return terms
        counted = np.where(self.sample_weight > 0, terms, 0.0)  # not a product: a row of weight 0 may have no route
        counted = counted * self.sample_weight if self.objective.combine == "sum" else counted
        if self.limits is not None and self.metric.may_lack_routes:
            counted[np.isinf(terms) & self.needs_route] = np.inf
        return counted

    def total(self, squared: Array) -> float:
        """The cost of the rows at these squared distances (n,) from their sites, without any outliers."""
        terms = self.terms(squared)
        if self.outliers:
            terms[self.rows_to_set_aside(terms)] = 0
        return float(terms.sum() if self.objective.combine == "sum" else terms.max())

    def rows_to_set_aside(self, terms: Array) -> Ints:
        """Return the best outliers, among rows that cost these `terms` (n,)."""
        budget = self.outlier_budget
        return budget.best_saving(terms) if self.objective.combine == "sum" else budget.dearest(terms)

    def seeding_odds(self, squared: Array) -> Array:
        """Return `terms` (…, n), capped so that the outliers are no likelier to be drawn as sites than other rows."""
        terms = self.terms(squared)
        if self.outliers:
            for each in np.atleast_2d(terms):
                aside = self.outlier_budget.dearest(each)
                if cap := np.delete(each, aside).max():
                    each[aside] = cap
        return terms

    def _trimmed(self, sites: Array, labels: Ints, squared: Array) -> Solution:
        """Return the solution with each row at its nearest site, but for the outliers. It changes `labels`."""
        if not self.outliers:
            return Solution(sites, labels, squared, self.total(squared))
        labels[self.rows_to_set_aside(self.terms(squared))] = OUTLIER
        return Solution(sites, labels, squared, self.total_of_labelled(labels, squared))

    def total_of_labelled(self, labels: Ints, squared: Array) -> float:
        """The cost of the rows at these squared distances (n,), without those that `labels` (n,) set aside."""
        return self.without_outliers().total(np.where(labels == OUTLIER, 0, squared))

    def squared_to(self, site: Array) -> Array:
        """Each row's squared distance (n,) to one site (d,)."""
        return self.squared_to_each(site[None])[0]

    def squared_to_each(self, sites: Array) -> Array:
        """Each row's squared distance to each of m sites, (m, n)."""
        return self.metric.squared_from_sites(sites, self.flat_rows)

    def assign(self, sites: Array) -> Solution:
        """Each row at its nearest of these sites (k, d); at the first, on a tie. See `assigning_within` for limits."""
        if self.limits is not None:
            return finish(self.assigning_within(sites))
        labels, squared = self.metric.nearest(self.flat_rows, sites)
        return self._with_openings(self._trimmed(sites, labels, squared))

    def assigning(self, sites: Array) -> Work[Solution]:
        """Assign the rows to these sites (k, d) as `assign` does, pausing between blocks of rows."""
        if self.limits is not None:
            return (yield from self.assigning_within(sites))
        n, d = self.X.shape
        size = max(1, _PAUSE // ((len(sites) + 8) * (d + 4)))
        labels = np.empty(n, dtype=np.intp)
        squared = np.empty(n)
        for start in range(0, n, size):
            if start:
                yield
            part = slice(start, start + size)
            labels[part], squared[part] = self.metric.nearest(self.flat_rows[part], sites)
        return self._with_openings(self._trimmed(sites, labels, squared))

    def assigning_within(
        self,
        sites: Array,
        offsets: Array | None = None,
        known: Ints | None = None,
        effort: Effort = USUAL,
        most: Array | None = None,
    ) -> Work[Solution]:
        """The rows shared among these sites (k, d) within the limits on size, or NoFit.

        It is the best way if the demands are equal, and else a good one, no dearer than the `known` labels. `offsets`
        of sites nearby save work. The cost is infinite if some row had to go where it has no route.
        Where candidates coincide, `most` (k,) says whose capacities are meant.
        """
        assert self.limits is not None
        squared = self.squared_to_each(sites)
        most = self.capacities(sites, known) if most is None else most
        costs = self.assignment_costs(squared)
        labels, offsets = yield from assign_within(self.limits, costs, most, offsets, known, effort)
        own = squared[labels, np.arange(len(labels))]
        return self._with_openings(Solution(sites, labels, own, self.total(own), offsets))

    def assignment_costs(self, squared: Array) -> Array:
        """Return `terms`, with a trace of a cost for a row of weight 0, so that it too prefers a near site."""
        terms = self.terms(squared)
        if self.sample_weight is not None and len(light := np.flatnonzero(self.sample_weight == 0)):
            unweighted = self.objective.terms(squared[..., light])
            farthest = unweighted.max(initial=0, where=np.isfinite(unweighted))
            terms[..., light] += np.minimum(unweighted, 2 * farthest) * (TRACE_WEIGHT * self.sample_weight.mean())
        return terms

    def labelled(self, sites: Array, labels: Ints, offsets: Array | None = None) -> Solution:
        """The solution with these stored labels (n,). Its cost is worked out, and the limits are not checked."""
        allowed = np.arange(OUTLIER if self.outliers else 0, len(sites))
        if labels.shape != (len(self.X),) or not np.isin(labels, allowed).all():
            raise InputError("The stored labels do not fit the rows.")
        squared = np.empty(len(labels))
        if len(aside := np.flatnonzero(labels == OUTLIER)):
            squared[aside] = self.metric.nearest(self.flat_rows[aside], sites)[1]
        for j, site in enumerate(sites):
            rows = np.flatnonzero(labels == j)
            if len(rows):
                squared[rows] = self.one_cluster(rows).squared_to(site)
        return self._with_openings(
            Solution(sites, labels.astype(np.intp), squared, self.total_of_labelled(labels, squared), offsets)
        )

    @cached_property
    def site_capacities(self) -> tuple[Array, Array]:
        """The greatest load of each fixed site (f,), and of a new site on each of `places` (m,); of any n, if free.

        A column on which a fixed site stands has −1, so that it suits no new site.
        """
        most = np.inf if self.limits is None else self.limits.most
        if not self.metric.has_coordinates:
            offered = np.array(np.broadcast_to(most, len(self.places)), dtype=float)
            columns = np.empty(0, dtype=np.intp) if self.fixed is None else self.fixed[:, 0].astype(np.intp)
            fixed = offered[columns]
            offered[columns] = -1
            return fixed, offered
        every = np.resize(most, self.fixed_count + len(self.places)).astype(float)
        return every[: self.fixed_count], every[self.fixed_count :]

    def places_of(self, sites: Array, labels: Ints | None = None) -> Ints:
        """The positions in `places` of the new sites among these k. No two are the same."""
        loads = np.full(len(sites), np.inf)
        if labels is not None and self.limits is not None:
            loads = np.bincount(labels, self.limits.demand, len(sites)) / (1 + len(labels) * EPS)
        new = slice(self.fixed_count, None)
        costs = self.site_choice.costs if self.opening_costs_vary else None
        return places_taken(self.places, self.site_capacities[1], sites[new], loads[new], costs)

    def chosen_places(self, sites: Array) -> Ints:
        """The positions in `places` of the new sites, or of the nearest ones. The problem has no limits on size."""
        return self.places_of(sites) if self.opening_costs_vary else self.metric.nearest_places(self, sites)

    def capacities(self, sites: Array, labels: Ints | None = None) -> Array:
        """The greatest load (k,) of each of these sites. `labels` matter only where candidates coincide."""
        if self.limits is None:
            return np.full(len(sites), np.inf)
        fixed, offered = self.site_capacities
        if self.is_discrete:
            return np.concatenate([fixed, offered[self.places_of(sites, labels)]])
        return np.concatenate([fixed, np.full(len(sites) - len(fixed), offered[0])])

    def with_unused_site_at(self, solution: Solution, j: int, place: Array) -> Solution:
        """What `assign` gives once site j, which has no rows, stands at `place` (d,)."""
        sites = solution.sites.copy()
        sites[j] = place
        if self.outliers or self.opening_cost is not None:
            return self.assign(sites)
        offered = self.squared_to(place)
        taken = (offered < solution.squared) | (offered == solution.squared) & (j < solution.labels)
        squared = np.where(taken, offered, solution.squared)
        return Solution(sites, np.where(taken, j, solution.labels), squared, self.total(squared))

    def has_ties(self, sites: Array) -> bool:
        """Whether any row has two nearest sites."""
        squared = self.squared_to_each(sites)
        return bool(np.count_nonzero(squared == squared.min(axis=0)) > len(self.X))

    def cost(self, sites: Array) -> float:
        return self.assign(sites).cost

    def with_fixed_sites(self, new: Array) -> Array:
        """The fixed sites, followed by these new ones."""
        return new if self.fixed is None else np.concatenate([self.fixed, new])

    def nearest_allowed(self, sites: Array) -> Array:
        """Move each of these sites (k, d) to the nearest place where a site may stand."""
        new = sites[self.fixed_count :]
        if not self.is_discrete or not self.metric.has_coordinates or not len(new):
            return sites
        chosen = Problem(new, len(self.places), distance=self.distance).assign(self.places).labels
        return np.concatenate([sites[: self.fixed_count], self.places[chosen]])

    def copied(self) -> "Problem":
        """Return a copy with arrays of its own, which a later change to the caller's arrays cannot reach."""
        return deepcopy(self, {id(self.objective): self.objective})

    def subset(self, rows: Ints | slice) -> "Problem":
        """Return the problem for some of the rows. It has no embedding, and limits on size do not carry over.

        A count of outliers shrinks in proportion.
        """
        if self.limits is not None:
            raise NotImplementedError("Take the subset of `without_limits()`.")
        X = self.X[rows] if isinstance(rows, slice) else self.X.take(rows, axis=0)
        weights = None if self.sample_weight is None else self.sample_weight[rows]
        outliers = self.outliers
        if outliers >= 1:
            counted = len(X) if weights is None else np.count_nonzero(weights)
            outliers = round(outliers * counted / np.count_nonzero(self.weights))
        return replace(self, X=X, sample_weight=weights, embedding=None, outliers=outliers)

    def without_weightless_rows(self) -> "Problem":
        """Return the problem without its rows of weight 0."""
        return self if self.sample_weight is None or self.sample_weight.all() else self.subset(self.counted_rows)

    def one_cluster(self, rows: Ints) -> "Problem":
        """The problem of placing one new site for these rows."""
        return replace(self.without_limits().without_outliers().subset(rows).without_opening_costs(), k=1, fixed=None)

    def with_k(self, k: int) -> "Problem":
        """Return the problem for exactly k sites. By connection, the rows then lie in another space."""
        return self.metric.with_k(replace(self, any_k=False) if self.any_k else self, k)

    def with_count_of(self, sites: Array) -> "Problem":
        """Return the same problem, whose `k` with `any_k` is the number of these sites."""
        return replace(self, k=len(sites)) if self.any_k and len(sites) != self.k else self

    def with_free_sites(self) -> "Problem":
        """The relaxation in which a new site may stand anywhere. A bound for it is a bound for this problem."""
        opening_cost = self.least_opening_cost if self.opening_costs_vary else self.opening_cost
        return replace(self, on_rows=False, candidates=None, opening_cost=opening_cost)

    def with_anchors(self, weight: float) -> "Problem":
        """The relaxation in which all sites are free, and a row of this weight follows the others for each fixed one.

        Those rows cost nothing while their sites stay, so a bound for it is a bound for this problem.
        """
        assert self.fixed is not None
        X = np.concatenate([self.X, self.fixed])
        weights = np.concatenate([self.weights, np.full(self.fixed_count, weight)])
        return replace(self.without_limits().with_free_sites(), X=X, sample_weight=weights, fixed=None)

    def with_copies(self, copies: Ints) -> "Problem":
        """Return the problem with each row repeated `copies` (n,) times. The copies share its weight, rounded down."""
        shares = np.where(copies > 1, np.nextafter(self.weights / copies, 0), self.weights)
        return replace(self.without_limits(), X=self.X.repeat(copies, axis=0), sample_weight=shares.repeat(copies))

    def without_outliers(self) -> "Problem":
        """Return the problem in which every row must be in a cluster."""
        return replace(self, outliers=0) if self.outliers else self

    def without_opening_costs(self) -> "Problem":
        """Return the problem for exactly k sites that cost nothing to open."""
        return self if self.opening_cost is None else replace(self, opening_cost=None, any_k=False)

    def without_limits(self) -> "Problem":
        """The relaxation in which a cluster may have any size. A bound for it is a bound for this problem."""
        return self if self.limits is None else replace(self, limits=None)


def _is_same(value: Any, default: Any) -> bool:
    return type(value) is type(default) and bool(value == default)
