"""The files that a Result can be written as, in one table: `EXPORTS`."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from explorer_core.analysis.describe.sql_rules import rules_sql
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.errors import InputError
from explorer_core.export.labelled_rows import LabelledRows, check_fits_excel
from explorer_core.export.output_files import check_outputs
from explorer_core.export.saved_model import model_json, model_notes
from explorer_core.export.site_files import assignments_geojson, check_has_map, sites_csv, sites_geojson
from explorer_core.phrases import joined, quoted
from explorer_core.readers.file import File
from explorer_core.workspace.project import SUFFIX, write_project
from explorer_core.workspace.workspace import TemplateFile

if TYPE_CHECKING:
    from explorer_core.api.result import Result
    from explorer_core.export.story.parts import Story

CSV_ENDINGS = (".csv", ".txt", "")
TABLE_ENDINGS = (*CSV_ENDINGS, ".xlsx")
_GEOJSON = ".geojson"


@dataclass(frozen=True)
class Export:
    """One kind of file. `build` makes its bytes for one of its `endings`, and `notes` are what its user should know.

    Unless it `needs_ending`, it has one format, which is written under any name.
    """

    help: str
    endings: tuple[str, ...]
    build: Callable[["Result", str], Iterable[bytes]]
    notes: Callable[["Result", str], Sequence[str]] = lambda *_: ()
    needs_ending: bool = False


def _labels(result: "Result", ending: str) -> Iterable[bytes]:
    if ending == _GEOJSON:
        return assignments_geojson(result.display, result.clustering, result.shown_names)
    return result.labelled_rows.pieces(ending)


def _summary_rows(result: "Result") -> LabelledRows:
    if not result.spec.preparation.per:
        raise InputError("Only a log of purchases has a summary. If this is one, name its customers with --per.")
    return LabelledRows.as_clustered(result.dataset, result.clustering, result.shown_names)


def _sites(result: "Result", ending: str) -> Iterable[bytes]:
    arguments = result.display, result.clustering, result.shown_names
    return sites_geojson(*arguments) if ending == _GEOJSON else [sites_csv(*arguments)]


def report_pieces(story: "Story") -> Iterable[bytes]:
    from explorer_core.export.report import report_html  # slow to import

    return [report_html(story).encode(errors="replace")]


def slides_pieces(story: "Story", template: File | None) -> Iterable[bytes]:
    from explorer_core.export.slides.deck import slides_pptx  # slow to import

    return [slides_pptx(story, template)]


EXPORTS = {
    "labels": Export(
        "the rows with their clusters",
        (*TABLE_ENDINGS, _GEOJSON),
        _labels,
        lambda result, ending: result.labelled_rows.csv_notes if ending in CSV_ENDINGS else (),
        needs_ending=True,
    ),
    "summary": Export(
        "a row for each customer of a log of purchases, with their cluster",
        TABLE_ENDINGS,
        lambda result, ending: _summary_rows(result).pieces(ending),
        lambda result, ending: _summary_rows(result).csv_notes if ending in CSV_ENDINGS else (),
        needs_ending=True,
    ),
    "sites": Export("the sites with their loads", (*CSV_ENDINGS, _GEOJSON), _sites, needs_ending=True),
    "model": Export(
        "a model for labelling new rows",
        (".json",),
        lambda result, _: [model_json(result.dataset, result.clustering, result.shown_names, **result.model_details)],
        lambda result, _: model_notes(result.dataset, result.clustering),
    ),
    "report": Export("a report", (".html", ".htm"), lambda result, _: report_pieces(result.story)),
    "certificate": Export(
        "the proof, which contains the rows",
        (".cert",),
        lambda result, _: [(result.proof or result.prove()).certificate()],
    ),
    "project": Export(
        "a project for the app, which contains the table", (SUFFIX,), lambda result, _: [write_project(result.work)]
    ),
    "rules": Export(
        "rules that give a row its cluster, as an SQL expression",
        (".sql",),
        lambda result, _: [
            rules_sql(result.description.rules, result.work.view_options.dialect).encode(errors="replace")
        ],
        lambda result, _: [result.description.rules.sentence, *result.description.rules.notes],
    ),
    "slides": Export(
        "slides for PowerPoint",
        (".pptx",),
        lambda result, _: slides_pieces(result.story, result.work.template),
        needs_ending=True,
    ),
}


def export_named(path: Path) -> str:
    """Return the key in EXPORTS that a file's ending asks for."""
    for name, export in EXPORTS.items():
        if path.suffix.lower() in export.endings:
            return name
    endings = dict.fromkeys(ending for export in EXPORTS.values() for ending in export.endings if ending)
    raise InputError(f"A result is saved as one of {', '.join(endings)}, not as {quoted(path.suffix)}.")


def check_ending(name: str, path: Path, endings: Sequence[str] = ()) -> None:
    """Raise an InputError unless this file is written under the path's ending: one of `endings`, or else its own."""
    endings = endings or EXPORTS[name].endings
    if (name not in EXPORTS or EXPORTS[name].needs_ending) and path.suffix.lower() not in endings:
        usual = joined([ending for ending in endings if ending not in CSV_ENDINGS[1:]]).replace(" and ", " or ")
        verb = "are" if name.endswith("s") else "is"
        raise InputError(f"{name.capitalize()} {verb} written as {usual}, not as {quoted(path.suffix)}.")


def template_for(name: str, path: Path, template: str | os.PathLike[str]) -> File:
    """Return the template for the export at this path, or raise an InputError if it cannot be used for that."""
    if name != "slides":
        raise InputError("A template is for slides, which are written as .pptx.")
    file = TemplateFile().stored(template)
    check_outputs([path], [Path(template)])
    return file


def check_data_fits(path: Path, display: PlaceDisplay) -> None:
    """Raise an InputError if the format that the path's ending names cannot hold this data."""
    if path.suffix.lower() == ".xlsx":
        check_fits_excel(display.dataset.table)
    if path.suffix.lower() == _GEOJSON:
        check_has_map(display)


def pieces(result: "Result", name: str, ending: str) -> Iterator[bytes]:
    """Yield an export's bytes. Nothing is built until they are asked for."""
    yield from EXPORTS[name].build(result, ending.lower())


def content(result: "Result", name: str, ending: str = "") -> bytes:
    """Return an export's bytes at once, as a download needs them."""
    return b"".join(pieces(result, name, ending))
