"""Suggest what a table's rows are, readable names for its columns, its total and its outcome."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from explorer_core.arrays import Array
from explorer_core.data.columns import describe, words_of
from explorer_core.data.kinds import kind_of
from explorer_core.data.user_words import PLACE, ROW, GivenWords, Words
from explorer_core.phrases import Noun, tidy
from explorer_core.readers.table import Table
from explorer_core.spec import Preparation

_MOST_NEGATIVE = 0.1  # of an amount's rows or of its sum: refunds are fewer, and a centred score has more
_MOSTLY_DISTINCT = 0.9  # of the cells of a column that identifies the rows, some of which may stand twice
# Between the words of a title that is written as code. "pH" and "kWh" have one small letter, and stay whole.
_JOINTS = re.compile(
    r"_+|(?<=[A-Za-z][a-z])(?=[A-Z])(?<!Mc)|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})|(?<=[^\W\d]{2})\.(?=[^\W\d]{2})"
)


@cache
def _known() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("column_words.toml").read_text(encoding="utf-8"))


@cache
def _plurals() -> dict[str, str]:
    """Return the plural of each thing that columns commonly count, by its singular."""
    return {noun.one: noun.many for noun in map(Noun.of, _known()["counted"]["things"])}


def words_for(table: Table, preparation: Preparation, given: GivenWords) -> Words:
    """Return the words for the table that is clustered: those that are given, and else suggestions."""
    numbers = [name for name, column in describe(table).items() if column.kind in ("number", "sparse")]
    usual = tuple(name for name in amount_columns(numbers) if adds_up(table.numbers(name)[table.is_data]))
    total = (
        usual if given.total_columns is None else tuple(name for name in given.total_columns if name in table.columns)
    )
    renamed = {name: text for name, text in given.renamed if text and name in table.columns}
    own = kind_of(preparation).titles
    suggested = {name: own.get(name) or readable(name) for name in table.columns}
    if "Teens at home" in suggested.values():  # or "with teens at home, no kids at home" would contradict itself
        suggested = {name: title.replace("Kids at", "Young kids at") for name, title in suggested.items()}
    titles = _distinct(suggested, renamed)
    is_renamed = len(total) == 1 and total[0] in renamed
    outcome = _outcome(table) if given.outcome is None else given.outcome
    rows_are = given.rows_are.strip(" /")
    return Words(
        Noun.of(rows_are) if rows_are else _row_noun(table, preparation),
        {name: title for name, title in titles.items() if title != name},
        total,
        tidy(given.total_is) or ("" if is_renamed or set(total) != set(usual) else _total_name(total)),
        outcome if outcome in table.columns else "",
    )


def readable(title: str) -> str:
    """Write a title that is code as words: "MntWines" gives "Spend on wines", and "body_mass_g" "body mass (g)"."""
    known = _known()
    things, endings = _plurals(), known["counted"]["endings"]
    parts = [part for part in _JOINTS.split(title) if part]
    if glued := re.fullmatch(f"({'|'.join([*things, *things.values()])})(home|household)", title.lower()):
        parts = [things.get(glued[1], glued[1]), glued[2]]
    if len(parts) < 2 or not re.fullmatch(r"[\w.]+", title):
        return title
    parts = [word for part in parts for word in re.split(r"(?<=[A-Za-z]{3})(?=\d+$)", part)]
    is_shouted = title.isupper() and max(map(len, parts)) > 4
    first, *rest = [part if part.isupper() and not is_shouted else part.lower() for part in parts]
    if first.lower() in ("year", "date") and [word.lower() for word in rest] == ["birth"]:
        rest = ["of", *rest]
    unit = f" ({known['units'][rest.pop()]})" if rest[-1] in known["units"] else ""
    rest = rest[1:] if first == "num" and len(rest) > 1 and rest[0] == "of" else rest
    if rest and rest[-1] in endings and [first, *rest][-2] in things.values():
        rest[-1] = endings[rest[-1]]
    form = known["prefixes"].get(first) if rest and rest[0].isalpha() else None
    text = " ".join(known["abbreviations"].get(word, word) for word in (rest if form else [first, *rest]))
    text = (form or "{}").format(text) + unit
    return text[0].upper() + text[1:] if title[0].isupper() else text


def counted_things(title: str) -> str:
    """Return what a column counts if its title is a plural, as "Number of pets" counts "pets"; else ""."""
    things = re.sub(r"^(number|no\.?|count|#) of ", "", title, flags=re.IGNORECASE)
    head = re.split(r" (?:a|at|in|of|on|per|to|for|with|since|last) ", things.lower())[0].rpartition(" ")[2]
    known = _known()
    is_plural = head in known["plurals"] or re.fullmatch(r"[a-z]{2,}[^sui]s", head)
    return things if is_plural and head not in (*known["not_counted"], *known["amounts"]) else ""


def is_person(row: Noun) -> bool:
    return row in map(Noun.of, _known()["people"])


def adds_up(values: Array) -> bool:
    """Return whether shares of these numbers' sum mean something: it is positive, and at most a few are refunds."""
    values = values[~np.isnan(values)]
    refunds = values[values < 0]
    are_few = len(refunds) <= max(1, _MOST_NEGATIVE * len(values)) or -refunds.sum() <= _MOST_NEGATIVE * values.sum()
    return bool(not len(refunds) or (are_few and values.sum() > 0))


def is_named_as_ratio(name: str) -> bool:
    """Return whether a column is named like an average or a rate, whose sum means nothing."""
    return not set(_known()["ratios"]).isdisjoint(words_of(name.replace("%", " pct ")).split())


def amount_columns(numbers: Sequence[str]) -> list[str]:
    """Return those of these columns of numbers that are named like spending or sales."""
    words = {name: words_of(name).split() for name in numbers}
    for amount in _known()["amounts"]:
        named = [name for name in numbers if amount in words[name] and "time" not in words[name]]
        if names := [name for name in named if not is_named_as_ratio(name)]:
            # A total beside its parts must not be counted twice.
            return [name for name in names if words[name] == [amount] or "total" in words[name]][:1] or names
    return []


def _total_name(columns: Sequence[str]) -> str:
    words = words_of(columns[0]).split() if columns else []
    return next((name for amount, name in _known()["amounts"].items() if amount in words), "")


def _distinct(suggested: dict[str, str], renamed: dict[str, str]) -> dict[str, str]:
    """Return each column's title. Two that would be the same are told apart by the file's names."""
    uses = Counter((suggested | renamed).values())
    titles = {name: title if uses[title] == 1 else name for name, title in suggested.items()} | renamed
    uses = Counter(titles.values())
    return {name: title if uses[title] == 1 or title == name else f"{title} ({name})" for name, title in titles.items()}


def _outcome(table: Table) -> str:
    """Return the column of two values that is named most like an outcome, or ""."""
    groups = [name for name, column in describe(table).items() if column.groups]
    named = {re.sub(r"^(is|has) | (flag|yn)$", "", words_of(name)): name for name in groups}
    for name in (named[word] for word in _known()["outcomes"] if word in named):
        cells = {cell.strip().casefold() for cell in set(table.text(name)[table.is_data])}
        if len(cells) == 2 or len(cells - {""}) == 2:
            return name
    return ""


def _row_noun(table: Table, preparation: Preparation) -> Noun:
    """Take the noun from a column that identifies the rows, the kind, the file's name, or a date such as "joined"."""
    kind, columns = kind_of(preparation), describe(table)
    if kind.picture == "places":
        return PLACE
    own = preparation.per or preparation.text
    labels = [name for name, column in columns.items() if column.kind in ("id", "row number", "text")]
    for name in [own] if own else labels:
        noun = noun_in([re.sub(r" ?(id|no|nr|number|key|code|name|text|body)$", "", words_of(name))])
        if noun and (name == own or _identifies(table, name)):
            return noun
    if kind.noun != ROW.one:
        return Noun.of(kind.noun)
    dates = [name for name, column in columns.items() if column.kind == "date"]
    people = ("customer", "client", "member")  # "Dt_Customer" dates the row, where "order date" may date a line of it
    dated = [word for name in dates for word in words_of(name).split() if word in people]
    return noun_in(reversed(words_of(table.name).split()), plural=True) or noun_in(dated) or ROW


def noun_in(words: Iterable[str], plural: bool = False) -> Noun | None:
    """Return the first of these words that is a known noun for a row."""
    nouns = _nouns(plural)
    return next((nouns[word] for word in words if word in nouns), None)


@cache
def _nouns(plural: bool) -> dict[str, Noun]:
    return {noun.many if plural else noun.one: noun for noun in map(Noun.of, _known()["people"] + _known()["things"])}


def _identifies(table: Table, name: str) -> bool:
    cells = table.text(name, np.flatnonzero(table.is_data)[:2000])
    return len(set(cells)) >= _MOSTLY_DISTINCT * len(cells)
