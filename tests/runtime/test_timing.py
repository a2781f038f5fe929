import pytest

from explorer_core.runtime import timing
from explorer_core.runtime.timing import TimeBudget, throttled


class Clock:
    def __init__(self):
        self.seconds = 0

    def ticking(self, states):
        """Each state takes a second."""
        for state in states:
            self.seconds += 1
            yield state


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(timing, "now", lambda: clock.seconds)
    return clock


def test_a_throttle_passes_news_at_once_and_repeats_now_and_then(clock):
    assert "".join(throttled(clock.ticking("aaaaabbc"), 3)) == "aabc"


def test_a_throttle_never_loses_the_last_state(clock):
    assert list(throttled(clock.ticking(range(9)), 3, key=lambda state: state >= 4)) == [0, 3, 4, 7, 8]


def test_a_budget_charges_work_but_no_pause_and_the_work_can_go_on(clock):
    steps = clock.ticking(range(5))
    budget = TimeBudget(3)
    for expected, step in enumerate(budget.run(steps)):
        assert step == expected
        clock.seconds += 100
    assert (budget.spent, budget.left) == (3, 0)
    assert list(TimeBudget(10).run(steps)) == [3, 4]


def test_a_charge_can_be_capped(clock):
    budget = TimeBudget()
    with budget.charging(at_most=2):
        clock.seconds += 100
    assert budget.spent == 2
