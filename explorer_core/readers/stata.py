"""Stata's .dta files as a Grid."""

import io

import pandas as pd

from explorer_core.readers.grid import Grid
from explorer_core.readers.isolation import isolated
from explorer_core.readers.table import Reading
from explorer_core.readers.typed import labelled_grid


def read(content: bytes, asked: Reading) -> Grid:
    return isolated(_read, content, asked, "The Stata file is damaged and cannot be read.")


def _read(content: bytes, asked: Reading) -> Grid:
    codes = pd.read_stata(io.BytesIO(content), convert_categoricals=False)
    try:
        words = pd.read_stata(io.BytesIO(content))  # pandas has no public way to ask which labels a column has
    except ValueError:  # two codes share a label
        return labelled_grid(codes, {})
    labels = {}
    for name in words.select_dtypes("category"):
        pairs = zip(codes[name], words[name], strict=True)
        labels[name] = {code: word for code, word in pairs if isinstance(word, str)}
    return labelled_grid(codes, labels)
