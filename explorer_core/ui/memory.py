"""The cap on the memory that all tabs' tables take together. A tab that would pass it is refused; no other suffers."""

import math
import os
import threading

import psutil
import streamlit as st

from explorer_core.data.generators import SHAPES
from explorer_core.errors import InputError
from explorer_core.ui import housekeeping, session, streamlit_internals
from explorer_core.ui.session import Visit
from explorer_core.ui.widgets import page
from explorer_core.workspace import documents

MEMORY_VARIABLE = "CLUSTER_EXPLORER_MAX_MEMORY"  # in GB, for --max-memory

_GB = 2**30
_SHARE_OF_MACHINE = 0.75
_BYTES_A_CELL = 60  # four tabs of 500,000 × 10 took 1,119 MB, with their results
_UNPACKED = 4  # a file that has not been read is taken for this many times its size
_SMALL = 2**22  # bytes that a tab may always have, so that the samples open on a full server
_CLAIM = "memory claim"
_LOCK = threading.Lock()


def memory_cap() -> float:
    """Return the cap, in bytes."""
    text = os.environ.get(MEMORY_VARIABLE)
    if not text:
        return _SHARE_OF_MACHINE * psutil.virtual_memory().total
    try:
        gigabytes = float(text)
    except ValueError:
        gigabytes = math.nan
    if not gigabytes > 0:
        raise InputError(f"The cap on memory is a number of GB above 0, not {text!r}.")
    return gigabytes * _GB


def admit() -> None:
    """End the page here, with the reason, if this tab's work does not fit beside the others'."""
    visit = session.visit()
    try:
        _claim(visit, _estimate(visit))
    except InputError as error:
        release(visit)
        streamlit_internals.drop_uploads()
        page.problem(error)
        with st.container(horizontal=True):
            st.button("Try again", key="memory-again", type="primary")
            st.button("Close this table", key="memory-close", on_click=_close_table)
        st.stop()


def make_room_for_file(size: int) -> None:
    """Claim the memory to read a file of `size` bytes, or raise an InputError."""
    visit = session.visit()
    _claim(visit, _UNPACKED * size, replacing=False)


def release(visit: Visit) -> None:
    """Let go of all that the visit can read or compute again."""
    visit.drop_results()
    visit.tables, visit.dataset = {}, None
    visit.scratch[_CLAIM] = _bytes_in(visit.tab_state)


def _close_table() -> None:
    """Remove the refused table from the tab, or its source's controls would lead straight back to the refusal."""
    refused = session.spec().source
    session.set_tab_state(session.tab_state().without(lambda work: work.spec.source == refused))


def _claim(visit: Visit, needed: int, replacing: bool = True) -> None:
    """Record that the visit takes `needed` bytes, in place of its last claim or on top of it."""
    with _LOCK:
        held = visit.scratch.get(_CLAIM, 0)
        total = needed if replacing else held + needed
        if total > held and needed > _SMALL:
            cap, others = memory_cap(), housekeeping.other_visits(visit)
            if total + sum(other.scratch.get(_CLAIM, 0) for other, _ in others) > cap:
                for other, is_connected in others:
                    if not is_connected:  # such as this very tab, before a reload
                        release(other)
                free = cap - sum(other.scratch.get(_CLAIM, 0) for other, is_connected in others if is_connected)
                if total > free:
                    raise InputError(_refusal(total, max(free, 0), cap))
        visit.scratch[_CLAIM] = total


def _estimate(visit: Visit) -> int:
    """Estimate the bytes that the visit takes once the table in use has been read and clustered."""
    source = visit.tab_state.current.spec.source
    cells = visit.scratch.setdefault("cells of tables", {})  # they outlast `release`, so a refusal reads nothing twice
    cells |= {hash(read): table.n_rows * len(table.columns) for read, table in visit.tables.values()}
    if source.data in SHAPES:
        cells[hash(source)] = source.recipe.n * source.recipe.dimensions
    in_use = {hash(source), *(hash(read) for read, _ in visit.tables.values() if read.file and not source.file)}
    unread = _bytes_in(visit.tab_state.current) - (_bytes_in(source) if hash(source) in cells else 0)
    return _bytes_in(visit.tab_state) + _UNPACKED * unread + _BYTES_A_CELL * sum(cells.get(key, 0) for key in in_use)


def _bytes_in(work: object) -> int:
    return sum(map(len, documents.encode(work)[1].values()))


def _refusal(needed: float, free: float, cap: float) -> str:
    def size(count: float) -> str:
        return f"{count / _GB:.1f} GB" if count >= _GB else f"{count / 2**20:.0f} MB"

    start = f"This table needs about {size(needed)} of the server's memory"
    if needed > cap:
        return f"{start}, and the cap is {size(cap)}. Use fewer rows, or start the app with a higher --max-memory."
    return f"{start}, and other tabs leave {size(free)} of {size(cap)}. Close another tab of yours, or try again later."
