"""The file, read as docs/methods/certificates.md describes it."""

import io
import json
import math
import operator
import struct
import zipfile
from dataclasses import dataclass
from itertools import product

from tests.checker.exact.problem import Limits, Problem, numbers

_KEYS = {"version", "objective", "on_rows", "k", "cost", "lower_bound", "arrays", "evidence"}
_LETTERS = {"b1": "?", "i1": "b", "u1": "B", "i2": "h", "u2": "H", "i4": "i", "u4": "I", "i8": "q", "u8": "Q"}
_LETTERS |= {"f2": "e", "f4": "f", "f8": "d"}


@dataclass(frozen=True)
class Evidence:
    kind: str
    arrays: dict  # of nested lists: whole numbers as int, others as long numbers
    parts: list


@dataclass(frozen=True)
class Claim:
    problem: Problem
    sites: list
    cost: float
    lower_bound: float
    evidence: Evidence
    labels: list | None
    agreement: tuple | None  # within, share, evidence


def read(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    manifest = json.loads(archive.read("cluster-explorer-certificate.json"))
    assert manifest["version"] in (1, 2, 3)
    distance = manifest.pop("distance", "euclidean")
    any_k = manifest.pop("any_k", False)
    agreement = manifest.pop("agreement", None)
    if agreement:
        agreement = (
            agreement["within"],
            agreement["share"],
            _evidence(archive, "evidence/agreement/", agreement["evidence"]),
        )
    assert set(manifest) == _KEYS, "the problem has a field that this checker does not know"
    arrays = _arrays(archive, "", manifest["arrays"])
    points = arrays.pop("points")
    sites = arrays.pop("sites")
    labels = arrays.pop("labels", None)
    limits = Limits(*map(arrays.pop, ("demand", "min_size", "max_size"))) if "demand" in arrays else None
    # An array that this checker does not know is a TypeError.
    basics = (points, manifest["k"], manifest["objective"], manifest["on_rows"])
    problem = Problem(*basics, distance=distance, limits=limits, any_k=any_k, **arrays)
    evidence = _evidence(archive, "evidence/", manifest["evidence"])
    return Claim(problem, sites, manifest["cost"], manifest["lower_bound"], evidence, labels, agreement)


def _evidence(archive, folder, entry):
    parts = [_evidence(archive, f"{folder}{number}/", part) for number, part in enumerate(entry["parts"])]
    return Evidence(entry["kind"], _arrays(archive, folder, entry["arrays"]), parts)


def _arrays(archive, folder, listed):
    arrays = {}
    for name, entry in listed.items():
        code = entry["type"][1:]
        assert set(entry) <= {"type", "shape", "hex", "planes"}
        data = bytes.fromhex(entry["hex"]) if "hex" in entry else archive.read(folder + name)
        if entry.get("planes"):
            data = _row_major(data, [*entry["shape"], int(code[1])])
        flat = list(struct.unpack(f"<{math.prod(entry['shape'])}{_LETTERS[code]}", data))
        arrays[name] = _nested(numbers(flat) if code.startswith("f") else flat, entry["shape"])
    return arrays


def _row_major(data, shape):
    """Reorder bytes in which the first index changes fastest, so that the last does."""
    strides = [math.prod(shape[:axis]) for axis in range(len(shape))]
    return bytes(data[sum(map(operator.mul, index, strides))] for index in product(*map(range, shape)))


def _nested(flat, shape):
    if not shape:
        return flat[0]
    step = math.prod(shape[1:])
    return [_nested(flat[i * step : (i + 1) * step], shape[1:]) for i in range(shape[0])]
