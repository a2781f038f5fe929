"""The command line. Each command imports only what it needs, so that `verify` runs without any solver."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence

from explorer_core.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    """Exits 0 on success, 1 for a certificate that does not hold, 2 for bad input and 130 after Ctrl-C."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a terminal may not know a column's alphabet
    try:
        from explorer_core.cli.arguments import parse  # slow enough for a Ctrl-C to land in it

        status = _run(parse(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except InputError as error:
        return _fail(error, 2)
    except MemoryError:
        return _fail("There is not enough memory for this table: use fewer rows or columns.", 2)
    except KeyboardInterrupt:
        return _fail("Stopped.", 128 + signal.SIGINT)
    except BrokenPipeError:  # as after `| head`; Python would try the pipe again on its way out
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return status


def _run(options: argparse.Namespace) -> int:
    if options.command == "verify":
        return _verify(options)
    if options.command == "app":
        return _app(options)
    if options.command == "assign":
        from explorer_core.cli.assign import assign

        assign(options)
    else:
        from explorer_core.cli.fit import fit

        fit(options)
    return 0


def _app(options: argparse.Namespace) -> int:
    from explorer_core.ui.launch import launch

    if options.file:
        from explorer_core.data.loading import load

        load(options.file)  # a file that cannot be used is named here, not in a browser tab
    return launch(options.file, options.host, options.port, not options.no_browser)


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
    print(f"The certificate holds: {problem}, at a cost of {phrases.number(checked.cost)}.\n{checked.verdict}")
    return 0


def _fail(sentence: object, status: int) -> int:
    print(sentence, file=sys.stderr)
    return status
