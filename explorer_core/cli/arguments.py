"""The commands and their options."""

import argparse
import math
from collections.abc import Sequence
from dataclasses import fields
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

from explorer_core.analysis.describe.sql_rules import DIALECTS
from explorer_core.cli import placing, preparing
from explorer_core.cli.streams import STDIN, show
from explorer_core.errors import InputError
from explorer_core.problem.objectives import CHOICES
from explorer_core.readers.table import SEPARATORS, ReadOptions

_DECIMALS = {"point": ".", "comma": ",", ".": ".", ",": ","}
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
    _fit(command("fit", "cluster a table"))
    _assign(command("assign", "label the rows of a table with a saved model"))
    command("verify", "check a certificate").add_argument("certificate", type=Path, metavar="CERTIFICATE")
    of_app = ("--port", "--host", "--public-host", "--max-memory", "--no-browser", "--keep-work", "--no-keep-work")
    bare = not argv or argv[0].split("=")[0] in of_app
    return parser.parse_args(["app", *argv] if bare else argv)


def reading(options: argparse.Namespace) -> ReadOptions:
    return ReadOptions(
        **{field.name: getattr(options, field.name) for field in fields(ReadOptions) if field.name in options}
    )


def _app(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", type=Path, metavar="FILE", help=f"{_TABLE}, or a project, to open")
    add("--port", type=_port, metavar="N", help="default: 8501, or the next that is free")
    add("--host", default="127.0.0.1", metavar="H", help="the address to listen on (default: %(default)s)")
    public = "a name under which visitors reach the app, as behind a proxy; may be repeated"
    add("--public-host", action="append", default=[], metavar="NAME", help=public)
    memory = "the memory that all tabs' tables may take together (default: three quarters of the machine's)"
    add("--max-memory", type=float, metavar="GB", help=memory)
    add("--no-browser", action="store_true", help="do not open a browser")
    keep = "keep visitors' work on disk (default: only for a person at this machine)"
    add("--keep-work", action=argparse.BooleanOptionalAction, help=keep)


def _k(text: str) -> int | None:
    """None stands for auto."""
    try:
        return None if text == "auto" else int(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"must be a whole number or auto, not {text!r}") from None


def _fit(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=_table, metavar="FILE", help=f"{_TABLE}; - reads standard input")
    add = parser.add_argument_group("the problem").add_argument
    add("-k", type=_k, required=True, metavar="K|auto", help="the number of clusters; auto takes Choose k's advice")
    add("--objective", choices=CHOICES, default="means", help="default: means; medoids is median --on-rows")
    add("--on-rows", action="store_true", help="keep the sites on rows of the table")
    add("--seed", type=int, default=0, metavar="N", help="the same seed gives the same result (default: 0)")
    preparing.add_options(parser)
    placing.add_options(parser)
    _reading(parser)
    add = parser.add_argument_group("proving").add_argument
    add("--prove", type=_seconds, metavar="SECONDS", help="bound the best possible cost, for at most this long")
    add("--certificate", type=Path, metavar="OUT", help="write the proof, which contains the rows; needs --prove")
    add("--scheduler", metavar="ADDRESS", help="a Dask scheduler to prove large data on; needs --prove")
    add = parser.add_argument_group("output").add_argument
    add("--labels", type=Path, metavar="OUT", help="write the rows with their clusters, as .csv, .xlsx or .geojson")
    add("--sites", type=Path, metavar="OUT", help="write the sites with their loads, as .csv or .geojson")
    add("--model", type=Path, metavar="OUT", help="write a model for `assign`, as JSON")
    add("--report", type=Path, metavar="OUT", help="write a report, as HTML")
    add("--rules", type=Path, metavar="OUT", help="write rules that give a row its cluster, as an SQL expression")
    add("--dialect", choices=DIALECTS, help="the database that --rules is for (default: ansi, which suits DuckDB)")
    add("--slides", type=Path, metavar="OUT", help="write slides, as PowerPoint's .pptx")
    add("--title", default="", metavar="TEXT", help="your title for the report and the slides")
    add("--notes", default="", metavar="TEXT", help="your notes, which follow the title")
    add("--project", type=Path, metavar="OUT", help="write a project for the app, which contains the table")
    add("--json", action="store_true", help="print one JSON object in place of the summary")


def _assign(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="from `fit --model`, or from the Results page")
    parser.add_argument("file", type=_table, metavar="FILE", help=f"{_TABLE}; - reads standard input")
    parser.add_argument("--labels", type=Path, required=True, metavar="OUT", help="the file to write: .csv or .xlsx")
    parser.add_argument("--distances", type=Path, metavar="FILE", help="the new rows', if the model was made with some")
    _reading(parser)


def _reading(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading (each is worked out unless given)").add_argument
    add("--sheet", metavar="NAME", help="a workbook's sheet")
    add("--encoding", metavar="NAME", help="such as utf-8, utf-16, cp1252 or shift_jis")
    add("--separator", metavar="S", help=f"one character, or {', '.join(SEPARATORS)}")
    add("--decimal", type=lambda mark: _DECIMALS.get(mark, mark), metavar="point|comma", help="the decimal mark")
    add("--header", type=_header, metavar="ROW|none", help="the row with the column names, from 1")
    add("--header-rows", type=int, metavar="N", help="how many rows the header has")
    add("--first-row", type=int, metavar="ROW", help="the row in which the data starts, from 1")
    add("--percent", choices=("fraction", "points"), help="read 12%% as 0.12 (the default), or as 12")
    add("--na", choices=("value", "missing"), help="what NA is in a column of words")
    add("--keep-short", action="store_true", help="cluster the lines with too few cells too")
    add("--keep-totals", action="store_true", help="cluster rows that look like totals too")


def _table(text: str) -> Path:
    return STDIN if text == "-" else Path(text)


def _header(text: str) -> int:
    if text != "none" and not text.isdecimal():
        raise argparse.ArgumentTypeError(f"give a row number or none, not {text!r}")
    return 0 if text == "none" else int(text)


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
