"""Which store keeps a visitor's work, and whose work it is."""

import ipaddress
import logging
import os
import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from urllib.parse import urlsplit

from explorer_core.workspace.desk import Desk
from explorer_core.workspace.folders import DiskFolder, MemoryFolder, home, write_privately
from explorer_core.workspace.store import Store
from explorer_core.workspace.workspace import Workspace

KEEP_VARIABLE = "CLUSTER_EXPLORER_KEEP_WORK"  # "1" or "0", for --keep-work and --no-keep-work
TOKEN = re.compile("[0-9a-f]{32}")

DISK_BYTES = 5 * 2**30  # a few of the largest files
DISK_DAYS = 90  # a quarterly report finds the last one's work
MEMORY_BYTES = 256 * 2**20  # about what an idle server takes anyway
MEMORY_HOURS = 24  # a laptop may sleep overnight

_PROXY_HEADERS = ("x-forwarded-", "forwarded", "x-real-ip", "via")

MEMORY = Store(MemoryFolder(), MEMORY_BYTES, MEMORY_HOURS * 3600)


@dataclass
class Keeper:
    """Saves one tab's work. `trouble` says why it is in memory when it should be on disk."""

    store: Store
    owner: str
    tab: str
    trouble: str = ""

    def save(self, desk: Desk, replacing: Workspace | None = None) -> None:
        try:
            self.store.save(self.owner, self.tab, desk, replacing)
        except OSError as error:
            logging.getLogger(__name__).warning("Work cannot be saved on disk: %s", error)
            self.trouble = f"Your work cannot be saved on disk ({error.strerror}). Use Save project to keep it."
            self.store = MEMORY
            self.save(desk, replacing)


@cache
def disk() -> Store:
    return Store(DiskFolder(home() / "work"), DISK_BYTES, DISK_DAYS * 86_400)


def store_for(own_machine: bool) -> Store:
    return disk() if os.environ.get(KEEP_VARIABLE, str(int(own_machine))) == "1" else MEMORY


def is_own_machine(address: str | None, port: int, headers: Mapping[str, str]) -> bool:
    """Whether a server on this address and port is on loopback, and this request came straight to it.

    A proxy need not add a header, but the page's origin is then the proxy's.
    """
    lowered = {name.lower(): value for name, value in headers.items()}
    if not is_loopback(address) or any(name.startswith(_PROXY_HEADERS) for name in lowered):
        return False
    origin = urlsplit(lowered.get("origin", ""))
    return is_loopback(origin.hostname) and origin.netloc.endswith(f":{port}")


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def users_token() -> str:
    """The token of whoever started the server, the same on every port."""
    path = home() / "token"
    if not (path.exists() and TOKEN.fullmatch(path.read_text(errors="replace"))):
        write_privately(path, secrets.token_hex(16).encode())
    return path.read_text()
