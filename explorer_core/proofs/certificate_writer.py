"""Write a certificate as a file. checker/certificate_reader.py reads it. See docs/methods/certificates.md."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer_core.checker.certificate import Certificate
from explorer_core.checker.certificate_reader import AGREEMENT_FOLDER, MANIFEST, VERSION, unpacks_modestly
from explorer_core.checker.evidence import Evidence

_MOST_INLINE = 8  # bytes of evidence that stand in the manifest: a member's headers take over a hundred
_LEAST_PLANES = 2**8  # bytes of whole numbers that are written in planes
_LEAST_PACKED_POINTS = 2**20  # bytes. Fewer stay as they are, which is simpler to read.


def write(certificate: Certificate) -> bytes:
    # Numbers that are nearly all alike pack so well that the reader would take them for a bomb.
    for packs_points in (True, False) if certificate.X.nbytes >= _LEAST_PACKED_POINTS else (False,):
        data = _pack(certificate, packs_points, packs_evidence=True)
        if unpacks_modestly(zipfile.ZipFile(io.BytesIO(data)), len(data)):
            return data
    return _pack(certificate, packs_points=False, packs_evidence=False)


def _pack(certificate: Certificate, packs_points: bool, packs_evidence: bool) -> bytes:
    members: dict[str, NDArray[Any]] = {}
    manifest: dict[str, Any] = {
        "version": VERSION,
        "objective": certificate.objective,
        "on_rows": bool(certificate.on_rows),
        "distance": certificate.distance,
        "k": len(certificate.sites),
        "cost": float(certificate.cost),
        "lower_bound": float(certificate.lower_bound),
        "arrays": _list_arrays(_claim_arrays(certificate), "", members),
        "evidence": _list_evidence(certificate.evidence, "evidence/", members),
    }
    if certificate.any_k:
        manifest["any_k"] = True
    if claim := certificate.agreement:
        evidence = _list_evidence(claim.evidence, AGREEMENT_FOLDER, members)
        manifest["agreement"] = {"within": claim.within, "share": claim.share, "evidence": evidence}
    if packs_points:
        manifest["arrays"]["points"]["planes"] = True
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        text = json.dumps(manifest, separators=(",", ":")).encode()
        _add(archive, MANIFEST, text, zlib.Z_DEFAULT_STRATEGY if packs_points else None)
        for path, values in members.items():
            if path.startswith("evidence/"):
                content = _planes(values) if _goes_in_planes(values) else values.tobytes()
                _add(archive, path, content, _strategy(values) if packs_evidence else None)
            elif path == "points" and packs_points:
                _add(archive, path, _planes(values), zlib.Z_RLE)
            else:
                _add(archive, path, values.tobytes(), None)
    return file.getvalue()


def _add(archive: zipfile.ZipFile, path: str, content: bytes, strategy: int | None) -> None:
    """Add a member that is deflated with this strategy of zlib's, or else stored."""
    info = zipfile.ZipInfo(path)
    info.compress_type = zipfile.ZIP_STORED if strategy is None else zipfile.ZIP_DEFLATED
    with archive.open(info, "w") as member:
        if strategy is not None:  # zipfile has no option for it. Any strategy gives an ordinary deflated member.
            vars(member)["_compressor"] = zlib.compressobj(3, wbits=-zlib.MAX_WBITS, strategy=strategy)
        member.write(content)


def _strategy(values: NDArray[Any]) -> int:
    """Choose how to deflate evidence. Repeats among small whole numbers are chance, and cost more than they save."""
    if _goes_in_planes(values):
        return zlib.Z_RLE
    is_noisy = values.dtype.kind in "iu" and np.count_nonzero(np.diff(values.ravel())) > values.size / 4
    return zlib.Z_HUFFMAN_ONLY if is_noisy else zlib.Z_DEFAULT_STRATEGY


def _goes_in_planes(values: NDArray[Any]) -> bool:
    has_planes = values.ndim > 1 or values.itemsize > 1
    return has_planes and values.dtype.kind in "iu" and values.nbytes >= _LEAST_PLANES


def _planes(values: NDArray[Any]) -> bytes:
    """Return the first byte of every number, column by column, then every second byte, and so on."""
    return np.ascontiguousarray(values)[..., None].view(np.uint8).T.tobytes()


def _claim_arrays(certificate: Certificate) -> dict[str, NDArray[Any]]:
    """The arrays of the problem and its clustering, without those that are not set."""
    numbers: dict[str, Any] = {
        "points": certificate.X,
        "sites": certificate.sites,
        "sample_weight": certificate.sample_weight,
        "candidates": certificate.candidates,
        "fixed": certificate.fixed,
        "opening_cost": certificate.opening_cost,
        "outliers": certificate.outliers or None,
        "radius": certificate.radius,
    }
    if (limits := certificate.limits) is not None:
        numbers |= {"demand": limits.demand, "min_size": limits.least, "max_size": limits.most}
    arrays = {name: np.asarray(values, dtype=float) for name, values in numbers.items() if values is not None}
    if certificate.labels is not None:
        arrays["labels"] = certificate.labels.astype(np.int16 if certificate.outliers else np.uint16)
    return arrays


def _list_arrays(arrays: Mapping[str, Any], folder: str, members: dict[str, NDArray[Any]]) -> dict[str, Any]:
    """The manifest's entry for `arrays`, which are added to `members` unless the entry holds them."""
    listed = {}
    for name in arrays:
        values = np.asarray(arrays[name])
        values = values.astype(values.dtype.newbyteorder("<"), copy=False)
        entry: dict[str, Any] = {"type": values.dtype.str, "shape": values.shape}
        if folder and values.nbytes <= _MOST_INLINE:
            entry["hex"] = values.tobytes().hex()
        else:
            members[folder + name] = values
            entry |= {"planes": True} if folder and _goes_in_planes(values) else {}
        listed[name] = entry
    return listed


def _list_evidence(evidence: Evidence, folder: str, members: dict[str, NDArray[Any]]) -> dict[str, Any]:
    return {
        "kind": evidence.kind,
        "arrays": _list_arrays(evidence.arrays, folder, members),
        "parts": [_list_evidence(part, f"{folder}{i}/", members) for i, part in enumerate(evidence.parts)],
    }
