"""Turning shapes into points inside them, with Shapely, and points into degrees, with PROJ."""

import json
import re
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import numpy as np

from explorer_core.arrays import Array
from explorer_core.errors import InputError
from explorer_core.phrases import quoted
from explorer_core.readers.coordinate_names import DEGREES, PLANE, Axis

WGS84 = "EPSG:4326"
# The code of the whole system: in a name such as urn:ogc:def:crs:EPSG::27700, or at the very end of its WKT.
_CODE = re.compile(r'^[\w:/.]*?(EPSG|ESRI)[:/\d.]*[:/](\d+)$|(?:AUTHORITY|ID)\["(EPSG|ESRI)", ?"?(\d+)"?\]\s*\]$', re.I)
# PROJ opens the files and addresses that a definition names. Only these keywords, of plain WKT, reach it.
_KEYWORDS = {"PROJCS", "GEOGCS", "DATUM", "SPHEROID", "PRIMEM", "UNIT", "PROJECTION", "PARAMETER", "AXIS", "TOWGS84"}
_KEYWORDS |= {"AUTHORITY", "VERTCS", "VDATUM"}


def library(name: str) -> Any:
    """Import a module of the extra `geo`, or raise an InputError that says how to install it."""
    try:
        return import_module(name)
    except ImportError:
        raise InputError(
            'Its shapes or coordinate system need an extra: run pip install ".[geo]" in the clone.'
        ) from None


def points_in(shapes: Sequence[Any]) -> Array:
    """Return x and y (n, 2) of a point in each shape, which is GeoJSON as a dict, WKT or WKB; NaN if there is none."""
    xy = np.full((len(shapes), 2), np.nan)
    for i, shape in enumerate(shapes):
        if isinstance(shape, dict) and shape.get("type") == "Point":
            xy[i] = (shape.get("coordinates") or xy[i])[:2]
        elif shape:
            shapely = library("shapely")
            readers: dict[type, Any] = {dict: shapely.from_geojson, str: shapely.from_wkt, bytes: shapely.from_wkb}
            read = readers[type(shape)]
            found = read(json.dumps(shape) if isinstance(shape, dict) else shape, on_invalid="fix")
            if found is not None and not found.is_empty:
                centre = found.centroid  # the best single stand-in, but a bay or a ring does not contain its own
                xy[i] = (centre if found.contains(centre) else found.point_on_surface()).coords[0][:2]
    return xy


def placed(xy: Array, system: str) -> tuple[Array, tuple[Axis, Axis]]:
    """Return points (n, 2) of a coordinate system as latitude and longitude, with those axes.

    With no system they are degrees if they can be, and else eastings and northings.
    """
    if not system and (np.abs(xy) > (360, 90)).any(axis=1).mean() > 0.5:
        return xy, PLANE
    if system and (definition := _inert(system)) != WGS84:
        pyproj = library("pyproj")
        pyproj.network.set_network_enabled(False)
        try:
            to_degrees = pyproj.Transformer.from_crs(definition, WGS84, always_xy=True)
        except pyproj.exceptions.ProjError:
            raise _unknown(system) from None
        xy = np.column_stack(to_degrees.transform(xy[:, 0].tolist(), xy[:, 1].tolist()))
    return np.where(np.isfinite(xy), xy, np.nan)[:, ::-1], DEGREES


def _inert(system: str) -> str:
    """Return a coordinate system's code, or else its WKT if that can name no file and no address."""
    system = system.strip()
    if re.search(r"CRS:?84$", system):
        return WGS84
    if code := _CODE.search(system):
        return ":".join(filter(None, code.groups())).upper()
    keywords = set(re.findall(r"(\w+)\s*[\[(]", re.sub(r'"[^"]*"', "", system)))
    if not re.fullmatch(r'(PROJCS|GEOGCS)\[[-+\w\s.,"/()\[\]]*', system) or keywords - _KEYWORDS or '"PROJ' in system:
        raise _unknown(system)
    return system


def _unknown(system: str) -> InputError:
    return InputError(f"The coordinate system {quoted(system)} is not known: save the places in WGS 84 (EPSG:4326).")
