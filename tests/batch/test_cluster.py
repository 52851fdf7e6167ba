"""Against real `dask scheduler` and `dask worker` processes, all bound to 127.0.0.1."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from enginear.batch.task import Task, list_inputs
from tests.codes import raises

pytestmark = pytest.mark.slow
distributed = pytest.importorskip("distributed")
cluster = pytest.importorskip("enginear.batch.cluster")

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def start_cluster(tmp_path):
    processes, home = [], tmp_path / "cluster"  # not the client's folder, so relative names must be resolved
    home.mkdir()

    def dask(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        with (home / "log").open("a") as log:
            processes.append(subprocess.Popen(command, cwd=home, stderr=log, start_new_session=True))
        return processes[-1]

    def start(n_workers, nanny="--no-nanny"):
        contact = home / "scheduler.json"
        scheduler = dask("scheduler", "--port", "0", "--scheduler-file", contact)
        wait_until(lambda: contact.exists() and contact.read_text().rstrip().endswith("\n}"))
        address = json.loads(contact.read_text())["address"]
        options = nanny, "--nthreads", "1", "--local-directory", home
        workers = [dask("worker", address, *options) for _ in range(n_workers)]
        if workers:
            with distributed.Client(address, set_as_default=False) as client:
                client.wait_for_workers(n_workers, timeout=90)
        return address, scheduler, workers

    yield start
    for process in processes:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def test_a_worker_killed_part_way_costs_no_verdict(batch_model, names, start_cluster):
    for number in range(200):
        os.link(names[number % len(names)], f"archive/copy-{number}-".encode() + b"\xff.wav")
    batch_model.save("model.enginear")
    address, _, workers = start_cluster(2)
    output = Path("results.jsonl")
    command = ["diagnose", "model.enginear", "archive", "--scheduler", address, "--output", output]
    with subprocess.Popen([sys.executable, "-m", "enginear", *command], stderr=subprocess.PIPE) as run:
        try:
            wait_until(lambda: run.poll() or (output.exists() and output.read_text().count("\n") >= 20))
            workers[0].kill()
            n_before = output.read_text().count("\n")
            _, complaints = run.communicate(timeout=120)
        finally:
            run.kill()

    every, task = list_inputs([Path("archive")]), Task(batch_model)
    rows = [json.loads(line) for line in output.read_text().splitlines()]
    assert n_before < len(every) - 50
    assert (run.returncode, complaints) == (1, b"")  # for the broken file
    assert [row["path"] for row in rows] == every
    assert all(task(row["path"]).as_dict().items() <= row.items() for row in rows)


def test_the_model_travels_once_work_is_bounded_and_a_lost_scheduler_is_said(
    batch_model, names, troubled, start_cluster, monkeypatch
):
    monkeypatch.setattr(cluster, "_CONNECT_S", 2)
    address, scheduler, _ = start_cluster(2)
    task = troubled.Traced(batch_model)
    verdicts = cluster.diagnose_on_cluster(task, ["slow", *["missing"] * 1000], address=address)
    next(verdicts)
    assert len(Path("files").read_text().split()) <= 32
    for _ in range(100):
        next(verdicts)
    arrivals = Path("arrivals").read_text().split()
    assert len(arrivals) == len(set(arrivals)) == 2

    scheduler.kill()
    with raises(cluster.UnusableCluster, "scheduler-lost"):
        list(verdicts)


def test_a_file_that_kills_workers_is_blamed_alone(batch_model, names, troubled, start_cluster, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")  # fewer restarts to wait for
    address, _, _ = start_cluster(1, "--nanny")
    task = troubled.Crashing(batch_model)
    blamed, *rest = cluster.diagnose_on_cluster(task, ["poison", *names], address=address)
    assert (blamed.code, blamed.reason.values["name"]) == ("killed-workers", "poison")
    assert rest == list(map(Task(batch_model), names))


def test_a_cluster_without_workers_is_not_waited_on_for_ever(batch_model, start_cluster, monkeypatch):
    monkeypatch.setattr(cluster, "_WITHOUT_WORKERS_S", 0.2)
    monkeypatch.setattr(cluster, "_LOOK_EVERY_S", 0.1)
    address, _, _ = start_cluster(0)
    with raises(cluster.UnusableCluster, "no-workers"):
        list(cluster.diagnose_on_cluster(Task(batch_model), ["a.wav"], address=address))


def test_an_address_where_nothing_answers(batch_model, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_S", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with raises(cluster.UnusableCluster, "no-scheduler"):
            list(cluster.diagnose_on_cluster(Task(batch_model), ["a.wav"], address=address))
