"""The command line. Each command imports only what it needs, so that `verify` runs without any solver."""

import argparse
import io
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from explorer_core.cli.streams import show, tell
from explorer_core.errors import InputError


class _Terminated(KeyboardInterrupt):
    """SIGTERM, raised so that it unwinds and cleans up just as Ctrl-C does."""


def main(argv: Sequence[str] | None = None) -> int:
    """Exits 0 on success, 1 for a false certificate or proof, 2 for bad input, 128 + a signal that stops it."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a terminal may not know a column's alphabet
    try:
        from explorer_core.cli.arguments import parse  # slow enough for a Ctrl-C to land in it

        with _terminating_cleanly():
            return _run(parse(sys.argv[1:] if argv is None else argv))
    except InputError as error:
        return _fail(error, 2)
    except MemoryError:
        return _fail("There is not enough memory for this table: use fewer rows or columns.", 2)
    except _Terminated:
        return _fail("Stopped.", 128 + signal.SIGTERM)
    except KeyboardInterrupt:
        return _fail("Stopped.", 128 + signal.SIGINT)


@contextmanager
def _terminating_cleanly() -> Iterator[None]:
    def terminate(*_: object) -> NoReturn:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # `timeout` sends a second one, which would cut cleaning short
        raise _Terminated

    if threading.current_thread() is not threading.main_thread():  # only that one receives signals
        yield
        return
    before = signal.signal(signal.SIGTERM, terminate)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _run(options: argparse.Namespace) -> int:
    if options.command == "verify":
        return _verify(options)
    if options.command == "app":
        return _app(options)
    if options.command == "assign":
        from explorer_core.cli.assign import assign

        return assign(options)
    from explorer_core.cli.fit import fit

    return fit(options)


def _app(options: argparse.Namespace) -> int:
    from explorer_core.ui.launch import launch

    if options.text_model:
        from explorer_core.data.texts.sentence_model import offer_model

        offer_model(options.text_model)
    if options.file:  # a file that cannot be used is named here, not in a browser tab
        _check_opens(options.file)
    sharing = options.keep_work, options.public_host, options.max_memory
    return launch(options.file, options.host, options.port, not options.no_browser, *sharing)


def _check_opens(path: Path) -> None:
    from explorer_core.data.column_selection import OnlyWords
    from explorer_core.data.kinds.set_up import Question
    from explorer_core.readers.frames import as_file
    from explorer_core.spec import FILE, Source
    from explorer_core.workspace.opening import open_table
    from explorer_core.workspace.project import is_project, read_project

    file = as_file(path)
    if is_project(file.blob.content):
        read_project(file.blob.content)
    else:
        with suppress(OnlyWords, Question):  # the app offers to cluster the words, and asks the question
            open_table(Source(FILE, file=file), file.read(), {})


def _verify(options: argparse.Namespace) -> int:
    from explorer_core import phrases
    from explorer_core.checker import verify
    from explorer_core.checker.evidence import Rejected
    from explorer_core.problem import objectives

    try:
        checked = verify(options.certificate)
    except Rejected as error:
        return _fail(error, 1)
    problem = f"{objectives.title(checked.objective, checked.on_rows)} on {phrases.count(checked.rows, 'point')}"
    show(f"The certificate holds: {problem}, at a cost of {phrases.number(checked.cost)}.\n{checked.verdict}")
    return 0


def _fail(sentence: object, status: int) -> int:
    tell(sentence)
    return status
