"""Check a certificate: work its cost and its bound out again in float64. Nothing here imports a solver."""

import io
import math
import os
from dataclasses import dataclass
from typing import IO

import numpy as np

from explorer_core.checker.archive import read
from explorer_core.checker.cost import checked_cost
from explorer_core.checker.evidence import WORK, WORK_PER_BYTE, Allowance, require
from explorer_core.checker.kinds import supported
from explorer_core.checker.rounding import trusted
from explorer_core.errors import InputError
from explorer_core.problem.objectives import OBJECTIVES
from explorer_core.problem.problem import Problem
from explorer_core.problem.solution import relative_gap
from explorer_core.problem.verdict import verdict

_COST_ROUNDING = 1e-9  # a sum of 5,000,000 terms, in any order, errs by less than this share


@dataclass(frozen=True)
class Verified:
    """What a certificate that holds has shown."""

    objective: str
    on_rows: bool
    k: int
    rows: int
    cost: float
    lower_bound: float

    @property
    def gap(self) -> float:
        return relative_gap(self.cost, self.lower_bound)

    @property
    def verdict(self) -> str:
        return verdict(self.k, self.on_rows, self.cost, self.lower_bound, self.cost)


def verify(certificate: bytes | str | os.PathLike[str]) -> Verified:
    """Check a certificate, given as its bytes or its path. One that does not hold raises an InputError."""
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
    require(claim.objective in OBJECTIVES, "its objective is unknown")
    allowance = Allowance(WORK + WORK_PER_BYTE * size)
    problem = Problem(claim.X, len(claim.sites), OBJECTIVES[claim.objective], claim.on_rows)
    with np.errstate(all="ignore"):  # an overflow ends as a bound that is not finite
        actual = checked_cost(problem, claim.sites, allowance)
        same_cost = math.isfinite(actual) and math.isclose(actual, claim.cost, rel_tol=_COST_ROUNDING)
        require(same_cost, "its sites have another cost")
        require(0 <= claim.lower_bound <= claim.cost, "its bound is not between 0 and its cost")
        reached = trusted(supported(problem, claim.evidence, allowance), problem)
    require(claim.lower_bound <= reached, "its evidence does not reach its bound")
    # No evidence can do this, so a formula is wrong, and nothing that it gives can be believed.
    require(reached <= actual * (1 + _COST_ROUNDING), "the check found a bound above the cost, which is a bug")
    return Verified(claim.objective, claim.on_rows, problem.k, len(claim.X), actual, claim.lower_bound)
