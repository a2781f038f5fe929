"""From an upload to the downloads in a browser, as an analyst would go."""

import csv
import json
import re
import subprocess
import sys

import numpy as np
import openpyxl
import pytest
from playwright.sync_api import expect
from pptx import Presentation
from sklearn.metrics import silhouette_samples

from explorer_core import phrases
from tests.analysis.support import AWKWARD, awkward_csv, report_text
from tests.browsing import go_to, headline, upload
from tests.support import ROOT, SHARED

COLUMNS = ["Annual Income (k$)", "Spending Score (1-100)"]
NAMES = ["Économes", *AWKWARD, "Big spenders"]


@pytest.fixture
def mall(tmp_path):
    """Mall_Customers.csv, or where that is absent a file of its form with five groups."""
    if (path := SHARED / "user-files" / "Mall_Customers.csv").exists():
        return path
    rng, path = np.random.default_rng(0), tmp_path / path.name
    centres = np.repeat([[30, 20], [30, 80], [60, 50], [90, 20], [90, 80]], [23, 22, 81, 35, 39], axis=0)
    lines = [
        f"{i:04},{rng.choice(['Male', 'Female'])},{rng.integers(18, 70)},{income:.0f},{score:.0f}"
        for i, (income, score) in enumerate(rng.normal(centres, 6), 1)
    ]
    path.write_text("\n".join([",".join(["CustomerID", "Genre", "Age", *COLUMNS]), *lines]))
    return path


def open_tab(tab, title):
    tab.get_by_role("tab", name=title).click()


def name_clusters(tab, names):
    for j, name in enumerate(names, 1):
        field = tab.get_by_role("textbox", name=f"Name of cluster {j}")
        field.fill(name)
        field.press("Enter")
        expect(tab.locator(".st-key-profiles").first).to_contain_text(f"{j} · {name}")


def downloaded(tab, label, folder):
    with tab.expect_download() as waiting:
        tab.get_by_role("button", name=label).click()
    waiting.value.save_as(path := folder / waiting.value.suggested_filename)
    return path


def lines_of(path):
    return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))


def cells_of(table):
    return table.locator("tbody tr").evaluate_all("rows => rows.map(r => [...r.cells].map(c => c.innerText.trim()))")


def section(report, title):
    return report.locator("section", has=report.get_by_role("heading", name=title))


def opened_offline(browser, path):
    """The report in a tab, and a list of whatever it throws, is refused or asks for."""
    tab, faults = browser.new_context(offline=True).new_page(), []
    tab.on("pageerror", lambda error: faults.append(error.stack))
    tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
    tab.on("request", lambda sent: sent.url == path.as_uri() or faults.append(sent.url))
    tab.goto(path.as_uri())
    return tab, faults


def test_the_page_the_labels_the_report_and_the_command_line_agree(new_tab, browser, mall, tmp_path):
    command = [sys.executable, "-m", "explorer_core", "fit", mall, "-k", "5", "--columns", ",".join(COLUMNS), "--json"]
    outputs = ["--labels", tmp_path / "cli.csv", "--report", tmp_path / "cli.html"]
    facts = json.loads(subprocess.run([*command, *outputs], cwd=ROOT, capture_output=True, check=True).stdout)
    cost = phrases.number(facts["cost"])

    tab = new_tab("/your-data")
    upload(tab, mall)
    tab.get_by_label("Remove Age").click()
    expect(tab.locator(".st-key-shares").first).not_to_contain_text("Age")
    go_to(tab, "Choose k")
    expect(tab.locator(".st-key-advice")).to_contain_text("Work with 5 groups")
    advice = " ".join(tab.locator(".st-key-advice").inner_text().split())
    tab.get_by_text("The numbers, and what they mean").click()
    expect(tab.get_by_test_id("stTable")).to_contain_text(cost)
    measures = cells_of(tab.get_by_test_id("stTable"))
    tab.locator(".st-key-thumbnail-5").click(position={"x": 40, "y": 30})
    expect(tab.get_by_role("button", name="k = 5 · in use")).to_be_visible()

    go_to(tab, "Results")
    expect(tab.get_by_test_id("stMain")).to_contain_text(f"with a spread of {cost}.")
    name_clusters(tab, NAMES)
    cards = [tab.locator(f".st-key-card-{j} .subhead").inner_text() for j in range(1, 6)]
    heatmap = tab.locator(".st-key-profiles:not([data-stale=true]) .heatmap-label").all_text_contents()
    open_tab(tab, "Table")
    separation = tab.get_by_text("the mean silhouette is").first.inner_text()
    silhouettes = [float(line[2]) for line in lines_of(downloaded(tab, "Silhouettes (CSV)", tmp_path))[1:]]
    open_tab(tab, "Download")
    files = [
        downloaded(tab, label, tmp_path)
        for label in ("Report", "Labelled file (CSV)", "Labelled file (Excel)", "Model (JSON)")
    ]
    verdict = tab.get_by_text(re.compile("^Optimal within")).first.inner_text()

    # The labelled rows: the file's cells, the command line's labels, and the numbers that follow from them.
    original, labelled = lines_of(mall), lines_of(files[1])
    assert [line[:5] for line in labelled] == original
    added = dict(zip(labelled[0], zip(*labelled[1:], strict=True), strict=True))
    pairs = zip(added["cluster"], added["distance"], strict=True)
    assert [tuple(line[5:]) for line in lines_of(tmp_path / "cli.csv")[1:]] == list(pairs)
    X, labels = np.array([line[3:] for line in original[1:]], dtype=float), np.array(added["cluster"], dtype=int) - 1
    assert [name.removeprefix("'") for name in added["cluster_name"]] == [NAMES[j] for j in labels]
    assert "=1+1" not in added["cluster_name"]
    assert np.bincount(labels).tolist() == facts["sizes"] == [int(card.split()[0]) for card in cards]
    np.testing.assert_allclose([X[labels == j].mean(axis=0) for j in range(5)], facts["sites"])
    assert (np.array(added["distance"], dtype=float) ** 2).sum() == pytest.approx(facts["cost"], rel=1e-5)
    np.testing.assert_allclose(silhouettes, silhouette_samples(X, labels), atol=6e-6)
    assert separation.endswith(f"{silhouette_samples(X, labels).mean():.2f}.")

    header, *sheet = openpyxl.load_workbook(files[2]).active.iter_rows()
    columns = {title.value: [line[i] for line in sheet] for i, title in enumerate(header)}
    assert [cell.value for cell in columns["CustomerID"]] == list(added["CustomerID"])
    assert [cell.value - 1 for cell in columns["cluster"]] == labels.tolist()
    assert [(cell.value, cell.data_type) for cell in columns["cluster_name"]] == [(NAMES[j], "s") for j in labels]

    model = json.loads(files[3].read_bytes())
    assert (model["names"], model["sites"]) == (NAMES, facts["sites"])

    for path in (files[0], tmp_path / "cli.html"):
        text = report_text(path.read_text(encoding="utf-8"))
        for words in (advice, separation, f"with a spread of {cost}.", *cards):
            assert words in text
    report, faults = opened_offline(browser, files[0])
    assert verdict in report.locator(".facts").inner_text()
    assert [line[-2:] for line in cells_of(section(report, "Why this k"))][-11:] == [m[-2:] for m in measures[1:]]
    averages = {line[0]: line[1:] for line in cells_of(section(report, "The clusters side by side"))[:2]}
    assert [cell for line in averages.values() for cell in line] == heatmap
    in_order = np.array([averages[column] for column in COLUMNS], dtype=float)
    np.testing.assert_allclose(in_order.T[:5], facts["sites"], atol=0.0501)
    animation = section(report, "How the sites were found")
    expect(animation.locator(".gtitle")).to_have_text(f"The result: cost {cost}")
    animation.locator(".updatemenu-button").first.click()
    expect(animation.locator(".gtitle")).not_to_contain_text("The result")
    assert not faults
    report.context.close()


def test_the_slides_take_a_title_that_was_only_just_typed(new_tab, tmp_path):
    tab = new_tab("/your-results?data=blobs&n=30&groups=2&k=2&separation=12")
    open_tab(tab, "Download")
    expect(tab.get_by_role("button", name="Model (JSON)")).to_be_visible()
    tab.get_by_text("Notes and PowerPoint template").click()
    expect(tab.get_by_label("Your notes")).to_be_visible()
    expect(tab.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    tab.get_by_label("Your notes").fill("For Monday.")
    tab.get_by_label("Your title").fill("Our flowers")
    cover = Presentation(downloaded(tab, "Slides", tmp_path)).slides[0]
    assert cover.shapes.title.text == "Our flowers"
    assert cover.placeholders[1].text.endswith("For Monday.")


def test_the_last_of_several_quick_clicks_decides_k(new_tab):
    tab = new_tab("/choose-k")
    headline(tab).to_contain_text("Work with 3 groups")
    tab.evaluate("""async () => {
        for (const k of [4, 7, 6, 2]) {
            document.querySelector(`.st-key-take-${k} button`).click()
            await new Promise((next) => setTimeout(next, 10))
        }
    }""")
    expect(tab.get_by_role("button", name="k = 2 · in use")).to_be_visible()


def test_users_text_is_drawn_as_typed_on_the_pages_and_in_the_report(new_tab, browser, tmp_path):
    (path := tmp_path / "![i](x).csv").write_text(awkward_csv())
    tab = new_tab("/choose-k")
    upload(tab, path)
    headline(tab).to_contain_text("Work with 3 groups")
    go_to(tab, "Results")
    headline(tab).to_contain_text("30 rows")
    name_clusters(tab, AWKWARD)
    for title, chart, texts in (
        ("Profiles", "profiles", AWKWARD[:2]),
        ("Distributions", "distributions", AWKWARD[:2]),
        ("Table", "silhouettes", [f"{j} · {name}" for j, name in enumerate(AWKWARD, 1)]),
        ("Compare", "cross-table", AWKWARD),
    ):
        open_tab(tab, title)
        for text in texts:
            expect(tab.locator(f".st-key-{chart} svg").get_by_text(text, exact=True).first).to_be_visible()
        assert tab.get_by_test_id("stMain").locator("b:text-is('x'), img").count() == 0
    open_tab(tab, "Download")
    report, faults = opened_offline(browser, downloaded(tab, "Report", tmp_path))
    expect(report.get_by_text("From ![i](x).csv", exact=True)).to_be_visible()
    animation = section(report, "How the sites were found")
    expect(animation.locator(".xtitle, .ytitle")).to_have_text(list(AWKWARD[:2]))
    expect(animation.locator(".legendtext")).to_have_text([f"{j} · {x}" for j, x in enumerate(AWKWARD, 1)])
    assert report.locator("b:text-is('x'), img").count() == 0
    assert not faults
    report.context.close()
