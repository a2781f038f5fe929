"""What can be taken away. A file is built only when its button is clicked."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from explorer_core.data.place_display import PlaceDisplay
from explorer_core.export.labelled_rows import LabelledRows, fits_excel
from explorer_core.export.output_files import file_stem
from explorer_core.export.saved_model import model_json
from explorer_core.export.site_files import assignments_geojson, sites_csv, sites_geojson
from explorer_core.problem.clustering import Clustering
from explorer_core.ui import current, session
from explorer_core.ui.cluster.rival_view import doubtful_rows
from explorer_core.ui.results import described, report_downloads
from explorer_core.ui.results.apply_model import apply_model, has_files
from explorer_core.ui.results.reproduce import reproduce
from explorer_core.ui.widgets import page


def downloads(result: Clustering) -> None:
    data, names = session.dataset(), current.names(result)
    places = current.display()
    with st.container(border=True):
        _meeting(result)
    with st.container(key="downloads"):
        with st.container(border=True):
            buttons = st.container(horizontal=True)
            labelled = replace(LabelledRows.of(data, result, names, places.unit), doubtful=doubtful_rows(result))
            with buttons:
                download("Rows (CSV)", lambda: b"".join(labelled.csv()), "clusters.csv")
                if small_enough := fits_excel(data.table):
                    download("Rows (Excel)", labelled.excel, "clusters.xlsx")
            too_large = "" if small_enough else " The table is too large for an Excel sheet."
            page.text(f"Every row as it was, with its cluster and its distance from the site.{too_large}")
            page.notes(session.remember("apostrophes", (data.key, *names), lambda: labelled.csv_notes))
        if places.names_sites:
            with st.container(border=True):
                _sites(places, result, names)
        with st.container(border=True):
            download("Model (JSON)", partial(model_json, data, result, names), "model.json")
            page.text("The columns, their preparation, the sites and the names, for labelling new rows later.")
            page.notes(described.model_notes(result))
    with st.expander("Reproduce this in Python or on the command line"):
        reproduce(result)
    with st.expander("Label new rows", expanded=has_files()):
        apply_model(result)


def download(label: str, build: Callable[[], str | bytes], ending: str, primary: bool = False) -> None:
    """`build` runs in another thread, so it must not touch Streamlit."""
    stem = file_stem(session.table().name)
    view_options: dict[str, Any] = {"icon": ":material/download:", "type": "primary" if primary else "secondary"}
    st.download_button(label, build, f"{stem}-{ending}", key=f"download-{ending}", on_click="ignore", **view_options)


def _sites(places: PlaceDisplay, result: Clustering, names: list[str]) -> None:
    with st.container(horizontal=True):
        download("Sites (CSV)", partial(sites_csv, places, result, names), "sites.csv")
        if places.has_map:
            download("Sites (GeoJSON)", lambda: b"".join(sites_geojson(places, result, names)), "sites.geojson")
            download("Rows (GeoJSON)", lambda: b"".join(assignments_geojson(places, result, names)), "rows.geojson")
    for_maps = " GeoJSON opens in mapping programs." if places.has_map else ""
    page.text(f"Each site with its name, its load, and its mean and longest distance.{for_maps}")


def _meeting(result: Clustering) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        report_downloads.words()
    with right:
        sources = report_downloads.Sources.gathered(result)
        with st.container(horizontal=True):
            download("Report (HTML)", sources.report, "report.html", primary=True)
            download("Slides (PowerPoint)", sources.slides, "slides.pptx", primary=True)
        page.text("Your title and notes, then the clusters, and last the method and the proof.")
        report_downloads.progress(sources)
