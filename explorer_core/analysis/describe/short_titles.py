"""Shorten titles for clusters' names: "Is it rude to bring a baby on a plane?" gives "rude to bring a baby"."""

import re
from collections import Counter
from collections.abc import Sequence

LONGEST_TITLE = 32
_HEAD = 24  # characters kept of the beginning of a longer one
_SUBJECT = 3  # titles that must have a word, for it to be what the whole survey is about
_UNIT = re.compile(r"\s*[(\[][^()\[\]]{1,12}[)\]]$")
_NUMBERING = re.compile(r"^[A-Za-z]{0,2}\d+[a-z]?[.):]\s+")
_GRID = re.compile(
    r"(.+?)(?:\s*\[(.+)\]|(?:\s[-–]|[:?])\s+([^\[].*))"
)  # a question, and one of the items that it asks about
_VERB = "is|are|was|were|do|does|did|have|has|would|will|should|can|could"
_OPENING = re.compile(
    rf"(?:.*, )?(?:how (?:often|much) |to what extent )?(?:{_VERB}) (?:it ?|you |there )(?:ever |think |agree )?"
    rf"|.*, (?:(?:{_VERB}) |(?=who |how |what |which ))",
    re.IGNORECASE,
)
_NEEDLESS = {"a", "an", "the", "your", "their", "any", "really", "knowingly", "personally", "currently", "entirely"}
_JOINTS = {
    "to",
    "of",
    "on",
    "in",
    "at",
    "by",
    "for",
    "with",
    "from",
    "if",
    "when",
    "and",
    "or",
    "that",
    "is",
    "are",
    "you",
}
_ARTICLES = r"(?: (?:a|an|the|your|their|any))? "
_OFTEN = ("sometimes", "often", "usually", "always")
_RARELY = {"never", "rarely", "seldom", "once in a while", "below"}
_THEY = {
    "I am": "they are",
    "I was": "they were",
    "I": "they",
    "my": "their",
    "me": "them",
    "you": "they",
    "your": "their",
}
_CLAUSE = re.compile(rf"\b(I|{_VERB})\b")
_NEGATION = re.compile(r"not|no|never|without|cannot|hardly|rarely|.*n['’]t", re.IGNORECASE)


def short_titles(titles: Sequence[str]) -> dict[str, str]:
    """Return a different short form for each title. It keeps the words' order and negations, and marks gaps by "…"."""
    words = {title: _words(text) for title, text in _without_shared_parts(titles).items()}
    uses = Counter(word for own in words.values() for word in set(map(str.casefold, own)))
    short = {title: _with_articles(_shortened(own, uses), title) or title for title, own in words.items()}
    counts = Counter(short.values())
    return {title: text if counts[text] == 1 else title for title, text in short.items()}


def as_statement(title: str, short: str, answer: str) -> str:
    """Turn a `title`, its `short` form and an answer into words about those who gave it; "" if no rule fits.

    "Do you work from home?" and "Often or Always" give "often work from home". "has_garden" and "no" give "no garden".
    """
    opening = _OPENING.match(title) if title.endswith("?") else None
    asked = re.search(r"(is|do|would|have) (it|you)( ever)? ?$", opening[0].lower()) if opening else None
    form = f"{asked[1]} {asked[2]}" if asked else ""
    short = re.sub(rf"\b({'|'.join(_THEY)})\b", lambda found: _THEY[found[0]], short)
    answers = set(answer.lower().split(" or "))
    if form == "do you" and answers <= {*_OFTEN, "above"} and answers != {"above"}:
        return f"{next(word for word in _OFTEN if word in answers)} {short}"
    if form == "do you" and answers <= _RARELY:
        return f"{'never' if answers == {'never'} else 'rarely'} {short}"
    if answer.lower() in ("agree", "disagree") and _CLAUSE.search(title) and not title.endswith("?"):
        return f"{answer.lower()} that {short}"
    if answer.lower() not in ("yes", "no") or "…" in short or any(map(_NEGATION.fullmatch, short.split())):
        return ""
    first, _, rest = short.partition(" ")
    yes, no = {
        "is it": (f"find it {short}", f"do not find it {short}"),
        "do you": (short, f"do not {short}"),
        "would you": (f"would {short}", f"would not {short}"),
        "have you": (f"have {short}", f"have not {short}"),
    }.get(form, ("", ""))
    if rest and first in ("is", "has") and not title.endswith("?"):
        yes, no = (rest, f"not {rest}") if first == "is" else (f"with {rest}", f"no {rest}")
    elif re.fullmatch(r"[a-z]{3,}[^e]ed", first) and not title.endswith("?"):  # "married", "accepted offer"
        yes, no = short, f"not {short}"
    return yes if answer.lower() == "yes" else no


def _with_articles(short: str, title: str) -> str:
    """Put back the articles that a short form lacks, if it has no gap and there is room."""
    found = re.search(_ARTICLES.join(map(re.escape, short.split())), title)
    return found[0] if found and len(found[0]) <= LONGEST_TITLE + 4 else short


def _without_shared_parts(titles: Sequence[str]) -> dict[str, str]:
    """Drop each title's unit, or the question that it shares with the others of a grid, if the rest is its own."""
    grids = {title: found for title in titles if (found := _GRID.fullmatch(title))}
    questions = Counter(found[1] for found in grids.values())
    bare = {}
    for title in titles:
        found = grids.get(title)
        is_item = found and questions[found[1]] > 1 and len(title) > LONGEST_TITLE
        bare[title] = found[2] or found[3] if found and is_item else _UNIT.sub("", _NUMBERING.sub("", title))
    counts = Counter(bare.values())
    return {title: text if text and counts[text] == 1 else title for title, text in bare.items()}


def _words(title: str) -> list[str]:
    if title.endswith("?") and (opening := _OPENING.match(title)):
        title = title[opening.end() :]
    words = title.strip("¿?.: ").split()
    is_long = len(" ".join(words)) > _HEAD
    return [word for word in words if not (is_long and word in _NEEDLESS)]


def _shortened(words: list[str], uses: Counter[str]) -> str:
    """Keep a long title's beginning and, of the rest, a negation or else the word that fewest titles have."""
    if len(words) > 3 and words[-2] in ("on", "in", "at") and uses[words[-1].casefold()] >= _SUBJECT:
        words = words[:-2] if len(" ".join(words)) > _HEAD else words
    if len(" ".join(words)) <= LONGEST_TITLE:
        return " ".join(words)
    fitting = [n for n in range(1, len(words)) if len(" ".join(words[:n])) <= _HEAD and words[n - 1] not in _JOINTS]
    if not fitting:
        return " ".join(words)[: LONGEST_TITLE - 1] + "…"
    n = fitting[-1]
    negations = [i for i in range(n, len(words)) if _NEGATION.fullmatch(words[i])]
    rarest = min(range(n, len(words)), key=lambda i: (words[i] in _JOINTS, uses[words[i].casefold()], -len(words[i])))
    kept = range(negations[0], min(negations[0] + 2, len(words))) if negations else range(rarest, rarest + 1)
    head, tail = (" ".join(part).rstrip(",;:") for part in (words[:n], words[kept.start : kept.stop]))
    if kept.start > n:
        return f"{head}… {tail}"
    return f"{head} {tail}{'…' * (kept.stop < len(words))}"
