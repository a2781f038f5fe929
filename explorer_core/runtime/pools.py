"""Where blocks are worked on: in the caller's own steps, in processes on the local cores, or on a Dask cluster.

Work is handed out only while the caller asks for more, so a paused proof comes to rest after one block a worker.
"""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing import resource_tracker
from typing import Any, Protocol

from explorer_core.errors import InputError
from explorer_core.runtime.pausing import Work, finish

_POLL = 0.01
_IDLE = 10  # seconds after which a local worker with nothing to do ends
_CONNECT = 5


class Task(Protocol):
    """What local and Dask futures share. There is no `cancel`: joblib cannot kill a pool that has a cancelled task."""

    def done(self) -> bool: ...
    def result(self, timeout: float) -> Any: ...


@dataclass(frozen=True)
class Workers:
    """`submit(work, *arguments)` starts `work`, a generator function. `count()` is how many can run at once now.

    `advance(tasks)` lets a moment's work happen.
    """

    submit: Callable[..., Task]
    count: Callable[[], int]
    advance: Callable[[list[Task]], None] = lambda tasks: time.sleep(_POLL)


def local_cores() -> int:
    """joblib's count: it heeds the process's affinity, a container's quota and LOKY_MAX_CPU_COUNT."""
    from joblib import cpu_count

    return int(cpu_count())


@contextmanager
def here() -> Iterator[Workers]:
    yield Workers(lambda work, *arguments: _Steps(work(*arguments)), lambda: 1, _step)


@contextmanager
def local() -> Iterator[Workers]:
    """All proofs share one pool, so many visitors take no more cores than one. The last to leave ends it."""
    _POOL.join()
    try:
        yield Workers(_POOL.submit, lambda: _POOL.cores)
    finally:
        _POOL.leave()


@contextmanager
def on_dask(address: str) -> Iterator[Workers]:
    """The scheduler gives a lost worker's blocks to the others."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A scheduler needs Dask: install it with pip install 'cluster-explorer[dask]'.") from None
    try:
        client = Client(address, timeout=_CONNECT, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}.") from None
    threads, asked = 1, -float("inf")

    def count() -> int:
        nonlocal threads, asked
        if time.monotonic() > asked + 1:
            with suppress(OSError):
                threads, asked = max(1, sum(client.nthreads().values())), time.monotonic()
        return threads

    with client:
        yield Workers(partial(client.submit, _run, pure=False), count)


def _run(work: Callable[..., Work[Any]], *arguments: Any) -> Any:
    return finish(work(*arguments))


class _Steps:
    """A task that only moves when it is pushed."""

    def __init__(self, work: Work[Any]) -> None:
        self.work, self.ended = work, list[Any]()

    def done(self) -> bool:
        return bool(self.ended)

    def result(self, timeout: float) -> Any:
        return self.ended[0]


def _step(tasks: list[Any]) -> None:
    try:
        next(tasks[0].work)
    except StopIteration as end:
        tasks[0].ended.append(end.value)


class _Pool:
    """joblib's executor, used directly: `Parallel` goes on handing out work when nobody reads its results."""

    def __init__(self) -> None:
        # Re-entrant, because the garbage collector may close a dropped proof in a thread that holds the lock.
        self.lock, self.users, self.cores = threading.RLock(), 0, 1
        self.executor: Any = None

    def join(self) -> None:
        with self.lock:
            self.users, self.cores = self.users + 1, local_cores()

    def leave(self) -> None:
        with self.lock:
            self.users -= 1
            if not self.users and self.executor:
                self.executor, executor = None, self.executor
                executor.shutdown(wait=False, kill_workers=True)

    def submit(self, *call: Any) -> Task:
        from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

        with self.lock:
            if self.executor:
                with suppress(BrokenProcessPool), _deaf_to_ctrl_c():  # broken if one of its workers was killed
                    return self.executor.submit(_run, *call)
            one_thread = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}
            self.executor = ProcessPoolExecutor(self.cores, timeout=_IDLE, initializer=_give_way, env=one_thread)
            with _deaf_to_ctrl_c():
                return self.executor.submit(_run, *call)


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """A terminal sends Ctrl-C to the workers too. They inherit this mask, so it cannot hit them while they start."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # or the first worker's start would start it, and that lifts the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _give_way() -> None:
    """A worker leaves Ctrl-C to its parent, and the processor to anyone who is waiting for an answer."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(5)


_POOL = _Pool()
