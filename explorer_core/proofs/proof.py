"""`Proof`, the result of `prove`: a lower bound, its gap, its verdict and its certificate."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from explorer_core import phrases
from explorer_core.checker.certificate import Certificate
from explorer_core.checker.evidence import Evidence
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.solution import relative_gap
from explorer_core.problem.verdict import (
    ANY_COUNT_CAVEAT,
    CAVEAT,
    FAILED,
    NO_METHOD,
    OPTIMAL,
    SCHEDULER_LOST,
    USEFUL,
    CostTerms,
    cheaper,
    plain_terms,
    verdict,
)
from explorer_core.proofs.certificate_writer import write

# See docs/methods/proofs.md. A proof on the way is "interrupted", as it is if no later one is asked for.
ProofStopReason = Literal[
    "gap reached", "time up", "methods exhausted", "no method", "failed", "scheduler lost", "interrupted"
]
History = tuple[tuple[float, float, float], ...]


@dataclass(frozen=True, eq=False)
class Proof:
    """A proof that no clustering of `result`'s problem costs less than `lower_bound`.

    `best` is `result` itself, or a cheaper clustering found on the way. `history` holds (seconds of work, best cost,
    bound). `estimate` is None, or the bound that the blocks done so far suggest for all of them: it proves nothing.
    `loose` says how the problem behind the bound is easier than this one, if it is.
    """

    result: Clustering = field(repr=False)
    lower_bound: float
    best: Clustering = field(repr=False)
    method: str
    history: History = field(repr=False)
    estimate: float | None
    _evidence: Callable[[], Evidence] = field(repr=False)
    stop_reason: ProofStopReason = "interrupted"
    loose: tuple[str, ...] = ()

    @property
    def caveat(self) -> str:
        """What the proof does not say."""
        return ANY_COUNT_CAVEAT if self.result.problem.any_k else CAVEAT

    @property
    def gap(self) -> float:
        """The share of `result`'s cost that the best possible clustering might save."""
        return relative_gap(self.result.cost, self.lower_bound)

    @property
    def failed(self) -> bool:
        """Whether a bound came out above a known cost. All evidence is then dropped, and `lower_bound` is 0."""
        return self.stop_reason == "failed"

    @property
    def optimal(self) -> bool:
        return self.gap <= OPTIMAL

    @property
    def useful(self) -> bool:
        return relative_gap(self.best.cost, self.lower_bound) <= USEFUL

    @property
    def improved(self) -> bool:
        """Whether `best` is cheaper than `result` by enough to offer it."""
        return cheaper(self.best.cost, self.result.cost)

    @property
    def verdict(self) -> str:
        """What is proven about `result`, in words."""
        return self.verdict_in(plain_terms(self.result.problem))

    def verdict_in(self, terms: CostTerms) -> str:
        """Return the `verdict` with the cost put in these terms, such as kilometres a person."""
        if self.failed:
            return FAILED
        if self.stop_reason == "no method":
            return NO_METHOD
        sentence = verdict(terms, self.result.cost, self.lower_bound, self.best.cost)
        if self.loose and relative_gap(self.best.cost, self.lower_bound) > OPTIMAL:
            sentence += f" The bound is loose, as it {phrases.joined(self.loose)}."
        if self.stop_reason == "scheduler lost":
            return f"{sentence} {SCHEDULER_LOST}"
        if self.estimate is None:
            return sentence
        expected = terms.gap(self.result.cost, self.estimate)
        return f"{sentence[:-1]} (an estimate from a sample, not a proof, puts the gap near {expected})."

    def certificate(self) -> bytes:
        """A file from which `verify` works the bound out again. It contains all the points."""
        return write(Certificate.of(self.result, self.lower_bound, self._evidence()))
