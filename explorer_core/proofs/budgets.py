"""How a proof divides its time, and how long its methods take. No number here can make a bound wrong.

Times are in seconds. They were fitted to benchmarks/means_proofs.py, other_proofs.py and blocks.py on one core.
"""

# The prover
BEAT = 0.03  # between two proofs that say the same
SEARCH_SHARE = 0.2  # for a fresh search beside the methods, until it ends
RESTART_SHARE = 0.5  # of the time, that a method plans for at least, however late it starts
MANY_ROWS = 2_000  # past this, so much work is lost in a restart that...
WORTH_A_RESTART = 1e-3  # ...the search must have saved this share of the cost

# Sites on rows. The Lagrangian relaxation weighs every row against every other; bounds for free sites come sooner.
QUICK_ON_ROWS = 0.2  # if it needs less than this, in seconds or as a share of the time, it runs alone
SLOW_ON_ROWS = 0.7  # if it needs more than this share, the bounds for free sites get all the time
FREE_SITES_SHARE = 0.3  # and otherwise this share
CANDIDATES_SOONER = 0.25  # free sites say little about candidates, and this share of its time already does better

# All the rows at once
FEW_AXES = 4  # column generation closes the gap in seconds up to here; each axis more takes about five times as long
SDP_SHARE = 0.15  # beside column generation, which is nearly always far quicker
SDP_SHARE_AT_FEW_AXES = 0.4  # the SDP gains on it with each column
ANCHORED_SHARE = 0.7  # for the SDP with fixed sites in more columns, where column generation is slow
ALWAYS_WHOLE = 1.0  # rows that can be weighed against each other in this time are never split into blocks
QUICK_SDP_ROWS = 600  # past this the SDP's first bound is slow, and one pass over blocks goes ahead of it
WORTH_A_PROJECTION = 1.03  # times the bound so far: what fewer axes than columns must be able to reach

# Center with free sites in many columns
BEYOND_MEANS = 0.08  # a bound by way of k-means seldom leaves a smaller gap
MEANS_SHARE = 0.8  # for that bound, beside the search for covers

# A coreset, then blocks
LEAST_SHOWN = 0.6  # the share of the cost that a few axes must show for a coreset to be tried
MOST_SHOWN = 0.9  # above this a coreset can prove about as much as blocks
WORTH_A_POOL = 4.0  # starting its processes takes about one

# Passes over blocks
FIRST_PASS_SHARE = 0.2
LONGEST_FIRST_PASS = 10.0
PASS_GROWTH = 4  # from one pass's time to the next's
LAST_PASS_ENDS = 0.9  # share of the time: a pass that the limit cuts short leaves blocks weak
LONGEST_PAUSE = 0.5  # workers go on while a proof is paused, but only with the blocks in hand
SHORT_BLOCK = 1.0  # shorter blocks queue one deep, so that no worker waits for the next
SWEEP_TASK = 0.1  # the blocks of a sweep go to a worker in batches this long, beside which handing them out is free
SUM_PER_BLOCK = 2e-5  # between two sums of the blocks' bounds, for each block: summing then takes little of the time
GOOD_BLOCK = 0.8  # a block whose bound is below this share of its cost may go into overtime


def grace(seconds: float) -> float:
    """Return the seconds past the time limit in which a method may finish its step and stop its workers."""
    return max(0.1, min(0.05 * seconds, 2))


def quick_pass(seconds: float) -> float:
    """Return the seconds for the one pass over blocks ahead of the SDP."""
    return min(0.1 * seconds, 2)


def covers_first(seconds: float) -> float:
    """Return the seconds for the search for covers ahead of the SDP on weighted witnesses."""
    return min(0.25 * seconds, 5)


def coreset_first(seconds: float, one_pass: float, shown: float, axes: int, on_cluster: bool) -> float:
    """Return the seconds for a coreset whose `axes` show `shown` of the cost, if blocks would take `one_pass`."""
    if on_cluster:
        return min(0.1 * seconds, 5)
    passes_in_time = 0.7 if shown > MOST_SHOWN else 3
    if one_pass > passes_in_time * seconds:  # unfinished blocks would prove less
        return one_pass
    if axes <= 2:  # in the plane a coreset often closes the gap alone
        return min(0.4 * seconds, one_pass)
    return min(0.1 * seconds, one_pass / 4)


def longest_block(seconds: float) -> float:
    """Return the most seconds for one block: few, as a paused proof still finishes the blocks in hand."""
    return min(max(5.0, seconds / 30), 60.0)


def overtime(block_seconds: float) -> float:
    """Return the extra seconds that a block may take on a slow machine, rather than end with nothing to show."""
    return min(3 * block_seconds + 0.1, 1)


def next_pass(previous: float, left: float) -> float:
    """Return the next pass's seconds: all that is `left`, if that allows a clearly longer pass but not two."""
    if 1.5 * previous < left < PASS_GROWTH**2 * previous / 2:
        return left
    return PASS_GROWTH * previous


def column_generation_pace(d: int, k: int, rows: float) -> float:
    """What a block of this many rows needs for a close bound."""
    return (0.03 + 0.22 * (rows / 800) ** 1.3) * 3.5 ** (d - 2) * max(1, k / 5)


def p_median_pace(d: int, rows: float) -> float:
    return 0.03 + rows**2 * (200 + d) * 1e-9


def sdp_pace(d: int, rows: float) -> float:
    return 0.03 + rows**2 * (3e3 + d) * 1e-9


def trimmed_sdp_steps(seconds: float, rows: float) -> float:
    """Return the steps of the SDP with outliers that a block of this many rows can take in the time."""
    return LAST_PASS_ENDS * seconds / (8e-4 + 1e-8 * rows**2)


def sdp_steps_pace(d: int, steps: int, rows: float) -> float:
    return steps * 4e-4 + rows**2 * (8 * steps + d) * 1e-9
