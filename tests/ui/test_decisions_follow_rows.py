"""Names, numbers, kept runs and rows left out stay with their rows and their sheet."""

import io

import numpy as np
import pandas as pd
from streamlit.testing.v1 import AppTest

from explorer_core.readers.file import ArrayBlob, Blob, File
from explorer_core.readers.table import ReadOptions
from explorer_core.spec import FILE, Source
from explorer_core.workspace import same_rows
from explorer_core.workspace.cluster_names import ClusterNames
from explorer_core.workspace.problem_builder import table_of
from tests.apps import checked, control, open_app, upload, visit, words
from tests.support import shared
from tests.ui.test_session import change, click, work_of
from tests.workspace.works import on_file


def on_runs_tab(app):
    app.session_state["results-tab"] = "Runs"
    return visit(app, "results")


def test_unnamed_clusters_keep_their_numbers_when_k_changes():
    app = open_app(table=shared("user-files/Mall_Customers.csv").read_bytes(), k=5)
    click(on_runs_tab(change(app, scale="balanced")), "Keep this run")
    moves = on_runs_tab(change(app, k=6)).dataframe[0].value
    assert len(moves) > 0
    assert not (moves["Was in"] == moves["Is now in"]).any()


def test_numbers_hold_once_the_results_were_seen():
    app = open_app("results", table="x\n" + "".join(f"{x}.5\n" for x in (0, 1, 2, 10, 11, 50, 51, 90, 91)), k=3)
    change(app, k=4)
    four, three = (naming.labels.array.tolist() for naming in work_of(app).namings)
    assert four == [*three[:3], 3, 3, *three[5:]]


def test_each_sheet_has_its_own_decisions():
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        for sheet, sales in (("North", [1.5, 2, 3, 20, 21, 22] * 2), ("South", [40.5, 7, 41, 8, 42, 9] * 2)):
            stores = pd.DataFrame({"store": [f"{sheet} {letter}" for letter in "ABCDEFGHIJKL"], "sales": sales})
            stores.to_excel(writer, sheet_name=sheet, index=False)
    app = change(upload(open_app(), book.getvalue(), "stores.xlsx"), k=2, leave_out=(1,), scale="range")
    control(visit(app, "results"), "name-1").set_value("Small").run()
    north = work_of(click(on_runs_tab(app), "Keep this run"))

    def on_sheet(name):
        box = control(visit(app, "data"), "read_sheet")
        checked(box.set_value(name).run())
        assert f"Read the sheet “{name}”" in words(app)
        return work_of(app)

    south = on_sheet("South")
    assert (south.spec.preparation.leave_out, south.namings, south.kept_runs, south.spec.k) == ((), (), (), 3)
    south = work_of(change(app, leave_out=(4,)))
    assert on_sheet("North") == north
    assert "No store changed cluster" in words(on_runs_tab(app))
    assert on_sheet("South") == south


def test_decisions_keep_to_their_lines_when_the_file_is_read_from_a_later_row():
    content = b"x,y\n0.5,1\n1.5,2\n9.5,7\n8.5,9\n7.5,8\n"
    work = on_file(
        content, leave_out=(2,), namings=(ClusterNames(("Low", "High"), ArrayBlob.of(np.array([0, 0, -1, 1, 1]))),)
    )
    source = Source(FILE, file=File("shops.csv", Blob(content), ReadOptions(first_row=3)))
    again, data, sentence = same_rows.reread(work, table_of(work.spec.source), source, table_of(source), None)
    assert data.values[:, 0].tolist() == [1.5, 8.5, 7.5]
    assert again.namings[0].labels.array.tolist() == [0, -1, 1, 1]
    assert not sentence

    headless = Source(FILE, file=File("shops.csv", Blob(content), ReadOptions(header=0, first_row=2)))
    _, data, sentence = same_rows.reread(
        again.changed(log=("y",)), table_of(source), headless, table_of(headless), None
    )
    assert data.values[:, 0].tolist() == [0.5, 1.5, 8.5, 7.5]
    assert "start again" in sentence


def drawing_script():
    import numpy as np

    from explorer_core.ui import current, session
    from explorer_core.ui.widgets import live, page

    def say():
        result = current.clustering()
        page.text(" ".join(current.names(result)[j][0] for j in result.labels))

    first = np.array([[0.1, 0], [0, 1], [9, 9], [9, 8], [20, 0], [20, 1]])
    with live.page_run():
        session.draw(first)
        result = current.clustering()
        current.set_names(result, ["West" if j == result.labels[0] else "Other" for j in range(3)])
        for points in (np.vstack([first, [21, 0]]), first[1:], first + 0.5, first[1:]):  # paint, erase, Clear, Undo
            session.draw(points)
            say()


def test_names_stay_with_the_points_of_a_drawing():
    app = checked(AppTest.from_function(drawing_script, default_timeout=120).run())
    assert words(app).splitlines() == ["W W O O O O O", "W O O O O", "C C C C C C", "W O O O O"]
