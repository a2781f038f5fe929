"""Each cluster's share of a total beside its share of the rows: "26% of the rows make 58% of the spend"."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.profiles import MAX_COLUMNS, Profiles
from explorer_core.arrays import Array

_OUTSIZED = 3  # times their share of the rows, from which the outliers' share of any column is worth a sentence


@dataclass(frozen=True, eq=False)
class Total:
    """Each cluster's `shares` (k,) of the sum of `columns`, and its `row_shares` (k,) of the `whole`.

    `label` completes "63% of …". `outliers` are those two shares for the rows that are set aside, if there are any.
    """

    columns: tuple[str, ...]
    label: str
    shares: Array
    row_shares: Array
    whole: str
    outliers: tuple[float, float] | None = None

    @property
    def leader(self) -> int:
        """The cluster whose share of the total most exceeds its share of the rows."""
        return int(np.argmax(self.shares - self.row_shares))

    def sentence(self, j: int) -> str:
        rows, share = phrases.share(self.row_shares[j]), phrases.share(self.shares[j])
        return f"{rows} of {self.whole} and {share} of {self.label}."


def addable(profiles: Profiles) -> list[str]:
    """The columns whose total can be shared out: amounts, which may have a few refunds, and yes/no."""
    return [name for name, lines in profiles.columns.items() if not lines[0].answer and lines[0].shares is not None]


def total_of(profiles: Profiles, columns: Sequence[str] | None = None) -> Total | None:
    """Share out the sum of the addable `columns`, by default the total in the dataset's words; else None."""
    offered, words = set(addable(profiles)), profiles.data.words
    asked = words.total if columns is None else tuple(columns)
    chosen = tuple(name for name in asked if name in offered)
    if not chosen:
        return None
    # A column of zeros adds nothing, so the sum keeps its name without it.
    is_whole = not any(
        profiles.columns[name][0].totals.any() for name in {*asked} - offered if name in profiles.columns
    )
    label = words.total_label(asked if is_whole and asked == words.total and words.total_name else chosen)
    totals = np.sum([profiles.columns[name][0].totals for name in chosen], axis=0)
    if not (outliers := profiles.outliers):
        return Total(chosen, label, totals / totals.sum(), profiles.shares, profiles.whole)
    aside = outliers.total([profiles.columns[name][0].variable for name in chosen])
    if (everything := totals.sum() + aside) <= 0:  # then there are no shares
        return None
    return Total(
        chosen, label, totals / everything, profiles.shares, profiles.whole, (aside / everything, outliers.share)
    )


def outlier_sentence(profiles: Profiles, total: Total | None) -> str:
    """State the outliers' share of the total or, without one, of the column in which they stand out most; else ""."""
    if total is None and profiles.outliers and profiles.data.kind.story == "segments":
        totals = [total_of(profiles, [name]) for name in addable(profiles)[:MAX_COLUMNS]]
        shares = {each.outliers[0]: each for each in totals if each and each.outliers}
        total = shares[most] if (most := max(shares, default=0)) > _OUTSIZED * profiles.outliers.share else None
    return f"They make up {phrases.share(total.outliers[0])} of {total.label}." if total and total.outliers else ""
