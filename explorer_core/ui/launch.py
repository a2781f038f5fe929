"""Starting the server, from a checkout or from an installed wheel."""

import os
import secrets
import socket
import threading
import time
import webbrowser
from collections.abc import Sequence
from pathlib import Path

from explorer_core.errors import InputError
from explorer_core.ui.allowed_hosts import PUBLIC_HOST_VARIABLE, is_loopback, public_host
from explorer_core.ui.autosave import KEEP_VARIABLE
from explorer_core.ui.memory import MEMORY_VARIABLE, memory_cap

FILE_VARIABLE = "CLUSTER_EXPLORER_FILE"
# The browser is opened with a ticket and not the token, because other users can read a program's arguments.
TICKET = "ticket"
TICKET_VARIABLE = "CLUSTER_EXPLORER_TICKET"
_PORTS = range(8501, 8601)  # as Streamlit tries them
_EVERY_ADDRESS = ("0.0.0.0", "::")


def app_path() -> Path:
    package = Path(__file__).resolve().parents[1]
    installed = package / "_app" / "app.py"
    return installed if installed.exists() else package.parent / "app.py"


def launch(
    file: Path | None,
    host: str,
    port: int | None,
    browser: bool,
    keep_work: bool | None = None,
    public_hosts: Sequence[str] = (),
    max_memory: float | None = None,
) -> int:
    """Serve the app until Ctrl-C. The other options are in `.streamlit/config.toml`, beside `app.py`."""
    from explorer_core.ui.streamlit_internals import run_command

    if file:
        os.environ[FILE_VARIABLE] = str(file.resolve())
    if keep_work is not None:
        os.environ[KEEP_VARIABLE] = str(int(keep_work))
    if public_hosts:
        os.environ[PUBLIC_HOST_VARIABLE] = ",".join(map(public_host, public_hosts))
    if max_memory is not None:
        os.environ[MEMORY_VARIABLE] = str(max_memory)
    memory_cap()  # a bad value is named here, not in a browser tab
    shown = "127.0.0.1" if host in _EVERY_ADDRESS else host
    options = [f"--server.address={host}", f"--browser.serverAddress={shown}", "--server.headless=true"]
    if public_hosts or not is_loopback(host):  # on this machine it would only cost time
        options.append("--server.enableWebsocketCompression=true")
    if browser:
        port = _free_port(host, port or os.environ.get("STREAMLIT_SERVER_PORT"))
        os.environ[TICKET_VARIABLE] = ticket = secrets.token_hex(16)
        threading.Thread(target=_open_browser, args=(shown, port, ticket), daemon=True).start()
    options += [f"--server.port={port}"] if port else []
    return run_command(["run", str(app_path()), *options])


def _free_port(host: str, wanted: int | str | None) -> int:
    """Found before the server starts, so that the ticket goes to no other program."""
    ports = [int(wanted)] if wanted else _PORTS
    for port in ports:
        try:
            with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET):
                return port
        except OSError as error:
            reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
    raise InputError(f"The app cannot listen on {host}, port {ports[-1]}: {reason}.")


def _open_browser(host: str, port: int, ticket: str) -> None:
    while True:
        try:
            socket.create_connection((host, port)).close()
            break
        except OSError:
            time.sleep(0.1)
    name = f"[{host}]" if ":" in host else host
    base = os.environ.get("STREAMLIT_SERVER_BASE_URL_PATH", "").strip("/")
    webbrowser.open(f"http://{name}:{port}/{base}?{TICKET}={ticket}")
