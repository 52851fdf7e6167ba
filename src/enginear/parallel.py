"""Run work in other processes. Threads gain little, because NumPy's many small steps hold the GIL.

Every process here ends with its parent, even after a kill, and leaves Ctrl-C to the parent.
"""

import multiprocessing
import operator
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from enginear.errors import EnginearError
from enginear.messages import Message

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_SPAWN = multiprocessing.get_context("spawn")  # a fork would copy the locks of other threads
_inherited: list[Callable[[int], Any]] = []  # in a worker: the function, inherited by fork without pickling


def map_on_cores(
    work: Callable[[_Item], _Result], items: Sequence[_Item], *, jobs: int
) -> Generator[_Result]:
    """A parallel map for the library. Results come in order, and may be copies of the objects returned."""
    if (jobs := min(jobs, len(items))) <= 1:
        yield from map(work, items)
        return

    def do(index: int) -> _Result:
        return work(items[index])

    pool: Executor
    # A fork would copy the locks of other threads, and a new interpreter would run the caller's script again.
    if sys.platform == "linux" and threading.active_count() == 1 and not multiprocessing.parent_process():
        pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _start_fork, (do,))
        task = _do_inherited
    else:
        pool, task = ThreadPoolExecutor(jobs), do
    with _closing(pool):
        yield from pool.map(task, range(len(items)))


@contextmanager
def process_pool(jobs: int) -> Iterator[Executor | None]:
    """A process pool for a command, whose main module is safe to import again. None for one job."""
    if jobs == 1:
        yield None
        return
    with _closing(pool := ProcessPoolExecutor(jobs, _SPAWN, initializer=_end_with_parent)):
        yield pool


class Worker:
    """One process that calls `function` on each item. The function, items and results must pickle.

    If the function returns a generator, each of its values is one result.
    A pool is not used, because there one crash fails all running work, and a single item cannot be stopped.
    """

    def __init__(self, function: Callable[[Any], Any] = operator.call, *, niceness: int = 0) -> None:
        self.pipe, theirs = _SPAWN.Pipe()
        self._unsent = [function]  # sent with the first item, so that starting a worker does not block
        self._process = _SPAWN.Process(target=_serve, args=(theirs, niceness), daemon=True)
        with theirs, _ignoring_interrupts():
            self._process.start()

    def give(self, item: object) -> None:
        with suppress(OSError):  # `result` finds out that it has died
            while self._unsent:
                self.pipe.send(self._unsent.pop())
            self.pipe.send(item)

    def result(self, timeout_s: float | None = None) -> Any:
        """Wait for the next result.

        Raises TimeoutError, or ChildProcessError with the exit code as `errno` if the process has died.
        """
        if timeout_s is not None and not self.pipe.poll(timeout_s):
            raise TimeoutError
        try:
            return self.pipe.recv()
        except (EOFError, OSError) as error:
            self._process.join(1)
            self.stop()
            raise ChildProcessError(self._process.exitcode, "A worker has died") from error

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


class IdleWorkers:
    """Workers for a server's threads. A new one starts if none is idle, so the caller must limit them."""

    def __init__(self) -> None:
        self._idle: list[Worker] = []

    def run(self, work: Callable[[], _Result]) -> _Result:
        """Run the work in an idle or a new worker. Raises ChildProcessError if a new worker crashes on it."""
        with suppress(IndexError, ChildProcessError):  # none is idle, or it has died since its last work
            return self._ask(self._idle.pop(), work)
        return self._ask(Worker(), work)

    def _ask(self, worker: Worker, work: Callable[[], _Result]) -> _Result:
        worker.give(work)
        result: _Result = worker.result()
        self._idle.append(worker)
        return result


@contextmanager
def _closing(pool: Executor) -> Iterator[None]:
    try:
        yield
    except BrokenExecutor as error:
        raise EnginearError(Message("worker-killed")) from error
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _ignoring_interrupts() -> Iterator[None]:
    """Ignore Ctrl-C. A new process inherits this, so it prints no traceback even while it is importing."""
    if threading.current_thread() is not threading.main_thread():  # only the main thread may set handlers
        yield
        return
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def _end_with_parent() -> None:
    def leave_with_it() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave_with_it, daemon=True).start()


def _serve(pipe: Connection, niceness: int) -> None:
    _end_with_parent()
    if niceness and hasattr(os, "nice"):
        os.nice(niceness)  # before the work's imports, which take much of its CPU time
    with suppress(EOFError, ConnectionError):  # the parent has gone
        function = pipe.recv()
        while True:
            result = function(pipe.recv())
            for part in result if isinstance(result, Generator) else [result]:
                pipe.send(part)


def _start_fork(do: Callable[[int], Any]) -> None:
    _end_with_parent()
    _inherited.append(do)


def _do_inherited(index: int) -> Any:
    return _inherited[0](index)
