"""Certificates for the checker's tests: stored, freshly proven or made by hand."""

import io
from itertools import islice
from pathlib import Path

import numpy as np

from explorer_core.checker.certificate import Certificate
from explorer_core.checker.certificate_reader import read
from explorer_core.checker.evidence import Evidence
from explorer_core.problem.clustering import Clustering
from explorer_core.proofs.certificate_writer import write
from explorer_core.proofs.prover import proving

STORED = Path(__file__).parent / "stored"
PROBLEMS = [(objective, on_rows) for objective in ("means", "median", "center") for on_rows in (False, True)]


def stored(name):
    [path] = STORED.glob(f"v?-{name}.cert")
    return path.read_bytes()


def opened(name):
    return read(io.BytesIO(stored(name)), len(stored(name)))


def early_proof(result, gap=1e-4):
    """How far it gets depends on the machine. A bound must be valid wherever it stops."""
    *_, proof = islice(proving(result, gap), 10)
    assert not proof.failed
    return proof


def claiming(problem, lower_bound, evidence):
    """A certificate with every new site on the worst place, so that the cost alone does not catch a false bound."""
    existing = [] if problem.fixed is None else [problem.fixed]
    places = problem.places if problem.is_discrete else problem.X
    crowded = (np.vstack([*existing, np.tile(place, (problem.k - problem.fixed_count, 1))]) for place in places)
    worst = Clustering.at(problem, max(crowded, key=problem.cost))
    return write(Certificate.of(worst, lower_bound, evidence))


def over_boxes(d, multipliers, levels, **arrays):
    """Evidence on the data's own d axes, with every box cut so many times."""
    splits = np.arange(2 ** (levels + 1) - 1) < 2**levels - 1
    leaf = Evidence("leaf", {"prices": multipliers, "splits": splits})
    return Evidence("boxes", {"axes": np.eye(d), "rows": np.array([-1]), "reaches": np.zeros(1), **arrays}, [leaf])
