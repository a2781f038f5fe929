"""The search for sites when rows may be set aside as outliers."""

from collections.abc import Iterator

import numpy as np

from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import Solution
from explorer_core.runtime.resumable import run_yielding
from explorer_core.solvers import tuning, work_units
from explorer_core.solvers.lloyd import rounds
from explorer_core.solvers.seeding import starting_sites


def search(problem: Problem, start: Solution, rng: np.random.Generator) -> Iterator[Solution | None]:
    """Run the trimmed Lloyd's loop from many starts."""
    for _ in range(int(np.clip(tuning.POLISH / (20 * work_units.lloyd_round(problem.X, problem.k)), 1, 40))):
        sites, _ = starting_sites(problem, "k-means++", rng)
        result = yield from run_yielding(None, rounds(problem, sites, tuning.POLISH, tuning.POLISH_GAIN))
        yield result.solution
