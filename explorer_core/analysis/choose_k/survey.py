"""Every measure over a range of k, filled in one after another."""

import time
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.choose_k.advice import Advice, advise
from explorer_core.analysis.choose_k.resampling import FEWEST_POINTS, Resampled, probe, resampling
from explorer_core.analysis.silhouette import Silhouettes, silhouettes, written
from explorer_core.arrays import Array, Ints
from explorer_core.geometry.projection import sample_rows, view_of
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.problem import Problem
from explorer_core.problem.validation import distinct_rows
from explorer_core.proofs.proof import Proof
from explorer_core.proofs.prover import proving
from explorer_core.runtime.pausing import Work, finish, repeating
from explorer_core.solvers.fit import fitting

UP_TO = 12
PICTURED = 500
MAX_FITTED = 20_000  # rows on which the sites are placed
PROOF_SECONDS = 1.5  # for each k
_BEAT = 0.1  # seconds between two states

Stage = Literal["resampling", "clustering", "proving", "done"]


@dataclass(frozen=True, eq=False)
class Fit:
    """The clustering of all rows for one k. `labels` are those of the survey's pictured points."""

    cost: float
    sites: Array = field(repr=False)
    labels: Ints = field(repr=False)
    silhouette: Silhouettes | None = field(repr=False)


@dataclass(frozen=True, eq=False)
class Survey:
    """What is known so far of each k in `ks`. `xy` (m, 2) are the rows `pictured` (m,), on the plane of the stage.

    A bound of 0 means that nothing useful was proven. `fitted` is the size of the sample, if sites were placed on one.
    """

    n: int
    ks: range
    pictured: Ints = field(repr=False)
    xy: Array = field(repr=False)
    stage: Stage = "resampling"
    measures: dict[int, Resampled] = field(default_factory=dict)
    fits: dict[int, Fit] = field(default_factory=dict)
    bounds: dict[int, float] = field(default_factory=dict)
    probed: tuple[str, ...] = ()
    fitted: int | None = None

    @cached_property
    def silhouettes(self) -> dict[int, float]:
        return {k: fit.silhouette.mean for k, fit in sorted(self.fits.items()) if fit.silhouette}

    @cached_property
    def advice(self) -> Advice | None:
        """None until resampling ends. After that its k is final, and only the silhouette is still to be heard."""
        if self.stage == "resampling":
            return None
        if len(self.ks) == 1:
            return Advice(None, "There are no groups: every row is the same point.", "")
        return advise(self.measures, self.silhouettes if self.measured else {})

    @property
    def measured(self) -> bool:
        """Whether only bounds are still to come."""
        return self.stage in ("proving", "done")

    @property
    def table(self) -> list[dict[str, str]]:
        """The numbers as people read them, a line for each k. What is not known is empty."""
        columns = {
            "k": {k: str(k) for k in self.ks},
            "Cost": {k: phrases.number(fit.cost) for k, fit in self.fits.items()},
            "Proven bound": {k: phrases.bound(bound) for k, bound in self.bounds.items() if bound},
            "Silhouette": {k: written(mean) for k, mean in self.silhouettes.items()},
            "Gap statistic": {k: f"{m.gap:z.2f} ± {m.gap_error:.2f}" for k, m in self.measures.items() if k > 1},
            "Stability": {k: f"{m.stability:z.2f}" for k, m in self.measures.items() if k > 1},
        }
        return [{name: cells.get(k, "") for name, cells in columns.items()} for k in self.ks]

    @property
    def progress(self) -> float:
        done = {"resampling": len(self.measures), "clustering": len(self.fits), "proving": len(self.bounds)}
        return done.get(self.stage, len(self.ks)) / len(self.ks)

    @property
    def notes(self) -> list[str]:
        """What was sampled."""
        notes = []
        if self.probed:
            notes.append(f"The gap statistic and stability are estimates ({', '.join(self.probed)}).")
        if sampled := [s for fit in self.fits.values() if (s := fit.silhouette) and not s.exact]:
            notes.append(f"Silhouettes are estimates from about {round(len(sampled[0].positions), -2):,} rows.")
        if self.fitted:
            notes.append(
                f"Costs and bounds are those of all {self.n:,} rows, with sites placed on a sample of {self.fitted:,}:"
                " the clustering of a k that you take may cost a little less."
            )
        return notes

    def including(self, result: Clustering, silhouette: Silhouettes | None) -> "Survey":
        """With this clustering standing for its k."""
        if result.k not in self.ks:
            return self
        fit = Fit(result.cost, result.sites, result.labels[self.pictured], silhouette)
        return replace(self, fits=self.fits | {result.k: fit})

    def proven(self, proof: Proof) -> "Survey":
        """With what `proof` adds to the bound of its k."""
        k = proof.result.k
        value = max(self.bounds.get(k, 0.0), proof.lower_bound if proof.useful else 0.0)
        return replace(self, bounds=self.bounds | {k: value})


def advice_for(X: Array) -> Advice:
    """The recommendation alone. It takes about as long for any number of rows."""
    return finish(advising(X))


def advising(X: Array) -> Work[Advice]:
    for survey in surveying(X):
        if survey.advice:
            return survey.advice
        yield
    raise AssertionError("Every survey ends with advice.")


def surveying(
    X: Array, objective: str = "means", on_rows: bool = False, seed: int = 0, up_to: int = UP_TO
) -> Generator[Survey, None, None]:
    """Resampling comes first, as it decides the advice and takes as long for any n. Then costs, then their bounds."""
    stage, due = None, 0.0
    with closing(_states(Problem.checked(X, 1, objective, on_rows), seed, up_to)) as states:
        for survey in states:
            # A job queues for its turn at every yield, and on small data the solvers yield every millisecond.
            if survey.stage != stage or time.monotonic() > due:
                yield survey
                stage, due = survey.stage, time.monotonic() + _BEAT


def _states(problem: Problem, seed: int, up_to: int) -> Generator[Survey, None, None]:
    X = problem.X
    pictured, distinct = sample_rows(len(X), PICTURED), distinct_rows(X, up_to)
    survey = Survey(len(X), range(1, len(distinct) + 1), pictured, view_of(X).project(X[pictured]))
    yield survey
    survey = yield from _resampled(survey, X)
    # A sample misses the farthest rows, and those alone decide a largest distance.
    whole = len(X) <= MAX_FITTED or problem.objective.combine == "max"
    fitted = problem if whole else problem.subset(np.union1d(sample_rows(len(X), MAX_FITTED), distinct))
    survey = replace(survey, stage="clustering", fitted=None if whole else MAX_FITTED)
    first = survey.advice.k if survey.advice else None
    order = sorted(survey.ks, key=lambda k: k != first)
    for k in order:
        yield survey
        result = yield from repeating(survey, fitting(replace(fitted, k=k), seed))
        result = result if whole else Clustering.at(replace(problem, k=k), result.sites)
        survey = survey.including(result, silhouettes(X, result.labels))
    survey = replace(survey, stage="proving")
    for k in order:
        yield survey
        for proof in _briefly_proving(Clustering.at(replace(problem, k=k), survey.fits[k].sites)):
            survey = survey.proven(proof)
            yield survey
    yield replace(survey, stage="done")


def _resampled(survey: Survey, X: Array) -> Generator[Survey, None, Survey]:
    if len(X) < FEWEST_POINTS or len(survey.ks) == 1:
        return survey
    # The seed is fixed: the advice is about the data, and should not change with the solver's seed.
    rng = np.random.default_rng(0)
    points, differences = probe(X, rng)
    survey = replace(survey, probed=tuple(differences))
    for k, measure in zip(survey.ks, resampling(points, rng), strict=False):
        survey = replace(survey, measures=survey.measures | {k: measure})
        yield survey
    return survey


def _briefly_proving(result: Clustering) -> Iterator[Proof]:
    """Only the time spent working counts: the survey may be paused for long between two steps."""
    with closing(proving(result, gap=1e-3, seconds=PROOF_SECONDS)) as proofs:
        left = PROOF_SECONDS
        while left > 0:
            start = time.monotonic()
            if (proof := next(proofs, None)) is None:
                return
            left -= time.monotonic() - start
            yield proof
