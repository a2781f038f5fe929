"""`OutlierRows`: the rows that a clustering set aside, each with its nearest cluster and what makes it unusual."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer_core import phrases
from explorer_core.arrays import Ints
from explorer_core.data.dataset import Dataset
from explorer_core.data.partial_rows import with_placed
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.data.variables import Variable
from explorer_core.problem.clustering import Clustering

_SECOND_COLUMN = 0.5  # of the first one's difference from the site, from which it is named too
_LONGEST_NAME = 60


@dataclass(frozen=True, eq=False)
class OutlierRows:
    """The outliers of a `result` for this `data`. Both hold every row that is used, the partial rows too."""

    data: Dataset
    result: Clustering

    @classmethod
    def of(cls, data: Dataset, result: Clustering) -> "OutlierRows | None":
        """Return a clustering's outliers, or None if it has none."""
        return cls(*with_placed(data, result)) if len(result.outlier_rows) else None

    def __len__(self) -> int:
        return len(self.result.outlier_rows)

    @cached_property
    def points(self) -> Ints:
        """Their positions in the data, the farthest from any site first."""
        points = self.result.outlier_rows
        return points[np.argsort(-self.result.distances[points], kind="stable")]

    @property
    def share(self) -> float:
        """Their share of the rows, or of the weight."""
        problem = self.result.problem
        return float(problem.weights[self.points].sum() / problem.total_weight)

    @property
    def sentence(self) -> str:
        """For instance "9 rows are set aside, in no cluster: 2% of all."."""
        words = self.data.words
        weight = self.data.preparation.weight
        whole = phrases.quoted(words.title(weight)) if weight else "all"
        counted = f"{words.row.count(len(self))} {'is' if len(self) == 1 else 'are'}"
        return f"{counted} set aside: {phrases.share(self.share)} of {whole}."

    def total(self, variables: Sequence[Variable]) -> float:
        """Return their weighted sum over these columns. A negative value, such as a refund, counts as it is."""
        values = [self.data.values_of(variable)[self.points] for variable in variables]
        return float(np.nansum(values * self.result.problem.weights[self.points]))

    def reasons(self, points: Ints) -> list[str]:
        """Say of each of these outliers what parts it most from its nearest site."""
        data, result = self.data, self.result
        far = "No route to any site" if data.distances is not None else ""
        has_vectors = data.metric.ignores_length and data.kind.picture != "curves"  # whose single numbers say nothing
        if not data.kind.clusters_columns or has_vectors:
            usual = "Far from every site" if data.kind.picture == "places" else "Unlike every cluster"
            near = "Much weight at a fair distance"  # a heavy row can cost more than a farther one that is kept
            distances = result.distances[points]
            is_near = distances < (result.outlier_distance or 0) * (1 - 1e-6)
            near = near if result.problem.outliers >= 1 else "Among the farthest that fit into the share"
            return np.select([np.isinf(distances), is_near], [far, near], usual).tolist()
        sites = result.sites[result.nearest_labels[points]]
        differences = data.as_drawn(data.X[points]) - sites
        at_site = data.to_units(sites)
        reasons = []
        for point, difference, usual_values in zip(points, differences, at_site, strict=True):
            sizes = np.abs(difference)
            leading = [j for j in np.argsort(-sizes, kind="stable")[:2] if sizes[j] >= _SECOND_COLUMN * sizes.max()]
            by_column = {
                data.transform.features[j].column: self._trait(point, j, difference[j], usual_values[j])
                for j in leading
            }
            text = "; ".join(by_column.values())
            reasons.append(text[0].upper() + text[1:])
        return reasons

    def table(self, display: PlaceDisplay, names: Sequence[str], most: int) -> list[dict[str, str]]:
        """Return a line of written figures for each of the `most` farthest. `names` are the clusters'."""
        data, result, points = self.data, self.result, self.points[:most]
        are_places = data.kind.picture == "places"
        distances = result.distances[points] * display.per_distance
        columns = {
            data.words.row.titled.one: [phrases.label(name, _LONGEST_NAME) for name in data.row_names(points)],
            f"Nearest {display.site.one if are_places else 'cluster'}": [
                names[j] if j >= 0 and np.isfinite(distance) else ""
                for j, distance in zip(result.nearest_labels[points], distances, strict=True)
            ],
            "What is unusual": self.reasons(points),
            f"Distance ({display.unit})" if display.unit else "Distance": [
                phrases.number(distance, 3) if np.isfinite(distance) else "" for distance in distances
            ],
        }
        if data.weights is not None:
            columns["Weight"] = [phrases.number(weight) for weight in data.weights[points]]
        return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]

    def _trait(self, point: int, j: int, difference: float, at_site: float) -> str:
        """Describe a point's value in feature j, beside that of its nearest site where the two have one unit."""
        data = self.data
        feature = data.transform.features[j]
        column = phrases.quoted(data.words.title(feature.column), 40)
        if not feature.is_number:
            cell = data.table.text(feature.column, [data.rows[point]])[0].strip()
            return f"{column} is {phrases.quoted(cell, 40) if cell else 'empty'}"

        def written(value: float, digits: int) -> str:
            is_percent = feature.column in data.table.percentages
            return f"{phrases.number(100 * value, digits)}%" if is_percent else phrases.number(value, digits)

        against = "" if data.metric.ignores_length else f" against {written(round(at_site, 12), 3)}"
        return f"{'high' if difference > 0 else 'low'} {column} ({written(data.values[point, j], 5)}{against})"
