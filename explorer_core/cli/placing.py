"""The options for weights, places, sites and limits on size. docs/depots.md explains them."""

import argparse
import math
from pathlib import Path

from explorer_core.data.dataset import DISTANCES, Dataset
from explorer_core.data.name_matching import near_miss, positions
from explorer_core.data.place_display import MILES
from explorer_core.errors import InputError
from explorer_core.phrases import listed, quoted
from explorer_core.problem.validate_problem import as_places
from explorer_core.readers.table import number_text, tidy
from explorer_core.workspace.spec import ProblemOptions

_DISTANCE_HELP = (
    "cosine: by direction, for embeddings; shape: along chains of neighbours, for curved groups; "
    "haversine: km between places, and --columns names latitude, then longitude"
)


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("weights and places").add_argument
    add("--weight", type=tidy, metavar="COLUMN", help="a row counts as this many rows")
    add("--distance", choices=DISTANCES, help=_DISTANCE_HELP)
    add("--miles", action="store_true", help="show haversine's distances in miles")
    add("--distances", type=Path, metavar="FILE", help="distances or times: a matrix with named rows, or a long table")
    add("--distance-columns", default="", metavar="ROW,SITE,DISTANCE", help="the columns of a long table of distances")
    add("--key", type=tidy, metavar="COLUMN", help="the column with the rows' names in the table of distances")
    add("--candidates", type=Path, metavar="FILE", help="the only places where a new site may stand")
    add("--fixed", type=Path, metavar="FILE", help="sites that exist already, and count towards k")
    add("--pin", action="append", default=[], metavar="NAME|X,Y", help="one more site that exists already")
    add = parser.add_argument_group("limits on size").add_argument
    add("--min-size", type=_size, metavar="N", help="the least load of a cluster")
    add("--max-size", type=_size, metavar="N", help="the greatest load of a cluster")
    add("--equal-sizes", action="store_true", help="as equal as the rows allow")
    add("--capacity", type=tidy, metavar="COLUMN", help="each site's own greatest load, in --candidates or --fixed")
    add("--demand", type=tidy, metavar="COLUMN", help="what a row adds to a load (default: its weight, else 1)")


def check_options(options: argparse.Namespace) -> None:
    if options.distances and options.distance:
        raise InputError("--distances gives the distances, so there is no --distance to choose.")
    if options.miles and options.distance != "haversine":
        raise InputError("--miles is a way to show km: it needs --distance haversine.")
    for name in ("distances", "candidates", "fixed", "pin", "min_size", "max_size", "equal_sizes", "demand"):
        if options.k is None and getattr(options, name):
            flag = name.replace("_", "-")
            raise InputError(f"-k auto looks for groups in the rows, and does not take --{flag}: give k as a number.")


def second_tables(options: argparse.Namespace) -> list[Path]:
    return [path for path in (options.candidates, options.fixed, options.distances) if path]


def unit(options: argparse.Namespace) -> str:
    return MILES if options.miles else ""


def problem_settings(dataset: Dataset, k: int, options: argparse.Namespace) -> ProblemOptions:
    pins = tuple(_pin(dataset, tidy(text)) for text in options.pin)
    existing = [*map(tuple, dataset.fixed.values.tolist() if dataset.fixed else ()), *pins]
    if twice := [text for text, pin in zip(options.pin, pins, strict=True) if existing.count(pin) > 1]:
        raise InputError(f"{quoted(twice[0])} is given twice as a site that exists.")
    limits = options.min_size, options.max_size, options.equal_sizes
    return ProblemOptions(k, options.objective, options.on_rows, pins, *limits)


def _pin(dataset: Dataset, text: str) -> tuple[float, ...]:
    """The name of a candidate or of a row; or else a number for each column."""
    known = dataset.named_places
    (found,) = positions([text], known.names)
    if found >= 0 and known.names.count(known.names[found]) > 1:
        example = f"--pin={','.join(map(number_text, known.values[found].tolist()))}"  # "=", or a minus is an option
        raise InputError(
            f"Several places are called {quoted(text)}: pin one by its {listed(dataset.names)}, as in {example}"
        )
    if found >= 0:
        return tuple(known.values[found].tolist())
    numbers = tuple(map(_number, text.split(",")))
    if dataset.distances is not None or not all(map(math.isfinite, numbers)):
        raise InputError(f"The table has no place {quoted(text)} to pin. {near_miss(text, known.names)}")
    if len(numbers) != len(dataset.names):
        raise InputError(f"A pin is a name, or a number for each of {listed(dataset.names)}, not {quoted(text)}.")
    if dataset.distance == "haversine":
        as_places([numbers], f"The pin {quoted(text)}", dataset.distance)
    return numbers


def _size(text: str) -> float:
    if not 0 <= _number(text) < math.inf:
        raise argparse.ArgumentTypeError(f"give a number, 0 or more, not {text!r}")
    return _number(text)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
