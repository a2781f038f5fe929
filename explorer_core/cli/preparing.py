"""The options that say how a table is prepared, and the Preparation that they make."""

import argparse
import csv
from collections.abc import Callable

from explorer_core.data.column_selection import OnlyWords
from explorer_core.data.dataset import MISSING, Dataset, Preparation
from explorer_core.data.pivot import pivoted, with_key
from explorer_core.data.prepare import prepare
from explorer_core.data.scaling import SCALES
from explorer_core.data.transform import levels_in
from explorer_core.errors import InputError
from explorer_core.phrases import quoted
from explorer_core.readers.table import Table, tidy

_MOST_PARTS = 10  # of one name that holds commas


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("preparing").add_argument
    add("--columns", metavar="A,B,...", help="default: the numeric columns, without IDs, dates and constants")
    add("--answers", action="store_true", help="use the columns of words too, as ranks where they have an order")
    add("--describe-only", default="", metavar="A,B,...", help="columns that describe the clusters but do not count")
    add("--scale", choices=SCALES, default="auto", help=f"default: auto, which is {SCALES['auto']}")
    add("--column-weights", default="", metavar="A=2,...", help="how many times a column counts")
    add("--log", default="", metavar="A,B,...", help="columns to put on a log scale")
    add("--categories", default="", metavar="A,B,...", help="columns to use as one 0/1 column for each value")
    add("--order", action="append", default=[], metavar="A,LOW,...,HIGH", help="use a column's answers as ranks")
    add("--missing", choices=MISSING, default="drop", help="leave such a row out (the default), or fill its cells")
    add("--missing-codes", type=_codes, default=(), metavar="N,...", help="numbers that mean missing, such as -999")
    add("--column-codes", default="", metavar="A=0,...", help="numbers that mean missing in one column")
    add("--keep-codes", action="store_true", help="take -999, and a survey's code for “Don't know”, as numbers")
    add("--leave-out", type=_rows, default=(), metavar="ROW,...", help="rows not to cluster, from 1")
    add("--pivot", default="", metavar="NAMES,VALUES", help="spread a long table into a column for each name")


def prepared(table: Table, options: argparse.Namespace) -> Dataset:
    try:
        return prepare(table, _choices(table, options))
    except OnlyWords as error:
        raise InputError(f"{error} Add --answers.") from None


def _choices(table: Table, options: argparse.Namespace) -> Preparation:
    from explorer_core.data.loading import file_at  # brings in the reader

    if pivot := column_names(options.pivot, table):
        pivot = with_key(table, table.resolve(pivot))
        table = pivoted(table, pivot)
    return Preparation(
        columns=None if options.columns is None else column_names(options.columns, table),
        scale=options.scale,
        missing=options.missing,
        log=column_names(options.log, table),
        categories=column_names(options.categories, table),
        missing_codes=options.missing_codes,
        column_codes=_numbers_by_column(options.column_codes, table),
        keep_codes=options.keep_codes,
        answers=options.answers,
        orders=tuple(_order(text, table) for text in options.order),
        column_weights=_numbers_by_column(options.column_weights, table),
        describe_only=column_names(options.describe_only, table),
        leave_out=options.leave_out,
        pivot=pivot,
        weight=options.weight,
        demand=options.demand,
        distance=options.distance or Preparation.distance,
        candidates=file_at(options.candidates),
        fixed=file_at(options.fixed),
        capacity=options.capacity,
        distances=file_at(options.distances),
        distance_columns=_split(options.distance_columns, lambda _: False),
        key=options.key,
    )


def column_names(text: str, table: Table) -> tuple[str, ...]:
    return _split(text, set(table.columns).__contains__)


def _split(text: str, is_known: Callable[[str], bool]) -> tuple[str, ...]:
    """Names between commas. A known one that holds a comma may stand in double quotes, but need not."""
    parts = next(csv.reader([tidy(text)]))
    names = []
    while parts:
        lengths = range(1, min(len(parts), _MOST_PARTS) + 1)
        length = next((n for n in lengths if is_known(tidy(",".join(parts[:n])))), 1)
        names.append(tidy(",".join(parts[:length])))
        del parts[:length]
    return tuple(filter(None, names))


def _order(text: str, table: Table) -> tuple[str, tuple[str, ...]]:
    column = next(iter(column_names(text, table)), "")
    known = {column, *levels_in(table, column)}
    return column, _split(text, known.__contains__)[1:]


def _numbers_by_column(text: str, table: Table) -> tuple[tuple[str, float], ...]:
    known = set(table.columns)
    pairs = []
    for pair in _split(text, lambda part: tidy(part.rpartition("=")[0]) in known):
        column, _, number = pair.rpartition("=")
        try:
            pairs.append((tidy(column), float(number)))
        except ValueError:
            raise InputError(f"Give a column, “=” and a number, not {quoted(pair)}.") from None
    return tuple(pairs)


def _codes(text: str) -> tuple[float, ...]:
    try:
        return tuple(map(float, text.split(",")))
    except ValueError:
        raise argparse.ArgumentTypeError(f"give numbers with commas between them, not {text!r}") from None


def _rows(text: str) -> tuple[int, ...]:
    try:
        return tuple(int(row) - 1 for row in text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"give row numbers with commas between them, not {text!r}") from None
