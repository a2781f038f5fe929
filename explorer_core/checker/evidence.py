"""`Evidence`, the arrays that a certificate's bound rests on, and the limit on the work of checking it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer_core.arrays import Array, Ints
from explorer_core.errors import InputError

# What a check may do, in nanoseconds. Honest work grows with the evidence, so a small file cannot ask for a long check.
WORK = 2e10
WORK_PER_BYTE = 1e5


class Rejected(InputError):
    """A certificate that does not hold: it is damaged, or its evidence does not support its claim."""


@dataclass
class Allowance:
    """The work that a check may still do, counted in passes of NumPy over one number (about a nanosecond)."""

    left: float = np.inf

    def spend(self, work: float) -> None:
        self.left -= work
        if self.left < 0:
            raise InputError("The certificate asks for far more work than a file of its size can need.")


@dataclass(frozen=True, eq=False)
class Evidence:
    """Named arrays of real numbers, and the evidence for any smaller problems. A checker trusts none of it."""

    kind: str
    arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    parts: Sequence["Evidence"] = ()

    def floats(self, name: str, *shape: int | None) -> Array:
        """A finite array as float64. None in `shape` stands for any length."""
        values = self._array(name, shape).astype(float)
        require(np.isfinite(values).all(), f"“{name}” holds a number that is not finite")
        return values

    def floats_or_infinite(self, name: str, *shape: int | None) -> Array:
        """Return an array as float64, in which infinity stands for no route or no limit."""
        values = self._array(name, shape).astype(float)
        require(not np.isnan(values).any(), f"“{name}” holds something that is not a number")
        return values

    def indices(self, name: str, *shape: int | None, below: int, least: int = 0) -> Ints:
        """An array of whole numbers from `least` to `below` − 1."""
        values = self._array(name, shape)
        require(values.dtype.kind in "iub", f"“{name}” does not hold whole numbers")
        inside = not values.size or least <= int(values.min()) <= int(values.max()) < below
        require(inside, f"“{name}” holds a number that is out of range")
        return values.astype(np.intp)

    def _array(self, name: str, shape: tuple[int | None, ...]) -> NDArray[Any]:
        require(name in self.arrays, f"“{name}” is missing")
        values = np.asarray(self.arrays[name])
        fits = values.ndim == len(shape) and all(a in (None, b) for a, b in zip(shape, values.shape, strict=True))
        require(fits, f"“{name}” has the wrong shape")
        return values


def require(condition: object, fault: str) -> None:
    """Reject the certificate unless `condition` is true. `fault` is a clause: "a multiplier is negative"."""
    if not condition:
        raise Rejected(f"The certificate does not hold: {fault}.")
