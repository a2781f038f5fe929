"""How much work each stage of a clustering may do, and how many rows it looks at.

Work is counted in the units of `work_units`, so 1e9 is about a second. Budgets were set with benchmarks/optima.py and
benchmarks/large.py: smaller ones miss published optima or lose to the peers there.
"""

from typing import NamedTuple

import numpy as np

# Lloyd's loop.
MAX_ROUNDS = 1_000
PLAIN_LLOYD = 5e9  # from a start that the user chose
PLAIN_GAIN = 1e-5  # past that budget, the share of the cost that a round must save
POLISH = 1e9  # after the search
POLISH_GAIN = 1e-4  # past that budget, the share of the cost that a round must save
POLISH_ROUNDS = 20  # where the budget buys fewer rounds than this, the loop would not come to rest within it
BEST_ROW = 5e8  # for one cluster's best row, after which the best so far is taken

# The searches.
EXHAUSTIVE_ROWS = 500_000  # choices of rows × n × k
PLACE_SEARCH = 6e9  # on a table of costs, after the first swaps: only large tables spend it
MEDOID_TURN = 3e7  # on a shortlist, between sweeps
MEDOID_OVERTIME = 1e9  # past the budget, for a sweep to end or for swaps to come to rest
CORESET_GROWTH = 6  # from one coreset to the next
SPANNING_ROWS = 500  # the most rows of a wide table for which finding their span pays


class Patience(NamedTuple):
    """A search ends when, since its last gain, so many moves have failed or so many have led to the same answer.

    A `thorough` one settles fully every move that comes near the best, and not just its last answer.
    """

    failures: float
    repeats: float
    thorough: bool = False


def is_small(n: int, d: int) -> bool:
    """Whether the very best clustering is within reach in under a second, and so worth a long search."""
    return n * d <= 10_000


def opening_budget(n: int, d: int, work_per_round: float) -> float:
    """Return the work for Lloyd's loop before the search, which is only for watching: the search is quicker."""
    most = 1.5e8
    if is_small(n, d):
        return most
    rounds = 30 if d <= 2 else 4  # in the plane, the picture shows what each round does
    return min(most, rounds * work_per_round)


def sketch_columns(n: int, d: int, k: int) -> int:
    """How many columns the min-sum search begins with: all d, unless principal components would be far fewer.

    The sites span k − 1 directions, and noise hides some of them among the next few.
    """
    wanted = k + max(4, k // 4)
    return wanted if n > SPANNING_ROWS and d >= max(100, 3 * wanted) else d


def sketch_rows(d: int) -> int:
    """How many rows those components are fitted to: enough to show the directions in which groups differ."""
    return int(np.clip(2**22 // d, SPANNING_ROWS, 4_000))


LIMITED_REFINING = 1e9  # under limits on size: for taking layouts from a summary to all the rows


def limited_summary_rows(k: int) -> int:
    """How many groups stand for many rows under limits on size."""
    return max(800, min(100 * k, 2_500), 40 * k)


def limited_budget(k: int) -> float:
    """Return the work for one stage of the search under limits on size."""
    return min(8e7 * k, 2e9)


def limited_patience(new_sites: int) -> int:
    """Return how many moves in a row may fail in the search under limits on size."""
    return 12 + 6 * new_sites


def seeding_rows(d: int, k: int) -> int:
    """The most rows that a start is drawn from."""
    affordable = 3e7 / (k * (10 + d))
    return max(20_000, int(affordable))


def coreset_rows(n: int, d: int, k: int) -> int:
    """How many rows the min-sum search begins with: all n, unless a coreset would be under half of them."""
    wanted = max(10_000, 200 * k)
    affordable = 2**22 // d
    fewest = max(500, 40 * k)
    size = max(fewest, min(wanted, affordable))
    return n if n <= 2 * size else size


def search_budget(k: int, work_per_pass: float) -> float:
    """Return the min-sum search's work: more for more sites, and 500 passes if those are dear, up to a ceiling."""
    for_sites = min(2.5e7 * k, 4e8)
    return min(max(for_sites, 500 * work_per_pass), 5e9)


def search_patience(n: int, d: int, k: int) -> Patience:
    """Return the min-sum search's patience on all rows. A move tries one of about k² pairs of site and place."""
    if is_small(n, d):
        return Patience(failures=max(80, 10 * k + 3 * k * k // 2), repeats=5 * k + 10, thorough=True)
    return rough_patience(k)


def rough_patience(k: int, stands_for: float = 1) -> Patience:
    """Return the patience for larger data. A coreset that `stands_for` many times its rows gets more."""
    effort = min(stands_for, 4)
    return Patience(failures=effort * (2 * k + 8), repeats=effort * (k / 2 + 4))


def guide_patience(k: int) -> Patience:
    """Return the patience for the free sites from which the search on rows starts."""
    return Patience(failures=8 * k, repeats=4 * k, thorough=True)


def refining_patience(k: int, sampled: bool) -> Patience:
    """Return the patience after a sketch, or the greater one after a coreset, whose noise hides small gains."""
    return Patience(failures=k, repeats=k / 2 + 2 if sampled else 2)


def refining_budget(work_per_pass: float) -> float:
    """Return the work for taking a coreset's sites to all the rows: 150 passes over them, within limits."""
    return min(max(3e8, 150 * work_per_pass), 6e9)


def medoid_budget(n: int, k: int, work_per_pass: float) -> float:
    """Return the work of the search on rows: as for free sites, or a sweep over all pairs if that is quick."""
    sweep = (2 + 0.06 * k) * n**2
    return max(search_budget(k, work_per_pass), min(sweep, 5e8))


def medoid_patience(k: int) -> int:
    """Return how many disturbances in a row may fail on one shortlist."""
    return 10 * k + 10


def place_cover_budget(n: int, m: int, k: int) -> float:
    """Return the work of the k-center search for k new sites among m places: little for a small table."""
    return min(5e7 * k + 1e3 * m * k * k, 1e8 + 5e3 * n * m, 3e9) + 100 * n * k


def min_max_rows(n: int, k: int, work_per_pass: float) -> int:
    """How many rows the min-max search begins with: all n, if they are few or quick to assign."""
    size = max(2_000, 100 * k)
    quick = work_per_pass < 2e5 * min(k, 40)
    return n if n <= 2.5 * size or quick else size


def min_max_budget(k: int, shortlist: int | None, work_per_pass: float) -> float:
    """Return the work of the k-center search on all the rows, which is more on a `shortlist` of so many."""
    wanted = min(2e7 * k, 1e9) if shortlist is None else min(2e7 * k + 1e3 * shortlist * k * k, 4e9)
    return max(_min_max_floor(work_per_pass), wanted)


def min_max_turn(n: int, k: int, work_per_pass: float) -> float:
    """Return the work of one turn of the k-center search on a sample, over which a pass takes `work_per_pass`."""
    wanted = min(2e7 * k, 4e8, 1e3 * n * k)
    return max(_min_max_floor(work_per_pass) / 4, wanted)


def min_max_turns(work_per_turn: float) -> int:
    """How often the min-max search may look at all the rows of large data."""
    return int(np.clip(1e10 / work_per_turn, 2, 10))


def _min_max_floor(work_per_pass: float) -> float:
    return min(100 * work_per_pass, 4e9)
