"""Progress on standard error: one changing line on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from explorer_core.cli.streams import tell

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
        self.start = self.latest = time.monotonic()

    def say(self, doing: str) -> None:
        now = time.monotonic()
        if now - self.latest >= LOG_EVERY:
            self.latest = now
            tell(f"{doing} ({now - self.start:.0f} s)")
