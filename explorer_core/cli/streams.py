"""The standard streams, any of which may be closed or full."""

import os
import sys
from pathlib import Path
from typing import Any, TextIO

from explorer_core import limits
from explorer_core.errors import InputError

STDIN = Path("/dev/stdin")  # what "-" stands for. Under this name, an output that would replace it is noticed


def table_file(path: Path) -> Any:
    """Return the path as it is, or the File that standard input holds."""
    from explorer_core.readers.file import Blob, File

    if path != STDIN:
        return path
    if sys.stdin is None:
        raise InputError("Standard input cannot be read: it is closed.")
    try:
        return File(path.name, Blob(sys.stdin.buffer.read(limits.MAX_BYTES + 1)))  # a byte too many gets it refused
    except OSError as error:
        raise InputError(f"Standard input cannot be read: {error.strerror}.") from None


def show(text: str, end: str = "\n") -> None:
    """Print a result on standard output."""
    if obstacle := _write(sys.stdout, text + end):
        raise InputError(f"Standard output cannot be written: {obstacle}.")


def tell(sentence: object) -> None:
    """Print progress or an error on standard error. If that fails, there is nowhere left to say so."""
    _write(sys.stderr, f"{sentence}\n")


def _write(stream: TextIO | None, text: str) -> str | None:
    """Returns why the text could not be written."""
    if stream is None:
        return "it is closed"
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or Python would try again on its way out
        return error.strerror
    return None
