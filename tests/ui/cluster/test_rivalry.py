"""The verdict's line about other groupings, the rival on the stage, and its rows in Results."""

import numpy as np
import pytest

from explorer_core import cluster
from explorer_core.analysis.uniqueness.agreement_prover import agreeing
from explorer_core.data.generators import generate
from explorer_core.ui import current
from explorer_core.ui.scenes import SCENES
from tests.apps import canvas_data, checked, control, open_app, settle, visit, words

RING = "x,y\n" + "".join(f"{np.cos(angle):.4f},{np.sin(angle):.4f}\n" for angle in np.arange(60) * np.pi / 30)
GROUPS = "x\n0\n1\n2\n20\n21\n22\n"


@pytest.fixture(autouse=True)
def _no_hurry(monkeypatch):
    monkeypatch.setattr(current, "AGREEMENT_SECONDS", 600.0)


def verdict(app):
    (body,) = [element.proto.body for element in app.get("html") if 'class="verdict' in element.proto.body]
    return body


def click(app, label):
    (button,) = [button for button in app.button if button.label == label]
    return checked(button.click().run())


def test_real_groups_are_green_and_the_line_leads_for_a_file():
    app = settle(open_app(table=GROUPS, k=2), agreement=True)
    assert "settled" in verdict(app)
    assert words(app, "verdict").startswith("Any grouping that fits about as well (within 1%) keeps all the rows")


def test_a_rival_is_not_green_and_can_be_shown_kept_and_marked():
    app = settle(open_app(table=RING, k=3), agreement=True)
    assert "refuted" in verdict(app)
    assert words(app, "verdict") == "These borders are a choice: a very different grouping fits about as well."
    assert "Show the other grouping" not in [button.label for button in app.button]
    ours = canvas_data(app, "stage")["run"]["sites"][-3:]

    app.session_state["proof-fold"] = True
    assert "of the rows move" in words(checked(app.run()), "verdict")
    assert len(canvas_data(app, "proof_chart")["history"])
    app.session_state["proof-fold"] = True
    shown = canvas_data(click(app, "Show the other grouping"), "stage")["run"]
    assert len(shown["moved"]) > 12
    assert not np.allclose(shown["sites"], ours, atol=0.1)
    assert len(click(app, "Keep it").session_state["visit"].tab_state.current.kept_runs) == 1
    assert np.array_equal(canvas_data(click(app, "Back to ours"), "stage")["run"]["sites"][-3:], ours)

    app.session_state["results-tab"] = "Table"
    control(visit(app, "results"), "mark-doubtful").set_value(True)
    app.session_state["results-tab"] = "Table"
    assert checked(app.run()).dataframe[0].value["Moves in a rival"][shown["moved"]].all()


def test_the_scene_sets_proven_groups_beside_refuted_noise():
    (scene,) = [scene for scene in SCENES if scene.beside]
    for spec, status in ((scene.beside, "proven"), (scene.spec, "refuted")):
        table = generate(spec.data, spec.source.recipe)
        X = np.column_stack([table[name] for name in list(table)[:2]])
        assert next(state for state in agreeing(cluster(X, spec.k)) if state.status != "open").status == status
