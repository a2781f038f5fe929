"""A clustering in words: the Cluster page's headline, its key to the colours, and what was clustered."""

from explorer_core import phrases
from explorer_core.problem.clustering import Clustering
from explorer_core.ui import fits, session
from explorer_core.ui.widgets import page


def headline(reported: Clustering, by_hand: Clustering | None = None) -> str:
    points = f"{phrases.count(len(reported.X), 'point')} of {session.table().name}"
    if by_hand:
        cost = phrases.number(by_hand.steps[0].cost)
        return f"With your {phrases.count(by_hand.k, 'site')}, the {points} cost {cost}."
    clusters, cost = phrases.count(reported.k, "cluster"), phrases.number(reported.cost)
    return f"{reported.problem.title} puts the {points} into {clusters}, at a cost of {cost}."


def key(result: Clustering) -> None:
    sizes = [f"{size:,}" for size in result.sizes]
    page.figures(list(zip(fits.names(result), sizes, strict=True)), clusters=True)


def source(result: Clustering) -> None:
    dataset = session.dataset()
    used, read = len(dataset.X), dataset.table.n_rows
    rows = f"{used:,} of {read:,} rows" if used < read else phrases.count(used, "row")
    scale = "unscaled" if dataset.scale == "none" else f"{dataset.scale} scaling"
    page.caption(" ".join([f"{rows}, {phrases.count(len(dataset.names), 'column')}, {scale}.", *result.notes]))
