"""The server's periodic clean-up: end the sessions of closed tabs, delete old work, and free memory."""

import asyncio
import ctypes
import gc
import logging
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache

from explorer_core.ui import autosave, streamlit_internals
from explorer_core.ui.session import Visit
from explorer_core.ui.streamlit_internals.downloads import DownloadKeeper

_ROUND = 10  # seconds between two looks
_PATIENCE = 3  # rounds for which a tab may be away and find its results still there. Its work is kept in any case
_LATE_CLICKS = 3  # rounds for which a download outlasts its button
_SWEEPS = _LATE_CLICKS + 2  # rounds in which memory is given back after a visit, as its jobs and downloads linger


@dataclass
class _Guest:
    visit: Visit
    session: str
    is_there: Callable[[], bool]
    close_session: Callable[[], None]
    rounds_away: int = 0


_GUESTS: dict[str, _Guest] = {}


def admit(visit: Visit) -> None:
    session = streamlit_internals.session_id()
    _GUESTS[visit.id] = _Guest(visit, session, streamlit_internals.tab_is_open(), streamlit_internals.session_closer())


def other_visits(visit: Visit) -> list[tuple[Visit, bool]]:
    """Return every other visit, with whether its tab is connected."""
    return [(guest.visit, guest.is_there()) for guest in [*_GUESTS.values()] if guest.visit is not visit]


def revoke_downloads(visit: Visit) -> None:
    """End the download addresses of all of this visitor's tabs, and have the others draw their pages again."""
    for guest in [*_GUESTS.values()]:
        if visit.autosaver and guest.visit.autosaver and guest.visit.autosaver.owner == visit.autosaver.owner:
            _downloads().revoke(guest.session)
            if guest.visit is not visit:
                streamlit_internals.rerun(guest.session)


@cache
def _downloads() -> DownloadKeeper:
    return DownloadKeeper.of_server(_LATE_CLICKS)


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    """Run the clean-up for as long as `st.App` does. By itself, Streamlit frees a session only when later ones end."""
    task = asyncio.create_task(_keep_house())
    yield
    task.cancel()


async def _keep_house() -> None:
    downloads = _downloads()
    sweeps_due = 0
    while True:
        await asyncio.sleep(_ROUND)
        stores = {autosave.MEMORY} | {
            guest.visit.autosaver.store for guest in [*_GUESTS.values()] if guest.visit.autosaver
        }
        if _end_visits():
            sweeps_due = _SWEEPS
        downloads.sweep()
        for store in stores:
            try:
                await asyncio.to_thread(store.trim, set(_GUESTS))
            except OSError as error:
                logging.getLogger(__name__).warning("Old work cannot be removed: %s", error)
        if sweeps_due:
            sweeps_due -= 1
            await asyncio.to_thread(_return_memory)
        elif _GUESTS:
            await asyncio.to_thread(gc.collect)  # Python counts objects, not bytes, and would let old tables wait


def _end_visits() -> bool:
    """End the visits whose tabs have been away too long, and return whether there were any."""
    ended = False
    for name, guest in list(_GUESTS.items()):
        guest.rounds_away = 0 if guest.is_there() else guest.rounds_away + 1
        if guest.rounds_away > _PATIENCE:
            del _GUESTS[name]
            guest.close_session()
            _downloads().revoke(guest.session)
            guest.visit.end()
            ended = True
    return ended


def _return_memory() -> None:
    """Give freed memory back to the system. Arrow and glibc both hold on to it until they are told to."""
    gc.collect()
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
