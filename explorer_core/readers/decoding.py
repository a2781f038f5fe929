"""Bytes to text."""

import codecs
import math
import re

from charset_normalizer import from_bytes

from explorer_core.errors import InputError
from explorer_core.phrases import quoted

# Left to choose among all code pages, the library misreads most Western tables.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_LONE_RETURN = re.compile(r"\r(?!\r*\n)")  # the line end of old Macs
_END_OF_FILE = "\x1a"  # of DOS


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, in which every line ends with "\\n" or "\\r\\n", and the encoding that it was in."""
    if not encoding:
        # The library's test for garbled letters is made for prose, and fails “−1” and “£5”. These options turn it off.
        best = from_bytes(
            content, cp_isolation=_ENCODINGS, steps=1, chunk_size=1, threshold=math.inf, preemptive_behaviour=False
        ).best()
        if best is None:
            raise InputError("The file is not text in UTF-8, UTF-16 or Windows-1252: choose its encoding.")
        encoding = best.encoding
    try:
        encoding = codecs.lookup(encoding).name
        text = content.decode(encoding)
    except UnicodeError:
        raise InputError(f"The file is not {encoding} text: choose another encoding.") from None
    except (LookupError, ValueError):
        raise InputError(f"There is no text encoding {quoted(encoding)}; try utf-8, utf-16 or cp1252.") from None
    text = text.removeprefix("\ufeff").removesuffix(_END_OF_FILE)
    return _LONE_RETURN.sub("\n", text) if "\r" in text else text, encoding


def encoding_notes(encoding: str) -> tuple[str, ...]:
    return () if encoding == "utf-8" else (f"The text was read as {encoding}.",)
