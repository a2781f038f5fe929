"""A clustering that is kept, because solving again would not give it back."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from explorer_core.errors import InputError
from explorer_core.problem.clustering import Clustering, Step, StopReason
from explorer_core.problem.problem import Problem
from explorer_core.workspace.blobs import ArrayBlob
from explorer_core.workspace.settings import Settings


@dataclass(frozen=True)
class Run:
    """The settings that it answers, and its steps: their sites (steps, k, d), and each one's cost and kind."""

    settings: Settings
    sites: ArrayBlob
    steps: tuple[tuple[float, Literal["start", "lloyd", "search"]], ...]
    stop_reason: StopReason = "placed"
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, settings: Settings, result: Clustering) -> "Run":
        sites = ArrayBlob.of(np.array([step.sites for step in result.steps]))
        steps = tuple((float(step.cost), step.kind) for step in result.steps)
        return cls(settings, sites, steps, result.stop_reason, result.notes)

    def clustering(self, problem: Problem) -> Clustering:
        """The cost is worked out from the data, so that an edited file cannot claim another."""
        final = self.sites.array[-1]
        if final.shape != (problem.k, problem.X.shape[1]) or not np.allclose(problem.nearest_allowed(final), final):
            raise InputError("The clustering that was saved does not fit the data.")
        stacked = zip(self.sites.array, self.steps, strict=True)
        *earlier, last = (Step(np.array(sites), cost, kind) for sites, (cost, kind) in stacked)
        solution = problem.assign(last.sites)
        steps = (*earlier, replace(last, cost=solution.cost))
        return Clustering(problem, solution, steps, self.stop_reason, self.notes)
