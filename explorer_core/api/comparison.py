"""`Comparison`: what `compare` returns."""

import os
from collections.abc import Generator, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from explorer_core import phrases
from explorer_core.analysis.change.refit import Refit, refitting
from explorer_core.analysis.describe.segment_wording import Wording
from explorer_core.analysis.describe.wording import wording_of
from explorer_core.api import exports
from explorer_core.api.data_frames import cluster_series
from explorer_core.api.result import STORY_SECONDS, Result
from explorer_core.errors import InputError
from explorer_core.export.change import Change
from explorer_core.export.output_files import check_outputs, write_all
from explorer_core.export.story import change_parts
from explorer_core.export.story.parts import Part
from explorer_core.problem.argument_checks import check_seconds
from explorer_core.problem.solution import cluster_totals
from explorer_core.readers.file import File
from explorer_core.readers.table import Table
from explorer_core.runtime.resumable import last
from explorer_core.workspace.redo import Redo

# What can be written, with its endings.
OUTPUTS = {
    "labels": exports.TABLE_ENDINGS,
    "movers": exports.TABLE_ENDINGS,
    "report": exports.EXPORTS["report"].endings,
    "slides": exports.EXPORTS["slides"].endings,
}


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """New rows beside the earlier ones: who moved, what drifted, and whether the clusters still hold.

    It prints as a summary. Clusters count from 1.

    Attributes
    ----------
    sizes, drift, farther, moves, joined, left, notes
        As in `assign --json`. `moves`, `joined` and `left` are None unless the rows were matched with earlier ones.
    clusters : pandas.Series

    Examples
    --------
    >>> import pandas as pd
    >>> from explorer_core import solve
    >>> may = pd.DataFrame({"id": ["a", "b", "c", "d"], "spend": [10, 12, 90, 95]})
    >>> june = pd.DataFrame({"id": ["a", "b", "c", "e"], "spend": [11, 80, 92, 14]})
    >>> change = solve(may, 2).compare(june)
    >>> change.moves, change.joined, change.left, change.drift
    ([[1, 1], [0, 1]], 1, 1, [])
    >>> change.movers()[["id", "move", "moved_by"]].values.tolist()
    [['b', 'clear', 'spend: 12 → 80']]
    >>> change.redo().sizes
    [2, 2]
    """

    posed: Redo
    frame: Any = None  # the user's DataFrame, if it has the rows that were labelled
    refits: dict[float, Refit] = field(default_factory=dict)  # by the proof's seconds, the latest last

    @property
    def change(self) -> Change:
        return self.posed.change

    @property
    def clusters(self) -> pd.Series:
        """Each new row's cluster from 1, or <NA>."""
        return cluster_series(self.change.assigned.labelled, self.frame)

    @property
    def sizes(self) -> list[int]:
        return cluster_totals(self.change.assigned.snapshot.labels, self.change.k).tolist()

    @property
    def drift(self) -> list[str]:
        return self.change.drifted

    @property
    def farther(self) -> bool:
        return bool(self.change.drift and self.change.drift.farther)

    @property
    def moves(self) -> list[list[int]] | None:
        return moves.counts[:-1, :-1].tolist() if (moves := self.change.transitions) else None

    @property
    def joined(self) -> int | None:
        return moves.joined if (moves := self.change.transitions) else None

    @property
    def left(self) -> int | None:
        return moves.left if (moves := self.change.transitions) else None

    @property
    def notes(self) -> list[str]:
        return [*self.change.notes, *filter(None, [self.change.unmatched])]

    def movers(self) -> pd.DataFrame:
        """Return a row for each that changed cluster: its ID, from and to, "clear" or "wobble", and what moved it."""
        return pd.DataFrame(self.change.movers())

    def keep_or_redo(self, seconds: float = STORY_SECONDS) -> str:
        """Search for new sites, prove a bound for at most this long, and say how the earlier sites compare."""
        part = self.verdict_part(seconds)
        return " ".join([part.lead, *part.points])

    def redo(self) -> Result:
        """Return the best clustering found for the new rows, with the earlier scaling, numbers and names."""
        refit = [*self.refits.values()][-1] if self.refits else self.refit(0)
        return Result(*self.posed.taking(refit), frame=self.frame)

    def save(
        self, path: str | os.PathLike[str], what: str | None = None, template: str | os.PathLike[str] | None = None
    ) -> None:
        """Write the report (.html), the slides (.pptx) or the labelled rows (.csv, .xlsx); or with `what`, "movers".

        The slides take the look of a `template`, which is a .pptx or .potx file.
        """
        path = Path(path)
        what = what or next((name for name, endings in OUTPUTS.items() if path.suffix.lower() in endings), "labels")
        if what not in OUTPUTS:
            raise InputError(f"A comparison is saved as one of {', '.join(OUTPUTS)}, not as {what!r}.")
        exports.check_ending(what, path, OUTPUTS[what])
        check_outputs([path], [])
        look = exports.template_for(what, path, template) if template else None
        write_all({path: self.pieces(what, path.suffix, template=look)})

    def __repr__(self) -> str:
        return self.text()

    # For the app and the command line

    @property
    def wording(self) -> Wording:
        return wording_of(self.posed.work.display(self.posed.dataset))

    def refitting(self, seconds: float) -> Generator[Refit | None, None, None]:
        """Return the work behind keep or redo, or raise an InputError if the fits cannot be compared."""
        return refitting(self.posed.problem, self.posed.earlier_sites, self.posed.work.spec.search.seed, seconds)

    def refit(self, seconds: float) -> Refit:
        """Search to the end, and then prove for about this long."""
        check_seconds(seconds, "a proof")
        if seconds not in self.refits:
            self.refits[seconds] = last(filter(None, self.refitting(seconds)))
        return self.refits[seconds]

    def verdict_part(self, seconds: float) -> Part:
        """Return the story's part on keep or redo, which says why not if the fits cannot be compared."""
        try:
            return change_parts.keep_or_redo(self.change, self.refit(seconds), self.wording)
        except InputError as error:
            return change_parts.not_compared(error)

    def pieces(
        self, what: str, ending: str = "", verdict: Part | None = None, template: File | None = None
    ) -> Iterable[bytes]:
        """Return the bytes of one of the OUTPUTS. A report and slides work out keep or redo unless given it."""
        if what == "labels":
            return self.change.assigned.labelled.pieces(ending.lower())
        if what == "movers":
            from explorer_core.export.csv_file import csv_pieces
            from explorer_core.export.excel_file import excel_bytes

            table = Table.from_frame(self.change.movers(), "movers")
            return [excel_bytes(table, {})] if ending.lower() == ".xlsx" else csv_pieces(table, {})
        earlier, verdict = self.posed.earlier, verdict or self.verdict_part([*self.refits, STORY_SECONDS][0])
        story = change_parts.story_of_change(self.change, verdict, earlier.title if earlier else "")
        if what == "slides":
            return exports.slides_pieces(story, template or (earlier.template if earlier else None))
        return exports.report_pieces(story)

    def facts(self) -> dict[str, Any]:
        """Return what `assign --json` prints, but for keep or redo."""
        facts = {name: getattr(self, name) for name in ("sizes", "drift", "farther", "moves", "joined", "left")}
        facts["new_values"] = dict(self.change.later.new_values)
        return {name: value for name, value in facts.items() if value is not None} | {"notes": self.notes}

    def text(self, verdict: Part | None = None, notes: Iterable[str] = ()) -> str:
        """Return the summary that is printed."""
        change = self.change
        lines = ["\n- ".join([change.assigned.sentence, *change.notes, *notes]), ""]
        lines.append(" · ".join(f"{name}: {size:,}" for name, size in zip(change.model.names, self.sizes, strict=True)))
        parts = change_parts.sizes(change), change_parts.who_moved(change), change_parts.what_drifted(change), verdict
        lines += [" ".join([part.lead, *part.points]) for part in parts if part]
        return "\n".join(phrases.printable(line) for block in lines for line in block.split("\n"))
