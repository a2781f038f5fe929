"""What is to be solved. Costs and assignments are worked out here."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.arrays import Array, Ints
from explorer_core.problem.distances import nearest
from explorer_core.problem.objectives import MEANS, OBJECTIVES, Objective, resolve, title
from explorer_core.problem.solution import Solution
from explorer_core.problem.validation import as_points, check_k
from explorer_core.runtime.pausing import Work

_BASICS = ("X", "k", "objective", "on_rows")
_PAUSE = 2**26  # distances × columns between pauses


@dataclass(frozen=True, eq=False)
class Problem:
    """Place k sites among the points X (n, d) at the least cost. With `on_rows`, every site is a row of X.

    The constructor trusts its arguments. Input from outside comes in through `checked`.
    """

    X: Array = field(repr=False)
    k: int
    objective: Objective = field(default=MEANS, repr=False)
    on_rows: bool = False

    @classmethod
    def checked(cls, X: Any, k: Any, objective: str = "means", on_rows: bool = False) -> "Problem":
        """The problem that a user's arguments state, or an InputError that says what is wrong with them."""
        points = as_points(X)
        k = check_k(points, k)
        name, on_rows = resolve(objective, on_rows)
        return cls(points, k, OBJECTIVES[name], on_rows)

    @property
    def title(self) -> str:
        return title(self.objective.name, self.on_rows)

    @property
    def extras(self) -> tuple[str, ...]:
        """The fields beyond X, k, the objective and `on_rows` that differ from their defaults."""
        defaults: dict[str, Any] = {each.name: each.default for each in fields(self) if each.name not in _BASICS}
        return tuple(name for name, default in defaults.items() if not np.array_equal(getattr(self, name), default))

    def uses_only(self, *extras: str) -> bool:
        """Whether a method that honours just these `extras` solves this problem. A new field is refused until named."""
        return set(self.extras) <= set(extras)

    def terms(self, squared: Array) -> Array:
        """What each row costs at these squared distances (…, n) from its site."""
        return self.objective.terms(squared)

    def total(self, squared: Array) -> float:
        """The cost of the rows at these squared distances (n,) from their sites."""
        return self.objective.total(squared)

    def squared_to(self, site: Array) -> Array:
        """Each row's squared distance (n,) to one site (d,)."""
        return self.squared_to_each(site[None])[0]

    def squared_to_each(self, sites: Array) -> Array:
        """Each row's squared distance to each of m sites, (m, n)."""
        return cdist(sites, self.X, "sqeuclidean")

    def assign(self, sites: Array) -> Solution:
        """Each row at its nearest of these sites (k, d); at the first, on a tie."""
        labels, squared = nearest(self.X, sites)
        return Solution(sites, labels, squared, self.total(squared))

    def assigning(self, sites: Array) -> Work[Solution]:
        """`assign`, with pauses."""
        n, d = self.X.shape
        size = max(1, _PAUSE // ((len(sites) + 8) * (d + 4)))
        labels = np.empty(n, dtype=np.intp)
        squared = np.empty(n)
        for start in range(0, n, size):
            if start:
                yield
            part = slice(start, start + size)
            labels[part], squared[part] = nearest(self.X[part], sites)
        return Solution(sites, labels, squared, self.total(squared))

    def with_unused_site_at(self, solution: Solution, j: int, place: Array) -> Solution:
        """What `assign` gives once site j, which has no rows, stands at `place` (d,)."""
        sites = solution.sites.copy()
        sites[j] = place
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

    def nearest_allowed(self, sites: Array) -> Array:
        """These sites (k, d), each moved to the nearest place where a site may stand."""
        if not self.on_rows:
            return sites
        rows, _ = nearest(sites, self.X)
        return self.X[rows]

    def subset(self, rows: Ints | slice) -> "Problem":
        """The same problem for some of the rows."""
        return replace(self, X=self.X[rows])

    def one_cluster(self, rows: Ints) -> "Problem":
        """The problem of placing one site for these rows."""
        return replace(self, X=self.X.take(rows, axis=0), k=1)

    def with_points(self, X: Array) -> "Problem":
        """The same problem with its rows in other coordinates."""
        return replace(self, X=X)

    def with_free_sites(self) -> "Problem":
        """The relaxation in which a site may stand anywhere. A bound for it is a bound for this problem."""
        return replace(self, on_rows=False)
