"""What only a browser shows: it holds a control's label and not its value, and it can empty a number."""

import pytest
from playwright.sync_api import expect

from tests.browsing import choose_option, headline, set_k, upload
from tests.towns import STORES, TOWNS, written


@pytest.fixture
def tab(new_tab, tmp_path):
    """Four towns on a map, with the sidebar's fold open."""
    tab = new_tab()
    upload(tab, written(tmp_path, "towns", TOWNS))
    headline(tab).to_contain_text("3 depots")
    tab.get_by_text("Sizes, sites and solver").click()
    return tab


def box(tab, key):
    return tab.locator(f"[class*=st-key-{key}]:visible")


def choose(tab, key, label):
    choose_option(tab, key, label)
    tab.keyboard.press("Escape")


def test_a_pin_outlasts_its_label(tab, tmp_path):
    tab.get_by_role("tab", name="Sites").click()
    box(tab, "candidates").locator("input[type=file]").set_input_files(written(tmp_path, "stores", STORES))
    expect(tab.get_by_text("Capacities in “capacity”.")).to_be_visible()
    choose(tab, "pins", "North")
    expect(tab.get_by_text("Existing sites.")).to_be_visible()
    box(tab, "remove_candidates").get_by_role("button").click()
    expect(box(tab, "pins")).to_contain_text("At 53, 9")
    set_k(tab, 2)
    headline(tab).to_contain_text("2 depots")
    tab.reload()
    headline(tab).to_contain_text("with today's 1")


def test_the_weight_can_go_and_come_back_and_a_size_can_be_deleted(tab):
    size = tab.get_by_role("spinbutton", name="Greatest size (capacity)")
    size.fill("400")
    size.press("Enter")
    expect(box(tab, "demand_column").get_by_role("combobox")).to_have_value("Its weight")
    choose(tab, "weight_column", "None")
    expect(box(tab, "demand_column").get_by_role("combobox")).to_have_value("One")
    choose(tab, "weight_column", "people")
    expect(tab.get_by_text("Weighted by “people”. At most 400 each.")).to_be_visible()
    expect(tab.locator(".problem")).to_have_count(0)
    tab.reload()  # the box then begins with the number, which must not become its default
    tab.get_by_text("Sizes, sites and solver").click()
    expect(size).to_have_value("400")
    size.fill("")
    size.press("Enter")
    expect(tab.get_by_text("Weighted by “people”.", exact=True)).to_be_visible()
    expect(size).to_have_value("")
