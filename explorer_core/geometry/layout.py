"""`Layout`: where a picture puts the rows, the sites, the cells' borders and the map.

The stage, the Plotly figures, the report and the slides all draw from one. A layout never decides which cluster a
row belongs to: the `Problem` does.
"""

from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass, field

import numpy as np

from explorer_core.arrays import Array, Ints
from explorer_core.problem.clustering import Step
from explorer_core.problem.problem import Problem


@dataclass(frozen=True, eq=False)
class Layout(ABC):
    """The positions `xy` (m, 2) at which some `rows` (m,) of the data are drawn, with one scale on both axes.

    `sentence` tells the reader what kind of view it is. `axes` are the axes' titles, if they mean anything.
    `outlines` are a map's coasts and borders by layer, with a row of NaN after each line.
    """

    rows: Ints
    xy: Array
    _: KW_ONLY
    sentence: str = ""
    axes: tuple[str, str] = ("", "")
    outlines: dict[str, Array] = field(default_factory=dict)

    @abstractmethod
    def sites(self, problem: Problem, step: Step) -> Array:
        """Return the positions (k, 2) at which a step's sites are drawn."""

    def cell_borders(self, problem: Problem, step: Step, box: Array) -> list[Array]:
        """Return the lines, each (m, 2), that part the clusters within box = [x0, y0, x1, y1].

        There are none if rows would seem to lie on the wrong side of them.
        """
        return []

    def caption(self, n: int) -> str:
        """Return the sentence, with the size of the sample if the data's n rows are not all drawn."""
        sample = f"The dots are a sample of {len(self.rows):,} of the {n:,} points." if len(self.rows) < n else ""
        return f"{self.sentence} {sample}".strip()

    def dot_radii(self, problem: Problem) -> Array:
        """Return each dot's radius in pixels, (m,). Its area follows its row's weight, within sizes that read well."""
        usual = np.clip(24 / len(self.rows) ** 0.33, 1.8, 5)
        weights = problem.weights[self.rows]
        return np.clip(usual * np.sqrt(weights / (weights.mean() or 1)), 1.2, 16)
