"""One visitor's settings and data. They live here, not in widgets, so they survive every click and page change."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, TypeVar

import streamlit as st

from explorer_core.arrays import Array
from explorer_core.data.dataset import Choices, Dataset
from explorer_core.data.generate import SHAPES, generate
from explorer_core.data.prepare import prepare
from explorer_core.data.samples import SAMPLES
from explorer_core.limits import MAX_K_IN_APP
from explorer_core.problem.validation import distinct_rows
from explorer_core.readers.table import Table
from explorer_core.ui.settings import DRAWING, FILE, Settings
from explorer_core.ui.widgets import live

T = TypeVar("T")


def settings() -> Settings:
    return st.session_state.get("settings", Settings())


def use(new: Settings) -> None:
    """Take these settings. Call it in a widget's callback, or follow it with `st.rerun()`."""
    old = settings()
    if old.data in (FILE, DRAWING):
        _own()[old.data] = replace(_own()[old.data], k=old.k, scale=old.scale)
    st.session_state["settings"] = new


def reset(new: Settings) -> None:
    """Take these settings, and forget the columns chosen, the clusterings taken and the sites placed for their data."""
    use(replace(new))
    st.session_state.get("choices", {}).pop(new.data, None)
    st.session_state.pop("shelves", None)
    st.session_state["resets"] = resets() + 1


def resets() -> int:
    return st.session_state.get("resets", 0)


def change(**fields: Any) -> None:
    """Change some of the settings, as in `change(k=4)`."""
    use(replace(settings(), **fields))


def choose_data(data: str) -> None:
    """A sample or generator comes with its own k and scaling; a file or drawing comes back as it was left."""
    if data in _own():
        change(data=data, k=_own()[data].k, scale=_own()[data].scale)
    else:
        use(settings().with_data(data))


def own_table(data: str = FILE) -> Table | None:
    """The visitor's file or drawing, in use or not."""
    return st.session_state.get("tables", {}).get(data)


def load(new: Table, choices: Choices | None = None, data: str = FILE) -> None:
    """Make this the visitor's file and use it. If it cannot be prepared, raise InputError and change nothing."""
    prepared = prepare(new, choices or Choices())
    k = len(distinct_rows(prepared.X, settings().k))
    st.session_state.setdefault("tables", {})[data] = new
    _own()[data] = replace(settings(), data=data, k=k, scale=prepared.choices.scale)
    use(_own()[data])
    _keep(prepared)


def draw(points: Array) -> None:
    """Make these points (n, 2) the visitor's drawing, and use it."""
    drawing = Table.from_frame({"x": points[:, 0], "y": points[:, 1]}, "Your drawing")
    load(drawing, Choices(("x", "y"), "none"), DRAWING)


def table() -> Table:
    now = settings()
    if now.data in SAMPLES:
        sample = SAMPLES[now.data]
        return remember("table", now.data, lambda: Table.from_frame(sample.load(), sample.title))
    if now.data in SHAPES:
        title = SHAPES[now.data].title
        return remember(
            "table", (now.data, now.recipe), lambda: Table.from_frame(generate(now.data, now.recipe), title)
        )
    return st.session_state["tables"][now.data]


def choices() -> Choices:
    """How the table in use is prepared."""
    columns, chosen = st.session_state.get("choices", {}).get(settings().data, (None, Choices()))
    return replace(chosen if columns == table().columns else Choices(), scale=settings().scale)


def set_choices(new: Choices) -> None:
    """Prepare the table in use this way. If that cannot be done, raise InputError and change nothing."""
    _keep(prepare(table(), new))
    change(scale=new.scale)


def dataset() -> Dataset:
    held = st.session_state.get("dataset")
    if held is None or held.table.key != table().key or held.choices != choices():
        _keep(prepare(table(), choices()))
    return st.session_state["dataset"]


def most_clusters() -> int:
    """The largest k that the app can take for the data in use."""
    data = dataset()
    return remember("most clusters", data.key, lambda: len(distinct_rows(data.X, MAX_K_IN_APP)))


def remember(name: str, key: Hashable, compute: Callable[[], T], most: int = 1) -> T:
    """`compute()`, kept for this visitor under the `most` latest keys of this name, until the data changes."""
    kept = shelf(name)
    if key not in kept:
        kept[key] = compute()
    kept.move_to_end(key)
    while len(kept) > most:
        kept.popitem(last=False)
    return kept[key]


def shelf(name: str) -> OrderedDict[Hashable, Any]:
    """What `remember` holds under this name."""
    return st.session_state.setdefault("shelves", {}).setdefault(name, OrderedDict())


def _keep(prepared: Dataset) -> None:
    """Work on other data is of no more use: ending it here keeps memory level and stale results off the pages."""
    held = st.session_state.get("dataset")
    if held is None or held.key != prepared.key:
        live.drop_all()
        st.session_state["shelves"] = {"table": shelf("table")}
    st.session_state["dataset"] = prepared
    st.session_state.setdefault("choices", {})[settings().data] = prepared.table.columns, prepared.choices


def _own() -> dict[str, Settings]:
    return st.session_state.setdefault("own", {})
