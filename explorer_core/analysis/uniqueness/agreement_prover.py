"""The proof of agreement and the search for a rival, side by side."""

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
from explorer_core.runtime.threads import states_of
from explorer_core.runtime.timing import throttled

Agreements = Generator[Agreement, None, None]

WITHIN = 0.01
MOST_WITHIN = 1e6  # past this any clustering is a rival
_RIVAL_SHARE = 0.25  # of the time, while the proof runs too: a strong rival shows within a few moves


def prove_agreement(result: Clustering, seconds: float = 10, within: float = WITHIN) -> Agreement:
    """How differently a clustering can group the rows if it costs at most (1 + `within`) × `result.cost`.

    A proof bounds that from one side, for k-means. The most different rival found bounds it from the other.
    """
    check_request(result, seconds)
    if not (isinstance(within, Real) and 0 <= within <= MOST_WITHIN):
        raise InputError(f"within must be a share of the cost, from 0 to {MOST_WITHIN:,.0f}, not {within!r}.")
    return last(until_time_is_up(agreeing(result, float(within)), seconds))


def agreeing(result: Clustering, within: float = WITHIN) -> Agreements:
    """Ever more that is known, of which the last says why there is no more."""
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
        for kept in states_of(search.run(), lambda: search.proven):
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
