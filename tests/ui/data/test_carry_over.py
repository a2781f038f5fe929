"""When another table arrives, a setting stays, or a sentence says that it went."""

import numpy as np
import pytest

from explorer_core.readers.file import ArrayBlob, Blob, File
from explorer_core.spec import FILE, Preparation, Source, Spec
from explorer_core.workspace.carry_over import carried_work
from explorer_core.workspace.cluster_names import ClusterNames
from explorer_core.workspace.workspace import Workspace
from tests.apps import checked, control, open_app, settle, upload, visit, words
from tests.support import shared
from tests.towns import MATRIX, STORES, TOWNS
from tests.ui.data.test_depots import as_plain, enter, on_map, spec, unfolded

CELLE, DORUM = (52.6, 10.1), (53.7, 8.6)
SQUARE = "from,Alzey,Bingen,Celle,Dorum\nAlzey,0,1,5,6\nBingen,1,0,5,6\nCelle,5,5,0,2\nDorum,6,6,2,0\n"


def add(app, key, text, name=""):
    return enter(app, key, (name or f"{key}.csv", text.encode(), "text/csv"))


def click(app, key):
    control(unfolded(app), key).click()
    return unfolded(app)


def pinned(app):
    box = control(unfolded(app), "pins")
    return [box.format_func(pin) for pin in box.value]


def test_existing_towns_stay_beside_candidates():
    def text(name):
        return shared(f"as-found/depots/{name}.csv").read_text(encoding="utf-8")

    app = enter(open_app(table=text("towns")), "k", 5)
    add(enter(app, "pins", [(51.3127, 9.4797), (53.0793, 8.8017)]), "candidates", text("cands"))
    assert pinned(app) == ["Kassel", "Bremen"]
    assert words(app, "headline").startswith("5 depots: 79.8 km a person")  # the best of all 120 choices


def test_pins_follow_their_names_to_a_table_of_distances_and_back():
    app = add(enter(on_map(), "pins", [DORUM, CELLE]), "distances", SQUARE)
    assert (spec(app).problem.pins, pinned(app)) == (((3,), (2,)), ["Dorum", "Celle"])
    assert "drops" not in words(app, "notice")
    assert spec(click(app, "remove_distances")).problem.pins == (DORUM, CELLE)


def test_what_a_table_cannot_keep_is_said_and_can_be_had_back():
    app = enter(enter(on_map(), "pins", [CELLE]), "unit", "miles")
    before = spec(app)
    notice = words(add(app, "distances", MATRIX), "notice")
    assert "This change drops the existing site “Celle”" in notice
    assert "the unit “miles”" in notice
    assert spec(click(app, "undo_change")) == before
    assert "miles" in words(app, "headline")
    app.session_state["results-tab"] = "Table"
    miles = visit(app, "results").dataframe[0].value["Distance (miles)"]
    assert miles[3] == pytest.approx(98.2, abs=0.1)  # Dorum is 158 km from Celle


def test_leaving_the_map_names_the_tables_that_go():
    app = visit(add(on_map(), "candidates", STORES), "data")
    notice = words(click(app, "no_map"), "notice")
    assert "drops the candidates in “candidates.csv” and the capacities in “capacity”." in notice


def test_showing_the_map_names_what_goes_although_the_objective_changes_too():
    app = enter(as_plain(TOWNS, "data"), "missing", "median")
    assert "drops the filling of missing cells" in words(click(app, "show_map"), "notice")
    assert spec(app).problem.objective == "median"
    assert spec(click(app, "undo_change")).preparation.missing == "median"


def test_existing_sites_bring_their_capacities_and_their_number():
    existing = "name,lat,lon,capacity\nA,50,8,350\nB,53,9,500\nC,52,10,500\n"
    app = add(on_map(), "fixed", existing)
    assert "k goes from 2 to 3" in words(app, "notice")
    app.session_state["results-tab"] = "Depots"
    depots = visit(enter(app, "k", 4), "results").dataframe[0].value
    assert depots["Capacity"].tolist() == ["350", "500", "500", "no limit"]
    assert depots["People served"][0] == "300"  # and not 400, with Bingen next door


def test_one_click_ends_a_refusal_of_capacities():
    app = enter(add(on_map(), "candidates", STORES), "objective", "center")
    assert "not for center" in words(app, "problem")
    assert not words(click(app, "no_limits"), "problem")


def test_a_refused_table_is_applied_once_its_row_is_left_out():
    app = add(visit(on_map(), "data"), "distances", MATRIX.replace("8,2,5", ",,"))
    assert "or leave the row out" in words(app, "problem")
    checked(control(app, "leave_out").set_value([1]).run())
    assert spec(app).preparation.distances.name == "distances.csv"
    assert words(visit(app, "cluster"), "headline").endswith("This leaves out “02”: 13% of the people.")


def test_names_follow_their_rows_into_a_corrected_file():
    earlier = Workspace(
        Spec(Source(FILE, file=File("a.csv", Blob(b"x\n1\n2\n8\n9\n"))), Preparation(leave_out=(1,))),
        namings=(ClusterNames(("Low", "High"), ArrayBlob.of(np.array([0, -1, 1, 1], dtype=np.int16))),),
    )
    file = File("a.csv", Blob(b"x\n9\n3\n1\n8\n"))
    work, lost = carried_work(earlier, Source(FILE, file=file), file.read())
    assert work.namings[0].labels.array.tolist() == [1, -1, 0, 1]
    assert (work.spec.preparation.leave_out, lost) == ((), ["1 row that you had left out"])


def test_a_corrected_file_is_offered_the_set_up():
    app = enter(enter(enter(on_map(), "pins", [CELLE]), "max_size", 600.0), "unit", "miles")
    checked(control(visit(app, "data"), "leave_out").set_value([1]).run())
    header, *lines = TOWNS.replace("52.6", "52.7").splitlines()
    upload(app, "\n".join([header, "Essen,05,50,7,51.5", *lines[::-1]]))
    assert not spec(app).problem.pins
    checked(control(app, "use_setup").click().run())
    now = spec(app)
    assert (now.k, now.problem.objective, now.problem.max_size, now.preparation.weight) == (2, "median", 600, "people")
    assert (now.problem.pins, now.preparation.leave_out) == (((52.7, 10.1),), (3,))
    assert "miles" in words(visit(app, "cluster"), "headline")
    assert "set-up" not in words(app)


def test_a_set_up_that_does_not_fit_says_why_and_another_file_gets_no_offer():
    app = upload(add(on_map(), "distances", MATRIX), TOWNS + "Essen,05,50,7,51.5\n")
    assert "no distances for 1 of the 5 names" in words(checked(control(app, "use_setup").click().run()), "problem")
    assert "These are places" in words(checked(control(app, "no_setup").click().run()), "notice")
    assert "set-up" not in words(upload(on_map(), "x,y\n1,2\n3,4\n5,7\n", "other.csv"))


def test_place_these_takes_the_plan_that_was_counted():
    app = settle(enter(settle(visit(on_map(), "choose_k")), "reach", 50.0))
    assert "3 depots can bring everyone within 50 km" in words(app)
    checked(control(app, "place_these").click().run())
    assert words(visit(app, "cluster"), "headline") == "3 depots: the longest trip is 6.61 km."


def test_the_map_is_weighted_once_the_row_with_no_weight_is_left_out():
    app = as_plain(TOWNS.replace(",100,", ",,"), "data")
    checked(control(app, "leave_out").set_value([1]).run())
    assert "These look like places, weighted by “people”" in words(app, "notice")
