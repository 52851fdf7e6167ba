"""Share files among worker processes on this machine.

Each worker holds one file at a time, so a crash is blamed on the right file and costs no other verdict.
"""

from collections.abc import Generator, Sequence
from multiprocessing.connection import wait

from enginear.batch.task import Task, fatal_to_workers
from enginear.diagnosis.verdict import Verdict
from enginear.parallel import Worker

_AHEAD_PER_WORKER = 256  # how many verdicts may wait behind one slow file


def diagnose_on_cores(task: Task, names: Sequence[str], *, jobs: int) -> Generator[Verdict]:
    """One verdict for each name, in their order."""
    idle: list[Worker] = []
    busy: dict[Worker, int] = {}  # with the index of its file
    finished: dict[int, Verdict] = {}
    crashed, n_sent = set[int](), 0

    def give(worker: Worker, index: int) -> None:
        busy[worker] = index
        worker.give(names[index])

    def collect(worker: Worker) -> None:
        try:
            finished[busy[worker]] = worker.result()
            idle.append(worker)
        except ChildProcessError:
            if (index := busy[worker]) in crashed:
                finished[index] = fatal_to_workers(names[index])
                idle.append(Worker(task))
            else:  # the first crash may have another cause than this file
                crashed.add(index)
                give(Worker(task), index)
        del busy[worker]

    try:
        idle.extend(Worker(task) for _ in range(min(jobs, len(names))))
        for due in range(len(names)):
            while due not in finished:
                while idle and n_sent < min(len(names), due + _AHEAD_PER_WORKER * jobs):
                    give(idle.pop(), n_sent)
                    n_sent += 1
                ready = wait([worker.pipe for worker in busy])
                for worker in [worker for worker in busy if worker.pipe in ready]:
                    collect(worker)
            yield finished.pop(due)
    finally:
        for worker in (*idle, *busy):
            worker.stop()
