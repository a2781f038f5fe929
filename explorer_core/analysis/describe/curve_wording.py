"""A clustering of curves in words."""

from typing import TYPE_CHECKING

from explorer_core import phrases
from explorer_core.analysis.describe.segment_wording import Wording, explained
from explorer_core.data.kinds.curves import grouped_by
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.objectives import MEANS

if TYPE_CHECKING:
    from explorer_core.analysis.describe.profiles import Profiles


class CurveWording(Wording):
    """Speaks of curves and their form, in place of points and their directions."""

    def headline(self, result: Clustering) -> str:
        if not (result.problem.metric.ignores_length and result.problem.objective == MEANS):
            return super().headline(result)
        groups, points = phrases.count(result.k, "group explains", "groups explain"), self._points_in(result)
        return f"{groups} {phrases.share(explained(result))} of the variation in the form of the {points}."

    def description(self, profiles: "Profiles") -> tuple[str, str]:
        curves, groups = profiles.row.count(len(profiles.result.X)), phrases.count(profiles.result.k, "cluster")
        aside = f" {profiles.outliers.sentence}" if profiles.outliers else ""
        return f"{curves} in {groups}{grouped_by(profiles.data.distance)}.{aside}", super().description(profiles)[1]

    @property
    def _points(self) -> str:
        dataset = self.display.dataset
        return f"{dataset.words.row.count(len(dataset.X))} of {dataset.table.name}"
