"""`prove_agreement`: the share that is proven on real groups, and how soon a rival shows on data with none."""

import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.preprocessing import scale

from benchmarks.common import header, row
from explorer_core import cluster, verify
from explorer_core.analysis.uniqueness.agreement_prover import agreeing
from explorer_core.analysis.uniqueness.agreement_result import Agreement
from explorer_core.arrays import Array
from explorer_core.runtime.timing import TimeBudget

QUICK = "--quick" in sys.argv
SECONDS = 10
QUARTER_MOVES = 0.75


def first(X: Array, k: int, within: float, enough: Callable[[Agreement], bool]) -> tuple[Agreement, float]:
    """The first state that is enough, or else the last, and the seconds of processor time until it was reached."""
    budget = TimeBudget(SECONDS, time.process_time)
    states = agreeing(cluster(X, k), within)
    best = next(states)
    reached = 0.0
    for state in budget.run(states):
        if state.proven > best.proven or enough(state):
            reached = budget.spent
        best = state
        if enough(state):
            break
    return best, reached


def soonest() -> None:
    header("data", "k", "within", "asked for", "proven", "after")
    cancer = scale(load_breast_cancer().data)
    for name, X, k, within, share in (
        ("Iris", load_iris().data, 3, 0, 0.99),  # here and on Wine, all rows but one
        ("Wine", scale(load_wine().data), 3, 0, 0.99),
        ("breast cancer", cancer, 2, 0, 0.97),
        ("breast cancer", cancer, 2, 0.01, 0.82),
    ):
        found, seconds = first(X, k, within, partial(_proves, share))
        row(name, k, f"{within:.0%}", f"{share:.0%}", f"{found.proven:.1%}", f"{seconds:.1f} s")


def _proves(share: float, state: Agreement) -> bool:
    return state.proven >= share


def proofs() -> None:
    header("data", "k", "within", "proven", "after", "most different rival")
    cases = [("Iris", load_iris().data, 3), ("Wine", scale(load_wine().data), 3)]
    for name, X, k in [*cases, ("breast cancer", scale(load_breast_cancer().data), 2)]:
        for within in (0, 0.01):
            found, seconds = first(X, k, within, lambda state: False)
            assert verify(found.certificate()).agreement == found.proven
            rival = "none" if found.rival_agreement is None else f"{found.rival_agreement:.1%}"
            row(name, k, f"{within:.0%}", f"{found.proven:.1%}", f"{seconds:.1f} s", rival)


def rivals() -> None:
    header("data, k = 3, within 5%", "rows", "rows that move", "after")
    rng = np.random.default_rng(0)
    for n in (2_000, 100_000) if QUICK else (2_000, 20_000, 100_000):
        gaussian = rng.normal(size=(n, 2))
        ring = gaussian / np.linalg.norm(gaussian, axis=1, keepdims=True) + 0.05 * rng.normal(size=(n, 2))
        for name, X in (("one Gaussian", gaussian), ("a ring", ring)):
            found, seconds = first(X, 3, 0.05, lambda state: (state.rival_agreement or 1) <= QUARTER_MOVES)
            row(name, f"{n:,}", f"{1 - (found.rival_agreement or 1):.0%}", f"{seconds:.2f} s")


if __name__ == "__main__":
    soonest()
    proofs()
    rivals()
