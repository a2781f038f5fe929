"""Run the app on a project in a process of its own, for `Result.explore`."""

import atexit
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from explorer_core.workspace.project import write_project
from explorer_core.workspace.workspace import Workspace


def open_in_app(work: Workspace, browser: bool, wait: bool | None) -> str:
    """Start the app on this work, and return its address once it listens. See `Result.explore`."""
    folder = tempfile.TemporaryDirectory(prefix="cluster-explorer-")
    atexit.register(folder.cleanup)
    project = Path(folder.name, "result.cluster")
    project.write_bytes(write_project(work))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()
    command = [sys.executable, "-m", "explorer_core", "app", str(project), f"--port={address[1]}"]
    command += [f"--text-model={model}"] if (model := work.spec.preparation.text_model) else []
    server = subprocess.Popen(command + ["--no-browser"] * (not browser), stdin=subprocess.DEVNULL)
    atexit.register(server.wait)
    atexit.register(server.terminate)
    while server.poll() is None:
        with suppress(OSError), socket.create_connection(address):
            break
        time.sleep(0.1)
    else:
        raise RuntimeError("The app did not start. Its message is on standard error.")
    is_interactive = hasattr(sys, "ps1") or "ipykernel" in sys.modules
    if wait or (wait is None and not is_interactive):
        with suppress(KeyboardInterrupt):
            server.wait()
    return "http://{}:{}".format(*address)
