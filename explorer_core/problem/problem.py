"""What is to be solved. Costs and assignments are worked out here."""

from dataclasses import dataclass, field, replace
from typing import Any

from explorer_core.arrays import Array, Ints
from explorer_core.problem.distances import nearest
from explorer_core.problem.objectives import MEANS, OBJECTIVES, Objective, resolve, title
from explorer_core.problem.solution import Solution
from explorer_core.problem.validation import as_points, check_k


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

    def assign(self, sites: Array) -> Solution:
        """Each row at its nearest of these sites (k, d); at the first, on a tie."""
        labels, squared = nearest(self.X, sites)
        return Solution(sites, labels, squared, self.objective.total(squared))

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

    def with_free_sites(self) -> "Problem":
        """The relaxation in which a site may stand anywhere. A bound for it is a bound for this problem."""
        return replace(self, on_rows=False)
