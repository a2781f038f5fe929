"""Clusterings that are stored with the work: those that the user adopted, and those kept to compare with."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.describe.row_moves import Moves
from explorer_core.arrays import Array
from explorer_core.checker.solution_checks import check_loads
from explorer_core.data.dataset import Dataset
from explorer_core.errors import InputError
from explorer_core.problem.clustering import Clustering, Step, StepKind, StopReason
from explorer_core.problem.problem import Problem
from explorer_core.readers.file import ArrayBlob
from explorer_core.spec import Source, Spec
from explorer_core.workspace.cluster_names import ClusterNames

MOST_KEPT = 12  # each holds a number for every row


@dataclass(frozen=True)
class Run:
    """A stored clustering: the Spec that it answers, its steps' sites (steps, k, d), and each step's cost and kind.

    Under limits on size it also has their labels (steps, n) and offsets (steps, k).
    """

    spec: Spec
    sites: ArrayBlob
    steps: tuple[tuple[float, StepKind], ...]
    stop_reason: StopReason = "placed"
    notes: tuple[str, ...] = ()
    labels: ArrayBlob | None = None
    offsets: ArrayBlob | None = None

    @classmethod
    def of(cls, spec: Spec, result: Clustering) -> "Run":
        # An early step may leave a row with no route, and JSON has no number for its cost.
        result = replace(result, steps=tuple(step for step in result.steps if step.cost < np.inf) or result.steps)
        sites = ArrayBlob.of(np.array([step.sites for step in result.steps], dtype=float))
        steps = tuple((float(step.cost), step.kind) for step in result.steps)
        run = cls(spec, sites, steps, result.stop_reason, result.notes)
        if result.problem.limits is None:
            return run
        labels = ArrayBlob.of(np.array([step.labels for step in result.steps]))
        return replace(run, labels=labels, offsets=ArrayBlob.of(np.array([step.offsets for step in result.steps])))

    def clustering(self, problem: Problem) -> Clustering:
        """Rebuild the clustering. Its cost is worked out from the data, so that an edited file cannot claim another."""
        final = self.sites.array[-1]
        if not _are_allowed(problem, final):
            raise InputError("The clustering that was saved does not fit the data.")
        problem = replace(problem, k=len(final))  # which differs if the count is part of the answer
        stacked = zip(self.sites.array, self.steps, strict=True)
        steps = [Step(np.array(sites), cost, kind) for sites, (cost, kind) in stacked]
        if self.labels is not None and self.offsets is not None:
            kept = zip(steps, self.labels.array, self.offsets.array, strict=True)
            steps = [replace(step, labels=labels, offsets=offsets) for step, labels, offsets in kept]
        solution = steps[-1].solution(problem)
        if problem.limits is not None:
            check_loads(problem, problem.limits, solution.sites, solution.labels)
        steps[-1] = replace(steps[-1], cost=solution.cost)
        return Clustering(problem, solution, tuple(steps), self.stop_reason, self.notes)


def _are_allowed(problem: Problem, sites: Array) -> bool:
    if sites.shape != (len(sites) if problem.any_k else problem.k, problem.metric.site_width(problem.X.shape[1])):
        return False
    if problem.fixed is not None and not np.allclose(sites[: problem.fixed_count], problem.fixed):
        return False
    if not problem.metric.has_coordinates:
        return bool(np.isin(sites, problem.places).all())
    return np.allclose(problem.nearest_allowed(sites), sites)


@dataclass(frozen=True)
class KeptRun:
    """A clustering that the user kept to compare with later ones.

    `naming` has its clusters' names and each table row's cluster. `columns` and `scale` are those that were used.
    With its `sites` (k, d), a plan of depots can be measured again.
    """

    title: str
    spec: Spec
    naming: ClusterNames
    columns: tuple[str, ...]
    scale: str
    sites: ArrayBlob | None = None

    @classmethod
    def of(cls, title: str, spec: Spec, data: Dataset, result: Clustering, names: Sequence[str]) -> "KeptRun":
        sites = ArrayBlob.of(result.solution.sites)
        return cls(title, spec, ClusterNames.of(data, result, names), data.transform.columns, data.scale, sites)

    def has_sites_of(self, result: Clustering) -> bool:
        return self.sites == ArrayBlob.of(result.solution.sites)

    def clustering(self, data: Dataset, problem: Problem) -> Clustering:
        """Rebuild the clustering for the data and the problem of its Spec, or raise an InputError."""
        labels = self.naming.labels.array
        if self.sites is None or len(labels) != data.table.n_rows or not _are_allowed(problem, self.sites.array):
            raise InputError("The run that was kept does not fit the data.")
        sites = np.array(self.sites.array)
        if problem.limits is None:
            return Clustering.at(problem, sites)
        return Clustering.of(problem, problem.labelled(sites, labels[data.rows]))

    def is_of_the_rows_of(self, other: "KeptRun") -> bool:
        return self.is_of_table(other.spec) and len(self.naming.labels.array) == len(other.naming.labels.array)

    def is_of_table(self, spec: Spec) -> bool:
        """Return whether this run was made from the table that `spec` gives."""
        own, other = self.spec.preparation, spec.preparation
        return _content(self.spec.source) == _content(spec.source) and (own.pivot, own.per) == (other.pivot, other.per)

    def moves_to(self, later: "KeptRun") -> Moves:
        before, after = self.naming, later.naming
        return Moves(before.labels.array, after.labels.array, (len(before.names), len(after.names)))

    def changes_to(self, later: "KeptRun") -> str:
        """Return a sentence on the settings that differ between this run and a `later` one."""
        old, new = self.spec, later.spec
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
        told = replace(old.problem, k=new.problem.k, any_k=new.problem.any_k, objective=new.problem.objective)
        if (told, old.search) != (new.problem, new.search):
            changes.append("other settings of the problem or the solver")
        listed: dict[str, Any] = {"columns": None, "scale": "", "categories": (), "describe_only": ()}
        if replace(old.preparation, **listed) != replace(new.preparation, **listed):
            changes.append("the preparation of the data")
        return f"Changed since then: {'; '.join(changes)}." if changes else "The settings are the same."


def _content(source: Source) -> object:
    """Return what identifies a source's rows. A file is the same under any name, encoding or decimal mark."""
    return (source.file.blob, source.file.reading.sheet) if source.file else source
