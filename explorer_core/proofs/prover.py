"""Prove how far from the best possible a clustering can be."""

import time
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import replace
from numbers import Real

from explorer_core.checker.rounding import trusted
from explorer_core.errors import InputError
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.solution import relative_gap
from explorer_core.proofs.bound import NO_BOUND, Bound, Bounds
from explorer_core.proofs.portfolio import Tally, side_by_side
from explorer_core.proofs.proof import Proof
from explorer_core.runtime.pausing import last, repeating

_ROUNDING = 1e-9  # taken off every bound, so that a check on another machine's arithmetic still reaches it
_HISTORY = 400
_BEAT = 0.03  # seconds between two proofs that say the same
_SEARCH_SHARE = 0.2
_GRACE = 0.1  # seconds past the limit in which a method may finish its step and stop its workers


def prove(result: Clustering, seconds: float = 10, gap: float = 1e-4, scheduler: str | None = None) -> Proof:
    """A lower bound on the cost of every clustering of `result`'s points, with its k and objective.

    Stops after `seconds`, or when the best clustering known is within `gap` of the bound. `scheduler` is the address
    of a Dask scheduler, for data so large that it is proven in blocks.
    """
    return last(within(result, seconds, gap, scheduler))


def within(
    result: Clustering, seconds: float = 10, gap: float = 1e-4, scheduler: str | None = None
) -> Generator[Proof, None, None]:
    """`proving`, ended after `seconds`."""
    proofs = proving(result, gap, seconds, scheduler)
    yield next(proofs)
    deadline = time.monotonic() + seconds
    # One call into LAPACK or HiGHS cannot be interrupted, so steps run in a thread that need not be waited for.
    thread = ThreadPoolExecutor(1, "proof")
    try:
        while (left := deadline - time.monotonic()) > 0:
            step = thread.submit(next, proofs, None)
            if not wait([step], min(left, 3600)).done or (proof := step.result()) is None:
                return
            yield proof
    finally:
        wait([thread.submit(proofs.close)], max(_GRACE, min(0.05 * seconds, 2)))
        thread.shutdown(wait=False)


def proving(
    result: Clustering, gap: float = 1e-4, seconds: float = 10, scheduler: str | None = None
) -> Generator[Proof, None, None]:
    """Ever better proofs, until `gap` is reached or nothing more can be done. `seconds` only guides the method."""
    _check(result, gap, seconds, scheduler)
    proof = Proof(result, 0.0, result, NO_BOUND.method, ((0.0, result.cost, 0.0),), None, NO_BOUND.evidence)
    yield proof
    if result.cost == 0:
        return
    with closing(_bounds(result, gap, seconds, scheduler)) as bounds:
        worked, resumed = 0.0, time.monotonic()
        for bound in bounds:
            step = time.monotonic() - resumed
            if step < _BEAT and not _news(proof, bound):
                continue
            worked += step
            proof = _advance(proof, bound, worked)
            yield proof
            resumed = time.monotonic()
            if relative_gap(proof.best.cost, proof.lower_bound) <= max(gap, 10 * _ROUNDING):
                return


def _check(result: object, gap: float, seconds: float, scheduler: object) -> None:
    if not isinstance(result, Clustering):
        raise InputError("A proof needs the result of cluster().")
    if not (isinstance(seconds, Real) and seconds >= 0):
        raise InputError(f"The time for a proof must be 0 seconds or more, not {seconds!r}.")
    if not (isinstance(gap, Real) and 0 <= gap <= 1):
        raise InputError(f"The gap must be a number from 0 to 1, not {gap!r}.")
    if not isinstance(scheduler, str | None):
        raise InputError(f"The scheduler must be an address such as tcp://host:8786, not {scheduler!r}.")


def _bounds(result: Clustering, gap: float, seconds: float, scheduler: str | None) -> Bounds:
    """The method's bounds, and beside them a fresh search: every method is slow from a poor clustering."""
    from explorer_core.proofs import methods  # with it come all the solvers, which the first picture need not wait for

    aim, tally = max(gap - 2 * _ROUNDING, _ROUNDING), Tally(result)
    worth_restarting = max(aim, 1e-3 if len(result.X) > 2000 else 0)
    method = tally.run(first := methods.bounds(result, aim, seconds, scheduler))
    with closing(first), closing(side_by_side((method, 1 - _SEARCH_SHARE), (_search(result), _SEARCH_SHARE))) as both:
        for bound in both:
            yield bound
            if bound.best is not None and relative_gap(tally.best.cost, bound.best.cost) > worth_restarting:
                found = bound.best
                break
        else:
            return
    if found.cost > 0:
        yield from methods.bounds(found, aim, max(seconds - tally.seconds, seconds / 2), scheduler)


def _search(result: Clustering) -> Bounds:
    from explorer_core.solvers.fit import fitting

    found = yield from repeating(NO_BOUND, fitting(result.problem, seed=1))
    if found.cost < result.cost:
        best = result.moved_to(found.sites)
        yield replace(NO_BOUND, best=best)


def _news(proof: Proof, bound: Bound) -> bool:
    cheaper = bound.best is not None and relative_gap(proof.best.cost, bound.best.cost) > _ROUNDING
    return cheaper or _claim(proof, bound) > proof.lower_bound


def _claim(proof: Proof, bound: Bound) -> float:
    return trusted(min(bound.value, proof.best.cost) * (1 - _ROUNDING), proof.result.problem)


def _advance(proof: Proof, bound: Bound, seconds: float) -> Proof:
    """`proof` with whatever `bound` adds to it."""
    if bound.best is not None and relative_gap(proof.best.cost, bound.best.cost) > _ROUNDING:
        proof = replace(proof, best=bound.best)
    if (value := _claim(proof, bound)) > proof.lower_bound:
        proof = replace(proof, lower_bound=value, method=bound.method, _evidence=bound.evidence)
    estimate = proof.estimate if bound.estimate is None else min(bound.estimate, proof.best.cost)
    if estimate is not None and estimate * (1 - 2 * _ROUNDING) <= proof.lower_bound:
        estimate = None
    history = _extended(proof.history, (seconds, proof.best.cost, proof.lower_bound))
    return replace(proof, history=history, estimate=estimate)


def _extended(
    history: tuple[tuple[float, float, float], ...], now: tuple[float, float, float]
) -> tuple[tuple[float, float, float], ...]:
    if len(history) > 1 and history[-2][1:] == history[-1][1:]:  # the last entry only marked the time
        history = history[:-1]
    return (*(history[::2] if len(history) >= _HISTORY else history), now)
