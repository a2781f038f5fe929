"""What a method of proof yields."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from functools import partial

from explorer_core.checker.evidence import Evidence


@dataclass(frozen=True, eq=False)
class Bound:
    """No clustering of these points costs less than `value`. It is what the evidence supports, and is never capped.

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
