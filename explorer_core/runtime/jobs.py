"""Generators run in worker threads, sharing the processor fairly between visitors."""

import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from explorer_core.runtime.pools import local_cores
from explorer_core.runtime.timing import TimeBudget

T = TypeVar("T")

HEAD_START = 1.0  # seconds for which a new job counts as the answer to a click
LONGEST_WAIT = 0.5  # a long job still takes a step this often, however busy the clicks are
# Seconds added to every step, for tests of what happens while work is under way.
STEP_DELAY = float(os.environ.get("CLUSTER_EXPLORER_STEP_DELAY", 0))


class Traffic:
    """A scheduler: long jobs take turns on all cores but one, and hold back while any click is being answered."""

    def __init__(self, cores: int) -> None:
        self._turns = threading.Semaphore(max(1, cores - 1))
        self._quiet = threading.Condition()
        self._urgent: set[int] = set()

    @contextmanager
    def urgent(self, urgent: bool = True) -> Iterator[None]:
        """Mark this thread as answering a click or, inside that, as only waiting."""
        before = threading.get_ident() in self._urgent
        self._mark(urgent)
        try:
            yield
        finally:
            self._mark(before)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Wait for a free core and for clicks to be answered, and hold the core for one step."""
        with self._turns:
            with self._quiet:
                self._quiet.wait_for(lambda: not self._urgent, LONGEST_WAIT)
            yield
        time.sleep(0.0005)  # a semaphore is not fair: without this the same thread would take the next turn too

    def _mark(self, urgent: bool) -> None:
        with self._quiet:
            (self._urgent.add if urgent else self._urgent.discard)(threading.get_ident())
            self._quiet.notify_all()


TRAFFIC = Traffic(local_cores())


class Job(Generic[T]):
    """A generator run in the background. It holds a thread only while it runs, and can resume where it stopped.

    `latest` is the last state yielded, `result` the generator's return value, `worked` the seconds spent in it.
    Other jobs give way to it for `head_start` seconds.
    `wanted` is asked between steps, and the job pauses when it says no.
    """

    def __init__(
        self,
        states: Iterator[T],
        seconds: float = math.inf,
        head_start: float = HEAD_START,
        wanted: Callable[[], bool] = lambda: True,
    ) -> None:
        self.latest: T | None = None
        self.result: Any = None
        self.error: Exception | None = None
        self.finished = self.stopped = False
        self._budget = TimeBudget(seconds)
        self._states = states
        self._head_start = head_start
        self._wanted = wanted
        self._paused = False
        self._lock, self._idle = threading.Lock(), threading.Event()
        self._idle.set()

    @property
    def worked(self) -> float:
        return self._budget.spent

    @property
    def running(self) -> bool:
        """Whether there is more to come without anyone asking for it."""
        return not (self.finished or self.stopped or self._budget.left <= 0)

    def run(self) -> None:
        """Start, or go on after a pause. It does not undo `stop`."""
        with self._lock:
            self._paused = False
            if self.running and self._idle.is_set():
                self._idle.clear()
                threading.Thread(target=self._work, name="explorer-job", daemon=True).start()

    def pause(self) -> None:
        """Rest after the current step, until `run` is called."""
        self._paused = True

    def stop(self) -> None:
        """Rest after the current step, until `keep_going` is called."""
        self.stopped = True

    def keep_going(self, seconds: float = math.inf) -> None:
        """Resume a stopped or timed-out job, for `seconds` more."""
        self.stopped = False
        self._budget.seconds = self.worked + seconds
        self.run()

    def wait(self, seconds: float | None = None) -> bool:
        """Wait up to `seconds` for the job to pause or end, and say whether it did."""
        with TRAFFIC.urgent(False):
            return self._idle.wait(seconds)

    def _work(self) -> None:
        while self._should_continue():
            is_urgent = self.worked < self._head_start
            with TRAFFIC.urgent() if is_urgent else TRAFFIC.turn():
                if self.running and not self._paused:
                    self._step()

    def _should_continue(self) -> bool:
        with self._lock:
            if self._paused or not self.running or not self._wanted():
                self._idle.set()
            return not self._idle.is_set()

    def _step(self) -> None:
        if STEP_DELAY:
            time.sleep(STEP_DELAY)
        try:
            with self._budget.charging():
                self.latest = next(self._states)
        except StopIteration as end:
            self.result, self.finished = end.value, True
        except Exception as error:  # raised again in the page that watches this job
            self.error, self.finished = error, True
