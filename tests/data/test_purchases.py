"""A log of purchases: recognising it, its summary, its dates, its names, its files and its model."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from explorer_core import load, read_model, solve
from explorer_core.api.snippet import python_snippet
from explorer_core.cli import main
from explorer_core.data.dates import date_text, read_dates
from explorer_core.data.invented_customers import customers, purchases
from explorer_core.data.invented_tickets import tickets
from explorer_core.data.kinds import KINDS, recognise
from explorer_core.data.kinds.set_up import Question
from explorer_core.errors import InputError
from explorer_core.readers.read import read_table
from tests.support import shared

RFM = ["recency", "frequency", "spend"]
LOG = pd.DataFrame(purchases())
MESSY = """InvoiceNo,CustomerID,InvoiceDate,Quantity,UnitPrice,Country,Kind
1,17,01/03/2024 08:26,2,2.50,UK,Tea
1,17,01/03/2024 08:26,1,10.00,UK,Pot
2,,02/03/2024 09:00,1,99.00,UK,Tea
3,17 ,15/03/2024 10:00,4,1.25,UK,Tea
C4,17,20/03/2024 11:00,-1,10.00,UK,Pot
5,23,21/03/2024 12:00,3,3.00,FR,Pot
6,23,,1,1.00,FR,Tea
C7,31,22/03/2024 12:00,-2,-4.00,FR,Tea
8,Guest,31/03/2024 23:59,1,5.00,UK,Tea
"""


def table_of(frame):
    return read_table(frame.to_csv(index=False).encode(), "log.csv")


def summary_of(table):
    return pd.DataFrame(table.values, table.text(table.columns[0]), table.columns)


@pytest.fixture(scope="module")
def result():
    return solve(LOG, 4)


@pytest.mark.parametrize(
    ("file", "count", "total", "who", "own"),
    [
        ("as-found/purchases.csv", 12, None, "Alder Ltd", [18, 5, 237.78]),
        ("raw/CDNOW_master.txt", 23_570, 2_500_315.63, "00003", [33, 6, 156.46]),
    ],
)
def test_real_logs_give_the_right_customers(file, count, total, who, own, tmp_path, capsys):
    outputs = ["--summary", str(tmp_path / "summary.csv"), "--labels", str(tmp_path / "labels.csv")]
    assert main(["fit", str(shared(file)), "-k", "2", "--seconds", "1", "--json", *outputs]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["kind"], facts["rows_used"], sum(facts["sizes"]), facts["columns"]) == (
        "purchases",
        count,
        count,
        RFM,
    )
    summary, labels = (pd.read_csv(tmp_path / name, dtype=str) for name in ("summary.csv", "labels.csv"))
    summary = summary.set_index(per := summary.columns[0]).astype(dict.fromkeys(RFM, float))
    assert summary.loc[who, RFM].tolist() == own
    assert len(labels) == facts["rows_read"] == summary.frequency.sum()
    assert labels.cluster.tolist() == summary.cluster[labels[per]].tolist()
    spent = sum(size * means["spend"] for size, means in zip(facts["sizes"], facts["means"], strict=True))
    assert spent == pytest.approx(total or labels.amount.astype(float).sum(), abs=0.005)


def test_the_summary_is_that_of_a_groupby(result):
    log = LOG.assign(ago=(pd.to_datetime(LOG.date).max() - pd.to_datetime(LOG.date)).dt.days)
    bought, ours = log[log.amount > 0].groupby("customer"), summary_of(result.dataset.table).sort_index()
    theirs = [bought.ago.min(), bought.order.nunique(), log.groupby("customer").amount.sum(), bought.ago.max()]
    np.testing.assert_allclose(ours[[*RFM, "tenure"]], np.column_stack(theirs))
    np.testing.assert_allclose(ours["average order"], ours.spend / ours.frequency, atol=5.1e-5)  # it has 4 decimals
    assert result.spec.preparation.log == ("frequency", "spend")


def test_refunds_orders_of_several_lines_and_missing_cells(tmp_path):
    (path := tmp_path / "log.csv").write_text(MESSY)
    found = solve(path, 2, kind="purchases", spend_by="Kind")
    summary = summary_of(found.dataset.table)
    assert summary.loc["17", [*RFM, "tenure", "Tea share"]].tolist() == [16, 2, 10, 30, 0.5]
    assert summary.loc["23", [*RFM, "Tea share"]].tolist() == [10, 2, 10, 0.1]
    assert summary.spend["31"] == -8
    assert found.dataset.why_left_out(2) == "This customer has only refunds."
    assert found.dataset.table.text("Country").tolist() == ["UK", "FR", "FR"]
    assert found.clusters.fillna(0).tolist() == [1, 1, 0, 1, 1, 2, 2, 0, 0]
    assert "With no “CustomerID”, so in no cluster: 2 lines" in " ".join(found.notes)


def test_an_order_total_on_every_line_counts_once_and_debits_are_purchases():
    spend = LOG.groupby("customer", sort=False).amount.sum()
    totals = LOG.assign(order_total=LOG.groupby("order").amount.transform("sum")).drop(columns="amount")
    for log in (totals, LOG.assign(amount=-LOG.amount)):
        np.testing.assert_allclose(load(log, per="customer").table.numbers("spend"), spend)


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-02-03T10:00:00Z", "2024-02-13 23:59"],
        ["03/02/2024", "13/02/2024"],
        ["2/3/24 1:05 PM", "2/13/24 11:00 AM"],
        ["3.2.2024", "13.2.2024"],
        ["3-Feb-24", "February 13, 2024"],
        [20240203, 20240213],
        [45325, 45335.9],
        [1706918400, 1707868799],
    ],
)
def test_dates_as_people_write_them(cells):
    days, _ = read_dates(table_of(pd.DataFrame({"date": cells, "x": ["a", "b"]})), "date", None)
    assert list(map(date_text, days)) == ["3 Feb 2024", "13 Feb 2024"]


def test_dates_that_read_two_ways_are_asked_about_and_mixed_ones_refused():
    dates = pd.to_datetime(LOG.date)
    early = LOG.assign(date=dates.dt.strftime("%d/%m/%Y"))[dates.dt.day <= 12]
    with pytest.raises(InputError, match=r"read two ways.*Day first: pass date_order='dmy'"):
        solve(early, 2)
    answered = solve(early, 2, date_order="dmy").dataset.values
    assert answered.tolist() == load(LOG[dates.dt.day <= 12], per="customer").values.tolist()
    assert answered.tolist() != load(early, per="customer", date_order="mdy").values.tolist()
    mixed = LOG.assign(date=np.where(LOG.index % 2, dates.dt.strftime("%d/%m/%Y"), dates.dt.strftime("%m/%d/%Y")))
    with pytest.raises(Question, match="not all written one way"):
        recognise(table_of(mixed), {})


@pytest.mark.parametrize(
    "names",
    [
        ("Kundennummer", "Datum", "Betrag"),
        ("id_cliente", "fecha", "importe"),
        ("顧客ID", "日付", "金額"),
        ("a", "b", "c"),
    ],
)
def test_a_log_is_recognised_in_any_language(names):
    changes = recognise(table_of(LOG[["customer", "date", "amount"]].set_axis(names, axis=1)), {}).changes
    assert (changes["per"], changes["date"], changes["amount"]) == names


def test_other_tables_with_dates_are_no_logs():
    people = pd.DataFrame(customers()).assign(joined=LOG.date[::5].tolist()[:600], spend=LOG.amount[:600])
    months = pd.DataFrame({"month": pd.date_range("2024-01-01", periods=12, freq="MS")})
    others = {
        "a few customers twice": pd.concat([people, people[:20].assign(joined="2025-01-01")]),
        "a panel": people[["customer"]][:50].merge(months, "cross").assign(amount=LOG.amount[:600].tolist()),
        "products": LOG.rename(columns={"customer": "product"}),
        "prices": LOG[["customer", "date", "amount"]].set_axis(["firm", "date", "price"], axis=1),
        "trips": LOG.rename(columns={"customer": "pickup"}).assign(distance=LOG.amount.abs() ** 0.5),
    }
    assert [name for name, frame in others.items() if KINDS["purchases"].recognise(table_of(frame), {}, False)] == []
    assert solve(LOG[:200], 2, kind="table").dataset.names == ("amount",)
    assert solve(LOG[:200], 2, per="department").dataset.table.n_rows == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"per": "who"}, "no column “who”"),
        ({"date": "department"}, "holds no dates"),
        ({"amount": "department"}, "holds no numbers"),
        ({"per": "date", "date": "date"}, "three different columns"),
        ({"spend_by": "order"}, "a category has 2 to 50"),
    ],
)
def test_unfit_columns_are_named(options, message):
    with pytest.raises(InputError, match=message):
        solve(LOG, 2, **options)


def test_names_are_the_trades_and_true(result):
    assert set(result.names) == {
        "Active big spenders", "Lapsed big spenders", "New customers", "Lapsed one-time buyers",
    }  # fmt: skip
    own = summary_of(result.dataset.table)[result.clustering.labels == result.names.index("Lapsed big spenders")]
    assert own.recency.quantile(0.25) > 180
    assert own.spend.quantile(0.25) > 1.5 * np.median(result.dataset.table.numbers("spend"))
    assert len({name.partition(" (")[0] for name in solve(LOG, 8).names}) == 8


def test_the_story_speaks_of_customers_and_says_what_recency_is(result):
    story = replace(result, findings=result.known_findings()).story
    assert story.title == "4 groups among 500 customers"
    assert story.parts[0].lead.startswith("500 customers fall into 4 groups")
    assert all("Days since last purchase" in part.drawing.labels for part in story.parts if part.cluster is not None)


def test_the_model_labels_a_later_log_and_a_summary(result, tmp_path):
    result.save(tmp_path / "model.json")
    result.save(tmp_path / "summary.csv", "summary")
    model = read_model(tmp_path / "model.json")
    assert "C0001" not in (tmp_path / "model.json").read_text()
    assert model.predict(LOG).equals(result.clusters)
    assert (model.predict(tmp_path / "summary.csv") - 1).tolist() == result.clustering.labels.tolist()
    new = [["B-1", "Newcomer", "2025-01-20", "Tools", 25.0], ["B-2", "Returner", "2025-01-21", "Tools", 0.0]]
    later = model.predict(pd.concat([LOG, pd.DataFrame(new, columns=LOG.columns)], ignore_index=True))
    assert [result.names[j - 1] for j in later[-2:]] == ["New customers"] * 2
    with pytest.raises(InputError, match=r"read two ways.*Day first: pass date_order='dmy'"):
        model.predict(LOG[:2].assign(date="01/02/2025"))


def test_a_project_and_the_snippet_give_the_same_clusters(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    LOG[:900].drop(columns="order").to_csv("log.csv", index=False, sep=";", decimal=",")
    first = solve("log.csv", 3, spend_by="department")
    first.save("work.cluster")
    assert solve("work.cluster").clusters.equals(first.clusters)
    exec(python_snippet(first.dataset, first.spec, "log.csv"), scope := {})
    assert scope["clusters"].equals(first.clusters)
    first.save("summary.csv", "summary")
    again = read_table((tmp_path / "summary.csv").read_bytes(), "summary.csv")
    np.testing.assert_allclose(again.numbers("spend"), first.dataset.table.numbers("spend"))


def visits():
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 365, 200), "D")
    return pd.DataFrame({"date": days, "id": rng.integers(0, 40, 200)})


def test_a_log_with_no_amounts_gives_recency_and_frequency(tmp_path):
    log = visits()
    result, dates = solve(log, 3), log.groupby("id", sort=False)["date"]
    assert result.dataset.names == ("recency", "frequency")
    expected = np.column_stack([(log["date"].max() - dates.max()).dt.days, dates.size()])
    np.testing.assert_array_equal(result.dataset.values, expected)
    assert "spend" not in " ".join([*result.names, *result.notes, *result.dataset.table.columns]).lower()
    result.save(tmp_path / "model.json")
    assert read_model(tmp_path / "model.json").predict(log).tolist() == result.to_frame()["cluster"].tolist()


def test_customers_who_come_back_with_messages_or_ratings_are_no_purchases():
    log = visits().rename(columns={"id": "customer_id"})
    assert solve(log.assign(barcode=4_000_000_000_000 + log.index % 70 * 17), 2).kind == "purchases"
    assert solve(log.assign(message=tickets(200)["message"]), 2).kind == "texts"
    assert solve(log.assign(stars=log.index % 5 + 1), 2).kind == "table"
