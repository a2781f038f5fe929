"""Canvas components: ES modules from `web/`, fed with NumPy arrays, answering with numbered edits."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from explorer_core.palette import BOUND, CLUSTERS, MUTED, ink
from explorer_core.ui import session
from explorer_core.ui.widgets.delivery import Delivery

WEB = Path(__file__).parents[1] / "web"
_PALETTE = {"clusters": CLUSTERS, "inks": [ink(j) for j in range(len(CLUSTERS))], "muted": MUTED, "bound": BOUND}


def canvas(
    name: str,
    data: Mapping[str, Any],
    key: str,
    on_edit: Callable[[Any], None] | None = None,
    sheets: Sequence[str] = (),
) -> None:
    """Mount the default export of `web/<name>.js`, styled by the kit, these `sheets` and `web/<name>.css` if any.

    Arrays anywhere in `data` arrive flat, as Float64Array or Int32Array, with a `shape`. `on_edit` is called, before
    the page reruns, with the newest value that the script passed to `send`.
    """
    delivery = session.scratch().setdefault(f"edits of {key}", Delivery())

    def hand_over(deliver: Callable[[Any, Callable[[], None]], None]) -> None:
        if on_edit and (edit := _last_edit(key)) and _is_for_this_visit(edit):
            deliver(edit["number"], partial(on_edit, edit["value"]))

    hand_over(delivery.catch_up)
    # A change of page can make Streamlit forget the last edit, while the component stays and waits for its answer.
    last_seen = session.scratch().setdefault("last edits seen", {})
    seen = last_seen[key] = _last_edit(key).get("number", last_seen.get(key, 0))
    payload = pack({"data": data, "seen": seen, "visit": session.visit().id, "palette": _PALETTE})
    _component(name, tuple(sheets))(key=key, data=payload, on_edit_change=partial(hand_over, delivery.take))


def modules_route() -> Mount:
    """Return the route that serves `web/` to the browser, under whatever base path the server has."""
    return Mount("/{base:path}" + modules_folder(), StaticFiles(directory=WEB))


def pack(data: Mapping[str, Any]) -> bytes:
    """Serialise `data` as the header's length, a JSON header, and its arrays, each aligned to eight bytes."""
    body = bytearray()

    def stored(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        floats, offset = value.dtype.kind == "f", len(body)
        body.extend(value.astype("<f8" if floats else "<i4", copy=False).tobytes())
        body.extend(bytes(-len(body) % 8))
        return {"$array": "f" if floats else "i", "offset": offset, "shape": value.shape}

    header = json.dumps(data, default=stored, allow_nan=False).encode()
    header += b" " * (-len(header) % 8)
    return len(header).to_bytes(8, "little") + header + body


@cache
def modules_folder() -> str:
    """Return the URL folder of the ES modules. It holds their hash, so that no cache mixes two releases."""
    contents = b"".join(path.read_bytes() for path in sorted(WEB.rglob("*.js")))
    return f"web-{hashlib.sha256(contents).hexdigest()[:12]}"


def _last_edit(key: str) -> Mapping[str, Any]:
    return (session.widget_value(key) or {}).get("edit") or {}


def _is_for_this_visit(edit: Mapping[str, Any]) -> bool:
    """Return whether an edit is this session's, or was never answered. A browser repeats its last to every new one."""
    hello = session.scratch().get("hello", {})
    return edit.get("visit") == session.visit().id or edit["number"] in hello.get("unanswered", ())


@cache
def _component(name: str, sheets: tuple[str, ...]) -> Callable[..., Any]:
    paths = [WEB / f"{sheet}.css" for sheet in ("kit", *sheets, name)]
    css = "\n".join(path.read_text(encoding="utf-8") for path in paths if path.exists())
    # Streamlit runs this from a blob, which has no neighbours. The page's address has a proxy's prefix, if any.
    address = f'new URL("{modules_folder()}/{name}.js", document.baseURI)'
    js = f"const loaded = await import({address});\nexport default loaded.default;"  # one line would pass for a path
    return st.components.v2.component(name.replace("/", "-"), html="<div data-root></div>", css=css, js=js)
