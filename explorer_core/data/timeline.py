"""Reading titles such as "07:00", "Jan", "2021-03" or "week 12" as the steps of a `Timeline`."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

Moment = tuple[int, ...]  # from the largest unit to the smallest

_CLOCK = r"(?:[ t_]+(?P<h>\d\d?):(?P<min>\d\d)(?::(?P<s>\d\d))?(?: ?(?P<half>[ap])m)?)?"
_YEAR = r"(?P<y>(?:1[89]|20)\d\d|2100)"
# By the unit of a step; the first that fits is used. "first" and "second" are a day and a month, in either order.
_FORMS = [
    (unit, re.compile(rf"(?<!\d){pattern}(?!\d)"))
    for unit, pattern in (
        ("day", rf"{_YEAR}[-/._]?(?P<m>0[1-9]|1[0-2])[-/._]?(?P<d>[0-3]\d){_CLOCK}"),
        ("day", rf"{_YEAR}[-/._](?P<m>\d\d?)[-/._](?P<d>\d\d?){_CLOCK}"),
        ("day", rf"(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.](?P<y>\d\d|\d{{4}}){_CLOCK}"),
        ("quarter", rf"{_YEAR}[-_ ]?[qt](?P<m>[1-4])"),
        ("quarter", rf"[qt](?P<m>[1-4])[-_ /]?{_YEAR}"),
        ("week", rf"{_YEAR}[-_ ]?w(?P<m>\d\d?)"),
        ("month", rf"{_YEAR}[-/._ ]?m?(?P<m>0[1-9]|1[0-2])"),
        ("month", rf"(?P<m>0?[1-9]|1[0-2])[-/.]{_YEAR}"),
        ("hour", r"(?P<h>[01]?\d|2[0-4]):(?P<min>[0-5]\d)(?::(?P<s>\d\d))?(?: ?(?P<half>[ap])m)?"),
        ("hour", r"(?P<h>\d\d?) ?(?P<half>[ap])m\b"),
    )
]


@dataclass(frozen=True)
class Timeline:
    """Some `titles` in the order of time, each one `unit` such as "hour". `labels` name them in a sentence.

    A timeline that `repeats`, such as a day's hours, has no first and last step.
    """

    titles: tuple[str, ...]
    labels: tuple[str, ...]
    unit: str = ""
    repeats: bool = False


@lru_cache(maxsize=4)
def find_timeline(titles: tuple[str, ...], heading: str = "") -> Timeline | None:
    """Return the most titles that differ only in their time, or None. Bare numbers take the unit of the `heading`."""
    families = defaultdict(list)
    for title in titles:
        label = f"{heading} {title}" if heading and re.fullmatch(r"\d{1,3}", title) else title
        for unit, rest, readings in _read(label.lower()):
            families[unit, "".join(_words(rest)), len(readings[0])].append((title, label, readings))
    for key, steps in list(families.items()):  # "dim0" to "dim39" are no Sundays in French
        if (key[0], key[2]) == ("day", 2) and len({readings[0][1] for _, _, readings in steps}) == 1:
            del families[key]
    if not families:
        return None
    (unit, _, parts), steps = max(families.items(), key=lambda item: len(item[1]))
    # Day first or month first: the one with the lower months. Where both give dates, they mostly agree in order.
    readings_of_all = [[readings[way] for _, _, readings in steps] for way in (0, -1)]
    moments = min(readings_of_all, key=lambda own: max(moment[1:2] for moment in own))
    if len(set(moments)) < len(moments):
        return None
    is_named = parts == 1 and not any(character.isdigit() for character in steps[0][0])
    repeats = unit == "hour" or is_named
    falls = sum(later < earlier for earlier, later in zip(moments, [*moments[1:], moments[0]], strict=True))
    if not (repeats and falls == 1):  # a year from April to March stays so
        steps = [step for _, step in sorted(zip(moments, steps, strict=True))]
    return Timeline(tuple(step[0] for step in steps), tuple(step[1] for step in steps), _unit(unit, moments), repeats)


def _unit(written: str, moments: Sequence[Moment]) -> str:
    """Return the unit of a step. Dates are years if they are one to a year, and so on down to hours."""
    if written == "day" and len(moments[0]) >= 3:
        for unit, parts in (("year", 1), ("month", 2), ("day", 3), ("hour", None)):
            if len({moment[:parts] for moment in moments}) == len(moments):
                return unit
    return written


def _read(title: str) -> list[tuple[str, str, list[Moment]]]:
    """Return each unit of time that a title may have, with the rest of its text and its moment.

    "Mar" is a month, or a Spanish day. There are two moments if the day and the month may be swapped.
    """
    for unit, form in _FORMS:
        if match := form.search(title):
            parts = {name: int(text) for name, text in match.groupdict().items() if text and name != "half"}
            if half := match.groupdict().get("half"):
                parts["h"] = parts["h"] % 12 + 12 * (half == "p")
            ways = [("m", "d")] if "first" not in parts else [("second", "first"), ("first", "second")]
            fields = [("y", *way, "h", "min", "s") for way in ways]
            return [(unit, form.sub("", title), [tuple(parts.get(name, 0) for name in own) for own in fields])]
    words, numbers = _words(title), [int(number) for number in re.findall(r"\d{1,9}", title)]
    names, units = _vocabulary()
    found: list[tuple[str, str, list[Moment]]] = []
    for word in words:
        rest = " ".join(other for other in words if other != word)
        for unit, number in names.get(word, {}).items():
            if len(numbers) == 2:  # as in "3 Feb 2024" and "Feb 3, 2024"
                found.append(("day", rest, [(numbers[1], number, numbers[0])]))
            else:
                found.append((unit, rest, [(*numbers, number)]))
    if year := re.search(rf"(?<!\d){_YEAR}(?!\d)", title):
        found.append(("year", title, [(int(year[0]),)]))
    elif len(numbers) == 1 and (named := [units[word] for word in words if word in units]):
        found.append((named[0], title, [(numbers[0],)]))
    return found


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text)


@cache
def _vocabulary() -> tuple[dict[str, dict[str, int]], dict[str, str]]:
    """Return the number, by unit, of each name of a month or a day, however it is cut short; and the units by word."""
    listed = tomllib.loads(Path(__file__).with_name("time_words.toml").read_text(encoding="utf-8"))
    names: dict[str, dict[str, int]] = defaultdict(dict)
    for unit, lines in listed["names"].items():
        for number, line in enumerate(lines, 1):
            for short in {name[:length] for name in line.split() for length in range(3, len(name) + 1)}:
                names[short][unit] = number
    return dict(names), {word: unit for unit, line in listed["units"].items() for word in line.split()}
