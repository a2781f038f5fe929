"""A kind of evidence is valid only for the problems that it names."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from explorer_core.checker.evidence import Evidence, Rejected
from explorer_core.checker.kinds import KINDS, applies, supported
from explorer_core.problem.objectives import CENTER, MEANS, MEDIAN
from explorer_core.problem.problem import Problem

X = np.arange(8.0)[:, None]


@dataclass(frozen=True, eq=False)
class Extended(Problem):
    surcharges: np.ndarray | None = None


def valid_kinds(problem):
    return {kind for kind in ("zero", *KINDS) if applies(kind, problem)}


def test_each_problem_has_its_kinds():
    assert valid_kinds(Problem(X, 2, MEANS)) == {"zero", "spectral", "boxes", "blocks"}
    assert valid_kinds(Problem(X, 2, MEDIAN, True)) == {"zero", "prices", "boxes", "balance", "freed", "blocks"}
    assert valid_kinds(Problem(X, 2, CENTER)) == {"zero", "apart", "uncovered"}


@pytest.mark.parametrize("name", ["cubes", "means"])
def test_an_unknown_objective_has_only_the_zero_bound_whatever_its_name(name):
    problem = Problem(X, 2, replace(MEANS, name=name, power=3), on_rows=True)
    assert valid_kinds(problem) == {"zero"}
    assert supported(problem, Evidence("zero")) == 0
    with pytest.raises(Rejected, match="another problem"):
        supported(problem, Evidence("spectral"))


@pytest.mark.parametrize("objective", [MEANS, MEDIAN, CENTER])
def test_a_new_field_shuts_out_every_kind_once_it_is_set(objective):
    assert valid_kinds(Extended(X, 2, objective)) == valid_kinds(Problem(X, 2, objective))
    assert valid_kinds(Extended(X, 2, objective, surcharges=np.ones(8))) == {"zero"}
