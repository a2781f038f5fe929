"""A log of purchases in the app: its question, its controls and its way back."""

import pandas as pd

from explorer_core.data.invented_customers import purchases
from tests.apps import checked, control, open_app, words


def press(app, label):
    (button,) = [button for button in app.button if button.label == label]
    return checked(button.click().run())


def test_a_log_is_asked_about_summed_up_shared_by_a_category_and_taken_back():
    log = pd.DataFrame(purchases())
    dates = pd.to_datetime(log.date)
    early = log.assign(date=dates.dt.strftime("%d/%m/%Y"))[dates.dt.day <= 12]
    app = open_app("data", early.to_csv(index=False))
    assert "read two ways" in words(app, "notice")
    press(app, "Day first")
    assert words(app, "headline").startswith(
        f"{early.customer.nunique()} customers, summed up from {len(early):,} lines"
    )
    checked(control(app, "spend_by").set_value("department").run())
    assert control(app, "columns").value[3:] == ["Garden share", "Kitchen share", "Tools share"]
    checked(control(app, "spend_by").set_value("").run())
    assert control(app, "columns").value == ["recency", "frequency", "spend"]
    checked(control(app, "kind").set_value("table").run())
    assert control(app, "columns").value == ["amount"]
    press(control(app, "kind").set_value("purchases").run(), "Month first")
    assert control(app, "columns").value == ["recency", "frequency", "spend"]
