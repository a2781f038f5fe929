"""All that the app takes from Streamlit beyond its public API. Check it when raising the cap in requirements.txt."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

from streamlit import file_util, runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.web.server.starlette.starlette_websocket import StarletteSessionClient


@cache
def chart_and_table_scripts() -> list[str]:
    """Return the addresses, from the app's own, of the scripts that Streamlit loads for its first chart and table."""
    folder = Path(file_util.get_static_dir())
    paths = (path for name in ("PlotlyChart", "DataFrame") for path in folder.glob(f"static/js/{name}.*.js"))
    return [path.relative_to(folder).as_posix() for path in paths]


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


def session_id() -> str:
    """Return Streamlit's name for this visitor's session."""
    context = get_script_run_ctx()
    return context.session_id if context else ""


def run_marker() -> object:
    """Return an object that is the same throughout one run of the script and its callbacks, and another in the next."""
    context = get_script_run_ctx()
    return context.cursors if context else object()


def rerun(session: str) -> None:
    """Have another tab draw its page again, if it is connected. Any thread may call this."""
    server = runtime.get_instance()
    if found := server.get_app_session(session):
        server._get_async_objs().eventloop.call_soon_threadsafe(found.request_rerun, found._client_state)


def drop_uploads() -> None:
    """Free the files that this visitor's uploaders hold."""
    if runtime.exists():
        runtime.get_instance().uploaded_file_mgr.remove_session_files(session_id())


def link_is_busy() -> bool:
    """Return whether messages for this visitor are waiting for their connection."""
    client = runtime.get_instance().get_client(session_id()) if runtime.exists() else None
    return isinstance(client, StarletteSessionClient) and not client._send_queue.empty()


def run_command(arguments: Sequence[str]) -> int:
    """The `streamlit` command, in this process. Calling `main` would turn Ctrl-C into click's own exception."""
    from streamlit.web.cli import main

    with main.make_context("streamlit", list(arguments)) as context:
        return main.invoke(context) or 0
