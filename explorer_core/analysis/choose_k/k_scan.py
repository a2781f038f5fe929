"""The `choose_k` function, and the scan of a range of k behind it: measures, costs and bounds for each."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, cast

import numpy as np

from explorer_core import phrases
from explorer_core.analysis.choose_k.advice import (
    LOOK_PAST,
    ONE_POINT,
    UP_TO,
    Advice,
    advise,
    advise_on_few_rows,
    still_rising,
)
from explorer_core.analysis.choose_k.eigengap import advising_by_shape
from explorer_core.analysis.choose_k.resampling import FEWEST_POINTS, Resampled, probe, resampling
from explorer_core.analysis.silhouette import Silhouettes, silhouettes_of, written
from explorer_core.arrays import Array, Ints
from explorer_core.errors import InputError
from explorer_core.geometry.map_projection import projection_for
from explorer_core.geometry.plane_view import sample_rows, view_of
from explorer_core.problem.argument_checks import distinct_rows
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.embeddings.shape import Shape
from explorer_core.problem.objectives import MEANS
from explorer_core.problem.problem import Problem
from explorer_core.problem.validate_problem import make_problem, metric_named
from explorer_core.proofs.proof import Proof
from explorer_core.proofs.prover import proving
from explorer_core.runtime.resumable import Work, run_yielding
from explorer_core.runtime.timing import TimeBudget, throttled
from explorer_core.solvers.fit import fitting

MAX_UP_TO = 40  # past this, half of a sample of 1,000 rows has too few for each cluster
PICTURED = 500
MAX_FITTED = 20_000  # rows on which the sites are placed
PROOF_SECONDS = 1.5  # for each k
_PROOF_GAP = 1e-3  # finer than the chart can show
_BEAT = 0.1  # seconds between two states

Stage = Literal["resampling", "clustering", "proving", "done", "advised"]


@dataclass(frozen=True, eq=False)
class Fit:
    """The clustering of all rows for one k. `labels` are those of the scan's pictured points."""

    cost: float
    sites: Array = field(repr=False)
    labels: Ints = field(repr=False)
    silhouette: Silhouettes | None = field(repr=False)


@dataclass(frozen=True, eq=False)
class KScan:
    """What is known so far of each k in `ks`. `xy` (m, 2) are the rows `pictured` (m,), on the plane of the stage.

    The `advice` comes when resampling ends, and is final.
    A bound of 0 means that nothing useful was proven. `fitted` is the size of the sample, if sites were placed on one.
    Unless the problem was `plain`, its fixed sites, candidates and limits on size were left out.
    """

    n: int
    ks: range
    pictured: Ints = field(repr=False)
    xy: Array = field(repr=False)
    stage: Stage = "resampling"
    advice: Advice | None = None
    measures: dict[int, Resampled] = field(default_factory=dict)
    fits: dict[int, Fit] = field(default_factory=dict)
    bounds: dict[int, float] = field(default_factory=dict)
    probed: tuple[str, ...] = ()
    fitted: int | None = None
    plain: bool = True

    @cached_property
    def silhouettes(self) -> dict[int, float]:
        if self.stage == "advised":
            return {k: measure.silhouette for k, measure in self.measures.items() if k > 1 and k in self.ks}
        return {k: fit.silhouette.mean for k, fit in sorted(self.fits.items()) if fit.silhouette}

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
        """What was sampled or left out."""
        notes = [] if self.plain else ["Pinned sites, candidates and limits on size are left out here."]
        if self.probed:
            notes.append(f"The advice, the gap statistic and stability rest on estimates ({', '.join(self.probed)}).")
        if sampled := [s for fit in self.fits.values() if (s := fit.silhouette) and not s.exact]:
            notes.append(f"Silhouettes are estimates from about {round(len(sampled[0].positions), -2):,} rows.")
        if self.fitted:
            notes.append(
                f"Costs and bounds are those of all {self.n:,} rows, with sites placed on a sample of {self.fitted:,}:"
                " the clustering of a k that you take may fit a little better."
            )
        return notes

    @property
    def advice_only(self) -> "KScan":
        """This scan without its fits and bounds, and with the silhouettes on which the advice rests."""
        return replace(self, stage="advised", fits={}, bounds={}, fitted=None)

    def including(self, result: Clustering, silhouette: Silhouettes | None) -> "KScan":
        """Return the scan with this clustering as the fit for its k."""
        if result.k not in self.ks:
            return self
        fit = Fit(result.cost, result.solution.sites, result.labels[self.pictured], silhouette)
        return replace(self, fits=self.fits | {result.k: fit})

    def proven(self, proof: Proof) -> "KScan":
        """Return the scan with the bound that `proof` gives for its k, if that is higher."""
        k = proof.result.k
        value = max(self.bounds.get(k, 0.0), proof.lower_bound if proof.useful else 0.0)
        return replace(self, bounds=self.bounds | {k: value})


def choose_k(X: Any, objective: str = "means", distance: str = "euclidean", sample_weight: Any = None) -> Advice:
    """Advise on the number of clusters. It takes about as long for any number of rows.

    Parameters
    ----------
    X : array or DataFrame, (n, d)
        Numbers, taken as they are: nothing is scaled.
    objective, distance, sample_weight
        As for `cluster`, but not a table of distances.

    Returns
    -------
    Advice
        Has `k`, up to two `alternatives`, the `reasons` for each, and `clear`: whether the data shows real groups.

    Examples
    --------
    >>> choose_k([0, 1, 2, 50, 51, 52, 100, 101, 102]).k
    3
    """
    k = 2 if metric_named(distance).keeps_columns else 1  # every k is tried, and 1 needs no spectral embedding
    return cast(Advice, advised(make_problem(X, k, objective, distance=distance, sample_weight=sample_weight)).advice)


def advised(problem: Problem) -> KScan:
    """Run the scan of k only until it has its advice."""
    return next(scan for scan in scanning_k(problem) if scan.advice)


def scanning_k(problem: Problem, seed: int = 0, up_to: int | None = None) -> Generator[KScan, None, None]:
    """Yield a `KScan` as it fills in.

    Resampling comes first, as it decides the advice and takes as long for any n. Then costs, then their bounds. The
    problem's own k plays no part. Without `up_to`, the scan goes past UP_TO while the evidence still rises.
    """
    method = _states if problem.metric.keeps_columns else _states_by_shape
    with closing(method(problem, seed, up_to)) as states:
        # A job queues for its turn at every yield, and on small data the solvers yield every millisecond.
        yield from throttled(states, _BEAT, key=lambda scan: scan.stage)


def _states(problem: Problem, seed: int, up_to: int | None) -> Generator[KScan, None, None]:
    if not problem.metric.has_coordinates:
        raise InputError("Advice on k compares the rows' points with noise, and a table of distances has no points.")
    plain = problem.uses_only("sample_weight", "distance", "outliers")
    problem = replace(problem.without_limits(), fixed=None, candidates=None)
    X = problem.X
    pictured = sample_rows(len(X), PICTURED)
    ks = range(1, _most_sites(problem, up_to or UP_TO) + 1)
    view = projection_for(X[pictured]) if problem.metric.is_curved else view_of(X)
    scan = KScan(len(X), ks, pictured, view.project(X[pictured]), plain=plain)
    yield scan
    if len(ks) == 1:
        advice = ONE_POINT
    elif np.count_nonzero(problem.weights) < FEWEST_POINTS:
        advice = yield from run_yielding(scan, _advising_on_few_rows(problem, ks[-1]))
    else:
        scan = yield from _resampled(scan, problem, up_to or MAX_UP_TO)
        advice = advise(scan.measures)
    if up_to is None:
        # What was tried past the last k on offer came to nothing, and is not worth a fit and a proof.
        scan = replace(scan, ks=scan.ks[: max(UP_TO, max(advice.reasons) + LOOK_PAST)])
    scan = replace(scan, advice=advice)
    order = [*advice.reasons, *(k for k in scan.ks if k not in advice.reasons)]
    scan = yield from _clustered(scan, problem, seed, order)
    scan = yield from _bounded(scan, problem, order)
    yield replace(scan, stage="done")


def _states_by_shape(problem: Problem, seed: int, up_to: int | None) -> Generator[KScan, None, None]:
    """Scan k for clustering by connection. Each k has its own space, so costs do not compare and get no bounds."""
    shape = cast(Shape, problem.embedding)
    X = shape.rows
    pictured = sample_rows(len(X), PICTURED)
    possible = range(1, len(shape.held) + 1)
    scan = KScan(len(X), possible[: up_to or UP_TO], pictured, view_of(X).project(X[pictured]))
    yield scan
    advice = yield from run_yielding(scan, advising_by_shape(shape.held))
    ks = possible[: max(len(scan.ks), *advice.reasons)]
    scan = replace(scan, ks=ks, advice=advice, stage="clustering")
    for k in [*advice.reasons, *(k for k in ks if k not in advice.reasons)]:
        yield scan
        result = yield from run_yielding(scan, fitting(problem.with_k(k), seed))
        scan = scan.including(result, silhouettes_of(result))
    yield replace(scan, stage="done")


def _most_sites(problem: Problem, limit: int) -> int:
    """Return the largest k, up to a limit, at which each site has a different row that is no outlier."""
    limit = min(limit, int(np.count_nonzero(problem.weights)) - problem.outlier_budget.most_rows)
    return len(distinct_rows(problem.X[problem.counted_rows], limit))


def _advising_on_few_rows(problem: Problem, up_to: int) -> Work[Advice]:
    scores = {}
    for k in range(2, min(up_to, max(2, int(np.count_nonzero(problem.weights)) // 2)) + 1):
        result = yield from run_yielding(None, fitting(replace(problem, k=k, objective=MEANS, on_rows=False)))
        silhouette = silhouettes_of(result)
        scores[k] = silhouette.mean if silhouette else 0.0
    return advise_on_few_rows(scores)


def _resampled(scan: KScan, problem: Problem, most: int) -> Generator[KScan, None, KScan]:
    """The measures of each k in the scan, and of more, up to `most`, while the evidence still rises."""
    # The seed is fixed: the advice is about the data, and should not change with the solver's seed.
    rng = np.random.default_rng(0)
    points, differences = probe(problem, rng)
    scan = replace(scan, probed=tuple(differences))
    possible = range(1, _most_sites(problem, most) + 1)
    for k, measure in zip(possible, resampling(points, rng), strict=False):
        scan = replace(scan, ks=possible[: max(k, len(scan.ks))], measures=scan.measures | {k: measure})
        yield scan
        if k >= UP_TO and k == scan.ks[-1] and not still_rising(scan.measures):
            break
    return scan


def _clustered(scan: KScan, problem: Problem, seed: int, order: list[int]) -> Generator[KScan, None, KScan]:
    X = problem.X
    # A sample misses the farthest rows, and those alone decide a largest distance.
    whole = len(X) <= MAX_FITTED or problem.objective.combine == "max"
    fitted = problem
    if not whole:
        counted = problem.without_weightless_rows()
        rows = sample_rows(len(counted.X), MAX_FITTED)
        fitted = counted.subset(np.union1d(rows, distinct_rows(counted.X, scan.ks[-1])))
    scan = replace(scan, stage="clustering", fitted=None if whole else MAX_FITTED)
    for k in order:
        yield scan
        result = yield from run_yielding(scan, fitting(replace(fitted, k=k), seed))
        if not whole:
            result = Clustering.at(replace(problem, k=k), result.solution.sites)
        scan = scan.including(result, silhouettes_of(result))
    return scan


def _bounded(scan: KScan, problem: Problem, order: list[int]) -> Generator[KScan, None, KScan]:
    scan = replace(scan, stage="proving")
    for k in order:
        yield scan
        result = Clustering.at(replace(problem, k=k), scan.fits[k].sites)
        with closing(proving(result, gap=_PROOF_GAP, seconds=PROOF_SECONDS)) as proofs:
            for proof in TimeBudget(PROOF_SECONDS).run(proofs):
                scan = scan.proven(proof)
                yield scan
    return scan
