"""A clustering that is kept, because solving again would not give it back."""

from dataclasses import dataclass, replace

import numpy as np

from explorer_core.arrays import Array
from explorer_core.checker.admissible import check_loads
from explorer_core.errors import InputError
from explorer_core.problem.clustering import Clustering, Step, StepKind, StopReason
from explorer_core.problem.problem import Problem
from explorer_core.workspace.blobs import ArrayBlob
from explorer_core.workspace.settings import Settings


@dataclass(frozen=True)
class Run:
    """The settings that it answers, and its steps: their sites (steps, k, d), and each one's cost and kind.

    Under limits on size it also has their labels (steps, n) and offsets (steps, k).
    """

    settings: Settings
    sites: ArrayBlob
    steps: tuple[tuple[float, StepKind], ...]
    stop_reason: StopReason = "placed"
    notes: tuple[str, ...] = ()
    labels: ArrayBlob | None = None
    offsets: ArrayBlob | None = None

    @classmethod
    def of(cls, settings: Settings, result: Clustering) -> "Run":
        # An early step may leave a row with no route, and JSON has no number for its cost.
        result = replace(result, steps=tuple(step for step in result.steps if step.cost < np.inf) or result.steps)
        sites = ArrayBlob.of(np.array([step.sites for step in result.steps], dtype=float))
        steps = tuple((float(step.cost), step.kind) for step in result.steps)
        run = cls(settings, sites, steps, result.stop_reason, result.notes)
        if result.problem.limits is None:
            return run
        labels = ArrayBlob.of(np.array([step.labels for step in result.steps]))
        return replace(run, labels=labels, offsets=ArrayBlob.of(np.array([step.offsets for step in result.steps])))

    def clustering(self, problem: Problem) -> Clustering:
        """The cost is worked out from the data, so that an edited file cannot claim another."""
        final = self.sites.array[-1]
        if not _are_allowed(problem, final):
            raise InputError("The clustering that was saved does not fit the data.")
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
    on_table = problem.distance == "precomputed"
    if sites.shape != (problem.k, 1 if on_table else problem.X.shape[1]):
        return False
    if problem.fixed is not None and not np.allclose(sites[: problem.fixed_count], problem.fixed):
        return False
    return (
        bool(np.isin(sites, problem.places).all()) if on_table else np.allclose(problem.nearest_allowed(sites), sites)
    )
