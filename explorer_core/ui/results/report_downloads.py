"""The report and the slides: the user's title and notes, the work that they wait for, and their buttons."""

import time
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from explorer_core import phrases
from explorer_core.analysis.choose_k.depot_counts import Gains
from explorer_core.analysis.choose_k.k_scan import KScan
from explorer_core.analysis.describe.topic_halves import SPLIT_BY_HAND
from explorer_core.analysis.describe.wording import wording_of
from explorer_core.analysis.uniqueness.agreement_result import Agreement
from explorer_core.api.exports import content, slides_pieces
from explorer_core.api.result import COUNTS_SECONDS, Result
from explorer_core.errors import InputError
from explorer_core.export.story.findings import Findings
from explorer_core.limits import MAX_NOTES, MAX_TITLE
from explorer_core.proofs.proof import Proof
from explorer_core.readers.file import File
from explorer_core.runtime.jobs import Job
from explorer_core.ui import current, session
from explorer_core.ui.choose_k.depot_count import gains_so_far
from explorer_core.ui.choose_k.group_count import survey_job, survey_so_far
from explorer_core.ui.widgets import live, page, uploads
from explorer_core.workspace.count_comparison import comparing_counts
from explorer_core.workspace.workspace import TemplateFile

# Seconds. The click that asks for a file may be the one that ends the typing of a title, which takes a rerun to arrive.
_LAST_WORDS = 0.6
_ABOUT_NOTES = "One line goes on the title slide. Several get their own slide:\nWhat we recommend\nThe first point."
_REFUSAL = "refused template"
_LOOK = 0.1  # seconds between two looks at the work, while a download waits for it


@dataclass(frozen=True)
class Sources:
    """What the files are made from. The jobs are those of the other pages, so that what they have done counts.

    `known` lacks what the jobs will give. There is no `survey` for depots, or if its advice is known already.
    The methods touch no Streamlit, as a download runs in a thread of its own.
    """

    visit: session.Visit
    solved: Result
    known: Findings
    proof: Job[Proof]
    agreement: Job[Agreement]
    survey: Job[KScan] | None
    counts: Job[Gains | None] | None

    @classmethod
    def gathered(cls, solved: Result) -> "Sources":
        known, survey, counts = solved.known_findings(neighbours=current.neighbours_so_far()), None, None
        if known.segments:
            known = replace(known, survey=survey_so_far())
            survey = None if known.survey and known.survey.advice else survey_job()
        elif gains := gains_so_far(solved.clustering):
            known = replace(known, gains=gains)
        else:
            start = partial(comparing_counts, solved.dataset, solved.spec, solved.clustering, briefly=True)
            inputs = current.key_of(solved.clustering), solved.spec.search.seed
            counts = live.watch("counts", inputs, start, COUNTS_SECONDS)
        jobs = current.proof_job(solved.clustering), current.agreement_job(solved.clustering)
        return cls(session.visit(), solved, known, *jobs, survey, counts)

    @property
    def unfinished(self) -> dict[str, Job[Any]]:
        """By what each is doing. Of the survey only the advice is needed."""
        jobs: dict[str, Job[Any]] = {}
        if self.survey and not (self.survey.latest and self.survey.latest.advice):
            jobs["choosing k"] = self.survey
        if self.counts:
            jobs["comparing counts"] = self.counts
        jobs |= {"proving": self.proof, "looking for other answers": self.agreement}
        return {doing: job for doing, job in jobs.items() if job.running}

    @property
    def latest_survey(self) -> KScan | None:
        return self.survey.latest if self.survey else self.known.survey

    def stop(self) -> None:
        for job in self.unfinished.values():
            job.stop()

    def content(self, export: str) -> bytes:
        return content(self._finished(), export)

    def short_slides(self) -> bytes:
        solved = self._finished()
        return b"".join(slides_pieces(solved.story.without_groups(), solved.work.template))

    def _finished(self) -> Result:
        """Return the result with its findings, once the work is done, stopped, or paused as the visitor has left."""
        time.sleep(_LAST_WORDS)
        while not all(job.wait(_LOOK) for job in self.unfinished.values()):
            pass
        findings = replace(self.known, proof=self.proof.latest, agreement=self.agreement.latest)
        gains = self.counts.latest if self.counts else self.known.gains
        findings = replace(findings, survey=self.latest_survey, gains=gains)
        work = self.visit.tab_state.current
        return replace(self.solved, work=work, findings=findings)


def words() -> None:
    """Draw the controls for the title, the notes and the template."""
    _text_control(st.text_input, "Your title", "title", MAX_TITLE)
    with page.fold("Notes and PowerPoint template", "story-fold"):
        _text_control(partial(st.text_area, height=96, placeholder=_ABOUT_NOTES), "Your notes", "notes", MAX_NOTES)
        template = session.workspace().template
        uploads.kept_uploader("Your template (.pptx or .potx)", "story-template", template, _keep_template)
        if refusal := session.scratch().get(_REFUSAL):
            page.problem(refusal)


def progress(sources: Sources) -> None:
    live.follow(
        [sources.proof, sources.agreement], partial(_progress, sources), playing=lambda: bool(sources.unfinished)
    )


def _text_control(widget: Any, label: str, field: str, longest: int) -> None:
    text = getattr(session.workspace(), field)
    page.setting(widget, field, label, key=f"story-{field}", value=text, max_chars=longest)


def _keep_template(file: File | None) -> None:
    """Keep a template that can be used. A file that cannot leaves the earlier one in use."""
    session.scratch().pop(_REFUSAL, None)
    try:
        session.change(template=file and TemplateFile().stored(file))
    except InputError as error:
        earlier = session.workspace().template
        session.scratch()[_REFUSAL] = f"{error} The slides still use {earlier.name}." if earlier else str(error)


def _progress(sources: Sources) -> None:
    if unfinished := sources.unfinished:
        seconds = sum(job.worked for job in (sources.proof, sources.agreement, sources.survey, sources.counts) if job)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.button("Stop", icon=":material/stop:", key="story-stop", on_click=sources.stop)
            page.caption(
                f"Still {phrases.joined(list(unfinished))}: {seconds:.0f} s. A download waits for that, or for Stop."
            )
    elif sources.proof.stopped or sources.agreement.stopped:
        page.caption("Stopped early: the files say what was known by then.")
    if SPLIT_BY_HAND in sources.solved.clustering.notes:
        return
    if proof := sources.proof.latest:
        wording = wording_of(current.display())
        page.caption(wording.verdict(proof))
        if proof.improved:
            st.button(wording.take_better, key="story-better", on_click=current.adopt, args=(proof.best,))
    _offer_advised_count(sources)


def _offer_advised_count(sources: Sources) -> None:
    """Offer Choose k's count to someone who is about to present one that it does not list."""
    survey, k = sources.latest_survey, sources.solved.k
    if survey and survey.advice and k not in survey.advice.reasons:
        advised = sources.known.group.count(survey.advice.k)
        page.caption(f"Choose k advises {advised}, and these files have {k}.")
        st.button(f"Use {advised}", key="story-count", on_click=partial(session.change, k=survey.advice.k))
