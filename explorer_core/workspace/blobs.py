"""Arrays as values, so that a frozen dataclass that holds one can be compared, hashed and saved."""

import io
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer_core.errors import InputError
from explorer_core.readers.file import Blob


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
