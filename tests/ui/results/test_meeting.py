"""The report waits for its proof, shows that it does, and can be stopped."""

import threading
from concurrent.futures import ThreadPoolExecutor

from explorer_core.analysis.describe.wording import wording_of
from explorer_core.proofs import prover
from explorer_core.ui import current
from explorer_core.ui.results import download_tab
from tests.analysis.support import report_text
from tests.apps import checked, open_app, words


def test_a_report_waits_for_a_proof_that_never_ends_until_it_is_stopped(monkeypatch):
    proving = prover.proving
    at_work = threading.Event()
    builders = {}

    def endless(result, **options):
        *_, proof = proving(result, **options)
        while True:
            yield proof
            at_work.set()
            threading.Event().wait(0.01)

    def on_download(app):
        app.session_state["results-tab"] = "Download"
        return checked(app.run())

    monkeypatch.setattr(prover, "proving", endless)
    monkeypatch.setattr(current, "PROOF_SECONDS", 1e6)
    monkeypatch.setattr(download_tab, "download", lambda _, build, ending, **__: builders.update({ending: build}))
    app = on_download(open_app("results", "x\n0\n1\n10\n11\n", k=2))
    jobs = app.session_state["visit"].jobs
    assert at_work.wait(120)
    assert jobs["agreement"][1].wait(120)
    with ThreadPoolExecutor(1) as pool:
        try:
            report = pool.submit(builders["report.html"])
            assert "proving: " in words(on_download(app), "caption")
            assert not report.done()
            app.button(key="story-stop").click()
            assert "Stopped early" in words(on_download(app), "caption")
        finally:
            app.session_state["visit"].drop_results()
        text = report_text(report.result().decode())
    visit = app.session_state["visit"]
    assert wording_of(visit.tab_state.current.display(visit.dataset)).verdict(jobs["proof"][1].latest) in text
    assert jobs["agreement"][1].latest.verdict in text
