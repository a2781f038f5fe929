"""A file as a value, so that a frozen dataclass that holds one can be compared, hashed and saved."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

from explorer_core.readers.table import ReadOptions, Table


class Blob:
    """Bytes, known by their SHA-256."""

    def __init__(self, content: bytes) -> None:
        self.content = content

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Blob) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.digest})"


@dataclass(frozen=True)
class File:
    """A table as it was uploaded, and how it is read. A `notice` tells the user about work from an older release."""

    name: str
    blob: Blob
    reading: ReadOptions = field(default_factory=ReadOptions)
    notice: str = ""

    def read(self) -> Table:
        from explorer_core.readers.read import read_table  # slow to import, and the first picture needs no reader

        return read_table(self.blob.content, self.name, self.reading)
