"""The fold with the user's words, and the pages that follow it."""

import json

from tests.analysis.describe.test_user_words import shop
from tests.apps import checked, control, open_app, words
from tests.ui.data.test_depots import spec


def test_the_fold_starts_from_the_file_and_every_edit_shows_at_once():
    app = open_app("results", shop().to_csv(index=False), k=2)
    suggested = [control(app, f"words-{name}").value for name in ("rows_are", "outcome", "total_columns", "total_is")]
    assert suggested == ["patients", "Response", ["MntWines", "MntFruits"], "spend"]
    assert "helped to form" not in words(app)
    for outcome in ("MntFruits", "", "Response"):  # whichever is chosen is held out, and the one before comes back
        checked(control(app, "words-outcome").set_value(outcome).run())
        assert spec(app).preparation.describe_only == tuple(filter(None, [outcome]))

    control(app, "words-rows_are").set_value("guest").run()
    control(app, "words-total_is").set_value("takings").run()
    checked(control(app, "words-title-1").set_value("<b>wine</b>").run())
    assert "33% of the guests and 87% of the takings." in words(app)
    assert "“<b>wine</b>”" in words(app)
    drawn = json.dumps([json.loads(chart.proto.spec) for chart in app.get("plotly_chart")])
    assert "&lt;b&gt;wine" in drawn
    assert "<b>wine" not in drawn
    assert "Spend on wines" not in drawn

    checked(control(app, "words-rows_are").set_value("").run())
    assert words(app, "headline").startswith("240 patients")
    app.session_state["results-tab"] = "Rules"
    assert "100% of its patients" in words(checked(app.run()))
