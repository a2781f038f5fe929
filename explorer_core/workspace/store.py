"""The store of autosaved work: for each owner, each tab's state, a list of recent work, and the blobs that these name.

A piece of recent work is named by its content, and an edit replaces the state that it began from. So two tabs that
go on from one state leave two pieces, and neither overwrites the other. Forgetting leaves a tombstone, from which
the owner's other tabs learn what to let go of.
"""

import hashlib
import secrets
import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, partial
from typing import TypeVar

from explorer_core.errors import InputError
from explorer_core.spec import DRAWING, FILE
from explorer_core.workspace import documents
from explorer_core.workspace.folders import Entry, Folder
from explorer_core.workspace.tab_state import TabState
from explorer_core.workspace.workspace import Workspace

T = TypeVar("T")

MOST_OF_A_KIND = 30  # tab states, and pieces of work of each Rank, for each owner
_TAB = "desk-"
_WORK = "work-"
_TOMBSTONE = "forgot-"
_SETTLING = 60  # seconds for which a blob may wait for its document, which another server may be about to write


class Rank(IntEnum):
    """How much a piece of work would be missed. It never makes way for work of a lower rank."""

    PLAY = 0  # a sample or a scene with other settings or sites
    AUTHORED = 1  # a drawing, or a sample with names, notes, kept runs or new data
    FILE = 2

    @classmethod
    def of(cls, work: Workspace) -> "Rank":
        if work.spec.data == FILE:
            return cls.FILE
        return cls.AUTHORED if work.spec.data == DRAWING or work.is_authored else cls.PLAY


class StoreFull(Exception):
    """The work does not fit, even in place of all the owner's older work. Nothing has changed."""


@dataclass(frozen=True)
class Recent:
    """A piece of work in the list. `outline` has everything but its blobs."""

    name: str
    saved_at: float
    outline: Workspace

    @property
    def rank(self) -> Rank:
        return Rank.of(self.outline)


def owner_of(token: str) -> str:
    """Return the folder name for a browser's token: a digest, so that a listing does not give the tokens away."""
    return f"owner-{hashlib.sha256(token.encode()).hexdigest()[:32]}"


def name_of(work: Workspace) -> str:
    return _WORK + hashlib.sha256(documents.encode(work)[0]).hexdigest()[:32]


def marks_of(work: Workspace) -> set[str]:
    """Return what a tombstone knows this work by: digests of its name and of its blobs' names."""
    return _marks([name_of(work), *documents.encode(work)[1]])


def _marks(names: Iterable[str]) -> set[str]:
    return {hashlib.sha256(name.encode()).hexdigest() for name in names}


class Store:
    """Autosaved work in a folder: at most `most_bytes` in all, and `most_bytes_each` of one owner if that is given."""

    def __init__(self, folder: Folder, most_bytes: int, most_seconds: float, most_bytes_each: int = 0) -> None:
        self._folder = folder
        self._most_bytes = most_bytes
        self._most_bytes_each = most_bytes_each or most_bytes
        self._most_seconds = most_seconds
        self._lock = threading.RLock()

    def save(self, owner: str, tab: str, tab_state: TabState, replacing: Workspace | None = None) -> list[Recent]:
        """Save a tab's state, and list its current work unless a link would bring that back.

        `replacing` is the work's earlier state, which leaves the list.
        Returns the owner's older work that made way for it. No other owner's ever does: see StoreFull.
        """
        work, name = tab_state.current, name_of(tab_state.current)
        replaced = {name_of(replacing)} - {name} if replacing else set()
        with self._lock:
            tab_state, evicted = self._make_room(owner, tab, tab_state, replaced)
            is_new = not any(self._folder.has(owner, state) for state in (name, *replaced))
            self._write(owner, _TAB + tab, tab_state)
            if work.is_own:
                self._write(owner, name, work)
            for earlier in replaced:
                self._folder.delete(owner, earlier)
            if work.is_own and (is_new or (replacing and Rank.of(replacing) != Rank.of(work))):
                alike = [old for old in self.recent(owner) if old.rank == Rank.of(work)]
                for old in [old for old in alike if old.name != name][MOST_OF_A_KIND - 1 :]:
                    self._folder.delete(owner, old.name)
                    evicted.append(old)
        return evicted

    def tab_state(self, owner: str, tab: str) -> TabState | None:
        """Return a tab's saved state, or None if it has none. Raise InputError if it cannot be read."""
        if not self._folder.has(owner, _TAB + tab):
            return None
        tab_state = self._read(owner, _TAB + tab, TabState)
        with suppress(OSError):  # saving fails too, and says so
            if (stored := self._folder.read(owner, _TAB + tab)) != documents.encode(tab_state)[0]:
                self._rename_outdated(owner, documents.blob_names(stored), {*map(name_of, tab_state.all_work)})
        return tab_state

    def work(self, owner: str, name: str) -> Workspace:
        return self._read(owner, name, Workspace)

    def recent(self, owner: str) -> list[Recent]:
        """Return the owner's recent work, the newest first, without any that this release cannot read."""
        found = []
        for entry, document in self._documents(owner):
            if entry.name.startswith(_WORK):
                with suppress(InputError):
                    found.append(Recent(entry.name, entry.saved_at, documents.decode(document, Workspace, None)))
        return found

    def forget(self, owner: str, name: str) -> None:
        """Delete this work and the blobs that no other work has, and take it out of every tab, stored or open."""
        with self._lock:
            named = {entry.name: documents.blob_names(document) for entry, document in self._documents(owner)}
            if name not in named:
                return
            blobs = named.pop(name)
            doomed = blobs.difference(*(named[other] for other in named if other.startswith(_WORK)))
            marks = _marks([name, *doomed])
            suspects = [other for other in named if named[other] & doomed or named[other] >= blobs]
            read = cache(partial(self._blob, owner))  # many tabs may hold one large file
            tabs = {path: self._tab_without(owner, path, marks, read) for path in suspects if path.startswith(_TAB)}
            unreadable = [other for other, tab_state in tabs.items() if tab_state is None and named[other] & doomed]
            for path in (name, *doomed, *unreadable):  # before any writing, as the disk may be full
                self._folder.delete(owner, path)
            self._folder.write(owner, _TOMBSTONE + secrets.token_hex(16), " ".join(marks).encode())
            for other, tab_state in tabs.items():
                if tab_state:
                    self._write(owner, other, tab_state)

    def discard(self, owner: str, name: str) -> None:
        """Take a piece of work off the list, and leave the tabs that show it alone."""
        self._folder.delete(owner, name)

    def tombstones(self, owner: str, known: Collection[str] = ()) -> dict[str, set[str]]:
        """Return the marks (see `marks_of`) on each of the owner's tombstones whose name is not `known`."""
        found = {}
        for entry in self._folder.entries(owner):
            if entry.name.startswith(_TOMBSTONE) and entry.name not in known:
                with suppress(FileNotFoundError):
                    found[entry.name] = set(self._folder.read(owner, entry.name).decode(errors="replace").split())
        return found

    def hand_over(self, owner: str, heir: str) -> None:
        """Move all of one owner's work to another."""
        with self._lock:
            for entry in sorted(self._folder.entries(owner), key=lambda entry: entry.saved_at):
                self._folder.write(heir, entry.name, self._folder.read(owner, entry.name))
                self._folder.delete(owner, entry.name)

    def trim(self, open_tabs: Collection[str] = ()) -> None:
        """Delete what is too old, each owner's surplus tab states, and unused blobs. Open tabs' states stay."""
        with self._lock:
            now = time.time()
            kept: set[tuple[str, str]] = set()
            tabs: Counter[str] = Counter()
            for entry, document in self._documents():
                is_tab = entry.name.startswith(_TAB)
                tabs[entry.owner] += is_tab
                is_surplus = is_tab and tabs[entry.owner] > MOST_OF_A_KIND
                is_old = now - entry.saved_at >= self._most_seconds
                if entry.name.removeprefix(_TAB) in open_tabs or not (is_surplus or is_old):
                    kept |= {(entry.owner, name) for name in (entry.name, *documents.blob_names(document))}
                else:
                    self._folder.delete(entry.owner, entry.name)
            for entry in self._folder.entries():
                lasts = self._most_seconds if entry.name.startswith(_TOMBSTONE) else _SETTLING
                if (entry.owner, entry.name) not in kept and now - entry.saved_at > lasts:
                    self._folder.delete(entry.owner, entry.name)

    def _rename_outdated(self, owner: str, blobs: set[str], names: set[str]) -> None:
        """Save again, under one of these `names`, the work that an earlier release wrote, and so named, differently.

        An edit could not replace it otherwise. Only work that has none but these `blobs` is read.
        """
        with self._lock:
            for entry, document in reversed(self._documents(owner)):
                if entry.name.startswith(_WORK) and entry.name not in names and documents.blob_names(document) <= blobs:
                    with suppress(InputError):
                        if (name := name_of(work := self.work(owner, entry.name))) in names:
                            self._write(owner, name, work)
                            self._folder.delete(owner, entry.name)

    def _make_room(
        self, owner: str, tab: str, tab_state: TabState, replaced: set[str]
    ) -> tuple[TabState, list[Recent]]:
        """Delete as little of the owner's older work as lets the current work in, the lowest rank and oldest first.

        Returns the tab state without the work whose blobs are gone, and what was deleted.
        """
        entries = self._folder.entries()
        sizes = {entry.name: entry.size for entry in entries if entry.owner == owner}
        others = sum(entry.size for entry in entries if entry.owner != owner)
        room = min(self._most_bytes_each, self._most_bytes - others)
        work, name = tab_state.current, name_of(tab_state.current)
        (tab_document, blobs), (document, own_blobs) = documents.encode(tab_state), documents.encode(work)
        sizes |= {blob: len(content) for blob, content in blobs.items()}
        sizes |= {_TAB + tab: len(tab_document), name: len(document)}
        if sum(size for path, size in sizes.items() if path not in replaced) <= room:
            return tab_state, []

        named = {entry.name: documents.blob_names(document) for entry, document in self._documents(owner)}
        named = {path: named[path] for path in named.keys() - replaced - {_TAB + tab}} | {name: set(own_blobs)}
        tombstones = [path for path in sizes if path.startswith(_TOMBSTONE)]

        def what_stays() -> set[str]:
            works = [path for path in named if path.startswith(_WORK)]
            needed = set().union(*(named[path] for path in works))
            return {_TAB + tab, *tombstones, *needed, *(path for path in named if named[path] <= needed)}

        older = [old for old in reversed(self.recent(owner)) if old.name in named and old.name != name]
        spare = sorted((old for old in older if old.rank <= Rank.of(work)), key=lambda old: old.rank)
        evicted = []
        while sum(sizes.get(path, 0) for path in what_stays()) > room:
            if not spare:
                raise StoreFull
            evicted.append(spare.pop(0))
            del named[evicted[-1].name]
        for old in evicted[::-1]:  # small ones may have gone in vain before a large one
            named[old.name] = documents.blob_names(self._folder.read(owner, old.name))
            if sum(sizes.get(path, 0) for path in what_stays()) <= room:
                evicted.remove(old)
            else:
                del named[old.name]
        stays = what_stays()
        for path in sizes.keys() - stays:
            self._folder.delete(owner, path)
        return tab_state.without(lambda other: not documents.encode(other)[1].keys() <= stays), evicted

    def _tab_without(self, owner: str, name: str, marks: set[str], read: Callable[[str], bytes]) -> TabState | None:
        """Return a stored tab state less the work with any of these marks; None if it has none, or is unreadable."""
        try:
            tab_state = documents.decode(self._folder.read(owner, name), TabState, read)
        except (InputError, FileNotFoundError):
            return None
        rest = tab_state.without(lambda work: not marks.isdisjoint(marks_of(work)))
        return None if rest == tab_state else rest

    def _write(self, owner: str, name: str, work: object) -> None:
        document, blobs = documents.encode(work)
        with self._lock:
            for blob, content in blobs.items():
                if not self._folder.has(owner, blob):
                    self._folder.write(owner, blob, content)
            self._folder.write(owner, name, document)

    def _read(self, owner: str, name: str, kind: type[T]) -> T:
        try:
            return documents.decode(self._folder.read(owner, name), kind, partial(self._blob, owner))
        except OSError:
            raise InputError("That work is no longer kept.") from None

    def _blob(self, owner: str, name: str) -> bytes:
        """Return a blob's bytes. Delete it if it is damaged, or it would stand in for the next upload of its file."""
        content = self._folder.read(owner, name)
        if not name.endswith(hashlib.sha256(content).hexdigest()):
            self._folder.delete(owner, name)
        return content

    def _documents(self, owner: str | None = None) -> list[tuple[Entry, bytes]]:
        """Return each stored tab state and piece of work with its bytes, the newest first."""
        found = []
        for entry in sorted(self._folder.entries(owner), key=lambda entry: -entry.saved_at):
            if entry.name.startswith((_TAB, _WORK)):
                with suppress(FileNotFoundError):
                    found.append((entry, self._folder.read(entry.owner, entry.name)))
        return found
