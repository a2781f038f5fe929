"""The report's and slides' section on the rows that are set aside as outliers."""

from collections.abc import Iterator

from explorer_core import phrases
from explorer_core.analysis.describe.outlier_rows import OutlierRows
from explorer_core.analysis.describe.total_shares import outlier_sentence
from explorer_core.export.story.findings import Findings
from explorer_core.export.story.parts import Part, TextTable
from explorer_core.figures.theme import numbered

_MOST_LISTED = 10
_MOST_ON_SLIDE = 6


def parts(findings: Findings) -> Iterator[Part]:
    """Yield the report's section and the slide, if there are any such rows."""
    if not (outliers := OutlierRows.of(findings.data, findings.result)):
        return
    share = outlier_sentence(segments.profiles, segments.total) if (segments := findings.segments) else ""
    lines = outliers.table(findings.display, numbered(findings.spoken_names), _MOST_LISTED)

    def notes(shown: int) -> list[str]:
        more = f"These are the {shown} farthest; the labelled file has all." * (shown < len(outliers))
        return [f"They were set aside so that the {findings.group.many} fit the others as well as can be.", more]

    grid = TextTable.of([*lines[0]], [[*line.values()] for line in lines], words=3)
    yield Part(
        "Set aside", f"{outliers.sentence} {share}".rstrip(), grids=[grid], notes=notes(len(lines)), on_slides=False
    )

    columns = [name for name in lines[0] if name != "Distance" or not segments]  # in scaled units, it tells nobody
    header = [findings.row.titled.one, f"Nearest {findings.group.one}", *columns[2:]]
    grid = TextTable.of(header, [[line[name] for name in columns] for line in lines[:_MOST_ON_SLIDE]], words=3)
    weight = findings.data.preparation.weight
    whole = phrases.quoted(findings.data.words.title(weight)) if weight else "all"
    counted = f"{findings.row.count(len(outliers))} {'is' if len(outliers) == 1 else 'are'} set aside"
    title = f"{counted}: {phrases.share(outliers.share)} of {whole}"
    yield Part(title, share, grids=[grid], notes=notes(len(grid.rows)), in_report=False)
