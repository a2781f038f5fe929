"""How well a clustering fits, in one sentence that needs no knowledge of its cost."""

from explorer_core import phrases
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.objectives import MEANS


def outcome(result: Clustering, points: str, unit: str = "") -> str:
    """`points` names them, as in "150 points of Iris". `unit` follows a distance, with its own space."""
    groups = phrases.count(result.k, "group")
    objective = result.problem.objective
    if objective == MEANS:
        verb = "explains" if result.k == 1 else "explain"
        return f"{groups} {verb} {phrases.share(explained(result))} of the variation in the {points}."
    if objective.combine == "max":
        farthest = phrases.number(result.distances.max(), 3)
        return f"In {groups}, the farthest of the {points} lies {farthest}{unit} from its site."
    average = phrases.number(result.distances.mean(), 3)
    return f"In {groups}, the {points} lie {average}{unit} from their site, on average."


def explained(result: Clustering) -> float:
    """The between-cluster share of the total sum of squares. It depends on the labels alone, not on the sites."""
    centred = result.X - result.X.mean(axis=0)
    total = (centred**2).sum()
    if total == 0:
        return 0.0
    between = sum((centred[result.labels == j].sum(axis=0) ** 2).sum() / n for j, n in enumerate(result.sizes) if n)
    return float(between / total)
