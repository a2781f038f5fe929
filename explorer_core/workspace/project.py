"""A project: one Workspace with its data, as a zip file. See docs/methods/formats.md."""

import io
import zipfile
import zlib
from dataclasses import replace

import numpy as np

from explorer_core import limits
from explorer_core.data.dataset import Dataset
from explorer_core.data.generators import SHAPES
from explorer_core.data.prepare import prepare
from explorer_core.data.samples import SAMPLES
from explorer_core.errors import InputError
from explorer_core.options import check_shown
from explorer_core.readers.file import ArrayBlob
from explorer_core.spec import DRAWING, FILE, Spec
from explorer_core.workspace import documents
from explorer_core.workspace.cluster_names import MOST_NAMINGS
from explorer_core.workspace.documents import damaged
from explorer_core.workspace.problem_builder import problem_of, table_of
from explorer_core.workspace.workspace import Workspace

MANIFEST = "cluster-explorer-project.json"
SUFFIX = ".cluster"
_MOST_MANIFEST_BYTES = 2**25  # room for the names of 50,000 columns, several times over
_FIRST_NAME_AT = 30  # where a zip file has its first member's name
# What zipfile raises on damaged bytes.
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, KeyError, RuntimeError, OverflowError)


def write_project(work: Workspace) -> bytes:
    manifest, blobs = documents.encode(work)
    _check_size(len(manifest), sum(map(len, blobs.values())))  # one that could not be opened again is not written
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in {MANIFEST: manifest, **blobs}.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return file.getvalue()


def read_project(content: bytes, text_model: str | None = None) -> tuple[Workspace, Dataset]:
    """Return a project file's work and its prepared data, or raise an InputError that says why it cannot be opened.

    A `text_model` takes the place of the project's own, whose folder may have moved.
    """
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        _check_size(archive.getinfo(MANIFEST).file_size, sum(member.file_size for member in archive.infolist()))
        work = documents.decode(_member(archive, MANIFEST), Workspace, lambda name: _member(archive, name))
    except InputError:
        raise
    except _ZIP_FAULTS:
        raise damaged("it is cut off, or a part of it is missing") from None
    check_spec(work.spec)
    _check_work(work)
    if text_model and work.spec.preparation.text_model:
        work = replace(work, spec=work.spec.changed(text_model=text_model))
    dataset = prepare(table_of(work.spec.source), work.spec.preparation)
    width = dataset.metric.site_width(dataset.X.shape[1]) if dataset.metric.keeps_columns else work.spec.k
    if work.hand and work.hand.array.shape != (work.spec.k, width):
        raise damaged("the sites placed by hand do not fit the data")
    if run := work.adopted_run:
        run.clustering(problem_of(dataset, work.spec.problem))
    return work, dataset


def is_project(content: bytes) -> bool:
    return is_zip_with(content, MANIFEST)


def is_zip_with(content: bytes, member: str) -> bool:
    """Return whether these bytes are a zip file with this member, even a truncated one if the member comes first."""
    if not content.startswith(b"PK"):
        return False
    try:
        return content.startswith(member.encode(), _FIRST_NAME_AT) or member in _names_in(content)
    except _ZIP_FAULTS:
        return False


def check_spec(spec: Spec) -> None:
    """Raise an InputError unless the app's controls can show the Spec."""
    source = spec.source
    check_shown(source.recipe, spec.problem, spec.search)
    if source.data not in (*SAMPLES, *SHAPES, FILE, DRAWING):
        raise InputError("The project names data that this release does not have.")
    if bool(source.file) != (source.data == FILE) or bool(source.points) != (source.data == DRAWING):
        raise damaged("its data is missing")


def _check_work(work: Workspace) -> None:
    points = work.spec.source.points
    if points and not (_is_finite(points, 2) and points.array.shape[1] == 2 and len(points.array)):
        raise damaged("its drawing is not a list of points")
    if work.hand and not _is_finite(work.hand, 2):
        raise damaged("the sites placed by hand are not numbers")
    if not all(_is_finite(run.sites, 3) and 0 < len(run.steps) == len(run.sites.array) for run in work.adopted):
        raise damaged("a clustering's steps are not whole")
    for naming in (*work.namings, *(run.naming for run in work.kept_runs)):
        labels = naming.labels.array
        numbered = (
            labels.ndim == 1 and labels.dtype.kind == "i" and np.all((labels >= -1) & (labels < len(naming.names)))
        )
        if not (numbered and 0 < len(naming.names) <= limits.MAX_K_IN_APP and len(work.namings) <= MOST_NAMINGS):
            raise damaged("its names do not fit its clusters")
    check_shown(work.view_options)


def _is_finite(blob: ArrayBlob, dimensions: int) -> bool:
    array = blob.array
    return array.ndim == dimensions and array.dtype == float and bool(np.all(abs(array) <= limits.MAX_MAGNITUDE))


def _check_size(manifest: int, unpacked: int) -> None:
    if manifest > _MOST_MANIFEST_BYTES or unpacked > limits.MAX_BYTES:
        raise InputError(
            f"The project is past the limit of {limits.MAX_BYTES >> 20:,} MB unpacked, "
            f"or {_MOST_MANIFEST_BYTES >> 20} MB of settings."
        )


def _names_in(content: bytes) -> list[str]:
    return zipfile.ZipFile(io.BytesIO(content)).namelist()


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """Read a zip member up to its stated size. Only stored and deflated members can be held to that size."""
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile(name)
    with archive.open(member) as file:
        return file.read(member.file_size)
