"""Work on places, as project files that the app can be given."""

from explorer_core.data.dataset import Choices
from explorer_core.readers.file import Blob, File
from explorer_core.workspace.project import write_project
from explorer_core.workspace.settings import FILE, Settings, Source
from explorer_core.workspace.workspace import Workspace


def file_of(frame, name="places.csv"):
    return File(name, Blob(frame.to_csv(index=False).encode()))


def project_of(frame, **changes):
    settings = Settings(Source(FILE, file=file_of(frame)), Choices(scale="none"))
    return write_project(Workspace(settings.changed(**changes)))
