"""A clustering without its outliers, for whatever describes the clusters themselves."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from explorer_core.data.partial_rows import with_placed
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.embeddings.shape import Shape
from explorer_core.problem.trimming import OUTLIER

if TYPE_CHECKING:
    from explorer_core.data.dataset import Dataset


def inliers_of(result: Clustering) -> Clustering:
    """Return the same sites and cost on only the rows that are in a cluster. It is not for solving or proving."""
    if not len(result.outlier_rows):
        return result
    kept, embedding = np.flatnonzero(result.labels != OUTLIER), result.problem.embedding
    if isinstance(embedding, Shape):
        embedding = replace(embedding, rows=embedding.rows[kept])
    problem = replace(result.problem.without_outliers().subset(kept), embedding=embedding)
    solution = replace(result.solution, labels=result.labels[kept], squared=result.solution.squared[kept])
    return replace(result, problem=problem, solution=solution)


def in_clusters(dataset: "Dataset", result: Clustering) -> "tuple[Dataset, Clustering]":
    """Return a dataset and its clustering with every row that has a cluster: the partial rows, and no outliers."""
    dataset, result = with_placed(dataset, result)
    if not len(result.outlier_rows):
        return dataset, result
    kept = result.labels != OUTLIER
    distances = None if dataset.distances is None else dataset.distances[kept]
    return replace(dataset.subset(kept, ""), notes=dataset.notes, distances=distances), inliers_of(result)
