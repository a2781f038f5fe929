"""The `prove` function: runs the methods of proof until the gap is closed or the time is up."""

import warnings
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import replace
from numbers import Real
from typing import Any, TypeVar

from explorer_core.checker.float_errors import trusted
from explorer_core.errors import InputError
from explorer_core.problem.argument_checks import check_seconds
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.incumbent import FalseBound, Incumbent
from explorer_core.problem.verdict import ROUNDING
from explorer_core.proofs import budgets
from explorer_core.proofs.portfolio import NO_BOUND, Bound, Bounds, Request, side_by_side
from explorer_core.proofs.proof import History, Proof
from explorer_core.runtime.pools import SchedulerLost
from explorer_core.runtime.resumable import last, run_yielding
from explorer_core.runtime.timing import TimeBudget, throttled

State = TypeVar("State", bound=Any)
Proofs = Generator[Proof, None, None]

_HISTORY = 400  # entries: enough for a smooth chart
_LEAST_GAP = 10 * ROUNDING  # every claim is ROUNDING short of its evidence, so a gap of 0 is never reached
_LONGEST_STEP = 3600  # seconds: a lock cannot wait for an infinite time


def prove(result: Clustering, seconds: float = 10, gap: float = 1e-4, scheduler: str | None = None) -> Proof:
    """Prove a lower bound on the cost of every clustering of `result`'s problem.

    Parameters
    ----------
    result : Clustering
        From `cluster`.
    seconds, gap : float
        Stop after this long, or once the best clustering known is within this share of the bound.
    scheduler : str, optional
        The address of a Dask scheduler, for data so large that it is proven in blocks.

    Returns
    -------
    Proof
        Has `lower_bound`, `gap`, `optimal`, `verdict`, `certificate()`, and `best`: any cheaper clustering found.

    Examples
    --------
    >>> from explorer_core import cluster
    >>> prove(cluster([0, 1, 10, 11], k=2)).optimal
    True
    """
    return last(proving_for(result, seconds, gap, scheduler))


def proving_for(result: Clustering, seconds: float = 10, gap: float = 1e-4, scheduler: str | None = None) -> Proofs:
    """Yield ever better proofs about `result`, for at most `seconds`."""
    return until_time_is_up(proving(result, gap, seconds, scheduler), seconds)


def until_time_is_up(proofs: Generator[State, None, None], seconds: float) -> Generator[State, None, None]:
    """Yield the states of `proofs` until one has a final `stop_reason`, or `seconds` have passed."""
    proof = next(proofs)
    yield proof
    budget = TimeBudget(seconds)
    # One call into LAPACK or HiGHS cannot be interrupted, so steps run in a thread that need not be waited for.
    thread = ThreadPoolExecutor(1, "proof")
    try:
        while proof.stop_reason == "interrupted":
            in_time = budget.left > 0
            if in_time:
                with budget.charging():
                    step = thread.submit(next, proofs)
                    in_time = bool(wait([step], min(budget.left, _LONGEST_STEP)).done)
            proof = step.result() if in_time else replace(proof, stop_reason="time up")
            yield proof
    finally:
        wait([thread.submit(proofs.close)], budgets.grace(seconds))
        thread.shutdown(wait=False)


def proving(result: Clustering, gap: float = 1e-4, seconds: float = 10, scheduler: str | None = None) -> Proofs:
    """Yield ever better proofs; the last says why it is the last. `seconds` only guides the methods."""
    _check_arguments(result, gap, seconds, scheduler)
    proof = _unproven(result)
    if result.cost == 0:
        yield replace(proof, stop_reason="gap reached")
        return
    yield proof
    worked = TimeBudget()
    history = proof.history
    with closing(_states(result, Request(gap, seconds, scheduler))) as states:
        for proof in worked.run(throttled(states, budgets.BEAT, key=_news)):
            if proof.failed:
                history = tuple((time, cost, 0.0) for time, cost, _ in history)
            history = _extended(history, (worked.spent, proof.best.cost, proof.lower_bound))
            yield replace(proof, history=history)


def check_request(result: object, seconds: float) -> None:
    if not isinstance(result, Clustering):
        raise InputError("A proof needs the result of cluster().")
    check_seconds(seconds, "a proof")


def _check_arguments(result: object, gap: float, seconds: float, scheduler: object) -> None:
    check_request(result, seconds)
    if not (isinstance(gap, Real) and 0 <= gap <= 1):
        raise InputError(f"The gap must be a number from 0 to 1, not {gap!r}.")
    if not isinstance(scheduler, str | None):
        raise InputError(f"The scheduler must be an address such as tcp://host:8786, not {scheduler!r}.")


def _unproven(result: Clustering) -> Proof:
    return Proof(result, 0.0, result, NO_BOUND.method, ((0.0, result.cost, 0.0),), None, NO_BOUND.evidence)


def _states(result: Clustering, request: Request) -> Proofs:
    """The proof after every step of the methods, without its history."""
    from explorer_core.proofs import (
        proof_methods,  # with it come all the solvers, which the first picture need not wait for
    )

    proof = _unproven(result)
    if not proof_methods.any_applies(result.problem):
        yield replace(proof, stop_reason="no method")
        return
    incumbent = Incumbent(result)
    # A little beyond the gap, since a claim is shaved before it is made.
    aim = replace(request, gap=max(request.gap - 2 * ROUNDING, ROUNDING))
    try:
        with closing(_bounds(incumbent, aim)) as bounds:
            for bound in bounds:
                proof = _advanced(proof, bound, incumbent.best)
                if incumbent.gap(proof.lower_bound) <= max(request.gap, _LEAST_GAP):
                    yield replace(proof, stop_reason="gap reached")
                    return
                yield proof
        yield replace(proof, best=incumbent.best, stop_reason="methods exhausted")
    except SchedulerLost:
        yield replace(proof, estimate=None, stop_reason="scheduler lost")
    except FalseBound as fault:
        # The formula that gave this bound may have given the earlier ones too, so none of them stands.
        warnings.warn(fault, stacklevel=1)
        yield replace(_unproven(result), best=incumbent.best, stop_reason="failed")


def _bounds(incumbent: Incumbent, request: Request) -> Bounds:
    """The methods' bounds, and beside them a fresh search: every method is slow from a poor clustering."""
    from explorer_core.proofs import proof_methods
    from explorer_core.solvers.fit import fitting
    from explorer_core.solvers.search.search_methods import SEARCHES

    least_saving = request.gap
    if len(incumbent.problem.X) > budgets.MANY_ROWS:
        least_saving = max(least_saving, budgets.WORTH_A_RESTART)
    restart = False

    def search() -> Bounds:
        nonlocal restart
        if not any(each.applies(incumbent.problem.without_opening_costs()) for each in SEARCHES):
            return
        found = yield from run_yielding(NO_BOUND, fitting(incumbent.problem, seed=1))
        restart = incumbent.gap(found.cost) > least_saving
        incumbent.offer(found.solution, found.cost)
        yield NO_BOUND

    budget = TimeBudget()
    shares = {proof_methods.bounds(incumbent, request): 1 - budgets.SEARCH_SHARE, search(): budgets.SEARCH_SHARE}
    with closing(side_by_side(shares)) as both:
        for bound in budget.run(both):
            yield bound
            if restart:
                break
    if restart:
        seconds = max(request.seconds - budget.spent, budgets.RESTART_SHARE * request.seconds)
        yield from proof_methods.bounds(incumbent, replace(request, seconds=seconds))


def _news(proof: Proof) -> object:
    """What is shown at once when it changes."""
    return proof.lower_bound, proof.best, proof.stop_reason


def _advanced(proof: Proof, bound: Bound, best: Clustering) -> Proof:
    """Return `proof` with whatever `bound` and the best clustering add to it."""
    if best is not proof.best:
        proof = replace(proof, best=best)
    # ROUNDING is taken off, so that a check on another machine's arithmetic still reaches the claim.
    claim = trusted(bound.value * (1 - ROUNDING), best.problem)
    if claim > proof.lower_bound:
        proof = replace(proof, lower_bound=claim, method=bound.method, _evidence=bound.evidence, loose=bound.loose)
    estimate = proof.estimate if bound.estimate is None else min(bound.estimate, best.cost)
    if estimate is not None and estimate * (1 - 2 * ROUNDING) <= proof.lower_bound:
        estimate = None
    return proof if estimate == proof.estimate else replace(proof, estimate=estimate)


def _extended(history: History, now: tuple[float, float, float]) -> History:
    if len(history) > 1 and history[-2][1:] == history[-1][1:]:  # the last entry only marked the time
        history = history[:-1]
    if len(history) >= _HISTORY:
        history = history[::2]
    return (*history, now)
