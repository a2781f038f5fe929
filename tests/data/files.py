"""Small files in each format, for the tests of reading."""

import io
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

from explorer_core.data.prepare import prepare
from explorer_core.readers.read import read_table
from explorer_core.readers.table import ReadOptions
from explorer_core.spec import Preparation

LONG = "Country,Indicator,Value\n" + "".join(
    f"{country},Life span,{life}\n{country},Income,{income}\n"
    for country, life, income in [("A", 80, 30000), ("B", 81, 31000), ("C", 60, 2000), ("D", 61, 2100)]
)


def read(content, **settings):
    return read_table(content.encode() if isinstance(content, str) else content, "file", ReadOptions(**settings))


def prepared(content, **choices):
    return prepare(read(content), Preparation(**{"scale": "none", **choices}))


def said(dataset_or_table):
    return " ".join(getattr(dataset_or_table, "all_notes", dataset_or_table.notes))


def workbook(hidden=(), **sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def rezipped(content, name, change):
    """The archive with `change` applied to one member's bytes."""
    old, new = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    with zipfile.ZipFile(new, "w", zipfile.ZIP_DEFLATED) as archive:
        for member in old.namelist():
            archive.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return new.getvalue()


def open_document(rows_xml):
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("mimetype", kind)
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Sheet1">{rows_xml}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return content.getvalue()


def parquet(columns, **options):
    content = io.BytesIO()
    pq.write_table(pa.table(columns), content, **options)
    return content.getvalue()
