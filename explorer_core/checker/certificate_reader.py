"""Read a certificate: a zip of one JSON manifest and raw arrays. docs/methods/certificates.md describes it."""

import json
import math
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from explorer_core import limits
from explorer_core.arrays import Array
from explorer_core.checker.certificate import AgreementClaim, Certificate
from explorer_core.checker.evidence import Evidence, Rejected, require
from explorer_core.errors import InputError
from explorer_core.problem.metrics import METRICS
from explorer_core.problem.size_limits import SizeLimits
from explorer_core.problem.trimming import OUTLIER

VERSION = 3
MANIFEST = "cluster-explorer-certificate.json"
AGREEMENT_FOLDER = "evidence/agreement/"

_TYPES = ("|b1", "|i1", "|u1", "<i2", "<u2", "<i4", "<u4", "<i8", "<u8", "<f2", "<f4", "<f8")
_DEPTH = 10  # of evidence within evidence; the prover's deepest is a leaf of medoids, freed, in a block, in stand-ins
# A file may unpack to so many bytes plus so many times its size: its points and manifest, and all of it.
_PLAIN_BYTES = 2**20
_PLAIN_RATIO = 4
_TOTAL_BYTES = 2**23
_TOTAL_RATIO = 30
_DAMAGED = "the file is cut off or damaged"
# What zipfile and json raise on damaged bytes.
_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, KeyError, RuntimeError, OverflowError)


def read(file: IO[bytes], size: int) -> Certificate:
    """The certificate in an open file of `size` bytes. Its evidence is read from the file as it is asked for."""
    archive = _open(file)
    if size > limits.MAX_BYTES or not unpacks_modestly(archive, size):
        raise InputError("The certificate is too large, or would unpack to far more than its own size.")
    manifest = _manifest(archive)
    distance = _field(manifest, "distance", str) if manifest["version"] > 1 else "euclidean"
    data = Evidence("data", _Arrays(archive, "", _field(manifest, "arrays", dict)))
    X = data.floats_or_infinite("points", None, None)
    n, d = X.shape
    require(distance in METRICS, "its distance is unknown")
    width = METRICS[distance].site_width(d)
    sites = data.floats("sites", None, width)
    k = _field(manifest, "k", int)
    require(1 <= len(sites) == k, "the number of sites is wrong")
    if n > limits.MAX_ROWS or d > limits.MAX_COLUMNS or k > limits.MAX_K:
        raise InputError("The certificate has more rows, columns or sites than can be checked.")

    def optional(name: str, *shape: int | None) -> Array | None:
        return data.floats(name, *shape) if name in data.arrays else None

    size_limits = _size_limits(data, n)
    agreement = _agreement(archive, manifest)
    outliers = float(data.floats("outliers")) if "outliers" in data.arrays else 0
    require(not outliers or manifest["version"] >= 3, "its version has no outliers")
    has_labels = size_limits or agreement or outliers
    return Certificate(
        _field(manifest, "objective", str),
        _field(manifest, "on_rows", bool),
        _field(manifest, "cost", float),
        _field(manifest, "lower_bound", float),
        X,
        sites,
        _evidence(archive, "evidence/", _field(manifest, "evidence", dict)),
        sample_weight=optional("sample_weight", n),
        distance=distance,
        candidates=optional("candidates", None, width),
        fixed=optional("fixed", None, width),
        limits=size_limits,
        labels=data.indices("labels", n, below=k, least=OUTLIER if outliers else 0) if has_labels else None,
        outliers=outliers,
        agreement=agreement,
        opening_cost=_opening_cost(data),
        any_k="any_k" in manifest and _field(manifest, "any_k", bool),
        radius=float(data.floats("radius")) if "radius" in data.arrays else None,
    )


def _agreement(archive: zipfile.ZipFile, manifest: Any) -> AgreementClaim | None:
    if "agreement" not in manifest:
        return None
    entry = _field(manifest, "agreement", dict)
    evidence = _evidence(archive, AGREEMENT_FOLDER, _field(entry, "evidence", dict))
    return AgreementClaim(_field(entry, "within", float), _field(entry, "share", float), evidence)


def _opening_cost(data: Evidence) -> float | Array | None:
    if "opening_cost" not in data.arrays:
        return None
    return data.floats("opening_cost", None) if data.arrays["opening_cost"].ndim else float(data.floats("opening_cost"))


def _size_limits(data: Evidence, n: int) -> SizeLimits | None:
    if not {"demand", "min_size", "max_size"} & set(data.arrays):
        return None
    for_each_site = np.ndim(data.arrays.get("max_size", 0)) > 0
    most = data.floats_or_infinite("max_size", None) if for_each_site else float(data.floats_or_infinite("max_size"))
    return SizeLimits(data.floats("demand", n), float(data.floats("min_size")), most)


def _open(file: IO[bytes]) -> zipfile.ZipFile:
    # A zip's index is at its end, so one that is cut off is known by the name of its first member, at byte 30.
    head = file.read(30 + len(MANIFEST))
    begins_as_one = b"PK\3\4".startswith(head[:4]) and MANIFEST.encode().startswith(head[30:])
    try:
        with _reading():
            archive = zipfile.ZipFile(file)
            archive.getinfo(MANIFEST)
    except Rejected:
        if begins_as_one:
            raise
        raise InputError("This file is not a Cluster Explorer certificate.") from None
    return archive


def unpacks_modestly(archive: zipfile.ZipFile, size: int) -> bool:
    members = archive.infolist()
    # The points take eight bytes a number, and parsed JSON many times its length: neither may be much compressed.
    plain = sum(member.file_size for member in members if not member.filename.startswith("evidence/"))
    total = sum(member.file_size for member in members)
    return plain <= _PLAIN_BYTES + _PLAIN_RATIO * size and total <= _TOTAL_BYTES + _TOTAL_RATIO * size


def _manifest(archive: zipfile.ZipFile) -> Any:
    text = _member(archive, MANIFEST)
    with _reading():
        manifest = json.loads(text)
    version = _field(manifest, "version", int)
    if version > VERSION:
        raise InputError("The certificate is in a newer format than this release of Cluster Explorer reads.")
    require(version >= 1, "its version is wrong")
    return manifest


def _field(entry: Any, name: str, kind: type) -> Any:
    value = entry.get(name) if isinstance(entry, dict) else None
    if kind is float and type(value) is int and abs(value) < 2**53:  # JSON has one kind of number
        return float(value)
    require(type(value) is kind, f"“{name}” is missing or of the wrong type")
    return value


def _evidence(archive: zipfile.ZipFile, folder: str, entry: Any) -> Evidence:
    require(folder.count("/") <= _DEPTH, "its evidence is nested too deeply")
    parts = [_evidence(archive, f"{folder}{i}/", part) for i, part in enumerate(_field(entry, "parts", list))]
    return Evidence(_field(entry, "kind", str), _Arrays(archive, folder, _field(entry, "arrays", dict)), parts)


@dataclass(frozen=True, eq=False)
class _Arrays(Mapping[str, NDArray[Any]]):
    """Arrays that stay in the file until asked for, so that a check holds one block at a time."""

    archive: zipfile.ZipFile
    folder: str
    listed: dict[str, Any]

    def __getitem__(self, name: str) -> NDArray[Any]:
        entry = self.listed[name]
        dtype, shape = _field(entry, "type", str), _field(entry, "shape", list)
        types = _TYPES if self.folder or name == "labels" else ("<f8",)
        require(dtype in types, f"“{name}” has the wrong type of number")
        require(len(shape) <= 4 and all(type(n) is int and 0 <= n < 2**31 for n in shape), f"“{name}” has no shape")
        data = _from_hex(_field(entry, "hex", str)) if "hex" in entry else _member(self.archive, self.folder + name)
        width = np.dtype(dtype).itemsize
        require(len(data) == math.prod(shape) * width, f"“{name}” has the wrong length")
        with _reading():
            if "planes" in entry and _field(entry, "planes", bool):
                return _from_planes(np.frombuffer(data, np.uint8).reshape(width, *shape[::-1]), dtype)
            return np.frombuffer(data, dtype).reshape(shape)

    def __contains__(self, name: object) -> bool:
        return name in self.listed

    def __iter__(self) -> Iterator[str]:
        return iter(self.listed)

    def __len__(self) -> int:
        return len(self.listed)


def _from_hex(text: str) -> bytes:
    with _reading():
        return bytes.fromhex(text)


def _from_planes(planes: NDArray[np.uint8], dtype: str) -> NDArray[Any]:
    """Return the array whose bytes are given with all axes reversed, from the first byte of every number on."""
    return np.ascontiguousarray(planes.T).view(dtype)[..., 0]


def _member(archive: zipfile.ZipFile, path: str) -> bytes:
    with _reading():
        info = archive.getinfo(path)
        # zipfile keeps to the declared size only for these two methods, and only when read() is given it.
        require(info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED), _DAMAGED)
        with archive.open(info) as member:
            return member.read(info.file_size)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except _FAULTS:
        require(False, _DAMAGED)
