"""The Cluster page's controls for rivals: other groupings of the rows that fit about as well as the result."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import streamlit as st

from explorer_core import phrases
from explorer_core.analysis.describe.wording import wording_of
from explorer_core.problem.clustering import Clustering
from explorer_core.runtime.jobs import Job
from explorer_core.ui import current, session
from explorer_core.ui.widgets import live, page

if TYPE_CHECKING:
    from explorer_core.analysis.uniqueness.agreement_result import Agreement
    from explorer_core.analysis.uniqueness.rivals import Rival
    from explorer_core.proofs.proof import Proof

_LOOKING = "Looking for other groupings that fit as well…"
_NOT_LOOKED = "Other groupings have not been looked for."
_WITHINS = (0.0, 0.001, 0.005, 0.01, 0.02, 0.05, 0.1)


@dataclass(frozen=True)
class Flip:
    """The rival that the stage compares with, which stays the same while the search goes on."""

    inputs: tuple[str, float]
    rival: "Rival"
    shows_rival: bool


def job_after(proof: "Job[Proof]", result: Clustering) -> "Job[Agreement] | None":
    """Return the search for rivals, which begins once the proof of the cost has ended by itself; else None."""
    waiting = (proof.running or proof.stopped) and current.agreement_so_far(result) is None
    return None if waiting or is_perfect(result) else current.agreement_job(result)


def is_perfect(result: Clustering) -> bool:
    """Return whether each cluster is one point and its copies, which no other grouping can match."""
    return result.cost == 0 and result.problem.limits is None and result.problem.metric.has_coordinates


def line(job: "Job[Agreement] | None", stopped_before: bool = False, is_brief: bool = False) -> str:
    """Say whether other groupings fit as well. If it `is_brief`, the first sentence can stand alone."""
    found = job.latest if job else None
    if not (job and found and (found.status != "open" or not job.running)):
        return _NOT_LOOKED if stopped_before and job is None else _LOOKING
    if is_brief and not found.failed and found.status == "refuted":
        return "These borders are a choice: a very different grouping fits about as well."
    if is_brief and not found.failed and found.status == "open":
        return "A search found no very different grouping that fits as well, but that is not a proof."
    return current.reworded(found.verdict)


def is_refuted(job: "Job[Agreement] | None") -> bool:
    return bool(job and job.latest and job.latest.status == "refuted")


def flip(result: Clustering) -> Flip | None:
    held = session.scratch().get("flip")
    return held if held and held.inputs == _inputs(result) else None


def flip_buttons(result: Clustering) -> None:
    now = flip(result)
    shows_rival = bool(now and now.shows_rival)
    theirs = wording_of(current.display()).show_rival
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Back to ours" if shows_rival else theirs, width="stretch", on_click=_turn, args=(result,))
        if now and shows_rival:
            st.button("Keep it", help="Results compares kept runs.", on_click=_keep, args=(now.rival,))


def controls(result: Clustering, found: "Agreement | None", offers_flip: bool) -> None:
    """Draw what counts as a rival, the certificate of agreement and, if it `offers_flip`, the way to see a rival."""
    within = session.workspace().view_options.within
    if offers_flip and found and found.rival:
        theirs = wording_of(current.display()).show_rival
        label = theirs if found.status == "refuted" else "Show the most different one found"
        st.button(label, on_click=_turn, args=(result,))
    page.setting(
        st.select_slider,
        "within",
        "A rival may fit worse by up to",
        sorted({*_WITHINS, within}),
        value=within,
        format_func=lambda share: f"{phrases.number(100 * share)}%",
    )
    page.caption("At 0%, the verdict says how far the best possible grouping can be from this one.")
    if found and found.proven:
        hint = current.label("It contains your rows, as they were clustered.")
        st.download_button("Certificate on rivals", found.certificate, "agreement.cert", help=hint, on_click="ignore")
    elif found and not found.provable:
        limits = "Rivals can be ruled out only for means, on up to 2,000 rows, and not on a map or a table."
        page.caption(current.reworded(limits))


def _inputs(result: Clustering) -> tuple[str, float]:
    return current.key_of(result), session.workspace().view_options.within


def _turn(result: Clustering) -> None:
    now = flip(result)
    found = current.agreement_so_far(result)
    if now and now.shows_rival:
        session.scratch()["flip"] = Flip(now.inputs, now.rival, False)
    elif found and found.most_different:
        session.scratch()["flip"] = Flip(_inputs(result), found.most_different, True)


def _keep(rival: "Rival") -> None:
    from explorer_core.ui.results import runs_tab

    kept = runs_tab.keep(rival.clustering, "A rival grouping")
    st.toast("Kept. The Runs tab of Results compares it." if kept else "There is no room for another kept run.")


def doubtful_rows(result: Clustering) -> np.ndarray | None:
    """Show the switch that marks rows which move in some rival. If it is on, return a mask (n,) of those so far."""
    wanted = session.workspace().view_options.mark_doubtful
    label = current.label("Mark the rows that move in a grouping that fits about as well")
    page.setting(st.toggle, "mark_doubtful", label, key="mark-doubtful", value=wanted)
    if not wanted:
        return None
    job = current.agreement_job(result)
    found = live.latest(job, "Looking for other groupings")
    marked = phrases.count(int(found.doubtful.sum()), "row")
    more = "The search goes on." if job.running else "Other rows may move in groupings that were not found."
    live.follow(job, lambda: page.caption(current.reworded(f"Marked: {marked}. {more}")))
    return found.doubtful
