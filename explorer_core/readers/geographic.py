"""The reader of GeoJSON, KML, KMZ, zipped shapefiles and GeoPackage: a row for each feature, with its coordinates.

Each is parsed from bytes in memory by a parser that follows no link, so a file cannot name another file or an address.
"""

import io
import re
import sqlite3
import zipfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa

from explorer_core.errors import InputError
from explorer_core.phrases import count, listed, quoted
from explorer_core.readers import archives, geometries, json_records
from explorer_core.readers.decoding import decode
from explorer_core.readers.grid import Grid
from explorer_core.readers.reader_process import isolated
from explorer_core.readers.table import ReadOptions, SheetError, check_count
from explorer_core.readers.typed_columns import grid_of

_ENVELOPE_BYTES = (0, 32, 48, 48, 64)  # between a GeoPackage geometry's header and its WKB, by the header's flags


@dataclass(frozen=True)
class _Layer:
    """Features: the `records` of their properties, their `shapes`, and the coordinate `system` if the file gives it."""

    records: list[dict[str, Any]]
    shapes: list[Any]
    system: str = geometries.WGS84


Layers = dict[str, Callable[[], _Layer]]


def read(content: bytes, asked: ReadOptions) -> Grid:
    damaged = "The geographic file is damaged and cannot be read."
    if content.startswith((b"SQLite", b"PK")):
        return isolated(_read, content, asked, damaged)
    try:
        return _read(content, asked)
    except InputError:
        raise
    except (ElementTree.ParseError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(damaged) from None


def _read(content: bytes, asked: ReadOptions) -> Grid:
    if content.startswith(b"SQLite"):
        with closing(sqlite3.connect(":memory:")) as base:
            return _chosen(_geopackage(base, content), asked)
    if content.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        members = archives.geographic_members(archive)
        return _chosen({name[:-4]: partial(_member, archive, name, asked) for name in members}, asked)
    is_xml = re.match(rb"[\s\0\xef\xbb\xbf\xfe\xff]*<", content)
    return _chosen({"": partial(_kml, content) if is_xml else partial(_geojson, content, asked)}, asked)


def _chosen(layers: Layers, asked: ReadOptions) -> Grid:
    """Read the first layer, or the one that is asked for. Layers are offered as a workbook's sheets are."""
    if not layers:
        raise InputError("The file has no layer of places.")
    name = next(iter(layers)) if asked.sheet is None else asked.sheet
    if name not in layers:
        raise SheetError(f"There is no layer {quoted(name)}; the file has {listed([*layers], 12)}.", (*layers,))
    grid = _grid(layers[name]())
    if len(layers) == 1:
        return grid
    note = f"Read the layer {quoted(name)}, of {listed([*layers], 12)}. Choose another as the sheet."
    return replace(grid, used=ReadOptions(sheet=name), sheets=(*layers,), notes=(note, *grid.notes))


def _grid(layer: _Layer) -> Grid:
    check_count(len(layer.shapes), "rows")
    places, axes = geometries.placed(geometries.points_in(layer.shapes), layer.system)
    if np.isnan(places).all():
        raise InputError("The file has no feature with a place.")
    names, columns = json_records.columns_of_records(layer.records)
    pair = [pa.array(column, from_pandas=True) for column in places.T]
    grid = grid_of([*names, *axes], [*columns, *pair])
    notes = [*grid.notes]
    if not layer.system:
        notes.append(
            f"The file names no coordinate system, so x and y are taken as {' and '.join(sorted(axes)[::-1])}."
        )
    if areas := sum(map(_has_extent, layer.shapes)):
        notes.append(f"A point inside it stands for each area or line: {count(areas, 'feature')}.")
    width = len(grid.columns)
    return replace(grid, notes=tuple(notes), declared=dict(zip((width - 2, width - 1), axes, strict=True)))


def _has_extent(shape: Any) -> bool:
    if isinstance(shape, bytes):
        return int.from_bytes(shape[1:5], "little" if shape[0] else "big") % 1000 != 1
    return bool(shape) and shape.get("type") != "Point"


def _geojson(content: bytes, asked: ReadOptions) -> _Layer:
    document = json_records.parse(content, asked)[0]
    features = document if isinstance(document, list) else document.get("features", [document])
    crs = document.get("crs") if isinstance(document, dict) else None
    records = [({"id": f["id"]} if "id" in f else {}) | (f.get("properties") or {}) for f in features]
    system = (crs["properties"].get("name") or crs["properties"].get("href", "?")) if crs else ""
    shapes = [feature.get("geometry") for feature in features]
    return _Layer(records, shapes, system or geometries.WGS84)


def _kml(content: bytes) -> _Layer:
    if b"<!ENTITY" in content.replace(b"\0", b""):
        raise InputError(
            "The KML file declares XML entities, which are not read: save it again from a mapping program."
        )
    root = ElementTree.fromstring(content.lstrip())
    marks = root.findall(".//{*}Placemark")
    if not marks and root.find(".//{*}NetworkLink") is not None:
        raise InputError(
            "The KML file only links to its places, and no link is followed: export the places themselves."
        )
    records = []
    for mark in marks:
        record = {tag: text.strip() for tag in ("name", "description") if (text := mark.findtext(f"{{*}}{tag}"))}
        record |= {data.get("name", ""): data.findtext("{*}value", "") for data in mark.findall(".//{*}Data")}
        records.append(record | {data.get("name", ""): data.text or "" for data in mark.findall(".//{*}SimpleData")})
    return _Layer(records, [_kml_shape(mark) for mark in marks])


def _kml_shape(mark: ElementTree.Element) -> dict[str, Any] | None:
    """Return a placemark's shape as GeoJSON. A point beside an area marks where its label stands."""

    def paths(element: ElementTree.Element, tag: str) -> list[list[list[float]]]:
        texts = (
            re.sub(r"\s*,\s*", ",", found.text or "") for found in element.findall(f".//{{*}}{tag}/{{*}}coordinates")
        )
        return [path for text in texts if (path := [[*map(float, xyz.split(",")[:2])] for xyz in text.split()])]

    if points := paths(mark, "Point"):
        return {"type": "Point", "coordinates": points[0][0]}
    if areas := [paths(polygon, "LinearRing") for polygon in mark.findall(".//{*}Polygon")]:
        return {"type": "MultiPolygon", "coordinates": areas}
    lines = paths(mark, "LineString") + paths(mark, "LinearRing")
    return {"type": "MultiLineString", "coordinates": lines} if lines else None


def _member(archive: zipfile.ZipFile, name: str, asked: ReadOptions) -> _Layer:
    """Read the KML in a KMZ file, or a shapefile from its parts."""
    if name.lower().endswith(".kml"):
        return _kml(archive.read(name))
    parts = {own[-3:].lower(): archive.read(own) for own in archive.namelist() if own[:-3].lower() == name[:-3].lower()}
    page = parts.get("cpg", b"").decode("ascii", "ignore").strip().removeprefix("ANSI ")
    encoding = asked.encoding or (f"cp{page}" if page.isdigit() else page)
    streams = {part: io.BytesIO(parts[part]) for part in ("shp", "shx", "dbf") if part in parts}
    file = geometries.library("shapefile").Reader(**streams, encoding="latin-1")  # which keeps the bytes
    shapes = [shape.__geo_interface__ if shape.points else None for shape in file.iterShapes()]
    rows = [row and row.as_dict() for row in file.iterRecords(deleted_as_None=True)] if "dbf" in parts else None
    kept = [(row, shape) for row, shape in zip(rows or [{}] * len(shapes), shapes, strict=True) if row is not None]
    words = {word for row, _ in kept for pair in row.items() for word in pair if isinstance(word, str)}
    texts = decode("\n".join(words).encode("latin-1"), encoding)[1] if words else "ascii"
    known = {word: word.encode("latin-1").decode(texts) for word in words}
    records = [{known[title]: known.get(cell, cell) for title, cell in row.items()} for row, _ in kept]
    return _Layer(records, [shape for _, shape in kept], parts.get("prj", b"").decode("utf-8-sig", "ignore"))


def _geopackage(base: sqlite3.Connection, content: bytes) -> Layers:
    base.deserialize(content[:18] + b"\1\1" + content[20:])  # a database in memory cannot keep a write-ahead log
    base.execute("PRAGMA trusted_schema = OFF")
    base.row_factory = sqlite3.Row

    def layer(table: str, column: str, authority: str, code: int, definition: str) -> _Layer:
        name = '"' + table.replace('"', '""') + '"'
        check_count(base.execute(f"SELECT count(*) FROM {name}").fetchone()[0], "rows")
        rows = [dict(row) for row in base.execute(f"SELECT * FROM {name}")]
        blobs = [row.pop(column) for row in rows]
        shapes = [blob and blob[8 + _ENVELOPE_BYTES[blob[3] >> 1 & 7] :] for blob in blobs]
        records = [{title: cell for title, cell in row.items() if not isinstance(cell, bytes)} for row in rows]
        system = f"EPSG:{code}" if authority.upper() == "EPSG" else "" if code in (-1, 0, 99999) else definition
        return _Layer(records, shapes, system)

    found = base.execute(
        "SELECT table_name, column_name, organization, organization_coordsys_id, definition "
        "FROM gpkg_geometry_columns JOIN gpkg_spatial_ref_sys USING (srs_id)"
    )
    return {row[0]: partial(layer, *row) for row in found.fetchall()}
