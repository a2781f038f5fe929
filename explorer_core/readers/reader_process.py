"""Running a reader in a process of its own.

On some damaged files, and on small ones that describe billions of cells, a native library aborts the whole process
rather than raise, and a server with it. The child gets a pickled request on standard input, and answers with a pickled
Grid or InputError. The file's own bytes are never unpickled.
"""

import contextlib
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from explorer_core.errors import InputError
from explorer_core.readers.grid import Grid
from explorer_core.readers.table import ReadOptions

Reader = Callable[[bytes, ReadOptions], Grid]

MOST_MEMORY = 2**33  # bytes
MOST_SECONDS = 600  # of processor time
# Idle threads and Arrow's own allocator would reserve memory that counts against the cap.
_FRUGAL = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}


def isolated(
    reader: Reader,
    content: bytes,
    asked: ReadOptions,
    failure: str,
    memory: int = MOST_MEMORY,
    seconds: int = MOST_SECONDS,
) -> Grid:
    """Run a reader in a child process with capped memory and time. If it dies, raise `failure` as an InputError."""
    home = str(Path(__file__).resolve().parents[2])  # under `streamlit run` the package need not be installed
    path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), home]))
    child = subprocess.run(
        [sys.executable, "-P", "-m", __name__],
        input=pickle.dumps((reader, content, asked, memory, seconds)),
        capture_output=True,
        env=os.environ | _FRUGAL | {"PYTHONPATH": path},
    )
    if child.returncode != 0:
        raise InputError(failure)
    answer = pickle.loads(child.stdout)
    if isinstance(answer, InputError):
        raise answer
    return answer


def _serve() -> None:
    reader, content, asked, memory, seconds = pickle.load(sys.stdin.buffer)
    if sys.platform != "win32":
        import resource

        for what, most in ((resource.RLIMIT_DATA, memory), (resource.RLIMIT_CPU, seconds), (resource.RLIMIT_CORE, 0)):
            with contextlib.suppress(ValueError, OSError):  # a lower cap is in force already
                resource.setrlimit(what, (most, most))
    answer: Grid | InputError
    try:
        with contextlib.redirect_stdout(sys.stderr):
            answer = reader(content, asked)
    except InputError as error:
        answer = error
    pickle.dump(answer, sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)


if __name__ == "__main__":
    _serve()
