"""Progress on standard error: one changing line on a terminal, and a line now and then in a log or a notebook."""

import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from explorer_core.runtime import timing

LOG_EVERY = 5.0  # seconds; quick work, and a file that is refused, leave no line of progress in a log

Say = Callable[[str], None]
Progress = bool | Say
T = TypeVar("T")

_SAY: ContextVar[Say] = ContextVar("say", default=lambda _: None)


@contextmanager
def reporting(progress: Progress, log: Say = lambda line: print(line, file=sys.stderr)) -> Iterator[Say]:
    """Give a function to call with what is being done now: `progress` itself if it is one, and a silent one if False.

    Away from a terminal, lines go to `log`.
    """
    with _reporter(progress, log) as say:
        token = _SAY.set(say)
        try:
            yield say
        finally:
            _SAY.reset(token)


def finish_reporting(work: Generator[str, None, T]) -> T:
    """Run a generator to its end and return its result. What it yields goes to the enclosing `reporting`, if any."""
    while True:
        try:
            _SAY.get()(next(work))
        except StopIteration as end:
            return end.value


@contextmanager
def _reporter(progress: Progress, log: Say) -> Iterator[Say]:
    if callable(progress) or not progress:
        yield progress if callable(progress) else lambda _: None
    elif sys.stderr and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress as Line
        from rich.progress import SpinnerColumn, TextColumn, TimeElapsedColumn

        columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
        with Line(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as line:
            task = line.add_task("", total=None)
            yield lambda doing: line.update(task, description=doing)
    else:
        start, throttle = timing.now(), timing.Throttle(LOG_EVERY)

        def say(doing: str) -> None:
            if throttle.is_due():
                throttle.restart()
                log(f"{doing} ({timing.now() - start:.0f} s)")

        yield say
