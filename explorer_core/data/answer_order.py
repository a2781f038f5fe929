"""The low-to-high order of survey answers in words, such as "Never" to "Always", and yes/no answers."""

import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, partial
from itertools import takewhile
from pathlib import Path
from typing import Any

Score = tuple[float, ...]
Words = dict[str, Any]  # one language's table in survey_words.toml

_NO_ANSWER_LABEL = re.compile(r"^(dk|na|n/a|dk/na|iap|inapplicable|missing|not (asked|answered)|refusal|skipped)\b")
_RUN_TOGETHER = re.compile(r"(?<=[a-z]{2})_(?=[A-Za-z]{2})|(?<=[a-z]{2})(?=[A-Z][a-z])")
_TICKS = {"x", "1", "✓", "✔", "✅", "checked", "selected"}
_YES_NO = (
    ("no", "yes"), ("n", "y"), ("false", "true"), ("f", "t"), ("nein", "ja"), ("nee", "ja"), ("non", "oui"),
    ("no", "sí"), ("no", "si"), ("não", "sim"),
)  # fmt: skip

_PLAIN = 4  # the strength of a quality such as "agree" with no word of degree
_NOT_AT_ALL = 8

_TIMES = {
    "never|not": 0, "once": 1, "twice": 2, "(a few|several) times": 2.5, "three times": 3, "four times": 4,
    "five times": 5,
}  # fmt: skip
_A_YEAR = {"year(ly)?|annually": 1, "quarter(ly)?": 4, "month(ly)?": 12, "week(ly)?": 52, "day|daily": 365}
_BELOW = r"<|≤|under|less than|fewer than|below|up to"
_ABOVE = r">|≥|over|more than|above"
_AMOUNT = re.compile(rf"(({_BELOW}|{_ABOVE})=? ?)?[$€£(]?-?\d")


def unaccented(text: str) -> str:
    """Return the text without the accents of Latin letters, which people type or not."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))


@cache
def vocabularies() -> dict[str, Words]:
    """Return the patterns of survey_words.toml by language."""
    return tomllib.loads(unaccented(Path(__file__).with_name("survey_words.toml").read_text(encoding="utf-8")))


def says(entry: str, text: str, languages: Iterable[str] = ()) -> bool:
    """Return whether the text has words of this entry of survey_words.toml, in these languages or else in any."""
    text = unaccented(text.casefold())
    return any(_has(vocabularies()[language][entry], text) for language in languages or vocabularies())


def suggested_order(levels: Iterable[str], languages: tuple[str, ...] = ()) -> tuple[str, ...]:
    """Sort answers from low to high, without those such as "Don't know". Return () if no order is known.

    The words are looked up in these `languages`, or else in all.
    """
    answers = {
        level: unaccented(level.casefold()) for level in sorted(levels) if not says("no_answer", level, languages)
    }
    if len(answers) < 2 or yes_and_no(answers):
        return ()
    if not languages:  # as statistics programs write them: "StronglyAgree" and "Very_High"
        answers = {level: unaccented(_RUN_TOGETHER.sub(" ", level).casefold()) for level in answers}
    texts = list(answers.values())
    for score in _scorers(texts, languages or vocabularies()):
        scores = list(takewhile(bool, map(score, texts)))
        # Only answers that differ in capitals alone may tie.
        if len(scores) == len(texts) and len(set(scores)) == len(set(texts)) > 1:
            return tuple(level for _, level in sorted(zip(scores, answers, strict=True)))
    return ()


def _scorers(texts: list[str], languages: Iterable[str]) -> Iterator[Callable[[str], Score | None]]:
    """Yield the functions that may give each of these answers a sort key, the surest first."""
    yield _amount
    for language in languages:
        words = vocabularies()[language]
        yield from (partial(_rung, ladder=ladder) for ladder in words["ladders"])
        if language == "en":
            yield _frequency
        yield partial(_degree, everything=texts, words=words)


def yes_and_no(levels: Iterable[str]) -> tuple[str, str] | None:
    """Return the value that says no and the one that says yes, if there are just these two."""
    levels = list(levels)
    openings = {re.split("[,:;]", level.casefold())[0]: level for level in levels}
    for no, yes in _YES_NO:
        if len(levels) == 2 and openings.keys() == {no, yes}:
            return openings[no], openings[yes]
    return None


def is_tick(cell: str, title: str) -> bool:
    """Return whether a cell reads as a ticked box: "Yes", "x", or the `title` of its own column."""
    return cell.casefold() in {*_TICKS, *(yes for _, yes in _YES_NO), title.casefold()}


def non_answers(labels: Mapping[float, str]) -> list[float]:
    """Return the codes past a scale's ends that are labelled as no answer. "Not sure" in its middle is an answer."""
    texts = {code: label.casefold() for code, label in labels.items()}
    codes = [code for code, text in texts.items() if says("no_answer", text) or _NO_ANSWER_LABEL.search(text)]
    answers = labels.keys() - codes
    return sorted(code for code in codes if not answers or not min(answers) < code < max(answers))


def _amount(text: str) -> Score | None:
    """Return a sort key for an answer with a number, such as "1 - Poor", "18-29" or "Under $25k"; else None."""
    if not _AMOUNT.match(text):
        return (-float("inf"),) if text in ("none", "never") else None
    ungrouped = re.sub(r"(?<=\d)[,.](?=\d{3}\b)", "", text)
    found = re.findall(r"((?:^-)?\d+(?:\.\d+)?)(k\b)?", ungrouped)
    first, *rest = (float(digits) * (1000 if thousands else 1) for digits, thousands in found)
    return first, _side(text), *rest


def _frequency(text: str) -> Score | None:
    """Return a sort key for a frequency, such as "Twice" or "A few times a month"; else None."""
    times = _longest_match(text, _TIMES)
    periods = _longest_match(text, _A_YEAR)
    if times is None and not (periods and re.search(r"every|ly$", text)):
        return None
    return (1 if times is None else times) * (periods or 1), _side(text)


def _side(text: str) -> int:
    """Return −1 for "Under 5", 1 for "Over 5" and else 0, so that they sort around 5."""
    return -1 if re.match(_BELOW, text) else 1 if re.match(_ABOVE, text) else 0


def _rung(text: str, ladder: list[str]) -> Score | None:
    """Return the step of a ladder whose pattern matches most of the answer; else None."""
    rung = _longest_match(text, {f"(?:{pattern})(?:.?s)?": place for place, pattern in enumerate(ladder)})
    return None if rung is None else (rung,)


def _degree(text: str, everything: list[str], words: Words) -> Score | None:
    """Return a sort key for a graded answer, such as "Strongly disagree" or "Very rude"; else None."""
    for entry, score in {"middle": 0, "not_at_all": -_NOT_AT_ALL, "not_very": -1}.items():
        if _has(words[entry], text):
            return (score,)
    degree = _longest_match(text, words["degrees"])
    if _has(words["against"], text):
        return (-(degree or _PLAIN),)
    is_graded = any(other.endswith(f" {text}") and _longest_match(other, words["degrees"]) for other in everything)
    return (degree or _PLAIN,) if degree or _has(words["for"], text) or is_graded else None


def _has(pattern: str, text: str) -> bool:
    return bool(re.search(rf"\b(?:{pattern})\b", text))


def _longest_match(text: str, values: Mapping[str, float]) -> float | None:
    """Return the value of the pattern that matches the longest run of whole words in the text."""
    matches = ((re.search(rf"\b(?:{pattern})\b", text), value) for pattern, value in values.items())
    return max(((len(match[0]), value) for match, value in matches if match), default=(0, None))[1]
