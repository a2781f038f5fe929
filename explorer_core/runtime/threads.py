"""Worker threads and chunking for long numerical calls, to use more cores and to heed a time limit or Stop soon."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager
from contextvars import copy_context
from functools import cache
from itertools import islice
from threading import Lock, RLock
from typing import TypeVar

import numpy as np
from scipy.spatial.distance import pdist
from threadpoolctl import ThreadpoolController

from explorer_core.arrays import Array
from explorer_core.runtime.pools import local_cores
from explorer_core.runtime.resumable import Work
from explorer_core.runtime.timing import throttled

S = TypeVar("S")
T = TypeVar("T")
BEAT = 5e7  # nanoseconds of work between two heartbeats
LONG_COLUMN = 100_000  # rows, from which a few passes over a column are worth handing to a thread
_MOST_THREADS = 4

_lock = Lock()
_libraries = cache(ThreadpoolController)
# Its subpackages import each other, so two threads that begin at once can each be handed a half-made module.
SKLEARN_IMPORT = RLock()


def poll_progress(work: Iterator[None], latest: Callable[[], T]) -> Generator[T, None, None]:
    """Run `work`, and yield its `latest()` state: at once if that is new, and otherwise once a heartbeat."""

    def states() -> Iterator[T]:
        for _ in work:
            yield latest()
        yield latest()

    return throttled(states(), BEAT / 1e9)


def in_threads(work: Callable[[S], T], items: Iterable[S]) -> Iterator[T]:
    """Map `work` over the items in threads, only a little ahead, so that a refusal or Ctrl-C has little to wait for."""
    threads = min(_MOST_THREADS, local_cores())
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[T]] = deque()
        for item in items:
            running.append(pool.submit(copy_context().run, work, item))  # NumPy keeps its `errstate` in the context
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def run_in_thread(work: Callable[[], T], nanoseconds: float) -> Work[T]:
    """Do `work`, which takes about this long. An eigensolve cannot be paused, so a long one runs in its own thread."""
    work = single_threaded_blas()(work)
    if nanoseconds <= BEAT:
        yield
        return work()
    pool = ThreadPoolExecutor(1)
    job = pool.submit(work)
    pool.shutdown(wait=False)
    while wait([job], BEAT / 1e9).not_done:
        yield
    return job.result()


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Limit BLAS to one thread. NumPy and SciPy each bring one, and the idle threads of each slow the other down.

    The setting is the whole process's, and threadpoolctl ignores every thread but the one inside its `with`. So one
    solver at a time makes the setting and undoes it, and the others make do with that.
    """
    with ExitStack() as stack:
        if _lock.acquire(blocking=False):
            stack.callback(_lock.release)
            stack.enter_context(_libraries().limit(limits=1, user_api="blas"))
        yield


def on_one_core(steps: Generator[T, None, None]) -> Generator[T, None, None]:
    """Yield from `steps`, each taken with `single_threaded_blas`, for a solver that makes many small calls."""
    with closing(steps):
        while True:
            with single_threaded_blas():
                state = list(islice(steps, 1))
            if not state:
                return
            yield from state


def squared_distances(X: Array) -> Work[Array]:
    """Return the rows' condensed squared distances, as `pdist` does, pausing after every few columns."""
    n, d = X.shape
    total, width = np.zeros(n * (n - 1) // 2), max(1, int(2 * BEAT / n**2))
    for first in range(0, d, width):
        total += pdist(np.ascontiguousarray(X[:, first : first + width]), "sqeuclidean")
        yield
    return total
