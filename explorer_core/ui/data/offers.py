"""The buttons that take an offer or a warning's remedy, take them all, and undo that."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from explorer_core import phrases
from explorer_core.data.dataset import Dataset
from explorer_core.data.missing_codes import codes_by_column
from explorer_core.data.oddities import Oddity
from explorer_core.readers.table import number_text
from explorer_core.spec import Preparation, take_fields
from explorer_core.ui import current, session
from explorer_core.ui.data import draft, side_effects
from explorer_core.ui.data.column_controls import choose, take
from explorer_core.ui.widgets import live, page
from explorer_core.workspace.offers import Offer, all_offers, changes_of, set_up_offers, taking_offers


@dataclass(frozen=True)
class _Taken:
    """A remedy that was applied, the Preparation before it, and the key of the dataset that it led to."""

    remedy: str
    before: Preparation
    key: str


def set_up(dataset: Dataset) -> bool:
    """Show the offer to measure the rows in another way, such as on a map. Return whether there is one."""
    offers = session.remember("set-up offers", dataset.key, lambda: set_up_offers(dataset))
    for offer in offers:
        with st.container(horizontal=True, vertical_alignment="center"):
            button(offer, type="secondary" if offer.alternative else "primary")
    return bool(offers)


def button(offer: Offer, **style: Any) -> None:
    """Show an offer's finding, and the button that takes it."""
    page.notice(session.dataset().words.reworded(offer.finding))
    st.button(offer.label, offer.key, on_click=_accept, args=(offer,), **style)


def take_all(dataset: Dataset) -> None:
    """Show the button that does what `suggested` does, with the k in use. One Undo takes it all back."""
    if not session.remember("any offer", dataset.key, lambda: any(not o.alternative for o in all_offers(dataset))):
        return
    before, scratch = session.workspace(), session.scratch()
    if st.button("Take all suggestions", "take_all", icon=":material/done_all:", type="tertiary"):
        scratch["taking all"] = before.spec
    if scratch.get("taking all") != before.spec:
        scratch.pop("taking all", None)
        return
    start = partial(taking_offers, before, dataset, (), keeps_k=True)
    taken = live.result("taking all", before.spec, start, "Taking the suggestions", most=1)
    del scratch["taking all"]
    session.change(spec=taken.work.spec)
    session.change(k=session.dataset().most_sites(session.spec().k))
    labels = phrases.joined([phrases.quoted(dataset.words.reworded(offer.label)) for offer in taken.offers])
    side_effects.report(f"Taken: {labels}." if labels else "No suggestion can be taken with these settings.", before)
    st.rerun()


def _accept(offer: Offer) -> None:
    changes = changes_of(offer, session.spec())
    with side_effects.announced():  # or the second change would end the sentence about the first
        if draft.propose(replace(draft.preparation(), **take_fields(Preparation, changes))):
            session.change(**changes)


def gravest(dataset: Dataset) -> None:
    """Show the gravest urgent warning, such as a −999 that could decide the clusters, with its remedy."""
    if urgent := [kind for kind, oddity in dataset.oddities.items() if oddity.urgent]:
        with st.container(horizontal=True, vertical_alignment="center"):
            page.notice(dataset.words.reworded(dataset.oddities[urgent[0]].doubt))
            remedy(dataset.oddities[urgent[0]], f"remedy_{urgent[0]}")


def found_codes(dataset: Dataset) -> None:
    """Say which numbers in the clustered columns count as missing unasked, with the way back."""
    given = dataset.preparation.column_codes
    pairs = [pair for pair in codes_by_column(dataset.preparation, dataset.table) if pair not in given]
    if found := [(name, code) for name, code in pairs if name in dataset.features]:
        codes = phrases.joined([*dict.fromkeys(number_text(code) for _, code in found)])
        columns = phrases.listed([*dict.fromkeys(name for name, _ in found)], 4)
        with st.container(horizontal=True, vertical_alignment="center"):
            page.text(f"Counted as a code for “missing”: {codes} in {columns}.")
            st.button("Use as a number", key="keep_codes", on_click=choose, kwargs={"keep_codes": True})


def remedy(oddity: Oddity, key: str) -> None:
    if oddity.remedy:
        st.button(current.label(oddity.remedy), key=key, on_click=_apply, args=(oddity,))


def undo(dataset: Dataset) -> None:
    """Show a button that undoes the latest remedy, until something else changes."""
    taken = session.scratch().get("remedy")
    if taken and taken.key == dataset.key:
        label = f"Undo “{current.label(taken.remedy)}”"
        st.button(
            label, key="undo_remedy", icon=":material/undo:", type="tertiary", on_click=take, args=(taken.before,)
        )


def _apply(oddity: Oddity) -> None:
    before = session.spec().preparation
    choose(**oddity.changes)
    if session.spec().preparation != before:
        session.scratch()["remedy"] = _Taken(oddity.remedy, before, session.dataset().key)
