"""The silhouette plot's numbers as a file."""

from explorer_core.analysis.silhouette import Silhouettes, written
from explorer_core.data.dataset import Dataset
from explorer_core.problem.clustering import Clustering


def silhouettes_csv(data: Dataset, result: Clustering, silhouette: Silhouettes) -> str:
    """The table's row and the cluster count from 1. Values from a sample are headed as estimates."""
    at = silhouette.positions
    lines = zip(data.rows[at] + 1, result.labels[at] + 1, map(written, silhouette.values), strict=True)
    header = "row,cluster," + ("silhouette" if silhouette.exact else "estimated_silhouette")
    return "\n".join([header, *(",".join(map(str, line)) for line in lines), ""])
