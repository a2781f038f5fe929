"""The New data tab: label newer rows, see what has changed, and keep the clusters or make new ones."""

import html
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from explorer_core import phrases
from explorer_core.analysis.change.refit import Refit
from explorer_core.analysis.describe.row_list import MAX_ROWS
from explorer_core.data.kinds.set_up import Question
from explorer_core.data.user_words import Words
from explorer_core.errors import InputError
from explorer_core.export.labelled_rows import fits_excel
from explorer_core.export.output_files import file_stem
from explorer_core.export.story import change_parts
from explorer_core.export.story.parts import Cell, Part, TextTable
from explorer_core.palette import colour
from explorer_core.problem.clustering import Clustering
from explorer_core.readers.file import File
from explorer_core.readers.table import Origin, ReadOptions
from explorer_core.runtime.jobs import Job
from explorer_core.ui import current, session
from explorer_core.ui.data import read_controls, text_controls
from explorer_core.ui.results import described
from explorer_core.ui.widgets import live, page, uploads
from explorer_core.workspace.project import check_spec

if TYPE_CHECKING:
    from explorer_core.api.comparison import Comparison
    from explorer_core.api.model import SavedModel

_Verdict = Refit | InputError | None  # None while the search goes on
_REDONE = "redone"  # in the scratch: the source of the work that took over, and the work before it
_MOST_IDS = 200  # columns to choose from


def new_data(result: Clustering) -> None:
    asked = session.workspace().new_data
    _offer_undo()
    inputs = st.container()
    saved, comparison, error = None, None, None
    try:
        saved = _model(result)
        if asked.file and (asked.distances or not _needs_distances(saved)):
            comparison = _comparison(saved, result)
    except InputError as fault:
        error = fault
    is_refused = bool(comparison and comparison.change.fault and not asked.anyway)
    # Under another title the uploaders would be drawn anew, and lose a file that is on its way.
    with inputs, page.fold("The files to compare", "new-files", opened=True):
        _inputs(saved, comparison)
    if asked.file:
        model = phrases.quoted(asked.model.name) if asked.model else "the result on this page"
        page.caption(f"{phrases.quoted(asked.file.name)} is compared with {model}.")
    if error:
        _explain(error)
    elif comparison and is_refused:
        page.problem(Words(comparison.change.row).reworded(comparison.change.fault))
        st.button("Label it anyway", "anyway", on_click=partial(_change, anyway=True))
    elif comparison:
        _findings(comparison)


def _change(**changes: Any) -> None:
    """Change what is asked. A word given for one file or model does not hold for the next."""
    if changes.keys() & {"file", "model"}:
        changes = {"anyway": False, "date_order": None} | changes
    session.change(new_data=replace(session.workspace().new_data, **changes))


def _model(result: Clustering) -> "SavedModel":
    from explorer_core.api.model import SavedModel, model_in  # brings in the readers

    work = session.workspace()
    if file := work.new_data.model:
        with st.spinner("Opening the model…"):
            return session.remember("saved model", file, partial(model_in, file))
    solved = described.solved(result)
    return session.remember("own model", _model_key(result), lambda: SavedModel(solved.model, solved))


def _model_key(result: Clustering) -> object:
    work = session.workspace()
    return work.new_data.model or (current.key_of(result), *current.names(result), work.view_options, work.title)


def _needs_distances(saved: "SavedModel") -> bool:
    return bool(saved.model.table and not saved.model.preparation.has_distances)


def _comparison(saved: "SavedModel", result: Clustering) -> "Comparison":
    asked = session.workspace().new_data
    assert asked.file
    distances = asked.distances if _needs_distances(saved) else None
    arguments = asked.file, distances, None if saved.result else asked.previous, asked.id, asked.date_order
    with st.spinner("Labelling the file…"):
        return session.remember("comparison", (arguments, _model_key(result)), partial(saved.compare_files, *arguments))


def _inputs(saved: "SavedModel | None", comparison: "Comparison | None") -> None:
    asked = session.workspace().new_data
    page.text("Label a newer file, and see who moved, what drifted, and whether the groups still hold.")
    left, right = st.columns(2)
    with left:
        _uploader("The newer file", "new_rows", "file")
        if saved and _needs_distances(saved):
            _uploader("Its distances to the sites", "new_distances", "distances")
    with right:
        _uploader("A saved model or a project, if not the result on this page", "saved_model", "model")
        if saved and not saved.result:
            _uploader("The file that it labelled last time, to see who moved", "previous_rows", "previous")
    if saved:
        matching = "" if saved.model.table else " Columns are matched by name, and prepared as they were."
        page.caption((saved.model.words or Words()).reworded(saved.model.rule) + matching)
    if file := asked.file:
        origin = (
            comparison.posed.table.origin if comparison else session.remember("origin", file, partial(_origin, file))
        )
        used, sheets = (origin.used, origin.sheets) if origin else (None, ())
        with st.popover("How the newer file is read"):
            read_controls.controls(
                file.reading, used, sheets, "new_rows", lambda way: _change(file=replace(file, reading=way))
            )


def _uploader(label: str, key: str, field: str) -> None:
    """Draw an uploader for a field of the work. Other data gets a fresh one, without the earlier file."""
    file = getattr(session.workspace().new_data, field)
    uploads.kept_uploader(label, f"{key}@{abs(hash(session.spec().source))}", file, lambda new: _change(**{field: new}))


def _origin(file: File) -> Origin | None:
    """Return what can be told of a file that the model could not label, such as its sheets."""
    for way in (file.reading, ReadOptions()):
        with suppress(InputError):
            return replace(file, reading=way).read().origin
    return None


def _explain(error: InputError) -> None:
    answers = error.answers.items() if isinstance(error, Question) else ()
    orders = {label: answer for label, answer in answers if "date_order" in answer}
    (page.notice if orders else page.problem)(str(error))
    with st.container(horizontal=True):
        for label, answer in orders.items():
            st.button(label, f"new-dates-{answer['date_order']}", on_click=partial(_change, **answer))
    text_controls.offer_download(error, "saved_text_model")


def _findings(comparison: "Comparison") -> None:
    change = comparison.change
    if change.fault:
        page.notice(Words(change.row).reworded(change.fault))
    job: Job[_Verdict] = live.watch("refit", comparison, partial(_verdicts, comparison))
    live.follow(job, partial(_keep_or_redo, comparison, job))
    left, right = st.columns([3, 2], gap="large")
    with left:
        _show(change_parts.sizes(change))
    with right:
        _show(change_parts.what_drifted(change))
    _who_moved(comparison)
    with st.container(border=True):
        _downloads(comparison, job)
        is_derived = change.assigned.labelled.table.n_rows != change.later.table.n_rows  # as customers are from a log
        words = Words() if is_derived else Words(change.row)
        page.text(words.reworded(change.assigned.sentence))
        csv_notes = session.remember("apostrophes in new rows", comparison, lambda: change.assigned.labelled.csv_notes)
        page.notes([*(words.reworded(note) for note in change.notes if note != change.fault), *csv_notes])


def _verdicts(comparison: "Comparison") -> Iterator[_Verdict]:
    try:
        yield from comparison.refitting(current.PROOF_SECONDS)
    except InputError as error:
        yield error


def _verdict_part(comparison: "Comparison", verdict: _Verdict) -> Part:
    if isinstance(verdict, Refit):
        return change_parts.keep_or_redo(comparison.change, verdict, comparison.wording)
    return change_parts.not_compared(verdict or "The search was stopped.")


def _keep_or_redo(comparison: "Comparison", job: Job[_Verdict]) -> None:
    verdict, groups = job.latest, comparison.change.group.many
    is_worth = isinstance(verdict, Refit) and verdict.is_worth_redoing(comparison.wording)
    part = _verdict_part(comparison, verdict)
    with st.container(key="keep-or-redo", horizontal=True, vertical_alignment="center"):
        if verdict is None and job.running:
            page.verdict(f"Keep or redo? Looking for better {groups}: {job.worked:.0f} s.", False)
        elif isinstance(verdict, Refit):
            second = " ".join([*part.points, *["Still proving…"] * job.running])
            page.verdict(part.lead, not (is_worth or job.running), second, refuted=is_worth)
        else:
            page.caption(f"{part.title} {part.lead}")
        live.stop_or_continue(job, "refit")
        can_redo = isinstance(verdict, Refit) and verdict.can_improve
        clicked = can_redo and st.button(
            f"Make new {page.label(groups)}",
            "redo",
            type="primary" if is_worth else "secondary",
            icon=":material/refresh:",
        )
    for grid in part.grids:
        _table(grid)
    if clicked and isinstance(verdict, Refit):  # not in a callback, which a rerun may cut short
        try:
            work, dataset, _ = comparison.posed.taking(verdict)
            check_spec(work.spec)
        except InputError as error:
            page.problem(f"New {groups} cannot be made from this file. {error}")
            return
        session.scratch()[_REDONE] = work.spec.source, session.workspace()
        session.open_work(work, dataset)
        st.rerun()


def _offer_undo() -> None:
    source, earlier = session.scratch().get(_REDONE, (None, None))
    if source and source == session.spec().source and earlier.new_data != session.workspace().new_data:
        with st.container(horizontal=True, vertical_alignment="center"):
            page.notice(
                f"Every page now shows the new result for {source.file.name}, with the earlier names and colours."
            )
            st.button("Undo", "undo-redo", icon=":material/undo:", on_click=session.open_work, args=(earlier,))


def _who_moved(comparison: "Comparison") -> None:
    change = comparison.change
    part, moves = change_parts.who_moved(change), change.transitions
    if part is None:
        page.caption("To see who moved, add the file that this model labelled last time, above.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(gap="xxsmall"):
            page.subhead(part.lead if moves else "Who moved cannot be told.")
            page.text(" ".join(part.points) if moves else change.unmatched)
        chosen = session.workspace().new_data.id or (moves.id if moves else None)
        columns = list(dict.fromkeys([chosen, *change.later.table.columns[:_MOST_IDS]]))
        page.control(
            st.selectbox,
            "Match them by",
            columns,
            key="new-id",
            value=chosen,
            on_change=lambda column: _change(id=column),
            format_func=lambda column: column or "Choose a column",
            width=220,
        )
    if moves is None or not moves.counts[:-1, :-1].any():
        return
    left, right = st.columns(2, gap="large")
    with left:
        page.chart(change_parts.flows_figure(change, moves), "new-flows", part.lead)
    if len(moves.moved):
        with right:
            listed = session.remember("movers", comparison, partial(change.movers, MAX_ROWS))
            shown = {
                "ID": next(iter(listed.values())),
                "Move": [f"{was} → {now}" for was, now in zip(listed["was"], listed["now"], strict=True)],
                "Kind": listed["move"],
                "Moved by": listed["moved_by"],
            }
            st.dataframe(shown, hide_index=True, height=390, key="movers")
            first = f"The first {MAX_ROWS:,} of {len(moves.moved):,}. " * (len(moves.moved) > MAX_ROWS)
            page.caption(first + part.notes[-1])


def _downloads(comparison: "Comparison", job: Job[_Verdict]) -> None:
    """Draw the buttons. Each file is built in another thread, which must not touch Streamlit."""
    change, template = comparison.change, session.workspace().template

    def content(what: str, ending: str) -> bytes:
        verdict = None
        if what in ("report", "slides"):
            job.wait()
            verdict = _verdict_part(comparison, job.latest)
        return b"".join(comparison.pieces(what, ending, verdict, template))

    has_movers = bool(change.transitions and len(change.transitions.moved))
    files = {
        "Labelled file (CSV)": ("labels", "clusters.csv", True),
        "Labelled file (Excel)": ("labels", "clusters.xlsx", fits_excel(change.assigned.labelled.table)),
        "Movers (CSV)": ("movers", "movers.csv", has_movers),
        "Report (HTML)": ("report", "change.html", True),
        "Slides (PowerPoint)": ("slides", "change.pptx", True),
    }
    with st.container(horizontal=True):
        for label, (what, name, is_offered) in files.items():
            if is_offered:
                build = partial(content, what, name[name.index(".") :])
                page.download(label, build, f"{file_stem(change.later.table.name)}-{name}", key=f"new-{name}")


def _show(part: Part) -> None:
    with st.container(gap="xsmall"):
        page.subhead(part.lead)
        if part.points:
            page.text(" ".join(part.points))
        for grid in part.grids:
            _table(grid)
        if part.notes:
            page.caption(" ".join(part.notes))


def _table(grid: TextTable) -> None:
    def row(cells: Any, tag: str) -> str:
        kinds = ["words"] * grid.words + ["number"] * len(cells)
        return "".join(f'<{tag} class="{kind}">{text(cell)}</{tag}>' for kind, cell in zip(kinds, cells, strict=False))

    def text(cell: Cell) -> str:
        dot = "" if cell.cluster is None else f'<i style="background: {colour(cell.cluster)}"></i>'
        return dot + html.escape(cell.text)

    lines = [row(grid.header, "th"), *(row(cells, "td") for cells in grid.rows)]
    st.html(f'<table class="story">{"".join(f"<tr>{line}</tr>" for line in lines)}</table>')
