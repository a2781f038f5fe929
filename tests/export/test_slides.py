import io
import re
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

from explorer_core import cluster, load, prove
from explorer_core.analysis.describe.name_suggestions import suggested_names
from explorer_core.analysis.describe.profiles import profiles_of
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.data.prepare import prepare
from explorer_core.export.report import report_html
from explorer_core.export.story import last_slide
from explorer_core.readers.table import Table
from explorer_core.spec import Preparation
from tests.analysis.support import AWKWARD, blobs, fitted, report_text, told
from tests.export.marketing import Marketing
from tests.export.slide_reader import slides_of
from tests.support import SHARED


@pytest.mark.skipif(not (SHARED / "user-files").exists(), reason="needs the shared data")
def test_every_figure_on_the_marketing_slides_agrees_with_pandas():
    path = SHARED / "user-files" / "marketing_campaign.csv"
    data = load(path, columns=Marketing.CLUSTERED, log=["MntWines"], scale="balanced")
    result = cluster(data.X, 3)
    story = told(data, result)
    of_report = ("Overview", "The clusters side", "Columns that", "The rules", "Method and proof")
    parts = [replace(part, on_slides=part.on_slides or part.title.startswith(of_report)) for part in story.parts]
    slides = slides_of(replace(story, parts=parts))
    check = Marketing(path, result.labels, data.X, data.words.title, suggested_names(profiles_of(data, result)))
    assert sum(map(check.slide, slides)) > 300
    assert slides[1].title.startswith("Response: ")


def test_the_slides_come_in_the_order_of_the_story():
    X = blobs(2, 40)
    data, result = fitted({"a": X[:, 0], "b": X[:, 1]}, 2)
    proof = prove(result, 1)
    slides = slides_of(told(data, result, ["Young", "Old"], proof, title="Our shops", notes="For Monday."))
    titles = ["Our shops", "40 records fall into 2 groups", "Young: 50% of the records", "Old: 50% of the records"]
    assert [slide.title for slide in slides] == [*titles, "The groups differ most in “b” and “a”", last_slide.TITLE]
    assert "Beside “Old”, it has lower “b”" in slides[2].text
    assert "For Monday." in slides[0].sentences
    assert "split into 2 groups" in slides[-1].text


def test_the_last_slide_claims_only_what_is_proven():
    data, best = fitted({"x": [0, 0, 4, 4], "y": [0, 1, 0, 1]}, 2)
    stuck = cluster(data.X, 2, init=[[2, 0], [2, 1]])
    for result, proof, words in (
        (best, prove(best), "It is proven that no split into 2 groups fits better"),
        (stuck, prove(stuck), "A better split into 2 groups was found. It is proven that none fits more than 94%"),
        (best, None, "nothing is proven"),
    ):
        assert words in slides_of(told(data, result, proof=proof))[-1].text


def test_thirty_clusters_in_400_columns_get_a_slide_each():
    rng = np.random.default_rng(0)
    centres = 3 * rng.normal(size=(30, 400))
    X = np.repeat(centres, 4, axis=0) + rng.normal(size=(120, 400))
    data = prepare(
        Table.from_frame({f"gene {i}": x for i, x in enumerate(X.T)}, "genes.csv"), Preparation(scale="none")
    )
    story = told(data, cluster(data.X, 30, init=centres), notes="A line.\n" * 60)
    slides = slides_of(story)
    leads = [slide.sentences[0] for slide in slides if slide.chart and slide.sentences]
    assert leads == ["4 genes (3%)"] * 30
    assert re.findall(r"This is group (\d+)", " ".join(slide.text for slide in slides)) == list(map(str, range(1, 31)))
    assert sum(slide.sentences.count("A line.") for slide in slides) == 60
    assert len(slides) < 50


@pytest.mark.parametrize(("columns", "k"), [({"x": [3]}, 1), ({"x": [1, 2, 4], "y": [0, 0, 0]}, 3)])
def test_the_smallest_tables_have_slides(columns, k):
    assert slides_of(told(*fitted(columns, k, columns=tuple(columns))))[-1].title == last_slide.TITLE


def test_users_text_stays_text():
    X = blobs(3, 30, d=5)
    columns = [*AWKWARD[:2], "bell\a null\0 \ufffe", "http://a.b/&", "{=1}"]
    data, result = fitted(dict(zip(columns, X.T, strict=True)), 3)
    names = [AWKWARD[1], "a\vb\x1b\ud800", "x" * 2_000]
    slides = slides_of(told(data, result, names, title="\0<b>&amp;", notes="one\x0ctwo\x01"))
    assert [slide.title.partition(":")[0] for slide in slides[2:5]] == ["<b>x</b>", "a b  ", "x" * 59 + "…"]
    assert slides[0].title == " <b>&amp;"
    assert all(column.casefold() in slides[2].text.casefold() for column in (*AWKWARD[:2], "bell  null", "{=1}"))
    assert not any("_x00" in slide.text for slide in slides)
    sheet = openpyxl.load_workbook(io.BytesIO(slides[2].chart.part.chart_workbook.xlsx_part.blob)).active
    assert {(cell.data_type, cell.hyperlink) for cell in sheet["A"][1:]} == {("s", None)}


def towns(**choices):
    """Two dozen towns around Paris and Berlin."""
    rng = np.random.default_rng(0)
    latitude, longitude = (np.tile([[48.9, 2.3], [52.5, 13.4]], (12, 1)) + rng.normal(size=(24, 2))).T
    frame = pd.DataFrame({"town": [f"Town {i}" for i in range(24)], "lat": latitude, "lon": longitude})
    frame["people"] = rng.integers(1_000, 9_000, 24)
    return frame, prepare(Table.from_frame(frame, "towns.csv"), Preparation(("lat", "lon"), "none", **choices))


def test_depots_have_a_map_and_their_places_loads_capacities_and_trips():
    frame, data = towns(distance="haversine", weight="people")
    result = cluster(data.X, 2, "median", distance="haversine", sample_weight=data.weights, max_size=90_000)
    story = told(data, result)
    cover, overview, depots, loads, _ = slides_of(story)
    assert cover.title == "2 depots for 24 places"
    assert "Natural Earth" in overview.text
    group = next(shape for shape in overview.shapes if shape.name == "Picture of the clusters")
    assert len(group.element.xpath(".//a:arcTo")) == 24
    assert re.search(r"\d km$", group.shapes[-1].text)
    frame = frame.assign(depot=result.labels, trip=result.distances)
    for j, own in frame.groupby("depot"):
        line = dict(zip(depots.rows[0], depots.rows[j + 1], strict=True))
        assert line["Depot"] == f"{j + 1} · {PlaceDisplay(data).site_names(result)[j]}"
        assert (line["People served"], line["Capacity"]) == (f"{own.people.sum():,}", "90,000")
        assert line["Average trip"] == f"{np.average(own.trip, weights=own.people):.0f} km"
        assert line["Longest trip"] == f"{own.trip.max():.0f} km"
    assert [series.values for series in loads.chart.series] == [tuple(result.loads), (90_000, 90_000)]
    assert " ".join(depots.rows[1]) in report_text(report_html(story))


def test_segments_with_limits_on_size_have_their_loads_too():
    _, data = towns()
    story = told(data, cluster(data.X, 2, max_size=15))
    (loads,) = (part.grids[0] for part in story.parts if part.title == "Loads and trips")
    assert [row[2].text for row in (loads.header, *loads.rows)] == ["Capacity", "15", "15"]
    assert "The sizes keep to the limits" in slides_of(story)[-1].text


def test_a_long_table_runs_on_and_loses_no_line():
    _, data = towns(distance="haversine")
    slides = slides_of(told(data, cluster(data.X, 24, "median", distance="haversine", on_rows=True)))
    assert [int(row[0].split()[0]) for slide in slides[:-1] for row in slide.rows[1:]] == list(range(1, 25))
    assert any(slide.title.endswith("(continued)") for slide in slides)
