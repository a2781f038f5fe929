"""Coordinates as people write them, and what is made of a table of them."""

import csv
import io

import numpy as np
import openpyxl
import pytest

from explorer_core import InputError, read_model, solve
from explorer_core.data.preparation_edits import on_map
from explorer_core.readers.read import read_table
from tests.support import shared


def known_places(seed, n=12):
    """Places around one spot anywhere on Earth but (0, 0), in whole seconds, so that every form can hold them."""
    rng = np.random.default_rng(seed)
    spot = rng.uniform([8, 0], [80, 170]) * rng.choice([-1, 1], 2) if seed % 4 else np.array([51.0, 0.0])
    return np.round((spot + rng.uniform(-2, 2, (n, 2))) * 3600) / 3600


def angle(form, value, letters):
    d, rest = divmod(round(abs(value) * 3600), 3600)
    h, sign = letters[int(value < 0)], "-" * int(value < 0)
    wide = f"{d:0{2 if letters == 'NS' else 3}}"
    return form.format(x=abs(value), d=d, m=rest // 60, s=rest % 60, mm=rest / 60, h=h, l=h.lower(), sign=sign, w=wide)


def written(tmp_path, header, rows, name="places.csv", separator=","):
    with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([*([header] if header else []), *rows])
    return tmp_path / name


def named(cells):
    return [[f"Town {chr(65 + i)}", *row] for i, row in enumerate(cells)]


def pairs(form, places):
    return [(angle(form, a, "NS"), angle(form, b, "EW")) for a, b in places]


def assert_read(path, places, **options):
    result = solve(path, 2, objective="medoids", **options)
    assert result.kind == "places"
    np.testing.assert_allclose(result.dataset.X, places, atol=2e-6)
    return result


SELF_EVIDENT = [
    "{x:.6f}{h}", "{x:.6f} {h}", "{h}{x:.6f}", "{h} {x:.6f}", "{x:.6f}°{h}", "{x:.6f}° {l}", "{d}°{m}'{s}\"{h}",
    "{d}° {m:02}′ {s:02}″ {h}", "{d}º{m}’{s}'' {h}", "{h}{d}° {mm:.5f}'", "{d} {m} {s} {h}", "{d}:{m:02}:{s:02}{h}",
    "{d}-{m:02}-{s:02}.0{h}", "{d}d{m}m{s}s{h}", "{d} deg {m}' {s}.00\" {h}",
]  # fmt: skip
UNDER_TITLES = ["{sign}{d}°{m}'{s}\"", "{sign}{d}:{m:02}:{s:02}", "{sign}{d} {m} {s}", "{sign}{x:.6f}°", "{x:.6f}{l}"]
PACKED = ["{w}{mm:08.5f}{h}", "{w}{m:02}{s:02}{h}"]


@pytest.mark.parametrize("form", SELF_EVIDENT + UNDER_TITLES + PACKED)
def test_each_form_of_an_angle_reads_back(form, tmp_path):
    for seed in range(8):
        places = known_places(seed)
        path = written(tmp_path, ["name", "lat", "lon"], named(pairs(form, places)), separator=",;\t"[seed % 3])
        np.testing.assert_allclose(read_table(path.read_bytes(), "t").values[:, 1:], places, atol=2e-6)
    assert_read(path, places)


@pytest.mark.parametrize("header", [["name", "a", "b"], None])
@pytest.mark.parametrize("form", SELF_EVIDENT)
def test_hemispheres_tell_the_columns_in_either_order_with_no_titles(form, header, tmp_path):
    places = known_places(len(form))
    assert_read(written(tmp_path, header, named(pair[::-1] for pair in pairs(form, places))), places)


@pytest.mark.parametrize(
    "form",
    [
        "{a:.6f}, {b:.6f}", "({a:.6f},{b:.6f})", "{a:.6f} {b:.6f}", "{a:.6f};{b:.6f}", "geo:{a:.6f},{b:.6f}",
        "1 Main St\n({a:.6f}, {b:.6f})", "https://maps.example/@{a:.6f},{b:.6f},15z", "{a:+010.6f}{b:+011.6f}/",
        "POINT ({b:.6f} {a:.6f})", "point({b:.6f} {a:.6f})", "SRID=4326;POINT Z ({b:.6f} {a:.6f} 12)",
        "{A} {B}", "{A}, {B}", "{B} {A}", "{P} {Q}", "MULTIPOINT (({b:.6f} {a:.6f}))",
    ],
)  # fmt: skip
@pytest.mark.parametrize("header", [["name", "where"], None])
def test_both_in_one_cell(form, header, tmp_path):
    for seed in range(3):
        places = known_places(seed)
        both = zip(places, pairs("{d}°{m}'{s}\"{h}", places), pairs("{h}{x:.6f}", places), strict=True)
        cells = [[form.format(a=a, b=b, A=A, B=B, P=P, Q=Q)] for (a, b), (A, B), (P, Q) in both]
        assert_read(written(tmp_path, header, named(cells)), places)


@pytest.mark.parametrize(
    "titles",
    [
        "Breitengrad Längengrad", "широта долгота", "緯度 経度", "纬度 经度",
        "위도 경도", "Enlem Boylam", "अक्षांश देशांतर",
        "szerokość długość", "Vĩ_độ Kinh_độ", "šířka délka", "Πλάτος Μήκος",
        "decimalLatitude decimalLongitude", "LAT1 LNG1",
    ],
)  # fmt: skip
def test_titles_in_other_languages(titles, tmp_path):
    places = known_places(1)
    assert_read(written(tmp_path, ["name", *titles.split()[::-1]], named(places[:, ::-1])), places)


def test_other_ways_to_say_the_hemisphere(tmp_path):
    places = -np.abs(known_places(1))
    beside = [[-a, "S", -b, "W"] for a, b in places]
    assert_read(written(tmp_path, ["name", "lat", "ns", "lon", "ew"], named(beside)), places)
    assert_read(written(tmp_path, ["name", "Lat (°S)", "Lon (°W)"], named(-places)), places)
    with_o = named([f"{-a:.6f} S".replace(".", ","), f"{-b:.6f} O".replace(".", ",")] for a, b in places)
    assert_read(written(tmp_path, ["name", "latitud", "longitud"], with_o, separator=";"), places)
    assert_read(written(tmp_path, ["name", "Breite", "Länge"], with_o, separator=";"), places * [1, -1])
    unsure = read_table(written(tmp_path, ["name", "lat", "lon"], with_o).read_bytes(), "t")
    assert np.isnan(unsure.numbers("lon")).all()
    assert "east or west" in " ".join(unsure.notes)


@pytest.mark.parametrize("options", [{}, {"kind": "table"}, {"distance": "haversine"}, {"columns": ["lat", "lon"]}])
def test_west_is_negative_under_every_kind(options, tmp_path):
    rows = [["13.4N", "144.5W"], ["14.1N", "-143.5"], ["12.5S", "141W"], ["11.5N", "140.5E"]]
    result = solve(written(tmp_path, ["lat", "lon"], rows), 2, **options)
    assert result.dataset.values.tolist() == [[13.4, -144.5], [14.1, -143.5], [-12.5, -141], [11.5, 140.5]]


def test_watts_newtons_seconds_and_seats_are_no_places():
    table = read_table(
        b"force,power,how long,seat,t\n12.5 N,60.5 W,30 s,12E,20\xc2\xb0\n14.5 N,75.5 W,45 s,4W,21\xc2\xb0\n", "t"
    )
    np.testing.assert_equal(table.values[0], [12.5, 60.5, 30, np.nan, 20])
    assert not table.declared


@pytest.mark.parametrize("header", [["name", "height", "weight"], ["name", "x", "y"], ["name", "szerokość", "długość"]])
def test_other_measurements_in_range_stay_a_table(header, tmp_path):
    numbers = np.random.default_rng(0).normal([65, 120], 3, (12, 2)).round(1 if "długość" in header else 4)
    assert solve(written(tmp_path, header, named(numbers)), 2).kind == "table"


def test_unnamed_columns_are_ordered_by_their_ranges(tmp_path):
    places = known_places(0) * [1, 1] + [-10, -120]
    assert_read(written(tmp_path, None, named(places[:, ::-1].round(6))), places)
    path = written(tmp_path, ["name", "X", "Y"], named(known_places(0)[:, ::-1]))
    assert_read(path, known_places(0), kind="places")
    assert on_map(solve(path, 2).dataset).changes["columns"] == ("Y", "X")


@pytest.mark.parametrize(
    ("name", "first", "cost"),
    [
        ("hemisphere.csv", (41.0205, -87.1842), 652.65), ("points.geojson", (50.0797, 8.1859), 1146.78),
        ("dms.csv", (53.2111, -2.2956), 373.24), ("one-cell.csv", (47.5858, -122.2494), 114.30),
        ("coordinate-names.csv", (54.5523, 38.1783), 693.29), ("places.kml", (40.3907, -3.7025), 20.58),
        ("shapefile.zip", None, 83.05), ("zero-zero.csv", (40.0676, -3.6747), 246.59), ("radians.csv", None, 616.43),
    ],
)  # fmt: skip
def test_the_right_plan_with_no_option(name, first, cost):
    result = solve(shared(f"as-found/{name}"), 3, objective="medoids")
    assert (result.kind, result.cost) == ("places", pytest.approx(cost, abs=0.006))
    assert first is None or result.dataset.X[0] == pytest.approx(first, abs=1e-4)


def test_a_failed_look_up_is_no_row_no_site_and_no_new_row(tmp_path):
    places = known_places(1)
    path = written(tmp_path, ["name", "lat", "lon"], named([*places[:3], (0, 0), *places[3:]]))
    result = assert_read(path, places)
    assert any("row 4, “Town D”" in note for note in result.notes)
    assert "failed look-up" in result.dataset.why_left_out(3)
    result.save(tmp_path / "model.json")
    assert read_model(tmp_path / "model.json").predict(path).isna().tolist() == [row == 3 for row in range(13)]
    with pytest.raises(InputError, match="no place for “Town D”"):
        solve(path, 2, candidates=path)


@pytest.mark.parametrize("form", ["minutes", "cell", "radians", "bare"])
def test_sites_and_new_rows_take_the_same_forms(form, tmp_path):
    places = known_places(2)
    header, cells = {
        "minutes": (["name", "широта", "долгота"], pairs("{d}°{m}'{s}\"{h}", places)),
        "cell": (["name", "geometry"], [[f"POINT ({b} {a})"] for a, b in places]),
        "radians": (["name", "lat", "lon"], np.radians(places)),
        "bare": (None, places),
    }[form]
    rows, other = written(tmp_path, ["name", "lat", "lon"], named(places)), written(tmp_path, header, named(cells), "b")
    result = solve(rows, 3, candidates=other, fixed=written(tmp_path, header, named(cells)[:2], "c"))
    np.testing.assert_allclose(result.dataset.candidates.points, places)
    np.testing.assert_allclose(result.dataset.fixed.points, places[:2])
    result.save(tmp_path / "model.json")
    assert read_model(tmp_path / "model.json").predict(other).tolist() == result.clusters.tolist()


@pytest.mark.parametrize("header", [["name", "lat", "lon"], ["name", "where"]])
def test_labelled_rows_give_the_cells_back(header, tmp_path):
    rows = named(pair if len(header) == 3 else [" ".join(pair)] for pair in pairs("{x:.4f} {h}", known_places(3)))
    result = solve(written(tmp_path, header, rows), 2)
    for ending in ("csv", "xlsx"):
        result.save(tmp_path / f"out.{ending}")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    for saved in (csv.reader(io.StringIO((tmp_path / "out.csv").read_text("utf-8-sig"))), sheet):
        assert [list(row[:-3]) for row in saved] == [header, *rows]
    assert list(result.to_frame())[:-3] == header


def test_eastings_and_northings_stay_unscaled_in_their_unit(tmp_path):
    grid = np.random.default_rng(0).uniform([530_000, 100_000], [531_000, 900_000], (12, 2)).round()
    path = written(
        tmp_path,
        ["name", "Easting (m)", "Northing (m)", "pop"],
        named([*xy, 10] if i else [*xy, 30] for i, xy in enumerate(grid)),
    )
    result = solve(path, 2, candidates=written(tmp_path, ["name", "northings", "eastings"], named(grid[:5, ::-1]), "b"))
    assert (result.kind, result.dataset.X.tolist()) == ("places", grid.tolist())
    trips = np.linalg.norm(grid[:, None] - grid[:5], axis=2)
    best = min(trips[:, [a, b]].min(axis=1) @ [30, *[10] * 11] for a in range(5) for b in range(a))
    assert result.cost == pytest.approx(best)
    assert result.dataset.kind.unit(result.dataset, "") == "m"
    for name in ("plan.html", "plan.pptx", "plan.cluster", "model.json"):
        result.save(tmp_path / name)
    assert solve(tmp_path / "plan.cluster").cost == pytest.approx(best)
    assert read_model(tmp_path / "model.json").predict(path).tolist() == result.clusters.tolist()
    assert solve(written(tmp_path, ["x", "y"], grid), 2, kind="places").dataset.X.tolist() == grid.tolist()
