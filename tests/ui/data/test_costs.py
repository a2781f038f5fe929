"""A planner's questions in the app: how many for this money, which could close, and compared with what?"""

import pytest

from explorer_core import phrases, solve
from explorer_core.workspace.project import write_project
from tests.api.test_costs import PEOPLE, RATE, TOWNS, cheapest, transport
from tests.apps import canvas_data, checked, control, open_app, settle, visit, words
from tests.ui.data.test_depots import enter, spec

PINS = [tuple(TOWNS.loc[j, ["lat", "lon"]]) for j in (4, 1)]


def runs_tab(app):
    app.session_state["results-tab"] = "Runs"
    return checked(app.run())


def test_costs_give_the_cheapest_count_and_a_kept_plan_stands_beside_it(tmp_path):
    app = enter(open_app(table=TOWNS.to_csv(index=False), k=2), "pins", PINS)
    checked(control(runs_tab(visit(app, "results")), "keep-run").click().run())
    visit(app, "cluster")
    for key, value in (("distance_cost", RATE), ("running_cost", 9e4), ("closable", True), ("opening_cost", 3e4)):
        enter(app, key, value)
    total, towns = cheapest(dict.fromkeys(range(12), 3e4) | {4: 9e4, 1: 9e4})
    today = transport([4, 1]) + 18e4
    headline = words(app, "headline")
    assert f"{len(towns)} depots: {phrases.money(total)} a year (today {phrases.money(today)})" in headline
    assert "Town E and Town B close." in headline
    run = canvas_data(app, "stage")["run"]
    assert run["costs"][-1] / run["trip"]["per"] == pytest.approx(transport(towns) / RATE / PEOPLE.sum(), rel=1e-5)

    assert f"{len(towns)} depots cost least: {phrases.money(total)}" in words(
        settle(visit(app, "choose_k")), "headline"
    )

    saving = f"this plan costs {phrases.money(today - total)} a year less"
    assert saving in words(runs_tab(visit(app, "results")), "subhead")
    (tmp_path / "plan.cluster").write_bytes(write_project(app.session_state["visit"].tab_state.current))
    assert saving in solve(tmp_path / "plan.cluster").known_findings().comparison.sentence

    enter(visit(app, "cluster"), "k_or_cheapest", 2)
    assert (spec(app).problem.any_k, words(app, "headline")[:9]) == (False, "2 depots:")
