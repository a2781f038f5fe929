"""Starting the server, from a checkout or from an installed wheel."""

import os
from pathlib import Path

FILE_VARIABLE = "CLUSTER_EXPLORER_FILE"


def app_path() -> Path:
    package = Path(__file__).resolve().parents[1]
    installed = package / "_app" / "app.py"
    return installed if installed.exists() else package.parent / "app.py"


def launch(file: Path | None, host: str, port: int | None, browser: bool) -> int:
    """Serve the app until Ctrl-C. The other options are in `.streamlit/config.toml`, beside `app.py`."""
    from explorer_core.ui.streamlit_internals import run_command

    if file:
        os.environ[FILE_VARIABLE] = str(file.resolve())
    # Given no address to print, a server on all interfaces would ask a web service for the machine's public one.
    shown = "127.0.0.1" if host in ("0.0.0.0", "::") else host
    options = [f"--server.address={host}", f"--browser.serverAddress={shown}"]
    options += [f"--server.port={port}"] if port else []
    options += [] if browser else ["--server.headless=true"]
    return run_command(["run", str(app_path()), *options])
