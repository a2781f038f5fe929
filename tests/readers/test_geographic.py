"""GeoJSON, KML, KMZ, shapefiles and GeoPackage: their places, and that they can name no other file or address."""

import io
import json
import os
import socket
import sqlite3
import struct
import sys
import zipfile
from contextlib import closing, suppress

import numpy as np
import pyproj
import pytest
import shapefile
import shapely

from explorer_core import InputError, solve
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.export.site_files import assignments_geojson, sites_geojson
from explorer_core.readers.read import read_table
from explorer_core.readers.table import ReadOptions

PLACES = np.array([[51.5, -0.12], [53.48, -2.24], [55.95, -3.19], [52.63, 1.3]])
NAMES = ["London", "Mánchester", "Edinburgh", "Norwich"]
BAY = shapely.Polygon([(10, 50), (13, 50), (13, 53), (12, 53), (12, 51), (11, 51), (11, 53), (10, 53)])


def zipped(**members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, member in members.items():
            archive.writestr(name.replace("_", "."), member)
    return content.getvalue()


def geojson(shapes, code=4326, crs=None):
    features = [
        {"type": "Feature", "properties": {"name": name, "pop": i + 1}, "geometry": shape.__geo_interface__}
        for i, (name, shape) in enumerate(zip(NAMES, shapes, strict=False))
    ]
    crs = crs or {"type": "name", "properties": {"name": f"urn:ogc:def:crs:EPSG::{code}"}}
    return json.dumps({"type": "FeatureCollection", "crs": crs, "features": features}).encode()


def kml(shapes, code=4326, more=""):
    def geometry(shape):
        path = " ".join(f"{x},{y},0" for x, y in shapely.get_coordinates(shape))
        ring = "<Polygon><outerBoundaryIs><LinearRing>{}</LinearRing></outerBoundaryIs></Polygon>"
        return ("<Point>{}</Point>" if shape.area == 0 else ring).format(f"<coordinates>{path}</coordinates>")

    marks = "".join(
        f'<Placemark><name>{name}</name><ExtendedData><Data name="pop"><value>{i + 1}</value></Data></ExtendedData>'
        f"{geometry(shape)}</Placemark>"
        for i, (name, shape) in enumerate(zip(NAMES, shapes, strict=False))
    )
    return f'<?xml version="1.0"?><kml xmlns="http://www.opengis.net/kml/2.2"><Folder>{more}{marks}</Folder></kml>'.encode()


def kmz(shapes, code=4326):
    return zipped(doc_kml=kml(shapes), icon_png=b"\x89PNG")


def shp(shapes, code=4326, prj=None):
    parts = {part: io.BytesIO() for part in ("shp", "shx", "dbf")}
    with shapefile.Writer(**parts) as writer:
        writer.field("name", "C")
        writer.field("pop", "N")
        for i, (name, shape) in enumerate(zip(NAMES, shapes, strict=False)):
            writer.shape(json.loads(shapely.to_geojson(shape)))
            writer.record(name, i + 1)
    prj = pyproj.CRS(code).to_wkt("WKT1_ESRI") if prj is None else prj
    return zipped(a_prj=prj, **{f"a_{part}": content.getvalue() for part, content in parts.items()})


def gpkg(shapes, code=4326, definition="", layers=("towns",)):
    with closing(sqlite3.connect(":memory:")) as base:
        base.executescript(
            "PRAGMA application_id = 0x47504B47; CREATE TABLE gpkg_geometry_columns (table_name, column_name, srs_id);"
            "CREATE TABLE gpkg_spatial_ref_sys (srs_id, organization, organization_coordsys_id, definition)"
        )
        base.execute(
            "INSERT INTO gpkg_spatial_ref_sys VALUES (7, ?, ?, ?)", ("NONE" if definition else "EPSG", code, definition)
        )
        for skipped, layer in enumerate(layers):
            base.execute(f"CREATE TABLE {layer} (geom, name, pop)")
            base.execute("INSERT INTO gpkg_geometry_columns VALUES (?, 'geom', 7)", (layer,))
            for i, (name, shape) in list(enumerate(zip(NAMES, shapes, strict=False)))[skipped:]:
                blob = b"GP\0\3" + struct.pack("<i4d", 7, 0, 0, 0, 0) + shape.wkb
                base.execute(f"INSERT INTO {layer} VALUES (?, ?, ?)", (blob, name, i + 1))
        base.commit()
        return base.serialize()


def points(code=4326):
    return shapely.points(*pyproj.Transformer.from_crs(4326, code, always_xy=True).transform(*PLACES.T[::-1]))


def solved(tmp_path, content, **options):
    (tmp_path / "file").write_bytes(content)
    return solve(tmp_path / "file", 2, **options)


@pytest.mark.parametrize(
    ("write", "code"), [(geojson, 4326), (geojson, 3857), (kml, 4326), (kmz, 4326), (shp, 27700), (gpkg, 32630)]
)
def test_each_format_opens_on_a_map_with_its_names_and_weights(write, code, tmp_path):
    data = solved(tmp_path, write(points(code), code)).dataset
    np.testing.assert_allclose(data.coordinates, PLACES, atol=1e-4)
    assert (data.row_names(range(4)), data.weights.tolist()) == (NAMES, [1, 2, 3, 4])


@pytest.mark.parametrize("write", [geojson, kml, shp, gpkg, lambda shapes: f'n,shape\na,"{shapes[0].wkt}"'.encode()])
def test_an_area_counts_as_a_point_inside_it(write):
    assert not BAY.contains(BAY.centroid)
    latitude, longitude = read_table(write([BAY]), "t").values[0, -2:]
    assert BAY.contains(shapely.Point(longitude, latitude))


def test_metres_with_no_coordinate_system_stay_on_their_grid(tmp_path):
    result = solved(tmp_path, shp(points(27700), prj=""))
    assert (result.kind, result.dataset.coordinates) == ("places", None)
    np.testing.assert_allclose(result.dataset.X, shapely.get_coordinates(points(27700)))


def test_layers_are_chosen_as_sheets():
    content = gpkg(points(), layers=("towns", "others"))
    assert read_table(content, "t").origin.sheets == ("towns", "others")
    assert read_table(content, "t", ReadOptions(sheet="others")).n_rows == 3


def test_the_products_own_files_read_back_as_rows_and_as_sites(tmp_path):
    result = solved(tmp_path, kml(points()))
    display = PlaceDisplay(result.dataset)
    (tmp_path / "sites").write_bytes(b"".join(sites_geojson(display, result.clustering)))
    again = solved(tmp_path, b"".join(assignments_geojson(display, result.clustering)), fixed=tmp_path / "sites")
    assert again.dataset.X.tolist() == result.dataset.X.tolist()
    assert again.cost == pytest.approx(result.cost)


def test_points_in_degrees_need_no_extra_and_the_rest_say_how_to_get_it(monkeypatch):
    plain, area = geojson(points()), geojson([BAY])
    for name in ("shapely", "pyproj"):
        monkeypatch.setitem(sys.modules, name, None)
    assert read_table(plain, "t").n_rows == 4
    with pytest.raises(InputError, match=r'pip install "\.\[geo\]"'):
        read_table(area, "t")


@pytest.mark.parametrize("write", [geojson, kml, shp, gpkg])
def test_a_cut_off_file_is_refused_in_words(write):
    content = write(points())
    with pytest.raises(InputError, match="damaged"):
        read_table(content[: len(content) * 2 // 3], "t")


def references(target):
    """Files that name this path or address in every way that their formats allow."""
    wgs84 = pyproj.CRS(4326).to_wkt("WKT1_ESRI")
    yield kml(points(), more=f"<NetworkLink><Link><href>{target}</href></Link></NetworkLink>")
    yield kml(points(), more="<name>&x;</name>").replace(
        b"?>", f'?><!DOCTYPE kml [<!ENTITY x SYSTEM "{target}">]>'.encode()
    )
    yield kml(points()).replace(b"?>", f'?><!DOCTYPE kml SYSTEM "{target}">'.encode())
    yield geojson(points(), crs={"type": "link", "properties": {"href": target, "type": "proj4"}})
    yield zipped(a_vrt=f"<OGRVRTDataSource><SrcDataSource>{target}</SrcDataSource></OGRVRTDataSource>")
    for system in (
        f"+init={target}:1",
        f"+proj=longlat +ellps=GRS80 +nadgrids={target}",
        wgs84.replace("]],PRIMEM", f'],EXTENSION["PROJ4_GRIDS","{target}"]],PRIMEM'),
    ):
        yield geojson(points(), crs={"type": "name", "properties": {"name": system}})
    yield shp(points(), prj=system)
    yield gpkg(points(), definition=system)


def test_no_file_makes_the_reader_call_an_address(monkeypatch):
    monkeypatch.setenv("PROJ_NETWORK", "ON")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        monkeypatch.setenv("PROJ_NETWORK_ENDPOINT", address)
        for content in (*references(f"{address}/x.tif"), shp(points(27700), 27700)):  # which has a grid to download
            with suppress(InputError):
                assert read_table(content, "t").n_rows == 4
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_no_file_makes_the_reader_open_another(tmp_path):
    other = tmp_path / "other"
    other.write_bytes(kml(points()))

    def is_read_by(action):
        os.utime(other, (0, 1))
        with suppress(InputError):
            action()
        return other.stat().st_atime > 0

    if not is_read_by(other.read_bytes):
        pytest.skip("this file system keeps no time of access")
    assert not any(is_read_by(lambda content=content: read_table(content, "t")) for content in references(str(other)))
