"""The commands and their options."""

import argparse
import math
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

from explorer_core.cli.streams import STDIN, show
from explorer_core.errors import InputError
from explorer_core.options import Choice, Switch, options_of

_TABLE = "a CSV, text, Excel, OpenDocument, Parquet, JSON, ARFF, Stata, SPSS or NumPy file"


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would break when an option is added.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{self.prog}: {message} (see --help).")

    def exit(self, status: int = 0, message: str | None = None) -> NoReturn:
        show("", end="")  # the help has been printed, and argparse does not say if that failed
        super().exit(status, message)


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(prog="cluster-explorer", description="See, understand and prove a clustering.")
    parser.add_argument("--version", action="version", version=version("cluster-explorer"))
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, about: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=about, description=about[0].upper() + about[1:] + ".")

    _app(command("app", "open the explorer in a browser (the default)"))
    for name, about, add_flags in (
        ("fit", "cluster a table", _fit),
        ("assign", "label new rows with a model, and say what has changed", _assign),
    ):
        subparser = command(name, about)
        if argv and argv[0] == name:  # their flags bring in the solvers, which `verify` must run without
            add_flags(subparser)
    command("verify", "check a certificate").add_argument("certificate", type=Path, metavar="CERTIFICATE")
    # Without a command, any flags are the app's.
    bare = not argv or (argv[0].startswith("--") and argv[0] not in ("--help", "--version"))
    return parser.parse_args(["app", *argv] if bare else argv)


def _app(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", type=Path, metavar="FILE", help=f"{_TABLE}, or a project, to open")
    add("--port", type=_port, metavar="N", help="default: 8501, or the next that is free")
    add("--host", default="127.0.0.1", metavar="H", help="the address to listen on (default: %(default)s)")
    public = "a name under which visitors reach the app, as behind a proxy; may be repeated"
    add("--public-host", action="append", default=[], metavar="NAME", help=public)
    memory = "the memory that all tabs' tables may take together (default: three quarters of the machine's)"
    add("--max-memory", type=float, metavar="GB", help=memory)
    add("--text-model", metavar="NAME|FOLDER", help="the sentence model to offer for texts, which is fetched now")
    add("--no-browser", action="store_true", help="do not open a browser")
    keep = "keep visitors' work on disk (default: only for a person at this machine)"
    add("--keep-work", action=argparse.BooleanOptionalAction, help=keep)


def _fit(parser: argparse.ArgumentParser) -> None:
    from explorer_core.api.exports import EXPORTS
    from explorer_core.spec import Preparation, ProblemOptions, SearchOptions
    from explorer_core.workspace.workspace import ViewOptions, Workspace

    parser.add_argument("file", type=_table, metavar="FILE", help=f"{_TABLE}, or a project; - reads standard input")
    add = _group(parser, "the problem", ProblemOptions, SearchOptions).add_argument
    add("-k", type=_k, default="auto", metavar="K|auto", help="the number of clusters; default: Choose k's advice")
    add("--suggested", action="store_true", help="take every offer that the app would make")
    add("--seconds", type=_seconds, metavar="SECONDS", help="stop the search after this long")
    _group(parser, "columns, weights and places", Preparation)
    _reading(parser)
    add = parser.add_argument_group("proving").add_argument
    add("--prove", type=_seconds, metavar="SECONDS", help="bound the best possible cost, for at most this long")
    add("--scheduler", metavar="ADDRESS", help="a Dask scheduler to prove large data on; needs --prove")
    add = _group(parser, "output", ViewOptions, Workspace).add_argument
    for name, export in EXPORTS.items():
        add(
            f"--{name}",
            type=Path,
            metavar="OUT",
            help=f"write {export.help} ({' '.join(filter(None, export.endings))})",
        )
    add("--json", action="store_true", help="print one JSON object in place of the summary")


def _assign(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", type=Path, metavar="MODEL", help="from `fit --model` or the Results page; or a project"
    )
    parser.add_argument("file", type=_table, metavar="FILE", help=f"{_TABLE}; - reads standard input")
    parser.add_argument("--labels", type=Path, required=True, metavar="OUT", help="the file to write: .csv or .xlsx")
    parser.add_argument("--distances", type=Path, metavar="FILE", help="the new rows', if the model was made with some")
    parser.add_argument("--text-model", metavar="NAME|FOLDER", help="the sentence model, if it was made with one")
    order = "how to read a date such as 01/02/24, if not as the model's own were"
    parser.add_argument("--date-order", default=argparse.SUPPRESS, metavar="dmy|mdy|ymd", help=order)
    parser.add_argument("--anyway", action="store_true", help="label a file even if it does not fit the model")
    add = parser.add_argument_group("what has changed").add_argument
    add("--previous", type=Path, metavar="LABELLED_FILE", help="the earlier rows with their clusters, to see who moved")
    add("--id", metavar="COLUMN", help="the column that matches the rows; default: the first ID in both files")
    add("--movers", type=Path, metavar="OUT", help="write those who changed cluster (.csv .xlsx)")
    add("--prove", type=_seconds, metavar="SECONDS", help="compare the model's fit with the best, proving this long")
    add(
        "--redo",
        type=Path,
        metavar="OUT",
        help="write the best sites for the new rows, with the names (.json .cluster)",
    )
    add("--report", type=Path, metavar="OUT", help="write a report of the change (.html)")
    add("--slides", type=Path, metavar="OUT", help="write slides of the change (.pptx)")
    add("--template", type=Path, metavar="FILE", help="a .pptx or .potx file whose look the slides take")
    add("--json", action="store_true", help="print one JSON object in place of the summary")
    _reading(parser)


def _reading(parser: argparse.ArgumentParser) -> None:
    from explorer_core.readers.table import ReadOptions

    _group(parser, "reading (each is worked out unless given)", ReadOptions)


def _group(parser: argparse.ArgumentParser, title: str, *parts: type) -> Any:
    """Add a group with a flag for each option of these dataclasses. Only given flags appear, as their text."""
    group = parser.add_argument_group(title)
    for declared in (each for each in options_of(*parts).values() if each.keyword):
        if isinstance(declared.type, Switch):
            shape: dict[str, Any] = {"action": "store_true"}
        else:
            metavar = "|".join(declared.type.words) if isinstance(declared.type, Choice) else declared.metavar
            shape = {"action": "append" if declared.type.repeats else "store", "metavar": metavar}
        group.add_argument(
            declared.flag,
            dest=declared.keyword,
            default=argparse.SUPPRESS,
            help=declared.help.replace("%", "%%"),
            **shape,
        )
    return group


def _k(text: str) -> int | str:
    try:
        return text if text == "auto" else int(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"must be a whole number or auto, not {text!r}") from None


def _table(text: str) -> Path:
    return STDIN if text == "-" else Path(text)


def _port(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 65_535):
        raise argparse.ArgumentTypeError(f"give a number from 1 to 65535, not {text!r}")
    return int(text)


def _seconds(text: str) -> float:
    try:
        if 0 <= float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"give a number of seconds, 0 or more, not {text!r}")
