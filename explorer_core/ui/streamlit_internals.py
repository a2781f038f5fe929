"""All that the app takes from Streamlit beyond its public API. Check it when raising the cap in requirements.txt."""

from collections.abc import Callable, Sequence
from functools import partial

from streamlit import runtime
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx


def tab_is_open() -> Callable[[], bool]:
    """Whether this visitor's tab is still connected, as a question that any thread may ask later."""
    context = get_script_run_ctx()
    if context is None or not runtime.exists():
        return lambda: True
    server = runtime.get_instance()
    session = context.session_id
    return lambda: bool(server.is_active_session(session))


def session_closer() -> Callable[[], None]:
    """Ends this visitor's session, with its uploads and downloads, when it is called on the server's event loop."""
    context = get_script_run_ctx()
    if context is None or not runtime.exists():
        return lambda: None
    return partial(runtime.get_instance().close_session, context.session_id)


class DownloadKeeper:
    """Keeps what download buttons offer for some `rounds` of `sweep` after the buttons have gone.

    By itself, Streamlit drops it whenever a run ends. The browser still shows the old buttons then, or has yet to
    fetch a file that was built for it, and the click is lost.
    """

    def __init__(self, files: MediaFileManager, rounds: int) -> None:
        self._files = files
        self._rounds = rounds
        self._rounds_unused: dict[str, int] = {}
        files.remove_orphaned_files = lambda: None  # type: ignore[method-assign]

    @classmethod
    def of_server(cls, rounds: int) -> "DownloadKeeper":
        return cls(runtime.get_instance().media_file_mgr, rounds)

    def sweep(self) -> None:
        files = self._files
        with files._lock:
            in_use = {file for places in files._files_by_session_and_coord.values() for file in places.values()}
            unused = {*files._deferred_callables, *files._file_metadata} - in_use
            self._rounds_unused = {file: self._rounds_unused.get(file, 0) + 1 for file in unused}
            expired = [file for file in unused if self._rounds_unused[file] > self._rounds]
            for file in expired:
                del self._rounds_unused[file]
                if file in files._deferred_callables:
                    files._drop_deferred_id(file)
                else:
                    files._delete_file(file)


def run_command(arguments: Sequence[str]) -> int:
    """The `streamlit` command, in this process. Calling `main` would turn Ctrl-C into click's own exception."""
    from streamlit.web.cli import main

    with main.make_context("streamlit", list(arguments)) as context:
        return main.invoke(context) or 0
