import os
import subprocess
import sys

from tests.support import ROOT

SCRIPT = """
from concurrent.futures import ThreadPoolExecutor
from threadpoolctl import threadpool_info
from explorer_core.runtime.threads import on_one_core, run_in_thread
from explorer_core.runtime.resumable import finish

def threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

before = threads()
assert finish(run_in_thread(threads, 0)) == {1}
assert ThreadPoolExecutor(1).submit(finish, run_in_thread(threads, 0)).result() == {1}
assert threads() == before
assert [(inside, threads()) for inside in on_one_core(threads() for _ in range(2))] == [({1}, before)] * 2
"""


def test_a_step_has_one_blas_thread_whichever_thread_ran_the_last():
    subprocess.run([sys.executable, "-c", SCRIPT], cwd=ROOT, env=os.environ | {"OMP_NUM_THREADS": "2"}, check=True)
