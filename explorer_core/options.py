"""How an option is declared, and the types of value that one can take.

A field made by `option` carries all that is needed to offer it as a keyword, a flag, a part of a link and a control.
A value has three forms: *stored* in the frozen dataclass, *plain* as Python's users write it, and as *text*.
"""

import csv
import io
import math
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np

from explorer_core.errors import InputError
from explorer_core.phrases import quoted, tidy

# The names that a text may hold: given None, a table's columns, and given a column, its values.
Vocabulary = Callable[[str | None], Collection[str]]

_MOST_PARTS = 10  # of one name that holds commas


class Text:
    """Any text. The other types of value override what differs."""

    repeats = False  # its flag is given once for each item
    needs_table = False  # its text can be parsed only once the table's names are known

    def stored(self, value: Any) -> Any:
        """Convert a plain value, or raise a ValueError that completes "The option …"."""
        return str(value)

    def plain(self, value: Any) -> Any:
        """Convert a stored value to what people write: lists, and −999 for −999.0."""
        if isinstance(value, tuple):
            return [self.plain(part) for part in value]
        return int(value) if isinstance(value, float) and value.is_integer() else value

    def parse(self, text: str, known: Vocabulary) -> Any:
        """Convert a text to a plain value, or raise a ValueError."""
        return text

    def texts(self, value: Any) -> list[str]:
        """Convert a plain value to text, one for each time that its flag is given."""
        return [_joined(value) if isinstance(value, list) else str(value)]


class Name(Text):
    """The name of a column."""

    def stored(self, value: Any) -> Any:
        return tidy(str(value))


@dataclass(frozen=True)
class Choice(Text):
    """One of some words."""

    words: Collection[str]

    def stored(self, value: Any) -> Any:
        if not isinstance(value, str) or value not in self.words:
            raise ValueError(f"must be one of {', '.join(self.words)}, not {quoted(str(value))}")
        return value


@dataclass(frozen=True)
class Spelled(Text):
    """A character that also has a name, such as "semicolon"."""

    characters: Mapping[str, str]

    def stored(self, value: Any) -> Any:
        return self.characters.get(str(value), str(value))

    def plain(self, value: Any) -> Any:
        return next((name for name, character in self.characters.items() if character == value), value)


@dataclass(frozen=True)
class Switch(Text):
    """On or off. Its flag takes no value."""

    on: Any = True
    off: Any = False

    def stored(self, value: Any) -> Any:
        if not isinstance(value, bool | np.bool_ | Integral):
            raise ValueError(f"must be True or False, not {quoted(str(value))}")
        return self.on if value else self.off

    def plain(self, value: Any) -> Any:
        return value == self.on

    def parse(self, text: str, known: Vocabulary) -> Any:
        return bool(("false", "true").index(text))

    def texts(self, value: Any) -> list[str]:
        return [str(value).lower()]


@dataclass(frozen=True)
class Number(Text):
    """A finite number of at least `least`. `zero` is a word that stands for 0."""

    kind: type = float
    least: float = -math.inf
    zero: str | None = None

    def stored(self, value: Any) -> Any:
        is_number = isinstance(value, Integral if self.kind is int else Real) and not isinstance(value, bool)
        if not (is_number and value >= self.least and abs(value) < math.inf):
            noun = "a whole number" if self.kind is int else "a number"
            bound = f", {self.least} or more" if self.least > -math.inf else ""
            raise ValueError(f"must be {noun}{bound}{f', or {self.zero}' * bool(self.zero)}, not {quoted(str(value))}")
        return self.kind(value)

    def parse(self, text: str, known: Vocabulary) -> Any:
        try:
            return 0 if text == self.zero else self.kind(text)
        except ValueError:
            return self.stored(text)


class Share(Text):
    """A share above 0 and up to 1, which may be written as a percentage."""

    def stored(self, value: Any) -> Any:
        share = value
        if isinstance(value, str):
            with suppress(ValueError):
                share = float(value.removesuffix("%")) / (100 if value.endswith("%") else 1)
        if isinstance(share, bool) or not isinstance(share, Real) or not 0 < float(share) <= 1:
            raise ValueError(f"must be a share such as 90% or 0.9, above 0 and up to 100%, not {quoted(str(value))}")
        return float(share)


class NumberOrColumn(Text):
    """A number of 0 or more, or the name of a column that has one for each site."""

    def stored(self, value: Any) -> Any:
        return Name().stored(value) if isinstance(value, str) else Number(least=0).stored(value)

    def parse(self, text: str, known: Vocabulary) -> Any:
        try:
            return Text().plain(float(text))
        except ValueError:
            return text


class CountOrShare(Text):
    """A whole number of rows or, below 1, a share. As text, and in Python too, a share may be written as 5%."""

    def stored(self, value: Any) -> Any:
        if isinstance(value, Real | str) and not isinstance(value, bool):
            text, number = str(value).strip(), math.nan
            with suppress(ArithmeticError, ValueError):
                number = float(Decimal(text.removesuffix("%")).scaleb(-2 * text.endswith("%")))
            if 0 <= number < 1 or (number >= 1 and number.is_integer() and not text.endswith("%")):
                return number + 0.0  # not −0
        raise ValueError(f"must be a whole number of rows, or a share below 100% such as 5%, not {quoted(str(value))}")

    def texts(self, value: Any) -> list[str]:
        return [f"{Decimal(repr(value)).scaleb(2):f}%" if 0 < value < 1 else str(int(value))]


@dataclass(frozen=True)
class Numbers(Text):
    """A list of numbers. Rows count from 0 in Python, and from `first` in text."""

    kind: type = float
    first: int = 0

    def stored(self, value: Any) -> Any:
        return tuple(map(Number(self.kind).stored, np.ravel(np.array(_items(value), dtype=object)).tolist()))

    def parse(self, text: str, known: Vocabulary) -> Any:
        try:
            return [self.kind(part) - self.first for part in text.split(",")]
        except ValueError:
            raise ValueError(f"must be numbers with commas between them, not {quoted(text)}") from None

    def texts(self, value: Any) -> list[str]:
        return [_joined(number + self.first for number in value)]


@dataclass(frozen=True)
class Names(Text):
    """A list of columns, or of some `words`."""

    words: Collection[str] = ()
    needs_table = True

    def stored(self, value: Any) -> Any:
        return tuple(map((Choice(self.words) if self.words else Name()).stored, _items(value)))

    def parse(self, text: str, known: Vocabulary) -> Any:
        return _split(text, {*known(None)}.__contains__)


@dataclass(frozen=True)
class NumberByColumn(Text):
    """A dict with a number for each of some columns, or with a list of `several`. It is stored as pairs."""

    several: bool = False
    needs_table = True

    def stored(self, value: Any) -> Any:
        return tuple((name, number) for name, given in _by_column(value) for number in Numbers().stored(given))

    def plain(self, value: Any) -> Any:
        lists = {name: [Text().plain(number) for own, number in value if own == name] for name, _ in value}
        return lists if self.several else {name: numbers[-1] for name, numbers in lists.items()}

    def parse(self, text: str, known: Vocabulary) -> Any:
        columns = {*known(None)}
        numbers: dict[str, list[float]] = {}
        for pair in _split(text, lambda part: tidy(part.rpartition("=")[0]) in columns):
            column, _, number = pair.rpartition("=")
            try:
                numbers.setdefault(column, []).append(float(number))
            except ValueError:
                raise ValueError(f"takes a column, “=” and a number, not {quoted(pair)}") from None
        return numbers

    def texts(self, value: Any) -> list[str]:
        return [_joined(f"{name}={number}" for name, given in value.items() for number in _items(given))]


class OrderByColumn(Text):
    """A dict with the answers of each of some columns, from low to high. It is stored as pairs."""

    repeats = needs_table = True

    def stored(self, value: Any) -> Any:
        return tuple((name, Names().stored(order)) for name, order in _by_column(value))

    def plain(self, value: Any) -> Any:
        return {name: list(order) for name, order in value}

    def parse(self, text: Any, known: Vocabulary) -> Any:
        columns = [next(iter(Names().parse(line, known)), "") for line in text]
        lines = zip(columns, text, strict=True)
        return {column: _split(line, {column, *known(column)}.__contains__)[1:] for column, line in lines}

    def texts(self, value: Any) -> list[str]:
        return [_joined([name, *order]) for name, order in value.items()]


class TextByColumn(Text):
    """A dict with a text for each of some columns. Its flag is given once for each, and it is stored as pairs."""

    repeats = needs_table = True

    def stored(self, value: Any) -> Any:
        return tuple((name, tidy(str(text))) for name, text in _by_column(value))

    def plain(self, value: Any) -> Any:
        return dict(value)

    def parse(self, text: Any, known: Vocabulary) -> Any:
        columns, texts = {*known(None)}, {}
        for pair in text:
            signs = [i for i, character in enumerate(pair) if character == "="]  # either side may hold more
            if not signs:
                raise ValueError(f"takes a column, “=” and a text, not {quoted(pair)}")
            at = next((i for i in reversed(signs) if tidy(pair[:i]) in columns), signs[0])
            texts[pair[:at]] = pair[at + 1 :]
        return texts

    def texts(self, value: Any) -> list[str]:
        return [f"{name}={text}" for name, text in value.items()]


class Lines(Text):
    """A list of texts, whose flag is given once for each."""

    repeats = True

    def stored(self, value: Any) -> Any:
        if not all(isinstance(line, str) for line in _items(value)):
            raise ValueError("must be a text, or a list of texts")
        return tuple(map(tidy, _items(value)))

    def texts(self, value: Any) -> list[str]:
        return list(value)


class Places(Text):
    """A list of places, each a name or a number for every column. Only the prepared data can tell what they are."""

    repeats = True

    def stored(self, value: Any) -> Any:
        return tuple(tidy(place) if isinstance(place, str) else Numbers().stored(place) for place in _items(value))

    def texts(self, value: Any) -> list[str]:
        return [_joined(place) if isinstance(place, list) else place for place in value]


@dataclass(frozen=True)
class Option:
    """The declaration of one option.

    `label` is what the app calls it, and `help` completes "It is …" or says what it does. `name` is its field, and
    `keyword` and `flag` are its names in Python and on the command line; without a `keyword` only the app sets it.
    `link` is its name in a link, if it has one. `bounds` are the least and greatest number that the app can show.
    """

    type: Text
    label: str
    help: str = ""
    metavar: str = ""
    keyword: str | None = ""
    flag: str = ""
    link: str | bool = False
    bounds: tuple[Any, ...] = ()
    name: str = ""
    default: Any = None

    def parsed(self, text: Any, known: Vocabulary) -> Any:
        """Convert its flag's text, or list of texts, to the stored value, or raise an InputError."""
        if text == "" and self.default is None and isinstance(self.type, Name):
            return None
        try:
            return self.type.stored(text if text is True else self.type.parse(text, known))
        except InputError:
            raise
        except ValueError as error:
            raise InputError(f"{self.flag} {error}.") from None

    def is_in_bounds(self, value: Any) -> bool:
        """Return whether a stored value lies within the `bounds`, if there are any."""
        return not self.bounds or value is None or self.bounds[0] <= value <= self.bounds[1]

    def words(self, plain: Any) -> list[str]:
        """Return the words of a command line that give this plain value."""
        if isinstance(self.type, Switch):
            return [self.flag] * plain
        texts = [""] if plain is None else self.type.texts(plain)
        # A text that starts with a minus would be taken for a flag.
        return [word for text in texts for word in ([f"{self.flag}={text}"] if text[:1] == "-" else [self.flag, text])]

    def stored(self, value: Any) -> Any:
        """Convert a plain value, in which None is the default, or raise an InputError."""
        try:
            return self.default if value is None else self.type.stored(value)
        except InputError:
            raise
        except ValueError as error:
            raise InputError(f"The option {self.keyword or self.name} {error}.") from None


def option(default: Any, *declaration: Any, **more: Any) -> Any:
    """Declare a dataclass's field as an option. The other arguments are those of `Option`."""
    return field(default=default, metadata={"option": Option(*declaration, **more)})


def options_of(*parts: Any) -> dict[str, Option]:
    """Return the options that these dataclasses declare, by the name of their field."""
    found = {}
    for each in (each for part in parts for each in fields(part) if "option" in each.metadata):
        declared = each.metadata["option"]
        keyword = None if declared.keyword is None else declared.keyword or each.name
        flag = declared.flag or f"--{(keyword or '').replace('_', '-')}"
        link = each.name if declared.link is True else declared.link
        found[each.name] = replace(
            declared, name=each.name, default=each.default, keyword=keyword, flag=flag, link=link
        )
    return found


def check_shown(*parts: Any) -> None:
    """Raise an InputError unless the app's controls can show every option of these dataclasses."""
    for part in parts:
        for name, declared in options_of(part).items():
            value = getattr(part, name)
            if isinstance(declared.type, Choice | Number | NumberOrColumn):
                declared.stored(value)
            if not declared.is_in_bounds(value):
                low, high = declared.bounds
                raise InputError(
                    f"In the app and in a project, {name} must be from {low:,} to {high:,}, not {value:,}."
                )


def _items(value: Any) -> list[Any]:
    return list(value) if np.iterable(value) and not isinstance(value, str) else [value]


def _by_column(value: Any) -> list[tuple[str, Any]]:
    if not isinstance(value, Mapping):
        raise ValueError("is given as a dict, by column")
    return [(tidy(str(name)), given) for name, given in value.items()]


def _joined(items: Iterable[Any]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(items)
    return line.getvalue()


def _split(text: str, is_known: Callable[[str], bool]) -> list[str]:
    """Split a text at its commas. A known name that holds a comma may stand in double quotes, but need not."""
    parts = next(csv.reader([tidy(text)]))
    names = []
    while parts:
        lengths = range(1, min(len(parts), _MOST_PARTS) + 1)
        length = next((n for n in lengths if is_known(tidy(",".join(parts[:n])))), 1)
        names.append(tidy(",".join(parts[:length])))
        del parts[:length]
    return list(filter(None, names))
