"""What `verify` accepts, and what it rejects."""

import io
import json
import subprocess
import sys
import tracemalloc
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from explorer_core import InputError, verify
from explorer_core.checker.certificate_reader import MANIFEST
from explorer_core.checker.evidence import Evidence, Rejected
from explorer_core.proofs.certificate_writer import write
from tests.checker.cases import STORED, opened, stored
from tests.problems import cost
from tests.support import ROOT

# Files of format version 1, and their bounds. Every later release must still accept them: never write them again.
BOUNDS = {
    "zero": 0,
    "pca": 24.631,
    "spectral": 24.2338,
    "prices": 38.1969,
    "boxes": 10.4825,
    "freed": 7.45381,
    "branched-boxes": 3.36701,
    "cells": 952.369,
    "balance": 15.4309,
    "apart": 1.35023,
    "uncovered": 1.37164,
    "uncovered-on-rows": 1.91128,
    "blocks": 91.0423,
}


def changed(evidence, **arrays):
    return replace(evidence, arrays={**evidence.arrays, **arrays})


def rezipped(data, manifest=lambda manifest: manifest, **members):
    source, file = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    members[MANIFEST] = json.dumps(manifest(json.loads(source.read(MANIFEST))))
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in source.namelist():
            archive.writestr(name, members[name] if name in members else source.read(name))
    return file.getvalue()


def rejects(certificate, fault, **changes):
    with pytest.raises(Rejected, match=fault):
        verify(write(replace(certificate, **changes)))


@pytest.mark.parametrize("name", BOUNDS)
def test_a_stored_certificate_of_version_1_holds(name):
    assert verify(STORED / f"v1-{name}.cert").lower_bound == pytest.approx(BOUNDS[name], rel=1e-5)
    assert verify(write(opened(name))) == verify(stored(name))


@pytest.mark.parametrize("name", BOUNDS)
def test_a_raised_claim_is_rejected(name):
    claim = opened(name)
    sites = claim.X[: len(claim.sites)]  # poor sites, so that the claim stays below their cost
    poor = replace(claim, sites=sites, cost=cost(claim.X, sites, claim.objective))
    assert verify(write(poor)).lower_bound == claim.lower_bound
    rejects(poor, "does not reach its bound", lower_bound=claim.lower_bound * (1 + 1e-5) + 1e-9)


@pytest.mark.parametrize(
    ("name", "array"), [("prices", "prices"), ("spectral", "pairs"), ("spectral", "weights"), ("boxes", "prices")]
)
def test_a_negative_multiplier_is_rejected(name, array):
    claim = opened(name)
    first, *others = claim.evidence.parts
    values = first.arrays[array].astype(float)
    values[0] = -1e-9
    parts = [changed(first, **{array: values}), *others]
    rejects(claim, "multiplier is negative", evidence=replace(claim.evidence, parts=parts))


@pytest.mark.parametrize("name", ["prices", "spectral", "branched-boxes"])
def test_a_missing_branch_is_rejected(name):
    claim = opened(name)
    fewer = replace(claim.evidence, parts=claim.evidence.parts[:-1])
    rejects(claim, "branch.* is missing", evidence=fewer)
    tree = {name: values for name, values in fewer.arrays.items() if name != "axes"}
    rejects(claim, "branch.* is missing", evidence=changed(fewer, **{a: v[:-1] for a, v in tree.items()}))
    leaf_first = {a: np.roll(v, 1, axis=0) for a, v in tree.items()}
    rejects(claim, "branch", evidence=changed(claim.evidence, **leaf_first))


def test_a_missing_box_or_block_is_rejected():
    boxes, blocks = opened("boxes"), opened("blocks")
    [leaf] = boxes.evidence.parts
    cut = changed(leaf, splits=leaf.arrays["splits"][:-1])
    rejects(boxes, "branch is missing", evidence=replace(boxes.evidence, parts=[cut]))
    rejects(blocks, "out of range", evidence=replace(blocks.evidence, parts=blocks.evidence.parts[:1]))


@pytest.mark.parametrize("name", ["uncovered", "uncovered-on-rows"])
def test_witnesses_that_can_be_covered_are_rejected(name):
    claim = opened(name)
    rejects(claim, "can be covered", evidence=changed(claim.evidence, radius=np.array(claim.cost * 1.001)))


def test_a_witness_named_twice_proves_nothing():
    claim = opened("apart")
    rejects(claim, "does not reach", evidence=changed(claim.evidence, rows=claim.evidence.arrays["rows"][[0, 1, 1]]))


def test_evidence_for_one_problem_proves_nothing_about_another():
    medoids, means, rows = opened("prices"), opened("pca"), opened("uncovered-on-rows")
    rejects(medoids, "another problem", on_rows=False)
    rejects(means, "another problem", objective="median", cost=cost(means.X, means.sites, "median"), lower_bound=1.0)
    rejects(rows, "can be covered", on_rows=False)
    # A block's sites may be rows of other blocks, so evidence that keeps them to its own rows does not count.
    one_block = Evidence("blocks", {"blocks": np.zeros(len(medoids.X), dtype=np.uint8)}, [medoids.evidence])
    rejects(medoids, "another problem", evidence=one_block)
    branched = opened("branched-boxes")
    rejects(branched, "branches on cells", evidence=changed(branched.evidence, cells=np.arange(len(branched.X))))
    balance = opened("balance")
    sites = balance.X[:2]
    rejects(balance, "one site only", sites=sites, cost=cost(balance.X, sites, "median"), lower_bound=1.0)


def test_the_clustering_is_checked_too():
    claim = opened("prices")
    rejects(claim, "another cost", cost=claim.cost * 1.001)
    rejects(claim, "not on a row", sites=claim.sites + 1e-13)


@pytest.mark.parametrize("name", ["prices", "blocks"])
def test_a_cut_off_file_is_rejected(name):
    data = stored(name)
    for length in range(0, len(data), 97):
        with pytest.raises(Rejected, match="cut off"):
            verify(data[:length])


def test_other_files_are_named_for_what_they_are(tmp_path):
    with pytest.raises(InputError, match="not a Cluster Explorer certificate"):
        verify(b"x,y\n1,2\n")
    with pytest.raises(InputError, match="cannot be read"):
        verify(tmp_path / "absent.cert")
    with pytest.raises(InputError, match="newer format"):
        verify(rezipped(stored("zero"), lambda manifest: manifest | {"version": 4}))


def _damaged_manifest(entry, rng):
    if isinstance(entry, dict | list) and entry and rng.random() < 0.85:
        key = rng.choice(list(entry)) if isinstance(entry, dict) else rng.integers(len(entry))
        entry[key] = _damaged_manifest(entry[key], rng)
        return entry
    values = [None, -1, 0, 3, 2**70, 1e308, float("nan"), True, "", "<f8", "|O", "boxes", "blocks", [], [1], {}]
    return values[rng.integers(len(values))]


def _damaged_array(evidence, rng):
    if evidence.parts and (not evidence.arrays or rng.random() < 0.6):
        return replace(evidence, parts=[_damaged_array(evidence.parts[0], rng), *evidence.parts[1:]])
    if not evidence.arrays:
        return evidence
    name = rng.choice(list(evidence.arrays))
    values = evidence.arrays[name].copy()
    if values.size and rng.random() < 0.7:
        choices = [np.nan, np.inf, 1e300, 1e-300, 1e15, -1, 0] if values.dtype.kind == "f" else [0, 1, 2, 100]
        with np.errstate(over="ignore"):
            values.flat[rng.integers(values.size)] = rng.choice(choices)
    else:
        values = [values.ravel()[:0], values.ravel()[1:], values.astype(float), values[None]][rng.integers(4)]
    return changed(evidence, **{name: values})


@pytest.mark.parametrize("name", BOUNDS)
def test_damage_gives_a_true_result_or_an_input_error(name):
    rng, data, claim = np.random.default_rng(len(name)), stored(name), opened(name)
    truth, refused = verify(data), 0
    for _ in range(25):
        flipped = bytearray(data)
        flipped[rng.integers(len(data))] ^= 1 << rng.integers(8)
        edited = rezipped(data, lambda manifest: _damaged_manifest(manifest, rng))
        for file in (bytes(flipped), edited, write(replace(claim, evidence=_damaged_array(claim.evidence, rng)))):
            try:
                result = verify(file)
            except InputError:
                refused += 1
            else:
                assert result.cost == truth.cost
                assert result.lower_bound <= truth.lower_bound
    assert refused >= 30


CAPPED = """
import resource, sys
from explorer_core import InputError, verify
with open("/proc/self/statm") as status:
    cap = int(status.read().split()[0]) * resource.getpagesize() + 2**27
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
seconds = int(sum(resource.getrusage(resource.RUSAGE_SELF)[:2])) + 5
resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
for path in sys.argv[1:]:
    try:
        print(verify(path).k)
    except InputError as error:
        print(error)
print([name for name in sys.modules if ".solvers" in name or ".relaxations" in name])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are those of Linux")
def test_a_small_file_cannot_ask_for_much_memory_or_time_and_no_solver_is_imported(tmp_path):
    bomb = rezipped(stored("zero"), points=bytes(2**28))
    # The zip's index says that the points are as short as they should be.
    length = (2**28).to_bytes(4, "little"), len(opened("zero").X.tobytes()).to_bytes(4, "little")
    huge = {"points": {"type": "<f8", "shape": [2**30, 2**20]}}
    X = np.arange(20_000.0)[:, None]
    claim = replace(opened("prices"), X=X, sites=X[:1], cost=cost(X, X[:1], "median"))
    chain = {"rows": np.array([0] * 3_000 + [-1] * 3_001), "reaches": np.zeros(6_001)}
    files = {
        "would unpack": bomb,
        "cut off or damaged": bomb.replace(*length),
        "wrong length": rezipped(stored("zero"), lambda manifest: manifest | {"arrays": huge}),
        "far more work": write(replace(claim, evidence=Evidence("prices", chain, [Evidence("leaf")] * 3_001))),
    }
    for number, data in enumerate(files.values()):
        assert len(data) < 400_000
        (tmp_path / str(number)).write_bytes(data)
    paths = [*sorted(tmp_path.iterdir()), STORED / "v1-blocks.cert"]
    run = subprocess.run([sys.executable, "-c", CAPPED, *paths], cwd=ROOT, capture_output=True, text=True, check=True)
    *refusals, k, solvers = run.stdout.splitlines()
    for fault, refusal in zip(files, refusals, strict=True):
        assert fault in refusal
    assert (k, solvers) == ("2", "[]")


def test_blocks_are_checked_one_at_a_time(tmp_path):
    rng, rows, count = np.random.default_rng(0), 200, 60
    leaf = opened("spectral").evidence.parts[0]
    leaf = changed(leaf, pairs=rng.random(rows * (rows - 1) // 2))
    block = Evidence("spectral", {"splits": np.array([[-1, -1]])}, [leaf])
    evidence = Evidence("blocks", {"blocks": np.arange(rows * count) % count}, [block] * count)
    X = rng.normal(size=(rows * count, 1))
    claim = replace(opened("pca"), X=X, sites=X[:2], cost=cost(X, X[:2], "means"), lower_bound=0.0, evidence=evidence)
    size = (tmp_path / "blocks.cert").write_bytes(write(claim))
    tracemalloc.start()
    try:
        assert verify(tmp_path / "blocks.cert").rows == len(X)
        assert tracemalloc.get_traced_memory()[1] < size / 2
    finally:
        tracemalloc.stop()
