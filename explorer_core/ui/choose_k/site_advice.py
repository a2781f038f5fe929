"""The line of Choose k that gives the advice of `auto` for places, sites and limits on size."""

from dataclasses import replace
from functools import partial

import streamlit as st

from explorer_core.analysis.choose_k.advice import Advice
from explorer_core.data.dataset import Dataset
from explorer_core.errors import InputError
from explorer_core.runtime.resumable import Work
from explorer_core.spec import Spec
from explorer_core.ui import current, session
from explorer_core.ui.widgets import live, page
from explorer_core.workspace.auto_k import advising_k


def show() -> None:
    dataset, now = session.dataset(), session.spec()
    inputs = dataset.key, replace(now.problem, k=1), now.search.seed
    job = live.watch("advised k", inputs, partial(_advising, dataset, now))
    with st.container(horizontal=True, vertical_alignment="center"):
        if not live.has_finished(
            job, "advised_k", "Working out the advice on k…", "Stopped before there was advice on k."
        ):
            return
        if advice := job.result:
            display = current.display()
            count = display.site.count(advice.k) if display.names_sites else f"k = {advice.k}"
            page.notice(f"The advice is {count}. {advice.reasons[advice.k]}")
            if now.k != advice.k <= session.most_clusters():
                st.button(
                    "Take this advice", "take_advised_k", on_click=partial(session.change, k=advice.k), type="primary"
                )
        else:
            page.notice("No k was found that keeps these limits.")


def _advising(dataset: Dataset, spec: Spec) -> Work[Advice | None]:
    try:
        return (yield from advising_k(dataset, spec))
    except InputError:
        return None
