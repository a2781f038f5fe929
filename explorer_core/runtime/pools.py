"""Executors for the blocks of a large proof: inline, in local processes, or on a Dask cluster.

Work is handed out only while the caller asks for more, so a paused proof comes to rest after one block a worker.
"""

import os
import queue
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from multiprocessing import resource_tracker
from typing import Any, Protocol

from explorer_core.errors import InputError
from explorer_core.runtime.resumable import Work, finish
from explorer_core.runtime.timing import Throttle

_POLL = 0.01  # seconds between two looks at the tasks
_IDLE = 10  # seconds after which a local worker with nothing to do ends
_CONNECT = 5  # seconds in which a Dask scheduler must answer
_RECOUNT = 1  # seconds for which Dask's count of threads is reused: asking takes a round trip
_WATCH = 0.5  # seconds between a worker's checks that its parent lives
# There is a worker for each core. The last name is that of Accelerate, which NumPy and SciPy use on macOS.
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class SchedulerLost(Exception):
    """The Dask scheduler has stopped answering, so no more work can be handed out."""


class PendingResult(Protocol):
    """What local and Dask futures share. There is no `cancel`: joblib cannot kill a pool that has a cancelled task."""

    def done(self) -> bool: ...
    def result(self, timeout: float) -> Any: ...


@dataclass(frozen=True)
class Executor:
    """Runs tasks. `submit(work, *arguments)` starts a generator function, and `count()` is how many can run at once.

    `advance(tasks)` lets a moment's work happen.
    """

    submit: Callable[..., PendingResult]
    count: Callable[[], int]
    advance: Callable[[list[PendingResult]], None] = lambda tasks: time.sleep(_POLL)


ExecutorContext = AbstractContextManager[Executor]  # starts no worker until it is entered


def local_cores() -> int:
    """Count the usable cores, heeding the process's affinity, a container's quota and LOKY_MAX_CPU_COUNT."""
    from joblib import cpu_count

    return int(cpu_count())


@contextmanager
def inline() -> Iterator[Executor]:
    """Run tasks in the caller's own thread, a step at a time."""
    yield Executor(lambda work, *arguments: _InlineTask(work(*arguments)), lambda: 1, _advance_inline)


@contextmanager
def local_processes() -> Iterator[Executor]:
    """Run tasks in local processes. All proofs share one pool, and the last to leave it shuts it down."""
    _POOL.join()
    try:
        yield Executor(_POOL.submit, lambda: _POOL.cores)
    finally:
        _POOL.leave()


@contextmanager
def on_dask(address: str) -> Iterator[Executor]:
    """Run tasks on the Dask cluster at `address`, whose scheduler gives a lost worker's tasks to the others."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A scheduler needs Dask: install it with pip install distributed.") from None
    try:
        client = Client(address, timeout=_CONNECT, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}.") from None
    with client:
        cluster = _DaskCluster(client)
        yield Executor(cluster.submit, cluster.count)


class _DaskCluster:
    """A Dask client that raises SchedulerLost. Dask's own errors depend on when it noticed the loss."""

    def __init__(self, client: Any) -> None:
        self.client = client
        self.threads = 0  # until they are counted
        self.recount = Throttle(_RECOUNT)

    def submit(self, *call: Any) -> PendingResult:
        with self._connected():
            return self.client.submit(_run, *call, pure=False)

    def count(self) -> int:
        with self._connected():
            if not self.threads or self.recount.is_due():
                self.threads = max(1, sum(self.client.nthreads().values()))
                self.recount.restart()
        return self.threads

    @contextmanager
    def _connected(self) -> Iterator[None]:
        if self.client.status != "running":
            raise SchedulerLost
        try:
            yield
        except Exception as error:
            if isinstance(error, OSError) or self.client.status != "running":
                raise SchedulerLost from error
            raise


def _run(work: Callable[..., Work[Any]], *arguments: Any) -> Any:
    return finish(work(*arguments))


class _InlineTask:
    """A task in the caller's thread, which takes one step for each call of `_advance_inline`."""

    def __init__(self, work: Work[Any]) -> None:
        self.work = work
        self.ended: list[Any] = []

    def done(self) -> bool:
        return bool(self.ended)

    def result(self, timeout: float) -> Any:
        return self.ended[0]


def _advance_inline(tasks: list[Any]) -> None:
    try:
        next(tasks[0].work)
    except StopIteration as end:
        tasks[0].ended.append(end.value)


class _ProcessPool:
    """joblib's executor, used directly: `Parallel` goes on handing out work when nobody reads its results."""

    def __init__(self) -> None:
        # Re-entrant, because the garbage collector may close a dropped proof in a thread that holds the lock.
        self.lock = threading.RLock()
        self.users = 0
        self.cores = 1
        self.executor: Any = None

    def join(self) -> None:
        with self.lock:
            self.users += 1
            self.cores = local_cores()

    def leave(self) -> None:
        with self.lock:
            self.users -= 1
            if not self.users and self.executor:
                executor = self.executor
                self.executor = None
                # loky would drop the waiting tasks but keep their numbers, and its thread would die of a KeyError.
                with suppress(queue.Empty):
                    while True:
                        executor._work_ids.get_nowait()
                executor.shutdown(wait=False, kill_workers=True)

    def submit(self, *call: Any) -> PendingResult:
        from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

        with self.lock:
            if self.executor:
                with suppress(BrokenProcessPool), _sigint_blocked():  # broken if one of its workers was killed
                    return self.executor.submit(_run, *call)
            self.executor = ProcessPoolExecutor(
                self.cores, timeout=_IDLE, initializer=_start_worker, initargs=(os.getpid(),), env=_ONE_THREAD
            )
            with _sigint_blocked():
                return self.executor.submit(_run, *call)


@contextmanager
def _sigint_blocked() -> Iterator[None]:
    """Block Ctrl-C. A terminal sends it to workers too, which inherit this mask and so are safe while they start."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # or the first worker's start would start it, and that lifts the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker(parent: int) -> None:
    """Make a worker ignore Ctrl-C, run at low priority, and exit when its parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(5)
    if os.name == "posix":  # elsewhere an orphan keeps its parent's number, and ends when it has been idle
        threading.Thread(target=_exit_with_parent, args=(parent,), daemon=True).start()


def _exit_with_parent(parent: int) -> None:
    """Exit once this process is an orphan: a parent that SIGTERM or SIGKILL ends cannot stop its workers."""
    while os.getppid() == parent:
        time.sleep(_WATCH)
    os._exit(1)


_POOL = _ProcessPool()
