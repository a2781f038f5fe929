"""The words for a dataset's results: `wording_of(display).headline(result)` and `.verdict(proof)`."""

from explorer_core.analysis.describe.cost_wording import CostWording
from explorer_core.analysis.describe.coverage_wording import CoverageWording
from explorer_core.analysis.describe.curve_wording import CurveWording
from explorer_core.analysis.describe.depot_wording import DepotWording
from explorer_core.analysis.describe.segment_wording import Wording
from explorer_core.analysis.describe.topics import TopicWording
from explorer_core.data.place_display import PlaceDisplay

_WORDINGS = {"segments": Wording, "topics": TopicWording, "curves": CurveWording}


def wording_of(display: PlaceDisplay) -> Wording:
    """Return the words that suit this dataset. `display` is `PlaceDisplay(dataset, unit)`.

    `.headline(result)` is a result's headline, `.verdict(proof)` and `.caveat` state a proof in the user's terms, and
    `.default_names(result)` names the clusters.
    """
    return depot_wording_of(display) if display.story == "depots" else _WORDINGS[display.story](display)


def depot_wording_of(display: PlaceDisplay) -> DepotWording:
    """Return the words for a plan of sites, which speak of what it is chosen for: trips, money or the share reached."""
    if display.options.objective == "coverage":
        return CoverageWording(display)
    return (CostWording if display.options.minimises_money else DepotWording)(display)
