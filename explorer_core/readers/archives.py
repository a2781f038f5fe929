"""Unpacking the one table inside a gzip, bzip2, xz or ZIP file."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from typing import IO, Any

from explorer_core import limits
from explorer_core.errors import InputError
from explorer_core.phrases import listed, quoted
from explorer_core.readers import delimited, formats
from explorer_core.readers.table import check_bytes

_OPENERS: dict[str, Any] = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}
_DAMAGE = (OSError, EOFError, ValueError, NotImplementedError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_WORKBOOK_PARTS = ("xl/", "content.xml")
_DOCUMENT_PARTS = {"word/": "a Word document", "ppt/": "a PowerPoint file", "index/": "an Apple Numbers file"}
_HIDDEN = re.compile(r"(^|/)(__MACOSX/|\.[^/]*$)|/$")
# What agencies pack beside a table.
_COMPANION = re.compile(r"meta_?data|read_?me|licen[cs]e|codebook|(^|/)index$|\.(pdf|html?|md|docx?|names)$", re.I)


def unpack(content: bytes, kind: str) -> tuple[bytes, str, tuple[str, ...]]:
    """Return the file inside an archive, its format, and notes. A workbook, a KMZ or a shapefile stays as it is."""
    try:
        if kind != "zip":
            return _unpacked(_OPENERS[kind](io.BytesIO(content)), ())
        archive = zipfile.ZipFile(io.BytesIO(content))
        check_bytes(sum(member.file_size for member in archive.infolist()), "unpacks to")
        if _is_workbook(archive):
            return content, "workbook", ()
        if geographic_members(archive):
            return content, "geographic", ()
        member = _only_table(archive)
        return _unpacked(archive.open(member), (f"Read {quoted(member)} from the archive.",))
    except InputError:
        raise
    except _DAMAGE:
        what = "workbook or ZIP archive" if kind == "zip" else f"compressed file ({kind})"
        raise InputError(f"The {what} is damaged and cannot be read.") from None


def geographic_members(archive: zipfile.ZipFile) -> list[str]:
    """Return the names of the shapefiles and KML documents in an archive."""
    return [name for name in archive.namelist() if name.lower().endswith((".shp", ".kml")) and not _HIDDEN.search(name)]


def _is_workbook(archive: zipfile.ZipFile) -> bool:
    return any(name.lower().startswith(_WORKBOOK_PARTS) for name in archive.namelist())


def _only_table(archive: zipfile.ZipFile) -> str:
    names = [name for name in archive.namelist() if not _HIDDEN.search(name)]
    for part, description in _DOCUMENT_PARTS.items():
        if any(name.lower().startswith(part) and name.endswith((".xml", ".iwa")) for name in names):
            raise formats.foreign(description)
    tables = [name for name in names if not _COMPANION.search(name)] or names
    if len(tables) != 1:
        raise InputError(f"The ZIP archive holds {listed(tables) or 'nothing'}: unpack it and give one table.")
    if archive.getinfo(tables[0]).flag_bits & 1:
        raise InputError("The ZIP archive has a password: unpack it and give the table itself.")
    return tables[0]


def _unpacked(stream: IO[bytes], notes: tuple[str, ...]) -> tuple[bytes, str, tuple[str, ...]]:
    """Read a packed file as `unpack` returns it. A first pass only measures it, which takes no memory."""
    with stream:
        kind = formats.identify(stream.read(formats.HEAD_BYTES))
        stream.seek(0)
        if kind == "delimited":
            delimited.check_stream_size(stream)
        else:
            check_bytes(stream.seek(limits.MAX_BYTES + 1), "unpacks to")  # a seek stops at the end
        stream.seek(0)
        content = stream.read()
    if kind == "zip" and _is_workbook(zipfile.ZipFile(io.BytesIO(content))):
        return *unpack(content, kind)[:2], notes
    if kind in formats.PACKED:
        raise InputError("The archive holds another archive: unpack it and give the table itself.")
    return content, kind, notes
