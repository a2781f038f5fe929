"""A clustering that is kept to compare later ones with. It is only its labels, so any other settings can meet it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from explorer_core import phrases
from explorer_core.analysis.describe.moves import Moves
from explorer_core.data.dataset import Dataset
from explorer_core.problem.clustering import Clustering
from explorer_core.workspace.naming import Naming
from explorer_core.workspace.settings import Settings, Source

MOST_KEPT = 12  # each holds a number for every row


@dataclass(frozen=True)
class KeptRun:
    """`naming` has its clusters' names and each table row's cluster. `columns` and `scale` are those that were used."""

    title: str
    settings: Settings
    naming: Naming
    columns: tuple[str, ...]
    scale: str

    @classmethod
    def of(cls, title: str, settings: Settings, data: Dataset, result: Clustering, names: Sequence[str]) -> "KeptRun":
        return cls(title, settings, Naming.of(data, result, names), data.transform.columns, data.scale)

    def is_of_the_rows_of(self, other: "KeptRun") -> bool:
        return self.is_of_table(other.settings) and len(self.naming.labels.array) == len(other.naming.labels.array)

    def is_of_table(self, settings: Settings) -> bool:
        """Whether it was made from the table that these settings give."""
        own = self.settings
        return _content(own.source) == _content(settings.source) and own.choices.pivot == settings.choices.pivot

    def moves_to(self, later: "KeptRun") -> Moves:
        before, after = self.naming, later.naming
        return Moves(before.labels.array, after.labels.array, (len(before.names), len(after.names)))

    def changes_to(self, later: "KeptRun") -> str:
        """What was changed between the two, as a sentence."""
        old, new = self.settings, later.settings
        pairs = {
            "k": (len(self.naming.names), len(later.naming.names)),
            "the objective": (old.problem.objective, new.problem.objective),
            "the scaling": (self.scale, later.scale),
        }
        changes = [f"{what} from {was} to {now}" for what, (was, now) in pairs.items() if was != now]
        for verb, run, other in (("added", later, self), ("removed", self, later)):
            known = set(other.columns)
            if columns := [name for name in run.columns if name not in known]:
                changes.append(f"{phrases.listed(columns, 4)} {verb}")
        told = replace(old.problem, k=new.problem.k, objective=new.problem.objective)
        if (told, old.solver) != (new.problem, new.solver):
            changes.append("other settings of the problem or the solver")
        listed = {"columns": None, "scale": "", "categories": (), "describe_only": ()}
        if replace(old.choices, **listed) != replace(new.choices, **listed):  # type: ignore[arg-type]
            changes.append("the preparation of the data")
        return f"Changed since then: {'; '.join(changes)}." if changes else "The settings are the same."


def _content(source: Source) -> object:
    """A file is the same under any name, encoding or decimal mark."""
    return (source.file.blob, source.file.reading.sheet) if source.file else source
