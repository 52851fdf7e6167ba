import multiprocessing
from pathlib import Path

import pytest

from enginear.batch import local
from enginear.batch.local import diagnose_on_cores
from enginear.batch.task import Task
from enginear.model.model import Model


def test_an_unexpected_exception_is_an_error_verdict(batch_model, names, monkeypatch):
    monkeypatch.setattr(Model, "judge", lambda self, windows, notes: 1 / 0)
    verdict = Task(batch_model)(names[0])
    assert verdict.status == "error"
    assert (verdict.code, verdict.reason.values["kind"]) == ("unexpected-error", "ZeroDivisionError")


def test_a_serial_run_gives_each_file_its_own_verdict_even_if_one_raises(batch_model, names, monkeypatch):
    Path("empty").mkdir()
    task, names, judge = Task(batch_model), ["empty", *names], Model.judge
    assert list(task.each(names)) == list(map(task, names))
    monkeypatch.setattr(Model, "judge", lambda *x: 1 / 0 if x[1][-1].end_s == 1.25 else judge(*x))
    verdicts = list(task.each(names))
    assert verdicts == list(map(task, names))
    assert [verdict.code for verdict in verdicts].count("unexpected-error") == 1


@pytest.mark.slow
def test_cores_give_the_serial_verdicts_in_order_and_get_the_model_once(batch_model, names, troubled):
    verdicts = list(diagnose_on_cores(troubled.Traced(batch_model), names * 3, jobs=2))
    assert verdicts == list(map(Task(batch_model), names)) * 3
    arrivals = Path("arrivals").read_text().split()
    assert len(arrivals) == len(set(arrivals)) == 2
    assert not multiprocessing.active_children()


@pytest.mark.slow
def test_only_the_file_that_keeps_killing_workers_is_blamed(batch_model, names, troubled):
    given = [names[0], "poison", names[1], "unlucky", *names[2:]]
    verdicts = list(diagnose_on_cores(troubled.Crashing(batch_model), given, jobs=2))
    blamed = verdicts.pop(given.index("poison"))
    given.remove("poison")
    assert blamed.status == "error"
    assert (blamed.code, blamed.reason.values["name"]) == ("killed-workers", "poison")
    assert Path("died-once").exists()
    assert verdicts == list(map(Task(batch_model), given))


@pytest.mark.slow
def test_workers_run_only_so_far_ahead_of_a_slow_file(batch_model, names, troubled, monkeypatch):
    monkeypatch.setattr(local, "_AHEAD_PER_WORKER", 3)
    verdicts = diagnose_on_cores(troubled.Traced(batch_model), ["slow", *["missing"] * 100], jobs=2)
    next(verdicts)
    verdicts.close()
    assert len(Path("files").read_text().split()) <= 6
    assert not multiprocessing.active_children()
