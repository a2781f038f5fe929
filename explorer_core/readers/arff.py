"""The reader of Weka's ARFF. SciPy's refuses string attributes, sparse rows and letters outside ASCII."""

import re

import numpy as np

from explorer_core.errors import InputError
from explorer_core.phrases import tidy
from explorer_core.readers.decoding import decode
from explorer_core.readers.grid import Grid, check_lines, columns_of, stacked
from explorer_core.readers.table import Declared, ReadOptions, check_size

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_VALUE = re.compile(rf"{_QUOTED}|%.*|[^\s,{{}}]+")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_WEIGHT = re.compile(r",\s*\{\s*([^{}\s]*)\s*\}\s*(%.*)?$")  # of a row, after its last value


def read(content: bytes, asked: ReadOptions) -> Grid:
    check_lines(content)
    text, encoding = decode(content, asked.encoding)
    stripped = enumerate(map(str.strip, text.split("\n")), 1)
    lines = {number: line for number, line in stripped if line and not line.startswith("%")}
    start = next((number for number, line in lines.items() if line.lower().startswith("@data")), None)
    if start is None:
        raise InputError("The ARFF file has no @data line.")
    attributes = [match for number, line in lines.items() if number < start and (match := _ATTRIBUTE.match(line))]
    names = [_unquoted(match[1]) for match in attributes]
    declared: dict[int, Declared] = {j: "category" for j, match in enumerate(attributes) if match[2].startswith("{")}
    declared |= {j: "date" for j, match in enumerate(attributes) if match[2].lower().startswith("date")}
    # A sparse row leaves out the zeros, and a category's first value.
    defaults = [[*_values(match[2]), ""][0] if match[2].startswith("{") else "0" for match in attributes]
    numbers = [number for number in lines if number > start]
    if not numbers or not attributes:
        raise InputError("The ARFF file has no rows of data.")
    check_size(len(numbers), len(attributes))
    rows = [_row(lines[number], number, defaults) for number in numbers]
    weights = [_WEIGHT.search(lines[number]) for number in numbers]
    if any(weights):
        declared[len(names)] = "weight"
        names.append("row weight" if "weight" in map(tidy, names) else "weight")
        rows = [[*row, weight[1] if weight else "1"] for row, weight in zip(rows, weights, strict=True)]
    used = ReadOptions(encoding=encoding, separator=",")
    return Grid(stacked([columns_of(rows)]), used, lines=np.array(numbers), names=tuple(names), declared=declared)


def _row(line: str, number: int, defaults: list[str]) -> list[str]:
    values = _values(_WEIGHT.sub("", line))
    if not line.startswith("{"):
        if len(values) != len(defaults):
            raise InputError(f"Line {number:,} has {len(values):,} values, but there are {len(defaults):,} attributes.")
        return values
    row = list(defaults)
    try:
        for position, value in zip(values[::2], values[1::2], strict=True):
            row[int(position)] = value
    except (ValueError, IndexError):
        raise InputError(f"Line {number:,} is not a sparse row of the file's attributes.") from None
    return row


def _values(text: str) -> list[str]:
    return [_unquoted(value) for value in _VALUE.findall(text) if not value.startswith("%")]


def _unquoted(value: str) -> str:
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if value[0] in "'\"" and value[0] == value[-1] else value
