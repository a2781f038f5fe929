"""The line of Choose k that gives the advice of `auto` for places, sites and limits on size."""

from dataclasses import replace
from functools import partial

import streamlit as st

from explorer_core.analysis.choose_k.advice import Advice
from explorer_core.data.dataset import Dataset
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.errors import InputError
from explorer_core.runtime.resumable import Work
from explorer_core.spec import Spec
from explorer_core.ui import current, next_step, session
from explorer_core.ui.widgets import live, page
from explorer_core.workspace.auto_k import advising_k


def show() -> None:
    dataset, now, display = session.dataset(), session.spec(), current.display()
    inputs = dataset.key, replace(now.problem, k=1), now.search.seed, display.unit, display.site
    job = live.watch("advised k", inputs, partial(_advising, dataset, now, display))
    with st.container(horizontal=True, vertical_alignment="center"):
        if not live.has_finished(
            job, "advised_k", "Working out the advice on k…", "Stopped before there was advice on k."
        ):
            return
        if advice := job.result:
            count = display.site.count(advice.k) if display.names_sites else f"k = {advice.k}"
            page.notice(f"The advice is {count}. {advice.reasons[advice.k]}")
            can_take = now.k != advice.k <= session.most_clusters()
            if can_take:
                st.button(
                    "Take this advice", "take_advised_k", on_click=partial(session.change, k=advice.k), type="primary"
                )
            if display.names_sites:
                next_step.from_choose_k(is_main=not can_take)
        else:
            page.notice("No k was found that keeps these limits.")


def _advising(dataset: Dataset, spec: Spec, display: PlaceDisplay) -> Work[Advice | None]:
    try:
        return (yield from advising_k(dataset, spec, display=display))
    except InputError:
        return None
