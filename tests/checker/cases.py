"""Certificates for the checker's tests: stored, freshly proven or made by hand."""

import io
from itertools import islice
from pathlib import Path

import numpy as np

from explorer_core.checker.archive import read
from explorer_core.checker.certificate import Certificate
from explorer_core.checker.evidence import Evidence
from explorer_core.proofs.certificate_file import write
from explorer_core.proofs.prover import proving

STORED = Path(__file__).parent / "stored"
PROBLEMS = [(objective, on_rows) for objective in ("means", "median", "center") for on_rows in (False, True)]


def stored(name):
    return (STORED / f"v1-{name}.cert").read_bytes()


def opened(name):
    return read(io.BytesIO(stored(name)), len(stored(name)))


def early_proof(result, gap=1e-4):
    """How far it gets depends on the machine. A bound must be valid wherever it stops."""
    *_, proof = islice(proving(result, gap), 10)
    assert not proof.failed
    return proof


def claiming(problem, lower_bound, evidence):
    """A certificate with every site on the worst row, so that a false bound is not caught by the cost alone."""
    sites = max((np.tile(row, (problem.k, 1)) for row in problem.X), key=problem.cost)
    name = problem.objective.name
    return write(Certificate(name, problem.on_rows, problem.cost(sites), lower_bound, problem.X, sites, evidence))


def over_boxes(d, multipliers, levels, **arrays):
    """Evidence on the data's own d axes, with every box cut so many times."""
    splits = np.arange(2 ** (levels + 1) - 1) < 2**levels - 1
    leaf = Evidence("leaf", {"prices": multipliers, "splits": splits})
    return Evidence("boxes", {"axes": np.eye(d), "rows": np.array([-1]), "reaches": np.zeros(1), **arrays}, [leaf])
