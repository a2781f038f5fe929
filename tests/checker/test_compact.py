"""The compact forms: predicted multipliers, ceilings on eigenvalues, and arrays in planes or in the manifest."""

import io
import zipfile
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from explorer_core import InputError, cluster, verify
from explorer_core.checker.certificate import Certificate
from explorer_core.checker.certificate_reader import read
from explorer_core.checker.evidence import Evidence, Rejected
from explorer_core.checker.evidence_kinds import supported
from explorer_core.problem.incumbent import Incumbent
from explorer_core.proofs import certificate_writer
from explorer_core.proofs.certificate_writer import write
from explorer_core.proofs.sdp.branch_and_cut import SweepEffort, sweep_bounds
from explorer_core.runtime.resumable import last
from tests.brute import optimum
from tests.checker.cases import claiming, opened
from tests.checker.exact import bounds as exact
from tests.checker.exact import reading as exact_reading
from tests.checker.test_certificates import changed, rezipped
from tests.proofs.cases import blobs

CEILING = ("level", "vectors", "vector_step")


@cache
def swept(n, k, gap=0.005, tolerance=1e-3, weighted=False):
    weights = np.arange(n) % 3 + 0.5 if weighted else None
    result = cluster(blobs(n, 10, k=k, apart=1), k, init="k-means++", sample_weight=weights)
    return result, last(sweep_bounds(Incumbent(result), gap, SweepEffort(6, 16, tolerance)))


def with_leaf(evidence, without=(), **arrays):
    leaf = changed(evidence.parts[0], **arrays)
    return replace(evidence, parts=[Evidence("leaf", {a: v for a, v in leaf.arrays.items() if a not in without})])


def reopened(data):
    return read(io.BytesIO(data), len(data))


def test_a_block_takes_under_two_and_a_half_bits_a_pair_and_loses_little_by_it():
    """That keeps the evidence for a million rows of ten columns under half the size of the points."""
    result, coarse = swept(244, 5)
    _, fine = swept(244, 5, gap=0, tolerance=1e-6)
    assert 0.99 * result.cost < coarse.value < fine.value < coarse.value + 0.002 * result.cost
    data = write(Certificate.of(result, coarse.value * (1 - 1e-9), coarse.evidence()))
    assert verify(data).gap < 0.01
    assert 8 * zipfile.ZipFile(io.BytesIO(data)).getinfo("evidence/0/pairs").compress_size < 2.5 * 244 * 243 / 2


def test_a_block_takes_under_two_bits_a_pair_at_the_coarsest_tolerance():
    result, bound = swept(244, 5, gap=0.01)
    data = write(Certificate.of(result, bound.value * (1 - 1e-9), bound.evidence()))
    assert verify(data).gap < 0.01
    assert 8 * zipfile.ZipFile(io.BytesIO(data)).getinfo("evidence/0/pairs").compress_size < 2 * 244 * 243 / 2


@pytest.mark.parametrize(("n", "k"), [(40, 1), (40, 2), (60, 8), (244, 5)])
def test_a_ceiling_proves_a_little_less_than_the_eigenvalues(n, k):
    result, bound = swept(n, k)
    by_eigenvalues = supported(result.problem, with_leaf(bound.evidence(), without=CEILING))
    assert supported(result.problem, bound.evidence()) <= by_eigenvalues < bound.value + 5e-4 * result.cost


@pytest.mark.parametrize("weighted", [False, True])
def test_both_checkers_read_a_predicted_leaf_alike(weighted):
    result, bound = swept(14, 3, weighted=weighted)
    evidence = with_leaf(bound.evidence(), without=CEILING)
    assert (evidence.parts[0].arrays["pairs"] < 0).any()
    claim = exact_reading.read(claiming(result.problem, 0, evidence))
    value = supported(result.problem, evidence)
    assert 0 < value <= exact.bound(claim.problem, claim.evidence) < value * (1 + 1e-9)


def test_no_change_to_a_prediction_or_a_ceiling_proves_too_much():
    result, bound = swept(9, 3)
    least, rng, held = optimum(result.problem.X, 3, "means"), np.random.default_rng(0), 0
    arrays = bound.evidence().parts[0].arrays
    for name in ("pairs", "offsets", "level", "vectors", "vector_step"):
        for scale in (0, -1, 0.5, 0.99, 1.01, 2, 1e6, 1e19, -1e19, 1e300):
            for without in ((), CEILING):
                values = arrays[name] * (scale + 0.01 * rng.normal(size=arrays[name].shape))
                try:
                    assert supported(result.problem, with_leaf(bound.evidence(), without, **{name: values})) <= least
                    held += 1
                except Rejected:
                    pass
    assert 50 < held < 100


def test_a_false_or_misshapen_leaf_is_rejected():
    result, bound = swept(60, 8)
    arrays = bound.evidence().parts[0].arrays
    faults = [
        ("not below its ceiling", {"level": arrays["level"] - 1e-3}),
        ("not below its ceiling", {"vectors": arrays["vectors"][:, :0]}),
        ("too large", {"vectors": np.zeros((60, 61))}),
        ("wrong shape", {"offsets": arrays["offsets"][1:]}),
        ("out of range", {"offsets": arrays["offsets"][:, 1:]}),
    ]
    for fault, changes in faults:
        with pytest.raises(Rejected, match=fault):
            supported(result.problem, with_leaf(bound.evidence(), **changes))
    with pytest.raises(Rejected, match="negative"):
        supported(result.problem, with_leaf(bound.evidence(), without=["offsets"]))
    split = Evidence("spectral", {"splits": np.array([[0, 1], [-1, -1], [-1, -1]])}, 2 * bound.evidence().parts)
    with pytest.raises(Rejected, match="held together"):
        supported(result.problem, split)


def test_arrays_come_back_from_planes_and_from_the_manifest(monkeypatch):
    monkeypatch.setattr(certificate_writer, "_LEAST_PACKED_POINTS", 0)
    rng = np.random.default_rng(0)
    arrays = {
        "wide": rng.integers(-(2**40), 2**40, (5, 4, 3)).T,
        "long": rng.integers(2**16, size=200).astype(">u2"),
        "bytes": rng.integers(256, size=(100, 3), dtype=np.uint8),
        "number": np.array(np.pi),
        "none": np.zeros((0, 3)),
    }
    claim = replace(opened("zero"), evidence=Evidence("zero", arrays))
    data = write(claim)
    assert "evidence/number" not in zipfile.ZipFile(io.BytesIO(data)).namelist()
    assert zipfile.ZipFile(io.BytesIO(data)).read("points") != claim.X.tobytes()
    ours, theirs = reopened(data), exact_reading.read(data)
    assert ours.X.tolist() == claim.X.tolist() == theirs.problem.points
    for name, values in arrays.items():
        assert ours.evidence.arrays[name].tolist() == values.tolist() == theirs.evidence.arrays[name]


def test_points_that_pack_like_a_bomb_are_stored_as_they_are():
    result = cluster(np.arange(2**18) % 2, 2, init="k-means++")
    data = write(Certificate.of(result, 0, Evidence("zero")))
    assert len(data) > result.X.nbytes
    assert verify(data).rows == 2**18


@pytest.mark.parametrize(
    "entry",
    [{"hex": "zz"}, {"hex": 5}, {"hex": "00"}, {"planes": 1}, {"planes": True, "hex": "", "shape": [2**30, 2**30]}],
)
def test_a_damaged_entry_is_refused(entry):
    def damaged(manifest):
        manifest["arrays"]["points"] |= entry
        return manifest

    with pytest.raises(InputError, match="does not hold"):
        verify(rezipped(write(opened("zero")), damaged))
