"""Where a store puts its files: on disk, or in memory. A file's path is its owner's folder and its own name."""

import os
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

HOME_VARIABLE = "CLUSTER_EXPLORER_HOME"
_OWNER_ONLY = 0o700


@dataclass(frozen=True)
class Entry:
    owner: str
    name: str
    size: int
    saved_at: float


class Folder(Protocol):
    def entries(self, owner: str | None = None) -> list[Entry]:
        """List the files of one owner, or of all owners."""

    def has(self, owner: str, name: str) -> bool: ...

    def read(self, owner: str, name: str) -> bytes:
        """Return a file's bytes, or raise FileNotFoundError."""

    def write(self, owner: str, name: str, content: bytes) -> None: ...

    def delete(self, owner: str, name: str) -> None: ...


def home() -> Path:
    """Return the folder in which the app keeps this user's data."""
    from platformdirs import user_data_path

    return Path(os.environ.get(HOME_VARIABLE) or user_data_path("cluster-explorer", appauthor=False)).expanduser()


def write_privately(path: Path, content: bytes) -> None:
    """Write a file atomically, readable by this user alone."""
    path.parent.mkdir(_OWNER_ONLY, parents=True, exist_ok=True)
    handle, part = tempfile.mkstemp(dir=path.parent, prefix="part-")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content)
        os.replace(part, path)
    finally:
        Path(part).unlink(missing_ok=True)


class DiskFolder:
    """A Folder on disk. Another server may be using it too, so any file may vanish between two calls."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def entries(self, owner: str | None = None) -> list[Entry]:
        found = []
        for path in self._root.glob(f"{owner or 'owner-*'}/*"):
            with suppress(FileNotFoundError):
                status = path.stat()
                found.append(Entry(path.parent.name, path.name, status.st_size, status.st_mtime))
        return found

    def has(self, owner: str, name: str) -> bool:
        return (self._root / owner / name).exists()

    def read(self, owner: str, name: str) -> bytes:
        return (self._root / owner / name).read_bytes()

    def write(self, owner: str, name: str, content: bytes) -> None:
        self._root.mkdir(_OWNER_ONLY, parents=True, exist_ok=True)
        write_privately(self._root / owner / name, content)

    def delete(self, owner: str, name: str) -> None:
        (self._root / owner / name).unlink(missing_ok=True)
        with suppress(OSError):  # it has other files
            (self._root / owner).rmdir()


class MemoryFolder:
    def __init__(self) -> None:
        self._files: dict[tuple[str, str], tuple[bytes, float]] = {}

    def entries(self, owner: str | None = None) -> list[Entry]:
        files = list(self._files.items())
        return [Entry(*path, len(content), at) for path, (content, at) in files if owner in (None, path[0])]

    def has(self, owner: str, name: str) -> bool:
        return (owner, name) in self._files

    def read(self, owner: str, name: str) -> bytes:
        if not self.has(owner, name):
            raise FileNotFoundError(name)
        return self._files[owner, name][0]

    def write(self, owner: str, name: str, content: bytes) -> None:
        self._files[owner, name] = content, time.time()

    def delete(self, owner: str, name: str) -> None:
        self._files.pop((owner, name), None)
