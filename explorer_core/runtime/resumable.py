"""Helpers for long computations written as generators, which yield now and then so that a caller can stop them."""

from collections import deque
from collections.abc import Generator, Iterable
from typing import Any, TypeVar

T = TypeVar("T")
Work = Generator[None, None, T]

_PAUSE = 2e7  # units of work between two pauses: about 20 ms


def finish(work: Generator[Any, None, T]) -> T:
    """Run a generator to its end, and give what it returns."""
    while True:
        try:
            next(work)
        except StopIteration as end:
            return end.value


def last(states: Iterable[T]) -> T:
    """Run an iterative method to its end, and give its last state."""
    return deque(states, maxlen=1)[0]


def yield_each(states: Iterable[T]) -> Generator[T, None, T]:
    """Yield each of the states, and give the last."""
    latest: deque[T] = deque(maxlen=1)
    for state in states:
        latest.append(state)
        yield state
    return latest[0]


def pausing_to_last(states: Iterable[T]) -> Work[T]:
    """Run an iterative method to its end with a pause after each state, and return its last state."""
    return run_yielding(None, yield_each(states))


def run_yielding(state: Any, work: Generator[Any, None, T]) -> Generator[Any, None, T]:
    """Run `work`, yield `state` in place of whatever it yields, and return its result."""
    while True:
        try:
            next(work)
        except StopIteration as end:
            return end.value
        yield state


class Meter:
    """Counts work, in units of about a nanosecond. A search that stops by the clock could not be repeated."""

    def __init__(self) -> None:
        self.spent = self._paused = 0.0

    def spend(self, work: float) -> bool:
        """Add to the count, and say whether a pause is due."""
        self.spent += work
        due = self.spent > self._paused + _PAUSE
        if due:
            self._paused = self.spent
        return due
