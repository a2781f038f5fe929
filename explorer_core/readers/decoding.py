"""Decoding a file's bytes as text, and refusing text whose encoding only the user can name."""

import codecs
import math
import re
from itertools import islice

from charset_normalizer import from_bytes

from explorer_core.errors import InputError
from explorer_core.phrases import quoted
from explorer_core.readers.table import EncodingNeeded

# Left to choose among all code pages, the library misreads most Western tables.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
LONE_RETURN = re.compile(r"\r(?!\r*\n)")  # the line end of old Macs
_END_OF_FILE = "\x1a"  # of DOS
_NOT_ASCII = re.compile(r"[^\0-\x7f\xa0](?:[A-Za-z]|[^\0-\x7f\xa0]){0,40}")
_QUOTED = re.compile(r"^[“„«‘](.*)[”“»’]$")
_WORDS_JUDGED = 1000
# UTF-8's pairs of bytes, and the signs that stand where Central European code pages have letters.
_NEVER_WESTERN = re.compile("[ÃÂ][¡-¿]|[A-Za-z]{2}[³¹¼¾¿±¶][a-z]")
_CHOOSE = "Choose its encoding, such as cp1251, cp1250, cp932 or gb18030, or save it as UTF-8."


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """Return the text, in which every line ends with "\\n" or "\\r\\n", and the encoding that it was in."""
    text, encoding = decode_as_written(content, encoding)
    return with_line_ends(text), encoding


def with_line_ends(text: str) -> str:
    return LONE_RETURN.sub("\n", text) if "\r" in text else text


def decode_as_written(content: bytes, encoding: str | None) -> tuple[str, str]:
    """Return the text with its own line ends, and the encoding that it was in."""
    if not encoding:
        # The library's test for garbled letters is made for prose, and fails “−1” and “£5”. These options turn it off.
        best = from_bytes(
            content, cp_isolation=_ENCODINGS, steps=1, chunk_size=1, threshold=math.inf, preemptive_behaviour=False
        ).best()
        if best is None:
            raise EncodingNeeded(f"The file is not text in UTF-8, UTF-16 or Windows-1252. {_CHOOSE}")
        if best.encoding == "cp1252" and is_garbled(content.decode("cp1252")):
            raise EncodingNeeded(f"The file is not UTF-8, and its words make no sense as Western text. {_CHOOSE}")
        encoding = best.encoding
    try:
        encoding = codecs.lookup(encoding).name
        text = content.decode(encoding)
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        advice = "choose another encoding, or correct that line"
        raise EncodingNeeded(f"The file is not {encoding} text, from line {line:,}: {advice}.") from None
    except (LookupError, ValueError):
        raise InputError(f"There is no text encoding {quoted(encoding)}; try utf-8, utf-16 or cp1252.") from None
    return text.removeprefix("\ufeff").removesuffix(_END_OF_FILE), encoding


def is_garbled(text: str) -> bool:
    """Whether many of the words that go beyond ASCII look like another script read as Windows-1252, as "Äîõîä" does.

    A Western word has an accent here and there. A word in another script is beyond ASCII nearly throughout.
    """
    garbled = []
    for match in islice(_NOT_ASCII.finditer(text), _WORDS_JUDGED):
        before = re.sub(r"(?s).*[^A-Za-z]", "", text[max(0, match.start() - 12) : match.start()])
        word = _QUOTED.sub(r"\1", before + match[0])
        beyond = [character for character in word if not character.isascii()]
        is_other_script = len(set(beyond)) > 2 and 4 * len(beyond) >= 3 * len(word)
        garbled.append(is_other_script or bool(_NEVER_WESTERN.search(word)))
    return 10 * sum(garbled) > len(garbled)
