"""How long a download can be fetched, and at which address."""

import secrets
from collections.abc import Callable
from typing import Any, cast

from streamlit import runtime
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.media_file_storage import MediaFileKind, MediaFileStorageError
from streamlit.runtime.memory_media_file_storage import MemoryFile
from streamlit.runtime.scriptrunner import get_script_run_ctx


class DownloadKeeper:
    """Gives each download a random address, which works while its tab is connected and until it is revoked.

    Streamlit's own address is a hash of parts of the content: two visitors can share one, and so can two large
    files that differ in a few rows. It also drops a download whenever a run ends, while the browser still shows the
    old button. Here a download outlasts its button by some `rounds` of `sweep`, so that no click is lost.
    """

    def __init__(self, files: MediaFileManager, rounds: int, is_connected: Callable[[str], bool]) -> None:
        self._files = files
        self._rounds = rounds
        self._is_connected = is_connected
        self._rounds_unused: dict[str, int] = {}
        self._session_of: dict[str, str] = {}
        self._storage = storage = cast(Any, files._storage)
        self._streamlit_store, storage.load_and_get_id = storage.load_and_get_id, self._store
        self._streamlit_fetch, storage.get_file = storage.get_file, self._fetch
        self._streamlit_build = files.execute_deferred
        files.execute_deferred = self._build  # type: ignore[method-assign]
        files.remove_orphaned_files = lambda: None  # type: ignore[method-assign]

    @classmethod
    def of_server(cls, rounds: int) -> "DownloadKeeper":
        server = runtime.get_instance()
        return cls(server.media_file_mgr, rounds, server.is_active_session)

    def revoke(self, session: str) -> None:
        """Delete all that this session's buttons offer or have built. Its next run draws buttons that work."""
        with self._files._lock:
            built = [file for file, owner in self._session_of.items() if owner == session]
            for file in (*built, *self._files._deferred_ids_by_session.get(session, ())):
                self._delete(file)

    def sweep(self) -> None:
        files = self._files
        with files._lock:
            in_use = {file for places in files._files_by_session_and_coord.values() for file in places.values()}
            unused = {*files._deferred_callables, *files._file_metadata} - in_use
            self._rounds_unused = {file: self._rounds_unused.get(file, 0) + 1 for file in unused}
            for file in unused:
                if self._rounds_unused[file] > self._rounds:
                    self._delete(file)

    def _delete(self, file: str) -> None:
        self._session_of.pop(file, None)
        self._files._drop_deferred_id(file)
        if file in self._files._file_metadata:
            self._files._delete_file(file)

    def _store(self, content: str | bytes, mimetype: str, kind: MediaFileKind, filename: str | None = None) -> str:
        if kind is MediaFileKind.MEDIA or isinstance(content, str):
            return self._streamlit_store(content, mimetype, kind, filename)
        file = secrets.token_hex(16)
        self._storage._files_by_id[file] = MemoryFile(content=content, mimetype=mimetype, kind=kind, filename=filename)
        if run := get_script_run_ctx(suppress_warning=True):  # a deferred download has none, and `_build` knows whose
            self._session_of[file] = run.session_id
        return file

    def _build(self, file_id: str) -> str:
        button = self._files._deferred_callables.get(file_id)
        session = button["session_id"] if button else ""
        build = f"build-{secrets.token_hex(16)}"  # stands in for the file, so that `revoke` can cancel it
        with self._files._lock:
            self._session_of[build] = session
        try:
            url = self._streamlit_build(file_id)
            with self._files._lock:
                if build in self._session_of:
                    self._session_of[_file_in(url)] = session
                    return url
                self._delete(_file_in(url))
        finally:
            with self._files._lock:
                self._session_of.pop(build, None)
        raise MediaFileStorageError("The download was revoked while it was being built.")

    def _fetch(self, name: str) -> MemoryFile:
        session = self._session_of.get(_file_in(name))
        # Streamlit also comes here to make the address of a file that a run has just added.
        if session and not self._is_connected(session) and not get_script_run_ctx(suppress_warning=True):
            raise MediaFileStorageError("The tab that asked for this download has gone.")
        return self._streamlit_fetch(name)


def _file_in(url: str) -> str:
    return url.rpartition("/")[2].partition(".")[0]
