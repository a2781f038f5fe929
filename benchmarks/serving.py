"""A server on loopback and a headless Chromium, for the benchmarks, the README's animation and the browser tests."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, sync_playwright

ROOT = Path(__file__).resolve().parents[1]
SCREEN: Any = {"width": 1366, "height": 768}
_BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")  # the first is the lightest
CHROMIUM = next(filter(None, map(shutil.which, _BROWSERS)), None)
# The stage's own object, as an expression in a page's JavaScript.
STAGE = """[...document.querySelectorAll(".st-key-stage *")]
    .map((node) => node.shadowRoot?.querySelector(".stage")?.stage).find(Boolean)"""


def streamlit_run(script: Path = ROOT / "app.py") -> list[str]:
    return [sys.executable, "-m", "streamlit", "run", str(script), "--server.headless=true", "--server.port"]


@contextmanager
def serve(command: Sequence[str] = (), base: str = "", port: int = 0, **options: Any) -> Iterator[tuple[str, int]]:
    """Run a command that ends in its port option, the app by default. Gives its address, which ends in the `base`
    path that the command sets, and its process ID.
    """
    port = port or free_port()
    quiet: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "cwd": ROOT}
    home = tempfile.TemporaryDirectory()  # or the visitors' work would be kept in the user's data folder
    options["env"] = {"CLUSTER_EXPLORER_HOME": home.name, **options.get("env", os.environ)}
    server = subprocess.Popen([*(command or streamlit_run()), str(port)], **(quiet | options))
    try:
        url, deadline = f"http://127.0.0.1:{port}{base}", time.monotonic() + 120
        while not _answers(url):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError("The server did not start.")
            time.sleep(0.02)
        yield url, server.pid
    finally:
        server.terminate()
        try:
            server.wait(10)
        except subprocess.TimeoutExpired:
            server.kill()
        home.cleanup()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])


def _answers(url: str) -> bool:
    try:
        with urllib.request.urlopen(f"{url}/_stcore/health", timeout=5):
            return True
    except OSError:
        return False
