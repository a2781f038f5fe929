"""The clustering that the settings ask for, its clusters' names and its proof: the same on every page."""

import hashlib
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from explorer_core import phrases
from explorer_core.arrays import Array
from explorer_core.figures.scatter import scatter
from explorer_core.geometry.projection import View, sample_rows, view_of
from explorer_core.problem.clustering import Clustering, Step
from explorer_core.problem.distances import nearest
from explorer_core.problem.objectives import resolve
from explorer_core.problem.problem import Problem
from explorer_core.runtime.jobs import Job
from explorer_core.solvers.fit import fitting
from explorer_core.ui import state
from explorer_core.ui.widgets import live, page

if TYPE_CHECKING:
    from explorer_core.proofs.proof import Proof

PROOF_SECONDS = 10.0  # a proof stops by itself after this much work
MORE_SECONDS = 60.0  # and "Keep going" gives it this much more
STOPPED = "The search was stopped early: this is the best clustering that it had found."


def clustering(objective: str | None = None) -> Clustering:
    """The clustering that every page reports; or, given one of CHOICES, the best found for it on the same points.

    The page waits here, with progress and Stop if that takes a while.
    """
    now = state.settings()
    return _fit("fit", *now.problem, now.init) if objective is None else _fit(objective, *resolve(objective), None)


def best_clustering() -> Clustering:
    """The global search's answer, also when the settings ask for plain Lloyd."""
    return _fit("best", *state.settings().problem, None)


def lloyd_from(sites: Array) -> Clustering:
    """Plain Lloyd from these sites (k, d)."""
    return _fit("hand", *state.settings().problem, sites)


def adopt(better: Clustering) -> None:
    """Report this clustering from now on, for as long as the settings stay."""
    now = state.settings()
    key = _fit_key(*now.problem, now.init)
    state.shelf("fits")[key] = better, False


def seed() -> int | None:
    """The seed with which `cluster` alone gives `clustering()` again, or None if it would not."""
    now = state.settings()
    _, repeatable = state.shelf("fits").get(_fit_key(*now.problem, now.init), (None, False))
    return now.seed if repeatable and now.init is None else None


def view() -> View:
    """The usual plane for pictures of the data."""
    data = state.dataset()
    return state.remember("view", data.key, lambda: view_of(data.X, data.names))


def key_of(result: Clustering) -> str:
    """What tells this clustering of the current data from any other, for `remember` and `watch`."""
    identity = repr((state.dataset().key, result.objective, result.on_rows)).encode() + result.sites.tobytes()
    return hashlib.sha256(identity).hexdigest()


def names(result: Clustering) -> list[str]:
    """The names given to these clusters: "Cluster 1", "Cluster 2", … until then."""
    given = st.session_state.get("names", {}).get(key_of(result), [""] * result.k)
    return [name.strip() or f"Cluster {j + 1}" for j, name in enumerate(given)]


def set_names(result: Clustering, given: Sequence[str]) -> None:
    """Names belong to one clustering. They are the visitor's own work, so they outlast changes of data and k."""
    st.session_state.setdefault("names", {})[key_of(result)] = list(given)


def proof_job(result: Clustering) -> "Job[Proof]":
    """The proof of this clustering, tightening in the background."""
    from explorer_core.proofs.prover import proving

    inputs = key_of(result)
    return live.watch("proof", inputs, lambda: proving(result, seconds=PROOF_SECONDS), PROOF_SECONDS, patient=True)


def _fit_key(objective: str, on_rows: bool, init: str | Array | None) -> Hashable:
    now, start = state.settings(), init if init is None or isinstance(init, str) else init.tobytes()
    return state.dataset().key, now.k, objective, on_rows, now.seed, start


def _fit(slot: str, objective: str, on_rows: bool, init: str | Array | None) -> Clustering:
    X, now, key = state.dataset().X, state.settings(), _fit_key(objective, on_rows, init)

    def solve() -> tuple[Clustering, bool]:
        problem = Problem.checked(X, now.k, objective, on_rows)
        job = live.watch(f"fit {slot}", key, lambda: fitting(problem, now.seed, init))
        live.finish(job, partial(_progress, problem.title))
        live.drop(f"fit {slot}")
        if job.finished:
            return job.result, True
        assert job.latest is not None
        return replace(Clustering.at(problem, job.latest.sites), stop_reason="interrupted", notes=(STOPPED,)), False

    return state.remember("fits", key, solve, most=8)[0]


def _progress(problem: str, job: Job[Step], key: str) -> None:
    X, step = state.dataset().X, job.latest
    so_far = f" The lowest cost so far is {phrases.number(step.cost)}." if step else ""
    page.headline(f"Solving {problem} on {phrases.count(len(X), 'point')}: {job.worked:.0f} s.{so_far}")
    if step and job.worked > 1:  # a chart costs the browser more than a shorter wait would
        shown = X[sample_rows(len(X), 1_500)]
        picture = scatter(shown, nearest(shown, step.sites)[0], view(), step.sites, height=420)
        page.chart(picture, key)
