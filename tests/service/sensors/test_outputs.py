"""What a sensor adds to the metrics and the notifications."""

import json
import sqlite3
import threading
import time
from contextlib import closing

import pytest
from prometheus_client.parser import text_string_to_metric_families

from enginear.sensor.protocol import SILENT_AFTER_S
from enginear.service.fleet.site import Site
from enginear.service.jobs.upkeep import follow_clock
from enginear.service.outputs.notifications import timing
from enginear.service.store import outbox
from enginear.service.store.files import DataFolder
from tests.service.sentences import titles, words


def sensor_metrics(server):
    families = text_string_to_metric_families(server.api.get(f"{server.url}/metrics").text)
    return {
        sample.labels.get("hearing") or sample.name.removeprefix("enginear_sensor_"): sample.value
        for family in families
        for sample in family.samples
        if "sensor" in sample.labels and (sample.value or "hearing" not in sample.labels)
    }


@pytest.mark.slow
def test_a_sensor_that_goes_deaf_or_silent_is_one_message_and_leaves_no_stale_figure(
    start, add_sensor, receiver, model_file, until
):
    server = start("--notify", receiver.apprise)
    machine = server.add_machine("Fan")
    machine.use(model_file).raise_for_status()
    sensor = add_sensor(server, machine)
    sensor.report(level_db=-30, change=0.4).raise_for_status()
    heard = sensor_metrics(server)
    assert heard.pop("last_report_timestamp_seconds") > 0
    assert heard == {"up": 1, "running": 1, "level_decibels": -30, "change_ratio": 0.4}

    for _ in range(3):
        sensor.report(hearing="deaf", trouble="no-sound").raise_for_status()
        assert sensor_metrics(server).items() >= {("up", 0), ("deaf", 1)}
        sensor.report(level_db=-30).raise_for_status()
    sensor.report("alarm", level_db=-30).raise_for_status()
    until(lambda: "Alarm: Fan" in receiver.titles())
    assert receiver.titles() == titles("Fan", "unchecked", "alarm")

    with closing(sqlite3.connect(server.data / "enginear.sqlite")) as db, db:
        db.execute("UPDATE points SET heard_at = 1000")
    assert sensor_metrics(server) == {"up": 0, "last_report_timestamp_seconds": 1000}
    server.api.delete(sensor.path).raise_for_status()
    assert sensor_metrics(server) == {}


@pytest.mark.slow
def test_a_sensor_that_goes_deaf_under_an_alarm_is_told_once(
    start, add_sensor, receiver, broker, model_file, until
):
    watcher, server = (
        broker.watch(),
        start("--notify", receiver.apprise, "--notify-settle", "0", env=broker.env),
    )
    (machine := server.add_machine("Fan")).use(model_file).raise_for_status()
    sensor = add_sensor(server, machine)
    sensor.report().raise_for_status()
    machine.record("bearing", 0)
    for _ in range(3):
        sensor.report(hearing="deaf", trouble="no-sound").raise_for_status()
        sensor.report().raise_for_status()
    machine.record("healthy", 1, label="healthy")
    until(lambda: words("title-ok", name="Fan") in receiver.titles() and len(watcher.states(machine.id)) >= 4)

    alarm, ok = titles("Fan", "alarm", "ok")
    assert receiver.titles() == [alarm, words("title-sensor-trouble", title=alarm), ok]
    assert words("sensor-deaf", name="Box") in receiver.taken()[1]["message"]
    assert watcher.states(machine.id) == ["unchecked", "ok", "alarm", "ok"]
    (trouble,) = map(json.loads, watcher.heard(f"enginear/{machine.id}/sensor"))
    assert (trouble["event"], trouble["state"]) == ("sensor_trouble", "alarm")
    assert not any(b"cannot hear" in state for state in watcher.heard(f"enginear/{machine.id}/state"))


@pytest.mark.slow
def test_silence_under_a_check_is_told_once_for_each_outage(start, add_sensor, model_file):
    server = start()
    (machine := server.add_machine()).use(model_file).raise_for_status()
    add_sensor(server, machine).report("check").raise_for_status()
    server.stop()

    with (folder := DataFolder(server.data)).opened() as database:

        def told_after(*, passed_s, up_s, heard=False):
            with database.transaction() as db:
                if heard:
                    db.execute("UPDATE points SET heard_at = ?", (time.time(),))
                    db.execute("UPDATE summaries SET n_silent = 0")
                if not passed_s:  # only the wait after the start is over
                    db.execute("UPDATE summaries SET lapses_at = lapses_at - ?", (up_s,))
                db.execute("UPDATE points SET heard_at = heard_at - ?1, deaf_at = deaf_at - ?1", (passed_s,))
            site = Site(folder, database, outputs={"hook": threading.Event()}, started_at=time.time() - up_s)
            follow_clock(site)
            with database.transaction() as db:
                return outbox.backlog(db, "hook").n_owed

        assert told_after(passed_s=SILENT_AFTER_S, up_s=0) == 0  # it was the service that was away
        assert told_after(passed_s=0, up_s=SILENT_AFTER_S) == 1
        assert told_after(passed_s=3600, up_s=3600) == 1
        assert told_after(passed_s=SILENT_AFTER_S, up_s=3600, heard=True) == 2
        assert told_after(passed_s=SILENT_AFTER_S, up_s=3600, heard=True) == 2  # it comes and goes


@pytest.mark.slow
def test_a_sensor_that_restarts_is_news_only_if_that_lasts(start, add_sensor, receiver, model_file):
    receiver.status = 503  # so that the changes stay in the outbox
    server = start("--webhook", receiver.url)
    (machine := server.add_machine()).use(model_file).raise_for_status()
    sensor = add_sensor(server, machine)
    sensor.report().raise_for_status()
    sensor.report(None, hearing="starting").raise_for_status()
    server.stop()

    with DataFolder(server.data).opened() as database, database.transaction() as db:
        restart = outbox.soonest(db, outbox.WEBHOOK)
        while later := outbox.next_after(db, restart):
            restart = later
    assert (restart.change.previous_state, restart.change.state) == ("ok", "unchecked")
    assert timing(restart.change, told="ok") == "if-it-lasts"
