"""The proof beside the stage: its verdict, its chart, its certificate, and the score of sites placed by hand."""

import re
from typing import TYPE_CHECKING, Any

import numpy as np
import streamlit as st

from explorer_core.analysis.describe.wording import wording_of
from explorer_core.problem.clustering import Clustering
from explorer_core.problem.solution import relative_gap
from explorer_core.problem.verdict import FAILED, contradicts
from explorer_core.runtime.jobs import Job
from explorer_core.spec import FILE
from explorer_core.ui import current, scene_navigation, session
from explorer_core.ui.cluster import rival_view, shape_offer
from explorer_core.ui.widgets import live, page
from explorer_core.ui.widgets.canvas import canvas

if TYPE_CHECKING:
    from explorer_core.analysis.uniqueness.agreement_result import Agreement
    from explorer_core.proofs.proof import Proof

_FIRST_SENTENCE = re.compile(r"(“[^”]*”|[^“])*?\.(?= )")  # a full stop in a quoted name ends none


def sentence(result: Clustering) -> None:
    """Show the verdict alone, tightening as the proof goes on."""
    job = current.proof_job(result)
    rivals = rival_view.job_after(job, result)
    cuts = shape_offer.cut_groups_job(result)
    live.follow([each for each in (job, rivals, cuts) if each], lambda: _say(job, rivals, cuts))


def panel(result: Clustering) -> None:
    """Show the verdict and the buttons that act on the proof.

    A sample teaches, so it has the whole verdict and the chart of the closing gap. A user's file has one sentence, and
    the rest is in a fold.
    """
    job = current.proof_job(result)
    wording = wording_of(current.display())
    offered = bool(job.latest and job.latest.improved)
    rivals = rival_view.job_after(job, result)
    cuts = shape_offer.cut_groups_job(result)
    refuted = rival_view.is_refuted(rivals)
    is_brief = session.spec().data == FILE
    jobs: list[Job[Any]] = [job, rivals] if rivals else [job]

    def draw_whole() -> None:
        _say(job, rivals, cuts)
        _chart(result, job.latest)

    def draw() -> None:
        proof = job.latest
        if (proof and proof.improved and not offered) or rival_view.is_refuted(rivals) != refuted:
            st.rerun()  # the buttons stand outside this fragment, where a click reruns the whole page
        if is_brief:
            _say(job, rivals, cuts, is_brief)
        else:
            draw_whole()

    with st.container(key="brief-verdict" if is_brief else "verdict"):
        live.follow(jobs, draw)
    has_flip = bool(rival_view.flip(result)) or (refuted and not offered and not is_brief)
    if has_flip:
        rival_view.flip_buttons(result)
    if offered:
        st.button(wording.take_better, type="primary", width="stretch", on_click=_take, args=(result,))
    if session.workspace().adopted_run:
        st.button("Back to the algorithm's run", width="stretch", on_click=current.adopt, args=(None,))
    ended = None if job.running else job.latest
    at_work = rivals if rivals and not job.running and (rivals.running or job.finished) else job
    shows_stop = not is_brief or at_work.running or at_work.stopped  # more time than usual is asked for in the fold
    with st.container(horizontal=True, gap="xsmall"):
        if shows_stop:
            live.stop_or_continue(at_work, "proof", current.MORE_SECONDS)
        details: Any = None
        if ended and not is_brief:
            details = st.popover("Certificate and rivals", key="certificate", on_change="rerun", width="stretch")
    if is_brief:
        details = page.fold("Proof and rivals", "proof-fold")
    elif job.latest:
        page.caption(wording.caveat)
    if details and details.open:
        with details:
            if is_brief:
                live.follow(jobs, draw_whole)
                page.caption(wording.caveat)
            if not shows_stop:
                live.stop_or_continue(at_work, "proof", current.MORE_SECONDS)
            if ended:
                _certificate(ended)
                rival_view.controls(result, rivals.latest if rivals else None, not has_flip)


def score(by_hand: Clustering, reported: Clustering) -> None:
    """Score the sites placed by hand against the best clustering found and the proven bound."""
    job, searched = current.proof_job(reported), current.best_clustering()
    terms = wording_of(current.display()).terms(reported.problem)
    placed = by_hand.steps[0].cost

    def draw() -> None:
        best = min(searched.cost, job.latest.best.cost if job.latest else reported.cost)
        bound = job.latest.lower_bound if job.latest else 0.0
        if contradicts(bound, min(best, by_hand.cost)):
            page.verdict(FAILED, settled=False)
            return
        points = int(100 * terms.score(placed, best) + 1e-6)
        next_step = "You match the best found." if points >= 100 else "Drag a site to raise it."
        outcome = "You beat the algorithm." if relative_gap(best, placed) > 1e-9 else next_step
        page.verdict(f"Your score: {points} of 100. {outcome}", settled=points >= 100)
        costs = {
            "Your sites": placed,
            "Swaps from there" if reported.problem.radius else "Lloyd from there": by_hand.cost,
            "Best found": best,
        }
        lines = [(name, terms.cost(cost)) for name, cost in costs.items()]
        page.figures([*lines, ("Proven bound", terms.floor(bound) if bound else "none yet")])

    live.follow(job, draw)
    page.caption(terms.scoring.format(name=terms.name))
    st.button("Back to the algorithm's run", width="stretch", on_click=current.adopt, args=(None,))
    st.button("Use my run on all pages", width="stretch", on_click=current.adopt, args=(by_hand,))


def _say(job: "Job[Proof]", rivals: "Job[Agreement] | None", cuts: Job[None] | None, is_brief: bool = False) -> None:
    """Show the verdict on the cost, and the line on whether other groupings fit as well; or, briefly, one sentence.

    With a user's own file that line leads, except for depots. The colour follows it, but is never green for clusters
    that cut through connected groups.
    """
    proof, display = job.latest, current.display()
    wording = wording_of(display)
    first = wording.verdict(proof) if proof else wording.proving
    second, settled, doubtful = "", False, False
    if proof and (proof.improved or proof.failed):
        pass  # other groupings matter only once this one stands
    elif proof and rival_view.is_perfect(proof.result):
        by_construction = proof.result.problem.metric.zero_cost
        first, settled = by_construction or first, not by_construction
    else:
        second = rival_view.line(rivals, job.stopped)
        if session.spec().data == FILE and not display.names_sites:
            first, second = rival_view.line(rivals, job.stopped, is_brief), first
        settled = bool(rivals and rivals.latest and rivals.latest.status == "proven")
        doubtful = rival_view.is_refuted(rivals) or bool(cuts and cuts.result)
    if is_brief:
        page.verdict(opening[0] if (opening := _FIRST_SENTENCE.match(first)) else first, settled, refuted=doubtful)
    else:
        caution = wording.reworded(display.dataset.metric.caution) if proof else ""
        page.verdict(first, settled, f"{second} {caution}".strip(), doubtful)


def _chart(result: Clustering, proof: "Proof | None") -> None:
    """Draw the best cost and the bound over time, unless there is no gap to close."""
    if result.cost == 0:
        return
    wording = wording_of(current.display())
    terms = wording.terms(result.problem)
    history = np.array(proof.history if proof else [(0.0, result.cost, 0.0)])
    _, best, bound = history[-1]
    chart = {"history": history, "best": f"{wording.best_label} {terms.cost(best)}", "bound": terms.floor(bound)}
    canvas("proof_chart", chart, key="closing")


@scene_navigation.taking_over()
def _take(result: Clustering) -> None:
    job = live.peek("proof", current.key_of(result))
    if job and job.latest:
        current.adopt(job.latest.best)


def _certificate(proof: "Proof") -> None:
    """Offer the certificate. It holds all the points, so it is written only at the click."""
    page.download("Download the certificate", proof.certificate, "clustering.cert")
    rows, method = session.dataset().words.row.count(len(proof.result.X)), current.reworded(proof.method)
    page.caption(
        f"It contains your {rows}, as they were clustered, and the evidence for the bound. Method: {method}."
        " Anyone can check it with: cluster-explorer verify clustering.cert"
    )
