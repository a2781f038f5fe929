import io
import json
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

from explorer_core import InputError, limits
from explorer_core.cli import main
from explorer_core.readers.file import ArrayBlob, Blob, File
from explorer_core.spec import DRAWING, ProblemOptions, Source
from explorer_core.workspace import documents
from explorer_core.workspace.default_specs import spec_for
from explorer_core.workspace.problem_builder import problem_of
from explorer_core.workspace.project import MANIFEST, is_project, read_project, write_project
from explorer_core.workspace.workspace import Workspace
from tests.workspace.works import SHOPS, with_everything

WORK = with_everything()
PROJECT = write_project(WORK)
DRAWN = Workspace(spec_for(Source(DRAWING, points=ArrayBlob.of(np.eye(3, 2)))))


def edited(change):
    """The project, after `change` of its manifest."""
    old, file = zipfile.ZipFile(io.BytesIO(PROJECT)), io.BytesIO()
    manifest = json.loads(old.read(MANIFEST))
    change(manifest)
    with zipfile.ZipFile(file, "w") as new:
        for name in reversed(old.namelist()):
            new.writestr(name, json.dumps(manifest) if name == MANIFEST else old.read(name))
    return file.getvalue()


@pytest.mark.parametrize("work", [WORK, DRAWN, Workspace()])
def test_a_project_opens_as_it_was_saved(work):
    assert read_project(write_project(work))[0] == work


def test_it_holds_the_file_as_uploaded_and_says_so():
    archive = zipfile.ZipFile(io.BytesIO(PROJECT))
    manifest = json.loads(archive.read(MANIFEST))
    assert archive.read(manifest["work"]["spec"]["source"]["file"]["blob"]) == SHOPS
    assert "holds the data" in manifest["note"]
    assert is_project(edited(lambda manifest: None))
    assert not is_project(SHOPS)


def test_a_version_1_project_opens_whole():
    work, data = read_project((Path(__file__).parent / "stored" / "v1.cluster").read_bytes())
    spec = work.spec
    assert (spec.source.file.blob.content, spec.source.file.reading.encoding) == (SHOPS, "cp1252")
    assert (spec.k, spec.problem.objective, spec.search.seed) == (2, "median", 7)
    assert (work.view_options.plane, work.view_options.across, work.namings[0].names) == (
        "columns",
        "sales",
        ("Small", "Große"),
    )
    assert data.X.tolist() == [[1.5, 10, 1], [2.5, 11, 1], [9.5, 50, 4], [8.5, 52, 5]]
    assert work.hand.array.tolist() == np.eye(2, 3).tolist()
    result = work.adopted_run.clustering(problem_of(data, spec.problem))
    assert (result.labels.tolist(), result.cost) == ([0, 0, 1, 1], pytest.approx(2**0.5 + 6**0.5))


def test_a_new_field_needs_no_code_and_an_earlier_release_refuses_it():
    @dataclass(frozen=True)
    class Later(ProblemOptions):
        candidates: File | None = None
        capacities: ArrayBlob | None = None

    later = Later(candidates=File("sites.csv", Blob(b"x\n1\n")), capacities=ArrayBlob.of(np.arange(3)))
    document, blobs = documents.encode(later)
    assert documents.decode(document, Later, blobs.get) == later
    assert documents.decode(documents.encode(ProblemOptions(5))[0], Later, None) == Later(5)
    with pytest.raises(InputError, match="later release"):
        documents.decode(document, ProblemOptions, blobs.get)


def with_run(**changes):
    return write_project(replace(WORK, adopted=(replace(WORK.adopted[0], **changes),)))


def with_object_array():
    file = io.BytesIO()
    np.save(file, np.array([[{}]], dtype=object))
    return write_project(WORK.changed(hand=ArrayBlob(file.getvalue())))


REFUSED = {
    "cut off": (PROJECT[:-40], "cut off"),
    "newer": (edited(lambda manifest: manifest.update(version=documents.VERSION + 1, work=[])), "later release"),
    "k as text": (edited(lambda manifest: manifest["work"]["spec"]["problem"].update(k="2")), "problem.k"),
    "blob missing": (edited(lambda manifest: manifest["work"].update(hand="blob-" + "0" * 64)), "missing"),
    "a path as a blob": (edited(lambda manifest: manifest["work"].update(hand="../token")), "name of a blob"),
    "too many points": (edited(lambda m: m["work"]["spec"]["source"]["recipe"].update(n=10**12)), "n must be"),
    "no file": (write_project(WORK.changed(file=None)), "data is missing"),
    "unknown objective": (write_project(WORK.changed(objective="mode")), "objective must be one of"),
    "unknown column": (write_project(WORK.changed(columns=("rent",))), "rent"),
    "other sites by hand": (write_project(WORK.changed(hand=ArrayBlob.of(np.eye(2)))), "do not fit"),
    "pickled objects": (with_object_array(), "array is damaged"),
    "other sites adopted": (with_run(sites=ArrayBlob.of(np.zeros((len(WORK.adopted[0].steps), 2, 9)))), "not fit"),
    "steps missing": (with_run(steps=()), "steps"),
    "names missing": (write_project(WORK.changed(namings=(replace(WORK.namings[0], names=("a",)),))), "names"),
}


@pytest.mark.parametrize("fault", REFUSED)
def test_a_faulty_project_is_recognised_and_refused(fault):
    content, words = REFUSED[fault]
    assert is_project(content)
    with pytest.raises(InputError, match=words):
        read_project(content)


def test_a_changed_byte_is_refused_or_harmless():
    for position in range(0, len(PROJECT), 3):
        content = bytearray(PROJECT)
        content[position] ^= 0x55
        try:
            opened = read_project(bytes(content))[0]
        except InputError:
            continue
        assert opened == WORK


def test_past_the_limit_a_project_is_neither_opened_nor_written(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 200)
    for attempt in (lambda: read_project(PROJECT), lambda: write_project(WORK)):
        with pytest.raises(InputError, match="past the limit"):
            attempt()


def test_fit_writes_a_project_and_app_names_a_damaged_one(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("shops.csv").write_bytes(SHOPS)
    assert main(["fit", "shops.csv", "-k", "2", "--log", "sales", "--seed", "3", "--project", "out.cluster"]) == 0
    spec = read_project(Path("out.cluster").read_bytes())[0].spec
    assert (spec.k, spec.preparation.log, spec.search.seed) == (2, ("sales",), 3)
    assert spec.source.file.blob.content == SHOPS
    Path("cut.cluster").write_bytes(PROJECT[:200])
    assert main(["app", "cut.cluster", "--no-browser"]) == 2
    assert "project is damaged" in capsys.readouterr().err
