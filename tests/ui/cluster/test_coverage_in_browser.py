"""The stage's own arithmetic for coverage, beside Python's."""

from tests.browsing import Stage, headline


def test_the_stage_counts_the_same_people_as_python_after_a_drag(new_tab):
    tab = new_tab("/?data=cities&k=4&objective=coverage&radius=400")
    headline(tab).to_contain_text("4 depots bring")
    stage = Stage(tab).end()
    stage.until("s.data.run.objective.radius && s.toolbar.overlays.Circles")
    before = stage.read("s.data.run.costs.at(-1)")
    stage.drag(stage.site(0), stage.site(1)[:1] + stage.site(2)[1:], release=False)
    stage.until("s.editor.draft")
    in_hand = stage.read("s.editor.draft.cost")
    tab.mouse.up()
    stage.until("s.data.run.byHand")
    assert stage.read("s.data.run.costs[0]") == in_hand > before
    headline(tab).to_contain_text("Your 4 depots bring")
