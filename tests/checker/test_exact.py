"""The prover and `verify` share their formulas. These tests hold both to a checker that shares nothing."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from explorer_core import cluster, verify
from explorer_core.checker import evidence_kinds
from explorer_core.checker.certificate import stated_problem
from explorer_core.checker.evidence import Evidence, Rejected
from explorer_core.checker.float_errors import trusted
from explorer_core.problem.validate_problem import make_problem
from tests.checker.cases import PROBLEMS, STORED, claiming, early_proof, opened, over_boxes, stored
from tests.checker.exact import bounds
from tests.checker.exact.reading import read
from tests.support import ROOT

NAMES = sorted(path.stem.partition("-")[2] for path in STORED.glob("v?-*.cert"))


def test_the_exact_checker_knows_every_kind_and_has_a_stored_certificate_of_each():
    assert set(bounds.KINDS) == {"zero", *evidence_kinds.KINDS} == {opened(name).evidence.kind for name in NAMES}


def test_the_exact_checker_imports_nothing_of_the_product():
    code = "import sys, tests.checker.exact.bounds, tests.checker.exact.reading; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True)
    assert not {"explorer_core", "numpy"} & set(run.stdout.split())


@pytest.mark.parametrize("name", NAMES)
def test_a_stored_certificate_holds_exactly(name):
    claim = read(stored(name))
    exact = bounds.bound(claim.problem, claim.evidence)
    problem = stated_problem(opened(name))
    assert claim.lower_bound == verify(stored(name)).lower_bound
    assert claim.lower_bound <= trusted(evidence_kinds.supported(problem, opened(name).evidence), problem) <= exact
    assert bounds.holds(replace(claim, lower_bound=0, evidence=replace(claim.evidence, kind="zero")))
    assert exact <= bounds.cost_of(claim)
    assert exact <= claim.lower_bound * 1.02  # or it would let a wrong formula pass


@pytest.mark.parametrize(("objective", "on_rows"), PROBLEMS)
@pytest.mark.parametrize(("d", "k"), [(2, 1), (2, 3), (7, 2)])
def test_a_fresh_certificate_holds_exactly(objective, on_rows, d, k):
    X = np.random.default_rng(d + k).normal(size=(7, d))
    # Boxes on many axes are too slow to check here, and a free median in 7 columns needs them only below this gap.
    gap = 0.3 if (objective, on_rows, d) == ("median", False, 7) else 1e-3
    assert bounds.holds(read(early_proof(cluster(X, k, objective, on_rows), gap).certificate()))


@pytest.mark.parametrize("objective", ["means", "median"])
@pytest.mark.parametrize("seed", range(3))
def test_blocks_of_aggregates_prove_no_more_than_their_rows_would(objective, seed):
    rng = np.random.default_rng(seed)
    labels = np.arange(12) % 4
    X = np.tile(rng.normal(size=(4, 2))[labels], (2, 1)) + 0.1 * rng.normal(size=(24, 2))
    parts = [over_boxes(2, 0.2 + 0.1 * rng.random(4), levels=6, cells=labels) for _ in range(2)]
    evidence = Evidence("blocks", {"blocks": np.arange(24) // 12}, parts)
    problem = make_problem(X, 1, objective)
    supported = evidence_kinds.supported(problem, evidence)
    assert supported > 0
    assert bounds.holds(read(claiming(problem, supported, evidence)))


def double(monkeypatch, name):
    kind = evidence_kinds.KINDS[name]
    monkeypatch.setitem(evidence_kinds.KINDS, name, replace(kind, bound=lambda *arguments: 2 * kind.bound(*arguments)))


@pytest.mark.parametrize("name", sorted(set(NAMES) - {"zero", "cells", "branched-boxes"}))
def test_a_doubled_formula_is_caught(name, monkeypatch):
    claim = opened(name)
    problem = stated_problem(claim)
    double(monkeypatch, claim.evidence.kind)
    doubled = evidence_kinds.supported(problem, claim.evidence)
    exact = read(stored(name))
    assert doubled > bounds.bound(exact.problem, exact.evidence)
    with pytest.raises(Rejected, match="bound above the cost"):
        verify(stored(name))
