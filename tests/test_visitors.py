"""Several visitors on one server."""

import time

import psutil
from playwright.sync_api import expect

from benchmarks.serving import serve
from tests.browsing import headline, start_upload


def test_several_visitors_at_once_each_see_only_their_own_file(new_tab, tmp_path):
    tabs = [new_tab("/?data=blobs&n=30&k=3") for _ in range(3)]
    for i, tab in enumerate(tabs):
        path = tmp_path / str(i) / "same name.csv"
        path.parent.mkdir()
        path.write_text("x\n" + "".join(f"{value * (i + 1)}\n" for value in (0, 2, 100, 200)))
        start_upload(tab, path)
    for i, tab in enumerate(tabs):
        headline(tab).to_contain_text("the 4 points of same name.csv")
        expect(tab.get_by_text(f"with a spread of {2 * (i + 1) ** 2}.")).to_be_visible()
    headline(new_tab()).to_contain_text("Iris")


def test_background_work_ends_when_its_tab_closes(new_tab):
    with serve() as (url, pid):
        tab = new_tab("/?data=uniform&n=1500&dimensions=20&k=12&start=random", url=url)
        tab.get_by_role("button", name="Stop").click()
        tab.get_by_role("button", name="Keep going").click()  # for a minute
        expect(tab.get_by_role("button", name="Stop")).to_be_visible()
        tab.close()
        server = psutil.Process(pid)
        spent = [sum(server.cpu_times()[:2])]
        while len(spent) < 3 or spent[-1] - spent[-3] > 0.05:
            time.sleep(0.5)
            spent.append(sum(server.cpu_times()[:2]))
        assert spent[-1] - spent[0] < 8  # seconds of the processor's work, however busy the machine is
