"""The outcome in each cluster: "Response: 25% in cluster 2, against 5% in cluster 1"."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.profile_lines import ProfileLine
from explorer_core.analysis.describe.profiles import Profiles, telling


@dataclass(frozen=True, eq=False)
class Outcome:
    """The column that the user cares about most. Its `line` has each cluster's rate or mean, and their intervals."""

    line: ProfileLine

    @property
    def label(self) -> str:
        return phrases.label(self.line.label)

    @property
    def highest(self) -> int:
        return int(np.nanargmax(self.line.means))

    @property
    def lowest(self) -> int:
        return int(np.nanargmin(self.line.means))

    def figure(self, j: int | None = None) -> str:
        """Write cluster j's rate or mean, or that of all rows."""
        return self.line.written(self.line.overall if j is None else self.line.means[j])

    def sentence(self, names: Sequence[str]) -> str:
        """State the finding, given the clusters' names."""
        subject = self.label if self.line.is_rate else f"Average {self.label}"
        subject = subject[0].upper() + subject[1:]
        if not self.line.differs:
            return f"{subject}: {self.figure()} overall, and no cluster differs by more than chance."
        high, low = (f"{self.figure(j)} in {phrases.quoted(names[j])}" for j in (self.highest, self.lowest))
        return f"{subject}: {high}, against {low}."

    @property
    def caution(self) -> str:
        """A sentence for an outcome that was itself clustered on, or ""."""
        if not self.line.variable.clustered:
            return ""
        return f"{phrases.quoted(self.line.title)} helped to form the clusters, so part of the difference is built in."


def outcome_of(profiles: Profiles) -> Outcome | None:
    """Return the outcome that the dataset's words name, if it has one and there are clusters to compare."""
    lines = profiles.columns.get(profiles.data.words.outcome)
    if not lines or profiles.result.k == 1:
        return None
    if lines[0].variable.form == "category" and len(lines) == 2:  # the rarer value is the event, as "left" is
        return Outcome(min(lines, key=lambda line: line.overall))
    if lines[0].variable.form == "ordered":  # the share at the top of the scale
        lines = [line for line in lines if line.levels[-1] == line.variable.levels[-1]]
    return Outcome(telling(lines)[0])
