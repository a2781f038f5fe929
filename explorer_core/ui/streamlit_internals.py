"""All that the app takes from Streamlit beyond its public API. Check it when raising the cap in requirements.txt."""

from collections.abc import Callable, Sequence
from functools import partial

from streamlit import runtime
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


def run_command(arguments: Sequence[str]) -> int:
    """The `streamlit` command, in this process. Calling `main` would turn Ctrl-C into click's own exception."""
    from streamlit.web.cli import main

    with main.make_context("streamlit", list(arguments)) as context:
        return main.invoke(context) or 0
