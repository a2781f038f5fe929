"""Progress on standard error: one changing line on a terminal, and a line now and then in a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from explorer_core.cli.streams import tell
from explorer_core.runtime import timing

LOG_EVERY = 5.0  # seconds; quick work, and a file that is refused, leave no line of progress in a log

Say = Callable[[str], None]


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
