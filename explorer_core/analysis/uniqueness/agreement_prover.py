"""The `prove_agreement` function: a proof that near-optimal clusterings agree, and a search for one that differs."""

import warnings
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from numbers import Real

import numpy as np

from explorer_core.analysis.uniqueness.agreement_result import Agreement
from explorer_core.analysis.uniqueness.rivals import rivals
from explorer_core.errors import InputError
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.incumbent import FalseBound
from explorer_core.problem.verdict import ROUNDING
from explorer_core.proofs import budgets
from explorer_core.proofs.portfolio import side_by_side
from explorer_core.proofs.prover import check_request, until_time_is_up
from explorer_core.proofs.sdp import agreement_sdp
from explorer_core.proofs.sdp.agreement_sdp import DriftSearch, KeptShare
from explorer_core.runtime.resumable import last
from explorer_core.runtime.threads import poll_progress
from explorer_core.runtime.timing import throttled

Agreements = Generator[Agreement, None, None]

WITHIN = 0.01
MOST_WITHIN = 1e6  # past this any clustering is a rival
_RIVAL_SHARE = 0.25  # of the time, while the proof runs too: a strong rival shows within a few moves


def prove_agreement(result: Clustering, seconds: float = 10, within: float = WITHIN) -> Agreement:
    """Bound how differently the rows can be grouped by any clustering of about the same cost.

    Parameters
    ----------
    result : Clustering
        From `cluster`. The proof is for k-means; other objectives get only the search for a rival.
    seconds : float
        The time limit.
    within : float
        The clusterings in question cost at most (1 + `within`) × `result.cost`.

    Returns
    -------
    Agreement
        Has `proven`, the share of the rows that all of them group as `result` does; `rival`, the most different one
        found; `status`, `verdict` and `certificate()`.

    Examples
    --------
    >>> from explorer_core import cluster
    >>> prove_agreement(cluster([0, 1, 10, 11], k=2)).proven
    1.0
    """
    check_request(result, seconds)
    if not (isinstance(within, Real) and 0 <= within <= MOST_WITHIN):
        raise InputError(f"within must be a share of the cost, from 0 to {MOST_WITHIN:,.0f}, not {within!r}.")
    return last(until_time_is_up(agreeing(result, float(within)), seconds))


def agreeing(result: Clustering, within: float = WITHIN) -> Agreements:
    """Yield the `Agreement` as the proof and the search advance. The last one has the reason for stopping."""
    with closing(_states(result, within)) as states:
        yield from throttled(states, budgets.BEAT)


def _states(result: Clustering, within: float) -> Agreements:
    state = Agreement(result, within, agreement_sdp.applies(result), np.zeros(len(result.labels), dtype=bool))
    if result.k == 1:
        yield replace(state, kept=KeptShare(1.0), stop_reason="methods exhausted")
        return
    yield state

    def searching() -> Agreements:
        nonlocal state
        for rival in rivals(result, result.cost * (1 + within)):
            if rival is not None:
                state = replace(state, most_different=rival, doubtful=state.doubtful | rival.moved)
            yield state

    def proving() -> Agreements:
        nonlocal state
        if not state.provable:
            return
        search = DriftSearch(result, within)
        for kept in poll_progress(search.run(), lambda: search.proven):
            if kept is not state.kept:
                state = replace(state, kept=kept)
            yield state
            if state.status == "refuted":
                return

    try:
        with closing(side_by_side({searching(): _RIVAL_SHARE, proving(): 1 - _RIVAL_SHARE})) as both:
            for latest in both:
                _check(latest)
                yield latest
                if latest.proven == 1:
                    break
        yield replace(state, stop_reason="methods exhausted")
    except FalseBound as fault:
        warnings.warn(fault, stacklevel=1)
        yield replace(state, kept=KeptShare(), stop_reason="failed")


def _check(state: Agreement) -> None:
    if state.rival_agreement is not None and state.proven > state.rival_agreement + ROUNDING:
        raise FalseBound(f"A proven share of {state.proven:.6g} is above a rival's {state.rival_agreement:.6g}.")
