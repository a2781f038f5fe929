"""Write a certificate as a file. checker/certificate_reader.py reads it. See docs/methods/certificates.md."""

import io
import json
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer_core.checker.certificate import Certificate
from explorer_core.checker.certificate_reader import AGREEMENT_FOLDER, MANIFEST, VERSION, unpacks_modestly
from explorer_core.checker.evidence import Evidence


def write(certificate: Certificate) -> bytes:
    data = _pack(certificate, zipfile.ZIP_DEFLATED)
    if unpacks_modestly(zipfile.ZipFile(io.BytesIO(data)), len(data)):
        return data
    # Evidence that is nearly all zeros packs so well that the reader would take it for a bomb.
    return _pack(certificate, zipfile.ZIP_STORED)


def _pack(certificate: Certificate, compression: int) -> bytes:
    members: dict[str, NDArray[Any]] = {}
    manifest = {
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
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(MANIFEST), json.dumps(manifest, separators=(",", ":")))
        for path, values in members.items():
            packing = compression if path.startswith("evidence/") else zipfile.ZIP_STORED
            archive.writestr(zipfile.ZipInfo(path), values.tobytes(), packing, compresslevel=3)
    return file.getvalue()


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
    """The manifest's entry for `arrays`, which are added to `members`."""
    listed = {}
    for name in arrays:
        values = np.asarray(arrays[name])
        values = members[folder + name] = values.astype(values.dtype.newbyteorder("<"), copy=False)
        listed[name] = {"type": values.dtype.str, "shape": values.shape}
    return listed


def _list_evidence(evidence: Evidence, folder: str, members: dict[str, NDArray[Any]]) -> dict[str, Any]:
    return {
        "kind": evidence.kind,
        "arrays": _list_arrays(evidence.arrays, folder, members),
        "parts": [_list_evidence(part, f"{folder}{i}/", members) for i, part in enumerate(evidence.parts)],
    }
