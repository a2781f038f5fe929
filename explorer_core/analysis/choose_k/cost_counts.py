"""Choose k in money: what each count of depots costs, and at which opening costs it is the cheapest."""

import math

from explorer_core import phrases
from explorer_core.analysis.choose_k.depot_counts import Gains
from explorer_core.analysis.describe.depot_wording import DepotWording
from explorer_core.data.site_costs import Bill

_DIGITS = 4  # of a percentage of the listed costs


def cheapest_count(gains: Gains) -> int:
    return min(gains.bills, key=lambda k: (gains.bills[k].total, k))


def best_between(bills: dict[int, Bill], k: int, by_share: bool) -> tuple[float, float] | None:
    """Return the least and greatest opening cost at which the plan for k is the cheapest of these, or None.

    With `by_share`, sites differ in cost, and the ends are the factors by which all their costs are multiplied.
    """

    def slope(bill: Bill) -> float:
        return bill.opening if by_share else bill.new_sites

    own, low, high = bills[k], 0.0, math.inf
    for other in bills.values():
        saved = (own.total - own.opening) - (other.total - other.opening)
        more = slope(other) - slope(own)
        if more > 0:
            low = max(low, saved / more)
        elif more < 0:
            high = min(high, saved / more)
        elif saved > 0:
            return None
    return (low, high) if low <= high else None


def cheapest(gains: Gains, wording: DepotWording) -> str:
    """Say which count costs least, and for which opening costs it does."""
    k = cheapest_count(gains)
    total = phrases.money(gains.bills[k].total)
    sentence = f"{wording.site.count(k)} {'costs' if k == 1 else 'cost'} least: {total} a year."
    span = _span(gains, k, wording)
    return f"{sentence} That count stays best at opening costs {span}." if span else sentence


def costs_table(gains: Gains, wording: DepotWording) -> list[dict[str, str]]:
    """Return a line for each count. What is not known yet is empty, and a column that is empty is left out."""
    lines = []
    parts = dict.fromkeys(name for bill in gains.bills.values() for name, amount in bill.parts.items() if amount)
    for k in gains.ks:
        bill = gains.bills.get(k)
        line = {wording.site.titled.many: f"{k} (cheapest)" if bill and k == cheapest_count(gains) else str(k)}
        line |= {name: phrases.money(bill.parts[name]) if bill else "" for name in sorted(parts)}
        line["Total"] = phrases.money(bill.total) if bill else "cannot serve" if k in gains.refusals else ""
        line["None is below"] = phrases.money(gains.bounds[k], phrases.bound) if gains.bounds.get(k) else ""
        line["Average trip"] = wording.written(gains.trips[k]) if bill else ""
        line["Best at opening costs"] = _span(gains, k, wording)
        lines.append(line)
    return [{name: line[name] for name in line if any(each[name] for each in lines)} for line in lines]


def _span(gains: Gains, k: int, wording: DepotWording) -> str:
    """Write the opening costs at which k is best, rounded inwards; "" until the counts on both sides are known."""
    given = wording.display.options.opening_cost
    settled = (j in gains.bills or j in gains.refusals or j not in gains.possible for j in (k - 1, k + 1))
    if given is None or k not in gains.bills or not all(settled):
        return ""
    if (ends := best_between(gains.bills, k, isinstance(given, str))) is None:
        return "never"

    def written(end: float, rounding: phrases.Rounding) -> str:
        return f"{rounding(100 * end, _DIGITS)}%" if isinstance(given, str) else phrases.money(end, rounding)

    low, high = written(ends[0], phrases.ceiling), written(ends[1], phrases.bound) if ends[1] < math.inf else ""
    listed = " of those listed" if isinstance(given, str) else ""
    return f"from {low} to {high}{listed}" if high else f"from {low}{listed} up"
