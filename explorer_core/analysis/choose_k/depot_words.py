"""The answers of Choose k for depots, in words. Only what is proven is said without "found"."""

from explorer_core import phrases
from explorer_core.analysis.choose_k.depots import Gains, SitesNeeded
from explorer_core.analysis.describe.depots import Trips


def one_more(gains: Gains, k: int, trips: Trips, measure: str) -> str:
    """What a further depot buys, as soon as that is known. `measure` names the trip."""
    if k in gains.refusals:
        return gains.refusals[k]
    if k + 1 in gains.refusals or k + 1 not in gains.ks:
        return f"There is no room for one more depot. {gains.refusals.get(k + 1, '')}".strip()
    saving = gains.saving(k + 1)
    if saving is None:
        return ""
    now = trips.written(gains.trips[k])
    if saving <= 0:
        return f"No way was found for one more depot to shorten the {measure} of {now}."
    share = phrases.share(saving / gains.trips[k])
    return f"One more depot shortens the {measure} by {share}: from {now} to {trips.written(gains.trips[k + 1])}."


def gains_table(gains: Gains, trips: Trips, measure: str, existing: int) -> list[dict[str, str]]:
    """A line for each k. What is not known yet is empty."""
    today = gains.trips.get(existing)
    lines = []
    for k in gains.ks:
        saving = gains.saving(k)
        trip = trips.written(gains.trips[k]) if k in gains.trips else ""
        line = {
            "Depots": f"{k} (today)" if k == existing else str(k),
            measure.capitalize(): "cannot serve" if k in gains.refusals else trip,
            "None is below": trips.floor(gains.bounds[k]) if gains.bounds.get(k) else "",
            "The last one saves": "" if saving is None else trips.written(saving),
        }
        if today:
            line["Gain over today"] = phrases.share(1 - gains.trips[k] / today) if k in gains.trips else ""
        lines.append(line)
    return lines


def how_many(cover: SitesNeeded, distance: float, trips: Trips) -> str:
    """`distance` is the one that was asked for, in the problem's terms."""
    within = trips.written(distance)
    if cover.k is None:
        return f"No number is enough: one place is {trips.floor(cover.longest)} from every possible site."
    depots = phrases.count(cover.k, "depot")
    longest = trips.written(cover.longest)
    if not cover.enough:
        return f"No way was found with up to {depots}: with that many, the longest trip found is {longest}."
    found = f"{depots} can bring everyone within {within}: the longest trip is then {longest}."
    if cover.bound_for_fewer == float("inf"):
        return found
    if cover.bound_for_fewer > distance:
        return f"{found} No {cover.k - 1} can: some trip would be at least {trips.floor(cover.bound_for_fewer)}."
    return f"{found} No way was found with {cover.k - 1}, but it is not proven that there is none."
