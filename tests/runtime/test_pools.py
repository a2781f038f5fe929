import subprocess
import sys

from tests.support import ROOT

WORK = """
import os
from explorer_core.runtime import pools
pools.local_cores = lambda: 2

def setting(name):
    yield
    return os.environ.get(name)
"""


def run(script):
    done = subprocess.run([sys.executable, "-c", WORK + script], cwd=ROOT, capture_output=True, text=True, check=True)
    return done.stdout, done.stderr


def test_a_worker_has_one_thread_in_accelerate_too():
    script = """
with pools.local_processes() as workers:
    print(*(workers.submit(setting, name).result(120) for name in ("OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")))
"""
    assert run(script) == ("1 1\n", "")


def test_a_pool_that_ends_with_tasks_waiting_and_workers_starting_prints_nothing():
    script = """
for _ in range(3):
    with pools.local_processes() as workers:
        for _ in range(20):
            workers.submit(setting, "HOME")
"""
    assert run(script) == ("", "")
