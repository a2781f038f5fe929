"""The sidebar's controls for weights, limits on size, candidate and existing sites, and tables of distances."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from explorer_core import phrases
from explorer_core.data import preparation_edits
from explorer_core.data.columns import describe
from explorer_core.data.dataset import Dataset
from explorer_core.data.kinds import kind_of
from explorer_core.data.row_amounts import likely_capacity
from explorer_core.data.site_costs import pin_label
from explorer_core.errors import InputError
from explorer_core.limits import MAX_K_IN_APP
from explorer_core.phrases import quoted
from explorer_core.problem.feasibility import TooFewSites
from explorer_core.problem.size_limits import EQUAL_WITHIN, NoFit
from explorer_core.readers.file import File
from explorer_core.readers.table import Table
from explorer_core.spec import Preparation
from explorer_core.ui import current, session
from explorer_core.ui.data import distance_controls, draft, map_offer
from explorer_core.ui.widgets import page, uploads
from explorer_core.ui.widgets.page import control
from explorer_core.workspace.problem_builder import problem_of

_MOST_LISTED = 5_000  # places or columns in one box
_MOST_COLUMNS = 100  # of a table whose rows are listed as places to pin
_NONE = ""  # in a box of columns: no column has this name


def summary() -> str:
    """Return a line on the folded settings that change the result, so that they are never out of sight."""
    preparation = session.spec().preparation
    problem = session.spec().problem
    setting = kind_of(preparation).metric(preparation).setting
    parts = {
        f"Weighted by {quoted(preparation.weight or '')}": preparation.weight,
        setting: setting,
        "Distances from a table": preparation.has_distances,
        "Sites on candidates": preparation.candidates,
        "Existing sites": preparation.fixed or problem.pins,
        "They may close": problem.closable and (preparation.fixed or problem.pins),
        "With costs": problem.has_costs,
        "Equal sizes": problem.equal_sizes,
        f"At least {phrases.number(problem.min_size or 0)} each": problem.min_size is not None,
        f"At most {phrases.number(problem.max_size or 0)} each": problem.max_size is not None,
        f"Capacities in {quoted(preparation.capacity or '')}": preparation.capacity,
    }
    return " ".join(f"{words}." for words, is_set in parts.items() if is_set)


def ways_out(error: InputError) -> None:
    """Show the buttons that resolve an error about the limits on size."""
    with st.container(horizontal=True):
        if isinstance(error, TooFewSites) and error.needed <= session.most_clusters():
            st.button(
                f"Use k = {error.needed}", "enough", type="primary", on_click=session.change, kwargs={"k": error.needed}
            )
        if (isinstance(error, NoFit) or _is_refused(limited=True)) and not _is_refused(limited=False):
            st.button("Remove the limits on size", "no_limits", on_click=_no_limits)


def _is_refused(limited: bool) -> bool:
    try:
        problem_of(session.dataset(), session.spec().problem, limited)
    except InputError:
        return True
    return False


def sizes(dataset: Dataset) -> None:
    preparation = draft.preparation()
    problem = session.spec().problem
    numeric = _numeric(dataset.table)
    _column(current.label("Weight of each row"), numeric, "weight", "None", partial(_weight, dataset.table))
    demand = dataset.weights if dataset.demand is None else dataset.demand
    total = len(dataset.rows) if demand is None else demand.sum()
    counted = dataset.words.row.many if demand is None else quoted(current.display().load_name or "")
    equal = (
        f" Equal means within {EQUAL_WITHIN:.0%}, if the loads allow."
        if problem.equal_sizes and demand is not None
        else ""
    )
    each = f", or {phrases.number(total / problem.k, 3)} for each of {problem.k:,}"
    each = "" if current.display().costs.chooses_count else each
    page.caption(f"Sizes count {counted}: {phrases.number(total)} in all{each}.{equal}")
    _size("Greatest size (capacity)", "max_size")
    _size("Least size", "min_size")
    control(st.toggle, "Equal sizes", key="equal_sizes", value=problem.equal_sizes, on_change=_equal_sizes)
    if problem.limits_sizes or preparation.capacity or preparation.demand:
        _column("Demand: what each adds to a size", numeric, "demand", "Its weight" if preparation.weight else "One")


def sites(dataset: Dataset) -> None:
    preparation = draft.preparation()
    _pins(dataset)
    _table("A table of existing sites", "fixed", preparation.fixed, partial(_sites_table, "fixed"))
    _table(
        "A table of candidates for new sites", "candidates", preparation.candidates, partial(_sites_table, "candidates")
    )
    tables = filter(None, map(_read, (preparation.candidates, preparation.fixed)))
    if columns := list(dict.fromkeys(name for table in tables for name in _numeric(table))):
        _column("Each site's own capacity", columns, "capacity", "None", _capacity)


def distances(dataset: Dataset) -> None:
    preparation = draft.preparation()
    distance_controls.control(dataset, "distance_in_fold")
    _coordinates(dataset)
    is_own = preparation.has_distances and not preparation.distances
    if not is_own:
        _table("A table of distances or travel times", "distances", preparation.distances, _distances_table)
    if is_own:
        _own_layout(dataset)
    elif preparation.distances:
        _column("The rows' names", dataset.table.columns, "key", _found(dataset.key_column))
        _distance_columns(dataset, preparation.distances)
        if dataset.coordinates is not None and not current.display().has_map:
            page.caption("For a map, add a table of candidates with the sites' coordinates, under Sites.")
    else:
        page.caption("A matrix with names down its side, or a line for each place, site and distance.")
    unit = current.display().unit
    if dataset.kind.units:
        page.setting(st.segmented_control, "unit", "Show distances in", dataset.kind.units, value=unit, required=True)
    elif dataset.kind.units is None:
        hint = "Such as m or minutes"
        page.setting(st.text_input, "unit", "Their unit", key="table_unit", value=unit, placeholder=hint, max_chars=20)


# Sizes


def _size(label: str, name: str) -> None:
    def change(new: float | None) -> None:
        session.change(**{name: new}, equal_sizes=False)
        _drop_idle_demand()

    value = getattr(session.spec().problem, name)
    style: dict[str, Any] = {"min_value": 0.0, "step": 1.0, "format": "%.10g", "placeholder": "No limit"}
    shown = None if value is None else float(value)
    control(st.number_input, label, key=name, value=shown, on_change=change, clearable=True, **style)


def _equal_sizes(wanted: bool) -> None:
    session.change(equal_sizes=wanted, min_size=None, max_size=None)
    _drop_idle_demand()


def _drop_idle_demand() -> None:
    if (preparation := _without_idle_demand(session.spec().preparation)) != session.spec().preparation:
        draft.propose(preparation)


def _without_idle_demand(preparation: Preparation) -> Preparation:
    """Drop the column of demands unless there is a limit on size, against which alone it counts."""
    return (
        preparation
        if session.spec().problem.limits_sizes or preparation.capacity
        else replace(preparation, demand=None)
    )


def _capacity(column: str | None) -> None:
    draft.propose(_without_idle_demand(replace(draft.preparation(), capacity=column)), "capacity")


def _no_limits() -> None:
    session.change(equal_sizes=False, min_size=None, max_size=None)
    _capacity(None)


# Sites


def _pins(dataset: Dataset) -> None:
    pins = session.spec().problem.pins
    names = session.remember("places to pin", dataset.key, lambda: _places_to_pin(dataset))

    def label(pin: tuple[float, ...]) -> str:
        return names.get(pin) or pin_label(pin)

    def change(new: list[tuple[float, ...]]) -> None:
        existing = 0 if session.spec().problem.closable else len(new) + len(dataset.fixed or ())
        session.change(pins=tuple(new), k=min(max(session.spec().k, existing), MAX_K_IN_APP))

    options = list(dict.fromkeys([*names, *pins]))
    style: dict[str, Any] = {
        "format_func": label,
        "placeholder": "Type a name" if names else "Pin them on the picture",
    }
    control(
        st.multiselect,
        "Sites that exist already",
        options,
        key="pins",
        value=list(pins),
        on_change=change,
        **style,
    )


def _places_to_pin(dataset: Dataset) -> dict[tuple[float, ...], str]:
    """Return the names of the places where a site can be pinned, by place. A shared name gets its coordinates."""
    if len(dataset.candidates or dataset.rows) > _MOST_LISTED or len(dataset.names) > _MOST_COLUMNS:
        return {}
    known = dataset.candidates if dataset.candidates and len(dataset.rows) > _MOST_LISTED else dataset.named_places
    uses = Counter(known.names)
    listed = set(map(tuple, dataset.fixed.values.tolist())) if dataset.fixed else set()
    names: dict[tuple[float, ...], str] = {}
    for name, place in zip(known.names, map(tuple, known.values.tolist()), strict=True):
        where = f" ({', '.join(phrases.number(value, 3) for value in place[:2])})" if uses[name] > 1 else ""
        if place not in listed:
            names.setdefault(place, name + where)
    return names


def _sites_table(role: str, file: File | None) -> None:
    """Set the table of "candidates" or "fixed" sites, keeping the column of capacities or finding one in it."""
    changes: dict[str, Any] = {role: file}
    new = replace(draft.preparation(), **changes)
    tables = list(filter(None, map(_read, (new.candidates, new.fixed))))
    capacity = new.capacity if any(new.capacity in table.columns for table in tables) else None
    if arrived := _read(file):
        capacity = capacity or likely_capacity(arrived)
    draft.propose(_without_idle_demand(replace(new, capacity=capacity)), role, *(() if file else ["capacity"]))


# Distances


def _coordinates(dataset: Dataset) -> None:
    preparation = draft.preparation()

    def change(new: list[str]) -> None:
        if new:
            draft.propose(preparation_edits.for_places(preparation, distance="haversine", columns=tuple(new)))
        elif preparation.has_distances:
            draft.change(distance="euclidean", columns=None)
        else:
            map_offer.leave(preparation)

    shown = (preparation.columns or dataset.names) if preparation.distance == "haversine" else ()
    style: dict[str, Any] = {
        "max_selections": 2,
        "placeholder": "None" if dataset.kind.picture != "places" else _found(", ".join(dataset.names)),
    }
    options = list(dict.fromkeys([*shown, *_numeric(dataset.table)]))
    control(
        st.multiselect,
        "Latitude, then longitude",
        options,
        key="globe",
        value=list(shown),
        on_change=change,
        **style,
    )


def _own_layout(dataset: Dataset) -> None:
    """Show the controls of a file that is its own table of distances."""
    other_way: dict[str, Any]
    if columns := dataset.distance_columns:
        other_way = {"distance_columns": (columns[1], columns[0], columns[2])}
    else:
        other_way = {"sites_in": "columns" if dataset.preparation.sites_in == "rows" else "rows"}
    afresh = {"weight": None, "demand": None, "leave_out": ()}  # these were about the other side
    st.button("Swap the places and the sites", "swap_sides", on_click=draft.change, kwargs=other_way | afresh)


def _distances_table(file: File | None) -> None:
    preparation = draft.preparation()
    if file is None and preparation.distance != "haversine":
        map_offer.leave(preparation, "distances")
        return
    draft.propose(preparation_edits.for_places(preparation, distances=file, distance_columns=(), key=None), "distances")


def _distance_columns(dataset: Dataset, file: File) -> None:
    table = _read(file)
    if table is None or len(table.columns) > _MOST_LISTED:
        return
    control(
        st.multiselect,
        "Its columns of the place, the site and the distance",
        table.columns,
        key="distance_columns",
        value=[name for name in draft.preparation().distance_columns if name in table.columns],
        on_change=lambda new: draft.change(distance_columns=tuple(new)),
        max_selections=3,
        placeholder=_found(", ".join(dataset.distance_columns)),
    )


# Controls


def _weight(table: Table, column: str | None) -> None:
    """Set the column of weights. To have none, the file's own weights must be marked as only describing."""
    own = table.weight_column
    described = [name for name in draft.preparation().describe_only if name != own]
    draft.change(weight=column, describe_only=(*described, *([own] if own and column is None else [])))


def _column(
    label: str, columns: Sequence[str], name: str, without: str, take: Callable[[str | None], None] | None = None
) -> None:
    """Show a box for the Preparation's field `name`, which names one column or none."""
    value = getattr(draft.preparation(), name) or _NONE
    options = list(dict.fromkeys([_NONE, *columns[:_MOST_LISTED], value]))
    control(
        st.selectbox,
        label,
        options,
        key=f"{name}_column",
        value=value,
        on_change=lambda new: take(new or None) if take else draft.change(**{name: new or None}),
        format_func=lambda column: column or without,
    )


def _table(label: str, key: str, file: File | None, take: Callable[[File | None], None]) -> None:
    """Show an uploader for a second table or, once the workspace holds its file, a button that removes it."""
    if file is None:
        # Not in a callback: a rerun may cut that short while it reads the file, and it would not be called again.
        if st.file_uploader(label, key=key):
            with st.spinner("Reading the table…"):
                if uploads.hand_over(key, take):
                    st.rerun()
        uploads.show_refusal(key)
        return
    with st.container(gap=None):
        page.caption(label)
        style: dict[str, Any] = {"icon": ":material/close:", "help": "Remove this table", "width": "stretch"}
        st.button(page.literal(file.name), key=f"remove_{key}", on_click=take, args=(None,), **style)


def _read(file: File | None) -> Table | None:
    """Return a second table, or None if there is none or it cannot be read, which the draft reports."""

    def read() -> Table | None:
        with suppress(InputError):
            return file.read() if file else None
        return None

    return session.remember("second tables", file, read, 4)


def _numeric(table: Table) -> list[str]:
    return [name for name, column in describe(table).items() if column.numeric][:_MOST_LISTED]


def _found(names: str | None) -> str:
    return f"Found: {names}" if names else "Work it out"
