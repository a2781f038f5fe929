"""The controls for how a file is read: its sheet, encoding, separator, header and decimal mark."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from explorer_core import phrases
from explorer_core.data.kinds import KINDS
from explorer_core.errors import InputError
from explorer_core.readers.file import File
from explorer_core.readers.table import SEPARATORS, ReadOptions, Table
from explorer_core.ui import file_source, session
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
    "percent": ("12% counts as", {"fraction": "0.12", "points": "12"}),
    "na": ("NA among words is", {"value": "A value", "missing": "Missing"}),
}
_NO_CURE = ("percent", "na")  # for a file that was refused


def questions() -> None:
    """Ask what only the user can settle about the file: its encoding, or a number that reads two ways."""
    refusal = file_source.refused()
    if refusal and refusal.file and refusal.needs_encoding:
        _encoding_question(refusal.file)
    if file_source.current():
        with suppress(InputError):  # the page says what is wrong
            _doubt(session.table())


def _doubt(table: Table) -> None:
    """Ask about a number that reads two ways, and tell of a reading that has changed since the work was saved."""
    source, origin = file_source.current(), table.origin
    if source and source.notice:
        page.notice(source.notice)
    if not (source and origin and origin.ambiguous and origin.asked.decimal is None):
        return
    other, mark = (",", "comma") if origin.used.decimal == "." else (".", "point")
    page.notice(f"{origin.ambiguous} Is that right?")
    with st.container(horizontal=True):
        if not origin.used.other_decimal:  # or else one mark for all columns would be another reading
            same = replace(source.reading, decimal=origin.used.decimal)
            st.button("Yes", key="same_decimal", on_click=_read, args=(source, same))
        again = replace(source.reading, decimal=other)
        st.button(f"No, decimal {mark}", key="other_decimal", on_click=_read, args=(source, again))


def _encoding_question(file: File) -> None:
    """Ask for the encoding of a file that was refused for want of one."""
    control(
        st.selectbox,
        "Which encoding is it in?",
        ["", *_ENCODINGS],
        key="asked_encoding",
        value="",
        on_change=lambda encoding: _read(file, replace(file.reading, encoding=encoding or None)),
        format_func=lambda encoding: _ENCODINGS.get(encoding, "Choose one"),
    )


def rescue() -> None:
    """Offer to read a refused file with another sheet, separator or header."""
    refusal = file_source.refused()
    if refusal and refusal.file:
        with page.fold(f"Read {page.literal(refusal.file.name)} another way", "rescue-fold"):
            controls(refusal.file.reading, None, refusal.sheets, "rescue", partial(_read, refusal.file))


def options(table: Table) -> None:
    """Show the controls for how this table's file is read."""
    source, origin = file_source.current(), table.origin
    if source and origin:
        controls(source.reading, origin.used, origin.sheets, "read", partial(_read, source))
        control(
            st.selectbox,
            "Kind of data",
            list(KINDS),
            key="kind",
            value=session.dataset().kind.name,
            on_change=lambda kind: file_source.take(source, {"kind": kind}),
            format_func=str.capitalize,
            help="Another kind starts from its own set-up.",
            width=190,
        )
        for name, label, applies in (
            ("keep_totals", "Cluster the rows of totals too", origin.has_totals),
            ("keep_short", "Cluster the lines with too few cells too", origin.has_short_lines),
        ):
            if applies:
                value = getattr(source.reading, name)
                control(st.toggle, label, key=name, value=value, on_change=partial(_switch, source, name))


def _switch(source: File, name: str, on: Any) -> None:
    _read(source, replace(source.reading, **{name: on}))


def controls(
    asked: ReadOptions,
    used: ReadOptions | None,
    sheets: tuple[str, ...],
    prefix: str,
    on_change: Callable[[ReadOptions], None],
) -> None:
    """Show the read options that apply to the file's format. `used` is None if the file could not be read."""
    shown = {"sheet": ("Sheet", {name: name for name in sheets})} if len(sheets) > 1 else {}
    for name, choice in _CHOICES.items():
        applies = getattr(used, name) is not None if used else not (sheets and name in _ONLY_FOR_TEXT)
        if (applies and (used or name not in _NO_CURE)) or getattr(asked, name) is not None:
            shown[name] = choice

    def change(name: str, value: Any) -> None:
        start = (
            ReadOptions(keep_totals=asked.keep_totals) if name == "sheet" else asked
        )  # another sheet is another table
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


def _read(source: File, reading: ReadOptions) -> None:
    file_source.offer(replace(source, reading=reading, notice=""))
