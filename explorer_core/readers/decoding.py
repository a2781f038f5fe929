"""Bytes to UTF-8 text, and a name for whatever is not text."""

import codecs
import math
import re

from explorer_core.errors import InputError
from explorer_core.phrases import quoted

_ADVICE = "save the table as CSV, Excel or Parquet"
_FOREIGN = {
    rb"%PDF": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "a compressed archive",
    rb"SQLite format": "a database",
    rb"\{\\rtf": "a text document",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table)": "a web page or XML",
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"|\s*\[\s*\[': "JSON",
}
# In order of preference. The library's own ranking is made for prose: in a table it turns “Año” into “Ańo”.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_CONTROLS = re.compile(rb"[\x01-\x08\x0e-\x19]")


def as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text with "\\n" or "\\r\\n" for line ends and no byte-order mark, and the encoding that it was in."""
    for start, kind in _FOREIGN.items():
        if re.match(start, content[:200]):
            raise InputError(f"The file is {kind}, not a table: {_ADVICE}.")
    plain = not encoding and content.isascii()  # nothing to decode, and no time lost on a large file
    encoding = encoding or ("utf-8" if plain else _encoding(content))
    try:
        encoding = codecs.lookup(encoding).name
        text = content if plain else content.decode(encoding).encode()
    except UnicodeError:
        raise InputError(f"The file is not {encoding} text: choose another encoding.") from None
    except (LookupError, ValueError):
        raise InputError(f"There is no text encoding {quoted(encoding)}; try utf-8, utf-16 or cp1252.") from None
    head = text[:4096]
    if re.search(rb"([^\0]\0){4}", head[:200]) and head.count(0) > len(head) / 5 and b"\0\0\0" not in head:
        raise InputError("The file seems to be UTF-16 with no byte-order mark: choose the encoding utf-16-le or -be.")
    if len(_CONTROLS.findall(head)) > len(head) / 50:
        raise InputError(f"The file is not text or a workbook: {_ADVICE}.")
    text = text.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")
    return re.sub(rb"\r(?!\r*\n)", b"\n", text) if b"\r" in text else text, encoding


def _encoding(content: bytes) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    if not matches:
        raise InputError(f"The file is not UTF-8, UTF-16 or Windows text: choose its encoding, or {_ADVICE}.")
    return min((name for match in matches for name in match.could_be_from_charset), key=_ENCODINGS.index)
