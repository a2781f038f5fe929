"""CPU seconds for the report and the slides beyond their proof, beside scikit-learn's choice of k by silhouette.

python -m benchmarks.report [--quick]
"""

import sys
import time
from collections.abc import Callable
from typing import TypeVar

from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_score
from threadpoolctl import threadpool_limits

from benchmarks.common import header, row
from explorer_core import cluster, prove
from explorer_core.analysis.choose_k.advice import UP_TO
from explorer_core.analysis.choose_k.k_scan import advised
from explorer_core.analysis.describe.description import Description
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.data.prepare import prepare
from explorer_core.export.report import report_html
from explorer_core.export.slides.deck import slides_pptx
from explorer_core.export.story.findings import Findings
from explorer_core.export.story.outline import story_of
from explorer_core.readers.table import Table
from explorer_core.spec import Preparation

T = TypeVar("T")
CASES = ((300, 5, 4), (300, 400, 4), (300, 5, 30), (20_000, 20, 5))  # rows, columns, k


def cpu(work: Callable[[], T]) -> tuple[T, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def measure(n: int, d: int, k: int) -> None:
    X, _ = make_blobs(n, d, centers=k, cluster_std=3, random_state=0)
    data = prepare(Table.from_frame({f"x{i}": column for i, column in enumerate(X.T)}, "blobs.csv"), Preparation())
    result = cluster(data.X, k)
    proof = prove(result, seconds=0.5)
    survey, advising = cpu(lambda: advised(result.problem))
    story, telling = cpu(
        lambda: story_of(Findings(PlaceDisplay(data), result, Description(data, result), proof, None, survey))
    )
    _, report = cpu(lambda: report_html(story))
    _, slides = cpu(lambda: slides_pptx(story))
    fits = (KMeans(k, n_init=10, random_state=0).fit_predict(X) for k in range(2, UP_TO + 1))
    _, peer = cpu(lambda: [silhouette_score(X, labels, sample_size=2_000, random_state=0) for labels in fits])
    whole = advising + telling + report
    row(f"{n:,} × {d}", k, *(f"{seconds:.2f}" for seconds in (advising, whole, slides, peer)), f"{whole / peer:.1f}")


if __name__ == "__main__":
    header(
        "table", "k", "advice on k", "report, with the advice", "slides add", "scikit-learn", "report ÷ scikit-learn"
    )
    with threadpool_limits(1):
        for case in CASES[:1] if "--quick" in sys.argv else CASES:
            measure(*case)
