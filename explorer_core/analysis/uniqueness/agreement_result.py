"""`Agreement`, the result of `prove_agreement`, and the sentence that states it."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.uniqueness.rivals import Rival
from explorer_core.checker.certificate import AgreementClaim, Certificate
from explorer_core.checker.evidence import Evidence
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.verdict import FAILED, agreement_proven
from explorer_core.proofs.certificate_writer import write
from explorer_core.proofs.sdp.agreement_sdp import KeptShare

ENOUGH = 0.8  # of the rows: groups that keep this share are much the same groups
_TIE = 1e-12  # 1 − 0.2 is not 0.8 in floating point

Status = Literal["proven", "refuted", "open"]
StopReason = Literal["interrupted", "time up", "methods exhausted", "failed"]


@dataclass(frozen=True, eq=False)
class Agreement:
    """What is known of the clusterings into k groups that cost at most (1 + `within`) × `result.cost`.

    `doubtful` (n,) marks the rows that any rival found so far groups differently. `provable` says whether a method of
    proof applies. Shares are of the weight, if the rows have weights.
    """

    result: Clustering = field(repr=False)
    within: float
    provable: bool
    doubtful: np.ndarray = field(repr=False)
    kept: KeptShare = field(default_factory=KeptShare)
    most_different: Rival | None = None
    stop_reason: StopReason = "interrupted"

    caveat = "This holds for this k, these columns and this scaling. It does not say that k is right."

    @property
    def proven(self) -> float:
        """Each of them groups at least this share of the rows as `result` does. 0 if nothing is proven."""
        return self.kept.share

    @property
    def rival(self) -> Clustering | None:
        return self.most_different.clustering if self.most_different else None

    @property
    def rival_agreement(self) -> float | None:
        return self.most_different.agreement if self.most_different else None

    @property
    def failed(self) -> bool:
        return self.stop_reason == "failed"

    @property
    def status(self) -> Status:
        if self.proven >= ENOUGH - _TIE:
            return "proven"
        is_refuted = self.most_different is not None and self.most_different.agreement < ENOUGH - _TIE
        return "refuted" if is_refuted else "open"

    @property
    def verdict(self) -> str:
        if self.failed:
            return FAILED
        if self.status == "proven":
            return agreement_proven(self.result.problem, self.proven, self.within)
        if self.status == "refuted":
            return f"A very different grouping fits {self._how_the_rival_fits()}. These borders are a choice."
        if self.proven:
            return f"{agreement_proven(self.result.problem, self.proven, self.within)} {self._what_was_found()}"
        return f"{self._what_was_found()} That is a search, not a proof."

    def certificate(self) -> bytes:
        """A file from which `verify` works the proven share out again. It contains all the points."""
        claim = AgreementClaim(self.within, self.proven, self.kept.evidence())
        bare = Certificate.of(self.result, 0.0, Evidence("zero"))
        return write(replace(bare, labels=self.result.labels, agreement=claim))

    def _what_was_found(self) -> str:
        if self.most_different is None:
            return f"No other grouping was found that fits {'about ' if self.within else ''}as well."
        return f"The most different grouping found fits {self._how_the_rival_fits()}."

    def _how_the_rival_fits(self) -> str:
        assert self.most_different is not None
        ours = self.result.cost
        worse = self.most_different.clustering.cost / ours - 1 if ours else 0.0
        share = phrases.share(1 - self.most_different.agreement)
        moving = (
            f"{share} of the rows move" if self.result.problem.sample_weight is None else f"{share} of the weight moves"
        )
        if worse > 0:
            return f"almost as well ({phrases.gap(worse)} worse; {moving})"
        return f"at least as well ({moving})"
