"""The objectives: how the distances from points to their sites add up to a cost."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Literal

from explorer_core.arrays import Array
from explorer_core.errors import InputError
from explorer_core.problem.best_sites import enclosing_ball, means, median
from explorer_core.runtime.resumable import Work


@dataclass(frozen=True)
class Objective:
    """The sum or the maximum of rᵖ.

    `best_site(points, weights)` gives the site (d,) that serves one cluster's points (m, d) at the least cost, at once
    or as Work. The weights (m,) are above 0, or None. `formula`, `meaning` and `site` say the cost and that site in
    words.
    """

    name: str
    power: float
    combine: Literal["sum", "max"]
    best_site: Callable[[Array, Array | None], Array | Work[Array]]
    formula: str
    meaning: str
    site: str

    @property
    def is_sum_of_squares(self) -> bool:
        return self.power == 2 and self.combine == "sum"

    def placing(self, points: Array, weights: Array | None) -> Work[Array]:
        """Run `best_site` as a generator, whether or not it is one."""
        site = self.best_site(points, weights)
        if isinstance(site, Generator):
            return (yield from site)
        return site

    def terms(self, squared: Array) -> Array:
        """Return rᵖ for each of these squared distances."""
        return squared ** (self.power / 2)


MEANS = Objective(
    name="means",
    power=2,
    combine="sum",
    best_site=means.best_site,
    formula="Σ r²",
    meaning="the sum of squared distances",
    site="the mean of its cluster",
)
MEDIAN = Objective(
    name="median",
    power=1,
    combine="sum",
    best_site=median.best_site,
    formula="Σ r",
    meaning="the sum of distances",
    site="the geometric median of its cluster",
)
CENTER = Objective(
    name="center",
    power=1,
    combine="max",
    best_site=enclosing_ball.best_site,
    formula="max r",
    meaning="the largest distance",
    site="the centre of the smallest ball around its cluster",
)
# Its cost needs the problem's radius, so `Problem.terms` gives it. The power and the site are those of its tie-break.
COVERAGE = Objective(
    name="coverage",
    power=1,
    combine="sum",
    best_site=median.best_site,
    formula="Σ [r > R]",
    meaning="the rows beyond the radius of every site",
    site="the place that covers most",
)

OBJECTIVES = {objective.name: objective for objective in (MEANS, MEDIAN, CENTER, COVERAGE)}
CHOICES = (*(name for name in OBJECTIVES if name != COVERAGE.name), "medoids")  # those that suit any points
ALL_CHOICES = (*CHOICES, COVERAGE.name)


def resolve(objective: str, on_rows: bool = False) -> tuple[str, bool]:
    """One of ALL_CHOICES as a key of OBJECTIVES, and whether the sites keep to rows."""
    if objective not in ALL_CHOICES:
        raise InputError(f"The objective must be one of {', '.join(ALL_CHOICES)}, not {objective!r}.")
    return ("median", True) if objective == "medoids" else (objective, bool(on_rows))


def title(objective: str, on_rows: bool) -> str:
    """A problem's name for people: "k-means", "k-medoids", "k-center on rows"."""
    if (objective, on_rows) == ("median", True):
        return "k-medoids"
    if objective == COVERAGE.name:
        return "Maximal coverage"
    return f"k-{objective} on rows" if on_rows else f"k-{objective}"
