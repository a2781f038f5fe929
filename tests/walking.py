"""What the random walks share: the files that they upload, and the check that downloads agree with the screen."""

import io
import json
import os
import re

import numpy as np
import pandas as pd
from pptx import Presentation

from explorer_core.export.model_labelling import assign_file
from explorer_core.export.saved_model import read_model

SEED = int(os.environ.get("WALK_SEED", 0))


def _csv(table):
    return table.to_csv(index=False).encode()


def _shops(seed):
    """Three groups of 12 shops, with a gap, an outlier and a column of words."""
    values = (np.random.default_rng(seed).normal(20, 1, (36, 3)) + 8 * np.eye(3)[np.arange(36) % 3]).round(2)
    values[4, 1], values[7, 0] = np.nan, 900
    table = pd.DataFrame(values, columns=["sales", "staff", "floor"]).assign(kind=["mall", "street"] * 18)
    table.insert(0, "shop", [f"Shop {seed}-{i}" for i in range(36)])
    return table


def _workbook(**sheets):
    file = io.BytesIO()
    with pd.ExcelWriter(file) as writer:
        for name, table in sheets.items():
            table.to_excel(writer, sheet_name=name, index=False)
    return file.getvalue()


def _places(column, names, seed):
    latitudes, longitudes = np.random.default_rng(seed).uniform((48, 7), (54, 14), (len(names), 2)).round(3).T
    return pd.DataFrame({column: names, "latitude": latitudes, "longitude": longitudes})


_TOWNS = _places("town", [f"{letter}burg" for letter in "ABCDEFGHIJKL"], 0).assign(
    population=[900, 120, 340, 0, 560, 75, 410, 230, 880, 150, 60, 300], parcels=[3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8]
)
_YARDS = _places("site", [f"Yard {letter}" for letter in "UVWXYZ"], 1)
_MINUTES = np.random.default_rng(2).integers(5, 90, (12, 7))

TABLES = {
    "towns.csv": _csv(_TOWNS),
    "towns-corrected.csv": _csv(_TOWNS.drop(index=2)[::-1]),
    "shops.xlsx": _workbook(North=_shops(0), South=_shops(1)),
    "shops.csv": _csv(_shops(2)),
}
# By the key of the uploader that takes them.
SECOND_TABLES = {
    "fixed": {"open.csv": _csv(_TOWNS[:1]), "open-yards.csv": _csv(_YARDS[:2].assign(capacity=2_500))},
    "candidates": {"yards.csv": _csv(_YARDS), "sized-yards.csv": _csv(_YARDS.assign(capacity=3_000))},
    "distances": {
        "minutes.csv": _csv(_TOWNS[["town"]].join(pd.DataFrame(_MINUTES, columns=[*_YARDS["site"], "Aburg"]))),
    },
}


def check_downloads(files, names, sizes, source=None):
    """Check that each download has the clusters' `names` and numbers of rows that the screen shows.

    `files` has each download's bytes by its button's label. The model must label the file `source` as the rows do.
    """
    assert {"Labelled file (CSV)", "Labelled file (Excel)", "Model (JSON)"} <= files.keys()
    numbers = list(range(1, len(names) + 1))
    rows = pd.read_csv(io.BytesIO(files["Labelled file (CSV)"]), sep=None, engine="python")
    tables = {
        "Labelled file (CSV)": rows,
        "Labelled file (Excel)": pd.read_excel(io.BytesIO(files["Labelled file (Excel)"]), engine="openpyxl"),
    }
    for label in files.keys() & {"Rows (GeoJSON)", "Sites (GeoJSON)"}:
        tables[label] = pd.DataFrame(feature["properties"] for feature in json.loads(files[label])["features"])
    if "Sites (CSV)" in files:
        tables["Sites (CSV)"] = pd.read_csv(io.BytesIO(files["Sites (CSV)"]))
    for label, table in tables.items():
        table = table.dropna(subset="cluster")
        counted = table["rows"] if label.startswith("Sites") else [(table["cluster"] == j).sum() for j in numbers]
        assert list(counted) == sizes, f"{label} disagrees with the screen"
        written = table.get("cluster_name", table.get("site", [f"Cluster {j:.0f}" for j in table["cluster"]]))
        shown = [names[int(j) - 1] for j in table["cluster"]]
        assert list(written) == shown, f"{label} disagrees with the screen: {list(written)}, not {shown}"
        if not label.startswith("Sites"):
            assert list(table["cluster"]) == list(rows["cluster"].dropna()), f"{label} disagrees with the CSV file"

    model = read_model(files["Model (JSON)"])
    assert len(model.names) == len(names), "The model disagrees with the screen"
    if source:
        labelled = assign_file(model, source.file.blob.content, source.file.name, source.file.reading, source.distances)
        again, clustered = labelled.labelled.added()["cluster"], rows["cluster"].notna()
        assert list(again[clustered]) == list(rows["cluster"][clustered]), "The model disagrees with the CSV file"

    for label, text_of in (("Report (HTML)", _report_text), ("Slides (PowerPoint)", _slides_text)):
        if label in files:
            text = text_of(files[label])
            for name, size in zip(names, sizes, strict=True):
                assert re.search(rf"{re.escape(name)}\b.{{0,80}}?\b{size:,}\b", text), f"{label} disagrees on {name}"


def _report_text(content):
    return " ".join(re.sub("<[^>]+>", " ", content.decode()).split())


def _slides_text(content):
    slides = Presentation(io.BytesIO(content)).slides
    return " ".join(text for slide in slides for text in slide.element.xpath(".//a:t/text()"))
