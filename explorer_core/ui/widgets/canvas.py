"""Canvas components: plain JavaScript from `web/`, fed with NumPy arrays, answering with numbered edits."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from explorer_core.palette import BOUND, CLUSTERS, MUTED, ink

WEB = Path(__file__).parents[1] / "web"
KIT = ("kit", "diagram", "plot")


def canvas(
    name: str,
    data: Mapping[str, Any],
    key: str,
    needs: Sequence[str] = (),
    on_edit: Callable[[Any], None] | None = None,
) -> None:
    """Mount `web/<name>.js`, after the kit and the scripts it `needs`, styled by `web/<name>.css` if there is one.

    Arrays anywhere in `data` arrive flat, as Float64Array or Int32Array, with a `shape`. `on_edit` is called, before
    the page reruns, with the newest value that the script passed to `send`.
    """

    def edited() -> None:
        if on_edit and (edit := _last_edit(key)):
            on_edit(edit["value"])

    payload = pack({"data": data, "seen": _last_edit(key).get("number", 0)})
    _component(name, tuple(needs))(key=key, data=payload, on_edit_change=edited)


def preload() -> None:
    """Have the browser load Streamlit's charts and tables while it is idle. On first use they take seconds."""
    canvas("preload", {"scripts": _heavy_scripts()}, key="preload")


def script(*names: str) -> str:
    """The kit and these scripts as one module: a component's JavaScript cannot import its neighbours."""
    colours = json.dumps(
        {"clusters": CLUSTERS, "inks": [ink(j) for j in range(len(CLUSTERS))], "muted": MUTED, "bound": BOUND}
    )
    sources = [(WEB / f"{name}.js").read_text(encoding="utf-8") for name in (*KIT, *names)]
    return "\n".join([f"const PALETTE = {colours};", *sources])


def pack(data: Mapping[str, Any]) -> bytes:
    """The header's length, a JSON header, and the arrays that it points to, each on a multiple of eight bytes."""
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
def _heavy_scripts() -> list[str]:
    """Should Streamlit rename these files, nothing is preloaded and a test says so."""
    folder = Path(st.__file__).parent / "static" / "static" / "js"
    return [path.name for name in ("PlotlyChart", "DataFrame") for path in folder.glob(f"{name}.*.js")]


def _last_edit(key: str) -> Mapping[str, Any]:
    return (st.session_state.get(key) or {}).get("edit") or {}


@cache
def _component(name: str, needs: tuple[str, ...]) -> Callable[..., Any]:
    sheets = [WEB / f"{sheet}.css" for sheet in ("kit", *needs, name)]
    css = "\n".join(sheet.read_text(encoding="utf-8") for sheet in sheets if sheet.exists())
    return st.components.v2.component(
        name.replace("/", "-"), html="<div data-root></div>", css=css, js=script(*needs, name)
    )
