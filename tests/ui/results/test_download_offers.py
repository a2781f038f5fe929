"""Before the slides are taken, the Download tab offers what would make them better."""

from explorer_core.ui import current
from tests.apps import checked, control, open_app, words


def on_download_tab(app):
    app.session_state["results-tab"] = "Download"
    jobs = checked(app.run()).session_state["visit"].jobs
    jobs["agreement"][1].stop()
    assert all(job.wait(120) for _, job in list(jobs.values()))
    app.session_state["results-tab"] = "Download"
    return checked(app.run())


def test_the_advised_count_is_offered_until_it_is_in_use(monkeypatch):
    monkeypatch.setattr(current, "PROOF_SECONDS", 0.1)
    app = on_download_tab(open_app("results", data="blobs", n=90, groups=3, separation=12, k=9))
    assert "Choose k advises 3 groups, and these files have 9." in words(app)
    app.button(key="story-count").click()
    assert "Choose k advises" not in words(on_download_tab(app))
    assert control(app, "k").value == 3


def test_a_better_clustering_can_be_taken(monkeypatch):
    monkeypatch.setattr(current, "PROOF_SECONDS", 600.0)
    app = open_app("results", data="blobs", n=60, groups=5, separation=9, k=5, start="random", seed=1)
    on_download_tab(app).button(key="story-better").click()
    assert "Optimal" in words(on_download_tab(app))
