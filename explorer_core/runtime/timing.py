"""The throttle and the time budget of iterative methods. They read only the two clocks here, which tests replace."""

import math
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


def now() -> float:
    return time.monotonic()


def processor_time() -> float:
    return time.thread_time()


class Throttle:
    """Says when `seconds` have passed since it was made or last restarted."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self.restart()

    def restart(self) -> None:
        self._due = now() + self._seconds

    def is_due(self) -> bool:
        return now() >= self._due


def throttled(
    states: Iterable[T], seconds: float, key: Callable[[T], object] | None = lambda state: state
) -> Generator[T, None, None]:
    """Yield the first and last of `states`, one every `seconds`, and each that differs by `key` if there is one."""
    shown: list[T] = []
    held_back: list[T] = []
    throttle = Throttle(seconds)
    for state in states:
        if not shown or (key and key(state) != key(shown[0])) or throttle.is_due():
            shown = [state]
            held_back = []
            yield state
            throttle.restart()
        elif state is not shown[0]:
            held_back = [state]
    yield from held_back


class TimeBudget:
    """Seconds allowed for some work. Only the work is charged: it may be paused for long between two steps.

    `clock` stands in for the wall clock: `processor_time` does not charge for other programs.
    """

    def __init__(self, seconds: float = math.inf, clock: Callable[[], float] | None = None) -> None:
        self.seconds = seconds
        self.spent = 0.0
        self._clock = clock or now

    @property
    def left(self) -> float:
        return self.seconds - self.spent

    @contextmanager
    def charging(self, at_most: float = math.inf) -> Iterator[None]:
        """Charge the time that the body takes."""
        start = self._clock()
        try:
            yield
        finally:
            self.spent += min(self._clock() - start, at_most)

    def run(self, steps: Iterator[T]) -> Generator[T, None, None]:
        """Yield from `steps` until they end or the budget is spent. They are not closed, and can go on later."""
        while self.left > 0:
            try:
                with self.charging():
                    step = next(steps)
            except StopIteration:
                return
            yield step
