"""Numbers and names as they stand in sentences. Bounds are rounded down and gaps up, so nothing overclaims."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Decimal

from explorer_core.arrays import Ints

Rounding = Callable[[float, int], str]  # `number`, `bound` or `ceiling`

_LEFT_TO_RIGHT = "\u200e"  # a mark, where HTML would use an isolate: PowerPoint and terminals know no isolates
_HARMLESS = _LEFT_TO_RIGHT + "\u200c\u200d"  # the joiners are part of Persian spelling and of emoji

# From the end of an English plural to that of its singular. The first that matches applies.
_SINGULARS = (("([^aeiou])ies$", r"\1y"), ("(ss|sh|ch|x|campus|\\bbus)es$", r"\1"), ("(?<![su])s$", ""))
_PLURALS = (("([^aeiou])y$", r"\1ies"), ("(s|sh|ch|x)$", r"\1es"), ("$", "s"))


@dataclass(frozen=True)
class Noun:
    """A word for things that are counted, in the singular and in the plural."""

    one: str
    many: str

    @classmethod
    def of(cls, text: str) -> "Noun":
        """Read either form of a regular English noun, as in "pharmacies", or both of any: "Filiale/Filialen"."""
        first, _, second = (label(tidy(part), 30) for part in text.partition("/"))
        if first and second:
            return cls(first, second)
        word = first or second
        head, of, rest = word.partition(" of ")  # "points of sale"
        if one := _inflected(head, _SINGULARS):
            return cls(one + of + rest, word)
        return cls(word, _inflected(head, _PLURALS) + of + rest)

    def count(self, n: int) -> str:
        return count(n, self.one, self.many)

    @property
    def titled(self) -> "Noun":
        """Both forms as they begin a sentence."""
        return Noun(*(word[:1].upper() + word[1:] for word in (self.one, self.many)))


def _inflected(word: str, rules: Sequence[tuple[str, str]]) -> str:
    return next((re.sub(ending, other, word) for ending, other in rules if re.search(ending, word)), "")


def number(value: float, digits: int = 5) -> str:
    """`digits` significant digits, or all those before the decimal point if that is more."""
    return _rounded(Decimal(repr(float(value))), digits, ROUND_HALF_EVEN)


def bound(value: float, digits: int = 5) -> str:
    return _rounded(Decimal(repr(float(value))), digits, ROUND_FLOOR)


def ceiling(value: float, digits: int = 5) -> str:
    return _rounded(Decimal(repr(float(value))), digits, ROUND_CEILING)


def money(amount: float, rounding: Rounding = number) -> str:
    """An amount in no currency, such as "400,000" or "4.312 million"."""
    for size, word in ((10**9, "billion"), (10**6, "million")):
        if abs(amount) >= size:
            return f"{rounding(amount / size, 4)} {word}"
    return rounding(amount, 4)


def signed(change: float, write: Callable[[float], str] = number) -> str:
    """A change with its sign, such as "+3 km" or "−2 million"."""
    size = write(abs(change))
    return size if size == write(0.0) else f"{'+' if change > 0 else '−'}{size}"


def gap(share: float) -> str:
    """A relative gap as a percentage of two significant digits, never finer than 0.01%."""
    return _rounded(Decimal(repr(max(float(share), 1e-4))) * 100, 2, ROUND_CEILING) + "%"


def share(part: float) -> str:
    """A percentage that is not rounded to all or to nothing unless it is nearly that."""
    return f"{part:.0%}" if 0.01 <= part <= 0.99 or round(part, 3) in (0, 1) else f"{part:.1%}"


def count(n: int, noun: str, plural: str = "") -> str:
    """For instance "1 row" and "1,200 rows"."""
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def ordinal(n: int) -> str:
    """For instance "2nd" and "12th"."""
    return f"{n:,}" + ("th" if n % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(n % 10, "th"))


def label(text: str, longest: int = 60) -> str:
    """Users' text on one short line, fit to stand beside numbers."""
    line = printable(text[: longest + 1])
    return contained(line if len(line) <= longest else line[: longest - 1] + "…")


def printable(text: str) -> str:
    """Control characters become spaces, so that a cell can neither break the line nor command a terminal."""
    return "".join(c if c.isprintable() or c in _HARMLESS else " " for c in text)


def contained(text: str) -> str:
    """Right-to-left text would draw the numbers that follow into its own order. A mark after it prevents that."""
    for character in reversed(text):
        direction = unicodedata.bidirectional(character)
        if direction in ("L", "R", "AL"):
            return text if direction == "L" else text + _LEFT_TO_RIGHT
    return text


def quoted(text: str, longest: int = 60) -> str:
    return f"“{label(text, longest)}”"


def listed(names: Sequence[str], most: int = 6) -> str:
    """For instance “a”, “b” and 3 more."""
    return joined([quoted(name) for name in names[:most]], len(names))


def rows_named(rows: Ints | Sequence[int], most: int = 8) -> str:
    """Rows from 0 as people count them: "row 2", "rows 4 and 272"."""
    return ("row " if len(rows) == 1 else "rows ") + joined([str(row + 1) for row in rows[:most]], len(rows))


def joined(parts: Sequence[str], total: int = 0) -> str:
    """For instance "a, b and c", or "a, b and 3 more" of a `total` of 5."""
    if total > len(parts):
        parts = [*parts, f"{total - len(parts):,} more"]
    return f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else "".join(parts)


def _rounded(value: Decimal, digits: int, rounding: str) -> str:
    if not value.is_finite():
        return str(float(value))
    if value == 0:
        return "0"
    plain = -5 < value.adjusted() < 12
    place = value.adjusted() + 1 - digits
    value = value.quantize(Decimal(1).scaleb(min(place, 0) if plain else place), rounding).normalize()
    return f"{value:,f}" if plain else f"{value:e}"


def tidy(text: str) -> str:
    """Return the text on one line, with single spaces, and with each accent stored in one way."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\0", "").split())
