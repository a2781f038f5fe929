import itertools
import threading

import pytest

from explorer_core.runtime import jobs
from explorer_core.runtime.jobs import Job, Traffic


def counting(to):
    yield from range(to)
    return "done"


def ran(job):
    job.run()
    assert job.wait(30)
    return job


def test_a_job_keeps_its_last_state_and_its_result():
    job = ran(Job(counting(5)))
    assert (job.latest, job.result, job.finished, job.running) == (4, "done", True, False)


def test_a_job_keeps_the_error_that_ended_it():
    assert isinstance(ran(Job(1 // n for n in (1, 0))).error, ZeroDivisionError)


def test_a_job_stops_at_its_time_and_goes_on_when_asked():
    job = ran(Job(itertools.count(), seconds=0.001))
    reached = job.latest
    assert not job.finished
    job.keep_going(0.001)
    assert job.wait(30)
    assert job.latest > reached


def test_stop_ends_an_endless_job_and_run_does_not_undo_it():
    job = Job(itertools.count())
    job.run()
    job.stop()
    assert job.wait(30)
    reached = job.latest
    assert ran(job).latest == reached


def test_a_job_rests_once_its_tab_has_closed():
    answers = iter([True, True])
    job = ran(Job(itertools.count(), wanted=lambda: next(answers, False)))
    assert (job.latest, job.running) == (1, True)


@pytest.mark.parametrize("cores", [1, 2, 4])
def test_long_jobs_of_all_visitors_leave_a_core_free(monkeypatch, cores):
    monkeypatch.setattr(jobs, "TRAFFIC", Traffic(cores))
    inside, crowds = set(), []

    def steps():
        for _ in range(5):
            inside.add(threading.get_ident())
            threading.Event().wait(0.002)
            crowds.append(len(inside))
            inside.discard(threading.get_ident())
            yield

    running = [Job(steps(), head_start=0) for _ in range(10)]
    for job in running:
        job.run()
    assert all(job.wait(30) and job.finished for job in running)
    assert max(crowds) <= max(1, cores - 1)


def test_a_long_job_holds_back_while_a_click_is_answered(monkeypatch):
    monkeypatch.setattr(jobs, "TRAFFIC", Traffic(2))
    monkeypatch.setattr(jobs, "LONGEST_WAIT", 60)
    job = Job(counting(3), head_start=0)
    with jobs.TRAFFIC.urgent():
        job.run()
        threading.Event().wait(0.05)
        assert job.latest is None
    assert job.wait(30)
    assert job.finished
