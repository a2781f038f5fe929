"""Telling a file's format from its first bytes, never from its name."""

import codecs
import re

from explorer_core.errors import InputError

HEAD_BYTES = 2**20  # in which the format and the separator are looked for

_MARK = rb"(?:\xef\xbb\xbf)?\s*"
# As it is pasted from a chat or a settings file, JSON may follow a code fence or comments.
JSON_PREAMBLE = r"\s*+(?:(?:```|//)[^\n]*+\s*+|/\*.*?\*/\s*+)*+"
_JSON = _MARK + JSON_PREAMBLE.encode()
# Each is read by the module that is named after it, or that `READERS` gives.
_READ = {
    "workbook": rb"\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1\x15|PAR1.{0,200}\0",
    "npy": rb"\x93NUMPY",
    "stata": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01[\0\x01]",
    "spss": rb"\$FL[23]@",
    "geographic": rb"SQLite format 3\0.{52}GP(?:KG|1[01])|" + _MARK + rb"(?:<[?!][^<]*+)*+<(?:\w+:)?kml\b",
    "geojson": _JSON + rb'(?:\[\s*)?\{(?=.{0,4000}?"type"\s*:\s*"Feature(?:Collection)?")(?=.*?"geometry"\s*:)',
    "json_records": _JSON + rb'(?:\[\s*)?\{\s*"|' + _JSON + rb"\[\s*(?:[\[\]]|-?\d[-+.,\deE\s]*(?:\] *[\r\n]|\]?\Z))",
    "arff": _MARK + rb"(?i:(?:%[^\r\n]*+\s++)*+@relation\s)",
    "tsplib": _MARK + rb"(?:[A-Z_]++ *:[^\n]*+\s++)++(?:NODE_COORD|EDGE_WEIGHT)_SECTION",
}
READERS = {"spss": "spss_stata", "stata": "spss_stata", "geojson": "geographic"}
# These hold another file. A workbook is a ZIP archive too.
PACKED = {"zip": rb"PK\x03\x04", "gzip": rb"\x1f\x8b", "bzip2": rb"BZh\d1AY", "xz": rb"\xfd7zXZ"}
_FOREIGN = {
    "a PDF": rb"%PDF",
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP",
    "a 7z archive": rb"7z\xbc\xaf",
    "a RAR archive": rb"Rar!\x1a",
    "a Zstandard archive": rb"\x28\xb5\x2f\xfd",
    "a tar archive": rb".{257}ustar[\0 ]",
    "an SQLite database": rb"SQLite format",
    "a DuckDB database": rb".{8}DUCK.\0",
    "an Access database": rb"\0\x01\0\0Standard (?:Jet|ACE)",
    "a dBase table": rb"[\x03\x30\x83\x8b].[\x01-\x0c][\x01-\x1f]...\0.{4}\0\0",
    "a shapefile": rb"\0\0\x27\x0a",
    "a SAS data set": rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}",
    "an SPSS portable file": rb".{0,500}ASCII SPSS PORT FILE",
    "an R data file": rb"RD[AXB][23]\n|X\n\0\0\0[\x02\x03]",
    "a MATLAB file": rb"MATLAB \d\.\d MAT-file",
    "an HDF5 file": rb"\x89HDF",
    "a NetCDF file": rb"CDF[\x01\x02\x05]",
    "an Arrow or Feather file": rb"ARROW1\0|FEA1.{0,200}\0",
    "an Avro file": rb"Obj\x01",
    "an ORC file": rb"ORC[\0-\x08\x11]",
    "a Python pickle": rb"\x80[\x02-\x05]",
    "an RTF document": rb"\{\\rtf",
    "a web page or XML": _MARK + rb"(?i:<(?:!doctype|html|\?xml|table))",
    "a PC-Axis file": _MARK + rb'(?:CHARSET|AXIS-VERSION)="',
    "a LIBSVM file": rb"[-+.\d]++(?: \d++:[-+.\deE]++){3}",
    "a Matrix Market file": rb"%%MatrixMarket",
    "a saved model": rb'\{\s*"format":\s*"cluster-explorer model"',
}
_REMEDIES = {"a shapefile": "give it in a ZIP archive with its .shx, .dbf and .prj files"}


def identify(head: bytes) -> str:
    """Name a file's format: a key of `PACKED`, or one that is read. Any other known format is refused by name."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        head = head.decode("utf-16", errors="ignore").encode()  # as PowerShell saves JSON
    if re.match(_READ["geographic"], head, re.DOTALL):  # which is XML or SQLite too
        return "geographic"
    for description, pattern in _FOREIGN.items():
        if re.match(pattern, head, re.DOTALL):
            raise foreign(description)
    known = PACKED | _READ
    return next((name for name, pattern in known.items() if re.match(pattern, head, re.DOTALL)), "delimited")


def is_delimited(head: bytes) -> bool:
    return not any(re.match(pattern, head, re.DOTALL) for pattern in (_FOREIGN | PACKED | _READ).values())


def foreign(description: str) -> InputError:
    remedy = _REMEDIES.get(description, "save the table as CSV, Excel or Parquet")
    return InputError(f"The file is {description}, which cannot be read: {remedy}.")
