"""The low-to-high order of survey answers in words, such as "Never" to "Always", and yes/no answers."""

import re
from collections.abc import Iterable, Mapping

Score = tuple[float, ...]

_NO_ANSWER = re.compile(
    r"\b(do ?n.?t know|do not know|not sure|unsure|can.?t say|no (answer|opinion|response)|prefer not|rather not"
    r"|not applicable|does ?n.?t apply|does not apply|refused|unknown|wei(ß|ss) nicht|keine angabe)\b|^other\b"
)
_NO_ANSWER_LABEL = re.compile(r"^(dk|na|n/a|dk/na|iap|inapplicable|missing|not (asked|answered)|refusal|skipped)\b")
_TICKS = {"x", "1", "✓", "✔", "✅", "checked", "selected"}
_YES_NO = (
    ("no", "yes"), ("n", "y"), ("false", "true"), ("f", "t"), ("nein", "ja"), ("nee", "ja"), ("non", "oui"),
    ("no", "sí"), ("no", "si"), ("não", "sim"),
)  # fmt: skip

# Each ladder is a list of patterns from low to high. An answer stands on the rung that matches most of it.
_LADDERS = (
    (
        "never|nie|jamais|nunca|none of the time", "almost never|hardly ever|very rarely",
        "rarely|seldom|selten|rarement|a little of the time", "once in a while|occasionally|gelegentlich",
        "sometimes|some of the time|manchmal|parfois|a veces", "half (of )?the time",
        "often|frequently|regularly|oft|häufig|souvent|a menudo", "very (often|frequently)|usually|most of the time",
        "(almost|nearly) always", "always|all (of )?the time|immer|toujours|siempre",
    ),
    (
        "terrible|awful|very (poor|bad)", "poor|bad", "below average", "fair|average|ok(ay)?|neutral|neither.*",
        "above average", "good", "very good", "great", "excellent", "outstanding",
    ),
    ("none|no", "very low", "low|mild|minor", "med(ium)?|mid(dle)?|moderate|normal|average", "high|major", "severe",
     "very high|critical"),
    ("^xs$|(very|extra) small", "^s$|small", "^m$|medium", "^l$|large|big", "^xl$|(very|extra) large", "^xxl$"),
    ("none|not at all", "very little", "a little|a few|not (too )?much", "some(what)?", "quite a (bit|lot)",
     "a lot|very much|a great deal"),
    ("beginner|novice", "intermediate", "advanced", "expert"),
    (
        "none|no (formal )?(education|schooling)", "primary|elementary", "(less than|some) high school",
        "high school|secondary", "some college( or associate)?", "associate", "bachelor|undergraduate|college degree",
        "master|(post)?graduate", "phd|doctorate|doctoral",
    ),
)  # fmt: skip

# How strongly a quality such as "agree" or "rude" is meant. The bare word has _PLAIN.
_DEGREES = {
    "slightly|a little|a bit|mildly": 1,
    "somewhat|tend to|probably|maybe|partly": 2,
    "moderately|fairly|rather": 3,
    "quite|mostly": 5,
    "very|much|strongly|highly": 6,
    "extremely|completely|totally|definitely|absolutely": 7,
}
_PLAIN = 4
_NOT_AT_ALL = 8
_MIDDLE = re.compile(r"\b(neutral|neither|undecided|no change|the same)\b|^maybe$")
_AGAINST = re.compile(
    r"\b(no|not|oppose|worse|less|difficult|negative|false|dis(agree|satisfied|approve|like|trust)"
    r"|un(likely|important|happy|satisfied|comfortable|favou?rable|familiar|safe|true|helpful|interested))\b"
)
_FOR = re.compile(r"\b(yes|agree|satisfied|approve|like|likely|support|favou?r|better|more|easy|positive|true)\b")

_TIMES = {
    "never|not": 0, "once": 1, "twice": 2, "(a few|several) times": 2.5, "three times": 3, "four times": 4,
    "five times": 5,
}  # fmt: skip
_A_YEAR = {"year(ly)?|annually": 1, "quarter(ly)?": 4, "month(ly)?": 12, "week(ly)?": 52, "day|daily": 365}
_BELOW = r"<|≤|under|less than|fewer than|below|up to"
_ABOVE = r">|≥|over|more than|above"
_AMOUNT = re.compile(rf"(({_BELOW}|{_ABOVE})=? ?)?[$€£(]?-?\d")


def suggested_order(levels: Iterable[str]) -> tuple[str, ...]:
    """Sort answers from low to high, without those such as "Don't know". Return () if no order is known."""
    answers = {level: level.casefold() for level in sorted(levels) if not _NO_ANSWER.search(level.casefold())}
    if len(answers) < 2 or yes_and_no(answers):
        return ()
    texts = list(answers.values())
    for scores in (
        [_amount(text) for text in texts],
        *([_rung(text, ladder) for text in texts] for ladder in _LADDERS),
        [_frequency(text) for text in texts],
        [_degree(text, texts) for text in texts],
    ):
        scored = {level: score for level, score in zip(answers, scores, strict=True) if score is not None}
        # Only answers that differ in capitals alone may tie.
        if len(scored) == len(answers) and len(set(scored.values())) == len(set(texts)) > 1:
            return tuple(sorted(scored, key=scored.__getitem__))
    return ()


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
    codes = [code for code, text in texts.items() if _NO_ANSWER.search(text) or _NO_ANSWER_LABEL.search(text)]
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


def _rung(text: str, ladder: tuple[str, ...]) -> Score | None:
    rung = _longest_match(text, {f"(?:{pattern})(?:.?s)?": place for place, pattern in enumerate(ladder)})
    return None if rung is None else (rung,)


def _degree(text: str, everything: list[str]) -> Score | None:
    """Return a sort key for a graded answer, such as "Strongly disagree" or "Very rude"; else None."""
    if _MIDDLE.search(text):
        return (0,)
    if re.search(r"\bnot\b.*\bat all\b", text):
        return (-_NOT_AT_ALL,)
    if re.search(r"\bnot (very|so|too|really)\b", text):
        return (-1,)
    degree = _longest_match(text, _DEGREES)
    if _AGAINST.search(text):
        return (-(degree or _PLAIN),)
    is_graded_elsewhere = any(other.endswith(f" {text}") and _longest_match(other, _DEGREES) for other in everything)
    return (degree or _PLAIN,) if degree or _FOR.search(text) or is_graded_elsewhere else None


def _longest_match(text: str, values: Mapping[str, float]) -> float | None:
    """Return the value of the pattern that matches the longest run of whole words in the text."""
    matches = ((re.search(rf"\b(?:{pattern})\b", text), value) for pattern, value in values.items())
    return max(((len(match[0]), value) for match, value in matches if match), default=(0, None))[1]
