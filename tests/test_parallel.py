import os
import signal
import subprocess
import sys
from functools import partial

import pytest

from enginear.parallel import IdleWorkers, Worker

# In a process of its own, since a test runner's threads rule out a fork.
SCRIPT = """
import os, enginear
from enginear.datasets.simulated import RATE_HZ, simulate
from enginear.parallel import map_on_cores

pids = set(map_on_cores(lambda _: os.getpid(), range(4), jobs=2))
print(os.getpid() in pids, list(map_on_cores(lambda n: n * n, range(4), jobs=2)))
data = {c: [simulate(c, seed=s, duration_s=2) for s in range(3)] for c in ("healthy", "bearing")}
print(len({enginear.train(data, rate=RATE_HZ, jobs=jobs).fingerprint for jobs in (1, 2)}))
print(len({str(enginear.evaluate(data, rate=RATE_HZ, recipes="paper", jobs=n).as_dict()) for n in (1, 2)}))
try:
    list(map_on_cores(os._exit, [1, 1], jobs=2))
except enginear.EnginearError as error:
    print(error.message.code)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="other systems use threads")
def test_forked_workers_give_what_one_core_gives():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == ["False [0, 1, 4, 9]", "1", "1", "worker-killed"]


def test_one_worker_does_work_after_work():
    workers = IdleWorkers()
    assert workers.run(os.getpid) == workers.run(os.getpid) != os.getpid()


def test_a_worker_that_was_killed_is_replaced():
    workers = IdleWorkers()
    os.kill(killed := workers.run(os.getpid), signal.SIGTERM)
    assert workers.run(os.getpid) != killed


def test_work_that_kills_its_worker_fails_alone():
    workers = IdleWorkers()
    with pytest.raises(ChildProcessError):
        workers.run(partial(os._exit, 1))
    assert workers.run(partial(abs, -2)) == 2


def test_a_generator_gives_one_result_at_a_time_and_a_wait_can_time_out(tmp_path):
    worker = Worker(os.walk)
    worker.give(folder := str(tmp_path))
    assert worker.result() == (folder, [], [])
    with pytest.raises(TimeoutError):
        worker.result(0.05)
    worker.stop()
