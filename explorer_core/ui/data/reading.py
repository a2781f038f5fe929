"""How the file was read, and the settings that read it another way."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from explorer_core import phrases
from explorer_core.readers.file import File
from explorer_core.readers.table import SEPARATORS, Reading, Table
from explorer_core.ui import sources
from explorer_core.ui.widgets import page
from explorer_core.ui.widgets.page import control

_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16 with no mark (utf-16-le)",
    "utf-16-be": "UTF-16 with no mark (utf-16-be)",
    "cp1252": "Western (cp1252)",
    "cp1250": "Central European (cp1250)",
    "cp1251": "Cyrillic (cp1251)",
    "cp1253": "Greek (cp1253)",
    "cp1254": "Turkish (cp1254)",
    "cp1255": "Hebrew (cp1255)",
    "cp1256": "Arabic (cp1256)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Chinese (GB 18030)",
    "big5": "Chinese (Big5)",
    "cp949": "Korean (cp949)",
    "mac-roman": "Old Mac",
}
_ROWS = {row: f"Row {row}" for row in range(1, 101)}
_ONLY_FOR_TEXT = ("encoding", "separator")
_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "encoding": ("Encoding", _ENCODINGS),
    "separator": ("Separator", {character: name.capitalize() for name, character in SEPARATORS.items()}),
    "decimal": ("Decimal mark", {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}),
    "header": ("Header", {0: "None"} | _ROWS),
    "header_rows": ("Rows in the header", {rows: phrases.count(rows, "row") for rows in range(1, 11)}),
    "first_row": ("Data starts in", _ROWS),
}


def doubt(table: Table) -> None:
    """A number that could be read two ways, and one click for the other way."""
    source, origin = sources.current(), table.origin
    if not (source and origin and origin.ambiguous):
        return
    other, mark = (",", "comma") if origin.used.decimal == "." else (".", "point")
    with st.container(horizontal=True, vertical_alignment="center"):
        page.notice(origin.ambiguous)
        again = replace(source, reading=replace(source.reading, decimal=other))
        st.button(f"Read with a decimal {mark}", key="other_decimal", on_click=sources.offer, args=(again,))


def rescue() -> None:
    """A file that was refused may only need another sheet, separator or header."""
    refusal = sources.refused()
    if refusal and refusal.file:
        with st.expander(f"Read {page.literal(refusal.file.name)} another way", expanded=False):
            controls(refusal.file.reading, None, refusal.sheets, "rescue", partial(_read, refusal.file))


def settings(table: Table) -> None:
    source, origin = sources.current(), table.origin
    if source and origin:
        controls(source.reading, origin.used, origin.sheets, "read", partial(_read, source))
        if origin.has_totals:
            label, value = "Cluster the rows of totals too", source.reading.keep_totals
            control(
                st.toggle,
                label,
                key="keep_totals",
                value=value,
                on_change=lambda on: _read(source, replace(source.reading, keep_totals=on)),
            )


def controls(
    asked: Reading, used: Reading | None, sheets: tuple[str, ...], prefix: str, on_change: Callable[[Reading], None]
) -> None:
    """Only the settings that the file's format has: `used` is None if that is not known."""
    shown = {"sheet": ("Sheet", {name: name for name in sheets})} if len(sheets) > 1 else {}
    for name, choice in _CHOICES.items():
        applies = getattr(used, name) is not None if used else not (sheets and name in _ONLY_FOR_TEXT)
        if applies or getattr(asked, name) is not None:
            shown[name] = choice

    def change(name: str, value: Any) -> None:
        start = Reading(keep_totals=asked.keep_totals) if name == "sheet" else asked  # another sheet is another table
        on_change(replace(start, **{name: value}))

    with st.container(horizontal=True):
        for name, (label, titles) in shown.items():
            _setting(
                label,
                titles,
                getattr(asked, name),
                getattr(used, name, None),
                f"{prefix}_{name}",
                partial(change, name),
            )


def _setting(
    label: str, titles: dict[Any, str], asked: Any, used: Any, key: str, change: Callable[[Any], None]
) -> None:
    if asked is not None and asked not in titles:  # a project made on the command line may hold any value
        titles = titles | {asked: str(asked)}
    values = {title: value for value, title in titles.items()}
    found = "Automatic" if asked is not None or used is None else f"{titles.get(used, used)} (automatic)"
    control(
        st.selectbox,
        label,
        [found, *values],
        key=key,
        value=found if asked is None else titles[asked],
        on_change=lambda title: change(values.get(title)),
        width=190,
    )


def _read(source: File, reading: Reading) -> None:
    sources.offer(replace(source, reading=reading))
