"""Share files among the workers of a Dask cluster, which read them from a shared file system."""

import logging
import time
import uuid
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from itertools import islice, takewhile
from typing import Any, cast

from enginear.batch.task import Task, fatal_to_workers
from enginear.diagnosis.verdict import Verdict
from enginear.errors import BadOption, EnginearError, MissingExtra
from enginear.messages import Message

try:
    import distributed
except ImportError as error:
    raise MissingExtra("--scheduler", "cluster") from error

_dask: Any = distributed  # most of it has no annotations
_AHEAD_PER_THREAD = 16
_CONNECT_S = 10
_LOOK_EVERY_S = 2.0
_WITHOUT_WORKERS_S = 120.0  # long enough for workers to be restarted


class UnusableCluster(EnginearError):
    """The scheduler cannot be reached, or has no workers that can run enginear."""


class _TaskHolder(distributed.WorkerPlugin):
    """Dask sends a plugin once to each worker, even one that joins or restarts later."""

    def __init__(self, task: Task) -> None:
        self.task = task


def _diagnose(holder: str, name: str) -> Verdict:
    task: Task = _dask.get_worker().plugins[holder].task
    return task(name)


def diagnose_on_cluster(task: Task, names: Sequence[str], *, address: str) -> Generator[Verdict]:
    """One verdict for each name, in their order. Dask itself gives a lost worker's files to the others."""
    # Silence Dask's logs of errors that it also raises or recovers from.
    for logger in "distributed", "distributed.client":
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    client = _connect(address)
    run = _Run(client, address)
    try:
        client.register_plugin(_TaskHolder(task), name=run.holder)
        yield from run.verdicts(names)
    except EnginearError:
        raise
    except Exception as error:
        if client.status == "running" and not isinstance(error, OSError | CancelledError):
            raise UnusableCluster(Message("workers-unfit", address=address, cause=repr(error))) from error
        raise UnusableCluster(Message("scheduler-lost", address=address)) from error
    finally:
        # Cleaning up may fail on a lost cluster, and that must not hide the error that ended the run.
        with suppress(Exception), closing(client):
            if client.status == "running":
                client.unregister_worker_plugin(run.holder)


def _connect(address: str) -> Any:
    try:
        return _dask.Client(address, timeout=_CONNECT_S)
    except (ValueError, TypeError) as error:
        raise BadOption(
            f"{address!r} is not a scheduler's address ({error}). Write it as tcp://HOST:8786."
        ) from error
    except (OSError, RuntimeError) as error:
        raise UnusableCluster(Message("no-scheduler", address=address)) from error


class _Run:
    def __init__(self, client: Any, address: str) -> None:
        self.holder = f"enginear-{uuid.uuid4().hex}"
        self._client, self._address = client, address
        self._n_threads, self._looked_at, self._staffed_at = 0, -_LOOK_EVERY_S, time.monotonic()

    def verdicts(self, names: Sequence[str]) -> Generator[Verdict]:
        unsent = iter(names)
        in_flight: deque[tuple[str, Any]] = deque()
        while True:
            room = _AHEAD_PER_THREAD * max(1, self._count_threads()) - len(in_flight)
            in_flight.extend((name, self._submit(name)) for name in islice(unsent, max(0, room)))
            if not in_flight:
                return
            self._wait(in_flight[0][1])
            # Fetch them together, because a round trip for each verdict would slow a large cluster down.
            ready = list(takewhile(lambda f: f.status == "finished", (future for _, future in in_flight)))
            if ready:
                # The result was lost after it finished; the next round handles that.
                with suppress(distributed.KilledWorker):
                    for verdict in self._client.gather(ready):
                        in_flight.popleft()
                        yield verdict
            elif in_flight[0][1].done():
                yield self._after_failure(*in_flight.popleft(), others=[future for _, future in in_flight])

    def _after_failure(self, name: str, future: Any, *, others: Sequence[Any]) -> Verdict:
        """Dask blames every file that was queued on a crashed worker, so each of those is retried alone."""
        with suppress(distributed.KilledWorker):
            return cast(Verdict, future.result())
        for other in others:
            self._wait(other)
        self._wait(alone := self._submit(name))
        try:
            return cast(Verdict, alone.result())
        except distributed.KilledWorker:
            return fatal_to_workers(name)

    def _submit(self, name: str) -> Any:
        return self._client.submit(_diagnose, self.holder, name, key=f"diagnose-{uuid.uuid4().hex}")

    def _wait(self, future: Any) -> None:
        while not future.done():
            with suppress(TimeoutError):
                _dask.wait(future, timeout=_LOOK_EVERY_S)
            self._count_threads()

    def _count_threads(self) -> int:
        if (now := time.monotonic()) - self._looked_at >= _LOOK_EVERY_S:
            self._n_threads, self._looked_at = sum(self._client.nthreads().values()), now
            if self._n_threads:
                self._staffed_at = now
            elif now - self._staffed_at > _WITHOUT_WORKERS_S:
                raise UnusableCluster(Message("no-workers", address=self._address, wait_s=_WITHOUT_WORKERS_S))
        return self._n_threads
