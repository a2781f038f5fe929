"""Names for clusters of customers in the words of the trade, such as "Lapsed big spenders", where they are true."""

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Array, Ints
from explorer_core.data.purchase_log import FREQUENCY, RECENCY, SPEND, TENURE

_MOST = 0.75  # of a cluster's customers, for a word to be true of it
_RECENT = 0.25  # of the log's period: its last part, in which the active have bought and the lapsed have not
_SHORTEST = 90  # days in a log, for anyone to be called new or lapsed
_REGULAR = 4  # orders
_BIG = 1.5  # times the median spend; and a low spend is as many times less


def segment_names(
    measures: dict[str, Array], shares: dict[str, Array], labels: Ints, k: int, buyers: str = "customers"
) -> list[str]:
    """Return a name for each cluster. `measures` and `shares`, by a category's value, have a number a customer."""
    recency, frequency, tenure = (measures[name] for name in (RECENCY, FREQUENCY, TENURE))
    spend = measures.get(SPEND, np.zeros(len(labels)))  # with no amounts, nobody is a big or a low spender
    recent, usual = _RECENT * tenure.max(), np.median(spend)
    states = {"new": tenure <= recent, "active": recency <= recent, "lapsed": recency > recent}
    habits = {
        "big spenders": (spend > _BIG * usual) & (spend > 0),
        "regulars": (frequency >= _REGULAR) & (frequency > np.median(frequency)),
        "one-time buyers": frequency == 1,
        "low spenders": spend < usual / _BIG,
        "repeat buyers": frequency > 1,
    }
    members = [labels == j for j in range(k)]

    def true_of(own: np.ndarray, words: dict[str, np.ndarray], otherwise: str = "") -> str:
        return next((word for word, holds in words.items() if own.any() and holds[own].mean() >= _MOST), otherwise)

    names = []
    for own in members:
        state = true_of(own, states) if tenure.max() >= _SHORTEST else ""
        leaning = true_of(own, {f", mostly {value}": share > 0.5 for value, share in shares.items()})
        name = f"{state} {true_of(own, habits, buyers)}{leaning}".strip() if own.any() else "empty"
        names.append(name[0].upper() + name[1:])
    return [_told_apart(name, j, names, members, measures) for j, name in enumerate(names)]


def _told_apart(name: str, j: int, names: list[str], members: list[np.ndarray], measures: dict[str, Array]) -> str:
    """Return a name that other clusters share with the median of the measure in which they differ most."""
    twins = [own for own, other in zip(members, names, strict=True) if other == name and own.any()]
    if len(twins) < 2:
        return name
    wordings = {SPEND: "about {} spent", FREQUENCY: "about {} orders", RECENCY: "about {} days ago"}

    def least_gap(measure: str) -> float:
        values = np.arcsinh(measures[measure])
        return np.diff(np.sort([np.median(values[own]) for own in twins])).min() / (values.std() or 1)

    measure = max((name for name in wordings if name in measures), key=least_gap)
    median = phrases.number(float(np.quantile(measures[measure][members[j]], 0.5, method="nearest")), 2)
    return f"{name}, {wordings[measure].format(median).replace('about 1 orders', 'about 1 order')}"
