"""Check a certificate: work its cost and its bound out again in float64. Nothing here imports a solver."""

import io
import os
from dataclasses import dataclass, replace
from typing import IO

import numpy as np

from explorer_core.checker import agreement_bound
from explorer_core.checker.certificate import Certificate, stated_problem
from explorer_core.checker.certificate_reader import read
from explorer_core.checker.evidence import WORK, WORK_PER_BYTE, Allowance, require
from explorer_core.checker.evidence_kinds import supported
from explorer_core.checker.float_errors import trusted
from explorer_core.checker.solution_checks import COST_ROUNDING, check_loads, check_sites, checked_cost, is_same_cost
from explorer_core.errors import InputError
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import relative_gap
from explorer_core.problem.verdict import agreement_proven, plain_terms, verdict


@dataclass(frozen=True)
class Verified:
    """What a certificate that holds has shown. `scope` says in words which clusterings the bound is about."""

    objective: str
    on_rows: bool
    k: int
    rows: int
    cost: float
    lower_bound: float
    scope: str
    verdict: str
    agreement: float | None = None  # the share of the rows that is proven to keep its groups, if that was claimed
    within: float | None = None

    @property
    def gap(self) -> float:
        return relative_gap(self.cost, self.lower_bound)


def verify(certificate: bytes | str | os.PathLike[str]) -> Verified:
    """Check a certificate, by working its cost and its bound out again with no solver.

    Parameters
    ----------
    certificate : bytes or path
        From the `certificate()` of a proof. One that does not hold raises an `InputError`.

    Returns
    -------
    Verified
        Has the `cost`, `lower_bound`, `gap` and `verdict` that the certificate supports.

    Examples
    --------
    >>> from explorer_core import cluster, prove
    >>> checked = verify(prove(cluster([0, 1, 10, 11], k=2)).certificate())
    >>> checked.cost, checked.gap <= 1e-4
    (1.0, True)
    """
    if isinstance(certificate, bytes | bytearray):
        return _verify(io.BytesIO(certificate), len(certificate))
    if not isinstance(certificate, str | os.PathLike):
        raise InputError("A certificate is given as its bytes or as the path of its file.")
    try:
        with open(certificate, "rb") as file:
            return _verify(file, os.fstat(file.fileno()).st_size)
    except OSError as error:
        raise InputError(f"The certificate {os.fspath(certificate)} cannot be read: {error.strerror}.") from None


def _verify(file: IO[bytes], size: int) -> Verified:
    claim = read(file, size)
    problem = stated_problem(claim)
    allowance = Allowance(WORK + WORK_PER_BYTE * size)
    with np.errstate(all="ignore"):  # an overflow ends as a bound that is not finite
        check_sites(problem, claim.sites, allowance)
        if problem.limits is not None:
            assert claim.labels is not None
            check_loads(problem, problem.limits, claim.sites, claim.labels)
        actual = checked_cost(problem, claim.sites, claim.labels, allowance)
        require(is_same_cost(problem, actual, claim.cost), "its sites have another cost")
        require(0 <= claim.lower_bound <= claim.cost, "its bound is not between 0 and its cost")
        reached = trusted(supported(problem, claim.evidence, allowance), problem)
    require(claim.lower_bound <= reached, "its evidence does not reach its bound")
    # No evidence can do this, so a formula is wrong, and nothing that it gives can be believed.
    require(reached <= actual * (1 + COST_ROUNDING), "the check found a bound above the cost, which is a bug")
    rows = len(claim.X)
    terms = plain_terms(problem, claim.distance)
    sentence = verdict(terms, actual, claim.lower_bound, actual)
    verified = Verified(
        claim.objective, claim.on_rows, problem.k, rows, actual, claim.lower_bound, terms.scope, sentence
    )
    return verified if claim.agreement is None else _with_agreement(verified, claim, problem, allowance)


def _with_agreement(verified: Verified, claim: Certificate, problem: Problem, allowance: Allowance) -> Verified:
    assert claim.agreement is not None
    assert claim.labels is not None
    within = claim.agreement.within
    share = claim.agreement.share
    require(0 <= within < np.inf and 0 <= share <= 1, "its claim of agreement is out of range")
    highest_cost = agreement_bound.ceiling(max(verified.cost, claim.cost), within)
    with np.errstate(all="ignore"):
        kept = agreement_bound.supported_share(problem, claim.labels, highest_cost, claim.agreement.evidence, allowance)
    require(share <= kept, "its evidence does not reach its share of agreement")
    return replace(verified, agreement=share, within=within, verdict=agreement_proven(problem, share, within))
