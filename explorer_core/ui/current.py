"""The clustering that the workspace asks for, its clusters' names and its proof: the same on every page."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import streamlit as st

from explorer_core import phrases
from explorer_core.analysis.describe.wording import wording_of
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.data.user_words import Words
from explorer_core.figures.result_figure import direct_layout
from explorer_core.figures.scatter import step_figure
from explorer_core.geometry.layout import Layout
from explorer_core.geometry.neighbour_view import NeighbourView, viewing
from explorer_core.geometry.plane_view import View, view_of
from explorer_core.problem.clustering import Clustering, Step
from explorer_core.problem.problem import Problem
from explorer_core.readers.file import ArrayBlob
from explorer_core.runtime.jobs import Job
from explorer_core.solvers.fit import fitting
from explorer_core.spec import DRAWING, FILE, Spec
from explorer_core.ui import session
from explorer_core.ui.widgets import live, page
from explorer_core.workspace import cluster_names
from explorer_core.workspace.problem_builder import problem_of
from explorer_core.workspace.stored_runs import Run

if TYPE_CHECKING:
    from explorer_core.analysis.uniqueness.agreement_result import Agreement
    from explorer_core.proofs.proof import Proof

PROOF_SECONDS = 10.0  # a proof stops by itself after this much work
AGREEMENT_SECONDS = 10.0  # so does the search for other groupings, which follows it
MORE_SECONDS = 60.0  # and "Keep going" gives either this much more
STOPPED = "The search was stopped early: this is the best clustering that it had found."
_PICTURE_FIRST = 20.0  # seconds for which the proof gives way to the neighbour view, which takes 3 on an idle machine
_MOST_DRAWN_SITES = 30  # in the chart of a search's progress
_MOST_FITS = 8  # so that going back and forth between a few values of k is instant


def problem(spec: Spec | None = None) -> Problem:
    """What the workspace asks; or what these settings ask of the same data."""
    data, asked = session.dataset(), (spec or session.spec()).problem
    return session.remember("problem", (data.key, asked), lambda: problem_of(data, asked), _MOST_FITS)


def display() -> PlaceDisplay:
    return session.workspace().display(session.dataset())


def reworded(sentence: str) -> str:
    """Return one of the app's own sentences in the words for this data's rows and cost."""
    return wording_of(display()).reworded(sentence)


def label(sentence: str) -> str:
    """Return the app's own label or help for a control, with the user's noun for a row kept safe from Markdown."""
    row = session.dataset().words.row
    return Words(phrases.Noun(page.label(row.one), page.label(row.many))).reworded(sentence)


def clustering(objective: str | None = None) -> Clustering:
    """The clustering that every page reports; or, given one of CHOICES, the best found for it on the same points.

    The page waits here, with progress and Stop if that takes a while.
    """
    now = session.spec()
    if objective is not None:
        return _fit(now.changed(objective=objective, on_rows=False, start="search"))
    if not session.workspace().adopted_run and _fit(now).stop_reason == "interrupted":
        adopt(session.shelf("fit").pop((now, None)))  # no search would stop at the same place again
    taken = session.workspace().adopted_run
    result = session.remember("adopted", taken, lambda: taken.clustering(problem())) if taken else _fit(now)
    if found := _match(result):
        key = key_of(result), taken, now.search, found.order.tobytes()
        return session.remember("renumbered", key, lambda: cluster_names.renumbered(result, found.order))
    return result


def best_clustering() -> Clustering:
    """The global search's answer, whatever was adopted, and also when the settings ask for plain Lloyd."""
    now, taken = session.spec(), session.workspace().adopted_run
    if taken and taken.stop_reason == "interrupted" and now.search.init is None:
        return clustering()
    return _fit(now.changed(start="search"))


def best_so_far() -> Clustering | None:
    """The better of the search's answer and the adopted one, without starting a search."""
    searched = session.shelf("fit").get((session.spec().changed(start="search"), None))
    if searched is None:
        return None
    return min(searched, clustering(), key=lambda result: result.cost) if session.workspace().adopted_run else searched


def by_hand() -> Clustering | None:
    """Plain Lloyd from the sites placed by hand, if there are any."""
    hand = session.workspace().hand
    return _fit(session.spec(), hand) if hand else None


def adopt(result: Clustering | None) -> None:
    """Report this clustering for the present settings from now on; with None, the algorithm's own again."""
    session.edit(session.workspace().adopting(Run.of(session.spec(), result) if result else None))


def is_reproducible() -> bool:
    """Return whether `solve`, given the Spec alone, gives `clustering()` again with the same numbers."""
    now = session.spec()
    is_searched = not (session.workspace().adopted_run or now.preparation.kept_scaling or now.relocates)
    return is_searched and clustering() is _fit(now)


def view() -> View:
    """The usual plane for pictures of the data."""
    data = session.dataset()
    return session.remember("view", data.key, lambda: view_of(data.drawn, data.titles))


def layout() -> Layout:
    """Where charts draw the rows: on a map, or on the usual plane."""
    return session.remember("layout", session.dataset().key, lambda: direct_layout(display()))


def neighbour_job() -> Job[None]:
    """Its result is the NeighbourView of the data."""
    data = session.dataset()
    return live.watch("neighbours", data.key, partial(viewing, data.drawn), head_start=_PICTURE_FIRST)


def neighbours_so_far() -> NeighbourView | None:
    """What `neighbour_job` has found, without starting it."""
    job = live.peek("neighbours", session.dataset().key)
    return job.result if job else None


def await_neighbours() -> None:
    """Under a picture on the principal plane, which stands in. The page runs again when the neighbour view is there."""
    if live.follow(neighbour_job(), lambda: page.caption("Working out the neighbour view…")):
        st.rerun()


def key_of(result: Clustering) -> str:
    """What tells this clustering of the current data from any other, for `remember` and `watch`."""
    asked = replace(session.spec().problem, k=result.k, objective=result.objective, on_rows=result.on_rows)
    digest = hashlib.sha256(repr((session.dataset().key, asked)).encode() + result.solution.sites.tobytes())
    if result.problem.limits is not None:  # the same sites can share the rows in another way
        digest.update(result.labels.tobytes())
    return digest.hexdigest()


def names(result: Clustering) -> list[str]:
    """The names given to these groups of rows: until then their sites' places, or "Cluster 1", "Cluster 2", …"""
    found = _match(result)
    given = found.names if found else [""] * result.k
    return [name or usual for name, usual in zip(given, unnamed(result), strict=True)]


def unmatched_names(result: Clustering) -> str:
    """A sentence about the names that no cluster of this result has taken over, if there are any."""
    found = _match(result)
    if not (found and found.unmatched):
        return ""
    lost = phrases.listed(found.unmatched)
    return reworded(f"No cluster now has much the same rows as {lost}. The earlier settings restore every name.")


def set_names(result: Clustering, given: Sequence[str]) -> None:
    own = ["" if name == usual else name.strip() for name, usual in zip(given, unnamed(result), strict=True)]
    session.change(namings=cluster_names.renamed(session.workspace().namings, session.dataset(), result, own))


def hold_numbers(result: Clustering) -> None:
    """From here on, numbers and colours follow these groups of rows, named or not.

    A sample with no names or kept runs is left alone, so that its link gives the same colours.
    """
    work, found = session.workspace(), _match(result)
    if (work.spec.data in (FILE, DRAWING) or work.namings or work.kept_runs) and not (found and found.complete):
        session.change(namings=cluster_names.numbered(work.namings, session.dataset(), result))


def proof_job(result: Clustering) -> "Job[Proof]":
    """The proof of this clustering, tightening in the background."""
    from explorer_core.proofs.prover import proving

    inputs = key_of(result)
    return live.watch("proof", inputs, lambda: proving(result, seconds=PROOF_SECONDS), PROOF_SECONDS, head_start=0)


def agreement_job(result: Clustering) -> "Job[Agreement]":
    """The search for rivals of this clustering, and the proof that there are none, in the background."""
    from explorer_core.analysis.uniqueness.agreement_prover import agreeing

    within = session.workspace().view_options.within
    start = partial(agreeing, result, within)
    return live.watch("agreement", (key_of(result), within), start, AGREEMENT_SECONDS, head_start=0)


def agreement_so_far(result: Clustering) -> "Agreement | None":
    """What `agreement_job` has found, without starting it."""
    job = live.peek("agreement", (key_of(result), session.workspace().view_options.within))
    return job.latest if job else None


def unnamed(result: Clustering) -> list[str]:
    """What the clusters are called until the user names them."""
    return session.remember("default names", key_of(result), lambda: wording_of(display()).default_names(result), 4)


def _match(result: Clustering) -> cluster_names.Match | None:
    data, namings = session.dataset(), session.workspace().namings
    if not namings:
        return None
    return session.remember(
        "match", (key_of(result), namings), lambda: cluster_names.best_match(namings, data, result), 4
    )


def _fit(spec: Spec, hand: ArrayBlob | None = None) -> Clustering:
    asked, search = problem(spec), spec.search
    init = np.array(hand.array) if hand else search.init

    def stopped_at(step: Step) -> Clustering:
        return replace(Clustering.of(asked, step.solution(asked)), stop_reason="interrupted", notes=(STOPPED,))

    if hand and asked.any_k:
        asked = asked.with_k(len(hand.array))
    start = partial(fitting, asked, search.seed, init, relocates=spec.relocates)
    return live.result("fit", (spec, hand), start, partial(_progress, asked), stopped_at, _MOST_FITS)


def _progress(asked: Problem, job: Job[Step], key: str) -> None:
    step = job.latest
    terms = wording_of(display()).terms(asked)
    so_far = f" The {terms.name} so far is {terms.cost(step.cost)}." if step else ""
    page.headline(
        f"Solving {asked.title} on {session.dataset().words.row.count(len(asked.X))}: {job.worked:.0f} s.{so_far}"
    )
    # A chart costs the browser more than a shorter wait would, and many sites' borders take the search's time.
    if step and job.worked > 1 and len(step.sites) <= _MOST_DRAWN_SITES:
        page.chart(step_figure(layout(), asked.with_count_of(step.sites), step, height=420), key)
