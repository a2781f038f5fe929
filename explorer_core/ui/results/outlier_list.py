"""Results' list of the rows that are set aside as outliers."""

import pandas as pd

from explorer_core.analysis.describe.total_shares import outlier_sentence
from explorer_core.figures.theme import numbered
from explorer_core.problem.clustering import Clustering
from explorer_core.ui import current
from explorer_core.ui.results import described
from explorer_core.ui.widgets import page

_MOST_LISTED = 200
_MOST_UNSCROLLED = 10


def show(result: Clustering) -> None:
    description = described.description(result)
    if not (outliers := description.profiles.outliers):
        return
    page.subhead(f"{outliers.sentence} {outlier_sentence(description.profiles, description.total)}".rstrip())
    lines = pd.DataFrame(outliers.table(current.display(), numbered(current.names(result)), _MOST_LISTED))
    page.table(lines, "outliers", words=3, most=_MOST_UNSCROLLED)
    more = f" These are the first {len(lines):,}; the downloads have all." if len(lines) < len(outliers) else ""
    against = " Each is set against its nearest site." if description.data.kind.clusters_columns else ""
    page.caption(f"The farthest come first.{against}{more}")
