import itertools

import pytest

from explorer_core.runtime import timing


@pytest.fixture(autouse=True)
def counting_clock(monkeypatch):
    """Each look at a clock takes a millisecond, so a proof's seconds count its steps, on any machine."""
    ticks = itertools.count()
    for clock in ("now", "processor_time"):
        monkeypatch.setattr(timing, clock, lambda: next(ticks) / 1000)
