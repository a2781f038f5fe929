"""Files and arrays as values, so that a frozen dataclass that holds one can be compared, hashed and saved."""

import hashlib
import io
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer_core.errors import InputError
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


class ArrayBlob(Blob):
    """An array of numbers, as the bytes of a .npy file."""

    @classmethod
    def of(cls, array: NDArray[Any]) -> "ArrayBlob":
        file = io.BytesIO()
        np.lib.format.write_array(file, np.ascontiguousarray(array), version=(1, 0), allow_pickle=False)
        return cls(file.getvalue())

    @cached_property
    def array(self) -> NDArray[Any]:
        """A read-only view of the bytes, so a header cannot ask for more memory than they hold."""
        file = io.BytesIO(self.content)
        try:
            np.lib.format.read_magic(file)
            shape, fortran, dtype = np.lib.format.read_array_header_1_0(file)
            array = np.frombuffer(self.content, dtype, offset=file.tell()).reshape(shape, order="F" if fortran else "C")
        except ValueError as error:
            raise InputError("A saved array is damaged.") from error
        if dtype.kind not in "biuf":
            raise InputError("A saved array does not hold numbers.")
        return array


@dataclass(frozen=True)
class File:
    """A table as it was uploaded, and how it is read. A `notice` tells the user about work from an older release."""

    name: str
    blob: Blob
    reading: ReadOptions = field(default_factory=ReadOptions)
    notice: str = ""

    def with_reading(self, **options: Any) -> "File":
        """Return the same file, to be read with these other `ReadOptions`."""
        return replace(self, reading=replace(self.reading, **options))

    def read(self) -> Table:
        from explorer_core.readers.read import read_table  # slow to import, and the first picture needs no reader

        return read_table(self.blob.content, self.name, self.reading)
