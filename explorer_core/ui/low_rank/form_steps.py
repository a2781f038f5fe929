"""The first steps of the Low rank page: k-means in forms (1) to (6), and the way back to the sites."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from explorer_core.phrases import count, listed, number
from explorer_core.relaxations import forms
from explorer_core.ui.low_rank.partition import SHOWN_COLUMNS, Partition, chip, matrix

_NAMES = ("(1) nearest site", "(3) own mean", "(3) pairs", "(4) ½⟨D, Z⟩", "(5) ½⟨D, UUᵀ⟩", "Σ‖x‖² − (6)")
_CONSTRAINTS = r"U \ge 0,\ U^\top U = I,\ UU^\top 1 = 1"


@dataclass(frozen=True)
class LessonStep:
    """What one step of the Low rank page shows: a sentence, a formula, matrices. `other` goes to `partition.show`."""

    sentence: str
    formula: str
    matrices: list[dict[str, Any]]
    chips: list[dict[str, Any]]
    remark: str
    other: dict[str, Any] | None = None


def sites(now: Partition) -> LessonStep:
    squared = _to_means(now)
    return LessonStep(
        f"Each point pays its squared distance to the nearest site: {number(now.values[0])} in all.",
        r"(1)\quad \min_{s_1, \dots, s_k} \sum_i \min_j \|x_i - s_j\|^2",
        [
            matrix("‖xᵢ − sⱼ‖²", "point to site", squared, "point site"),
            matrix("Each row's least", "adds up to (1)", squared * np.eye(now.k)[squared.argmin(axis=1)], "point site"),
        ],
        _chips(now, 0),
        "The sites stand at the clusters' means. Point at an entry to light its point and site.",
    )


def means(now: Partition) -> LessonStep:
    members = forms.membership(now.labels)
    return LessonStep(
        "A cluster's best site is its mean, so only the partition is left to choose. "
        f"This one costs {number(now.values[1])}.",
        r"(2)\quad \text{for a fixed partition } G_1, \dots, G_k \text{, the best } s_j = \mathrm{mean}(G_j)",
        [
            matrix("The partition", "1 for a point's cluster", members, "point site"),
            matrix("To its own mean", "adds up to (3)", _to_means(now) * members, "point site"),
        ],
        _chips(now, 1),
        "Gⱼ is the set of points in cluster j. Move a point to another cluster, and every value is worked out again "
        "by its own formula.",
    )


def pairs(now: Partition) -> LessonStep:
    together = now.labels[:, None] == now.labels
    return LessonStep(
        f"The means can go too: the distances between points of one cluster give the same {number(now.values[2])}.",
        r"(3)\quad \min_{G_1, \dots, G_k} \sum_j \sum_{i \in G_j} \|x_i - \mathrm{mean}(G_j)\|^2"
        r" = \min_{G_1, \dots, G_k} \sum_j \frac{1}{2|G_j|} \sum_{a, b \in G_j} D_{ab},"
        r"\qquad D_{ab} = \|x_a - x_b\|^2",
        [_D(now), matrix("D inside the clusters", "", now.D * together)],
        _chips(now, 2),
        "Add up each cluster's block, and divide by twice its size |G|. Point at an entry to light its two points, or "
        "at a point to light its row and column.",
    )


def blocks(now: Partition) -> LessonStep:
    return LessonStep(
        f"Put the weights 1/|G| in a matrix Z. The cost, {number(now.values[3])}, is now linear in Z.",
        r"(4)\quad \min_{G_1, \dots, G_k} \tfrac12 \langle D, Z \rangle,"
        r"\qquad Z = \sum_j 1_{G_j} 1_{G_j}^\top / |G_j|",
        [_D(now), matrix("Z", "1/|G| inside a cluster", now.U @ now.U.T)],
        _chips(now, 3),
        "⟨D, Z⟩ multiplies the two matrices entry by entry, and adds up.",
    )


def low_rank(now: Partition) -> LessonStep:
    n, rank = len(now.U), np.linalg.matrix_rank(now.U @ now.U.T, hermitian=True)
    return LessonStep(
        f"Z is {n} × {n}, but has only {count(int(rank), 'different row')}: it is UUᵀ, of rank {rank}. "
        "So k-means is a search for a low-rank matrix."
        if rank < n
        else f"Z is UUᵀ, of rank k = {rank}. Each point is a cluster, so that is full rank. Try a lower k.",
        r"(5)\quad \min_U \tfrac12 \langle D, UU^\top \rangle, \qquad " + _CONSTRAINTS,
        [_D(now), *factors(now.U)],
        _chips(now, 4),
        "U has a column for each cluster, with 1/√|G| for its points. Only such a U meets all three constraints.",
    )


def gram(now: Partition) -> LessonStep:
    X, sixth = now.points.compact, now.settled(now.values[5])
    return LessonStep(
        f"The cost is Σ‖x‖² − (6) = {number((X**2).sum())} − {number(sixth)} = {number(_from_gram(now))}: "
        "the best UUᵀ is the one most like XXᵀ.",
        r"(6)\quad \max_U \langle XX^\top, UU^\top \rangle, \qquad " + _CONSTRAINTS,
        [matrix("XXᵀ", "dot products", X @ X.T), *factors(now.U)],
        _chips(now, 5),
        "X holds one point a row. An entry of D is ‖a‖² + ‖b‖² − 2 a·b, and each row of UUᵀ sums to 1: so the norms "
        "add up to Σ‖x‖² for any partition, and only the dot products are left to choose.",
    )


def back_to_sites(now: Partition) -> LessonStep:
    points = now.points
    recovered = forms.recovered_sites(points.X, now.U)
    direct = forms.means(points.X, now.labels)
    error = abs(recovered - direct).max()
    rounding = 1e-12 * abs(points.X).max()
    return LessonStep(
        f"Nothing was lost on the way: U gives back {'the site' if now.k == 1 else f'all {now.k} sites'}.",
        r"s_j = X^\top U_j \,/\, 1^\top U_j",
        [
            factors(now.U)[0],
            matrix("Sites from U", "", points.to_units(recovered)[:, :SHOWN_COLUMNS], "site feature"),
            matrix("The clusters' means", "", points.to_units(direct)[:, :SHOWN_COLUMNS], "site feature"),
        ],
        [*_chips(now, -1)[::5], chip("Largest difference of the sites", error if error > rounding else 0, True)],
        f"The sites are shown in the units of their columns: {listed(points.columns, SHOWN_COLUMNS)}.",
    )


def factors(U: np.ndarray, columns: str = "site") -> list[dict[str, Any]]:
    return [matrix("U", "", U, f"point {columns}"), matrix("UUᵀ", "", U @ U.T)]


def disagreement(now: Partition) -> str:
    """Say why the cost in form (1) is lower than in the others, or return "" if it is not."""
    if now.values[0] >= now.values[1] * (1 - 1e-9):
        return ""
    return (
        "(1) is lower than the rest, as some point is now nearer to another cluster's mean. At the optimum all agree."
    )


def _D(now: Partition) -> dict[str, Any]:
    return matrix("D", "squared distances", now.D)


def _to_means(now: Partition) -> np.ndarray:
    return cdist(now.points.compact, forms.means(now.points.compact, now.labels), "sqeuclidean")


def _from_gram(now: Partition) -> float:
    return now.settled(float(np.vdot(now.points.compact, now.points.compact)) - now.values[5])


def _chips(now: Partition, marked: int) -> list[dict[str, Any]]:
    values = [*now.values[:5], _from_gram(now)]
    return [chip(name, value, i == marked) for i, (name, value) in enumerate(zip(_NAMES, values, strict=True))]
