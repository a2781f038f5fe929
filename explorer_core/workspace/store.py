"""Kept work. Each owner has a desk for each tab, a list of recent work, and the blobs that these name.

A piece of recent work is named by its content, and an edit replaces the state that it began from. So two tabs that
go on from one state leave two pieces, and neither overwrites the other.
"""

import hashlib
import threading
import time
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from explorer_core.errors import InputError
from explorer_core.workspace import documents
from explorer_core.workspace.desk import Desk
from explorer_core.workspace.folders import Entry, Folder
from explorer_core.workspace.workspace import Workspace

T = TypeVar("T")

MOST_OF_A_KIND = 30  # desks, and pieces of recent work, for each owner
_DESK = "desk-"
_WORK = "work-"
_SETTLING = 60  # seconds for which a blob may wait for its document, which another server may be about to write


@dataclass(frozen=True)
class Recent:
    """A piece of work in the list. `outline` has everything but its blobs."""

    name: str
    saved_at: float
    outline: Workspace


def owner_of(token: str) -> str:
    """A digest, so that a listing of the folder does not give the tokens away."""
    return f"owner-{hashlib.sha256(token.encode()).hexdigest()[:32]}"


def name_of(work: Workspace) -> str:
    return _WORK + hashlib.sha256(documents.encode(work)[0]).hexdigest()[:32]


class Store:
    def __init__(self, folder: Folder, most_bytes: int, most_seconds: float) -> None:
        self._folder = folder
        self._most_bytes = most_bytes
        self._most_seconds = most_seconds
        self._lock = threading.RLock()

    def save(self, owner: str, tab: str, desk: Desk, replacing: Workspace | None = None) -> None:
        """The desk, and its current work if a link would not bring that back. `replacing` is its earlier state."""
        name = name_of(desk.current)
        self._write(owner, _DESK + tab, desk)
        if desk.current.is_own:
            self._write(owner, name, desk.current)
        if replacing and (earlier := name_of(replacing)) != name:
            self._folder.delete(owner, earlier)

    def desk(self, owner: str, tab: str) -> Desk | None:
        """None if there is none; an InputError if there is one that cannot be read."""
        return self._read(owner, _DESK + tab, Desk) if self._folder.has(owner, _DESK + tab) else None

    def work(self, owner: str, name: str) -> Workspace:
        return self._read(owner, name, Workspace)

    def recent(self, owner: str) -> list[Recent]:
        """The newest first, without any that this release cannot read."""
        found = []
        for entry, document in self._documents(owner):
            if entry.name.startswith(_WORK):
                with suppress(InputError):
                    found.append(Recent(entry.name, entry.saved_at, documents.decode(document, Workspace, None)))
        return found

    def forget(self, owner: str, name: str) -> None:
        """This piece of work, its blobs unless other work has them too, and every desk that holds those."""
        with self._lock:
            named = {entry.name: documents.blob_names(document) for entry, document in self._documents(owner)}
            doomed = named.pop(name, set()).difference(*(named[other] for other in named if other.startswith(_WORK)))
            for other in (name, *(other for other in named if named[other] & doomed), *doomed):
                self._folder.delete(owner, other)

    def hand_over(self, owner: str, heir: str) -> None:
        """Move all of one owner's work to another."""
        with self._lock:
            for entry in sorted(self._folder.entries(owner), key=lambda entry: entry.saved_at):
                self._folder.write(heir, entry.name, self._folder.read(owner, entry.name))
                self._folder.delete(owner, entry.name)

    def trim(self, open_tabs: Collection[str] = ()) -> None:
        """Keep the newest that fit the caps on age, number and size. The desks of open tabs always stay."""
        with self._lock:
            now = time.time()
            entries = self._folder.entries()
            sizes = {(entry.owner, entry.name): entry.size for entry in entries}
            kept: set[tuple[str, str]] = set()
            pinned: set[tuple[str, str]] = set()
            dropped: set[tuple[str, str]] = set()
            counts: Counter[tuple[str, bool]] = Counter()
            room = self._most_bytes
            for entry, document in self._documents():
                paths = {(entry.owner, name) for name in (entry.name, *documents.blob_names(document))}
                needed = sum(sizes.get(path, 0) for path in paths - kept)
                kind = entry.owner, entry.name.startswith(_DESK)
                counts[kind] += 1
                if needed <= room and counts[kind] <= MOST_OF_A_KIND and now - entry.saved_at < self._most_seconds:
                    kept |= paths
                    room -= needed
                elif entry.name.removeprefix(_DESK) in open_tabs:
                    pinned |= paths
                else:
                    dropped |= paths
            dropped |= {(entry.owner, entry.name) for entry in entries if now - entry.saved_at > _SETTLING}
            for path in dropped - kept - pinned:
                self._folder.delete(*path)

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
        """A damaged one is removed, or it would stand in for the same file when that is uploaded again."""
        content = self._folder.read(owner, name)
        if not name.endswith(hashlib.sha256(content).hexdigest()):
            self._folder.delete(owner, name)
        return content

    def _documents(self, owner: str | None = None) -> list[tuple[Entry, bytes]]:
        """The newest first."""
        found = []
        for entry in sorted(self._folder.entries(owner), key=lambda entry: -entry.saved_at):
            if entry.name.startswith((_DESK, _WORK)):
                with suppress(FileNotFoundError):
                    found.append((entry, self._folder.read(entry.owner, entry.name)))
        return found
