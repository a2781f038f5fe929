"""The report's and slides' section on the rows that are set aside as outliers."""

from collections.abc import Iterator

from explorer_core.analysis.describe.outlier_rows import OutlierRows
from explorer_core.analysis.describe.total_shares import outlier_sentence
from explorer_core.export.story.findings import Findings
from explorer_core.export.story.parts import Part, TextTable

_MOST_LISTED = 10  # about a slide


def parts(findings: Findings) -> Iterator[Part]:
    """Yield the section, if there are any such rows."""
    if not (outliers := OutlierRows.of(findings.data, findings.result)):
        return
    share = outlier_sentence(segments.profiles, segments.total) if (segments := findings.segments) else ""
    lines = outliers.table(findings.display, [cell.text for cell in findings.clusters], _MOST_LISTED)
    more = f"These are the {len(lines)} farthest; the labelled rows have all." if len(lines) < len(outliers) else ""
    yield Part(
        "Set aside",
        f"{outliers.sentence} {share}".rstrip(),
        grids=[TextTable.of([*lines[0]], [[*line.values()] for line in lines], words=3)],
        notes=["They were chosen together with the sites, so that the others lie as near to theirs as can be.", more],
    )
