"""Autosave: save a tab's work after each change, on disk or in memory, under the browser's token."""

import logging
import os
import re
import secrets
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from urllib.parse import urlsplit

from explorer_core.errors import InputError
from explorer_core.ui.allowed_hosts import is_loopback
from explorer_core.workspace.folders import DiskFolder, MemoryFolder, home, write_privately
from explorer_core.workspace.store import Recent, Store, StoreFull, marks_of
from explorer_core.workspace.tab_state import TabState
from explorer_core.workspace.workspace import Workspace

KEEP_VARIABLE = "CLUSTER_EXPLORER_KEEP_WORK"  # "1" or "0", for --keep-work and --no-keep-work
TOKEN = re.compile("[0-9a-f]{32}")

DISK_BYTES = 5 * 2**30  # a few of the largest files
DISK_DAYS = 90  # a quarterly report finds the last one's work
MEMORY_BYTES = 2**30
MEMORY_BYTES_EACH = 256 * 2**20  # so that no one visitor fills it
MEMORY_HOURS = 24  # a laptop may sleep overnight

_PROXY_HEADERS = ("x-forwarded-", "forwarded", "x-real-ip", "via")

MEMORY = Store(MemoryFolder(), MEMORY_BYTES, MEMORY_HOURS * 3600, MEMORY_BYTES_EACH)

_CHANGED = "That work was changed in other tabs. Choose again from the list."
_NO_ROOM = "There is no room to keep this work, so a reload would lose it. Use Save project, under Save and reopen."


@dataclass
class Autosaver:
    """Saves one tab's work, in `store` or, once that has failed, in memory.

    `trouble` says why the work is not kept as it should be, and `evicted` holds the older work that made way for it.
    `forgotten` holds the marks of work that was forgotten elsewhere and that this tab has yet to let go of.
    """

    store: Store
    owner: str
    tab: str
    evicted: list[Recent] = field(default_factory=list)
    forgotten: set[str] = field(default_factory=set)
    _disk_failure: str = ""
    _is_full: bool = False
    _tombstones: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.look_for_forgotten()
        self.forgotten.clear()  # the stored tab states are rid of what was forgotten before this tab came

    @property
    def trouble(self) -> str:
        return _NO_ROOM if self._is_full else self._disk_failure

    @property
    def saves_in_memory(self) -> bool:
        return self.store is MEMORY or bool(self._disk_failure)

    def save(self, tab_state: TabState, replacing: Workspace | None = None) -> None:
        if self.look_for_forgotten():
            if replacing and self.is_forgotten(replacing):
                self.forgotten |= marks_of(tab_state.current)
            replacing = None if self.is_forgotten(tab_state.current) else replacing
            tab_state = tab_state.without(self.is_forgotten)
        try:
            self.evicted += (MEMORY if self.saves_in_memory else self.store).save(
                self.owner, self.tab, tab_state, replacing
            )
            self._is_full = False
        except StoreFull:
            self._is_full = tab_state.current.is_own
        except OSError as error:
            logging.getLogger(__name__).warning("Work cannot be saved on disk: %s", error)
            self._disk_failure = f"Your work cannot be saved on disk ({error.strerror}). Use Save project to keep it."
            self.save(tab_state, replacing)

    def recent(self) -> list[Recent]:
        """Return the owner's work on disk and in memory, the newest first."""
        found = {recent.name: recent for store in self._stores() for recent in store.recent(self.owner)}
        return sorted(found.values(), key=lambda recent: -recent.saved_at)

    def latest_name(self, entry: Recent, listed: Collection[Recent]) -> str:
        """Return the name under which an `entry` of the `listed` work is kept by now, as each edit renames work.

        Raise InputError if the work is gone, or if more than one piece may have come of it.
        """
        now = {recent.name: recent.outline.spec.source for recent in self.recent()}
        if entry.name in now:
            return entry.name
        new = now.keys() - {recent.name for recent in listed}
        edits = [name for name in new if now[name] == entry.outline.spec.source]
        if len(edits) != 1:
            raise InputError(_CHANGED if edits else "That work is no longer kept.")
        return edits[0]

    def work(self, name: str) -> Workspace:
        with suppress(InputError):
            return MEMORY.work(self.owner, name)
        return self.store.work(self.owner, name)

    def forget(self, name: str) -> None:
        """Delete a piece of work from disk and memory. Raise OSError if the disk cannot be written."""
        for store in self._stores():
            store.forget(self.owner, name)

    def look_for_forgotten(self) -> bool:
        """Take the marks of new tombstones into `forgotten`, and return whether it has any."""
        for store in self._stores():
            with suppress(OSError):  # saving fails too, and says so
                new = store.tombstones(self.owner, self._tombstones)
                self._tombstones.update(new)
                self.forgotten.update(*new.values())
        return bool(self.forgotten)

    def is_forgotten(self, work: Workspace) -> bool:
        return not self.forgotten.isdisjoint(marks_of(work))

    def _stores(self) -> list[Store]:
        return [MEMORY] if self.store is MEMORY else [self.store, MEMORY]


@cache
def disk() -> Store:
    return Store(DiskFolder(home() / "work"), DISK_BYTES, DISK_DAYS * 86_400)


def store_for(own_machine: bool) -> Store:
    return disk() if os.environ.get(KEEP_VARIABLE, str(int(own_machine))) == "1" else MEMORY


def is_own_machine(address: str | None, port: int, headers: Mapping[str, str]) -> bool:
    """Return whether a server on this address and port is on loopback, and this request came straight to it.

    A proxy need not add a header, but the page's origin is then the proxy's.
    """
    lowered = {name.lower(): value for name, value in headers.items()}
    if not is_loopback(address) or any(name.startswith(_PROXY_HEADERS) for name in lowered):
        return False
    origin = urlsplit(lowered.get("origin", ""))
    return is_loopback(origin.hostname) and origin.netloc.endswith(f":{port}")


def users_token() -> str:
    """Return the token of the user who started the server, which is the same on every port."""
    path = home() / "token"
    if not (path.exists() and TOKEN.fullmatch(path.read_text(errors="replace"))):
        write_privately(path, secrets.token_hex(16).encode())
    return path.read_text()
