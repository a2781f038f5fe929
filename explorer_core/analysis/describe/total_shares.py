"""Each cluster's share of a total beside its share of the rows: "26% of the rows make 58% of the spend"."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.profiles import MAX_COLUMNS, Profiles
from explorer_core.arrays import Array
from explorer_core.data.columns import words_of

_OUTSIZED = 3  # times their share of the rows, from which the outliers' share of any column is worth a sentence
# Words that head an amount worth adding up, the likeliest first, and words that show a column to be no such thing.
_AMOUNTS = ("spend", "spent", "spending", "revenue", "sales", "turnover", "umsatz", "mnt", "amount", "amt", "profit")
_NO_AMOUNTS = {"score", "rate", "ratio", "per", "avg", "average", "mean", "max", "pct", "percent", "share", "time"}


@dataclass(frozen=True, eq=False)
class Total:
    """Each cluster's `shares` (k,) of the sum of `columns`, and its `row_shares` (k,) of the `whole`.

    `outliers` are those two shares for the rows that are set aside, if there are any.
    """

    columns: tuple[str, ...]
    shares: Array
    row_shares: Array
    whole: str
    outliers: tuple[float, float] | None = None

    @property
    def label(self) -> str:
        named = phrases.listed(self.columns, 2)
        return named if len(self.columns) == 1 else f"{named}, added up"

    @property
    def leader(self) -> int:
        """The cluster whose share of the total most exceeds its share of the rows."""
        return int(np.argmax(self.shares - self.row_shares))

    def sentence(self, j: int) -> str:
        rows, share = phrases.share(self.row_shares[j]), phrases.share(self.shares[j])
        return f"{rows} of {self.whole} and {share} of {self.label}."


def addable(profiles: Profiles) -> list[str]:
    """The columns whose total can be shared out: numbers that are never negative, and yes/no."""
    return [name for name, lines in profiles.columns.items() if not lines[0].answer and lines[0].shares is not None]


def total_of(profiles: Profiles, columns: Sequence[str] | None = None) -> Total | None:
    """Share out the sum of the addable `columns`, by default those named like spending or sales; else None."""
    offered = set(addable(profiles))
    if columns is None:
        columns = amount_columns([name for name in profiles.data.table.columns if name in profiles.numbers])
    chosen = tuple(name for name in columns if name in offered)
    if not chosen:
        return None
    totals = np.sum([profiles.columns[name][0].totals for name in chosen], axis=0)
    if not (outliers := profiles.outliers):
        return Total(chosen, totals / totals.sum(), profiles.shares, profiles.whole)
    aside = outliers.total([profiles.columns[name][0].variable for name in chosen])
    if aside < 0:  # then there are no shares
        return None
    everything = totals.sum() + aside
    return Total(chosen, totals / everything, profiles.shares, profiles.whole, (aside / everything, outliers.share))


def is_named_as_ratio(name: str) -> bool:
    """Return whether a column is named like an average or a rate, whose sum means nothing."""
    return not (_NO_AMOUNTS - {"time"}).isdisjoint(words_of(name).split())


def amount_columns(numbers: Sequence[str]) -> list[str]:
    """Return those of these columns of numbers that are named like spending or sales."""
    words = {name: words_of(name.replace("%", " pct ")).split() for name in numbers}
    for amount in _AMOUNTS:
        if names := [name for name in numbers if amount in words[name] and _NO_AMOUNTS.isdisjoint(words[name])]:
            # A total beside its parts must not be counted twice.
            return [name for name in names if words[name] == [amount] or "total" in words[name]][:1] or names
    return []


def outlier_sentence(profiles: Profiles, total: Total | None) -> str:
    """State the outliers' share of the total or, without one, of the column in which they stand out most; else ""."""
    if total is None and profiles.outliers and profiles.data.kind.story == "segments":
        totals = [total_of(profiles, [name]) for name in addable(profiles)[:MAX_COLUMNS]]
        shares = {each.outliers[0]: each for each in totals if each and each.outliers}
        total = shares[most] if (most := max(shares, default=0)) > _OUTSIZED * profiles.outliers.share else None
    return f"They make up {phrases.share(total.outliers[0])} of {total.label}." if total and total.outliers else ""
