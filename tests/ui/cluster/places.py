"""Work on places, as project files that the app can be given."""

from explorer_core.readers.file import Blob, File
from explorer_core.spec import FILE, Preparation, Source, Spec
from explorer_core.workspace.project import write_project
from explorer_core.workspace.workspace import Workspace


def file_of(frame, name="places.csv"):
    return File(name, Blob(frame.to_csv(index=False).encode()))


def project_of(frame, **changes):
    spec = Spec(Source(FILE, file=file_of(frame)), Preparation(scale="none"))
    return write_project(Workspace(spec.changed(**changes)))
