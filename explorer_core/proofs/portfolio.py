"""`Bound` and `BoundMethod`, and the running of several methods of proof in turn or side by side."""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from explorer_core.checker.evidence import Evidence
from explorer_core.checker.float_errors import trusted
from explorer_core.problem.incumbent import Incumbent
from explorer_core.problem.problem import Problem
from explorer_core.runtime.timing import TimeBudget

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Bound:
    """A lower bound, `value`, on the cost of every clustering. It is what the evidence supports, and is never capped.

    `method` is a short phrase for people. `evidence()` gives what the checker needs to reach `value` again. It is
    called seldom and perhaps much later, so it must not read arrays that the method goes on to change. `estimate` is a
    guess at the bound to come, and proves nothing. `loose` has a clause for each way in which the bound is for an
    easier problem: "ignores the size limits".
    """

    value: float
    method: str
    evidence: Callable[[], Evidence] = field(repr=False)
    estimate: float | None = None
    loose: tuple[str, ...] = ()


Bounds = Generator[Bound, None, None]

NO_BOUND = Bound(0.0, "no cost is negative", partial(Evidence, "zero"))


@dataclass(frozen=True)
class Request:
    """The gap to reach, the seconds to plan for, and the address of a Dask scheduler if there is one."""

    gap: float
    seconds: float
    scheduler: str | None = None


@dataclass(frozen=True)
class BoundMethod:
    """A way to prove bounds. `applies` says for which problems the method is valid and within its limits.

    `run` yields bounds, and offers the incumbent any cheaper clustering that it meets. It ends when it can do no more,
    which is at once if it is not worth trying in the time.
    """

    name: str
    applies: Callable[[Problem], bool]
    run: Callable[[Incumbent, Request], Bounds]


def in_turn(methods: Iterable[BoundMethod], incumbent: Incumbent, request: Request) -> Bounds:
    """The bounds of each method that applies, one method after another."""
    for method in methods:
        if method.applies(incumbent.problem):
            yield from checked(method.run(incumbent, request), incumbent)


def checked(bounds: Bounds, incumbent: Incumbent) -> Bounds:
    """Yield the `bounds` after the incumbent has accepted each. One above its cost raises FalseBound."""
    with closing(bounds):
        for bound in bounds:
            incumbent.accept(trusted(bound.value, incumbent.problem))
            yield bound


def side_by_side(shares: dict[Generator[T, None, None], float]) -> Generator[T, None, None]:
    """Take turns between methods until all have ended, each with its share of the time."""
    running = {method: TimeBudget() for method in shares}
    try:
        while running:
            method = min(running, key=lambda method: running[method].spent / shares[method])
            with running[method].charging():
                bound = next(method, None)
            if bound is None:
                del running[method]
            else:
                yield bound
    finally:
        for method in shares:
            method.close()
