"""Which host names and which web pages the server answers."""

import ipaddress
import logging
import os
import re
from collections.abc import Collection

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from explorer_core.errors import InputError

PUBLIC_HOST_VARIABLE = "CLUSTER_EXPLORER_PUBLIC_HOST"  # the names given to --public-host, with commas between them

_HOST = re.compile(r"(?P<name>[a-z0-9_.-]+|\[[0-9a-f:.]+\])(:\d{1,5})?")
_ADVICE = "To serve the app under another name, as behind a proxy, start it with --public-host NAME or NAME:PORT."


class HostGuard:
    """ASGI middleware that refuses requests for a foreign host name or from a foreign page, on every route.

    Without it, any web page could point its own name at 127.0.0.1 and read the app (DNS rebinding).
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._public = [public_host(name) for name in os.environ.get(PUBLIC_HOST_VARIABLE, "").split(",") if name]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        if scope["type"] != "lifespan":
            headers = Headers(scope=scope)
            host, origin = headers.get("host", ""), headers.get("origin")
            if reason := refusal(host, origin, st.get_option("server.address"), self._public):
                logging.getLogger(__name__).warning("%s %s", reason, _ADVICE)
                answer = PlainTextResponse(f"{reason} {_ADVICE}", 403) if scope["type"] == "http" else WebSocketClose()
            elif origin:
                # Where a proxy has made the two differ, Streamlit would ask a web service for this machine's address.
                MutableHeaders(scope=scope)["host"] = origin.partition("://")[2]
        await answer(scope, receive, send)


def refusal(host: str, origin: str | None, address: str | None, public: Collection[str]) -> str:
    """Return why a server on `address` refuses a request with these Host and Origin headers, or "" if it does not.

    A server that is open to the network and has no `public` hosts cannot know its names, so it takes any.
    """
    name = _name_of(host)
    known = is_loopback(name) or name in map(_name_of, public)
    if not known and (public or is_loopback(address)):
        return f"Cluster Explorer does not answer to the name {host!r}."
    if origin is not None:
        scheme, _, page = origin.partition("://")
        if scheme not in ("http", "https") or _canonical(page) not in (_canonical(host), *public):
            return f"Cluster Explorer does not answer pages from {origin!r}."
    return ""


def public_host(text: str) -> str:
    """Validate a value of --public-host, and return it as a browser sends it."""
    host = _canonical(text.strip())
    if not _HOST.fullmatch(host):
        raise InputError(f"A public host is a name such as clusters.example.com or example.com:8443, not {text!r}.")
    return host


def is_loopback(name: str | None) -> bool:
    try:
        return name == "localhost" or ipaddress.ip_address(name or "").is_loopback
    except ValueError:
        return False


def _canonical(host: str) -> str:
    """Return a host in lower case, without the ports that browsers leave out."""
    return re.sub(r":(80|443)$", "", host.lower())


def _name_of(host: str) -> str:
    """Return a host without its port and brackets, or "" if it is malformed."""
    match = _HOST.fullmatch(host.lower())
    return match["name"].strip("[]") if match else ""
