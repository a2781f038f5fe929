"""Pages that poll send only what changed, and no faster than the link takes it."""

from contextlib import suppress

import streamlit as st
from google.protobuf.message import DecodeError
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime import forward_msg_queue
from streamlit.runtime.forward_msg_cache import create_reference_msg
from streamlit.web.server.starlette import starlette_websocket

_WORTH_CACHING = 1_000  # bytes: a reference, and its mention in each poll, take about 150
_MOST_SKIPPED = 120  # polls in a row, about a minute, so that a page never stands still for good
# Messages that may wait for one link. Past this, Streamlit drops the session but leaves the socket open, and the tab
# is dead with no notice. Its own 500 are a few clicks; a link that is really gone fails its ping long before this.
_LONGEST_QUEUE = 1_000_000
# A rerun empties the queue of unsent messages, and a page reruns by itself whenever a job ends. The browser asks only
# once where to upload a file or fetch a download, so without these answers the user's click would come to nothing.
_ANSWERS = {"file_urls_response", "backend_operation_response"}


class LeanPolling:
    """ASGI middleware that passes each WebSocket's messages through a `BrowserCache` of its own."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        starlette_websocket.WEBSOCKET_MAX_SEND_QUEUE_SIZE = _LONGEST_QUEUE  # type: ignore[misc]
        forward_msg_queue._LIFECYCLE_MSG_TYPES |= _ANSWERS  # those that outlast a rerun

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket":
            return await self._app(scope, receive, send)
        cache = BrowserCache(st.get_option("global.maxCachedMessageAge"))

        async def receive_in_step() -> Message:
            while True:
                message = await receive()
                if not (message.get("bytes") and cache.is_early_poll(message["bytes"])):
                    return message

        async def send_changes(message: Message) -> None:
            await send({**message, "bytes": cache.shorten(message["bytes"])} if message.get("bytes") else message)

        await self._app(scope, receive_in_step, send_changes)


class BrowserCache:
    """Tracks the fragments' elements that one browser has cached. It drops those unused for `max_age` runs.

    Streamlit trusts the list that comes with each poll, which on a slow link is out of date before the answer
    arrives. This counts runs in the order in which the browser will see them, so a reference never misses.
    """

    def __init__(self, max_age: int) -> None:
        self._trusted_age = max_age // 3  # the browser may count a burst of runs late
        self._ages: dict[str, int] = {}
        self._last_sent = ""
        self._skipped = 0

    def shorten(self, payload: bytes) -> bytes:
        """Return what to send for this serialised ForwardMsg: a reference to it, if the browser has it."""
        message = ForwardMsg.FromString(payload)
        if message.HasField("script_finished"):
            self._ages = {name: age + 1 for name, age in self._ages.items() if age < self._trusted_age}
        is_polled = message.delta.fragment_id and message.delta.HasField("new_element")
        if not (is_polled and message.hash and len(payload) >= _WORTH_CACHING):
            return payload
        if message.hash in self._ages:
            self._ages[message.hash] = 0
            return create_reference_msg(message).SerializeToString()
        self._ages[message.hash], self._last_sent = 0, message.hash
        message.metadata.cacheable = True
        return message.SerializeToString()

    def is_early_poll(self, payload: bytes) -> bool:
        """Return whether this serialised BackMsg is a poll from a browser that has yet to receive the last answer."""
        with suppress(DecodeError):  # Streamlit refuses it
            request = BackMsg.FromString(payload).rerun_script
            on_its_way = self._last_sent in self._ages and self._last_sent not in request.cached_message_hashes
            if request.is_auto_rerun and on_its_way and self._skipped < _MOST_SKIPPED:
                self._skipped += 1
                return True
        self._skipped = 0
        return False
