"""Refusing a file that is past a limit before it is held in memory."""

from typing import IO

import numpy as np

from explorer_core import limits
from explorer_core.readers import separators
from explorer_core.readers.formats import HEAD_BYTES
from explorer_core.readers.grid import HEAD
from explorer_core.readers.table import check_bytes, check_size

_BLOCK = 2**22  # bytes counted at once


def check_text(stream: IO[bytes]) -> None:
    """Counts the lines and cells of delimited text. Line ends and separators are the same bytes in any encoding."""
    block = stream.read(HEAD_BYTES)
    head = block.decode("latin-1").split("\n", HEAD)[:HEAD]
    separator = separators.choose(head) or "\n"  # a single column has no separator
    # Separators inside quotes part no cells, and neither do the spaces that line text up.
    unquoted = ["".join(line.split('"')[::2]) for line in head]
    width = int(np.median([len(line.split(None if separator == " " else separator)) for line in unquoted]))
    size = lines = cell_ends = 0
    while block:
        data = np.frombuffer(block, np.uint8)
        size += len(block)
        lines += int(np.count_nonzero(data == ord("\n")))
        cell_ends += int(np.count_nonzero(data == ord(separator)))
        check_bytes(size, "unpacks to")
        # Not every line is as wide as the first ones, so the cells must also be there.
        check_size(lines - HEAD, width if cell_ends + lines > limits.MAX_CELLS else 1)
        block = stream.read(_BLOCK)


def check_length(stream: IO[bytes]) -> None:
    """Counts the bytes that any other file unpacks to."""
    size = 0
    while block := stream.read(_BLOCK):
        size += len(block)
        check_bytes(size, "unpacks to")
