"""The standard streams, any of which may be closed or full, and progress on standard error."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from explorer_core import limits
from explorer_core.errors import InputError
from explorer_core.runtime import timing

STDIN = Path("/dev/stdin")  # what "-" stands for. Under this name, an output that would replace it is noticed
LOG_EVERY = 5.0  # seconds; quick work, and a file that is refused, leave no line of progress in a log

Say = Callable[[str], None]


def table_bytes(path: Path) -> bytes:
    from explorer_core.readers.read import file_bytes

    if path != STDIN:
        return file_bytes(path)
    if sys.stdin is None:
        raise InputError("Standard input cannot be read: it is closed.")
    try:
        return sys.stdin.buffer.read(limits.MAX_BYTES + 1)  # one byte more is enough for the reader to refuse it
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


@contextmanager
def progress() -> Iterator[Say]:
    """Gives a function to call with what is being done now."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield _Log().say
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as line:
        task = line.add_task("", total=None)
        yield lambda doing: line.update(task, description=doing)


class _Log:
    def __init__(self) -> None:
        self._start = timing.now()
        self._throttle = timing.Throttle(LOG_EVERY)

    def say(self, doing: str) -> None:
        if self._throttle.is_due():
            self._throttle.restart()
            tell(f"{doing} ({timing.now() - self._start:.0f} s)")
