"""Work outlasts reloads, restarts and other ports, and reaches nobody else."""

import os
import re
import sys
import time

import pytest
from playwright.sync_api import expect

from benchmarks.serving import ROOT, free_port, serve, streamlit_run
from tests.browsing import go_to, headline, k_field, set_k, upload

APP = [sys.executable, "-m", "explorer_core", "app"]


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.csv").write_text("x;y\n0;0\n0;1\n9;0\n9;1\n4;20\n")
    return tmp_path / "mine.csv"


def at_home(folder, **more):
    return {"env": os.environ | {"CLUSTER_EXPLORER_HOME": str(folder), **more}}


def open_fold(tab):
    tab.get_by_role("button", name="Save and reopen").click()
    expect(tab.get_by_text("Recent work", exact=True)).to_be_visible()
    return tab.get_by_test_id("stPopoverBody")


def shows_mine(tab, k):
    headline(tab).to_contain_text(re.compile(f"^{k} groups .* the 5 points of mine.csv"))


def work_on(tab, path, k):
    upload(tab, path)
    set_k(tab, k)
    shows_mine(tab, k)


def test_work_outlasts_a_reload_and_a_restart_and_can_be_saved_and_forgotten(new_tab, mine, tmp_path):
    port, home = free_port(), tmp_path / "home"
    with serve(port=port, **at_home(home)) as (url, _):
        tab = new_tab(url=url)
        work_on(tab, mine, 2)
        go_to(tab, "Results")
        name = tab.get_by_role("textbox", name="Name of cluster 2")
        name.fill("Far north")
        name.press("Enter")
        expect(tab.locator(".st-key-profiles").first).to_contain_text("Far north")
        tab.reload()
        expect(name).to_have_value("Far north")

        stranger = new_tab(tab.url.removeprefix(url), url=url, locale="en-NZ")
        expect(stranger.locator(".notice").first).to_contain_text("A link does not carry a file")
        expect(open_fold(stranger)).not_to_contain_text("mine.csv")

        second = new_tab(url=url)
        expect(second.locator(".notice")).to_contain_text("Your work on “mine.csv” is as you left it")
        second.get_by_role("button", name="Go on with it").click()
        shows_mine(second, 2)
        set_k(second, 4)
        shows_mine(second, 4)
        second.close()
        last_visit = tab.evaluate("sessionStorage['cluster-explorer tab']")

    with serve(port=port, **at_home(home)):
        tab.wait_for_function("last => sessionStorage['cluster-explorer tab'] !== last", arg=last_visit)
        expect(name).to_have_value("Far north")
        expect(k_field(tab)).to_have_value("2")
        fold = open_fold(tab)
        expect(fold.get_by_role("button", name="Forget")).to_have_count(2)
        with tab.expect_download() as project:
            fold.get_by_role("button", name="Save project").click()
        project.value.save_as(tmp_path / "mine.cluster")
        for left in (1, 0):
            fold.get_by_role("button", name="Forget").first.click()
            expect(fold.get_by_role("button", name="Forget")).to_have_count(left)
        assert not any(b"mine.csv" in path.read_bytes() or path.name[:4] == "blob" for path in home.glob("work/*/*"))

        stranger.get_by_text("Your file", exact=True).click()
        stranger.locator("input[type=file]").first.set_input_files(tmp_path / "mine.cluster")
        expect(stranger.get_by_role("textbox", name="Name of cluster 2")).to_have_value("Far north")


def test_forget_ends_downloads_and_reaches_other_tabs_and_has_an_undo(new_tab, mine):
    def project_address(tab):
        with tab.expect_download() as project:
            open_fold(tab).get_by_role("button", name="Save project").click()
        assert tab.request.get(project.value.url).status == 200
        return project.value.url

    first = new_tab(locale="en-IE")
    work_on(first, mine, 2)
    second = new_tab(locale="en-IE")
    second.get_by_role("button", name="Go on with it").click()
    shows_mine(second, 2)
    go_to(second, "Results")
    headline(second).to_contain_text("5 rows fall into")  # this page fixes the numbers, which saves the work anew
    addresses = [project_address(first), project_address(second)]

    fold = first.get_by_test_id("stPopoverBody")
    fold.get_by_role("button", name="Forget").click()
    expect(second.locator(".notice").first).to_contain_text("was forgotten in another tab")
    expect(second.locator("[data-testid=stTopNavLink][aria-current=page]")).to_have_text("Results")
    headline(first).to_contain_text("Iris")
    assert [first.request.get(address).status for address in addresses] == [404, 404]
    expect(fold.get_by_role("button", name="Forget")).to_have_count(0)

    fold.get_by_role("button", name="Undo").click()
    shows_mine(first, 2)
    expect(fold.get_by_role("button", name="Forget")).to_have_count(1)
    second.reload()
    expect(second.get_by_test_id("stSidebar")).to_contain_text("150 flowers")

    address = project_address(second)
    second.close()
    deadline = time.monotonic() + 120
    while first.request.get(address).status == 200:
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.skipif(os.name != "posix", reason="the stand-in for a browser is a shell script")
def test_the_launcher_hands_the_same_work_to_a_browser_on_another_port(new_tab, mine, tmp_path):
    opened = tmp_path / "opened"
    (tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" > "{opened}.part"; mv "{opened}.part" "{opened}"\n')
    (tmp_path / "browser").chmod(0o700)
    options = at_home(tmp_path / "home", BROWSER=str(tmp_path / "browser"))

    def launched_path(url):
        deadline = time.monotonic() + 120
        while not opened.exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        return opened.rename(tmp_path / "taken").read_text().strip().removeprefix(url)

    with serve([*APP, str(mine), "--port"], **options) as (url, _):
        tab = new_tab(launched_path(url), url=url)
        shows_mine(tab, 3)
        expect(tab).to_have_url(re.compile(r"/\?data=file&k=3&objective=means&seed=0$"))
        tab.close()
    with serve([*APP, "--port"], **options) as (url, _):
        path = launched_path(url)
        tab = new_tab(path, url=url)
        open_fold(tab).get_by_role("button", name="Open").click()
        shows_mine(tab, 3)
        expect(open_fold(new_tab(path, url=url, locale="en-NZ"))).not_to_contain_text("mine.csv")


def test_a_shared_server_keeps_work_in_memory_alone(new_tab, mine, tmp_path):
    with serve([*APP, "--no-keep-work", "--no-browser", "--port"], **at_home(tmp_path / "home")) as (url, _):
        tab = new_tab(url=url)
        work_on(tab, mine, 2)
        tab.reload()
        shows_mine(tab, 2)
    assert not (tmp_path / "home").exists()


def test_an_error_that_escapes_is_a_sentence_and_the_work_stays(browser, tmp_path):
    planted = "import explorer_core.ui.current as fits\nfits.view = lambda: 1 / 0\n"
    (tmp_path / "app.py").write_text(planted + (ROOT / "app.py").read_text(encoding="utf-8"), encoding="utf-8")
    for name in ("pages", ".streamlit"):
        (tmp_path / name).symlink_to(ROOT / name)
    command = streamlit_run(tmp_path / "app.py")
    with (tmp_path / "log").open("w") as log, serve(command, stdout=log, stderr=log) as (url, _):
        tab = browser.new_page()
        tab.goto(url + "/?data=wine&k=4")
        expect(tab.locator(".fault")).to_contain_text("Something went wrong")
        expect(tab.locator("body")).not_to_contain_text("ZeroDivisionError")
        go_to(tab, "Data")
        expect(tab.locator(".fault")).to_have_count(0)
        expect(k_field(tab)).to_have_value("4")
        tab.close()
    assert "ZeroDivisionError" in (tmp_path / "log").read_text()
