"""Sentences on how well a clustering fits, and on the space in which it was measured."""

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.trip_lengths import longest_trips, mean_trip
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.objectives import MEANS
from explorer_core.problem.problem import Problem

_SENTENCES = {
    "cosine": "By cosine distance: costs and proofs are about the rows scaled to length 1.",
    "shape": "By shape: costs and proofs are about the unfolded space, not about your columns.",
}


def outcome(result: Clustering, points: str, unit: str = "") -> str:
    """`points` names them, as in "150 points of Iris". `unit` follows a distance, with its own space."""
    groups = phrases.count(result.k, "group")
    objective = result.problem.objective
    problem = result.problem
    if problem.stated_distance == "shape":  # its distances say nothing about the user's columns
        return f"By shape, the {points} fall into {groups}."
    if problem.stated_distance == "cosine":
        points = f"directions of the {points}"
        unit = ""
    if objective == MEANS and problem.distance == "euclidean":
        verb = "explains" if result.k == 1 else "explain"
        variation = "variation" if problem.sample_weight is None else "weighted variation"
        return f"{groups} {verb} {phrases.share(explained(result))} of the {variation} in the {points}."
    distance = phrases.number(plain_distance(result), 3)
    if objective.combine == "max":
        return f"In {groups}, the farthest of the {points} lies {distance}{unit} from its site."
    average = "on average" if problem.sample_weight is None else "on a weighted average"
    return f"In {groups}, the {points} lie {distance}{unit} from their site, {average}."


def plain_distance(result: Clustering) -> float:
    """The longest distance if that is the objective, and else the weighted mean."""
    return float(longest_trips(result).max()) if result.problem.objective.combine == "max" else mean_trip(result)


def explained(result: Clustering) -> float:
    """The between-cluster share of the weighted sum of squares. It depends on the labels alone, not on the sites."""
    weights = result.problem.weights
    centred = result.problem.X - weights @ result.problem.X / weights.sum()
    total = weights @ np.einsum("ij,ij->i", centred, centred)
    if total == 0:
        return 0.0
    clusters = [own for j in range(result.k) if weights[own := result.labels == j].any()]
    between = sum(((weights[own] @ centred[own]) ** 2).sum() / weights[own].sum() for own in clusters)
    return float(between / total)


def space_sentence(problem: Problem) -> str:
    """What must stand beside a cost or a verdict; empty if they are about the columns."""
    return _SENTENCES.get(problem.stated_distance, "")
