"""What can be taken away. A file is built only when its button is clicked."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from explorer_core.api.exports import content
from explorer_core.api.result import Result
from explorer_core.export.labelled_rows import fits_excel
from explorer_core.export.output_files import file_stem
from explorer_core.problem.clustering import Clustering
from explorer_core.ui import current, session
from explorer_core.ui.cluster.rival_view import doubtful_rows
from explorer_core.ui.results import described, report_downloads
from explorer_core.ui.results.reproduce import model_notes, reproduce
from explorer_core.ui.widgets import page

_LONG_DECK = 7  # groups, from which the slides are also offered without one for each


def downloads(result: Clustering) -> None:
    solved = described.solved(result)
    with st.container(border=True):
        _report_and_slides(solved)
    with st.container(key="downloads"):
        with st.container(border=True):
            buttons = st.container(horizontal=True)
            labelled = replace(solved.labelled_rows, doubtful=doubtful_rows(result))
            with buttons:
                download("Labelled file (CSV)", lambda: b"".join(labelled.csv()), "clusters.csv")
                if small_enough := fits_excel(labelled.table):
                    download("Labelled file (Excel)", labelled.excel, "clusters.xlsx")
            too_large = "" if small_enough else " The table is too large for an Excel sheet."
            page.text(f"Your file as it was, with columns for the cluster and the distance from its site.{too_large}")
            page.notes(
                session.remember("apostrophes", (solved.dataset.key, *labelled.names), lambda: labelled.csv_notes)
            )
        if solved.spec.preparation.per:
            with st.container(border=True):
                with st.container(horizontal=True):
                    download("Customers (CSV)", partial(content, solved, "summary"), "customers.csv")
                    if fits_excel(solved.dataset.table):
                        download("Customers (Excel)", partial(content, solved, "summary", ".xlsx"), "customers.xlsx")
                page.text("Each customer, with their recency, frequency, spend and cluster.")
        if solved.display.names_sites:
            with st.container(border=True):
                _sites(solved)
        with st.container(border=True):
            download("Model (JSON)", partial(content, solved, "model"), "model.json")
            page.text("The columns, their preparation, the sites and the names, to label newer data.")
            page.notes(map(current.reworded, model_notes(solved)))
    with page.fold("Reproduce this in Python or on the command line", "reproduce-fold"):
        reproduce(solved)


def download(label: str, build: Callable[[], str | bytes], ending: str, primary: bool = False) -> None:
    """Draw a `page.download` whose file is named after the table, with this ending."""
    name = f"{file_stem(session.table().name)}-{ending}"
    page.download(label, build, name, key=f"download-{ending}", type="primary" if primary else "secondary")


def _sites(solved: Result) -> None:
    with st.container(horizontal=True):
        download("Sites (CSV)", partial(content, solved, "sites"), "sites.csv")
        if solved.display.has_map:
            download("Sites (GeoJSON)", partial(content, solved, "sites", ".geojson"), "sites.geojson")
            download("Rows (GeoJSON)", partial(content, solved, "labels", ".geojson"), "rows.geojson")
    for_maps = " GeoJSON opens in mapping programs." if solved.display.has_map else ""
    page.text(f"Each site with its name, its load, and its mean and longest distance.{for_maps}")


def _report_and_slides(solved: Result) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        report_downloads.words()
    with right:
        sources = report_downloads.Sources.gathered(solved)
        with st.container(horizontal=True):
            download("Slides (PowerPoint)", partial(sources.content, "slides"), "slides.pptx", primary=True)
            if sources.known.segments and solved.k >= _LONG_DECK:
                download("Short slides", sources.short_slides, "short-slides.pptx")
            download("Report (HTML)", partial(sources.content, "report"), "report.html")
        page.text("The finding first, and the method last. The report adds the evidence.")
        report_downloads.progress(sources)
