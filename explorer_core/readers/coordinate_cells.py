"""Reading coordinates as people write them: with hemispheres, minutes and seconds, both in one cell, or in radians.

A column of angles gets signed decimal degrees as its numbers. A column that holds both coordinates, or a pair in
radians, gets two columns added after the file's own. No cell changes.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer_core.arrays import Array
from explorer_core.errors import InputError
from explorer_core.phrases import listed, quoted
from explorer_core.readers import geometries
from explorer_core.readers.cells import TEXT, WHOLE, Cells
from explorer_core.readers.coordinate_names import (
    DEGREES,
    HEMISPHERES,
    LOCATION,
    MOST_TITLES,
    NEWTONS_OR_WATTS,
    PLAIN_COORDINATE,
    Axis,
    axis_named,
    has_word,
    may_be_size,
    meaning_of_o,
)
from explorer_core.readers.grid import HEAD, matches
from explorer_core.readers.table import Mask, Table, spread_rows, unique_names

_NUMBER = r"\d+(?:[.,]\d+)?"
_ANGLE = (
    rf"^\s*(?P<before>\pL[\pL.]*)?\s*(?P<sign>[-+−–]?)\s*(?P<degrees>{_NUMBER})\s*"
    rf"(?:[°º˚度:\s-]\s*(?:(?P<minutes>{_NUMBER})\s*(?:['′’´分:\s-]\s*(?:(?P<seconds>{_NUMBER})\s*[\"″”'′’´秒]*)?)?)?)?"
    r"\s*(?P<after>\pL[\pL. ]*)?\s*$"
)
_SPELLED = r"(\d)\s*d(?:eg)?\s*([\d.]+)\s*['m]\s*(?:([\d.]+)[s\"])?", r"\1°\2'\3"  # 53d12m40s, and ExifTool's deg
_SHORT = r"^\D{0,9}\d.{0,30}$"  # a quick test that spares other text the parsing
_DEGREE_SIGN = r"\d\s*(?:[°º˚度]|d(?:eg)?\s*\d)"
_DECIMAL = r"[-+−]?\d+\.\d+"
_WKT = r"(?i)^\s*(?:SRID=\d+;)?\s*(?:(?:MULTI)?(?:POINT|LINESTRING|POLYGON)|GEOMETRYCOLLECTION)\s*[ZM]*\s*\("
_WKT_POINT = r"(?i)^\s*(?:SRID=\d+;)?\s*POINT\s*[ZM]*\s*\(\s*(?P<x>-?\d+\.?\d*)\s+(?P<y>-?\d+\.?\d*)[\s)]"
# Ways to part a cell into two angles.
_PAIRS = (
    r"^[\s(]*(?P<a>[^NSEW]*\d[^NSEW]*[NSEW])[\s,;/]*(?P<b>[^NSEW]*\d[^NSEW]*[NSEWO])[\s)]*$",
    r"^[\s(]*(?P<a>[NSEW][^NSEW]+?)[\s,;/]*(?P<b>[NSEWO][^NSEW)]+)[\s)]*$",
    rf"(?:^\s*|geo:|[(@=]\s*)(?P<a>{_DECIMAL})\s*[,;/|\s]\s*(?P<b>{_DECIMAL})(?:\s*\)?\s*$|[,;&])",  # in text too
    r"^[\s(]*(?P<a>[-+−]?\d+,\d+)[,;]?[\s;]\s*(?P<b>[-+−]?\d+,\d+)[\s)]*$",
    r"^[\s(]*(?P<a>[^,;]+°[^,;]*)[,;](?P<b>[^,;]+°[^,;)]*)[\s)]*$",
    r"^\s*(?P<a>[-+]\d\d\.\d+)(?P<b>[-+]\d{3}\.\d+)",  # ISO 6709
)
_MOST = 0.8  # of a column's filled cells must be read; the rest are typing errors, or say "unknown"
_PRECISE = r"[.,]\d{3}"  # three decimals are 100 m: coordinates have them, and sizes seldom do


@dataclass(frozen=True, eq=False)
class _Angles:
    """Cells read as angles: signed `degrees` (n,), NaN if unreadable, and the `axis` that their hemispheres name."""

    degrees: Array
    axis: Axis | None
    hemispheres: frozenset[str]  # as typed
    has_minutes: bool

    @property
    def mostly_read(self) -> bool:
        return bool(np.isfinite(self.degrees).mean() >= _MOST)


def read_angles(cells: Cells, columns: Sequence[Any], names: Sequence[str]) -> tuple[dict[str, Axis], list[str]]:
    """Overwrite the `cells` of columns of angles with signed degrees. Return the axes that they declare, and notes.

    Letters alone prove nothing: 60 W may be watts, and 12E a seat. A degree sign, a title or the other axis must agree.
    """
    titled = {j: axis for j, name in enumerate(names[:MOST_TITLES]) if (axis := axis_named(name))}
    worded = np.flatnonzero((cells.kinds[:HEAD] == TEXT).any(axis=0) | cells.affix_ids.any(axis=0)).tolist()
    samples = {
        j: sample
        for j in {*worded, *(j for j in titled if (cells.kinds[:, j] == TEXT).any())}
        if len(sample := _sample(columns[j], cells.kinds[:, j] >= TEXT)) and matches(sample, _SHORT).mean() >= _MOST
    }
    found = {j: angles for j, sample in samples.items() if (angles := _angles(sample, names[j])).mostly_read}
    lettered = {
        j: angles.axis
        for j, angles in found.items()
        if angles.axis and angles.hemispheres <= {*"NSEW"} and not has_word(names[j], NEWTONS_OR_WATTS)
    }
    has_both = {*DEGREES} <= {*titled.values(), *lettered.values()}

    def is_angle(j: int, angles: _Angles) -> bool:
        if angles.axis and angles.axis == titled.get(j):
            return True
        if matches(samples[j], _DEGREE_SIGN).any():
            return bool(angles.axis or angles.has_minutes)
        if j in lettered:
            are_opposed = len(angles.hemispheres) > 1 and matches(samples[j], r"\d[.,]\d").any()
            return bool(has_both or are_opposed or matches(samples[j], _PRECISE + r"\d").any())
        return has_both and titled.get(j) in DEGREES and angles.has_minutes

    axes, notes, read = {}, [], []
    for j in sorted(j for j, angles in found.items() if is_angle(j, angles)):
        angles = _angles(columns[j], names[j])
        cells.values[:, j], cells.affix_ids[:, j] = angles.degrees, 0
        cells.kinds[np.isfinite(angles.degrees), j] = WHOLE  # whatever the file's decimal mark
        read.append(names[j])
        if (axis := angles.axis or titled.get(j)) in DEGREES:
            axes[names[j]] = axis
    for j in (j for j in samples if titled.get(j) == "longitude" and names[j] not in read):
        if (is_o := matches(columns[j], r"\d[^\pL]*O\s*$")).any():
            cells.values[is_o, j] = np.nan
            notes.append(f"O in {quoted(names[j])} may be east or west, so it is not read: write E or W.")
    for j in (j for j, axis in titled.items() if axis in DEGREES and has_both and names[j] not in read):
        if (negative := _said_beside(cells, columns, names, j, titled[j])).any():
            cells.values[negative, j] = -np.abs(cells.values[negative, j])
            axes[names[j]] = titled[j]
            read.append(names[j])
    return axes, [*notes, *([f"Read as degrees, negative to the south and west: {listed(read, 4)}."] * bool(read))]


def with_added_pair(table: Table) -> Table:
    """Return the table with a latitude and a longitude in degrees added, if it has them in one cell or in radians."""
    named = {axis: columns[0] for axis in DEGREES if (columns := table.columns_of(axis))}
    if len(named) == 2:
        pair = np.column_stack([table.numbers(named[axis]) for axis in DEGREES])
        if table.declared.keys() & named.values() or any(map(may_be_size, named.values())) or not _are_radians(pair):
            return table
        note = f"{listed([*named.values()])} are taken as radians: as degrees, every place would be in the sea."
        return _with_columns(table, [f"{named[axis]} in degrees" for axis in DEGREES], DEGREES, np.degrees(pair), note)
    for j in np.flatnonzero(np.isnan(table.values[:HEAD]).all(axis=0)).tolist():
        name, sample = table.columns[j], _sample(table.cells[j], ~table.blank[:, j])
        try:
            both = _both_in(table.cells[j], sample, name) if len(sample) else None
        except InputError as error:  # the other columns may be all that is wanted
            return replace(table, notes=(*table.notes, f"{quoted(name)} is not read as places. {error}"))
        if both:
            places, axes = both
            note = f"Each cell of {quoted(name)} is a place, read as its {axes[0]} and {axes[1]}."
            return _with_columns(table, [f"{name} {axis}" for axis in axes], axes, places, note)
    return table


def is_place(cell: str) -> bool:
    """Return whether a cell is plainly a coordinate or a place, and so no title."""
    return bool(PLAIN_COORDINATE.match(cell) or re.search(r"\d\.\d{4,}[,; ]*[-+ ,;]\d+\.\d{4}", cell[:200]))


def _sample(column: Any, filled: Mask) -> Any:
    """Return some filled cells of a column of text, from its start and all along it."""
    rows = np.flatnonzero(filled) if column.type == pa.string() else np.arange(0)
    return pa.array([column[i].as_py() for i in rows[spread_rows(len(rows), HEAD // 2)].tolist()], pa.string())


def _parts(texts: Any, pattern: str) -> dict[str, Any]:
    """Return each named group of a pattern in each text, with "" where it is absent or the text does not match."""
    found = pc.extract_regex(texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts, pattern)
    return {group.name: pc.struct_field(found, group.name).fill_null("") for group in found.type}


def _numbers(texts: Any) -> Array:
    texts = pc.if_else(pc.equal(texts, ""), None, pc.replace_substring(texts, ",", "."))
    return texts.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)


def _angles(texts: Any, title: str) -> _Angles:
    if matches(texts, r"\d\s*d").any():
        texts = pc.replace_substring_regex(texts, *_SPELLED)
    parts = _parts(texts, _ANGLE)
    degrees, minutes, seconds = (_numbers(parts[name]) for name in ("degrees", "minutes", "seconds"))
    has_minutes = bool(np.isfinite(minutes).any())
    words = pc.binary_join_element_wise(parts["before"], parts["after"], "").dictionary_encode()
    typed, which = [word.strip() for word in words.dictionary.to_pylist()], words.indices.to_numpy()
    keys = [re.sub(r"[. ]", "", word.lower()) for word in typed]
    for_o = "w" if "e" in keys else "e" if "w" in keys else meaning_of_o(title)
    meanings = [HEMISPHERES.get(for_o if key == "o" else key, (None, 0 if key else 1)) for key in keys]
    counts = {axis: np.isin(which, [i for i, (own, _) in enumerate(meanings) if own == axis]).sum() for axis in DEGREES}
    axis = max(DEGREES, key=counts.__getitem__) if any(counts.values()) else None
    signs = np.array([sign if sign and own in (None, axis) else np.nan for own, sign in meanings])[which]
    if axis and axis == axis_named(title):  # navigators run the parts together: 4807.038N, 0021744W
        width = 2 + DEGREES.index(axis)
        with_seconds, with_minutes = (matches(parts["degrees"], rf"^\d{{{width + more}}}\b") for more in (4, 2))
        degrees[with_seconds], seconds[with_seconds] = np.divmod(degrees[with_seconds], 100)
        packed = with_seconds | with_minutes
        degrees[packed], minutes[packed] = np.divmod(degrees[packed], 100)
    is_valid = ~((minutes > 60) | (seconds > 60) | (degrees > 360) | (np.isfinite(minutes) & (degrees % 1 > 0)))
    sizes = degrees + np.nan_to_num(minutes) / 60 + np.nan_to_num(seconds) / 3600
    signed = np.where(matches(parts["sign"], "[-−–]"), -np.abs(signs), signs) * sizes
    hemispheres = frozenset(word for word, (own, _) in zip(typed, meanings, strict=True) if own)
    return _Angles(np.where(is_valid, signed, np.nan), axis, hemispheres, has_minutes)


def _said_beside(cells: Cells, columns: Sequence[Any], names: Sequence[str], j: int, axis: Axis) -> Mask:
    """Mark the rows of column j that are south or west by the next column's letter, or by a title such as "Lon (W)"."""
    positive, negative, word = ("N", "S", "south") if axis == "latitude" else ("E", "W", "west")
    beside = _sample(columns[j + 1], cells.kinds[:, j + 1] >= TEXT) if j + 1 < len(columns) else ()
    if len(beside) and matches(beside, rf"^\s*[{positive}{negative}]\s*$").all():
        return matches(columns[j + 1], negative)
    is_said = re.search(rf"(?i)[^\w/](?:{negative}|{word})\W*$|_(?:{negative}|{word})$", names[j])
    return np.full(len(cells.values), bool(is_said) and not (cells.values[:, j] < 0).any())


def _are_radians(pair: Array) -> bool:
    """Return whether places (n, 2) have radians' range and decimals. As degrees, that range has no land."""
    pair = pair[np.isfinite(pair).all(axis=1)]
    if len(pair) < 2 or (np.abs(pair) > (np.pi / 2 + 1e-4, 2 * np.pi)).any() or (pair.max(axis=0) == 1).all():
        return False  # the last is a table scaled from 0 to 1
    return bool((pair != pair.round(3)).mean() > 0.5)


def _both_in(column: Any, sample: Any, title: str) -> tuple[Array, tuple[Axis, Axis]] | None:
    """Return the places (n, 2) in a column that has one in each cell, and their axes; or None."""
    if matches(sample, _WKT).mean() >= _MOST:
        return _of_wkt(column, sample)
    pattern = next((pattern for pattern in _PAIRS if matches(sample, pattern).mean() >= _MOST), None)
    if pattern is None:
        return None
    some = [_angles(part, "") for part in _parts(sample, pattern).values()]
    is_titled = has_word(title, f"{LOCATION}|lat|latitude")
    is_marked = {angles.axis for angles in some} == {*DEGREES} or matches(sample, _DEGREE_SIGN).all()
    if not all(angles.mostly_read for angles in some):
        return None
    if not (is_titled or is_marked or matches(sample, f"{_PRECISE}.*{_PRECISE}").mean() >= _MOST):
        return None
    first, second = (_angles(part, "") for part in _parts(column, pattern).values())
    past_90 = [float((np.abs(angles.degrees) > 90).mean()) for angles in (first, second)]
    if min(past_90) > 1 - _MOST:
        return None
    if first.axis or second.axis:
        is_reversed = first.axis == "longitude" or second.axis == "latitude"
    elif past_90[0] != past_90[1]:
        is_reversed = past_90[0] > past_90[1]
    else:
        is_reversed = bool(re.search("(?i)lo?n.*lat", title))
    return np.column_stack([first.degrees, second.degrees])[:, :: -1 if is_reversed else 1], DEGREES


def _of_wkt(column: Any, sample: Any) -> tuple[Array, tuple[Axis, Axis]]:
    xy = np.column_stack([_numbers(part) for part in _parts(column, _WKT_POINT).values()])
    if len(shapes := np.flatnonzero(matches(column, _WKT) & np.isnan(xy[:, 0]))):
        xy[shapes] = geometries.points_in(pc.replace_substring_regex(column.take(shapes), "^.*;", "").to_pylist())
    code = _parts(sample, r"(?i)SRID=(?P<code>\d+);")["code"][0].as_py()
    return geometries.placed(xy, code and f"EPSG:{code}")


def _with_columns(table: Table, titles: list[str], axes: tuple[Axis, Axis], places: Array, note: str) -> Table:
    header = (*table.header, *titles)
    return replace(
        table,
        header=header,
        cells=(*table.cells, *(pa.chunked_array([pa.array(column, from_pandas=True)]) for column in places.T)),
        values=np.asfortranarray(np.hstack([table.values, places])),
        blank=np.asfortranarray(np.hstack([table.blank, np.isnan(places)])),
        notes=(*table.notes, note),
        declared={**table.declared, **dict(zip(unique_names(header)[-2:], axes, strict=True))},
        added=unique_names(header)[-2:],
    )
